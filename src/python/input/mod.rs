//! Reading Python's objects: documents, strings, numpy arrays and Arrow columns.

pub mod arrays;
pub mod arrow;
pub mod batch;
pub mod documents;
pub mod iterables;
pub mod non_string;
pub mod reader;
pub mod strings;
pub mod texts;
