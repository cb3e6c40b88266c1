//! Text as the engine reads it: borrowed documents, UTF-8, Unicode's tables and batches of spans.

pub mod batch;
pub mod document;
pub mod sieve;
pub mod unicode;
pub mod utf8;
