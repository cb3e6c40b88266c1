//! An index. One thread at a time changes it, and any number search it as it was when they began.

use std::sync::{Arc, Mutex};

use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::fitted::{Origin, Source};
use super::labels::{self, Kind};
use super::scoring::{Scoring, Searchers, check_keys, work_of};
use super::weighted::Float;
use super::{arguments, arrays};
use crate::count::corpus::Corpus;
use crate::index::documents::Documents;
use crate::index::labels::Labels;
use crate::index::{Collection, Layout, Place, Segment};
use crate::matrix::Csr;
use crate::python::input::iterables;
use crate::python::model::transform::PyModel;
use crate::python::runtime::calls;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::runtime::job::lock;
use crate::runtime::memory::{self, Grow};
use crate::search::{Duplicates, SearchOptions};
use crate::terms::Term;

type Object<'py> = Bound<'py, PyAny>;
type Table<'py> = Bound<'py, PyDict>;

/// Evaluates an expression with the index's type of score.
macro_rules! typed {
    ($index:expr, $py:expr, |$type:ident| $work:expr) => {
        if $index.searchers.source.is_single($py) {
            type $type = f32;
            $work
        } else {
            type $type = f64;
            $work
        }
    };
}

/// The documents of an index, and their searches. Each change is made whole or not at all.
///
/// A `FitConfig` is fitted to the live documents. A `Model` stays as it is, and `arrays` may have
/// the rule for unknown terms that was stored with it.
#[pyclass(frozen, name = "Collection", module = "rapidtfidf._core")]
pub struct PyCollection {
    /// Its lock is held only to copy or replace the pointer, which no fork can interrupt.
    current: Mutex<Arc<Collection>>,
    writer: ForkSafeMutex<()>,
    searchers: Searchers,
}

#[pymethods]
impl PyCollection {
    #[new]
    #[pyo3(signature = (origin, arrays, *, is_keyed))]
    fn new(origin: Origin, arrays: &Object<'_>, is_keyed: bool) -> PyResult<Self> {
        let source = Source::new(origin, arrays)?;
        let (scoring, layout) = source.scoring(arrays.py())?;
        let empty = Collection { layout: Layout { is_keyed, ..layout }, ..Collection::default() };
        let (current, searchers) = (Mutex::new(empty.into()), Searchers::new(source, scoring));
        Ok(Self { current, writer: ForkSafeMutex::new(()), searchers })
    }

    /// Whether the counts may have terms that the settings leave out of the vocabulary.
    #[getter]
    fn can_prune(&self, py: Python<'_>) -> PyResult<bool> {
        self.searchers.source.can_prune(py)
    }

    #[getter]
    fn is_keyed(&self) -> bool {
        self.snapshot().layout.is_keyed
    }

    #[getter]
    fn has_ids(&self) -> bool {
        self.snapshot().has_ids
    }

    fn __len__(&self) -> usize {
        self.snapshot().live()
    }

    /// Returns the range of the new rows. Keys and ids are read after the documents.
    ///
    /// With `as_cells`, an id may be any scalar of JSON, may be null, and may stand for several rows.
    #[pyo3(signature = (documents, keys, ids, *, as_cells=false))]
    fn add(
        &self,
        documents: &Object<'_>,
        keys: Option<&Object<'_>>,
        ids: Option<&Object<'_>>,
        as_cells: bool,
    ) -> PyResult<(usize, usize)> {
        iterables::refuse_mapping(documents, "documents")?;
        let (py, kind) = (documents.py(), if as_cells { Kind::Cells } else { Kind::Ids });
        if keys.is_some() != self.is_keyed() {
            let rule = "keys must be given for all of an index's documents, or for none";
            return Err(PyValueError::new_err(rule));
        }
        let mut added = self.searchers.source.count(documents)?;
        added.keys = keys.map(|keys| labels::read(keys, Kind::Keys)).transpose()?;
        added.ids = ids.map(|ids| labels::read(ids, kind)).transpose()?;
        check_keys(added.keys.as_ref(), added.len())?;
        added.ids.as_ref().map_or(Ok(()), |ids| check_ids(py, ids, added.len(), kind))?;

        let _writer = self.writer.lock(py)?;
        let (collection, len) = (self.snapshot(), added.len());
        self.change(py, &collection, &replaced(py, &collection, &added)?, added)?;
        Ok((collection.rows, collection.rows + len))
    }

