//! How a model turns counts into stored values, apart from its idf.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Bm25, Idf, Logarithm, Norm, RowTf, Tf, Weigher};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The tf of this many counts is precomputed, so that most calls take no logarithm.
const COMMON_COUNTS: usize = 256;

/// The types in which the engine makes values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dtype {
    Float64,
    Float32,
    /// For counts alone: it goes with neither idf nor a norm.
    Int64,
}

impl Dtype {
    pub fn round(self, exact: f64) -> f64 {
        if self == Self::Float32 { (exact as f32).into() } else { exact }
    }
}

/// A formula for term frequency.
#[derive(Clone, Copy)]
pub enum TfFormula {
    Count,
    Binary,
    /// `count / length`
    Relative,
    /// `0.5 + 0.5 * count / greatest count`
    Augmented,
    /// `1 + log(count)`, in the matrix's type as scikit-learn has it.
    Log(Logarithm),
    /// `log(1 + count)`
    Log1p(Logarithm),
    /// `(1 + log(count)) / (1 + log(mean count))`
    LogAverage(Logarithm),
    Bm25(Bm25),
}

/// The settings of a [`Weighting`].
#[derive(Clone)]
pub struct WeightingOptions {
    pub tf: TfFormula,
    pub norm: Norm,
    pub dtype: Dtype,
    /// Whether a weight of zero is left out of the matrix.
    pub drop_zeros: bool,
    /// The greatest count that the output type can hold, and that type's name.
    pub count_limit: Option<(u64, Arc<str>)>,
}

/// A model's tf formula and norm, with the tf of small counts precomputed.
pub struct Weighting {
    options: WeightingOptions,
    common_table: Vec<f64>,
}

impl Weighting {
    pub fn new(options: WeightingOptions) -> Result<Self> {
        let common_table = table(&options, COMMON_COUNTS, &Job::uninterrupted(1))?;
        Ok(Self { options, common_table })
    }

    pub fn options(&self) -> &WeightingOptions {
        &self.options
    }

    /// Calls `weigh` with a weigher for rows whose greatest count is `max_count`.
    pub fn with_weigher<R>(
        &self,
        idf: Idf<'_>,
        max_count: u32,
        job: &Job<'_>,
        weigh: impl FnOnce(Weigher<'_>) -> Result<R>,
    ) -> Result<R> {
        let WeightingOptions { tf, norm, drop_zeros, ref count_limit, .. } = self.options;
        if let Some((limit, dtype)) = count_limit
            && u64::from(max_count) > *limit
            && !matches!(tf, TfFormula::Binary)
        {
            return Err(Error::CountOverflow(max_count, dtype.clone()));
        }
        let table = &*match max_count as usize {
            ..COMMON_COUNTS => Cow::Borrowed(&self.common_table[..]),
            count => Cow::Owned(table(&self.options, count + 1, job)?),
        };
        let tf = match tf {
            TfFormula::Count => Tf::Count,
            TfFormula::Binary => Tf::Binary,
            TfFormula::Log(_) | TfFormula::Log1p(_) => Tf::Table(table),
            TfFormula::Relative => Tf::OfRow(RowTf::Relative),
            TfFormula::Augmented => Tf::OfRow(RowTf::Augmented),
            TfFormula::LogAverage(log) => Tf::OfRow(RowTf::LogAverage { table, base: log.base }),
            TfFormula::Bm25(bm25) => Tf::OfRow(RowTf::Bm25(bm25)),
        };
        weigh(Weigher { tf, idf, norm, drop_zeros })
    }
}

/// The part of tf that takes a logarithm, for each count below `len`. It is empty if there is none.
fn table(options: &WeightingOptions, len: usize, job: &Job<'_>) -> Result<Vec<f64>> {
    let (log, precision, before, after) = match options.tf {
        TfFormula::Log(log) => (log, options.dtype, 0, 1.0),
        TfFormula::LogAverage(log) => (log, Dtype::Float64, 0, 1.0),
        TfFormula::Log1p(log) => (log, Dtype::Float64, 1, 0.0),
        _ => return Ok(Vec::new()),
    };
    let mut table: Vec<f64> = memory::zeroed(len)?;
    for (nth, values) in table.chunks_mut(Logarithm::SLICE).enumerate() {
        job.check()?;
        for (count, value) in (nth * Logarithm::SLICE..).zip(&mut *values) {
            *value = precision.round((count + before).max(1) as f64);
        }
        log.apply(precision, values)?;
        for value in values {
            *value = precision.round(*value + after);
        }
    }
    Ok(table)
}
