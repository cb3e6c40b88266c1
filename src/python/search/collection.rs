//! The documents of an index, which threads take turns to change.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::keys;
use crate::count::corpus::Corpus;
use crate::count::rows::CountedRows;
use crate::count::{Columns, Fit, FitOutputs};
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::input::non_string::NonStringTerms;
use crate::python::input::{arrays, documents};
use crate::python::model::counts::PyCounts;
use crate::python::model::terms::PyTerms;
use crate::python::model::transform::PyModel;
use crate::python::runtime::calls;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::runtime::error::Error;
use crate::runtime::memory;
use crate::search::collection::{Collection, Keys};
use crate::terms::{TermTable, Terms, packed};
use crate::vocabulary::VocabularyBuilder;

type Object<'py> = Bound<'py, PyAny>;

/// The names of the two arrays that hold a list of terms.
const TERMS: [&str; 2] = ["text", "lengths"];
const LABELS: [&str; 2] = ["key_text", "key_lengths"];

#[pyclass(frozen, name = "Collection", module = "rapidtfidf._core")]
pub struct PyCollection {
    collection: ForkSafeMutex<Collection>,
    analyzer: Py<PyAnalyzer>,
    /// What gives terms their columns, if those are fixed.
    counter: Option<Py<PyModel>>,
    keeps_order: bool,
    // These can be read while the collection is in use.
    changes: AtomicUsize,
    live: AtomicUsize,
}

#[pymethods]
impl PyCollection {
    #[new]
    fn new(
        analyzer: Py<PyAnalyzer>,
        counter: Option<Py<PyModel>>,
        keeps_order: bool,
        is_keyed: bool,
    ) -> Self {
        let (terms, keys) =
            (counter.is_none().then(TermTable::default), is_keyed.then(Keys::default));
        let collection = ForkSafeMutex::new(Collection { terms, keys, ..Collection::default() });
        Self { collection, analyzer, counter, keeps_order, changes: 0.into(), live: 0.into() }
    }

    #[getter]
    fn changes(&self) -> usize {
        self.changes.load(SeqCst)
    }

    fn __len__(&self) -> usize {
        self.live.load(SeqCst)
    }

    fn add(&self, documents: &Object<'_>, keys: Option<&Object<'_>>) -> PyResult<(usize, usize)> {
        let (py, keys) = (documents.py(), keys.map(keys::intern).transpose()?);
        let (corpus, terms) = self.count(documents)?;
        let (work, new) =
            (4 * corpus.ids.len() + corpus.rows(), Collection::new(corpus, terms, keys)?);
        let collection = &mut *self.collection.lock(py)?;
        let first = collection.corpus.rows();
        calls::run(py, work, |job| {
            collection.add(new, job).map(|()| self.note_change(collection))
        })?;
        Ok((first, collection.corpus.rows()))
    }

    fn remove(&self, rows: &Object<'_>) -> PyResult<()> {
        // The rows that are removed must be those that were checked, whoever writes to the array.
        let (py, rows) = (rows.py(), memory::copy(arrays::required::<i64>(rows)?.as_slice()?)?);
        let collection = &mut *self.collection.lock(py)?;
        if let Some(row) = rows.iter().find(|&&row| !collection.has(row)) {
            let len = collection.corpus.rows();
            let cause = match *row as usize {
                at if at < len => "it has been removed".into(),
                _ => format!("it has {len}, numbered from 0"),
            };
            let message = format!("the index has no row {row}: {cause}");
            return Err(PyErr::from_type(calls::error_class(py, "NoSuchRowError")?, message));
        }
        if collection.is_mostly_removed() {
            *collection = calls::run(py, work_of(collection), |job| collection.purged(job))?;
        }
        collection.remove(&rows);
        self.note_change(collection);
        Ok(())
    }

    fn snapshot(&self, py: Python<'_>, is_for_fit: bool) -> PyResult<PySnapshot> {
        let collection = &*self.collection.lock(py)?;
        let Collection { corpus, terms, is_live, keys, .. } = collection;
        let (work, terms) = (work_of(collection), terms.as_ref().map(TermTable::terms));
        let columns = terms.map_or_else(|| self.fixed().map_or(0, Columns::count), Terms::len);
        let keys = calls::run(py, work, |job| keys.as_ref().map(|k| k.try_clone(job)).transpose())?;
        let (changes, is_live) = (self.changes(), memory::copy(is_live)?);
        let mut snapshot = PySnapshot { changes, counts: None, rows: None, keys, is_live };
        if is_for_fit {
            let counts = calls::run(py, work, |job| {
                let terms = terms.map(Terms::try_clone).transpose()?.unwrap_or_default();
                corpus.counts(&snapshot.is_live, (terms, columns), self.keeps_order, job)
            })?;
            let fixed = self.fixed().and_then(Columns::vocabulary);
            snapshot.counts =
                Some(Py::new(py, PyCounts::of(counts, fixed, PyDict::new(py), work)?)?);
        } else {
            let rows = calls::run(py, work, |job| corpus.packed(&snapshot.is_live, columns, job))?;
            snapshot.rows = Some(CountedRows { by_thread: vec![rows], columns });
        }
        Ok(snapshot)
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let purged = {
            let collection = &*self.collection.lock(py)?;
            calls::run(py, work_of(collection), |job| collection.purged(job))?
        };
        arrays_of(py, purged)
    }

