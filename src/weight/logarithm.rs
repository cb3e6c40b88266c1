//! Logarithms come from the caller, because numpy's differ from libm's in the last bit, and
//! scikit-learn's are numpy's.

use std::f64::consts::E;

use super::{Dtype, Value};
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The logarithms that numpy has a function for.
#[derive(Debug, Clone, Copy)]
pub enum Log {
    Natural,
    Binary,
    Decimal,
    /// The natural logarithm of one more than its argument.
    OfOnePlus,
}

/// A source of logarithms. It replaces positive numbers in place, in their own precision.
pub trait Logarithms: Sync {
    fn of_doubles(&self, log: Log, values: &mut [f64]) -> Result<()>;
    fn of_singles(&self, log: Log, values: &mut [f32]) -> Result<()>;
}

/// For callers that have no numpy.
pub struct Libm;

impl Logarithms for Libm {
    fn of_doubles(&self, log: Log, values: &mut [f64]) -> Result<()> {
        for value in values {
            *value = libm(log, *value);
        }
        Ok(())
    }

    fn of_singles(&self, log: Log, values: &mut [f32]) -> Result<()> {
        for value in values {
            *value = libm(log, value.widen()) as f32;
        }
        Ok(())
    }
}

fn libm(log: Log, value: f64) -> f64 {
    match log {
        Log::Natural => value.ln(),
        Log::Binary => value.log2(),
        Log::Decimal => value.log10(),
        Log::OfOnePlus => value.ln_1p(),
    }
}

/// The logarithm to one base.
#[derive(Clone, Copy)]
pub struct Logarithm {
    pub source: &'static dyn Logarithms,
    pub base: f64,
}

impl Logarithm {
    /// How many values the source gets at a time, so that they stay in the cache.
    pub(super) const SLICE: usize = 1 << 13;

    /// Every value is one that `precision` can hold, before and after.
    #[allow(clippy::float_cmp)]
    pub(super) fn apply(self, precision: Dtype, values: &mut [f64]) -> Result<()> {
        let exact = [(E, Log::Natural), (2.0, Log::Binary), (10.0, Log::Decimal)];
        let log = exact.into_iter().find_map(|(base, log)| (base == self.base).then_some(log));
        if precision == Dtype::Float32 {
            let mut singles = memory::collect(values.iter().map(|&value| value as f32))?;
            self.source.of_singles(log.unwrap_or(Log::Natural), &mut singles)?;
            values.iter_mut().zip(singles).for_each(|(value, single)| *value = single.into());
        } else {
            self.source.of_doubles(log.unwrap_or(Log::Natural), values)?;
        }
        if log.is_none() {
            let divisor = precision.round(self.base.ln());
            for value in values {
                *value = precision.round(*value / divisor);
            }
        }
        Ok(())
    }
}
