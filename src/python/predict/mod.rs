//! Predictors.

pub mod pipeline;
pub mod predictor;
