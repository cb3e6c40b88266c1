//! Writes the three arrays of a CSR matrix: once, in parallel, sorted and weighted.

pub mod borrowed;
pub mod top;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

use crate::count::block::Block;
use crate::count::parts;
use crate::count::rows::{CountedRows, Piece, Rows};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, take_front};
use crate::runtime::memory::{self, BufferCache, Grow, MakeRoom};
use crate::terms::ABSENT;
use crate::weight::{Value, Weigher};

const WORK_PER_ENTRY: usize = 4;
/// A matrix of at most this size reuses the buffers of the last one.
const SMALL: usize = 1 << 13;
/// Up to this many columns, the idf of most entries is in the cache.
const CACHED_COLUMNS: usize = 1 << 15;

static CACHED_BUFFERS: BufferCache<Writer> = BufferCache::none();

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

/// The arrays of a sparse matrix, named as in scipy.
#[derive(Debug, PartialEq)]
pub struct Csr<V, I> {
    pub data: Vec<V>,
    pub indices: Vec<I>,
    pub indptr: Vec<I>,
}

impl<V: Value, I: Index> Csr<V, I> {
    pub fn empty() -> Self {
        Self { data: Vec::new(), indices: Vec::new(), indptr: vec![I::new(0)] }
    }

    pub fn drop_zeros(&mut self, job: &Job<'_>) -> Result<()> {
        let (data, indices) = (&mut self.data[..], &mut self.indices[..]);
        let (mut start, mut kept) = (0, 0);
        for ends in self.indptr.chunks_mut(borrowed::ROWS_PER_TASK) {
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

impl<V: Value> Csr<V, i32> {
    /// Puts the other's rows after its own.
    pub fn append(&mut self, other: Self) -> Result<()> {
        if self.indptr.len() == 1 {
            *self = other;
            return Ok(());
        }
        let (before, ends) = (self.data.len(), &other.indptr[1..]);
        if (before + other.data.len()).max(self.indptr.len() - 1 + ends.len()) > i32::MAX as usize {
            return Err(Error::Invalid(
                "the matrix would have more than 2**31 - 1 rows or entries",
            ));
        }
        self.data.try_append(&other.data)?;
        self.indices.try_append(&other.indices)?;
        self.indptr.try_extend(ends.iter().map(|end| before as i32 + end))
    }
}

/// A piece of the matrix. Its segment is freed with the last part that shares it.
struct Part {
    piece: Piece,
    segment: Arc<Vec<u32>>,
    columns: Option<Arc<Vec<u32>>>,
    /// How many of its entries have a column.
    stored: usize,
}

/// Counted rows whose sizes are known, ready to be written as a CSR matrix.
pub struct CsrBuilder {
    parts: Vec<Part>,
    columns: usize,
}

impl CsrBuilder {
    pub fn new(counted: CountedRows, job: &Job<'_>) -> Result<Self> {
        let CountedRows { by_thread: mut all_rows, columns } = counted;
        parts::join(&mut all_rows, |_| {}, job)?;
        let is_pruned = all_rows.iter().flat_map(|rows| &rows.columns).any(|c| c.contains(&ABSENT));
        let mut parts = Vec::new();
        for Rows { mut segments, pieces, columns } in all_rows {
            let (columns, mut shared) = (columns.map(Arc::new), None);
            parts.make_room(pieces.len())?;
            for piece in pieces {
                // The pieces of a segment come together, and the first takes it.
                let numbers = std::mem::take(&mut segments[piece.segment]);
                let kept = shared.filter(|_| numbers.is_empty());
                let segment =
                    memory::unless_exhausted(|| kept.unwrap_or_else(|| Arc::new(numbers)))?;
                shared = Some(segment.clone());
                parts.push(Part {
                    stored: piece.entries,
                    piece,
                    segment,
                    columns: columns.clone(),
                });
            }
        }
        parts.sort_unstable_by_key(|part| part.piece.offset.first_row);
        if is_pruned {
            let work = parts.iter().map(|part| part.stored).sum();
            job.for_each(work, parts.iter_mut(), |(): &mut (), part| {
                if let Some(columns) = &part.columns {
                    (part.stored, part.piece.max_count) =
                        part.piece.measure_kept(&part.segment, columns);
                }
                Ok(())
            })?;
        }
        Ok(Self { parts, columns })
    }

    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.piece.rows).sum()
    }

    /// The number of stored entries: scipy's `nnz`.
    pub fn stored(&self) -> usize {
        self.parts.iter().map(|part| part.stored).sum()
    }

    /// The estimated cost of [`Self::assemble`].
    pub fn work(&self) -> usize {
        WORK_PER_ENTRY * (self.stored() + self.rows())
    }

    pub fn max_count(&self) -> u32 {
        self.parts.iter().map(|part| part.piece.max_count).max().unwrap_or(0)
    }

    /// Sorts, weights and writes the rows. `I` must be able to hold [`Self::stored`].
    pub fn assemble<V: Value, I: Index>(
        self,
        weigher: Weigher<'_>,
        job: &Job<'_>,
    ) -> Result<Csr<V, I>> {
        if weigher.idf.columns().is_some_and(|len| len != self.columns) {
            return Err(Error::Invalid("idf_ and the vocabulary differ in length"));
        }
        let (rows, stored, work) = (self.rows(), self.stored(), self.work());
        let mut csr = Csr {
            data: memory::zeroed(stored)?,
            indices: memory::zeroed(stored)?,
            indptr: memory::zeroed(rows + 1)?,
        };

        let mut rest = OutputSlices {
            data: &mut csr.data,
            indices: &mut csr.indices,
            row_ends: &mut csr.indptr[1..],
            offset: 0,
        };
        let is_small = self.parts.iter().map(|part| part.piece.size()).sum::<usize>() <= SMALL;
        let tasks = self
            .parts
            .into_iter()
            .map(|part| (rest.take_front(part.piece.rows, part.stored), part));
        let has_zeros = AtomicBool::new(false);
        let write = |writer: &mut Writer, (output, part)| {
            let wrote_zero = writer.write(&part, self.columns, weigher, output, job)?;
            has_zeros.fetch_or(wrote_zero, Relaxed);
            Ok(())
        };
        if is_small {
            let mut writer = CACHED_BUFFERS.take();
            job.run(std::slice::from_mut(&mut *writer), tasks, write)?;
            CACHED_BUFFERS.put(writer);
        } else {
            job.for_each(work, tasks, write)?;
        }
        if has_zeros.into_inner() {
            csr.drop_zeros(job)?;
        }
        Ok(csr)
    }
}

/// One thread's buffers.
#[derive(Default)]
struct Writer {
    block: Block,
    divisors: Vec<f64>,
}

impl Writer {
    /// Returns whether it wrote a zero that is to be dropped.
    fn write<V: Value, I: Index>(
        &mut self,
        Part { piece, segment, columns, .. }: &Part,
        width: usize,
        weigher: Weigher<'_>,
        mut rest: OutputSlices<'_, V, I>,
        job: &Job<'_>,
    ) -> Result<bool> {
        let (block, mut rows, mut has_zeros) = (&mut self.block, 0..0, false);
        while rows.end < piece.rows {
            rows = piece.block_from(segment, rows.end);
            piece.unpack(segment, rows.clone(), block)?;
            columns.as_ref().map_or(Ok(()), |columns| block.map_to_columns(columns))?;
            if width > CACHED_COLUMNS {
                weigher.idf.prefetch(block.ids().iter().map(|&column| column as usize));
            }
            if columns.is_some() || !piece.is_sorted {
                block.sort(width, job)?;
            }

            let output = rest.take_front(rows.len(), block.ids().len());
            for (index, &column) in output.indices.iter_mut().zip(block.ids()) {
                *index = I::new(column as usize);
            }
            for (row_end, &end) in output.row_ends.iter_mut().zip(block.ends()) {
                *row_end = I::new(output.offset + end as usize);
            }
            weigher.weigh(block.counted(), output.data, &mut self.divisors)?;
            has_zeros |= weigher.drop_zeros
                && output.data.iter().fold(false, |any, value| any | (value.widen() == 0.0));
        }
        Ok(has_zeros)
    }
}

/// The slices of the output arrays that belong to some rows.
struct OutputSlices<'a, V, I> {
    data: &'a mut [V],
    indices: &'a mut [I],
    row_ends: &'a mut [I],
    /// How many entries of the matrix come before it.
    offset: usize,
}

impl<V, I> OutputSlices<'_, V, I> {
    fn take_front(&mut self, rows: usize, stored: usize) -> Self {
        self.offset += stored;
        Self {
            data: take_front(&mut self.data, stored),
            indices: take_front(&mut self.indices, stored),
            row_ends: take_front(&mut self.row_ends, rows),
            offset: self.offset - stored,
        }
    }
}
