//! The steps of a fit. Between them, Python does what only numpy can do to the last bit.

use bytemuck::Zeroable;
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::analyzer::PyAnalyzer;
use super::columns::Vocabulary;
use super::idf::IdfArray;
use super::weighting::{Arrays, PyWeighting};
use super::{calls, documents};
use crate::count::statistics::{Extent, Source, Tallied};
use crate::count::{Fit, Keep};
use crate::error::Result;
use crate::job::Job;
use crate::vocabulary::Counts;

#[pyclass(name = "Counts", module = "rapidtfidf._core")]
pub struct PyCounts {
    counts: Option<Counts>,
    threads: Py<PyAny>,
    /// What counting came to, which bounds the work of each later step.
    work: usize,
    #[pyo3(get)]
    n_documents: usize,
    #[pyo3(get)]
    length: u64,
}

fn used_up() -> PyErr {
    PyValueError::new_err("these counts have already been made into a matrix")
}

fn falling_total(list: &Tallied, at: usize) -> u64 {
    !list.tallies[at].total
}

#[pymethods]
impl PyCounts {
    #[new]
    fn new(
        analyzer: &PyAnalyzer,
        documents: &Bound<'_, PyAny>,
        fixed: Option<&Vocabulary>,
        keep_rows: bool,
        keep_order: bool,
        threads: Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let mut fit = Fit::new(
            &analyzer.engine,
            fixed.map(|fixed| &*fixed.0),
            Keep { rows: keep_rows, order: keep_order },
        );
        let work =
            documents::feed(analyzer, documents, &threads, |batch, job| fit.add(batch, job))?;
        let counts = calls::run(&threads, work, |job| fit.finish(job))?;
        Ok(Self::of(counts, threads, work))
    }

    fn prune(&mut self, py: Python<'_>, min_df: u64, max_df: u64) -> PyResult<usize> {
        self.change(py, |counts, job| counts.prune(&(min_df..=max_df), job))
    }

    #[allow(clippy::needless_pass_by_value)]
    fn select(&mut self, py: Python<'_>, positions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        let positions = positions.as_slice()?;
        self.change(py, |counts, job| counts.select(positions, job))
    }

    fn order_by_first_place(&mut self, py: Python<'_>) -> PyResult<()> {
        self.change(py, |counts, job| counts.order_by(Tallied::first, job))
    }

    fn order_by_falling_total(&mut self, py: Python<'_>) -> PyResult<()> {
        self.change(py, |counts, job| counts.order_by(falling_total, job))
    }

    fn keep_most_frequent(&mut self, py: Python<'_>, limit: usize) -> PyResult<()> {
        self.change(py, |counts, job| counts.keep_least(limit, falling_total, job))
    }

    fn df<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        self.gather(py, |list, at| list.tallies[at].df)
    }

    fn totals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        self.gather(py, |list, at| list.tallies[at].total as i64)
    }

    fn vocabulary(&self, py: Python<'_>) -> PyResult<Vocabulary> {
        let counts = self.counts.as_ref().ok_or_else(used_up)?;
        calls::run(self.threads.bind(py), self.work, |job| counts.vocabulary(job))
            .map(|table| Vocabulary(table.into()))
    }

    fn matrix<'py>(
        &mut self,
        py: Python<'py>,
        weighting: &PyWeighting,
        idf: Option<IdfArray<'py>>,
    ) -> PyResult<Arrays<'py>> {
        let (counts, threads) = (self.counts.take().ok_or_else(used_up)?, self.threads.bind(py));
        let rows = calls::run(threads, self.work, |job| counts.into_rows(job))?;
        weighting.assemble(rows, idf, threads)
    }
}

impl PyCounts {
    pub fn of(counts: Counts, threads: Bound<'_, PyAny>, work: usize) -> Self {
        let Extent { documents: n_documents, length } = counts.extent();
        Self { counts: Some(counts), threads: threads.unbind(), work, n_documents, length }
    }

    fn change<R: Send>(
        &mut self,
        py: Python<'_>,
        change: impl FnOnce(&mut Counts, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let counts = self.counts.as_mut().ok_or_else(used_up)?;
        calls::run(self.threads.bind(py), self.work, |job| change(counts, job))
    }

    fn gather<'py, R: Element + Zeroable>(
        &self,
        py: Python<'py>,
        read: impl Fn(&Tallied, usize) -> R + Send + Sync,
    ) -> PyResult<Bound<'py, PyArray1<R>>> {
        let counts = self.counts.as_ref().ok_or_else(used_up)?;
        let values = calls::run(self.threads.bind(py), self.work, |job| counts.gather(read, job))?;
        Ok(values.into_pyarray(py))
    }
}
