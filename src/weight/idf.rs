//! The formulas of inverse document frequency.

use super::{Dtype, Log, Logarithm, Value};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// An idf formula, for `n` documents of which `df` have the term.
#[derive(Debug, Clone, Copy)]
pub enum IdfFormula {
    /// `log((1 + n) / (1 + df)) + 1`
    Smooth,
    /// `log(n / df) + 1`
    Unsmoothed,
    /// `log(n / df)`
    Plain,
    /// `log(n / (1 + df))`
    Shifted,
    /// `max(0, log((n - df) / df))`
    Probabilistic,
    /// `ln(1 + (n - df + 0.5) / (df + 0.5))`
    Lucene,
    /// `max(0, log((n - df + 0.5) / (df + 0.5)))`
    Robertson,
}

impl IdfFormula {
    /// The idf for each df. Where a formula divides by a df of zero, it is infinite.
    pub fn compute<V: Value>(
        self,
        df: &[u32],
        documents: usize,
        log: Logarithm,
        job: &Job<'_>,
    ) -> Result<Vec<V>> {
        // Most terms share their df with many others.
        let different = df.iter().copied().max().unwrap_or(0).saturating_add(1);
        if df.len() <= different as usize {
            return self.compute_each(df, documents, log, job);
        }
        let every_df = memory::collect(0..different)?;
        let by_df: Vec<V> = self.compute_each(&every_df, documents, log, job)?;
        job.gather(df, |df| by_df[df as usize])
    }

    fn compute_each<V: Value>(
        self,
        df: &[u32],
        documents: usize,
        log: Logarithm,
        job: &Job<'_>,
    ) -> Result<Vec<V>> {
        // scikit-learn computes its two formulas in the matrix's type.
        let is_sklearns = matches!(self, Self::Smooth | Self::Unsmoothed);
        let precision = if is_sklearns { V::DTYPE } else { Dtype::Float64 };
        let mut idf: Vec<V> = memory::zeroed(df.len())?;
        for (df, idf) in df.chunks(Logarithm::SLICE).zip(idf.chunks_mut(Logarithm::SLICE)) {
            job.check()?;
            let argument = |&df: &u32| self.argument(df.into(), documents as f64, precision);
            let mut values = memory::collect(df.iter().map(argument))?;
            match self {
                Self::Lucene => log.source.of_doubles(Log::OfOnePlus, &mut values)?,
                _ => log.apply(precision, &mut values)?,
            }
            for (idf, value) in idf.iter_mut().zip(values) {
                *idf = V::round(if is_sklearns { value + 1.0 } else { value });
            }
        }
        Ok(idf)
    }

    /// What the logarithm is taken of.
    fn argument(self, df: f64, n: f64, precision: Dtype) -> f64 {
        let round = |value| precision.round(value);
        match self {
            Self::Smooth => round(round(n + 1.0) / round(round(df) + 1.0)),
            Self::Unsmoothed | Self::Plain => round(round(n) / round(df)),
            Self::Shifted => n / (1.0 + df),
            Self::Probabilistic => ((n - df) / df).max(1.0),
            Self::Lucene => (n - df + 0.5) / (df + 0.5),
            Self::Robertson => ((n - df + 0.5) / (df + 0.5)).max(1.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::weight::Libm;

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn looking_up_by_df_gives_what_each_term_would_get_alone(
            df in prop::collection::vec(0..=20_u32, 0..60),
            formula in prop::sample::select(&[IdfFormula::Smooth, IdfFormula::Plain, IdfFormula::Lucene][..]),
        ) {
            let (log, job) = (Logarithm { source: &Libm, base: 3.0 }, &Job::uninterrupted(1));
            prop_assert_eq!(formula.compute::<f32>(&df, 20, log, job)?, formula.compute_each::<f32>(&df, 20, log, job)?);
        }
    }
}
