//! Where an index's weights come from: a fixed model, or a fit on the live documents.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use super::arrays;
use super::scoring::{Idf, Scoring};
use crate::count::corpus::Corpus;
use crate::count::rows::CountedRows;
use crate::count::unknown::CommonTerms;
use crate::count::{Columns, Fit, FitOutputs};
use crate::index::Layout;
use crate::index::documents::Documents;
use crate::index::query::QueryCounter;
use crate::model::queries::UnknownTerms;
use crate::python::input::batch::DocumentBatch;
use crate::python::input::documents;
use crate::python::input::non_string::NonStringTerms;
use crate::python::model::counts::CountedCorpus;
use crate::python::model::dtypes::is_of;
use crate::python::model::fit::FitConfig;
use crate::python::model::statistics::PyStatistics;
use crate::python::model::stats::rarest_idf;
use crate::python::model::terms::PyTerms;
use crate::python::model::transform::PyModel;
use crate::python::model::weighting::{PyWeighting, Scheme};
use crate::python::runtime::calls;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::runtime::memory::BufferPool;
use crate::search::SAFE_RANGE;
use crate::terms::TermTable;
use crate::vocabulary::VocabularyBuilder;
use crate::weight::{Norm, TfFormula};

type Object<'py> = Bound<'py, PyAny>;

/// Beyond this, BM25's tf is too small for its impacts to say anything.
const MAX_K1: f64 = 1e3;
/// The buffers of a longer query are not kept.
const SHORT_QUERY: usize = 1000;

#[derive(FromPyObject)]
pub enum Origin {
    Fit(Py<FitConfig>),
    Model(Py<PyModel>),
}

pub enum Source {
    /// With a model that counts, if the vocabulary is fixed.
    Fit(Py<FitConfig>, Option<Py<PyModel>>),
    Model(Py<PyModel>, Arc<Fitted>),
}

/// A model, with what a search needs of it.
pub struct Fitted {
    /// None while there are no terms or no documents.
    pub model: Option<Py<PyModel>>,
    pub for_queries: Py<PyModel>,
    pub unknown: Option<UnknownTerms>,
}

/// Rows of counts over a model's columns.
pub struct ModelRows {
    pub rows: CountedRows,
    pub model: Py<PyModel>,
}

impl Source {
    pub fn new(origin: Origin, arrays: &Object<'_>) -> PyResult<Self> {
        let py = arrays.py();
        match origin {
            Origin::Fit(config) => {
                let counter = match &config.get().vocabulary {
                    Some(fixed) => {
                        Some(Py::new(py, config.get().counter(py, fixed.clone_ref(py))?)?)
                    }
                    None => config.get().selection.get().check_satisfiable(py).map(|()| None)?,
                };
                Ok(Self::Fit(config, counter))
            }
            Origin::Model(model) => {
                let has_norm = !matches!(model.get().weighting().norm(), Norm::None);
                let has_terms = model.get().columns().vocabulary().is_some();
                let unknown = arrays::read_unknown(arrays, has_norm && has_terms)?;
                let fitted = Fitted::new(py, &model, true, unknown)?;
                Ok(Self::Model(model, fitted))
            }
        }
    }

    /// How such an index is searched, and what its segments must be like for that.
    pub fn scoring(&self, py: Python<'_>) -> PyResult<(Scoring, Layout)> {
        let columns = self.columns().map(Columns::count);
        let plain = Layout { columns, keeps_order: self.keeps_order(), ..Layout::default() };
        let (idf, bm25, otherwise) = match self {
            Self::Fit(config, counter) => {
                let Scheme::Bm25 { k1, b, variant } = self.weighting().scheme else {
                    return Ok((Scoring::Refitted, plain));
                };
                // The order of the columns is that of a score's sum, and so decides its last bit.
                // Only a vocabulary can spare a query the long n-grams that no document has.
                let FitConfig { selection, analyzer, .. } = config.get();
                let needs_vocabulary =
                    !selection.get().is_sorted() || analyzer.get().engine.has_long_ngrams();
                if counter.is_none() && (needs_vocabulary || self.can_prune(py)?) {
                    return Ok((Scoring::Refitted, plain));
                }
                (Some(Idf::Live(variant.idf())), variant.at(k1, b, 0.0), Scoring::Refitted)
            }
            Self::Model(model, fitted) => {
                let otherwise = Scoring::BySegment(fitted.clone(), ForkSafeMutex::new(Vec::new()));
                let TfFormula::Bm25(bm25) = model.get().tf() else {
                    return Ok((otherwise, plain));
                };
                let is_bounded = |idf: &Vec<f64>| {
                    Some(idf.len()) == columns
                        && idf.iter().all(|it| *it == 0.0 || SAFE_RANGE.contains(it))
                };
                (model.get().owned(py)?.idf.filter(is_bounded).map(Idf::Fixed), bm25, otherwise)
            }
        };
        let Some(idf) = idf.filter(|_| bm25.k1 <= MAX_K1) else {
            return Ok((otherwise, plain));
        };
        let fits_mean_length = matches!(idf, Idf::Live(_));
        let layout = Layout { bm25: Some(bm25), fits_mean_length, ..plain };
        Ok((Scoring::Bm25(idf, BufferPool::default(), BufferPool::default()), layout))
    }