    fn restore(&self, state: &Object<'_>) -> PyResult<()> {
        let (py, ours) = (state.py(), &mut *self.collection.lock(state.py())?);
        let table = |[text, lengths]: [&str; 2]| {
            let (text, lengths) = (exactly(state, text)?, exactly(state, lengths)?);
            calls::run_on(py, 1, text.len(), |job| packed::unpack(&text, &lengths, job))
        };
        let corpus = Corpus {
            ids: exactly(state, "ids")?,
            counts: Corpus::widen_counts(
                &exactly(state, "counts")?,
                &exactly(state, "large_counts")?,
            )?,
            ends: exactly(state, "ends")?,
            sizes: exactly(state, "sizes")?,
        };
        let terms = ours.terms.is_some().then(|| table(TERMS)).transpose()?;
        let keys =
            || Ok::<_, PyErr>(Keys { labels: table(LABELS)?, row_keys: exactly(state, "keys")? });
        let (keys, live) = (ours.keys.is_some().then(keys).transpose()?, exactly(state, "live")?);
        let stored = Collection::new(corpus, terms, keys)?;
        *ours = calls::run(py, work_of(&stored), |job| stored.checked(&live, self.fixed(), job))?;
        self.note_change(ours);
        Ok(())
    }
}

impl PyCollection {
    fn fixed(&self) -> Option<&Columns> {
        self.counter.as_ref().map(|model| model.get().columns())
    }

    fn note_change(&self, collection: &Collection) {
        self.live.store(collection.live, SeqCst);
        self.changes.fetch_add(1, SeqCst);
    }

    /// The documents' counts, and their terms unless those are fixed.
    fn count(&self, documents: &Object<'_>) -> PyResult<(Corpus, Option<TermTable>)> {
        let py = documents.py();
        if let Some(counter) = &self.counter {
            let rows = counter.get().count_all(documents)?;
            return Ok((
                calls::run(py, 4 * rows.size(), |job| Corpus::of(rows, false, job))?,
                None,
            ));
        }
        let (analyzer, order) = (self.analyzer.get(), self.keeps_order);
        let mut fit =
            Fit::new(&analyzer.engine, None, FitOutputs { rows: true, order, totals: false });
        let foreign =
            NonStringTerms::Refuse("an index that fits its vectorizer needs terms that are str");
        let work = documents::feed(analyzer, foreign, documents, |batch, job| fit.add(batch, job))?;
        calls::run(py, work, |job| {
            let mut choice = VocabularyBuilder::new(fit.finish(job)?);
            choice.prune(&(1..=u64::MAX), job)?;
            let terms = choice.vocabulary(job)?;
            Ok((Corpus::of(choice.into_rows(job)?, order, job)?, Some(terms)))
        })
    }
}

/// A collection at one moment. It has `counts` for a fit, or else `rows` for a model that stays.
#[pyclass(name = "Snapshot", module = "rapidtfidf._core")]
pub struct PySnapshot {
    #[pyo3(get)]
    changes: usize,
    #[pyo3(get)]
    counts: Option<Py<PyCounts>>,
    rows: Option<CountedRows>,
    pub keys: Option<Keys>,
    pub is_live: Vec<bool>,
}

#[pymethods]
impl PySnapshot {
    /// The state of a collection that has only the chosen terms, as columns. This uses it up.
    fn state<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (rows, keys) = (self.take_rows(py)?, self.keys.take());
        let is_live = std::mem::take(&mut self.is_live);
        let purged = calls::run(py, 4 * rows.size(), |job| {
            let all = Collection::new(Corpus::of(rows, false, job)?, None, keys)?;
            Collection { is_live, ..all }.purged(job)
        })?;
        arrays_of(py, purged)
    }
}

impl PySnapshot {
    pub fn take_rows(&mut self, py: Python<'_>) -> PyResult<CountedRows> {
        match &self.counts {
            Some(counts) => counts.try_borrow_mut(py)?.take_rows(py),
            None => Ok(self.rows.take().ok_or(Error::Invalid("the snapshot is used up"))?),
        }
    }
}

fn arrays_of(py: Python<'_>, collection: Collection) -> PyResult<Bound<'_, PyDict>> {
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
        put_terms(LABELS, labels)?;
    }
    Ok(state)
}

fn work_of(collection: &Collection) -> usize {
    2 * (collection.corpus.ids.len() + collection.corpus.rows())
}

/// A copy of an array that must have this very type.
fn exactly<T: Element + Copy>(state: &Object<'_>, name: &str) -> PyResult<Vec<T>> {
    let array = state.get_item(name)?.cast_into::<PyArray1<T>>()?;
    Ok(memory::copy(arrays::required(&array)?.as_slice()?)?)
}
