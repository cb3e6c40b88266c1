//! The description of analysis, parsed at the border.

use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use super::foreign::Foreign;
use super::pattern::PyPattern;
use super::reader::{Missing, Reader};
use super::terms::table_of;
use super::{callbacks, calls, strings};
use crate::analyze::normalize::form::{Case, Form, Stripping};
use crate::analyze::normalize::{Accents, Group, Normalizer};
use crate::analyze::stem::Stemmer;
use crate::analyze::{Analyzer, AnalyzerOptions, Scratch, Unit, stop_words};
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
        unit, steps=Vec::new(), *, decoding=None, missing=None, lowercase=false, accents=None, form=None,
        pattern=None, stop_words=None, stemmer=None, strips_stems=false, ngram_range=(1, 1)
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        unit: &str,
        steps: Vec<Py<PyAny>>,
        decoding: Option<(Py<PyAny>, Py<PyAny>)>,
        missing: Option<&str>,
        lowercase: bool,
        accents: Option<&str>,
        form: Option<&str>,
        pattern: Option<&PyPattern>,
        stop_words: Option<&Bound<'_, PyAny>>,
        stemmer: Option<&str>,
        strips_stems: bool,
        ngram_range: (usize, usize),
    ) -> PyResult<Self> {
        let unit = match (unit, pattern) {
            ("word", Some(pattern)) => Unit::Word(pattern.0.clone()),
            ("script", _) => Unit::ScriptWord { has_unigrams: false },
            ("script_unigrams", _) => Unit::ScriptWord { has_unigrams: true },
            ("char", _) => Unit::Character,
            ("char_wb", _) => Unit::PaddedCharacter,
            ("tokens", _) => Unit::Token,
            _ => return Err(PyValueError::new_err(format!("cannot analyze by {unit:?}"))),
        };
        let (accents, form) = parse_spelling(lowercase, accents, form)?;
        let engine = Analyzer::new(AnalyzerOptions {
            lowercase,
            accents,
            form,
            unit,
            stop_words: stop_words.map(stop_table).transpose()?,
            stemmer: Stemmer::new(stemmer, strips_stems)?,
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
pub fn script_words<'py>(
    text: &Bound<'py, PyString>,
    has_unigrams: bool,
) -> PyResult<Bound<'py, PyList>> {
    // It is set while attached to Python, so no fork can find it half set.
    static ANALYZERS: [OnceLock<Analyzer>; 2] = [const { OnceLock::new() }; 2];
    let once = &ANALYZERS[usize::from(has_unigrams)];
    let analyzer = if let Some(analyzer) = once.get() {
        analyzer
    } else {
        let made = Analyzer::new(AnalyzerOptions {
            lowercase: false,
            unit: Unit::ScriptWord { has_unigrams },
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

#[pyfunction]
pub fn stem<'py>(
    language: Option<&str>,
    token: &Bound<'py, PyString>,
    strips_accents: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let mut bytes = Vec::new();
    strings::borrow(token)?.encode(&mut bytes)?;
    let stemmer = Stemmer::new(language, strips_accents)?;
    strings::to_str(token.py(), &stemmer.map_or((&bytes).into(), |stemmer| stemmer.stem(&bytes)))
}

#[pyfunction]
pub fn stop_list(language: &str) -> Vec<&'static str> {
    let lists = stop_words::lists().filter(|&(name, _)| name == language);
    lists.flat_map(|(_, words)| words).map(|word| word.trim()).collect()
}

#[pyfunction]
#[pyo3(signature = (text, lowercase, accents, form=None))]
pub fn normalize<'py>(
    text: &Bound<'py, PyString>,
    lowercase: bool,
    accents: Option<&str>,
    form: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let (accents, form) = parse_spelling(lowercase, accents, form)?;
    let normalizer = Normalizer::forgetful(lowercase, accents).in_form(form);
    let (document, mut group) = (strings::borrow(text)?, Group::default());
    calls::run_on(text.py(), 1, document.size(), |job| {
        normalizer.fill(Level::current(), &mut group, &[document], job)
    })?;
    strings::to_str(text.py(), &group.text.padded()[..group.ends[0] as usize])
}

/// All models have one table of the built-in list between them.
fn stop_table(words: &Bound<'_, PyAny>) -> PyResult<Arc<TermTable>> {
    // A fork could find a `PyOnceLock` held, since that detaches from Python.
    static ENGLISH: OnceLock<Arc<TermTable>> = OnceLock::new();
    let make = || Ok(table_of(words, &Foreign::Refuse("stop words must be str"))?.0.into());
    if words.is(words.py().import("rapidtfidf._core")?.getattr("ENGLISH_STOP_WORDS")?) {
        let table = ENGLISH.get().cloned().map_or_else(make, Ok)?;
        return Ok(ENGLISH.get_or_init(|| table).clone());
    }
    make()
}

fn parse_spelling(
    lowercase: bool,
    accents: Option<&str>,
    form: Option<&str>,
) -> PyResult<(Accents, Form)> {
    let case = match form {
        None => return Ok((parse_accents(accents)?, Form::AsItIs)),
        Some("nfc") => return Ok((parse_accents(accents)?, Form::Composed)),
        Some("fold" | "turkish") if !lowercase => Case::Keep,
        Some("fold") => Case::Fold,
        Some("turkish") => Case::Turkish,
        Some(other) => return Err(PyValueError::new_err(format!("unknown form '{other:.80}'"))),
    };
    let stripping = match accents {
        None => Stripping::None,
        Some("loose") => Stripping::Loose,
        Some(_) => Stripping::All,
    };
    Ok((Accents::Keep, Form::Folded(case, stripping)))
}

fn parse_accents(name: Option<&str>) -> PyResult<Accents> {
    match name {
        None => Ok(Accents::Keep),
        Some("unicode") => Ok(Accents::Unicode),
        Some("ascii") => Ok(Accents::Ascii),
        Some(other) => Err(PyValueError::new_err(format!("unknown accent mode '{other:.80}'"))),
    }
}
