//! An index at one moment: its rows of counts, and the model that weights them.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::count::rows::CountedRows;
use crate::count::unknown::CommonTerms;
use crate::model::queries::UnknownTerms;
use crate::python::model::counts::CountedCorpus;
use crate::python::model::fit::FitConfig;
use crate::python::model::stats::rarest_idf;
use crate::python::model::terms::PyTerms;
use crate::python::model::transform::PyModel;
use crate::search::collection::Keys;
use crate::terms::TermTable;
use crate::vocabulary::VocabularyBuilder;
use crate::weight::Norm;

pub struct Snapshot {
    /// How many changes the index had seen.
    pub changes: usize,
    pub keys: Option<Keys>,
    pub is_live: Vec<bool>,
    pub rows: ModelRows,
}

/// Rows of counts over a model's columns.
pub struct ModelRows {
    pub rows: CountedRows,
    pub model: Py<PyModel>,
    /// False while there are no terms or no documents, and the model is only a stand-in.
    pub is_fitted: bool,
    pub unknown: Option<Arc<UnknownTerms>>,
}

impl ModelRows {
    /// Fits a model to the live documents. Having no terms is no error, since more may come.
    pub fn fit(config: &FitConfig, mut counts: CountedCorpus<'_>) -> PyResult<Self> {
        let py = counts.py();
        let (terms, is_fitted) = match config.select_terms(&mut counts) {
            Ok(terms) => (terms, counts.n_documents > 0),
            Err(error) if error.is_instance_of::<PyValueError>(py) => {
                (Py::new(py, PyTerms::of(TermTable::default(), PyDict::new(py)))?, false)
            }
            Err(error) => return Err(error),
        };
        let (model, unknown) = if is_fitted {
            (config.model_over(terms, &counts)?, unknown_terms(config, &counts)?.map(Arc::new))
        } else {
            (config.counter(py, terms)?, None)
        };
        Ok(Self { rows: counts.into_rows()?, model: Py::new(py, model)?, is_fitted, unknown })
    }
}

/// Returns `None` if there is no norm, or if a fit would not keep a term of one document.
fn unknown_terms(config: &FitConfig, counts: &CountedCorpus<'_>) -> PyResult<Option<UnknownTerms>> {
    let (py, documents) = (counts.py(), counts.n_documents);
    if config.vocabulary.is_some() || matches!(config.weighting.get().norm(), Norm::None) {
        return Ok(None);
    }
    let Some(max_df) = config.selection.get().max_df_if_rarest_is_kept(py, documents)? else {
        return Ok(None);
    };
    let idf =
        rarest_idf(config.weighting.bind(py), || counts.read(VocabularyBuilder::df), documents)?;
    if max_df >= documents as u64 {
        return Ok(Some(UnknownTerms { idf, except: CommonTerms::default() }));
    }
    let analyzer = &config.analyzer.get().engine;
    let except = counts.read(|terms, job| {
        CommonTerms::of(&terms.terms_with_df(&(max_df + 1..=u64::MAX), job)?, analyzer, job)
    })?;
    Ok(Some(UnknownTerms { idf, except }))
}
