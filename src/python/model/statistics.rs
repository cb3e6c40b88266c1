//! Statistics that grow from call to call.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::counts::PyCounts;
use super::terms::PyTerms;
use crate::count::Fit;
use crate::count::statistics::CorpusSize;
use crate::count::statistics::{Statistics, Summary};
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::input::non_string::NonStringTerms;
use crate::python::input::{arrays, documents};
use crate::python::runtime::calls;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::terms::TermTable;
use crate::vocabulary::VocabularyBuilder;

const NEED: &str = "a fit in parts needs terms that are str";

#[pyclass(frozen, name = "Statistics", module = "rapidtfidf._core")]
pub struct PyStatistics {
    ledger: ForkSafeMutex<Statistics>,
    /// Can be read while the ledger is in use.
    documents: AtomicUsize,
    #[pyo3(get)]
    fixed: Option<Py<PyTerms>>,
    #[pyo3(get)]
    keeps_order: bool,
}

#[pymethods]
impl PyStatistics {
    #[new]
    fn new(py: Python<'_>, fixed: Option<Py<PyTerms>>, keeps_order: bool) -> PyResult<Self> {
        if let Some((term, _)) =
            fixed.as_ref().and_then(|terms| terms.get().foreign.bind(py).iter().next())
        {
            return Err(NonStringTerms::type_error(NEED, &term));
        }
        // The cost falls here, with that of making the terms, and not on the first merge.
        let _ = fixed.as_ref().map(|terms| terms.get().fingerprint());
        Ok(Self {
            ledger: ForkSafeMutex::new(Statistics::new(keeps_order)),
            documents: 0.into(),
            fixed,
            keeps_order,
        })
    }

    #[getter]
    fn n_documents(&self) -> usize {
        self.documents.load(Relaxed)
    }

    fn add(&self, analyzer: &PyAnalyzer, documents: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, foreign) = (documents.py(), NonStringTerms::Refuse(NEED));
        let mut fit = Fit::for_summary(&analyzer.engine, self.fixed_table(), self.keeps_order);
        let work = documents::feed(analyzer, foreign, documents, |batch, job| fit.add(batch, job))?;
        self.take_in(py, &calls::run_on(py, 1, work, |_| fit.summarize())?)
    }

    fn merge(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        let summary = {
            let theirs = &*other.ledger.lock(py)?;
            calls::run(py, theirs.work(), |job| theirs.summary(job))?
        };
        self.take_in(py, &summary)
    }

    fn counts(&self, py: Python<'_>) -> PyResult<PyCounts> {
        self.counts_over(py, self.fixed_table())
    }

    fn figures<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let mut counts = self.counts_over(py, None)?;
        counts.change(py, |choice, job| choice.prune(&(1..=u64::MAX), job))?;
        if self.keeps_order {
            counts.change(py, VocabularyBuilder::order_by_first_seen)?;
        }
        let (text, lengths) = counts.chosen_terms(py)?.pack(py)?;
        let figures =
            [("text", text.into_any()), ("lengths", lengths.into_any())].into_py_dict(py)?;
        figures.set_item("df", counts.read(py, VocabularyBuilder::df)?.into_pyarray(py))?;
        figures.set_item("totals", counts.read(py, VocabularyBuilder::totals)?.into_pyarray(py))?;
        figures.set_item("n_documents", counts.n_documents)?;
        figures.set_item("length", counts.length)?;
        Ok(figures)
    }

    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let state = self.figures(py)?;
        state.set_item("keeps_order", self.keeps_order)?;
        if let Some(fixed) = &self.fixed {
            let (text, lengths) = fixed.get().pack(py)?;
            state.set_item("fixed_text", text)?;
            state.set_item("fixed_lengths", lengths)?;
        }
        Ok(state)
    }

    #[staticmethod]
    fn from_state(state: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (py, part) = (state.py(), |name| state.as_any().get_item(name));
        let unpack = |text| {
            Py::new(py, PyTerms::unpack(&py.get_type::<PyTerms>(), &text, &part("fixed_lengths")?)?)
        };
        let fixed = state.get_item("fixed_text")?.map(unpack).transpose()?;
        let statistics = Self::new(py, fixed, part("keeps_order")?.extract()?)?;
        statistics.add_figures(state).map(|()| statistics)
    }

    fn add_figures(&self, figures: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, figure) = (figures.py(), |name| figures.get_item(name));
        let terms =
            PyTerms::unpack(&py.get_type::<PyTerms>(), &figure("text")?, &figure("lengths")?)?;
        let (df, totals) =
            (arrays::required(&figure("df")?)?, arrays::required(&figure("totals")?)?);
        let corpus_size = CorpusSize {
            documents: figure("n_documents")?.extract()?,
            length: figure("length")?.extract()?,
        };
        let terms = terms.table.terms().try_clone()?;
        self.take_in(py, &Summary::stored(corpus_size, terms, df.as_slice()?, totals.as_slice()?)?)
    }
}

impl PyStatistics {
    fn fixed_table(&self) -> Option<&TermTable> {
        self.fixed.as_ref().map(|terms| &*terms.get().table)
    }

    fn take_in(&self, py: Python<'_>, summary: &Summary) -> PyResult<()> {
        let (ledger, fixed) = (&mut *self.ledger.lock(py)?, self.fixed_table());
        calls::run(py, summary.work(), |job| ledger.add(summary, fixed, job))?;
        self.documents.store(ledger.corpus_size().documents, Relaxed);
        Ok(())
    }

    fn counts_over(&self, py: Python<'_>, fixed: Option<&TermTable>) -> PyResult<PyCounts> {
        let ledger = &*self.ledger.lock(py)?;
        let counts = calls::run(py, ledger.work(), |job| ledger.counts(fixed, job))?;
        PyCounts::of(counts, fixed, PyDict::new(py), ledger.work())
    }
}
