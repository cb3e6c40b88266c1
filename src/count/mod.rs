//! Counts terms, on many threads: into statistics when fitting, and into rows for a matrix.

pub mod block;
mod chunks;
pub mod corpus;
mod counters;
mod counts;
mod fit;
mod hashing;
mod murmur3;
mod ngrams;
mod packing;
pub mod parts;
pub mod rows;
pub mod statistics;
mod suffixes;
pub mod term_stats;
mod transform;
pub mod unknown;
mod worker;

pub use chunks::{Chunk, Chunks};
pub use counts::{CountedTerms, Counts};
pub use fit::{Fit, FitOutputs};
pub use hashing::Hasher;
pub use transform::{Columns, RowCounter, SMALL_CALL, Transform, Vocabulary};
