//! Indexes, and the nearest rows of matrices.

pub mod arguments;
mod arrays;
pub mod collection;
pub mod keys;
pub mod nearest;
pub mod searcher;
mod snapshot;
