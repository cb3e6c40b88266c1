//! Builds an inverted index: a posting list for each term, from the terms of each document.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// Documents come to a [`PostingSource`] in batches of about so many entries.
const BATCH: usize = 1 << 12;

/// Generates the postings of documents.
pub trait PostingSource: Sync {
    /// Its size is a multiple of four bytes.
    type Posting: Pod;
    type Scratch: Default + Send;
    const WORK_PER_ENTRY: usize;

    /// Gives `emit` each term and posting. It is called twice, and must give the same both times.
    fn postings(
        &self,
        documents: Range<u32>,
        scratch: &mut Self::Scratch,
        job: &Job<'_>,
        emit: impl FnMut(u32, Self::Posting),
    ) -> Result<()>;
}

/// A parallel counting sort. Returns where each term's list starts, and the lists, each in document
/// order. They fill items of type `T`, each of which holds a whole number of postings.
/// `offsets` says where each document's entries begin, and where the last end.
pub fn invert<S: PostingSource, T: Pod>(
    terms: usize,
    offsets: &[u32],
    source: &S,
    job: &Job<'_>,
) -> Result<(Vec<u32>, Vec<T>)> {
    let entries = offsets.last().map_or(0, |&end| end as usize);
    let work = S::WORK_PER_ENTRY * entries;
    // Each task has an offset for every term, which pays off only with many entries per term.
    let tasks = job.workers_for(work).min(1 + entries / (2 * terms + 1));
    let document_at = |entry| offsets.partition_point(|&start| (start as usize) < entry) as u32;
    let batches = |task| {
        let (start, end) = (entries * task / tasks, entries * (task + 1) / tasks);
        (start..end).step_by(BATCH).map(move |at| document_at(at)..document_at(end.min(at + BATCH)))
    };

    let mut offsets = job.map(work, 0..tasks, |task| {
        let (mut counts, mut scratch) = (memory::zeroed::<u32>(terms)?, S::Scratch::default());
        for batch in batches(task) {
            job.check()?;
            source.postings(batch, &mut scratch, job, |term, _| {
                counts[term as usize] += 1;
            })?;
        }
        Ok(counts)
    })?;
    let (mut starts, mut end) = (memory::zeroed::<u32>(terms + 1)?, 0);
    for term in 0..terms {
        for offsets in &mut offsets {
            end += std::mem::replace(&mut offsets[term], end);
        }
        starts[term + 1] = end;
    }

    let size = size_of::<S::Posting>();
    let mut lists: Vec<T> = memory::zeroed((end as usize * size).div_ceil(size_of::<T>()))?;
    let words = memory::as_atomics::<T, 1>(&mut lists).as_flattened();
    job.for_each(work, offsets.into_iter().enumerate(), |scratch, (task, mut offsets)| {
        batches(task).try_for_each(|batch| {
            job.check()?;
            source.postings(batch, scratch, job, |term, posting| {
                let slot = &words[offsets[term as usize] as usize * (size / 4)..][..size / 4];
                for (word, &bytes) in slot.iter().zip(bytemuck::bytes_of(&posting).as_chunks().0) {
                    word.store(u32::from_ne_bytes(bytes), Relaxed);
                }
                offsets[term as usize] += 1;
            })
        })
    })?;
    Ok((starts, lists))
}
