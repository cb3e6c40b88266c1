//! Counts terms, on many threads: into statistics when fitting, and into rows for a matrix.

mod counters;
mod counts;
mod fit;
pub mod grams;
mod hashing;
pub mod ledger;
mod murmur3;
pub mod rows;
pub mod statistics;
mod transform;
mod worker;

pub use counts::{Counts, Found};
pub use fit::{Fit, Keep};
pub use hashing::Hasher;
pub use transform::{Columns, Transform};

use crate::analyze::Analyzer;
use crate::runtime::job::Job;
use crate::text::document::Document;

/// Enough that the last chunk does not leave the other threads waiting long.
const CHUNKS_PER_WORKER: usize = 16;
const CHUNK_SIZES: (usize, usize) = (1 << 12, 1 << 17);

/// One call's documents, and how they are shared among threads.
struct Shares<'a> {
    documents: &'a [Document<'a>],
    first_row: usize,
    workers: usize,
    /// Each worker's.
    work: usize,
    chunk_size: usize,
}

impl<'a> Shares<'a> {
    fn new(
        analyzer: &Analyzer,
        documents: &'a [Document<'a>],
        first_row: usize,
        job: &Job<'_>,
    ) -> Self {
        let size: usize = documents.iter().map(Document::size).sum();
        let work = size * analyzer.work_per_character();
        let workers = job.workers_for(work).min(documents.len()).max(1);
        let chunk_size = (size / (workers * CHUNKS_PER_WORKER)).clamp(CHUNK_SIZES.0, CHUNK_SIZES.1);
        Self { documents, first_row, workers, work: work / workers, chunk_size }
    }
}

/// Runs of neighbouring documents, each with the row of its first.
impl<'a> Iterator for Shares<'a> {
    type Item = (usize, &'a [Document<'a>]);

    fn next(&mut self) -> Option<Self::Item> {
        let mut size = 0;
        let last = self.documents.iter().position(|document| {
            size += document.size();
            size >= self.chunk_size
        });
        let len = last.map_or(self.documents.len(), |last| last + 1);
        let chunk = self.documents.split_off(..len).filter(|chunk| !chunk.is_empty())?;
        self.first_row += len;
        Some((self.first_row - len, chunk))
    }
}
