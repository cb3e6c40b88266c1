//! Searches an index as it was at one moment.

use std::sync::Arc;

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::snapshot::{ModelRows, Snapshot};
use super::{arguments, keys};
use crate::matrix::Csr;
use crate::model::queries::UnknownTerms;
use crate::python::input::iterables;
use crate::python::model::transform::PyModel;
use crate::python::model::weighting::Scheme;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::python::runtime::{callbacks, calls};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::search::{
    Duplicates, InvertedIndex, Matrix, Plan, Queries, Score, SearchOptions, Searcher,
};
use crate::terms::TermTable;
use crate::weight::{Dtype, Norm};

type Object<'py> = Bound<'py, PyAny>;

/// What it costs to make lists of one entry.
const WORK_PER_ENTRY: usize = 10;

/// A collection after so many changes. It has no model if there were no terms to fit.
#[pyclass(frozen, name = "Searcher", module = "rapidtfidf._core")]
pub struct PySearcher {
    /// How many changes the index had seen.
    #[pyo3(get)]
    changes: usize,
    /// None if the documents gave no terms to fit.
    #[pyo3(get)]
    model: Option<Py<PyModel>>,
    engine: Typed,
    for_queries: Py<PyModel>,
    unknown: Option<Arc<UnknownTerms>>,
    labels: Option<TermTable>,
    is_live: Vec<bool>,
}

enum Typed {
    Single(Engine<f32>),
    Double(Engine<f64>),
}

macro_rules! typed {
    ($typed:expr, |$engine:ident| $work:expr) => {
        match $typed {
            Typed::Single($engine) => $work,
            Typed::Double($engine) => $work,
        }
    };
}

impl PySearcher {
    pub fn new(py: Python<'_>, snapshot: Snapshot) -> PyResult<Self> {
        let Snapshot { changes, keys, is_live, rows } = snapshot;
        let ModelRows { rows, model, is_fitted, unknown } = rows;
        let floats = PyModel::in_floats(model.clone_ref(py), py)?;
        let (for_documents, weighting) = (floats.get(), model.get().weighting());
        let (row_keys, columns) = (keys.as_ref().map(|keys| &keys.row_keys[..]), rows.columns);
        let is_cosine = matches!(weighting.norm(), Norm::L2);
        let engine = if for_documents.dtype() == Dtype::Float32 {
            let rows = for_documents.rows(py, rows)?;
            Typed::Single(Engine::new(py, Matrix::of(&rows, columns), row_keys, is_cosine)?)
        } else {
            let rows = for_documents.rows(py, rows)?;
            Typed::Double(Engine::new(py, Matrix::of(&rows, columns), row_keys, is_cosine)?)
        };
        // BM25 weights only the documents.
        let for_queries = match weighting.scheme {
            Scheme::Bm25 { .. } => for_documents.with_counts(py, weighting.as_counts(py))?,
            _ => floats,
        };
        let (model, labels) = (is_fitted.then_some(model), keys.map(|keys| keys.labels));
        Ok(Self { changes, model, engine, for_queries, unknown, labels, is_live })
    }
}

#[pymethods]
impl PySearcher {
    #[allow(clippy::needless_pass_by_value)]
    fn search<'py>(
        &self,
        queries: Object<'py>,
        k: &Object<'py>,
        threshold: &Object<'py>,
        keys: Option<&Object<'py>>,
        mask: Option<&Object<'py>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, model, none) = (queries.py(), self.for_queries.get(), TermTable::default());
        if !queries.is_instance_of::<PyString>() {
            iterables::refuse_mapping(&queries, "queries")?;
        }
        let options = arguments::options(k, threshold)?;
        let labels = self.labels.as_ref().unwrap_or(&none);
        let keys = keys.map(|keys| keys::look_up(keys, labels)).transpose()?;
        let mask = mask.map(arguments::checked_mask).transpose()?;
        let mask = mask.as_ref().map(|mask| mask.as_slice()).transpose()?;
        let options = SearchOptions { mask, ..options };
        let columns = model.columns().count();
        typed!(&self.engine, |engine| {
            let rows = model.query_rows(queries, self.unknown.as_deref())?;
            table(
                py,
                engine.search(
                    py,
                    Queries::External(Matrix::of(&rows, columns), keys.as_deref()),
                    options,
                    false,
                )?,
            )
        })
    }

    fn pairs<'py>(
        &self,
        py: Python<'py>,
        k: &Object<'py>,
        threshold: &Object<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let options = arguments::options(k, threshold)?;
        typed!(&self.engine, |engine| table(
            py,
            engine.search(py, Queries::Indexed, options, false)?
        ))
    }

    #[allow(clippy::needless_pass_by_value)]
    fn duplicates<'py>(
        &self,
        py: Python<'py>,
        threshold: &Object<'py>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(Bound<'py, PyArray1<i64>>, Object<'py>)> {
        let threshold = arguments::checked_threshold(threshold)?;
        let options = SearchOptions { k: usize::MAX, threshold, mask: None };
        let tell = |done| {
            let tell = |tell: &Py<PyAny>| {
                Python::try_attach(|py| callbacks::call(tell.bind(py), (done,)).map(drop))
            };
            Ok(progress.as_ref().and_then(tell).unwrap_or(Ok(()))?)
        };
        typed!(&self.engine, |engine| {
            let (searcher, (plan, lists)) =
                (&engine.searcher, engine.prepare(py, Queries::Indexed, options, false)?);
            let work = searcher.work(searcher.len());
            let Duplicates { mut rows, scores } = calls::run(py, work, |job| {
                searcher.duplicates(options, (&plan, &lists), tell, job)
            })?;
            rows.iter_mut().zip(&self.is_live).filter(|row| !row.1).for_each(|(row, _)| *row = -1);
            Ok((rows.into_pyarray(py), scores.into_pyarray(py).into_any()))
        })
    }
}

