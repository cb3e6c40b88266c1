//! An index's documents as named arrays, for its files and pickles.

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::count::corpus::Corpus;
use crate::count::unknown::CommonTerms;
use crate::model::queries::UnknownTerms;
use crate::python::input::arrays;
use crate::python::model::terms::PyTerms;
use crate::python::runtime::calls;
use crate::runtime::memory;
use crate::search::collection::{Collection, Keys};
use crate::terms::packed;

type Object<'py> = Bound<'py, PyAny>;

/// The names of the two arrays that hold a list of terms.
const TERMS: [&str; 2] = ["text", "lengths"];
const KEYS: [&str; 2] = ["key_text", "key_lengths"];
const UNKNOWN: [&str; 3] = ["unknown.idf", "unknown.common_hashes", "unknown.longest_common"];

pub fn write<'py>(
    py: Python<'py>,
    collection: Collection,
    unknown: Option<&UnknownTerms>,
) -> PyResult<Bound<'py, PyDict>> {
    let Collection { corpus, terms, keys, is_live, .. } = collection;
    let state = PyDict::new(py);
    let put = |name, numbers: Vec<u32>| state.set_item(name, numbers.into_pyarray(py));
    let put_terms = |[text, lengths]: [&'static str; 2], table| {
        let packed = PyTerms::of(table, PyDict::new(py)).pack(py)?;
        state.set_item(text, packed.0).and(state.set_item(lengths, packed.1))
    };
    let (counts, large) = corpus.narrow_counts()?;
    state.set_item("counts", counts.into_pyarray(py))?;
    put("large_counts", large)?;
    put("ids", corpus.ids)?;
    put("ends", corpus.ends)?;
    put("sizes", corpus.sizes)?;
    state.set_item("live", memory::collect(is_live.into_iter().map(u8::from))?.into_pyarray(py))?;
    terms.map_or(Ok(()), |terms| put_terms(TERMS, terms))?;
    if let Some(Keys { labels, row_keys }) = keys {
        put("keys", row_keys)?;
        put_terms(KEYS, labels)?;
    }
    if let Some(UnknownTerms { idf, except }) = unknown {
        state.set_item(UNKNOWN[0], vec![*idf].into_pyarray(py))?;
        state.set_item(UNKNOWN[1], memory::copy(&except.hashes)?.into_pyarray(py))?;
        put(UNKNOWN[2], vec![except.longest_ngram as u32])?;
    }
    Ok(state)
}

/// A collection that has terms and keys if `like` has, and a byte for whether each row is live.
/// Neither has been checked.
pub fn read(state: &Object<'_>, like: &Collection) -> PyResult<(Collection, Vec<u8>)> {
    let table = |[text, lengths]: [&str; 2]| {
        let (text, lengths) = (exactly(state, text)?, exactly(state, lengths)?);
        calls::run_on(state.py(), 1, text.len(), |job| packed::unpack(&text, &lengths, job))
    };
    let corpus = Corpus {
        ids: exactly(state, "ids")?,
        counts: Corpus::widen_counts(&exactly(state, "counts")?, &exactly(state, "large_counts")?)?,
        ends: exactly(state, "ends")?,
        sizes: exactly(state, "sizes")?,
    };
    let terms = like.terms.is_some().then(|| table(TERMS)).transpose()?;
    let keys = || Ok::<_, PyErr>(Keys { labels: table(KEYS)?, row_keys: exactly(state, "keys")? });
    let keys = like.keys.is_some().then(keys).transpose()?;
    Ok((Collection::new(corpus, terms, keys)?, exactly(state, "live")?))
}

/// `is_allowed` says whether the index's model has a vocabulary and a norm.
pub fn read_unknown(state: &Object<'_>, is_allowed: bool) -> PyResult<Option<UnknownTerms>> {
    if UNKNOWN.iter().all(|name| !state.contains(name).unwrap_or(true)) {
        return Ok(None);
    }
    let (idf, hashes) = (exactly::<f64>(state, UNKNOWN[0])?, exactly::<i64>(state, UNKNOWN[1])?);
    match (&idf[..], &exactly::<u32>(state, UNKNOWN[2])?[..]) {
        (&[idf], &[longest]) if is_allowed && idf.is_finite() && hashes.is_sorted() => {
            let except = CommonTerms { hashes, longest_ngram: longest as usize };
            Ok(Some(UnknownTerms { idf, except }))
        }
        _ => Err(PyValueError::new_err("the weight of unknown terms is not valid")),
    }
}

/// A copy of an array that must have this very type.
fn exactly<T: Element + Copy>(state: &Object<'_>, name: &str) -> PyResult<Vec<T>> {
    let array = state.get_item(name)?.cast_into::<PyArray1<T>>()?;
    Ok(memory::copy(arrays::required(&array)?.as_slice()?)?)
}