    pub fn can_prune(&self, py: Python<'_>) -> PyResult<bool> {
        match self {
            Self::Fit(config, None) => config.get().selection.get().can_prune(py),
            _ => Ok(false),
        }
    }

    /// Whether scores are float32.
    pub fn is_single(&self, py: Python<'_>) -> bool {
        is_of::<f32>(self.weighting().dtype.bind(py))
    }

    pub fn is_hashed(&self) -> bool {
        matches!(self.columns(), Some(Columns::Hashed(_)))
    }

    fn vocabulary(&self) -> Option<&TermTable> {
        self.columns()?.vocabulary()
    }

    pub fn unknown(&self) -> Option<&UnknownTerms> {
        if let Self::Model(_, fitted) = self { fitted.unknown.as_ref() } else { None }
    }

    /// The documents' counts, and their terms unless those are fixed.
    pub fn count(&self, documents: &Object<'_>) -> PyResult<Documents> {
        let others = "an index that fits its vectorizer needs terms that are str";
        self.count_with(documents, NonStringTerms::Refuse(others))
    }

    /// One string, or a collection. A term that is no string is one that no document has.
    pub fn count_queries(
        &self,
        queries: Object<'_>,
        pool: &BufferPool<QueryCounter>,
    ) -> PyResult<Documents> {
        let (py, others) = (queries.py(), NonStringTerms::Add(PyDict::new(queries.py())));
        let Ok(text) = queries.cast::<PyString>() else { return self.count_with(&queries, others) };
        let config = match self {
            Self::Fit(config, None) if text.len()? <= SHORT_QUERY => config,
            _ => return self.count_with(PyList::new(py, [queries])?.as_any(), others),
        };
        let analyzer = config.get().analyzer.get();
        let mut batch = DocumentBatch::new(analyzer, others);
        batch.push(queries, 0)?;
        let query = batch.documents()?[0];
        analyzer.run(py, batch.work(), |job| {
            pool.with_buffers(1, |only| only[0].count(&analyzer.engine, query, job))
        })
    }

    /// The model for these documents, and their rows. To have no terms is no error: more may come.
    pub fn fitted_to(
        &self,
        py: Python<'_>,
        documents: &Documents,
        layout: Layout,
    ) -> PyResult<(Arc<Fitted>, ModelRows)> {
        let config = match self {
            Self::Fit(config, _) => config.get(),
            Self::Model(model, fitted) => {
                let (corpus, columns) = (&documents.corpus, model.get().columns().count());
                let rows = calls::run(py, 4 * corpus.ids.len(), |job| corpus.packed(columns, job))?;
                let rows = CountedRows { by_thread: vec![rows], columns };
                return Ok((fitted.clone(), ModelRows { rows, model: model.clone_ref(py) }));
            }
        };
        let mut counts = self.counted(py, documents, layout)?;
        let (terms, is_fitted) = match config.select_terms(&mut counts) {
            Ok(terms) => (terms, counts.n_documents > 0),
            Err(error) if error.is_instance_of::<PyValueError>(py) => {
                (Py::new(py, PyTerms::of(TermTable::default(), PyDict::new(py)))?, false)
            }
            Err(error) => return Err(error),
        };
        let (model, unknown) = if is_fitted {
            (config.model_over(terms, &counts)?, unknown_terms(config, &counts)?)
        } else {
            (config.counter(py, terms)?, None)
        };
        let model = Py::new(py, model)?;
        let fitted = Fitted::new(py, &model, is_fitted, unknown)?;
        Ok((fitted, ModelRows { rows: counts.into_rows()?, model }))
    }

