//! Fitting a model, and turning documents into rows with it.

pub mod counts;
pub mod dtypes;
pub mod fit;
pub mod idf;
pub mod keywords;
pub mod logarithms;
pub mod matrices;
pub mod selection;
pub mod statistics;
pub mod stats;
pub mod terms;
pub mod transform;
pub mod weighting;
