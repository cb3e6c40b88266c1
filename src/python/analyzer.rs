//! The description of analysis, parsed at the border.

use std::sync::Arc;

use pyo3::exceptions::{PyRuntimeError, PyStopIteration, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use super::foreign::Foreign;
use super::held::Held;
use super::pattern::PyPattern;
use super::terms::table_of;
use super::{callbacks, calls, strings};
use crate::analyze::normalize::{Accents, Normalizer};
use crate::analyze::stem::Stemmer;
use crate::analyze::{Analysis, Analyzer, Scratch, Unit};
use crate::runtime::memory::Grow;
use crate::text::batch::{Batch, Text};
use crate::text::document::{push_token, token_ranges};

const ONLY_TEXT: &str = "these terms must be str";

#[pyclass(frozen, name = "Analyzer", module = "rapidtfidf._core")]
pub struct PyAnalyzer {
    pub engine: Arc<Analyzer>,
    /// Sees to the collections that are not lists, and to the documents that are not strings.
    pub reader: Py<PyAny>,
    /// The stages that run in Python, before the engine's.
    pub steps: Vec<Py<PyAny>>,
}

#[pymethods]
impl PyAnalyzer {
    #[new]
    #[pyo3(signature = (
        unit, reader, steps=Vec::new(), *, lowercase=false, accents=None, pattern=None,
        stop_words=None, stemmer=None, ngram_range=(1, 1)
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        unit: &str,
        reader: Py<PyAny>,
        steps: Vec<Py<PyAny>>,
        lowercase: bool,
        accents: Option<&str>,
        pattern: Option<&PyPattern>,
        stop_words: Option<&Bound<'_, PyAny>>,
        stemmer: Option<&str>,
        ngram_range: (usize, usize),
    ) -> PyResult<Self> {
        let unit = match (unit, pattern) {
            ("word", Some(pattern)) => Unit::Word(pattern.0.clone()),
            ("script", _) => Unit::ScriptWord,
            ("char", _) => Unit::Character,
            ("char_wb", _) => Unit::PaddedCharacter,
            ("tokens", _) => Unit::Token,
            _ => return Err(PyValueError::new_err(format!("cannot analyze by {unit:?}"))),
        };
        let engine = Analyzer::new(Analysis {
            lowercase,
            accents: parse_accents(accents)?,
            unit,
            stop_words: stop_words
                .map(|words| table_of(words, &Foreign::Refuse(ONLY_TEXT)).map(|(table, _)| table))
                .transpose()?,
            stemmer: stemmer.map(Stemmer::new).transpose()?,
            ngram_sizes: ngram_range.0..=ngram_range.1,
        })?;
        Ok(Self { engine: engine.into(), reader, steps })
    }

    fn terms<'py>(&self, document: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let (py, mut held, mut terms) =
            (document.py(), Held::new(self, Foreign::Refuse(ONLY_TEXT)), Vec::new());
        held.push(document, 0)?;
        let mut keep = |batch: Batch<'_>| {
            let mut texts = batch.spans.iter().map(|span| &batch.text[span.range()]);
            texts.try_for_each(|text| push_token(&mut terms, |out| out.try_append(text)))
        };
        held.lend(|batch| {
            calls::run_on(py, 1, held.work(), |job| {
                self.engine.analyze(batch, &mut Scratch::default(), job, &mut keep)
            })
        })?;
        let list = PyList::empty(py);
        for (nth, term) in token_ranges(&terms).enumerate() {
            list.append(strings::to_str(py, &terms[term])?)?;
            callbacks::check_signals_at(py, nth)?;
        }
        Ok(list)
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.steps.iter().chain([&self.reader]).try_for_each(|object| visit.call(object))
    }
}

impl PyAnalyzer {
    /// Calls a method of the reader about one document.
    pub fn ask<'py>(
        &self,
        method: &str,
        document: &Bound<'py, PyAny>,
        row: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        callbacks::guarded(|| self.reader.bind(document.py()).call_method1(method, (document, row)))
    }

    pub fn run_steps<'py>(
        &self,
        document: Bound<'py, PyAny>,
        row: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = document.py();
        if !document.is_instance_of::<PyString>()
            && self.ask("is_empty", &document, row)?.is_truthy()?
        {
            return Ok(PyString::new(py, "").into_any());
        }
        let run = |document, step: &Py<PyAny>| callbacks::call(step.bind(py), (document,));
        self.steps.iter().try_fold(document, run).or_else(|error| {
            if error.is_instance_of::<PyStopIteration>(py) {
                // As in a generator, it must not pass for the end of the caller's own loop.
                let replacement = PyRuntimeError::new_err("a callback raised StopIteration");
                replacement.set_cause(py, Some(error));
                return Err(replacement);
            }
            self.ask("locate", error.value(py), row).and(Err(error))
        })
    }
}

#[pyfunction]
pub fn stem<'py>(language: &str, token: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
    let mut bytes = Vec::new();
    strings::borrow(token)?.encode(&mut bytes)?;
    strings::to_str(token.py(), &Stemmer::new(language)?.stem(&bytes))
}

#[pyfunction]
pub fn normalize<'py>(
    text: &Bound<'py, PyString>,
    lowercase: bool,
    accents: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let normalizer = Normalizer::forgetful(lowercase, parse_accents(accents)?);
    let (document, mut result) = (strings::borrow(text)?, Text::default());
    calls::run_on(text.py(), 1, document.size(), |job| {
        normalizer.append(document, &mut result, job)
    })?;
    strings::to_str(text.py(), &result.padded()[..result.end()])
}

fn parse_accents(name: Option<&str>) -> PyResult<Accents> {
    match name {
        None => Ok(Accents::Keep),
        Some("unicode") => Ok(Accents::Unicode),
        Some("ascii") => Ok(Accents::Ascii),
        Some(other) => Err(PyValueError::new_err(format!("unknown accent mode {other:?}"))),
    }
}
