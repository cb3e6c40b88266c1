//! The steps of a fit. Between them, Python does what only numpy can do to the last bit.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::analyzer::PyAnalyzer;
use super::columns::Vocabulary;
use super::weighting::{Arrays, IdfArray, PyWeighting};
use super::{calls, documents};
use crate::count::Fit;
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
    n_terms: usize,
}

fn used_up() -> PyErr {
    PyValueError::new_err("these counts have already been made into a matrix")
}

#[pymethods]
impl PyCounts {
    #[new]
    fn new(
        analyzer: &PyAnalyzer,
        documents: &Bound<'_, PyAny>,
        fixed: Option<&Vocabulary>,
        keep_rows: bool,
        threads: Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let mut fit = Fit::new(&analyzer.engine, fixed.map(|fixed| &*fixed.0), keep_rows);
        let work =
            documents::feed(analyzer, documents, &threads, |batch, job| fit.add(batch, job))?;
        let counts = calls::run(&threads, work, |job| fit.finish(job))?;
        let (n_documents, n_terms) = (counts.documents(), counts.distinct_terms());
        Ok(Self { counts: Some(counts), threads: threads.unbind(), work, n_documents, n_terms })
    }

    fn prune(&mut self, py: Python<'_>, min_df: u64, max_df: u64) -> PyResult<usize> {
        let counts = self.counts.as_mut().ok_or_else(used_up)?;
        calls::run(self.threads.bind(py), self.work, |job| counts.prune(&(min_df..=max_df), job))
    }

    #[allow(clippy::needless_pass_by_value)]
    fn select(&mut self, positions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        Ok(self.counts.as_mut().ok_or_else(used_up)?.select(positions.as_slice()?)?)
    }

    fn df<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let counts = self.counts.as_ref().ok_or_else(used_up)?;
        let df = calls::run(self.threads.bind(py), self.work, |job| {
            counts.tallies(|tally| tally.df, job)
        })?;
        Ok(df.into_pyarray(py))
    }

    fn totals<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let counts = self.counts.as_ref().ok_or_else(used_up)?;
        let totals = calls::run(self.threads.bind(py), self.work, |job| {
            counts.tallies(|tally| tally.total as i64, job)
        })?;
        Ok(totals.into_pyarray(py))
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
