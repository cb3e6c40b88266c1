//! The documents of an index, which one thread at a time may change.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::searcher::PySearcher;
use super::snapshot::{ModelRows, Snapshot};
use super::{arguments, arrays, keys};
use crate::count::corpus::Corpus;
use crate::count::rows::CountedRows;
use crate::count::{Columns, Fit, FitOutputs};
use crate::model::queries::UnknownTerms;
use crate::python::input::non_string::NonStringTerms;
use crate::python::input::{documents, iterables};
use crate::python::model::counts::CountedCorpus;
use crate::python::model::fit::FitConfig;
use crate::python::model::transform::PyModel;
use crate::python::runtime::calls;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::runtime::memory;
use crate::search::collection::{Collection, Keys};
use crate::terms::{TermTable, Terms};
use crate::vocabulary::VocabularyBuilder;
use crate::weight::Norm;

type Object<'py> = Bound<'py, PyAny>;

/// Where an index's weights come from.
#[derive(FromPyObject)]
enum Source {
    /// A fit on the live documents, made again after each change.
    Fit(Py<FitConfig>),
    Model(Py<PyModel>),
}

/// The counts and keys of an index's documents. Each change is made whole or not at all.
///
/// A `FitConfig` is fitted to the live documents for each searcher. A `Model` stays as it is.
#[pyclass(frozen, name = "Collection", module = "rapidtfidf._core")]
pub struct PyCollection {
    collection: ForkSafeMutex<Collection>,
    source: Source,
    /// What gives terms their columns, if those are fixed.
    counter: Option<Py<PyModel>>,
    /// The rule that was stored with a fixed model, by the index that once fitted it.
    unknown: OnceLock<Arc<UnknownTerms>>,
    // These can be read while the collection is locked.
    changes: AtomicUsize,
    live: AtomicUsize,
}

#[pymethods]
impl PyCollection {
    #[new]
    #[pyo3(signature = (source, *, is_keyed))]
    fn new(py: Python<'_>, source: Source, is_keyed: bool) -> PyResult<Self> {
        let counter = match &source {
            Source::Model(model) => Some(model.clone_ref(py)),
            Source::Fit(config) => match &config.get().vocabulary {
                Some(fixed) => Some(Py::new(py, config.get().counter(py, fixed.clone_ref(py))?)?),
                None => config.get().selection.get().check_satisfiable(py).map(|()| None)?,
            },
        };
        let (terms, keys) =
            (counter.is_none().then(TermTable::default), is_keyed.then(Keys::default));
        Ok(Self {
            collection: ForkSafeMutex::new(Collection { terms, keys, ..Collection::default() }),
            source,
            counter,
            unknown: OnceLock::new(),
            changes: 0.into(),
            live: 0.into(),
        })
    }

    #[getter]
    fn changes(&self) -> usize {
        self.changes.load(SeqCst)
    }

    /// Whether the counts may have terms that the settings leave out of the vocabulary.
    #[getter]
    fn can_prune(&self, py: Python<'_>) -> PyResult<bool> {
        match (&self.source, &self.counter) {
            (Source::Fit(config), None) => config.get().selection.get().can_prune(py),
            _ => Ok(false),
        }
    }

    fn __len__(&self) -> usize {
        self.live.load(SeqCst)
    }

    /// Returns the range of the new rows.
    fn add(&self, documents: &Object<'_>, keys: Option<&Object<'_>>) -> PyResult<(usize, usize)> {
        iterables::refuse_mapping(documents, "documents")?;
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
        let (py, rows) = (rows.py(), arguments::checked_rows(rows)?);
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

    fn searcher(&self, py: Python<'_>) -> PyResult<PySearcher> {
        PySearcher::new(py, self.snapshot(py)?)
    }

    fn require_terms(&self, py: Python<'_>) -> PyResult<()> {
        let Source::Fit(config) = &self.source else { return Ok(()) };
        let mut counts = self.live_counts(py, &*self.collection.lock(py)?)?;
        config.get().select_terms(&mut counts).map(drop)
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let purged = {
            let collection = &*self.collection.lock(py)?;
            calls::run(py, work_of(collection), |job| collection.purged(job))?
        };
        arrays::write(py, purged, self.unknown.get().map(Arc::as_ref))
    }

    /// Returns a fitted model, and a state that gives the same scores from its terms alone.
    fn fixed_state<'py>(&self, py: Python<'py>) -> PyResult<(Py<PyModel>, Bound<'py, PyDict>)> {
        let Snapshot { keys, is_live, rows, .. } = self.snapshot(py)?;
        let ModelRows { rows, model, is_fitted, unknown } = rows;
        if !is_fitted {
            return Err(PyValueError::new_err(
                "empty vocabulary: the index has no terms, so its vectorizer cannot be fixed",
            ));
        }
        let purged = calls::run(py, 4 * rows.size(), |job| {
            let all = Collection::new(Corpus::of(rows, false, job)?, None, keys)?;
            Collection { is_live, ..all }.purged(job)
        })?;
        Ok((model, arrays::write(py, purged, unknown.as_deref())?))
    }

