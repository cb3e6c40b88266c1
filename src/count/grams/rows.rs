//! Deals the places of the chosen n-grams into rows, a column after another, so that rows come sorted.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::{FEW, Gram, Grams};
use crate::count::rows::{CountedRows, Entry, Piece, Rows, Survey};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, SLICE, carve};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};
use crate::terms::ABSENT;

const WORK_PER_PLACE: usize = 5;
const BATCH_LEN: usize = 1024;
const PIECE_LEN: usize = 1 << 15;

/// What one thread has so far made of a row.
#[derive(Clone, Copy, Zeroable)]
struct Cursor {
    /// One more than the last column.
    after_column: u32,
    count: u32,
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

/// The neighbouring columns that one thread deals.
struct Share<'a> {
    first_column: u32,
    ids: &'a [u32],
}

impl Grams {
    pub(in crate::count) fn into_rows(self, chosen: &[u32], job: &Job<'_>) -> Result<CountedRows> {
        let (shares, work) = self.share_out(chosen, job)?;
        let mut cursors = job.map(work, shares.iter(), |share| {
            let mut cursors: Vec<Cursor> = memory::zeroed(self.corpus.documents)?;
            self.deal(share, job, |batch| {
                for &(row, after_column) in batch {
                    cursors[row as usize].advance(after_column);
                }
            })?;
            Ok(cursors)
        })?;

        // Each row gets one entry more, for the terms that have no column.
        let (mut lengths, mut end) = (memory::zeroed::<u32>(self.corpus.documents)?, 0);
        for (row, length) in lengths.iter_mut().enumerate() {
            job.check_at(row)?;
            let start = end;
            for cursors in &mut cursors {
                end += std::mem::replace(&mut cursors[row], Cursor { end, ..Cursor::zeroed() }).end;
            }
            end += 1;
            *length = end - start;
        }

        let mut entries: Vec<Entry> = memory::zeroed(end as usize)?;
        let slots = memory::shared_pairs(&mut entries);
        job.for_each(work, shares.iter().zip(cursors), |(): &mut (), (share, mut cursors)| {
            self.deal(share, job, |batch| {
                for (nth, &(row, after_column)) in batch.iter().enumerate() {
                    if let Some(&(later, _)) = batch.get(nth + LOOKAHEAD) {
                        prefetch(slots, cursors[later as usize].end as usize);
                    }
                    let cursor = cursors[row as usize].advance(after_column);
                    let [id, count] = &slots[cursor.end as usize - 1];
                    id.store(after_column - 1, Relaxed);
                    count.store(cursor.count, Relaxed);
                }
            })
        })?;
        let pieces = self.close_rows(&mut entries, &lengths, job)?;
        let rows = Rows { entries, lengths, pieces, columns: None, are_sorted: true };
        Ok(CountedRows { by_thread: vec![rows], columns: chosen.len() })
    }

    /// Shares of about as many places each, and the work that they come to.
    fn share_out<'a>(&self, chosen: &'a [u32], job: &Job<'_>) -> Result<(Vec<Share<'a>>, usize)> {
        let places_in = |ids: &[u32]| Ok(ids.iter().map(|&id| self.get(id).total as usize).sum());
        let sizes: Vec<usize> = job.map(2 * chosen.len(), chosen.chunks(SLICE), places_in)?;
        let places: usize = sizes.iter().sum();
        // Each share has a cursor for every row, which must be worth its room.
        let least = (places / job.workers_for(WORK_PER_PLACE * places)).max(self.corpus.documents);
        let (mut shares, mut start, mut size) = (Vec::new(), 0, 0);
        for (nth, more) in (1..).zip(&sizes) {
            size += more;
            if size >= least || nth == sizes.len() {
                let end = chosen.len().min(nth * SLICE);
                shares.try_push(Share { first_column: start as u32, ids: &chosen[start..end] })?;
                (start, size) = (end, 0);
            }
        }
        Ok((shares, WORK_PER_PLACE * places))
    }

    /// Gives `take` the row of each place and one more than its column, a batch at a time.
    #[inline]
    fn deal(
        &self,
        share: &Share<'_>,
        job: &Job<'_>,
        mut take: impl FnMut(&[(u32, u32)]),
    ) -> Result<()> {
        let (mut batch, mut len) = ([(0, 0); BATCH_LEN + FEW], 0);
        for (after_column, &id) in (share.first_column + 1..).zip(share.ids) {
            let Gram { start, total, .. } = self.get(id);
            let (mut start, end) = (start as usize, (start + total) as usize);
            // Most n-grams have few places. To copy a few, needed or not, spares a misprediction.
            loop {
                for (pair, place) in
                    batch[len..][..FEW].iter_mut().zip(&self.places[start..][..FEW])
                {
                    *pair = (place.row, after_column);
                }
                len += FEW.min(end - start);
                if len >= BATCH_LEN {
                    job.check()?;
                    take(&batch[..std::mem::take(&mut len)]);
                }
                start += FEW;
                if start >= end {
                    break;
                }
            }
        }
        take(&batch[..len]);
        Ok(())
    }

    /// Cuts the rows into pieces, and fills in the last entry of each row.
    fn close_rows(
        &self,
        mut entries: &mut [Entry],
        lengths: &[u32],
        job: &Job<'_>,
    ) -> Result<Vec<Piece>> {
        let (mut pieces, mut first_row, mut start, mut end) = (Vec::new(), 0, 0, 0);
        for (row, &length) in (1..).zip(lengths) {
            end += length as usize;
            if end - start >= PIECE_LEN || row == lengths.len() {
                let survey = Survey { stored: 0, max_count: 0 };
                pieces.try_push(Piece {
                    first_row,
                    lengths: first_row..row,
                    entries: start..end,
                    survey,
                    is_part: false,
                })?;
                (first_row, start) = (row, end);
            }
        }
        let tasks =
            pieces.iter_mut().map(|piece| (carve(&mut entries, piece.entries.len()), piece));
        job.for_each(end, tasks, |(): &mut (), (entries, piece)| {
            let mut rest = &mut *entries;
            for row in piece.lengths.clone() {
                let [kept @ .., last] = carve(&mut rest, lengths[row] as usize) else { continue };
                let counted: i32 = kept.iter().map(|entry| entry.count).sum();
                *last = Entry { id: ABSENT, count: self.length_of(row) as i32 - counted };
            }
            piece.survey = Survey::of(entries, |id| id);
            Ok(())
        })?;
        Ok(pieces)
    }
}
