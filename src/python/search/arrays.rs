//! An index's documents as named arrays, for its files and pickles.

use std::sync::Arc;

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::count::corpus::{self, Corpus};
use crate::count::unknown::CommonTerms;
use crate::index::documents::Documents;
use crate::index::impacts::{Impacts, Stored};
use crate::index::labels::Labels;
use crate::index::{Collection, Layout, Segment};
use crate::model::queries::UnknownTerms;
use crate::python::input::arrays;
use crate::python::runtime::calls;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{ITEMS_PER_TASK, Job};
use crate::runtime::memory::{self, Grow};
use crate::terms::{ABSENT, TermTable, packed};

type Object<'py> = Bound<'py, PyAny>;
type State<'py> = Bound<'py, PyDict>;

/// The names of the two arrays that hold a list of terms.
const TERMS: [&str; 2] = ["text", "lengths"];
/// The name of the array of each row's label, and those of the labels' text.
const KEYS: (&str, [&str; 2]) = ("keys", ["key_text", "key_lengths"]);
const IDS: (&str, [&str; 2]) = ("row_ids", ["id_text", "id_lengths"]);
const MEAN_LENGTH: &str = "postings.mean_length";
const DF: &str = "postings.df";
const RARE: &str = "postings.rare";
const COMMON: &str = "postings.common";
const COLUMNS: &str = "postings.columns";
const EXTREMES: &str = "postings.extremes";
const UNKNOWN: [&str; 3] = ["unknown.idf", "unknown.common_hashes", "unknown.longest_common"];

const INCONSISTENT: Error = Error::Invalid("the stored rows contradict one another");

/// The collection must have been compacted, and share nothing.
pub fn write<'py>(
    py: Python<'py>,
    mut collection: Collection,
    unknown: Option<&UnknownTerms>,
) -> PyResult<State<'py>> {
    let (state, Layout { columns, is_keyed, .. }) = (PyDict::new(py), collection.layout);
    let (documents, impacts) = collection.segments.pop().map_or((None, None), |segment| {
        (Arc::into_inner(segment.documents), segment.impacts.and_then(Arc::into_inner))
    });
    let Documents { corpus, terms, rows, keys, ids } = documents.unwrap_or_default();
    let put = |name, numbers: Vec<u32>| state.set_item(name, numbers.into_pyarray(py));
    let put_terms = |names: [&'static str; 2], table: &TermTable| {
        let terms = table.terms();
        let (text, lengths) = calls::run_on(py, 1, terms.len(), |job| packed::pack(terms, job))?;
        state.set_item(names[0], text.into_pyarray(py)).and(put(names[1], lengths))
    };
    let by_row = |values: &[u32], of_removed| {
        let mut all = memory::collect((0..collection.rows).map(|_| of_removed))?;
        rows.iter().zip(values).for_each(|(&row, &value)| all[row as usize] = value);
        Ok::<_, Error>(all)
    };

    let (mut ends, mut live) = (by_row(&corpus.ends, 0)?, memory::zeroed::<u8>(collection.rows)?);
    (1..ends.len()).for_each(|row| ends[row] = ends[row].max(ends[row - 1]));
    for &row in &rows {
        live[row as usize] = 1;
    }
    state.set_item("counts", corpus.small_counts.into_pyarray(py))?;
    put("large_counts", memory::collect(corpus.large_counts.iter().map(|it| it.1 as u32))?)?;
    put("ids", corpus.ids)?;
    put("ends", ends)?;
    put("sizes", by_row(&corpus.sizes, 0)?)?;
    state.set_item("live", live.into_pyarray(py))?;
    if columns.is_none() {
        put_terms(TERMS, &terms.unwrap_or_default())?;
    }
    let labelled = [(is_keyed, KEYS, keys, 0), (collection.has_ids, IDS, ids, ABSENT)];
    for (_, (name, text), labels, of_removed) in labelled.into_iter().filter(|it| it.0) {
        let (table, of_document) = labels.map(|it| (it.table, it.of_document)).unwrap_or_default();
        put(name, by_row(&of_document, of_removed)?)?;
        put_terms(text, &table)?;
    }
    if let Some(Impacts { stored, .. }) = impacts.filter(Impacts::is_dense) {
        state.set_item(MEAN_LENGTH, vec![stored.mean_length].into_pyarray(py))?;
        put(DF, stored.df)?;
        put(RARE, stored.postings)?;
        put(COMMON, stored.common)?;
        put(EXTREMES, stored.extremes.into_flattened())?;
        state.set_item(COLUMNS, stored.columns.into_pyarray(py))?;
    }
    write_unknown(&state, unknown).map(|()| state)
}

pub fn write_unknown(state: &State<'_>, unknown: Option<&UnknownTerms>) -> PyResult<()> {
    let (py, Some(UnknownTerms { idf, except })) = (state.py(), unknown) else { return Ok(()) };
    state.set_item(UNKNOWN[0], vec![*idf].into_pyarray(py))?;
    state.set_item(UNKNOWN[1], memory::copy(&except.hashes)?.into_pyarray(py))?;
    state.set_item(UNKNOWN[2], vec![except.longest_ngram as u32].into_pyarray(py))
}

