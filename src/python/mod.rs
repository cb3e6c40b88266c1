//! The extension module `rapidtfidf._core`. Its interface is described in `_core.pyi`.

#[cfg(target_os = "linux")]
mod allocator;
mod analyzer;
mod arrays;
mod arrow;
mod callbacks;
mod calls;
mod counts;
mod documents;
mod foreign;
mod held;
mod idf;
mod logarithms;
mod matrices;
mod model;
mod pattern;
mod statistics;
mod strings;
mod terms;
mod threads;
mod turns;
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
        counts::PyCounts,
        matrices::{idf_of_columns, top_entries, weigh_in_place},
        model::{PyHasher, PyModel},
        pattern::PyPattern,
        statistics::PyStatistics,
        terms::PyTerms,
        threads::{checked_threads, set_threads, shared_nanoseconds, thread_count},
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
        crate::runtime::job::starting::watch_forks();
        super::turns::watch_forks(module)?;
        module.add("THREADS_HERE", super::threads::for_context(module.py())?)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("UNICODE_VERSION", crate::text::unicode::VERSION)?;
        module.add("SNOWBALL_VERSION", SNOWBALL_VERSION)?;
        module.add("STEMMERS", Stemmer::languages().collect::<Vec<_>>())?;
        module.add("SIMD_BACKEND", crate::analyze::scan::Scanner::backend_name())
    }
}
