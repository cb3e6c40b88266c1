//! What a row is divided by.

use super::Value;
use crate::runtime::error::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub enum Norm {
    None,
    L1,
    L2,
}

impl Norm {
    #[inline]
    pub fn apply<V: Value>(self, row: &mut [V]) -> Result<()> {
        let values = row.iter().map(|value| value.widen());
        let length = match self {
            Self::None => return Ok(()),
            Self::L1 => values.fold(0.0, |sum, x| sum + x.abs()),
            Self::L2 => values.fold(0.0, |sum, x| sum + V::round(x * x).widen()).sqrt(),
        };
        if !length.is_finite() && row.iter().any(|value| !value.widen().is_finite()) {
            return Err(Error::NotFinite);
        }
        if length != 0.0 {
            for value in row {
                *value = V::round(value.widen() / length);
            }
        }
        Ok(())
    }
}