    fn remove(&self, rows: &Object<'_>) -> PyResult<()> {
        let (py, rows) = (rows.py(), arguments::checked_rows(rows)?);
        let _writer = self.writer.lock(py)?;
        let (collection, mut places) = (self.snapshot(), memory::with_capacity(rows.len())?);
        for row in rows {
            let Some(place) = collection.place_of(row) else {
                let cause = match row as usize {
                    at if at < collection.rows => "it has been removed".into(),
                    _ => format!("it has {}, numbered from 0", collection.rows),
                };
                return Err(no_such(py, &format!("row {row}: {cause}")));
            };
            places.push(place);
        }
        self.change(py, &collection, &places, Documents::default())
    }

    fn remove_ids(&self, ids: &Object<'_>) -> PyResult<()> {
        let (py, ids) = (ids.py(), labels::read(ids, Kind::Ids)?);
        let _writer = self.writer.lock(py)?;
        let (collection, mut places) = (self.snapshot(), Vec::new());
        for id in ids.table.terms().iter() {
            let before = places.len();
            collection.places_of(id).try_for_each(|place| places.try_push(place))?;
            if places.len() == before {
                return Err(no_such(py, &format!("id {}", shown(py, Some(id))?)));
            }
        }
        self.change(py, &collection, &places, Documents::default())
    }

    /// Weights the documents now, where the next search would.
    fn prepare(&self, py: Python<'_>) -> PyResult<()> {
        self.searchers.prepare(py, &self.snapshot())
    }

