//! Writes the three arrays of a CSR matrix: once, in parallel, sorted and weighted.

mod block;
pub mod given;
pub mod top;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use block::Block;
use bytemuck::Pod;

use crate::count::parts;
use crate::count::rows::{CountedRows, Entry, Piece, Rows, Survey};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, carve};
use crate::runtime::memory::{self, Grow};
use crate::terms::ABSENT;
use crate::weight::{Scales, Value};

const WORK_PER_ENTRY: usize = 8;
/// Up to this many columns, the idf of most entries is in the cache.
const CACHED_COLUMNS: usize = 1 << 18;

/// A type that scipy takes for indices.
pub trait Index: Pod + Send + Sync {
    fn new(index: usize) -> Self;
    /// A negative index comes out too large for any array.
    fn get(self) -> usize;
}

macro_rules! index {
    ($($type:ty),*) => {$(
        impl Index for $type {
            #[inline(always)]
            fn new(index: usize) -> Self {
                index as Self
            }

            #[inline(always)]
            fn get(self) -> usize {
                self as usize
            }
        }
    )*};
}

index!(i32, i64);

#[derive(Debug, PartialEq)]
pub struct Csr<V, I> {
    pub data: Vec<V>,
    pub indices: Vec<I>,
    pub indptr: Vec<I>,
}

impl<V: Value, I: Index> Csr<V, I> {
    fn drop_zeros(&mut self, job: &Job<'_>) -> Result<()> {
        let (data, indices) = (&mut self.data[..], &mut self.indices[..]);
        let (mut start, mut kept) = (0, 0);
        for ends in self.indptr.chunks_mut(given::ROWS_PER_TASK) {
            job.check()?;
            for end in ends {
                for at in std::mem::replace(&mut start, end.get())..end.get() {
                    let value = data[at];
                    (data[kept], indices[kept]) = (value, indices[at]);
                    kept += usize::from(value.widen() != 0.0);
                }
                *end = I::new(kept);
            }
        }
        self.data.truncate(kept);
        self.indices.truncate(kept);
        Ok(())
    }
}

/// A piece of the matrix. Its rows are freed with the last part that shares them.
struct Part {
    rows: Arc<Rows>,
    piece: Piece,
}

impl Part {
    fn entries(&self) -> &[Entry] {
        &self.rows.entries[self.piece.entries.clone()]
    }

    fn lengths(&self) -> &[u32] {
        &self.rows.lengths[self.piece.lengths.clone()]
    }
}

/// All the rows of a matrix, counted and measured.
pub struct Unsorted {
    parts: Vec<Part>,
    columns: usize,
}

impl Unsorted {
    pub fn new(counted: CountedRows, job: &Job<'_>) -> Result<Self> {
        let CountedRows { by_thread: mut all_rows, columns } = counted;
        parts::join(&mut all_rows, |_| {}, job)?;
        let work = all_rows.iter().map(|rows| rows.entries.len()).sum();
        let is_pruned = all_rows.iter().flat_map(|rows| &rows.columns).any(|c| c.contains(&ABSENT));
        let mut parts = Vec::new();
        for rows in all_rows.into_iter().map(Arc::new) {
            let part = |piece: &Piece| Part { rows: rows.clone(), piece: piece.clone() };
            parts.try_extend(rows.pieces.iter().map(part))?;
        }
        parts.sort_unstable_by_key(|part| part.piece.first_row);
        if is_pruned {
            job.for_each(work, parts.iter_mut(), |(): &mut (), part| {
                if let Some(columns) = &part.rows.columns {
                    part.piece.survey = Survey::of(part.entries(), |id| columns[id as usize]);
                }
                Ok(())
            })?;
        }
        Ok(Self { parts, columns })
    }

    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.lengths().len()).sum()
    }

    pub fn stored(&self) -> usize {
        self.parts.iter().map(|part| part.piece.survey.stored).sum()
    }

    /// What assembly will take.
    pub fn work(&self) -> usize {
        WORK_PER_ENTRY * (self.stored() + self.rows())
    }

    pub fn max_count(&self) -> u32 {
        self.parts.iter().map(|part| part.piece.survey.max_count).max().unwrap_or(0)
    }

    /// `I` must be able to hold [`Self::stored`].
    pub fn assemble<V: Value, I: Index>(
        self,
        scales: Scales<'_>,
        job: &Job<'_>,
    ) -> Result<Csr<V, I>> {
        if scales.idf.columns().is_some_and(|len| len != self.columns) {
            return Err(Error::Invalid("idf_ and the vocabulary differ in length"));
        }
        let (rows, stored, work) = (self.rows(), self.stored(), self.work());
        let mut csr = Csr {
            data: memory::zeroed(stored)?,
            indices: memory::zeroed(stored)?,
            indptr: memory::zeroed(rows + 1)?,
        };

        let mut rest = Room {
            data: &mut csr.data,
            indices: &mut csr.indices,
            row_ends: &mut csr.indptr[1..],
            offset: 0,
        };
        let tasks = self
            .parts
            .into_iter()
            .map(|part| (rest.carve(part.lengths().len(), part.piece.survey.stored), part));
        let has_zeros = AtomicBool::new(false);
        job.for_each(work, tasks, |block: &mut Block, (mut room, part)| {
            let (mut entries, mut lengths) = (part.entries(), part.lengths());
            while !lengths.is_empty() {
                let document_lengths = document_lengths(entries, lengths);
                match &part.rows.columns {
                    Some(columns) => {
                        let column_of = |id| columns[id as usize];
                        block.load(&mut entries, &mut lengths, self.columns, column_of)?;
                    }
                    None => block.load(&mut entries, &mut lengths, self.columns, |id| id)?,
                }
                if self.columns > CACHED_COLUMNS {
                    scales.idf.prefetch(block.columns());
                }
                if !part.rows.are_sorted {
                    block.sort(job)?;
                }
                if block.write(document_lengths, scales, &mut room)? {
                    has_zeros.store(true, Relaxed);
                }
            }
            Ok(())
        })?;
        if has_zeros.into_inner() {
            csr.drop_zeros(job)?;
        }
        Ok(csr)
    }
}

/// How many terms each row's document has, with a column or without.
fn document_lengths(mut entries: &[Entry], lengths: &[u32]) -> impl Iterator<Item = i32> {
    let rows = lengths.iter().filter_map(move |&len| entries.split_off(..len as usize));
    rows.map(|row| row.iter().map(|entry| entry.count).sum())
}

/// The stretch of the output that belongs to some rows.
struct Room<'a, V, I> {
    data: &'a mut [V],
    indices: &'a mut [I],
    row_ends: &'a mut [I],
    /// How many entries of the matrix come before it.
    offset: usize,
}

impl<V, I> Room<'_, V, I> {
    fn carve(&mut self, rows: usize, stored: usize) -> Self {
        self.offset += stored;
        Self {
            data: carve(&mut self.data, stored),
            indices: carve(&mut self.indices, stored),
            row_ends: carve(&mut self.row_ends, rows),
            offset: self.offset - stored,
        }
    }
}
