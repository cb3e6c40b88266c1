//! Stop lists: the built-in ones, and the further tokens that any list must stop.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PySet, PyString};

use super::analyzer::script_words;
use crate::analyze::scripts::is_han;
use crate::analyze::stop_words::{self, CONTRACTIONS, ENGLISH, WHOLE_CONTRACTIONS};
use crate::python::input::non_string::NonStringTerms;
use crate::python::model::terms::table_of;
use crate::python::runtime::callbacks;
use crate::terms::TermTable;

type Object<'py> = Bound<'py, PyAny>;

#[pyfunction]
pub fn stop_list(language: &str) -> Vec<&'static str> {
    let lists = stop_words::lists().filter(|&(name, _)| name == language);
    lists.flat_map(|(_, words)| words).map(|word| word.trim()).collect()
}

/// Returns the words, and the tokens into which they are cut: at an apostrophe, or into pairs by
/// script. A list that includes the English one also gets the English contractions.
#[pyfunction]
pub fn with_pieces<'py>(
    words: &Object<'py>,
    is_by_script: bool,
) -> PyResult<Bound<'py, PyFrozenSet>> {
    let py = words.py();
    let all = PySet::new(py, words.try_iter()?.collect::<PyResult<Vec<_>>>()?)?;
    let listed = PyFrozenSet::new(py, &all)?;
    let add_whole = |word: &str| all.add(word).and_then(|()| all.add(word.replace('\'', "’")));
    let add = |word: &str| {
        for piece in stop_words::pieces(word) {
            all.add(piece)?;
            if is_by_script && !piece.is_ascii() {
                script_words(&PyString::new(py, piece), false, true)?
                    .iter()
                    .try_for_each(|it| all.add(it))?;
            }
        }
        add_whole(word)
    };
    for (nth, word) in listed.iter().enumerate() {
        callbacks::check_signals_at(py, nth)?;
        // A word with a lone surrogate stays as it is.
        let word = word.extract::<&str>().unwrap_or_default();
        if !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            add(word)?;
        }
    }
    if ENGLISH.split_whitespace().all(|word| listed.contains(word).unwrap_or(false)) {
        CONTRACTIONS.split_whitespace().try_for_each(add)?;
        WHOLE_CONTRACTIONS.split_whitespace().try_for_each(add_whole)?;
    }
    PyFrozenSet::new(py, &all)
}

/// Returns, sorted, the words that are one Han character.
#[pyfunction]
pub fn lone_han(words: &Object<'_>) -> PyResult<Vec<char>> {
    let mut found = Vec::new();
    for word in callbacks::iterate(words)? {
        let word = word?;
        if word.cast::<PyString>().is_ok_and(|word| word.len().is_ok_and(|len| len == 1)) {
            found.extend(word.extract::<char>().ok().filter(|&c| is_han(c.into())));
        }
    }
    found.sort_unstable();
    Ok(found)
}

/// The table of some stop words. All models share that of the built-in English list.
pub fn stop_table(words: &Bound<'_, PyAny>) -> PyResult<Arc<TermTable>> {
    // A fork could find a `PyOnceLock` held, since that detaches from Python.
    static ENGLISH: OnceLock<Arc<TermTable>> = OnceLock::new();
    let make = || Ok(table_of(words, &NonStringTerms::Refuse("stop words must be str"))?.0.into());
    if words.is(words.py().import("rapidtfidf._core")?.getattr("ENGLISH_STOP_WORDS")?) {
        let table = ENGLISH.get().cloned().map_or_else(make, Ok)?;
        return Ok(ENGLISH.get_or_init(|| table).clone());
    }
    make()
}
