//! Turns counts into weights: tf, times idf, over the row's norm.
//!
//! Every rounding is where scikit-learn has it. A [`Weighting`] is what a model keeps, and a
//! [`Weigher`] applies it to a set of rows.

mod idf;
mod logarithm;
mod norm;
mod tf;
mod weighting;

use bytemuck::Pod;
pub use idf::IdfFormula;
pub use logarithm::{Libm, Log, Logarithm, Logarithms};
pub use norm::Norm;
pub use tf::{Bm25, RowTf, Tf};
pub use weighting::{Dtype, TfFormula, Weighting, WeightingOptions};

use crate::runtime::error::Result;
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::prefetch;
use crate::simd::vectorized;

/// A type that a matrix stores.
pub trait Value: Pod + Send + Sync {
    const DTYPE: Dtype;

    fn round(exact: f64) -> Self;
    fn widen(self) -> f64;
}

macro_rules! value {
    ($($type:ty: $dtype:ident),*) => {$(
        #[allow(clippy::cast_lossless)]
        impl Value for $type {
            const DTYPE: Dtype = Dtype::$dtype;

            #[inline(always)]
            fn round(exact: f64) -> Self {
                exact as Self
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self as f64
            }
        }
    )*};
}

value!(f64: Float64, f32: Float32, i64: Int64);

/// The idf of each column, borrowed.
#[derive(Debug, Clone, Copy)]
pub enum Idf<'a> {
    None,
    Single(&'a [f32]),
    Double(&'a [f64]),
}

/// Whatever holds the idf of a model's columns.
pub trait AsIdf {
    fn as_idf(&self) -> Idf<'_>;
}

impl AsIdf for Idf<'_> {
    fn as_idf(&self) -> Idf<'_> {
        *self
    }
}

impl<I: AsIdf> AsIdf for Option<I> {
    fn as_idf(&self) -> Idf<'_> {
        self.as_ref().map_or(Idf::None, I::as_idf)
    }
}

impl AsIdf for Vec<f64> {
    fn as_idf(&self) -> Idf<'_> {
        Idf::Double(self)
    }
}

/// A weighting with its idf and its tf table, ready to apply to rows.
#[derive(Debug, Clone, Copy)]
pub struct Weigher<'a> {
    pub tf: Tf<'a>,
    pub idf: Idf<'a>,
    pub norm: Norm,
    /// Whether a weight of zero is left out of the matrix.
    pub drop_zeros: bool,
}

/// A view of consecutive rows of counts, each sorted by column.
#[derive(Clone, Copy)]
pub struct CountsView<'a> {
    pub columns: &'a [u32],
    pub counts: &'a [i32],
    /// How many entries come before the end of each row.
    pub ends: &'a [u32],
    /// How many terms each row's document has, with a column or without.
    pub sizes: &'a [u32],
}

impl CountsView<'_> {
    #[inline]
    pub fn max_count(self) -> u32 {
        self.counts.iter().fold(0, |most, count| count.unsigned_abs().max(most))
    }
}

/// This many distinct terms of a document, which all have this count.
#[derive(Clone, Copy)]
pub struct CountGroup {
    pub count: i32,
    pub terms: u32,
}

impl Weigher<'_> {
    /// Fills in a value for each entry. `divisors` is scratch space.
    pub fn weigh<V: Value>(
        self,
        rows: CountsView<'_>,
        values: &mut [V],
        divisors: &mut Vec<f64>,
    ) -> Result<()> {
        vectorized!({
            self.tf.apply(rows, values);
            self.idf.apply(rows.columns.iter().map(|&column| column as usize), values);
            self.norm.apply_to_rows(values, rows.ends, divisors)
        })
    }

    /// Fills in one row's values as if it also had the `unknown` terms, each with this idf. There
    /// must be a norm.
    pub fn weigh_with_unknown<V: Value>(
        self,
        row: CountsView<'_>,
        unknown: &[CountGroup],
        idf: f64,
        values: &mut [V],
    ) -> Result<()> {
        let mut counts = memory::with_capacity(values.len() + unknown.len())?;
        counts.try_append(row.counts)?;
        counts.try_extend(unknown.iter().map(|group| group.count))?;
        // A group stands as one term. That alters only the mean count, which the norm cancels.
        let mut tf: Vec<V> = memory::zeroed(counts.len())?;
        self.tf.apply(CountsView { counts: &counts, ends: &[counts.len() as u32], ..row }, &mut tf);

        let (of_known, of_unknown) = tf.split_at(values.len());
        values.copy_from_slice(of_known);
        self.idf.apply(row.columns.iter().map(|&column| column as usize), values);
        let others = of_unknown.iter().zip(unknown);
        self.norm
            .apply_with_extra(values, others.map(|(tf, group)| (tf.widen() * idf, group.terms)))
    }
}

impl Idf<'_> {
    /// The number of columns, or `None` if there is no idf.
    pub fn columns(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Single(idf) => Some(idf.len()),
            Self::Double(idf) => Some(idf.len()),
        }
    }

    /// A copy that gives the same products.
    pub fn widened(self) -> Result<Option<Vec<f64>>> {
        match self {
            Self::None => Ok(None),
            Self::Single(idf) => memory::collect(idf.iter().map(|&idf| idf.into())).map(Some),
            Self::Double(idf) => memory::copy(idf).map(Some),
        }
    }

    pub fn prefetch(self, columns: impl Iterator<Item = usize>) {
        match self {
            Self::None => {}
            Self::Single(idf) => columns.for_each(|column| prefetch(idf, column)),
            Self::Double(idf) => columns.for_each(|column| prefetch(idf, column)),
        }
    }

    /// Multiplies each value by its column's idf. The product of two f32 is exact in f64, so
    /// rounding it equals multiplying in f32.
    #[inline(always)]
    pub fn apply<V: Value>(self, columns: impl Iterator<Item = usize>, values: &mut [V]) {
        #[inline(always)]
        fn scale<V: Value>(
            idf: &[impl Value],
            columns: impl Iterator<Item = usize>,
            values: &mut [V],
        ) {
            for (value, column) in values.iter_mut().zip(columns) {
                *value = V::round(value.widen() * idf[column].widen());
            }
        }
        match self {
            Self::None => {}
            Self::Single(idf) => scale(idf, columns, values),
            Self::Double(idf) => scale(idf, columns, values),
        }
    }
}
