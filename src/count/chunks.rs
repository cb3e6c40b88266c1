//! Divides one call's documents into chunks for the threads.

use super::rows::RowOffset;
use crate::analyze::Analyzer;
use crate::runtime::job::Job;
use crate::text::document::Document;

/// Enough that the last chunk does not leave the other threads waiting long.
const CHUNKS_PER_WORKER: usize = 16;
/// The least and most work in a chunk. At the most, its rows still fit the L2 cache.
const CHUNK_WORK: (usize, usize) = (1 << 14, 1 << 18);

/// An iterator over the chunks of a batch of documents.
pub struct Chunks<'a> {
    documents: &'a [Document<'a>],
    first_row: usize,
    pub workers: usize,
    /// The work of each worker.
    pub work: usize,
    chunk_size: usize,
    /// A document is cut if its size is above the first of these and at most the second.
    cut_sizes: (usize, usize),
    /// What is left of one that is being cut, and how many parts it has given.
    cut: Option<(Document<'a>, usize)>,
}

/// One thread's task.
pub enum Chunk<'a> {
    Whole {
        first_row: usize,
        documents: &'a [Document<'a>],
    },
    /// Part of a document that is too long for one thread.
    Part {
        row: usize,
        text: Document<'a>,
        nth: usize,
        is_last: bool,
    },
}

impl<'a> Chunk<'a> {
    pub fn offset(&self) -> RowOffset {
        let (Self::Whole { first_row, .. } | Self::Part { row: first_row, .. }) = *self;
        RowOffset { first_row, is_part: matches!(self, Self::Part { .. }) }
    }

    pub fn documents(&self) -> &[Document<'a>] {
        match self {
            Self::Whole { documents, .. } => documents,
            Self::Part { text, .. } => std::slice::from_ref(text),
        }
    }
}

impl<'a> Chunks<'a> {
    /// `may_cut` says that the caller can put the parts of a document together again.
    pub fn new(
        analyzer: &Analyzer,
        documents: &'a [Document<'a>],
        first_row: usize,
        may_cut: bool,
        job: &Job<'_>,
    ) -> Self {
        let size: usize = documents.iter().map(Document::size).sum();
        let work = size * analyzer.work_per_character();
        let longest_cut = if may_cut { analyzer.longest_to_cut_at_spaces() } else { 0 };
        let most_tasks = if longest_cut > 0 { usize::MAX } else { documents.len().max(1) };
        let workers = job.workers_for(work).min(most_tasks);
        let chunk_work = (work / (workers * CHUNKS_PER_WORKER)).clamp(CHUNK_WORK.0, CHUNK_WORK.1);
        Self {
            documents,
            first_row,
            workers,
            work: work / workers,
            chunk_size: chunk_work / analyzer.work_per_character(),
            cut_sizes: (size / workers, longest_cut),
            cut: None,
        }
    }

    fn is_to_be_cut(&self, document: &Document<'_>) -> bool {
        (self.cut_sizes.0 + 1..=self.cut_sizes.1).contains(&document.size())
    }

    fn next_part(&mut self, rest: Document<'a>, nth: usize) -> Chunk<'a> {
        let (row, halves) = (self.first_row, rest.split_at_space(self.cut_sizes.0));
        self.cut = halves.map(|(_, back)| (back, nth + 1));
        self.first_row += usize::from(halves.is_none());
        let text = halves.map_or(rest, |(front, _)| front);
        Chunk::Part { row, text, nth, is_last: halves.is_none() }
    }
}

impl<'a> Iterator for Chunks<'a> {
    type Item = Chunk<'a>;

    fn next(&mut self) -> Option<Chunk<'a>> {
        if let Some((rest, nth)) = self.cut {
            return Some(self.next_part(rest, nth));
        }
        let (first, others) = self.documents.split_first()?;
        if self.is_to_be_cut(first) {
            self.documents = others;
            return Some(self.next_part(*first, 0));
        }
        let mut size = first.size();
        let is_beyond = |document: &Document<'_>| {
            size += document.size();
            size - document.size() >= self.chunk_size || self.is_to_be_cut(document)
        };
        let len = 1 + others.iter().position(is_beyond).unwrap_or(others.len());
        self.first_row += len;
        let documents = self.documents.split_off(..len)?;
        Some(Chunk::Whole { first_row: self.first_row - len, documents })
    }
}
