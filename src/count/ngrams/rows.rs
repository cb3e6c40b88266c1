//! Scatters the occurrences of the selected n-grams into rows, column by column, so that rows come
//! out sorted.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::{LANES, Ngram, SortedNgrams};
use crate::count::packing::Packing;
use crate::count::rows::{CountedRows, Piece, RowOffset, Rows};
use crate::runtime::error::Result;
use crate::runtime::job::{ITEMS_PER_TASK, Job};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};
use crate::simd::vectorized;

const WORK_PER_OCCURRENCE: usize = 5;
const BATCH_LEN: usize = 1024;
const PIECE_LEN: usize = 1 << 15;

/// One thread's write position in a row.
#[derive(Clone, Copy, Zeroable)]
struct Cursor {
    /// One more than the last column.
    after_column: u32,
    count: i32,
    end: u32,
}

impl Cursor {
    #[inline]
    fn advance(&mut self, after_column: u32) -> Self {
        let is_new = self.after_column != after_column;
        let count = select_unpredictable(is_new, 0, self.count) + 1;
        *self = Self { after_column, count, end: self.end + u32::from(is_new) };
        *self
    }
}

/// The consecutive columns that one thread writes.
struct ColumnRange<'a> {
    first_column: u32,
    ids: &'a [u32],
}

impl SortedNgrams {
    pub(in crate::count) fn into_rows(
        mut self,
        selected: &[u32],
        job: &Job<'_>,
    ) -> Result<CountedRows> {
        // Memory peaks here, and the terms' text is no longer needed.
        self.corpus.ranks = Vec::new();
        let (ranges, work) = self.split_columns(selected, job)?;
        let mut cursors = job.map(work, ranges.iter(), |range| {
            let mut cursors: Vec<Cursor> = memory::zeroed(self.corpus.documents)?;
            self.for_each_occurrence(range, job, |batch| {
                for &(row, after_column) in batch {
                    cursors[row as usize].advance(after_column);
                }
                Ok(())
            })?;
            Ok(cursors)
        })?;

        let packing = Packing::new(selected.len());
        let (mut segment, mut pieces) = self.lay_out(&mut cursors, packing, job)?;

        let slots = memory::as_atomics::<_, 1>(&mut segment);
        let large = job.map(work, ranges.iter().zip(cursors), |(range, mut cursors)| {
            let (cursors, mut large) = (&mut cursors[..], Vec::<(u32, i32)>::new());
            self.for_each_occurrence(range, job, |batch| {
                for (nth, &(row, after_column)) in batch.iter().enumerate() {
                    if let Some(&(later, _)) = batch.get(nth + LOOKAHEAD) {
                        prefetch(slots, cursors[later as usize].end as usize);
                    }
                    let Cursor { count, end, .. } = cursors[row as usize].advance(after_column);
                    slots[end as usize - 1][0]
                        .store(packing.pack(after_column - 1, count), Relaxed);
                    if count > packing.most() {
                        large.pop_if(|last| last.0 == end - 1);
                        large.try_push((end - 1, count))?;
                    }
                }
                Ok(())
            })?;
            Ok(large)
        })?;
        record_counts(&mut pieces, &segment, large, job)?;
        let rows = Rows { segments: vec![segment], pieces, columns: None };
        Ok(CountedRows { by_thread: vec![rows], columns: selected.len() })
    }

    /// Allocates the segment and its pieces, without entries. Each cursor has measured its part of
    /// a row, and is moved to the start of that part.
    fn lay_out(
        &self,
        cursors: &mut [Vec<Cursor>],
        packing: Packing,
        job: &Job<'_>,
    ) -> Result<(Vec<u32>, Vec<Piece>)> {
        let documents = self.corpus.documents;
        let entries: usize = cursors.iter().flatten().map(|cursor| cursor.end as usize).sum();
        let mut segment: Vec<u32> = memory::zeroed(2 * documents + entries)?;
        let (mut pieces, mut first_row, mut start) = (Vec::new(), 0, 0);
        while first_row < documents {
            job.check()?;
            let (mut rows, mut entries) = (0, 0);
            while first_row + rows < documents && rows + entries < PIECE_LEN {
                entries +=
                    cursors.iter().map(|of| of[first_row + rows].end as usize).sum::<usize>();
                rows += 1;
            }
            let (first_entry, mut end) = ((start + 2 * rows) as u32, 0);
            for (nth, row) in (first_row..first_row + rows).enumerate() {
                for cursors in &mut *cursors {
                    let at_start = Cursor { end: first_entry + end, ..Cursor::zeroed() };
                    end += std::mem::replace(&mut cursors[row], at_start).end;
                }
                segment[start + nth] = end;
                segment[start + rows + nth] = self.length_of(row) as u32;
            }
            pieces.try_push(Piece {
                offset: RowOffset { first_row, is_part: false },
                segment: 0,
                start,
                rows,
                entries,
                packing,
                large: Vec::new(),
                max_count: 0,
                is_sorted: true,
            })?;
            (first_row, start) = (first_row + rows, start + 2 * rows + entries);
        }
        Ok((segment, pieces))
    }

