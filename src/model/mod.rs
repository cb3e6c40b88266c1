//! A fitted model, which turns documents into weighted rows.
//!
//! It never changes, so any number of threads may share it. Whatever consumes rows, be it the
//! bindings, an index or a predictor, holds a model and calls it.

pub mod keywords;
pub mod queries;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "twins"))]
pub mod twin;

use std::sync::Arc;

use crate::analyze::Analyzer;
use crate::count::{Columns, Transform};
use crate::matrix::{Csr, CsrBuilder, Index};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::text::document::Document;
use crate::weight::{AsIdf, Value, Weighting};

/// An analyzer, columns, a weighting and idf. `I` holds the idf: a vector, or in the bindings the
/// numpy array that users may edit.
#[derive(Clone)]
pub struct Model<I> {
    pub analyzer: Arc<Analyzer>,
    pub columns: Columns,
    pub weighting: Arc<Weighting>,
    pub idf: I,
}

impl<I> Model<I> {
    /// The same model, with its idf kept by something else. Nothing is copied.
    pub fn with_idf<J>(&self, idf: J) -> Model<J> {
        let Self { analyzer, columns, weighting, .. } = self;
        Model {
            analyzer: analyzer.clone(),
            columns: columns.clone(),
            weighting: weighting.clone(),
            idf,
        }
    }

    /// The first half of [`Self::transform`], for documents that come a batch at a time.
    pub fn counter(&self) -> Transform<'_> {
        Transform::new(&self.analyzer, &self.columns)
    }
}

impl<I: AsIdf> Model<I> {
    /// A row for each document. `V` is the type that the weighting names.
    pub fn transform<V: Value>(
        &self,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<Csr<V, i64>> {
        let mut counter = self.counter();
        counter.add(documents, job)?;
        self.weigh(CsrBuilder::new(counter.finish(), job)?, job)
    }

    /// The second half of [`Self::transform`]. The rows may also be those of the model's own fit.
    pub fn weigh<V: Value, X: Index>(&self, rows: CsrBuilder, job: &Job<'_>) -> Result<Csr<V, X>> {
        if V::DTYPE != self.weighting.options().dtype {
            return Err(Error::Invalid("the model's weighting names another type of value"));
        }
        let (idf, max_count) = (self.idf.as_idf(), rows.max_count());
        self.weighting.with_weigher(idf, max_count, job, |weigher| rows.assemble(weigher, job))
    }
}
