//! A step between the vectorizers and the model, which reweights the entries of some parts.
//!
//! No step moves an entry. One that a selector has dropped is scaled to zero, and a projection,
//! such as an SVD, is folded into the coefficients.

use std::ops::Range;

use super::linear::Linear;
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;
use crate::weight::{AsIdf, Dtype, Norm, Value};

/// It applies its settings in the order of its fields. Arrays have a value for each of its columns.
pub struct Step {
    pub parts: Range<usize>,
    pub dtype: Dtype,
    pub shift: Option<Vec<f64>>,
    pub is_sublinear: bool,
    pub factor: f64,
    /// Or any other scale.
    pub idf: Option<Vec<f64>>,
    pub clip: Option<[f64; 2]>,
    /// A value above this becomes 1, and any other 0.
    pub threshold: Option<f64>,
    pub length: Option<Length>,
    /// If given, the row is divided by the length of its product with this, and not by its own.
    pub projection: Option<Linear>,
}

#[derive(Clone, Copy)]
pub enum Length {
    L1,
    L2,
    Max,
}

impl Step {
    pub fn fits(&self, columns: usize) -> bool {
        [&self.shift, &self.idf].into_iter().flatten().all(|array| array.len() == columns)
            && self.projection.as_ref().is_none_or(|it| it.check(columns, 1).is_ok())
    }

    /// Everything but a projection. The columns count from the step's first.
    #[allow(clippy::float_cmp)]
    pub fn apply<V: Value>(&self, columns: &[u32], values: &mut [V]) -> Result<()> {
        for (value, &column) in values.iter_mut().zip(columns) {
            if let Some(shift) = &self.shift {
                *value = V::round(value.widen() + shift[column as usize]);
            }
            let is_dropped = || self.idf.as_ref().is_some_and(|idf| idf[column as usize] == 0.0);
            if self.is_sublinear && value.widen() != 1.0 && !is_dropped() {
                if value.widen() <= 0.0 {
                    return Err(Error::Invalid("sublinear_tf met a count that is not positive"));
                }
                *value = V::round(V::round(value.widen().ln()).widen() + 1.0);
            }
            *value = V::round(value.widen() * self.factor);
        }
        self.idf.as_idf().apply(columns.iter().map(|&column| column as usize), values);
        if let Some([least, most]) = self.clip {
            change(values, |value| value.max(least).min(most));
        }
        if let Some(threshold) = self.threshold {
            change(values, |value| f64::from(value > V::round(threshold).widen()));
        }
        match self.length.filter(|_| self.projection.is_none()) {
            Some(Length::L1) => Norm::L1.apply(values)?,
            Some(Length::L2) => Norm::L2.apply(values)?,
            Some(Length::Max) => {
                let most = Length::Max.of(values);
                change(values, |value| if most > 0.0 { value / most } else { value });
            }
            None => {}
        }
        Ok(())
    }

    pub fn project(
        &self,
        columns: &[u32],
        values: &mut [f64],
        projected: &mut Vec<f64>,
    ) -> Result<()> {
        let (Some(projection), Some(length)) = (&self.projection, self.length) else {
            return Ok(());
        };
        projected.grow_to(projection.width)?;
        projection.score(columns, values, 0, &mut projected[..projection.width]);
        let length = length.of(&projected[..projection.width]);
        // scikit-learn takes a dense row that is this short for zero.
        let epsilon = if self.dtype == Dtype::Float32 { f32::EPSILON.into() } else { f64::EPSILON };
        if length >= 10.0 * epsilon {
            change(values, |value| value / length);
        }
        Ok(())
    }
}

impl Length {
    fn of(self, values: &[impl Value]) -> f64 {
        let sizes = values.iter().map(|value| value.widen().abs());
        match self {
            Self::L1 => sizes.sum(),
            Self::L2 => sizes.map(|size| size * size).sum::<f64>().sqrt(),
            Self::Max => sizes.fold(0.0, f64::max),
        }
    }
}

fn change<V: Value>(values: &mut [V], to: impl Fn(f64) -> f64) {
    for value in values {
        *value = V::round(to(value.widen()));
    }
}
