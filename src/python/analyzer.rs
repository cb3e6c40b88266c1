//! The description of analysis, parsed at the border.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::columns::table_of;
use super::held::Held;
use super::{callbacks, calls, pattern, strings};
use crate::analyze::batch::{Batch, Text};
use crate::analyze::normalize::{Accents, Normalizer};
use crate::analyze::stem::Stemmer;
use crate::analyze::{Analysis, Analyzer, Scratch, Unit};
use crate::document::{push_token, token_ranges};
use crate::memory::Grow;

#[pyclass(frozen, name = "Analyzer", module = "rapidtfidf._core")]
pub struct PyAnalyzer {
    pub engine: Analyzer,
    pub read: Py<PyAny>,
    pub encode: Py<PyAny>,
}

#[pymethods]
impl PyAnalyzer {
    #[new]
    #[pyo3(signature = (
        *, unit, read, encode, lowercase=false, accents=None, pattern=None, stop_words=None,
        stemmer=None, ngram_range=(1, 1)
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        unit: &str,
        read: Py<PyAny>,
        encode: Bound<'_, PyAny>,
        lowercase: bool,
        accents: Option<&str>,
        pattern: Option<&Bound<'_, PyAny>>,
        stop_words: Option<&Bound<'_, PyAny>>,
        stemmer: Option<&str>,
        ngram_range: (usize, usize),
    ) -> PyResult<Self> {
        let unit = match (unit, pattern) {
            ("word", Some(tree)) => Unit::Word(pattern::extract(tree)?),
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
                .map(|words| table_of(words, &encode).map(|(table, _)| table))
                .transpose()?,
            stemmer: stemmer.map(Stemmer::new).transpose()?,
            ngram_sizes: ngram_range.0..=ngram_range.1,
        })?;
        Ok(Self { engine, read, encode: encode.unbind() })
    }

    fn terms<'py>(&self, document: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let (py, mut held, mut terms) = (document.py(), Held::new(self), Vec::new());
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
