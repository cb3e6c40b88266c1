//! The description of analysis, parsed at the border.

use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use super::foreign::Foreign;
use super::pattern::PyPattern;
use super::reader::{Missing, Reader};
use super::terms::table_of;
use super::{callbacks, calls, strings};
use crate::analyze::normalize::{Accents, Group, Normalizer};
use crate::analyze::stem::Stemmer;
use crate::analyze::{Analyzer, AnalyzerOptions, Scratch, Unit};
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::terms::TermTable;
use crate::text::batch::Batch;
use crate::text::document::{push_token, token_ranges};

#[pyclass(frozen, name = "Analyzer", module = "rapidtfidf._core")]
pub struct PyAnalyzer {
    pub engine: Arc<Analyzer>,
    pub reader: Reader,
}

#[pymethods]
impl PyAnalyzer {
    #[new]
    #[pyo3(signature = (
        unit, steps=Vec::new(), *, decoding=None, missing=None, lowercase=false, accents=None, pattern=None,
        stop_words=None, stemmer=None, ngram_range=(1, 1)
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        unit: &str,
        steps: Vec<Py<PyAny>>,
        decoding: Option<(Py<PyAny>, Py<PyAny>)>,
        missing: Option<&str>,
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
        let engine = Analyzer::new(AnalyzerOptions {
            lowercase,
            accents: parse_accents(accents)?,
            unit,
            stop_words: stop_words.map(stop_table).transpose()?,
            stemmer: stemmer.map(Stemmer::new).transpose()?,
            ngram_sizes: ngram_range.0..=ngram_range.1,
        })?;
        let missing = match missing {
            None => Missing::Unheeded,
            Some("empty") => Missing::Empty,
            Some(_) => Missing::Error,
        };
        Ok(Self { engine: engine.into(), reader: Reader { steps, decoding, missing } })
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.reader.steps.iter().try_for_each(|step| visit.call(step))
    }
}

#[pyfunction]
pub fn script_words<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyList>> {
    // It is made under the GIL, so no fork can find it half made.
    static ANALYZER: OnceLock<Analyzer> = OnceLock::new();
    let analyzer = if let Some(analyzer) = ANALYZER.get() {
        analyzer
    } else {
        let made = Analyzer::new(AnalyzerOptions {
            lowercase: false,
            unit: Unit::ScriptWord,
            ..AnalyzerOptions::default()
        })?;
        ANALYZER.get_or_init(|| made)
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
    let (document, mut group) = (strings::borrow(text)?, Group::default());
    calls::run_on(text.py(), 1, document.size(), |job| {
        normalizer.fill(Level::current(), &mut group, &[document], job)
    })?;
    strings::to_str(text.py(), &group.text.padded()[..group.ends[0] as usize])
}

/// All models have one table of the built-in list between them.
fn stop_table(words: &Bound<'_, PyAny>) -> PyResult<Arc<TermTable>> {
    static ENGLISH: PyOnceLock<Arc<TermTable>> = PyOnceLock::new();
    let make = || Ok(table_of(words, &Foreign::Refuse("stop words must be str"))?.0.into());
    if words.is(words.py().import("rapidtfidf._core")?.getattr("ENGLISH_STOP_WORDS")?) {
        return ENGLISH.get_or_try_init(words.py(), make).cloned();
    }
    make()
}

fn parse_accents(name: Option<&str>) -> PyResult<Accents> {
    match name {
        None => Ok(Accents::Keep),
        Some("unicode") => Ok(Accents::Unicode),
        Some("ascii") => Ok(Accents::Ascii),
        Some(other) => Err(PyValueError::new_err(format!("unknown accent mode '{other:.80}'"))),
    }
}