    /// Arrays that contradict one another are a `ValueError`.
    fn restore(&self, state: &Object<'_>) -> PyResult<()> {
        let (py, ours) = (state.py(), &mut *self.collection.lock(state.py())?);
        let (stored, live) = arrays::read(state, ours)?;
        *ours = calls::run(py, work_of(&stored), |job| stored.checked(&live, self.fixed(), job))?;
        if let Source::Model(model) = &self.source {
            let has_norm = !matches!(model.get().weighting().norm(), Norm::None);
            let has_terms = model.get().columns().vocabulary().is_some();
            if let Some(unknown) = arrays::read_unknown(state, has_norm && has_terms)? {
                self.unknown.get_or_init(|| unknown.into());
            }
        }
        self.note_change(ours);
        Ok(())
    }
}

impl PyCollection {
    fn fixed(&self) -> Option<&Columns> {
        self.counter.as_ref().map(|model| model.get().columns())
    }

    fn keeps_order(&self) -> bool {
        matches!(&self.source, Source::Fit(config) if config.get().selection.get().keeps_order())
    }

    fn note_change(&self, collection: &Collection) {
        self.live.store(collection.live, SeqCst);
        self.changes.fetch_add(1, SeqCst);
    }

    /// The lock is held only while the collection is copied, and not during the fit.
    fn snapshot(&self, py: Python<'_>) -> PyResult<Snapshot> {
        let guard = self.collection.lock(py)?;
        let collection @ Collection { corpus, is_live, keys, .. } = &*guard;
        let (changes, is_live, work) =
            (self.changes(), memory::copy(is_live)?, work_of(collection));
        let keys = calls::run(py, work, |job| keys.as_ref().map(|k| k.try_clone(job)).transpose())?;
        let rows = match &self.source {
            Source::Fit(config) => {
                let counts = self.live_counts(py, collection)?;
                drop(guard);
                ModelRows::fit(config.get(), counts)?
            }
            Source::Model(model) => {
                let columns = model.get().columns().count();
                let rows = calls::run(py, work, |job| corpus.packed(&is_live, columns, job))?;
                ModelRows {
                    rows: CountedRows { by_thread: vec![rows], columns },
                    model: model.clone_ref(py),
                    is_fitted: true,
                    unknown: self.unknown.get().cloned(),
                }
            }
        };
        Ok(Snapshot { changes, keys, is_live, rows })
    }

    /// What a fit on the live documents would have counted.
    fn live_counts<'py>(
        &self,
        py: Python<'py>,
        collection: &Collection,
    ) -> PyResult<CountedCorpus<'py>> {
        let Collection { corpus, terms, is_live, .. } = collection;
        let (work, terms) = (work_of(collection), terms.as_ref().map(TermTable::terms));
        let columns = terms.map_or_else(|| self.fixed().map_or(0, Columns::count), Terms::len);
        let counts = calls::run(py, work, |job| {
            let terms = terms.map(Terms::try_clone).transpose()?.unwrap_or_default();
            corpus.counts(is_live, (terms, columns), self.keeps_order(), job)
        })?;
        CountedCorpus::of(py, counts, self.fixed().and_then(Columns::vocabulary), work)
    }

    /// The documents' counts, and their terms unless those are fixed.
    fn count(&self, documents: &Object<'_>) -> PyResult<(Corpus, Option<TermTable>)> {
        let py = documents.py();
        let analyzer = match (&self.source, &self.counter) {
            (Source::Model(counter), _) | (_, Some(counter)) => {
                let rows = counter.get().count_all(documents)?;
                let corpus = calls::run(py, 4 * rows.size(), |job| Corpus::of(rows, false, job))?;
                return Ok((corpus, None));
            }
            (Source::Fit(config), None) => config.get().analyzer.get(),
        };
        let order = self.keeps_order();
        let mut fit =
            Fit::new(&analyzer.engine, None, FitOutputs { rows: true, order, totals: false });
        let others =
            NonStringTerms::Refuse("an index that fits its vectorizer needs terms that are str");
        let work = documents::feed(analyzer, others, documents, |batch, job| fit.add(batch, job))?;
        calls::run(py, work, |job| {
            let mut selected = VocabularyBuilder::new(fit.finish(job)?);
            selected.prune(&(1..=u64::MAX), job)?;
            let terms = selected.vocabulary(job)?;
            Ok((Corpus::of(selected.into_rows(job)?, order, job)?, Some(terms)))
        })
    }
}

fn work_of(collection: &Collection) -> usize {
    2 * (collection.corpus.ids.len() + collection.corpus.rows())
}
