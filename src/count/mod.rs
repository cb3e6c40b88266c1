//! Counts terms, on many threads: into statistics when fitting, and into rows for a matrix.

pub mod block;
pub mod corpus;
mod counters;
mod counts;
mod fit;
mod grams;
mod hashing;
pub mod ledger;
mod murmur3;
mod packing;
pub mod parts;
pub mod rows;
mod shares;
pub mod statistics;
mod suffixes;
mod transform;
pub mod unknown;
mod worker;

pub use counts::{Counts, Found};
pub use fit::{Fit, Keep};
pub use hashing::Hasher;
pub use shares::{Chunk, Shares};
pub use transform::{Columns, RowCounter, SMALL_CALL, Transform, Vocabulary};
