//! Row normalisation, by the l1 or the l2 norm.

use super::Value;
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;

/// A divisor is written for this many values at a time, needed or not.
const STRIDE: usize = 16;

/// scikit-learn's `norm`.
#[derive(Debug, Clone, Copy)]
pub enum Norm {
    None,
    L1,
    L2,
}

impl Norm {
    #[inline(always)]
    pub fn apply<V: Value>(self, row: &mut [V]) -> Result<()> {
        self.apply_with_extra(row, std::iter::empty())
    }

    /// As [`Self::apply`], for a row that also has each of these weights so many times.
    #[inline(always)]
    pub(super) fn apply_with_extra<V: Value>(
        self,
        row: &mut [V],
        others: impl Iterator<Item = (f64, u32)>,
    ) -> Result<()> {
        if !matches!(self, Self::None) {
            let contribution = |x: f64| if matches!(self, Self::L1) { x.abs() } else { x * x };
            let outside =
                others.fold(0.0, |sum, (x, times)| sum + contribution(x) * f64::from(times));
            let divisor = self.divisor(row, outside)?;
            for value in row {
                *value = V::round(value.widen() / divisor);
            }
        }
        Ok(())
    }

    /// As [`Self::apply`] to each row, but short rows share one loop of divisions.
    #[inline(always)]
    pub(super) fn apply_to_rows<V: Value>(
        self,
        values: &mut [V],
        ends: &[u32],
        divisors: &mut Vec<f64>,
    ) -> Result<()> {
        if matches!(self, Self::None) || ends.len() == 1 {
            return self.apply(values);
        }
        divisors.grow_to(values.len() + STRIDE)?;
        let mut start = 0;
        for &end in ends {
            let divisor = self.divisor(&values[start..end as usize], 0.0)?;
            while start < end as usize {
                divisors[start..start + STRIDE].fill(divisor);
                start += STRIDE;
            }
            start = end as usize;
        }
        for (value, divisor) in values.iter_mut().zip(&*divisors) {
            *value = V::round(value.widen() / divisor);
        }
        Ok(())
    }

    /// The row's norm, or 1 if that is zero. The sum over its values starts from `outside`.
    #[inline(always)]
    fn divisor<V: Value>(self, row: &[V], outside: f64) -> Result<f64> {
        let values = row.iter().map(|value| value.widen());
        let length = match self {
            Self::None => 1.0,
            Self::L1 => values.fold(outside, |sum, x| sum + x.abs()),
            Self::L2 => values.fold(outside, |sum, x| sum + V::round(x * x).widen()).sqrt(),
        };
        if !length.is_finite() && row.iter().any(|value| !value.widen().is_finite()) {
            return Err(Error::NotFinite);
        }
        Ok(if length == 0.0 { 1.0 } else { length })
    }
}
