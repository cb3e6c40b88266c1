//! Statistics that grow from call to call.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::counts::CountedCorpus;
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

/// Counts that grow. Each addition comes after the earlier ones, whole or not at all.
///
/// One thread adds at a time, and a fork waits for it. Terms outside `fixed` are left out.
#[pyclass(frozen, name = "Statistics", module = "rapidtfidf._core")]
pub struct PyStatistics {
    statistics: ForkSafeMutex<Statistics>,
    /// Can be read while the statistics are locked.
    documents: AtomicUsize,
    #[pyo3(get)]
    fixed: Option<Py<PyTerms>>,
    #[pyo3(get)]
    keeps_order: bool,
}

#[pymethods]
impl PyStatistics {
    #[new]
    pub fn new(py: Python<'_>, fixed: Option<Py<PyTerms>>, keeps_order: bool) -> PyResult<Self> {
        if let Some((term, _)) =
            fixed.as_ref().and_then(|terms| terms.get().non_strings.bind(py).iter().next())
        {
            return Err(NonStringTerms::type_error(NEED, &term));
        }
        // The cost falls here, with that of making the terms, and not on the first merge.
        let _ = fixed.as_ref().map(|terms| terms.get().fingerprint());
        Ok(Self {
            statistics: ForkSafeMutex::new(Statistics::new(keeps_order)),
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
        let (py, non_strings) = (documents.py(), NonStringTerms::Refuse(NEED));
        let mut fit = Fit::for_summary(&analyzer.engine, self.fixed_table(), self.keeps_order);
        let work =
            documents::feed(analyzer, non_strings, documents, |batch, job| fit.add(batch, job))?;
        self.add_summary(py, &calls::run_on(py, 1, work, |_| fit.summarize())?)
    }

    fn merge(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        let summary = {
            let theirs = &*other.statistics.lock(py)?;
            calls::run(py, theirs.work(), |job| theirs.summary(job))?
        };
        self.add_summary(py, &summary)
    }

    /// Returns builtins and numpy arrays, which do not depend on how the documents were cut.
    fn to_plain<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let mut counts = self.counts_over(py, None)?;
        counts.change(|choice, job| choice.prune(&(1..=u64::MAX), job))?;
        if self.keeps_order {
            counts.change(VocabularyBuilder::order_by_first_seen)?;
        }
        let (text, lengths) = counts.selected_terms()?.pack(py)?;
        let plain =
            [("text", text.into_any()), ("lengths", lengths.into_any())].into_py_dict(py)?;
        plain.set_item("df", counts.read(VocabularyBuilder::df)?.into_pyarray(py))?;
        plain.set_item("totals", counts.read(VocabularyBuilder::totals)?.into_pyarray(py))?;
        plain.set_item("n_documents", counts.n_documents)?;
        plain.set_item("length", counts.length)?;
        Ok(plain)
    }

    /// Returns the counts, and all else that `from_state` needs.
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let state = self.to_plain(py)?;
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
        statistics.add_plain(state).map(|()| statistics)
    }

    /// Counts that contradict one another are a `ValueError`.
    fn add_plain(&self, plain: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, field) = (plain.py(), |name| plain.get_item(name));
        let terms =
            PyTerms::unpack(&py.get_type::<PyTerms>(), &field("text")?, &field("lengths")?)?;
        let (df, totals) = (arrays::required(&field("df")?)?, arrays::required(&field("totals")?)?);
        let corpus_size = CorpusSize {
            documents: field("n_documents")?.extract()?,
            length: field("length")?.extract()?,
        };
        let terms = terms.table.terms().try_clone()?;
        self.add_summary(
            py,
            &Summary::stored(corpus_size, terms, df.as_slice()?, totals.as_slice()?)?,
        )
    }
}

impl PyStatistics {
    /// What one fit on all the documents would have counted.
    pub fn counts<'py>(&self, py: Python<'py>) -> PyResult<CountedCorpus<'py>> {
        self.counts_over(py, self.fixed_table())
    }

    fn fixed_table(&self) -> Option<&TermTable> {
        self.fixed.as_ref().map(|terms| &*terms.get().table)
    }

    fn add_summary(&self, py: Python<'_>, summary: &Summary) -> PyResult<()> {
        let (statistics, fixed) = (&mut *self.statistics.lock(py)?, self.fixed_table());
        calls::run(py, summary.work(), |job| statistics.add(summary, fixed, job))?;
        self.documents.store(statistics.corpus_size().documents, Relaxed);
        Ok(())
    }

    fn counts_over<'py>(
        &self,
        py: Python<'py>,
        fixed: Option<&TermTable>,
    ) -> PyResult<CountedCorpus<'py>> {
        let statistics = &*self.statistics.lock(py)?;
        let counts = calls::run(py, statistics.work(), |job| statistics.counts(fixed, job))?;
        CountedCorpus::of(py, counts, fixed, statistics.work())
    }
}
