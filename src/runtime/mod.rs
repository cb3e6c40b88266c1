//! What every stage runs on: threads, cancellation, fork safety, memory and errors.

pub mod emergency;
pub mod error;
pub mod fork;
pub mod job;
pub mod memory;
pub(crate) mod prefetch;
pub mod realloc;
