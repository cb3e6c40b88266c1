//! Sorts the word occurrences of a corpus by the words that follow them, and lists its distinct
//! n-grams.

use std::mem;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::{END, LANES, LIST_BITS, Ngram, Occurrence, RankedCorpus, SortedNgrams};
use crate::analyze::NgramRange;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job, take_front};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};

const WORK_PER_OCCURRENCE: usize = 10;
const TASKS_PER_WORKER: usize = 8;
/// Each task leaves a partly filled list, and ids must still fit in 32 bits.
const MAX_TASKS: usize = 1024;
/// Below this, clearing the counters of a radix sort costs more than comparing.
const MIN_RADIX_LEN: usize = 64;
const MAX_DIGIT_BITS: u32 = 10;

pub(super) fn count(
    corpus: RankedCorpus,
    sizes: NgramRange,
    job: &Job<'_>,
) -> Result<SortedNgrams> {
    let (mut occurrences, bounds) = bucket_by_word(&corpus, job)?;
    let work = WORK_PER_OCCURRENCE * occurrences.len() * sizes.end();
    let task_len =
        occurrences.len() / (TASKS_PER_WORKER * job.workers_for(work)).min(MAX_TASKS) + 1;

    let (mut tasks, mut bounds, mut rest) =
        (Vec::new(), &bounds[1..], &mut occurrences[corpus.documents..]);
    while let [start, _, ..] = *bounds {
        let last = bounds.partition_point(|&end| ((end - start) as usize) < task_len);
        let last = last.min(bounds.len() - 1);
        tasks
            .try_push((&bounds[..=last], take_front(&mut rest, (bounds[last] - start) as usize)))?;
        bounds = &bounds[last..];
    }
    let lists = job.map(work, tasks.into_iter(), |(bounds, occurrences)| {
        let mut sorter = Sorter::new(&corpus, &sizes, job);
        sorter.sort_buckets(bounds, occurrences)?;
        sorter.full_lists.try_push(sorter.list).map(|()| sorter.full_lists)
    })?;
    Ok(SortedNgrams { corpus, sizes, occurrences, lists: lists.into_iter().flatten().collect() })
}

/// A counting sort of the occurrences by word. Also returns where each word's bucket begins.
fn bucket_by_word(corpus: &RankedCorpus, job: &Job<'_>) -> Result<(Vec<Occurrence>, Vec<u32>)> {
    let (ranks, buckets) = (&corpus.ranks[..], corpus.words.len() + 1);
    let work = WORK_PER_OCCURRENCE * ranks.len();
    // Each task has a counter for every word, and together they take no more memory than the ranks.
    let task_len = (ranks.len() / job.workers_for(work) + 1).max(buckets);
    let mut nexts = job.map(work, ranks.chunks(task_len), |ranks| {
        let mut counts: Vec<u32> = memory::zeroed(buckets)?;
        for chunk in ranks.chunks(CHECK_INTERVAL) {
            job.check()?;
            for &rank in chunk {
                counts[rank as usize] += 1;
            }
        }
        Ok(counts)
    })?;

    let (mut bounds, mut end) = (memory::zeroed::<u32>(buckets + 1)?, 0);
    for (rank, bound) in bounds[1..].iter_mut().enumerate() {
        job.check_at(rank)?;
        for next in &mut nexts {
            end += mem::replace(&mut next[rank], end);
        }
        *bound = end;
    }

    let mut occurrences: Vec<Occurrence> = memory::zeroed(ranks.len() + LANES)?;
    let shared = memory::as_atomics::<_, 2>(&mut occurrences);
    let tasks = ranks.chunks(task_len).zip(nexts).enumerate();
    job.for_each(work, tasks, |(): &mut (), (nth, (ranks, mut next))| {
        let (next, mut at) = (&mut next[..], (nth * task_len) as u32);
        for chunk in ranks.chunks(CHECK_INTERVAL) {
            job.check()?;
            for (nth, &rank) in chunk.iter().enumerate() {
                if let Some(&later) = chunk.get(nth + LOOKAHEAD) {
                    prefetch(shared, next[later as usize] as usize);
                }
                // The ends have the first bucket, so the next slot in it is this document's row.
                let (row, occurrence) = (next[END as usize], &mut next[rank as usize]);
                let [its_at, its_row] = &shared[*occurrence as usize];
                its_at.store(at, Relaxed);
                its_row.store(row, Relaxed);
                (*occurrence, at) = (*occurrence + 1, at + 1);
            }
        }
        Ok(())
    })?;
    Ok((occurrences, bounds))
}

