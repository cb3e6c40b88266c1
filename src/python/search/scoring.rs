//! How an index scores its documents, and what it keeps between searches for that.

use std::sync::Arc;

use pyo3::prelude::*;

use super::fitted::{Fitted, ModelRows, Source};
use super::weighted::{Float, Weighted};
use crate::index::documents::Documents;
use crate::index::labels::Labels;
use crate::index::query::QueryCounter;
use crate::index::{Collection, bm25};
use crate::matrix::Csr;
use crate::python::model::logarithms;
use crate::python::runtime::calls;
use crate::python::runtime::lock::ForkSafeMutex;
use crate::runtime::error::Error;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, BufferPool, Grow};
use crate::search::{Matrix, SearchOptions, hits};
use crate::weight::IdfFormula;

type Object<'py> = Bound<'py, PyAny>;

const KEYS_DIFFER: Error = Error::Invalid("keys must have one for each text");

pub enum Scoring {
    /// BM25 is weighed at query time.
    Bm25(Idf, BufferPool<QueryCounter>, BufferPool<bm25::Worker>),
    /// A fixed model weights each segment once, when it is first searched.
    BySegment(Arc<Fitted>, ForkSafeMutex<Vec<Arc<Weighted>>>),
    /// Every weight depends on every document, so a search after a change fits and weights anew.
    Refitted,
}

pub enum Idf {
    Live(IdfFormula),
    /// By column.
    Fixed(Vec<f64>),
}

/// All the live documents after so many changes, weighted as one segment.
#[derive(Clone)]
pub struct Whole {
    changes: usize,
    pub fitted: Arc<Fitted>,
    pub weighted: Arc<Weighted>,
}

/// What searches share. They build it, and wait only for one another.
pub struct Searchers {
    pub source: Source,
    pub scoring: Scoring,
    whole: ForkSafeMutex<Option<Whole>>,
}

impl Searchers {
    pub fn new(source: Source, scoring: Scoring) -> Self {
        Self { source, scoring, whole: ForkSafeMutex::new(None) }
    }

    pub fn whole(&self, py: Python<'_>, collection: &Collection) -> PyResult<Whole> {
        if let (Scoring::BySegment(fitted, _), [only]) = (&self.scoring, &collection.segments[..])
            && only.is_whole()
        {
            let (fitted, weighted) = (fitted.clone(), self.by_segment(py, collection)?.remove(0));
            return Ok(Whole { changes: collection.changes, fitted, weighted });
        }
        let cached = &mut *self.whole.lock(py)?;
        // The old one is freed first.
        if let Some(whole) = cached.take().filter(|whole| whole.changes == collection.changes) {
            return Ok(cached.insert(whole).clone());
        }
        let documents = calls::run(py, work_of(collection), |job| collection.whole(job))?;
        let (fitted, rows) = self.source.fitted_to(py, &documents, collection.layout)?;
        let weighted = Weighted::new(py, documents, rows)?.into();
        Ok(cached.insert(Whole { changes: collection.changes, fitted, weighted }).clone())
    }

    /// Frees what a change has outdated, unless a search is at it.
    pub fn forget_whole(&self) {
        if let Ok(Some(mut whole)) = self.whole.try_lock() {
            *whole = None;
        }
    }

    /// Builds what the next search would, apart from posting lists.
    pub fn prepare(&self, py: Python<'_>, collection: &Collection) -> PyResult<()> {
        match self.scoring {
            Scoring::Refitted => self.whole(py, collection).map(drop),
            _ => self.by_segment(py, collection).map(drop),
        }
    }

