//! Counts on their way to a model.

use std::f64::consts::E;

use numpy::{IntoPyArray, PyArray1, PyArrayDescr};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::idf;
use super::selection::Selection;
use super::terms::PyTerms;
use crate::count::rows::CountedRows;
use crate::count::statistics::CorpusSize;
use crate::count::unknown::CommonTerms;
use crate::count::{Counts, Fit, FitOutputs};
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::input::documents;
use crate::python::input::non_string::NonStringTerms;
use crate::python::runtime::calls;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::terms::TermTable;
use crate::vocabulary::VocabularyBuilder;

#[pyclass(name = "Counts", module = "rapidtfidf._core")]
pub struct PyCounts {
    choice: Option<VocabularyBuilder>,
    /// The numbers that counting gave to terms that are not strings.
    foreign: Py<PyDict>,
    /// What counting came to, which bounds the work of each later step.
    work: usize,
    #[pyo3(get)]
    pub n_documents: usize,
    #[pyo3(get)]
    pub length: u64,
}

#[pymethods]
impl PyCounts {
    #[new]
    fn new(
        analyzer: &PyAnalyzer,
        documents: &Bound<'_, PyAny>,
        fixed: Option<&PyTerms>,
        keep_rows: bool,
        keep_order: bool,
        keep_totals: bool,
    ) -> PyResult<Self> {
        let py = documents.py();
        let numbers = PyDict::new(py);
        let foreign =
            fixed.map_or_else(|| NonStringTerms::Add(numbers.clone()), |terms| terms.finder(py));
        let keep = FitOutputs { rows: keep_rows, order: keep_order, totals: keep_totals };
        let mut fit = Fit::new(&analyzer.engine, fixed.map(|terms| &*terms.table), keep);
        let work = documents::feed(analyzer, foreign, documents, |batch, job| fit.add(batch, job))?;
        let counts = calls::run(py, work, |job| fit.finish(job))?;
        Self::of(counts, fixed.map(|terms| &*terms.table), numbers, work)
    }

    #[allow(clippy::needless_pass_by_value)]
    fn choose(&mut self, py: Python<'_>, selection: Selection<'_>) -> PyResult<PyTerms> {
        selection.apply(self)?;
        let terms = self.chosen_terms(py)?;
        // Numbered afresh, foreign terms keep no trace of those that were pruned.
        if self.are_text(py) { Ok(terms) } else { PyTerms::new(terms.take(py, None)?.as_any()) }
    }

    fn df<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(self.read(py, VocabularyBuilder::df_as_i64)?.into_pyarray(py))
    }

    #[pyo3(signature = (formula, dtype, base=E))]
    fn idf<'py>(
        &self,
        formula: &str,
        dtype: &Bound<'py, PyArrayDescr>,
        base: f64,
    ) -> PyResult<Bound<'py, PyAny>> {
        idf::work_out(
            formula,
            &self.read(dtype.py(), VocabularyBuilder::df)?,
            self.n_documents,
            dtype,
            base,
        )
    }

    /// The idf that a term of one document would have, as an array of that one value.
    #[pyo3(signature = (formula, dtype, base=E))]
    fn rarest_idf<'py>(
        &self,
        formula: &str,
        dtype: &Bound<'py, PyArrayDescr>,
        base: f64,
    ) -> PyResult<Bound<'py, PyAny>> {
        idf::work_out(formula, &[1], self.n_documents, dtype, base)
    }

    /// The sorted hashes of the terms whose df is above `max_df`, and the n of the longest n-gram.
    fn common_terms<'py>(
        &self,
        py: Python<'py>,
        analyzer: &PyAnalyzer,
        max_df: u32,
    ) -> PyResult<(Bound<'py, PyArray1<i64>>, usize)> {
        let (analyzer, df) = (&analyzer.engine, u64::from(max_df) + 1..=u64::MAX);
        let CommonTerms { hashes, longest_ngram } = self.read(py, |choice, job| {
            CommonTerms::of(&choice.terms_with_df(&df, job)?, analyzer, job)
        })?;
        Ok((hashes.into_pyarray(py), longest_ngram))
    }

    fn sklearn_idf<'py>(
        &self,
        smooth: bool,
        dtype: &Bound<'py, PyArrayDescr>,
    ) -> PyResult<Bound<'py, PyAny>> {
        idf::sklearns(
            &self.read(dtype.py(), VocabularyBuilder::df)?,
            self.n_documents,
            smooth,
            dtype,
        )
    }
}

impl PyCounts {
    pub fn of(
        counts: Counts,
        fixed: Option<&TermTable>,
        foreign: Bound<'_, PyDict>,
        work: usize,
    ) -> PyResult<Self> {
        let CorpusSize { documents: n_documents, length } = counts.corpus_size;
        let choice = match fixed {
            Some(fixed) => VocabularyBuilder::fixed(counts, fixed.terms().len())?,
            None => VocabularyBuilder::new(counts),
        };
        Ok(Self { choice: Some(choice), foreign: foreign.unbind(), work, n_documents, length })
    }

    /// The kept rows, over the chosen terms. This uses the counts up.
    pub fn take_rows(&mut self, py: Python<'_>) -> PyResult<CountedRows> {
        let choice = self.choice.take().ok_or_else(used_up)?;
        calls::run(py, self.work, |job| choice.into_rows(job))
    }

    pub fn read<R: Send>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&VocabularyBuilder, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let choice = self.choice.as_ref().ok_or_else(used_up)?;
        calls::run(py, self.work, |job| read(choice, job))
    }

    pub fn change<R: Send>(
        &mut self,
        py: Python<'_>,
        change: impl FnOnce(&mut VocabularyBuilder, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let choice = self.choice.as_mut().ok_or_else(used_up)?;
        calls::run(py, self.work, |job| change(choice, job))
    }

    pub fn are_text(&self, py: Python<'_>) -> bool {
        self.foreign.bind(py).is_empty()
    }

    pub fn chosen_terms(&self, py: Python<'_>) -> PyResult<PyTerms> {
        Ok(PyTerms::of(
            self.read(py, VocabularyBuilder::vocabulary)?,
            self.foreign.bind(py).clone(),
        ))
    }
}

fn used_up() -> PyErr {
    PyValueError::new_err("these counts have already been made into a matrix")
}