/// An occurrence, and the rank by which it is being sorted.
#[derive(Clone, Copy, Zeroable)]
struct Keyed {
    rank: u32,
    occurrence: Occurrence,
}

/// One task's state for the most-significant-word-first radix sort.
struct Sorter<'a> {
    ranks: &'a [u32],
    rank_bits: u32,
    least: usize,
    most: usize,
    job: &'a Job<'a>,
    keyed: Vec<Keyed>,
    spare: Vec<Keyed>,
    /// Ranges of occurrences that agree in one more word, and are yet to be visited.
    ties: Vec<Range<u32>>,
    list: Vec<Ngram>,
    full_lists: Vec<Vec<Ngram>>,
}

impl<'a> Sorter<'a> {
    fn new(corpus: &'a RankedCorpus, sizes: &NgramRange, job: &'a Job<'a>) -> Self {
        let (keyed, spare, ties, list, full_lists) = Default::default();
        let (ranks, rank_bits) = (&corpus.ranks[..], (corpus.words.len() | 1).ilog2() + 1);
        let (least, most) = (*sizes.start(), *sizes.end());
        Self { ranks, rank_bits, least, most, job, keyed, spare, ties, list, full_lists }
    }

    /// Sorts each bucket. `occurrences` runs from the first of the bounds to the last.
    fn sort_buckets(&mut self, bounds: &[u32], occurrences: &mut [Occurrence]) -> Result<()> {
        let (mut fetched, mut poller) = (0, self.job.poller());
        for pair in bounds.windows(2) {
            let (start, end) = ((pair[0] - bounds[0]) as usize, (pair[1] - bounds[0]) as usize);
            poller.advance_to(start)?;
            // Most buckets are too small for their own cache misses to overlap.
            let horizon = occurrences.len().min(end + 2 * LOOKAHEAD);
            for occurrence in &occurrences[fetched.max(end)..horizon] {
                prefetch(self.ranks, occurrence.at as usize + 1);
            }
            fetched = horizon;
            self.visit(&mut occurrences[start..end], pair[0], 1)?;
        }
        Ok(())
    }

    /// Lists the n-gram that has these occurrences, and then all the longer ones that begin with
    /// it.
    #[inline(always)]
    fn visit(&mut self, occurrences: &mut [Occurrence], start: u32, n: usize) -> Result<()> {
        if let [only] = occurrences {
            return self.visit_only(*only, start, n);
        }
        if n >= self.least {
            let rows = occurrences.iter().zip(&occurrences[1..]);
            let df = 1 + rows.map(|(a, b)| u32::from(a.row != b.row)).sum::<u32>();
            self.push(Ngram { start, total: occurrences.len() as u32, df, n: n as u8 })?;
        }
        if n < self.most { self.visit_longer(occurrences, start, n) } else { Ok(()) }
    }

    #[inline(always)]
    fn visit_only(&mut self, occurrence: Occurrence, start: u32, mut n: usize) -> Result<()> {
        loop {
            if n >= self.least {
                self.push(Ngram { start, total: 1, df: 1, n: n as u8 })?;
            }
            if n == self.most || self.ranks[occurrence.at as usize + n] == END {
                return Ok(());
            }
            n += 1;
        }
    }

