//! Turns counts into term frequencies.

use super::Value;

#[derive(Debug, Clone, Copy)]
pub enum Tf<'a> {
    Count,
    Binary,
    /// By count; it must reach the greatest.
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

#[derive(Debug, Clone, Copy)]
pub struct Bm25 {
    pub k1: f64,
    pub b: f64,
    pub mean_length: f64,
    /// What every weight is multiplied by.
    pub factor: f64,
}

impl Tf<'_> {
    /// Fills the values of any number of rows. What needs one row at a time is left to [`RowTf`].
    #[inline]
    pub fn apply<V: Value>(self, counts: impl Iterator<Item = i32>, values: &mut [V]) {
        match self {
            Self::Count => fill(values, counts, f64::from),
            Self::Binary => fill(values, counts, |_| 1.0),
            Self::Table(table) => fill(values, counts, |c| table[c.unsigned_abs() as usize]),
            Self::OfRow(_) => {}
        }
    }
}

impl RowTf<'_> {
    /// `length` is how many terms the document has, in the vocabulary or not.
    #[inline]
    pub fn apply<V: Value>(
        self,
        counts: impl Iterator<Item = i32> + Clone,
        length: i32,
        row: &mut [V],
    ) {
        let length = f64::from(length);
        match self {
            Self::Relative => fill(row, counts, |c| f64::from(c) / length),
            Self::Augmented => {
                let greatest = f64::from(counts.clone().max().unwrap_or(1));
                fill(row, counts, |c| 0.5 + 0.5 * f64::from(c) / greatest);
            }
            Self::LogAverage { table, base } => {
                let mean = f64::from(counts.clone().sum::<i32>()) / row.len() as f64;
                let divisor = 1.0 + mean.log(base);
                fill(row, counts, |c| table[c as usize] / divisor);
            }
            Self::Bm25(Bm25 { k1, b, mean_length, factor }) => {
                let scale =
                    if mean_length > 0.0 { 1.0 - b + b * length / mean_length } else { 1.0 };
                fill(row, counts, |c| factor * f64::from(c) / (f64::from(c) + k1 * scale));
            }
        }
    }
}

#[inline]
fn fill<V: Value>(values: &mut [V], counts: impl Iterator<Item = i32>, tf: impl Fn(i32) -> f64) {
    values.iter_mut().zip(counts).for_each(|(value, count)| *value = V::round(tf(count)));
}
