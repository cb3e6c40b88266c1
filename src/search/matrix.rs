//! A borrowed CSR matrix of documents or queries, and the norms that bound its scores.

use std::ops::{Add, Mul, Range, RangeInclusive};

use crate::matrix::Csr;
use crate::matrix::borrowed::{COLUMN_OUT_OF_RANGE, ROWS_PER_TASK, check_indptr};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::weight::Value;

/// The values for which bounds hold: the product of two is a normal `f32`, so every rounding error
/// is relative.
pub const SAFE_RANGE: RangeInclusive<f64> = 1e-15..=1e15;

/// A type in which scores are summed.
pub trait Score: Value + Default + PartialOrd + Add<Output = Self> + Mul<Output = Self> {
    /// Its least number above zero.
    const LEAST: f64;
    /// The distance from 1 to its next number.
    const EPSILON: f64;
}

impl Score for f32 {
    const LEAST: f64 = f32::from_bits(1) as f64;
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Score for f64 {
    const LEAST: f64 = f64::from_bits(1);
    const EPSILON: f64 = f64::EPSILON;
}

/// A CSR matrix. Its rows may be unsorted, and may repeat a column.
#[derive(Clone, Copy)]
pub struct Matrix<'a, V> {
    pub data: &'a [V],
    pub indices: &'a [i32],
    pub indptr: &'a [i32],
    pub columns: usize,
}

impl<'a, V: Score> Matrix<'a, V> {
    pub fn of(csr: &'a Csr<V, i32>, columns: usize) -> Self {
        Self { data: &csr.data, indices: &csr.indices, indptr: &csr.indptr, columns }
    }

    pub fn rows(&self) -> usize {
        self.indptr.len().saturating_sub(1)
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> Range<usize> {
        self.indptr[row] as usize..self.indptr[row + 1] as usize
    }

    /// Validates the arrays, and returns each row's l2 norm. It is infinite where no bound holds:
    /// if the row repeats a column, or has a value that is negative, tiny or huge.
    pub(super) fn norms(&self, job: &Job<'_>) -> Result<Vec<f64>> {
        let stored = check_indptr(self.indptr, self.data.len().min(self.indices.len()))?;
        let mut norms: Vec<f64> = memory::zeroed(self.rows())?;
        let tasks = norms.chunks_mut(ROWS_PER_TASK).enumerate();
        job.for_each(2 * stored, tasks, |sorted: &mut Vec<i32>, (nth, norms)| {
            for (row, norm) in (nth * ROWS_PER_TASK..).zip(norms) {
                *norm = norm_of(&self.data[self.row(row)])?;
                if self.repeats_a_column(row, sorted, job)? {
                    *norm = f64::INFINITY;
                }
            }
            Ok(())
        })?;
        Ok(norms)
    }

    fn repeats_a_column(&self, row: usize, sorted: &mut Vec<i32>, job: &Job<'_>) -> Result<bool> {
        let rises = |columns: &[i32]| columns.is_sorted_by(|a, b| a < b);
        let mut columns = &self.indices[self.row(row)];
        if !rises(columns) {
            sorted.clear();
            sorted.try_append(columns)?;
            job.sort_by_key(sorted, |&column| column)?;
            columns = sorted;
        }
        let mut extremes = columns.first().into_iter().chain(columns.last());
        if extremes.any(|&column| column as usize >= self.columns) {
            return Err(COLUMN_OUT_OF_RANGE);
        }
        Ok(!rises(columns))
    }
}

fn norm_of(values: &[impl Score]) -> Result<f64> {
    let values = || values.iter().map(|value| value.widen());
    let (squares, is_safe) = values().fold((0.0, true), |(squares, is_safe), value| {
        (squares + value * value, is_safe & (SAFE_RANGE.contains(&value) | (value == 0.0)))
    });
    if is_safe {
        Ok(f64::sqrt(squares))
    } else if values().all(f64::is_finite) {
        Ok(f64::INFINITY)
    } else {
        Err(Error::Invalid("The matrix contains NaN or infinity"))
    }
}