    #[inline(never)]
    fn visit_longer(&mut self, occurrences: &mut [Occurrence], start: u32, n: usize) -> Result<()> {
        self.sort_by_word(occurrences, n)?;
        let (first_tie, mut end) = (self.ties.len(), 0);
        for tie in self.keyed[..occurrences.len()].chunk_by(|a, b| a.rank == b.rank) {
            end += tie.len() as u32;
            if tie[0].rank != END {
                self.ties.try_push(end - tie.len() as u32..end)?;
            }
        }
        let mut poller = self.job.poller();
        for nth in first_tie..self.ties.len() {
            let Range { start: first, end } = self.ties[nth];
            poller.advance_to(first as usize)?;
            self.visit(&mut occurrences[first as usize..end as usize], start + first, n + 1)?;
        }
        self.ties.truncate(first_tie);
        Ok(())
    }

    /// A stable sort by the word that comes `distance` after each occurrence. `keyed` gets those
    /// words.
    fn sort_by_word(&mut self, occurrences: &mut [Occurrence], distance: usize) -> Result<()> {
        let (len, words) = (occurrences.len(), &self.ranks[distance..]);
        memory::ensure_scratch(&mut self.keyed, len)?;
        in_chunks(len, self.job, |chunk| {
            for (nth, keyed) in chunk.clone().zip(&mut self.keyed[chunk]) {
                occurrences
                    .get(nth + 2 * LOOKAHEAD)
                    .inspect(|later| prefetch(words, later.at as usize));
                let occurrence = occurrences[nth];
                *keyed = Keyed { rank: words[occurrence.at as usize], occurrence };
            }
        })?;
        if len < MIN_RADIX_LEN {
            let order =
                |keyed: &Keyed| u64::from(keyed.rank) << 32 | u64::from(keyed.occurrence.at);
            self.keyed[..len].sort_unstable_by_key(order);
        } else {
            self.radix_sort(len)?;
        }
        in_chunks(len, self.job, |chunk| {
            for (occurrence, keyed) in occurrences[chunk.clone()].iter_mut().zip(&self.keyed[chunk])
            {
                *occurrence = keyed.occurrence;
            }
        })
    }

    fn radix_sort(&mut self, len: usize) -> Result<()> {
        memory::ensure_scratch(&mut self.spare, len)?;
        let most_bits = (len.ilog2() + 1).min(MAX_DIGIT_BITS);
        let digit_bits = self.rank_bits.div_ceil(self.rank_bits.div_ceil(most_bits));
        let mut next = [0_u32; 1 << MAX_DIGIT_BITS];
        let mask = ((1 << digit_bits) - 1) % next.len();
        for shift in (0..self.rank_bits).step_by(digit_bits as usize) {
            let (keyed, sorted) = (&self.keyed[..len], &mut self.spare[..len]);
            let digit = |keyed: &Keyed| (keyed.rank >> shift) as usize & mask;
            next[..=mask].fill(0);
            in_chunks(len, self.job, |chunk| {
                keyed[chunk].iter().for_each(|keyed| next[digit(keyed)] += 1);
            })?;
            next[..=mask].iter_mut().fold(0, |sum, next| sum + mem::replace(next, sum));
            in_chunks(len, self.job, |chunk| {
                for keyed in &keyed[chunk] {
                    let next = &mut next[digit(keyed)];
                    sorted[*next as usize] = *keyed;
                    *next += 1;
                }
            })?;
            mem::swap(&mut self.keyed, &mut self.spare);
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, ngram: Ngram) -> Result<()> {
        if self.list.len() == 1 << LIST_BITS {
            self.full_lists.try_push(mem::take(&mut self.list))?;
        }
        self.list.try_push(ngram)
    }
}

/// Covers `0..len`, and checks for an interrupt between chunks.
#[inline(always)]
fn in_chunks(len: usize, job: &Job<'_>, mut visit: impl FnMut(Range<usize>)) -> Result<()> {
    let mut start = 0;
    loop {
        visit(start..len.min(start + CHECK_INTERVAL));
        start += CHECK_INTERVAL;
        if start >= len {
            return Ok(());
        }
        job.check()?;
    }
}
