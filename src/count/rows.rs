//! Counted rows that wait to be assembled into a matrix: packed, and in their thread's own term
//! ids.

use std::ops::Range;

use super::block::{Block, row_at};
use super::packing::Packing;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, Grow, LARGE_BLOCK};
use crate::terms::ABSENT;

/// A block takes rows until it has this many entries, or this many rows.
pub(super) const BLOCK_LEN: usize = 2048;

/// The first few pieces have a segment each. Later ones share large segments, which are quicker to
/// get from the system and go back to it as soon as their rows are written.
const SMALL_SEGMENTS: usize = 16;
const SMALL_SEGMENTS_LEN: usize = 1 << 16;

/// All the rows of a matrix, as the threads left them.
pub struct CountedRows {
    pub by_thread: Vec<Rows>,
    pub columns: usize,
}

impl CountedRows {
    /// How many entries and rows there are, before any pruning.
    pub fn size(&self) -> usize {
        let pieces = self.by_thread.iter().flat_map(|rows| &rows.pieces);
        pieces.map(|piece| piece.entries + piece.rows).sum()
    }
}

/// One thread's rows.
#[derive(Default)]
pub struct Rows {
    /// The buffers in which the pieces lie.
    pub segments: Vec<Vec<u32>>,
    pub pieces: Vec<Piece>,
    /// The column of each id, or `ABSENT` if it has none. Without this, ids are columns.
    pub columns: Option<Vec<u32>>,
}

/// Where some consecutive rows belong in the matrix.
#[derive(Clone, Copy)]
pub struct RowOffset {
    pub first_row: usize,
    /// Whether they are only a part of one row, yet to be joined with the others.
    pub is_part: bool,
}

/// Consecutive rows in a segment: their ends, then their sizes, and then their packed entries.
pub struct Piece {
    pub offset: RowOffset,
    pub segment: usize,
    pub start: usize,
    pub rows: usize,
    pub entries: usize,
    pub packing: Packing,
    /// The position and value of each count too large to pack, by position.
    pub large: Vec<(u32, i32)>,
    pub max_count: u32,
    /// Whether the ids of each row are sorted already.
    pub is_sorted: bool,
}

impl Rows {
    /// Packs and appends the block's rows, whose ids are below the limit.
    pub fn push(
        &mut self,
        block: &Block,
        offset: RowOffset,
        id_limit: usize,
        is_sorted: bool,
    ) -> Result<()> {
        let (rows, entries, packing) = (block.ends.len(), block.len, Packing::new(id_limit));
        let segment = self.segment_with_room(2 * rows + entries)?;
        let (numbers, counts) = (&mut self.segments[segment], block.counts());
        let start = numbers.len();
        numbers.extend_from_slice(&block.ends);
        numbers.extend_from_slice(&block.sizes);
        numbers.resize(start + 2 * rows + entries, 0);
        let packed = packing.pack_all(block.ids(), counts, &mut numbers[start + 2 * rows..]);
        let (mut large, max_count) = (Vec::new(), packed.max_count);
        packed.misfits(counts).try_for_each(|at| large.try_push((at as u32, counts[at])))?;
        let piece =
            Piece { offset, segment, start, rows, entries, packing, large, max_count, is_sorted };
        self.pieces.try_push(piece)
    }

    fn segment_with_room(&mut self, len: usize) -> Result<usize> {
        if self.segments.last().is_none_or(|last| last.capacity() - last.len() < len) {
            let first_few = self.segments.iter().take(SMALL_SEGMENTS);
            let is_small = first_few.map(Vec::len).sum::<usize>() < SMALL_SEGMENTS_LEN;
            let capacity = if is_small { len } else { len.max(LARGE_BLOCK / 4) };
            self.segments.try_push(memory::with_capacity(capacity)?)?;
        }
        Ok(self.segments.len() - 1)
    }
}

impl Piece {
    /// How many numbers it takes in its segment.
    pub fn size(&self) -> usize {
        2 * self.rows + self.entries
    }

    /// The ends, sizes and entries.
    #[inline]
    fn arrays<'s>(&self, segment: &'s [u32]) -> [&'s [u32]; 3] {
        let (ends, rest) = segment[self.start..][..self.size()].split_at(self.rows);
        let (sizes, items) = rest.split_at(self.rows);
        [ends, sizes, items]
    }

    /// As many rows as make a block, from `first` on.
    #[inline]
    pub fn block_from(&self, segment: &[u32], first: usize) -> Range<usize> {
        let [ends, ..] = self.arrays(segment);
        let limit = row_at(ends, first).start + BLOCK_LEN;
        let most = &ends[first..self.rows.min(first + BLOCK_LEN)];
        first..first + most.partition_point(|&end| end as usize <= limit).max(1)
    }

    /// Replaces what the block holds by these rows, of which there must be some.
    pub fn unpack(&self, segment: &[u32], rows: Range<usize>, block: &mut Block) -> Result<()> {
        let [ends, sizes, items] = self.arrays(segment);
        let (start, end) = (row_at(ends, rows.start).start, ends[rows.end - 1] as usize);
        block.clear();
        block.reserve(end - start, rows.len())?;
        block.len = end - start;
        block.ends.extend(ends[rows.clone()].iter().map(|end| end - start as u32));
        block.sizes.extend_from_slice(&sizes[rows]);
        self.packing.unpack_all(&items[start..end], &mut block.ids, &mut block.counts);
        let large = &self.large[self.large.partition_point(|&(at, _)| (at as usize) < start)..];
        for &(at, count) in large.iter().take_while(|&&(at, _)| (at as usize) < end) {
            block.counts[at as usize - start] = count;
        }
        Ok(())
    }

    /// How many entries survive pruning, and the greatest count among them. Counts must be
    /// positive.
    pub fn measure_kept(&self, segment: &[u32], columns: &[u32]) -> (usize, u32) {
        let [.., items] = self.arrays(segment);
        let has_column = |item| columns[self.packing.id(item) as usize] != ABSENT;
        // What is left of a large count is less than that count.
        let (stored, max_count) = items.iter().fold((0, 0), |(stored, max_count), &item| {
            let kept = i32::from(has_column(item));
            (stored + kept as usize, max_count.max(kept * self.packing.count(item)))
        });
        let large = self.large.iter().filter(|&&(at, _)| has_column(items[at as usize]));
        (stored, large.fold(max_count, |most, &(_, count)| most.max(count)) as u32)
    }
}
