//! Text as the engine reads it: borrowed documents, UTF-8, Unicode's tables and batches of spans.

pub mod batch;
pub mod compact;
pub mod document;
pub mod unicode;
pub mod utf8;
