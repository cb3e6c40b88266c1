//! Turns what documents say of their terms into a list for each term.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use super::shelf::Shelf;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// Documents come to a [`Source`] in batches of about so many entries.
const BATCH: usize = 1 << 12;

pub trait Source<V>: Sync {
    /// Its size is a multiple of four bytes.
    type Posting: Pod;
    type Scratch: Default + Send;
    const WORK_PER_ENTRY: usize;

    /// Gives terms their postings, the same each time.
    fn postings(
        &self,
        shelf: &Shelf<V>,
        documents: Range<u32>,
        scratch: &mut Self::Scratch,
        job: &Job<'_>,
        give: impl FnMut(u32, Self::Posting),
    ) -> Result<()>;
}

/// Returns where each term's list starts, and the lists, in the order of the documents. They fill
/// items of type `T`, each of which holds a whole number of postings.
pub fn deal<V: Sync, S: Source<V>, T: Pod>(
    shelf: &Shelf<V>,
    source: &S,
    job: &Job<'_>,
) -> Result<(Vec<u32>, Vec<T>)> {
    let (terms, entries) = (shelf.df.len(), shelf.terms.len());
    let work = S::WORK_PER_ENTRY * entries;
    // Each share has a place for every term, which only many entries a term pay for.
    let shares = job.workers_for(work).min(1 + entries / (2 * terms + 1));
    let document_at =
        |entry| shelf.starts.partition_point(|&start| (start as usize) < entry) as u32;
    let batches = |share| {
        let (start, end) = (entries * share / shares, entries * (share + 1) / shares);
        (start..end).step_by(BATCH).map(move |at| document_at(at)..document_at(end.min(at + BATCH)))
    };

    let mut places = job.map(work, 0..shares, |share| {
        let (mut counts, mut scratch) = (memory::zeroed::<u32>(terms)?, S::Scratch::default());
        for batch in batches(share) {
            job.check()?;
            source
                .postings(shelf, batch, &mut scratch, job, |term, _| counts[term as usize] += 1)?;
        }
        Ok(counts)
    })?;
    let (mut starts, mut end) = (memory::zeroed::<u32>(terms + 1)?, 0);
    for term in 0..terms {
        for places in &mut places {
            end += std::mem::replace(&mut places[term], end);
        }
        starts[term + 1] = end;
    }

    let size = size_of::<S::Posting>();
    let mut lists: Vec<T> = memory::zeroed((end as usize * size).div_ceil(size_of::<T>()))?;
    let words = memory::shared::<T, 1>(&mut lists).as_flattened();
    job.for_each(work, places.into_iter().enumerate(), |scratch, (share, mut places)| {
        batches(share).try_for_each(|batch| {
            job.check()?;
            source.postings(shelf, batch, scratch, job, |term, posting| {
                let room = &words[places[term as usize] as usize * (size / 4)..][..size / 4];
                for (word, &bytes) in room.iter().zip(bytemuck::bytes_of(&posting).as_chunks().0) {
                    word.store(u32::from_ne_bytes(bytes), Relaxed);
                }
                places[term as usize] += 1;
            })
        })
    })?;
    Ok((starts, lists))
}
