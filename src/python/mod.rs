//! The extension module `rapidtfidf._core`. Its interface is described in `_core.pyi`.

mod analyzer;
mod arrow;
mod callbacks;
mod calls;
mod columns;
mod counts;
mod documents;
mod held;
mod idf;
mod ledger;
mod matrices;
mod pattern;
mod strings;
mod tf;
mod transformer;
mod weighting;

use pyo3::prelude::*;

/// Looking ahead in a list, reading numpy's arrays twice, and the package's caches rely on the GIL.
#[pymodule(gil_used = true)]
mod _core {
    use numpy::{IntoPyArray, PyArrayMethods};
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        analyzer::{PyAnalyzer, normalize, stem},
        arrow::ArrowColumn,
        calls::{available_cores, shared_nanoseconds},
        columns::{PyHasher, Vocabulary},
        counts::PyCounts,
        ledger::{PyLedger, PySummary},
        matrices::{count_columns, top_entries, weigh_in_place},
        pattern::pattern_fits,
        transformer::Transformer,
        weighting::PyWeighting,
    };

    use crate::analyze::stem::{SNOWBALL_VERSION, Stemmer};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // These set themselves up at first use. A child forked while another thread was doing so
        // would wait for ever.
        crate::terms::seed();
        drop(vec![0_u8].into_pyarray(module.py()).try_readonly()?);
        #[cfg(target_os = "linux")]
        crate::job::starting::watch_forks();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("UNICODE_VERSION", crate::unicode::VERSION)?;
        module.add("SNOWBALL_VERSION", SNOWBALL_VERSION)?;
        module.add("STEMMERS", Stemmer::languages().collect::<Vec<_>>())?;
        module.add("SIMD_BACKEND", crate::analyze::scan::Scanner::backend_name())
    }
}
