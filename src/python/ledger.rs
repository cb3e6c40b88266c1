//! Statistics that grow from call to call.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::analyzer::PyAnalyzer;
use super::columns::Vocabulary;
use super::counts::PyCounts;
use super::{calls, documents};
use crate::count::Fit;
use crate::count::ledger::{Ledger, Summary};
use crate::count::statistics::Extent;

#[pyclass(frozen, name = "Summary", module = "rapidtfidf._core")]
pub struct PySummary(Summary);

#[pymethods]
impl PySummary {
    #[new]
    fn new(
        analyzer: &PyAnalyzer,
        documents: &Bound<'_, PyAny>,
        fixed: Option<&Vocabulary>,
        keep_order: bool,
        threads: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let mut fit = Fit::for_summary(&analyzer.engine, fixed.map(|fixed| &*fixed.0), keep_order);
        let work = documents::feed(analyzer, documents, threads, |batch, job| fit.add(batch, job))?;
        calls::run_on(threads.py(), 1, work, |_| fit.summarize()).map(Self)
    }

    #[staticmethod]
    #[allow(clippy::needless_pass_by_value)]
    fn stored(
        terms: &Vocabulary,
        df: PyReadonlyArray1<'_, u32>,
        totals: PyReadonlyArray1<'_, i64>,
        n_documents: usize,
        length: u64,
    ) -> PyResult<Self> {
        let (extent, terms) =
            (Extent { documents: n_documents, length }, terms.0.terms().try_clone()?);
        Ok(Self(Summary::stored(extent, terms, df.as_slice()?, totals.as_slice()?)?))
    }
}

#[pyclass(frozen, name = "Ledger", module = "rapidtfidf._core")]
pub struct PyLedger {
    ledger: Mutex<Ledger>,
    /// Can be read while the ledger is in use.
    documents: AtomicUsize,
}

#[pymethods]
impl PyLedger {
    #[new]
    fn new(keep_order: bool) -> Self {
        Self { ledger: Ledger::new(keep_order).into(), documents: 0.into() }
    }

    #[getter]
    fn n_documents(&self) -> usize {
        self.documents.load(Relaxed)
    }

    fn add(
        &self,
        summary: &PySummary,
        fixed: Option<&Vocabulary>,
        threads: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (ledger, fixed) = (&mut *self.take()?, fixed.map(|fixed| &*fixed.0));
        calls::run(threads, summary.0.work(), |job| ledger.add(&summary.0, fixed, job))?;
        self.documents.store(ledger.extent().documents, Relaxed);
        Ok(())
    }

    fn summary(&self, threads: &Bound<'_, PyAny>) -> PyResult<PySummary> {
        let ledger = &*self.take()?;
        calls::run(threads, ledger.work(), |job| ledger.summary(job)).map(PySummary)
    }

    fn counts(&self, fixed: Option<&Vocabulary>, threads: Bound<'_, PyAny>) -> PyResult<PyCounts> {
        let (ledger, fixed) = (&*self.take()?, fixed.map(|fixed| &*fixed.0));
        let counts = calls::run(&threads, ledger.work(), |job| ledger.counts(fixed, job))?;
        Ok(PyCounts::of(counts, threads, ledger.work()))
    }
}

impl PyLedger {
    /// Python makes threads take turns, so only a signal handler can find it taken.
    fn take(&self) -> PyResult<MutexGuard<'_, Ledger>> {
        self.ledger
            .try_lock()
            .map_err(|_| PyRuntimeError::new_err("the model's statistics are in use"))
    }
}
