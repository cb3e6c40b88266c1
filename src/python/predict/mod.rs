//! The bindings of `Predictor`.

pub mod pipeline;
pub mod predictor;
