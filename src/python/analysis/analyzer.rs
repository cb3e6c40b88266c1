//! `_core.Analyzer`: builds the engine's analyzer from Python's settings.

use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use super::cleaner::PyCleaner;
use super::pattern::PyPattern;
use super::spelling::Spelling;
use super::stop_words::stop_table;
use crate::analyze::{Analyzer, AnalyzerOptions, Scratch, Segmenter, Unit};
use crate::python::input::reader::{Missing, Reader};
use crate::python::input::strings;
use crate::python::model::terms::PyTerms;
use crate::python::runtime::{callbacks, calls};
use crate::runtime::error;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::text::batch::Batch;
use crate::text::document::{push_token, token_ranges};

/// How documents become terms. Each is decoded and goes through the `steps` first, on the calling
/// thread, and then through the `cleaner`.
///
/// The unit is "word", "char", `"char_wb"` or "tokens". With "tokens", each document is an
/// iterable of ready tokens, which are not normalised. `decoding` has the arguments of
/// `bytes.decode`. `missing` is "error", "empty", or None to leave such documents to the steps.
/// `1 <= ngram_range[0] <= ngram_range[1] < 2**32`.
#[pyclass(frozen, name = "Analyzer", module = "rapidtfidf._core")]
pub struct PyAnalyzer {
    pub engine: Arc<Analyzer>,
    pub reader: Reader,
    /// The stemmers that are Python's, which the engine calls.
    callables: Vec<Py<PyAny>>,
}

#[pymethods]
impl PyAnalyzer {
    #[new]
    #[pyo3(signature = (
        unit, steps=Vec::new(), *, decoding=None, missing=None, cleaner=None,
        spelling=Spelling::default(), pattern=None, segmenter=None, stop_words=None,
        vocabulary=None, ngram_range=(1, 1)
    ))]
    #[allow(clippy::too_many_arguments, clippy::needless_pass_by_value)]
    fn new(
        py: Python<'_>,
        unit: &str,
        steps: Vec<Py<PyAny>>,
        decoding: Option<(Py<PyAny>, Py<PyAny>)>,
        missing: Option<&str>,
        cleaner: Option<&PyCleaner>,
        spelling: Spelling,
        pattern: Option<&PyPattern>,
        segmenter: Option<Segmenter>,
        stop_words: Option<&Bound<'_, PyAny>>,
        vocabulary: Option<(PyRef<'_, PyTerms>, Spelling)>,
        ngram_range: (usize, usize),
    ) -> PyResult<Self> {
        let unit = match (unit, pattern, segmenter) {
            ("word", _, Some(segmenter)) => Unit::ScriptWord(segmenter),
            ("word", Some(pattern), _) => Unit::Word(pattern.0.clone()),
            ("char", ..) => Unit::Character,
            ("char_wb", ..) => Unit::PaddedCharacter,
            ("tokens", ..) => Unit::Token,
            _ => return Err(PyValueError::new_err(format!("cannot analyze by {unit:?}"))),
        };
        let (lowercase, accents, form) = spelling.parsed()?;
        let engine = Analyzer::new(AnalyzerOptions {
            cleaner: cleaner.map(|cleaner| cleaner.engine.clone()),
            lowercase,
            accents,
            form,
            unit,
            stop_words: stop_words.map(stop_table).transpose()?,
            stemmer: spelling.stemmer(py)?,
            ngram_sizes: ngram_range.0..=ngram_range.1,
            aliases: vocabulary
                .map_or(Ok(None), |(terms, spelling)| spelling.aliases(py, &terms))?,
        })?;
        let missing = match missing {
            None => Missing::Unchecked,
            Some("empty") => Missing::Empty,
            Some(_) => Missing::Error,
        };
        let callables = cleaner.iter().flat_map(|cleaner| &cleaner.callables);
        let callables = callables.map(|it| it.clone_ref(py)).chain(spelling.callable_stemmer(py));
        let reader = Reader { steps, decoding, missing };
        Ok(Self { engine: engine.into(), reader, callables: callables.collect() })
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.reader.steps.iter().chain(&self.callables).try_for_each(|it| visit.call(it))
    }
}

impl PyAnalyzer {
    /// Whether the engine calls Python, and so must stay on the calling thread.
    pub fn calls_python(&self) -> bool {
        !self.callables.is_empty()
    }

    /// Like [`calls::run`], for a task that analyses text.
    pub fn run<R: Send>(
        &self,
        py: Python<'_>,
        work: usize,
        task: impl FnOnce(&Job<'_>) -> error::Result<R> + Send,
    ) -> PyResult<R> {
        if self.calls_python() { calls::run_attached(py, task) } else { calls::run(py, work, task) }
    }
}

impl<'py> FromPyObject<'_, 'py> for Segmenter {
    type Error = PyErr;

    fn extract(segmenter: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self {
            has_unigrams: segmenter.getattr("has_unigrams")?.extract()?,
            has_single_letters: segmenter.getattr("has_single_letters")?.extract()?,
        })
    }
}

#[pyfunction]
pub fn script_words<'py>(
    text: &Bound<'py, PyString>,
    has_unigrams: bool,
    has_single_letters: bool,
) -> PyResult<Bound<'py, PyList>> {
    // It is set while attached to Python, so no fork can find it half set.
    static ANALYZERS: [[OnceLock<Analyzer>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
    let once = &ANALYZERS[usize::from(has_unigrams)][usize::from(has_single_letters)];
    let analyzer = if let Some(analyzer) = once.get() {
        analyzer
    } else {
        let made = Analyzer::new(AnalyzerOptions {
            lowercase: false,
            unit: Unit::ScriptWord(Segmenter { has_unigrams, has_single_letters }),
            ..AnalyzerOptions::default()
        })?;
        once.get_or_init(|| made)
    };
    let (py, document, mut words) = (text.py(), strings::borrow(text)?, Vec::new());
    let mut keep = |batch: Batch<'_>| {
        let mut texts = batch.spans.iter().map(|span| &batch.text[span.range()]);
        texts.try_for_each(|text| push_token(&mut words, |out| out.try_append(text)))
    };
    calls::run_on(py, 1, document.size(), |job| {
        analyzer.analyze(&[document], &mut Scratch::default(), job, &mut keep)
    })?;
    let list = PyList::empty(py);
    for (nth, word) in token_ranges(&words).enumerate() {
        list.append(strings::to_str(py, &words[word])?)?;
        callbacks::check_signals_at(py, nth)?;
    }
    Ok(list)
}
