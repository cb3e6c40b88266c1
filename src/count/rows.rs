//! Rows of counts as they are first made: mostly unsorted, and in the ids of the thread that made them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::terms::ABSENT;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub id: u32,
    /// Negative only after hashing with signs.
    pub count: i32,
}

/// What must be known of some entries before they can be written. Those without a column are left out.
#[derive(Debug, Clone, Copy)]
pub struct Survey {
    pub stored: usize,
    pub max_count: u32,
}

impl Survey {
    #[inline]
    pub fn of(entries: &[Entry], column_of: impl Fn(u32) -> u32) -> Self {
        let (stored, max_count) = entries.iter().fold((0, 0), |(stored, max_count), entry| {
            let has_column = column_of(entry.id) != ABSENT;
            let size = if has_column { entry.count.wrapping_abs() } else { 0 };
            (stored + usize::from(has_column), max_count.max(size))
        });
        Self { stored, max_count: max_count as u32 }
    }
}

/// Neighbouring rows of the matrix, and where a [`Rows`] has them.
#[derive(Debug, Clone)]
pub struct Piece {
    pub first_row: usize,
    pub lengths: Range<usize>,
    pub entries: Range<usize>,
    /// Taken while the entries are in the cache, and so before any term is pruned.
    pub survey: Survey,
    /// Whether it is only a part of one row, yet to be joined with the others.
    pub is_part: bool,
}

/// All the rows of a matrix, as the threads left them.
pub struct CountedRows {
    pub by_thread: Vec<Rows>,
    pub columns: usize,
}

impl CountedRows {
    /// How many entries and rows there are, before any pruning.
    pub fn size(&self) -> usize {
        self.by_thread.iter().map(|rows| rows.entries.len() + rows.lengths.len()).sum()
    }
}

#[derive(Default)]
pub struct Rows {
    pub entries: Vec<Entry>,
    /// How many entries each row has.
    pub lengths: Vec<u32>,
    pub pieces: Vec<Piece>,
    /// The column of each id, or `ABSENT` if it has none. Without this, ids are columns.
    pub columns: Option<Vec<u32>>,
    /// Whether the columns of each row rise already.
    pub are_sorted: bool,
}

impl Rows {
    /// Declares the rows added since the last piece to be the matrix's from `first_row` on.
    pub fn close_piece(&mut self, first_row: usize, is_part: bool) -> Result<()> {
        let (lengths, entries) =
            self.pieces.last().map_or((0, 0), |last| (last.lengths.end, last.entries.end));
        let survey = Survey::of(&self.entries[entries..], |id| id);
        let (lengths, entries) = (lengths..self.lengths.len(), entries..self.entries.len());
        self.pieces.try_push(Piece { first_row, lengths, entries, survey, is_part })
    }

    #[inline]
    pub fn push(&mut self, row: impl ExactSizeIterator<Item = Entry>) -> Result<()> {
        self.lengths.try_push(row.len() as u32)?;
        self.entries.try_extend(row)
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.lengths.clear();
    }
}