    #[allow(clippy::needless_pass_by_value)]
    #[pyo3(signature = (queries, k, threshold, keys=None, mask=None, ids=None))]
    fn search<'py>(
        &self,
        queries: Object<'py>,
        k: &Object<'py>,
        threshold: &Object<'py>,
        keys: Option<&Object<'py>>,
        mask: Option<&Object<'py>>,
        ids: Option<&Object<'py>>,
    ) -> PyResult<Table<'py>> {
        let (py, collection) = (queries.py(), &*self.snapshot());
        if !queries.is_instance_of::<PyString>() {
            iterables::refuse_mapping(&queries, "queries")?;
        }
        let options = arguments::options(k, threshold)?;
        let keys = keys.map(|keys| labels::read(keys, Kind::Keys)).transpose()?;
        let mask = mask.map(arguments::checked_mask).transpose()?;
        let mask = mask.as_ref().map(|mask| mask.as_slice()).transpose()?;
        let chosen = ids.map(|ids| rows_of(collection, ids)).transpose()?;
        let refuse = |rule| Err(PyValueError::new_err(rule));
        if mask.is_some_and(|mask| mask.len() != collection.rows) {
            return refuse("where must have a value for each row, removed ones too");
        }
        if keys.is_some() != collection.layout.is_keyed {
            return refuse(
                "keys must be given for both the documents and the queries, or for neither",
            );
        }
        let allows = |row: u32| {
            mask.is_none_or(|mask| mask[row as usize] != 0)
                && chosen.as_ref().is_none_or(|bits| bits[row as usize / 8] >> (row % 8) & 1 != 0)
        };
        let is_masked = mask.is_some() || chosen.is_some();
        let options = SearchOptions { mask: is_masked.then_some(&allows), ..options };
        typed!(self, py, |V| {
            table(
                py,
                collection,
                self.searchers.search::<V>(collection, (queries, keys), options)?,
                0..,
            )
        })
    }

    fn pairs<'py>(&self, k: &Object<'py>, threshold: &Object<'py>) -> PyResult<Table<'py>> {
        let (py, options, collection) =
            (k.py(), arguments::options(k, threshold)?, &*self.snapshot());
        let whole = self.searchers.whole(py, collection)?.weighted;
        let rows = whole.documents.rows.iter().map(|&row| row.into());
        typed!(self, py, |V| table(py, collection, whole.search::<V>(py, None, options)?, rows))
    }

    #[allow(clippy::needless_pass_by_value)]
    fn duplicates<'py>(
        &self,
        threshold: &Object<'py>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(Object<'py>, Object<'py>)> {
        let (py, collection) = (threshold.py(), &*self.snapshot());
        let given = (arguments::checked_threshold(threshold)?, collection.rows);
        let whole = self.searchers.whole(py, collection)?.weighted;
        typed!(self, py, |V| {
            let Duplicates { rows, scores } =
                whole.duplicates::<V>(py, given, progress.as_ref())?;
            Ok((rows.into_pyarray(py).into_any(), scores.into_pyarray(py).into_any()))
        })
    }

    /// The model that gives the scores now, unless the documents have no terms to fit.
    fn model(&self, py: Python<'_>) -> PyResult<Option<Py<PyModel>>> {
        let collection = &*self.snapshot();
        let fitted = if matches!(self.searchers.scoring, Scoring::Refitted) {
            self.searchers.whole(py, collection)?.fitted
        } else {
            let documents = calls::run(py, work_of(collection), |job| collection.whole(job))?;
            self.searchers.source.fitted_to(py, &documents, collection.layout)?.0
        };
        Ok(fitted.model.as_ref().map(|model| model.clone_ref(py)))
    }

    /// Raises the error of a fit that finds no terms.
    fn require_terms(&self, py: Python<'_>) -> PyResult<()> {
        let collection = &*self.snapshot();
        let has_terms = match self.searchers.scoring {
            Scoring::Refitted => self.model(py)?.is_some(),
            _ => collection.entries() > 0,
        };
        if has_terms {
            return Ok(());
        }
        let documents = calls::run(py, work_of(collection), |job| collection.whole(job))?;
        self.searchers.source.require_terms(py, &documents, collection.layout)
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Table<'py>> {
        let collection = &*self.snapshot();
        let compacted = calls::run(py, work_of(collection), |job| collection.compacted(job))?;
        arrays::write(py, compacted, self.searchers.source.unknown())
    }

    /// Returns a fitted model, and a state that gives the same scores from its terms alone.
    fn fixed_state<'py>(&self, py: Python<'py>) -> PyResult<(Py<PyModel>, Table<'py>)> {
        let (collection, source) = (&*self.snapshot(), &self.searchers.source);
        let (Collection { segments, layout, .. }, work) = (collection, work_of(collection));
        let documents = calls::run(py, work, |job| Documents::merged(segments, *layout, job))?;
        let (fitted, counted) = source.fitted_to(py, &documents, *layout)?;
        let Some(model) = &fitted.model else {
            return Err(PyValueError::new_err(
                "empty vocabulary: the index has no terms, so its vectorizer cannot be fixed",
            ));
        };
        let fixed = Source::new(Origin::Model(model.clone_ref(py)), &PyDict::new(py))?;
        let layout = Layout { is_keyed: layout.is_keyed, ..fixed.scoring(py)?.1 };
        let compacted = calls::run(py, work, |job| {
            let corpus = Corpus::of(counted.rows, false, job)?;
            let segments = vec![Segment::new(Documents { corpus, terms: None, ..documents })];
            let mut fixed = Collection { layout, segments, ..*collection };
            fixed.tidy(job).map(|()| fixed)
        })?;
        Ok((model.clone_ref(py), arrays::write(py, compacted, fitted.unknown.as_ref())?))
    }

    /// For a new collection. Arrays that contradict one another are a `ValueError`.
    fn restore(&self, state: &Object<'_>) -> PyResult<()> {
        let restored =
            arrays::read(state, self.snapshot().layout, self.searchers.source.is_hashed())?;
        *lock(&self.current) = restored.into();
        Ok(())
    }
}

impl PyCollection {
    fn snapshot(&self) -> Arc<Collection> {
        lock(&self.current).clone()
    }