/// Every array is checked.
pub fn read(state: &Object<'_>, layout: Layout, is_hashed: bool) -> PyResult<Collection> {
    let (py, live, mut rows) = (state.py(), exactly::<u8>(state, "live")?, Vec::new());
    corpus::check_size(0, live.len())?;
    (0..).zip(&live).filter(|it| *it.1 != 0).try_for_each(|(row, _)| rows.try_push(row))?;
    let of_live = |all: Vec<u32>| {
        let values = (all.len() == live.len()).then(|| rows.iter().map(|&row| all[row as usize]));
        memory::collect(values.ok_or(INCONSISTENT)?)
    };
    let table = |[text, lengths]: [&str; 2]| {
        let (text, lengths) = (exactly(state, text)?, exactly(state, lengths)?);
        calls::run_on(py, 1, text.len(), |job| packed::unpack(&text, &lengths, job))
    };
    let labels =
        |(name, text)| Ok::<_, PyErr>(Labels::new(table(text)?, of_live(exactly(state, name)?)?)?);
    let (ends, sizes) = (of_live(exactly(state, "ends")?)?, of_live(exactly(state, "sizes")?)?);
    let counts = (exactly(state, "counts")?, &exactly(state, "large_counts")?[..]);
    let has_ids = has_any(state, &[IDS.0, IDS.1[0], IDS.1[1]]);
    let documents = Documents {
        corpus: Corpus::of_stored(exactly(state, "ids")?, counts, ends, sizes)?,
        terms: layout.columns.is_none().then(|| table(TERMS)).transpose()?,
        keys: layout.is_keyed.then(|| labels(KEYS)).transpose()?,
        ids: has_ids.then(|| labels(IDS)).transpose()?,
        rows,
    };
    let has_postings = layout.bm25.is_some()
        && has_any(state, &[MEAN_LENGTH, DF, RARE, COMMON, COLUMNS, EXTREMES]);
    let stored = has_postings.then(|| read_postings(state)).transpose()?;
    let empty = Collection { layout, segments: Vec::new(), rows: live.len(), has_ids, changes: 1 };
    calls::run(py, 4 * documents.corpus.ids.len(), |job| {
        documents.corpus.check(documents.id_limit(layout), is_hashed, job)?;
        filled(empty, documents, stored, job)
    })
}

fn filled(
    mut collection: Collection,
    documents: Documents,
    stored: Option<Stored>,
    job: &Job<'_>,
) -> Result<Collection> {
    if documents.keys.as_ref().is_some_and(|keys| keys.documents.len() != documents.len()) {
        return Err(INCONSISTENT);
    }
    let impacts =
        stored.map(|it| Impacts::checked(it, &documents, collection.layout)).transpose()?;
    let mut segment = Segment::new(documents);
    segment.impacts = impacts.map(Arc::new);
    // Without postings, the terms need not be sorted.
    let must_sort = collection.layout.bm25.is_some() && segment.impacts.is_none();
    collection.segments.try_push(segment)?;
    if must_sort { collection.compacted(job) } else { collection.tidy(job).map(|()| collection) }
}

fn read_postings(state: &Object<'_>) -> PyResult<Stored> {
    let [mean_length] = exactly(state, MEAN_LENGTH)?[..] else { return Err(INCONSISTENT.into()) };
    let (df, postings) = (exactly(state, DF)?, exactly(state, RARE)?);
    let (common, columns) = (exactly(state, COMMON)?, exactly(state, COLUMNS)?);
    let extremes = memory::copy(exactly::<u32>(state, EXTREMES)?.as_chunks().0)?;
    Ok(Stored { mean_length, df, postings, common, columns, extremes })
}

fn has_any(state: &Object<'_>, names: &[&str]) -> bool {
    names.iter().any(|name| state.contains(name).unwrap_or(true))
}

/// `is_allowed` says whether the index's model has a vocabulary and a norm.
pub fn read_unknown(state: &Object<'_>, is_allowed: bool) -> PyResult<Option<UnknownTerms>> {
    if !has_any(state, &UNKNOWN) {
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
fn exactly<T: Element + bytemuck::Pod>(state: &Object<'_>, name: &str) -> PyResult<Vec<T>> {
    let array = arrays::required(state.get_item(name)?.cast::<PyArray1<T>>()?.as_any())?;
    let values: &[T] = array.as_slice()?;
    let (mut copy, part) = (memory::zeroed(values.len())?, 64 * ITEMS_PER_TASK);
    // Most of its cost is in page faults, which threads can share.
    calls::run(state.py(), values.len(), |job| {
        job.for_each(
            values.len(),
            copy.chunks_mut(part).zip(values.chunks(part)),
            |(): &mut (), (to, from)| {
                to.copy_from_slice(from);
                Ok(())
            },
        )
    })?;
    Ok(copy)
}
