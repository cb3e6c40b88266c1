//! The extension module `rapidtfidf._core`. Its signatures are repeated in `_core.pyi`.

mod analysis;
mod columns;
mod input;
mod model;
mod output;
mod predict;
mod records;
mod runtime;
mod search;
mod storage;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::simd::Level;

fn simd_level(py: Python<'_>) -> PyResult<Level> {
    match runtime::environment::variable(py, "RAPIDTFIDF_SIMD")?.trim() {
        "" => {}
        name => Level::limit_to(name).map_err(|error| {
            PyValueError::new_err(format!("RAPIDTFIDF_SIMD is '{name:.80}', but {error}"))
        })?,
    }
    Ok(Level::current())
}

/// Even without a GIL, Python forks only when every other thread is detached or between steps of its
/// own. So no child finds a lock held, if its holders stay attached and call nothing of Python's.
#[pymodule(gil_used = false)]
mod _core {
    use numpy::{IntoPyArray, PyArrayMethods};
    use pyo3::prelude::*;
    use pyo3::types::PyFrozenSet;

    #[pymodule_export]
    use super::{
        analysis::analyzer::{PyAnalyzer, script_words},
        analysis::cleaner::PyCleaner,
        analysis::pattern::PyPattern,
        analysis::spelling::{normalize, stem},
        analysis::stop_words::{lone_han, stop_list, with_pieces},
        columns::{PyColumn, listed},
        input::arrow::is_borrowed,
        input::iterables::{check_collection, list_of_terms},
        input::texts::{PyTexts, TextStream},
        model::dtypes::float_dtype,
        model::fit::FitConfig,
        model::idf::as_idf,
        model::keywords::keywords,
        model::matrices::{idf_of_columns, top_entries, top_terms, weigh_in_place, weighted_copy},
        model::selection::Selection,
        model::statistics::PyStatistics,
        model::stats::CorpusStats,
        model::terms::PyTerms,
        model::transform::{PyHasher, PyModel, set_index_limit},
        model::weighting::PyWeighting,
        output::{PyPrinter, keywords_as_text, printable},
        predict::predictor::PyPredictor,
        records::{PyLayout, PyRecordReader},
        runtime::dict_edits::dict_watcher,
        runtime::lock::PyForkSafeLock,
        runtime::threads::{checked_threads, set_threads, shared_nanoseconds, thread_count},
        search::arguments::checked_k,
        search::collection::PyCollection,
        search::fitted::fit_for_index,
        search::nearest::nearest,
        storage::{read_file, write_file},
    };

    use super::simd_level;
    use crate::analyze::stem::{Algorithm, SNOWBALL_VERSION};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // These set themselves up at first use. A child forked while another thread was doing so
        // would wait for ever.
        crate::terms::seed();
        drop(vec![0_u8].into_pyarray(module.py()).try_readonly()?);
        super::runtime::lock::register_fork_hooks(module)?;
        module.add("THREADS_HERE", super::runtime::threads::for_context(module.py())?)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        module.add("UNICODE_VERSION", crate::text::unicode::VERSION)?;
        module.add("SNOWBALL_VERSION", SNOWBALL_VERSION)?;
        let english = crate::analyze::stop_words::ENGLISH.split_whitespace();
        module.add("ENGLISH_STOP_WORDS", PyFrozenSet::new(module.py(), english)?)?;
        module.add("FORM_VERSION", crate::analyze::normalize::form::VERSION)?;
        let languages = crate::analyze::stop_words::lists().map(|(language, _)| language);
        module.add("STOP_LISTS", languages.collect::<Vec<_>>())?;
        module.add("STEMMERS", Algorithm::languages().collect::<Vec<_>>())?;
        module.add("SIMD_BACKEND", simd_level(module.py())?.name())
    }
}