    pub fn require_terms(
        &self,
        py: Python<'_>,
        documents: &Documents,
        layout: Layout,
    ) -> PyResult<()> {
        let Self::Fit(config, _) = self else { return Ok(()) };
        config.get().select_terms(&mut self.counted(py, documents, layout)?).map(drop)
    }

    fn weighting(&self) -> &PyWeighting {
        match self {
            Self::Fit(config, _) => config.get().weighting.get(),
            Self::Model(model, _) => model.get().weighting(),
        }
    }

    fn columns(&self) -> Option<&Columns> {
        match self {
            Self::Model(model, _) | Self::Fit(_, Some(model)) => Some(model.get().columns()),
            Self::Fit(_, None) => None,
        }
    }

    fn keeps_order(&self) -> bool {
        matches!(self, Self::Fit(config, None) if config.get().selection.get().keeps_order())
    }

    /// What a fit on the documents would have counted.
    fn counted<'py>(
        &self,
        py: Python<'py>,
        documents: &Documents,
        layout: Layout,
    ) -> PyResult<CountedCorpus<'py>> {
        let work = 2 * (documents.corpus.ids.len() + documents.len());
        let counts = calls::run(py, work, |job| {
            let terms = documents.terms.as_ref().map(|table| table.terms().try_clone());
            let terms = (terms.transpose()?.unwrap_or_default(), documents.id_limit(layout));
            documents.corpus.as_counted(terms, self.keeps_order(), job)
        })?;
        CountedCorpus::of(py, counts, self.vocabulary(), work)
    }

    fn count_with<'py>(
        &self,
        texts: &Object<'py>,
        others: NonStringTerms<'py>,
    ) -> PyResult<Documents> {
        let py = texts.py();
        let analyzer = match self {
            Self::Model(counter, _) | Self::Fit(_, Some(counter)) => {
                let rows = counter.get().count_all(texts)?;
                let corpus = calls::run(py, 4 * rows.size(), |job| Corpus::of(rows, false, job))?;
                return Ok(Documents { corpus, ..Documents::default() });
            }
            Self::Fit(config, None) => config.get().analyzer.get(),
        };
        let order = self.keeps_order();
        let mut fit =
            Fit::new(&analyzer.engine, None, FitOutputs { rows: true, order, totals: false });
        let work = documents::feed(analyzer, others, texts, |batch, job| fit.add(batch, job))?;
        calls::run(py, work, |job| {
            let mut selected = VocabularyBuilder::new(fit.finish(job)?);
            selected.prune(&(1..=u64::MAX), job)?;
            let terms = Some(selected.vocabulary(job)?);
            let corpus = Corpus::of(selected.into_rows(job)?, order, job)?;
            Ok(Documents { corpus, terms, ..Documents::default() })
        })
    }
}

impl Fitted {
    fn new(
        py: Python<'_>,
        model: &Py<PyModel>,
        is_fitted: bool,
        unknown: Option<UnknownTerms>,
    ) -> PyResult<Arc<Self>> {
        let (floats, weighting) =
            (PyModel::in_floats(model.clone_ref(py), py)?, model.get().weighting());
        // BM25 weights only the documents.
        let for_queries = match weighting.scheme {
            Scheme::Bm25 { .. } => floats.get().with_counts(py, weighting.as_counts(py))?,
            _ => floats,
        };
        Ok(Arc::new(Self { model: is_fitted.then(|| model.clone_ref(py)), for_queries, unknown }))
    }
}

/// Fits a model to statistics. Also returns the arrays by which a `Collection` of that model weights
/// unknown terms as one that had made this fit would.
#[pyfunction]
pub fn fit_for_index<'py>(
    py: Python<'py>,
    config: &FitConfig,
    statistics: &PyStatistics,
) -> PyResult<(PyModel, Bound<'py, PyDict>)> {
    let (mut counts, rule) = (statistics.counts(py)?, PyDict::new(py));
    let model = config.model_over(config.select_terms(&mut counts)?, &counts)?;
    arrays::write_unknown(&rule, unknown_terms(config, &counts)?.as_ref())?;
    Ok((model, rule))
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
