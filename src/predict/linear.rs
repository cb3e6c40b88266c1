//! A row times the coefficients, plus the intercepts, equal to scipy's product bit for bit.

use crate::runtime::error::{Error, Result};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};
use crate::simd::vectorized;
use crate::weight::{Dtype, Value};

/// This many sums stay in registers while a row is read.
const SUMS: usize = 8;

/// `coef_`, transposed so that each column's are contiguous. Products are summed in this type.
pub enum Coefficients {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

/// The `coef_` and `intercept_` of a linear model.
pub struct Linear {
    pub coefficients: Coefficients,
    /// The index of each column's coefficients, if most columns share a row of zeros. Otherwise
    /// empty.
    pub slots: Vec<u32>,
    /// How many coefficients a column has.
    pub width: usize,
    /// So many for each group of columns. The groups are scored apart.
    pub intercepts: Vec<f64>,
    /// The type of the scores.
    pub dtype: Dtype,
}

impl Linear {
    pub fn check(&self, columns: usize, groups: usize) -> Result<()> {
        let len = match &self.coefficients {
            Coefficients::Single(all) => all.len(),
            Coefficients::Double(all) => all.len(),
        };
        let used = self.slots.iter().max().map_or(columns, |&last| last as usize + 1);
        let is_whole = self.slots.is_empty() || self.slots.len() == columns;
        if self.width == 0
            || self.width.checked_mul(groups) != Some(self.intercepts.len())
            || !is_whole
            || used.checked_mul(self.width) != Some(len)
        {
            return Err(Error::Invalid("the coefficients and the columns differ in number"));
        }
        Ok(())
    }

    #[inline]
    pub fn score(&self, columns: &[u32], values: &[f64], group: usize, scores: &mut [f64]) {
        match &self.coefficients {
            Coefficients::Single(all) => vectorized!(self.multiply(all, columns, values, scores)),
            Coefficients::Double(all) => vectorized!(self.multiply(all, columns, values, scores)),
        }
        for (score, intercept) in scores.iter_mut().zip(&self.intercepts[group * self.width..]) {
            *score = self.dtype.round(*score + intercept);
        }
    }

    /// The coefficients of these columns, one after another.
    pub fn of_columns(&self, columns: &[u32]) -> impl Iterator<Item = f64> {
        let width = self.width;
        let offsets = columns.iter().flat_map(move |&column| (self.start(column)..).take(width));
        offsets.map(|at| match &self.coefficients {
            Coefficients::Single(all) => all[at].widen(),
            Coefficients::Double(all) => all[at],
        })
    }

    #[inline(always)]
    fn start(&self, column: u32) -> usize {
        *self.slots.get(column as usize).unwrap_or(&column) as usize * self.width
    }

    #[inline(always)]
    fn multiply<V: Value>(&self, all: &[V], columns: &[u32], values: &[f64], scores: &mut [f64]) {
        let width = scores.len();
        scores.fill(0.0);
        // In chunks, what the first sums have fetched is still cached for the last.
        let mut chunks = columns.chunks(2 * LOOKAHEAD).zip(values.chunks(2 * LOOKAHEAD)).peekable();
        self.prefetch(all, chunks.peek());
        while let Some(chunk) = chunks.next() {
            self.prefetch(all, chunks.peek());
            let mut first = 0;
            while first < width {
                first += match width - first {
                    SUMS.. => self.add::<V, SUMS>(all, chunk, first, scores),
                    4.. => self.add::<V, 4>(all, chunk, first, scores),
                    _ => self.add::<V, 1>(all, chunk, first, scores),
                };
            }
        }
    }

    #[inline(always)]
    fn prefetch<V>(&self, all: &[V], chunk: Option<&(&[u32], &[f64])>) {
        let width = self.width.min(64);
        for start in chunk.iter().flat_map(|chunk| chunk.0).map(|&column| self.start(column)) {
            (start..start + width).step_by(64 / size_of::<V>()).for_each(|at| prefetch(all, at));
            prefetch(all, start + width - 1);
        }
    }

    /// Adds to `N` of the scores, and returns `N`.
    #[inline(always)]
    fn add<V: Value, const N: usize>(
        &self,
        all: &[V],
        (columns, values): (&[u32], &[f64]),
        first: usize,
        scores: &mut [f64],
    ) -> usize {
        let round = |exact| V::round(exact).widen();
        let mut sums = [0.0; N];
        sums.copy_from_slice(&scores[first..first + N]);
        for (&column, &value) in columns.iter().zip(values) {
            let start = self.start(column) + first;
            for (sum, coefficient) in sums.iter_mut().zip(&all[start..start + N]) {
                *sum = round(*sum + round(value * coefficient.widen()));
            }
        }
        scores[first..first + N].copy_from_slice(&sums);
        N
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(200))]

        #[test]
        fn scores_have_the_bits_of_plain_sums_in_single_precision(
            row in prop::collection::vec((0..9_u32, -2.0..2.0_f32), 0..99),
            all in prop::collection::vec(-9.0..9.0_f32, 9 * 23),
            width in 1..=23_usize,
        ) {
            let term = |nth: usize, &(column, value): &(u32, f32)| value * all[column as usize * width + nth];
            let plain = |nth| row.iter().fold(0.0, |sum, entry| sum + term(nth, entry)) + 0.5;
            let expected: Vec<f64> = (0..width).map(|nth| plain(nth).into()).collect();

            let coefficients = Coefficients::Single(all[..9 * width].to_vec());
            let linear = Linear { coefficients, slots: Vec::new(), width, intercepts: vec![0.5; width], dtype: Dtype::Float32 };
            let (columns, values): (Vec<_>, Vec<_>) = row.iter().map(|&(at, value)| (at, f64::from(value))).unzip();
            let mut scores = vec![7.0; width];
            linear.score(&columns, &values, 0, &mut scores);
            prop_assert_eq!(scores, expected);
        }
    }
}