    /// `queries` is one string, or a collection. The mask is of rows.
    pub fn search<V: Float>(
        &self,
        collection: &Collection,
        (queries, keys): (Object<'_>, Option<Labels>),
        options: SearchOptions<'_>,
    ) -> PyResult<Csr<V, i64>> {
        let py = queries.py();
        let (fitted, parts) = match &self.scoring {
            Scoring::Bm25(idf, counters, pool) => {
                let queries = &Documents { keys, ..self.source.count_queries(queries, counters)? };
                check_keys(queries.keys.as_ref(), queries.len())?;
                let idf = &idf.of_entries::<V>(py, collection, queries)?;
                let search = bm25::Search { collection, queries, idf, options };
                let run = |job: &Job<'_>| search.run(pool, job);
                return match queries.len() {
                    1 => calls::run_on(py, 1, search.work(), run),
                    _ => calls::run(py, search.work(), run),
                };
            }
            Scoring::BySegment(fitted, _) => (fitted.clone(), self.by_segment(py, collection)?),
            Scoring::Refitted => {
                let Whole { fitted, weighted, .. } = self.whole(py, collection)?;
                (fitted, vec![weighted])
            }
        };
        let model = fitted.for_queries.get();
        let rows = model.query_rows::<V>(queries, fitted.unknown.as_ref())?;
        let (matrix, mut found) = (Matrix::of(&rows, model.columns().count()), Vec::new());
        check_keys(keys.as_ref(), matrix.rows())?;
        for (nth, part) in parts.iter().enumerate() {
            let segment =
                matches!(self.scoring, Scoring::BySegment(..)).then(|| &collection.segments[nth]);
            let segment = segment.filter(|segment| !segment.is_whole());
            let allows = |document: u32| {
                segment.is_none_or(|segment| segment.is_live(document))
                    && options.mask.is_none_or(|mask| mask(part.documents.rows[document as usize]))
            };
            let is_masked = segment.is_some() || options.mask.is_some();
            let options = SearchOptions { mask: is_masked.then_some(&allows), ..options };
            found.try_push(part.search(py, Some((matrix, keys.as_ref())), options)?)?;
        }
        let (queries, work) =
            (matrix.rows(), 20 * found.iter().map(|it| it.data.len()).sum::<usize>());
        let work = if found.len() > 1 { work } else { 0 };
        calls::run(py, work, |job| hits::best_of(found, queries, options.k, job))
    }

    /// One for each segment. Those of segments that are gone are dropped.
    fn by_segment(&self, py: Python<'_>, collection: &Collection) -> PyResult<Vec<Arc<Weighted>>> {
        let Scoring::BySegment(_, cache) = &self.scoring else { return Ok(Vec::new()) };
        let (cache, mut parts) = (&mut *cache.lock(py)?, Vec::new());
        cache.retain(|weighted| Arc::strong_count(&weighted.documents) > 1);
        for documents in collection.segments.iter().map(|segment| &segment.documents) {
            if let Some(known) = cache.iter().find(|it| Arc::ptr_eq(&it.documents, documents)) {
                parts.try_push(known.clone())?;
                continue;
            }
            let rows: ModelRows = self.source.fitted_to(py, documents, collection.layout)?.1;
            let weighted = Arc::new(Weighted::new(py, documents.clone(), rows)?);
            cache.try_push(weighted.clone())?;
            parts.try_push(weighted)?;
        }
        Ok(parts)
    }
}

impl Idf {
    fn of_entries<V: Float>(
        &self,
        py: Python<'_>,
        collection: &Collection,
        queries: &Documents,
    ) -> PyResult<Vec<f64>> {
        let ids = &queries.corpus.ids;
        calls::run(py, 100 * ids.len(), |job| match self {
            Self::Fixed(idf) => memory::collect(ids.iter().map(|&column| idf[column as usize])),
            Self::Live(formula) => {
                let (mut df, live) =
                    (bm25::df(collection, queries, job)?, collection.live().max(1));
                for df in &mut df {
                    *df = (*df).clamp(1, live as u32);
                }
                let log = logarithms::to_base(std::f64::consts::E);
                memory::collect(
                    formula.compute::<V>(&df, live, log, job)?.into_iter().map(V::widen),
                )
            }
        })
    }
}

pub fn check_keys(keys: Option<&Labels>, texts: usize) -> PyResult<()> {
    Ok(keys.is_none_or(|keys| keys.of_document.len() == texts).then_some(()).ok_or(KEYS_DIFFER)?)
}

pub fn work_of(collection: &Collection) -> usize {
    4 * (collection.entries() + collection.live())
}
