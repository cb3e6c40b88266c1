//! The engine of rapidtfidf. A [`model::Model`] turns documents into rows:
//!
//! [`text`] → [`analyze`] → [`count`] → ([`vocabulary`], in a fit) → [`matrix`], by a [`weight`]
//!
//! A module uses only those declared after it. No result depends on the number of threads, the
//! batching of the input, the hash seed or the instruction set.

#[cfg(feature = "python")]
mod python;

pub mod output;

pub mod records;

pub mod storage;

pub mod index;

pub mod search;

pub mod predict;

pub mod model;

pub mod matrix;

pub mod vocabulary;

pub mod count;

pub mod weight;

pub mod analyze;

pub mod terms;

pub mod text;

pub mod simd;

pub mod runtime;

#[cfg(test)]
mod seeded;
