//! What every stage runs on: threads, cancelling, memory and errors.

pub mod error;
pub mod job;
pub(crate) mod memory;
pub(crate) mod prefetch;