    /// The writer's lock must be held, and `old` be the current collection.
    fn change(
        &self,
        py: Python<'_>,
        old: &Collection,
        removed: &[Place],
        added: Documents,
    ) -> PyResult<()> {
        let work = 500 * removed.len() + added.len();
        let mut new = calls::run(py, work, |job| old.changed(removed, added, job))?;
        calls::run(py, new.work_to_tidy(), |job| new.tidy(job))?;
        *lock(&self.current) = new.into();
        self.searchers.forget_whole();
        Ok(())
    }
}

fn check_ids(py: Python<'_>, ids: &Labels, texts: usize, kind: Kind) -> PyResult<()> {
    if ids.of_document.len() != texts {
        return Err(PyValueError::new_err("ids must have one for each text"));
    }
    // Labels are numbered as they first come.
    match (0..).zip(&ids.of_document).find(|&(row, &id)| kind == Kind::Ids && id != row) {
        Some((row, _)) => {
            Err(PyValueError::new_err(format!("the id {} is repeated", shown(py, ids.get(row))?)))
        }
        None => Ok(()),
    }
}

/// Where the documents are whose ids the new ones have.
fn replaced(py: Python<'_>, collection: &Collection, added: &Documents) -> PyResult<Vec<Place>> {
    let mut places = Vec::new();
    let Some(ids) = added.ids.as_ref().filter(|_| collection.has_ids) else { return Ok(places) };
    for (new, id) in (0..added.len() as u32).filter_map(|new| Some((new, ids.get(new)?))) {
        for (segment, old) in collection.places_of(id) {
            let held = collection.segments[segment].documents.keys.as_ref();
            if held.map(|keys| keys.get(old)) != added.keys.as_ref().map(|keys| keys.get(new)) {
                let id = shown(py, Some(id))?;
                let problem = format!("the id {id} is held under another key; remove it first");
                return Err(PyValueError::new_err(problem));
            }
            places.try_push((segment, old))?;
        }
    }
    Ok(places)
}

/// A bit for each row, which is set if it has one of the ids.
fn rows_of(collection: &Collection, ids: &Object<'_>) -> PyResult<Vec<u8>> {
    if !collection.has_ids && collection.rows > 0 {
        return Err(PyValueError::new_err("the index has no ids; where= chooses rows by number"));
    }
    let mut bits = memory::zeroed::<u8>(collection.rows.div_ceil(8))?;
    for id in labels::read(ids, Kind::Ids)?.table.terms().iter() {
        for (segment, document) in collection.places_of(id) {
            let row = collection.segments[segment].documents.rows[document as usize];
            bits[row as usize / 8] |= 1 << (row % 8);
        }
    }
    Ok(bits)
}

fn table<'py, V: Float>(
    py: Python<'py>,
    collection: &Collection,
    hits: Csr<V, i64>,
    query_numbers: impl Iterator<Item = i64>,
) -> PyResult<Table<'py>> {
    let (table, mut queries) = (PyDict::new(py), memory::zeroed::<i64>(hits.data.len())?);
    for (query, ends) in query_numbers.zip(hits.indptr.windows(2)) {
        queries[ends[0] as usize..ends[1] as usize].fill(query);
    }
    let mut ids = Vec::new();
    for &row in hits.indices.iter().filter(|_| collection.has_ids) {
        let id = collection.place_of(row).and_then(|(segment, document)| {
            collection.segments[segment].documents.ids.as_ref()?.get(document)
        });
        ids.try_push(labels::value_of(py, id)?.unbind())?;
    }
    table.set_item("query", queries.into_pyarray(py))?;
    table.set_item("document", hits.indices.into_pyarray(py))?;
    table.set_item("score", hits.data.into_pyarray(py))?;
    if collection.has_ids {
        table.set_item("id", ids.into_pyarray(py))?;
    }
    Ok(table)
}

fn shown(py: Python<'_>, label: Option<Term<'_>>) -> PyResult<String> {
    calls::brief(&labels::value_of(py, label)?)
}

fn no_such(py: Python<'_>, what: &str) -> PyErr {
    let error = |class| PyErr::from_type(class, format!("the index has no {what}"));
    calls::error_class(py, "NoSuchRowError").map_or_else(|failure| failure, error)
}
