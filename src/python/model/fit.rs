//! The one way in which a corpus becomes a model: count it, select its terms, compute their idf.
//!
//! `fit` counts documents here. `partial_fit`, Dask and an index bring counts of their own.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::counts::CountedCorpus;
use super::selection::Selection;
use super::statistics::PyStatistics;
use super::stats::CorpusStats;
use super::terms::PyTerms;
use super::transform::{CsrParts, PyModel};
use super::weighting::PyWeighting;
use crate::count::FitOutputs;
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::runtime::callbacks;
use crate::vocabulary::VocabularyBuilder;

type Object<'py> = Bound<'py, PyAny>;
type Columns<'py> = Bound<'py, PyArray1<i64>>;

/// All that a fit needs but the documents. A fit that selects no term is a `ValueError`.
#[pyclass(frozen, module = "rapidtfidf._core")]
pub struct FitConfig {
    #[pyo3(get)]
    pub analyzer: Py<PyAnalyzer>,
    /// A fixed vocabulary, which takes the place of the selection.
    #[pyo3(get)]
    pub vocabulary: Option<Py<PyTerms>>,
    #[pyo3(get)]
    pub selection: Py<Selection>,
    pub weighting: Py<PyWeighting>,
    /// Makes the exception for a corpus in which analysis finds no term.
    no_terms_error: Py<PyAny>,
}

#[pymethods]
impl FitConfig {
    #[new]
    #[pyo3(signature = (*, analyzer, vocabulary, selection, weighting, no_terms_error))]
    fn new(
        analyzer: Py<PyAnalyzer>,
        vocabulary: Option<Py<PyTerms>>,
        selection: Py<Selection>,
        weighting: Py<PyWeighting>,
        no_terms_error: Py<PyAny>,
    ) -> Self {
        Self { analyzer, vocabulary, selection, weighting, no_terms_error }
    }

    fn fit(&self, documents: &Object<'_>) -> PyResult<PyModel> {
        self.fit_counts(&mut self.count(documents, self.selection.get().needs(false))?)
    }

    #[pyo3(signature = (documents, *, as_counts))]
    fn fit_transform<'py>(
        &self,
        documents: &Object<'py>,
        as_counts: bool,
    ) -> PyResult<(PyModel, CsrParts<'py>)> {
        let (py, mut counts) =
            (documents.py(), self.count(documents, self.selection.get().needs(true))?);
        let (model, rows) = (self.fit_counts(&mut counts)?, counts.into_rows()?);
        let matrix = if as_counts && !model.weighting().is_counts() {
            model.with_counts(py, model.weighting().as_counts(py))?.get().matrix(py, rows)
        } else {
            model.matrix(py, rows)
        };
        Ok((model, matrix?))
    }

    /// A fit for the patch. It also returns the columns in the order of scikit-learn's
    /// `vocabulary_`, unless the terms are fixed, and the matrix, if that is wanted.
    ///
    /// Raises `OverflowError` where scikit-learn would select terms by totals that have lost digits.
    #[pyo3(signature = (documents, *, with_matrix))]
    fn fit_like_sklearn<'py>(
        &self,
        documents: &Object<'py>,
        with_matrix: bool,
    ) -> PyResult<(PyModel, Option<Columns<'py>>, Option<CsrParts<'py>>)> {
        let (py, selection, order) =
            (documents.py(), self.selection.get(), self.vocabulary.is_none());
        let mut counts =
            self.count(documents, FitOutputs { order, ..selection.needs(with_matrix) })?;
        let model = self.fit_counts(&mut counts)?;
        if order {
            selection.check_totals_are_exact(&counts, self.weighting.get())?;
        }
        let columns =
            order.then(|| counts.read(VocabularyBuilder::columns_by_first_seen)).transpose()?;
        let matrix = with_matrix.then(|| model.matrix(py, counts.into_rows()?)).transpose()?;
        Ok((model, columns.map(|columns| columns.into_pyarray(py)), matrix))
    }

    fn fit_statistics(&self, py: Python<'_>, statistics: &PyStatistics) -> PyResult<PyModel> {
        self.fit_counts(&mut statistics.counts(py)?)
    }

    fn new_statistics(&self, py: Python<'_>) -> PyResult<PyStatistics> {
        let fixed = self.vocabulary.as_ref().map(|terms| terms.clone_ref(py));
        PyStatistics::new(py, fixed, self.selection.get().keeps_order())
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.analyzer)?;
        visit.call(&self.vocabulary)?;
        visit.call(&self.weighting)?;
        visit.call(&self.no_terms_error)
    }
}

impl FitConfig {
    fn count<'py>(
        &self,
        documents: &Object<'py>,
        keep: FitOutputs,
    ) -> PyResult<CountedCorpus<'py>> {
        let fixed = self.vocabulary.as_ref().map(Py::get);
        CountedCorpus::count(self.analyzer.get(), documents, fixed, keep)
    }

    fn fit_counts(&self, counts: &mut CountedCorpus<'_>) -> PyResult<PyModel> {
        let terms = self.select_terms(counts)?;
        self.model_over(terms, counts)
    }

    /// Raises `ValueError` if no term is selected.
    pub fn select_terms(&self, counts: &mut CountedCorpus<'_>) -> PyResult<Py<PyTerms>> {
        let py = counts.py();
        match &self.vocabulary {
            Some(fixed) => Ok(fixed.clone_ref(py)),
            None if counts.n_documents > 0 && counts.length == 0 => {
                Err(PyErr::from_value(callbacks::call(self.no_terms_error.bind(py), ())?))
            }
            None => Py::new(py, self.selection.get().apply(counts, self.weighting.get())?),
        }
    }

    pub fn model_over(&self, terms: Py<PyTerms>, counts: &CountedCorpus<'_>) -> PyResult<PyModel> {
        let (py, weighting) = (counts.py(), self.weighting.bind(counts.py()));
        let stats = if weighting.get().is_counts() {
            CorpusStats::default()
        } else if counts.n_documents == 0 {
            return Err(PyValueError::new_err("cannot fit weights to no documents"));
        } else {
            let df = counts.read(VocabularyBuilder::df)?;
            CorpusStats::compute(weighting, &df, counts.n_documents, counts.length)?
        };
        let (analyzer, terms) = (self.analyzer.clone_ref(py), terms.into_bound(py).into_any());
        PyModel::new(analyzer, terms, weighting.clone().unbind(), Some(Py::new(py, stats)?))
    }

    /// A model that only counts these terms, and so needs no fit.
    pub fn counter(&self, py: Python<'_>, terms: Py<PyTerms>) -> PyResult<PyModel> {
        let weighting = Py::new(py, self.weighting.get().as_counts(py))?;
        PyModel::new(self.analyzer.clone_ref(py), terms.into_bound(py).into_any(), weighting, None)
    }
}