    /// Splits the columns into ranges with about equal occurrences. Also returns the total work.
    fn split_columns<'a>(
        &self,
        selected: &'a [u32],
        job: &Job<'_>,
    ) -> Result<(Vec<ColumnRange<'a>>, usize)> {
        let occurrences_in =
            |ids: &[u32]| Ok(ids.iter().map(|&id| self.get(id).total as usize).sum());
        let sizes: Vec<usize> =
            job.map(2 * selected.len(), selected.chunks(ITEMS_PER_TASK), occurrences_in)?;
        let occurrences: usize = sizes.iter().sum();
        // Each range has a cursor for every row, which must be worth its memory.
        let least = (occurrences / job.workers_for(WORK_PER_OCCURRENCE * occurrences))
            .max(self.corpus.documents);
        let (mut ranges, mut start, mut size) = (Vec::new(), 0, 0);
        for (nth, more) in (1..).zip(&sizes) {
            size += more;
            if size >= least || nth == sizes.len() {
                let end = selected.len().min(nth * ITEMS_PER_TASK);
                ranges.try_push(ColumnRange {
                    first_column: start as u32,
                    ids: &selected[start..end],
                })?;
                (start, size) = (end, 0);
            }
        }
        Ok((ranges, WORK_PER_OCCURRENCE * occurrences))
    }

    /// Gives `take` each occurrence's row and its column plus one, a batch at a time.
    #[inline]
    fn for_each_occurrence(
        &self,
        range: &ColumnRange<'_>,
        job: &Job<'_>,
        mut take: impl FnMut(&[(u32, u32)]) -> Result<()>,
    ) -> Result<()> {
        let (mut batch, mut len) = ([(0, 0); BATCH_LEN + LANES], 0);
        for (after_column, &id) in (range.first_column + 1..).zip(range.ids) {
            let Ngram { start, total, .. } = self.get(id);
            let (mut start, end) = (start as usize, (start + total) as usize);
            // Most n-grams occur rarely. Copying a fixed number avoids a branch misprediction.
            loop {
                for (pair, occurrence) in
                    batch[len..][..LANES].iter_mut().zip(&self.occurrences[start..][..LANES])
                {
                    *pair = (occurrence.row, after_column);
                }
                len += LANES.min(end - start);
                if len >= BATCH_LEN {
                    job.check()?;
                    take(&batch[..std::mem::take(&mut len)])?;
                }
                start += LANES;
                if start >= end {
                    break;
                }
            }
        }
        take(&batch[..len])
    }
}

/// Records in each piece its greatest count, and the counts too large to pack.
fn record_counts(
    pieces: &mut [Piece],
    segment: &[u32],
    by_share: Vec<Vec<(u32, i32)>>,
    job: &Job<'_>,
) -> Result<()> {
    let mut large = Vec::new();
    by_share.into_iter().try_for_each(|more| large.try_append(&more))?;
    // An entry is listed again each time that its count grows after another's.
    job.sort_by_key(&mut large, |&(at, count)| (at, -count))?;
    large.dedup_by_key(|&mut (at, _)| at);
    job.for_each(segment.len() / 2, pieces.iter_mut(), |(): &mut (), piece| {
        let (start, end) = (piece.start + 2 * piece.rows, piece.start + piece.size());
        let before = |limit| large.partition_point(|&(at, _)| (at as usize) < limit);
        let own = &large[before(start)..before(end)];
        piece.large = memory::collect(own.iter().map(|&(at, count)| (at - start as u32, count)))?;
        let (packing, items) = (piece.packing, &segment[start..end]);
        let most = vectorized!(items.iter().fold(0, |most, &item| packing.count(item).max(most)));
        piece.max_count = own.iter().fold(most, |most, &(_, count)| count.max(most)) as u32;
        Ok(())
    })
}
