//! Searches weighted rows, and builds their posting lists when a call first needs them.

use pyo3::prelude::*;

use crate::matrix::Csr;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::python::runtime::{callbacks, calls};
use crate::runtime::job::Job;
use crate::search::{
    Duplicates, InvertedIndex, Matrix, Plan, Queries, Score, SearchOptions, Searcher,
};

/// What it costs to make lists of one entry.
const WORK_PER_ENTRY: usize = 10;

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

    /// `progress` is called with how many rows are done.
    pub fn duplicates(
        &self,
        py: Python<'_>,
        threshold: f64,
        progress: Option<&Py<PyAny>>,
    ) -> PyResult<Duplicates<V>> {
        let (searcher, options) =
            (&self.searcher, SearchOptions { k: usize::MAX, threshold, mask: None });
        let tell = |done| {
            let tell = |tell: &Py<PyAny>| {
                Python::try_attach(|py| callbacks::call(tell.bind(py), (done,)).map(drop))
            };
            Ok(progress.and_then(tell).unwrap_or(Ok(()))?)
        };
        let (plan, lists) = self.prepare(py, Queries::Indexed, options, false)?;
        calls::run(py, searcher.work(searcher.len()), |job| {
            searcher.duplicates(options, (&plan, &lists), tell, job)
        })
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
