//! Turns counts into term frequencies.

use super::{CountsView, Value};

/// A tf formula, ready to apply. [`super::TfFormula`] is its setting.
#[derive(Debug, Clone, Copy)]
pub enum Tf<'a> {
    Count,
    Binary,
    /// The tf of each count, up to the greatest.
    Table(&'a [f64]),
    OfRow(RowTf<'a>),
}

/// The formulas that depend on the rest of the document.
#[derive(Debug, Clone, Copy)]
pub enum RowTf<'a> {
    Relative,
    Augmented,
    /// The table has one plus the logarithm of each count.
    LogAverage {
        table: &'a [f64],
        base: f64,
    },
    Bm25(Bm25),
}

/// The parameters of BM25's saturating tf.
#[derive(Debug, Clone, Copy)]
pub struct Bm25 {
    pub k1: f64,
    pub b: f64,
    pub mean_length: f64,
    /// What every weight is multiplied by.
    pub factor: f64,
}

impl Bm25 {
    /// The tf of a count, in a document of this length.
    #[inline(always)]
    pub fn at_length(self, length: f64) -> impl Fn(i32) -> f64 {
        let Self { k1, b, mean_length, factor } = self;
        let scale = if mean_length > 0.0 { 1.0 - b + b * length / mean_length } else { 1.0 };
        move |count| factor * f64::from(count) / (f64::from(count) + k1 * scale)
    }
}

impl Tf<'_> {
    #[inline(always)]
    pub(super) fn apply<V: Value>(self, rows: CountsView<'_>, values: &mut [V]) {
        let counts = rows.counts;
        match self {
            Self::Count => fill(values, counts, f64::from),
            Self::Binary => fill(values, counts, |_| 1.0),
            Self::Table(table) => fill(values, counts, |c| table[c.unsigned_abs() as usize]),
            Self::OfRow(tf) => {
                let mut start = 0;
                for (&end, &size) in rows.ends.iter().zip(rows.sizes) {
                    let row = std::mem::replace(&mut start, end as usize)..end as usize;
                    tf.apply(&counts[row.clone()], size.into(), &mut values[row]);
                }
            }
        }
    }
}

impl RowTf<'_> {
    /// `length` is how many terms the document has, in the vocabulary or not.
    #[inline(always)]
    fn apply<V: Value>(self, counts: &[i32], length: f64, row: &mut [V]) {
        match self {
            Self::Relative => fill(row, counts, |c| f64::from(c) / length),
            Self::Augmented => {
                let greatest = f64::from(counts.iter().copied().max().unwrap_or(1));
                fill(row, counts, |c| 0.5 + 0.5 * f64::from(c) / greatest);
            }
            Self::LogAverage { table, base } => {
                let mean = f64::from(counts.iter().sum::<i32>()) / row.len() as f64;
                let divisor = 1.0 + mean.log(base);
                fill(row, counts, |c| table[c as usize] / divisor);
            }
            Self::Bm25(bm25) => fill(row, counts, bm25.at_length(length)),
        }
    }
}

#[inline(always)]
fn fill<V: Value>(values: &mut [V], counts: &[i32], tf: impl Fn(i32) -> f64) {
    for (value, &count) in values.iter_mut().zip(counts) {
        *value = V::round(tf(count));
    }
}
