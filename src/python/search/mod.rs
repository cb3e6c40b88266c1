//! Indexes, and the nearest rows of matrices.

pub mod arguments;
mod arrays;
pub mod collection;
mod engine;
pub mod fitted;
mod labels;
pub mod nearest;
mod scoring;
mod weighted;