pub struct Engine<V> {
    searcher: Searcher<V>,
    /// One thread makes them, and the others wait for it.
    lists: ForkSafeMutex<InvertedIndex<V>>,
    entries: usize,
}

impl<V: Score> Engine<V> {
    pub fn new(
        py: Python<'_>,
        matrix: Matrix<'_, V>,
        keys: Option<&[u32]>,
        is_cosine: bool,
    ) -> PyResult<Self> {
        let entries = matrix.data.len() + matrix.rows();
        let searcher =
            calls::run(py, WORK_PER_ENTRY * entries, |job| Searcher::new(matrix, keys, job))?;
        let searcher = if is_cosine { searcher.with_cosine_scores() } else { searcher };
        Ok(Self { searcher, lists: ForkSafeMutex::new(InvertedIndex::default()), entries })
    }

    fn size_of(&self, queries: Queries<'_, V>) -> (usize, usize) {
        match queries {
            Queries::Indexed => (self.searcher.len(), self.entries),
            Queries::External(matrix, _) => (matrix.rows(), matrix.data.len()),
        }
    }

    fn prepare(
        &self,
        py: Python<'_>,
        queries: Queries<'_, V>,
        options: SearchOptions<'_>,
        is_last: bool,
    ) -> PyResult<(Plan, InvertedIndex<V>)> {
        let (searcher, (rows, entries)) = (&self.searcher, self.size_of(queries));
        let plan = calls::run(py, 2 * (rows + entries), |job| {
            searcher.plan(queries, options, is_last, job)
        })?;
        let lists = &mut *self.lists.lock(py)?;
        if !lists.covers(&plan) {
            calls::run(py, WORK_PER_ENTRY * self.entries, |job| {
                searcher.prepare(&plan, lists, job)
            })?;
        }
        Ok((plan, lists.clone()))
    }

    pub fn search(
        &self,
        py: Python<'_>,
        queries: Queries<'_, V>,
        options: SearchOptions<'_>,
        is_last: bool,
    ) -> PyResult<Csr<V, i64>> {
        let (searcher, (plan, lists)) =
            (&self.searcher, self.prepare(py, queries, options, is_last)?);
        let (rows, entries) = self.size_of(queries);
        let work = searcher.work(rows.max(entries / 16));
        let search = |job: &Job<'_>| searcher.search(queries, options, (&plan, &lists), job);
        if rows == 1 { calls::run_on(py, 1, work, search) } else { calls::run(py, work, search) }
    }
}

fn table<V: Element>(py: Python<'_>, hits: Csr<V, i64>) -> PyResult<Bound<'_, PyDict>> {
    let (table, mut queries) = (PyDict::new(py), memory::zeroed::<i64>(hits.data.len())?);
    for (query, ends) in (0..).zip(hits.indptr.windows(2)) {
        queries[ends[0] as usize..ends[1] as usize].fill(query);
    }
    table.set_item("query", queries.into_pyarray(py))?;
    table.set_item("document", hits.indices.into_pyarray(py))?;
    table.set_item("score", hits.data.into_pyarray(py))?;
    Ok(table)
}
