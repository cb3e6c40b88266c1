//! Sorts the places of a corpus by the words that begin there, and lists the n-grams that it meets.

use std::mem;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::{Corpus, END, FEW, Gram, Grams, LIST_BITS, Place};
use crate::analyze::Sizes;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, STRETCH, carve};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};

const WORK_PER_PLACE: usize = 10;
const TASKS_PER_WORKER: usize = 8;
/// With the full lists, their last ones must leave an id within 32 bits.
const MAX_TASKS: usize = 1024;
/// Below this, clearing the counters of a radix sort costs more than comparing.
const MIN_RADIX_LEN: usize = 64;
const MAX_DIGIT_BITS: u32 = 10;

pub(super) fn count(corpus: Corpus, sizes: Sizes, job: &Job<'_>) -> Result<Grams> {
    let (mut places, bounds) = deal(&corpus, job)?;
    let work = WORK_PER_PLACE * places.len() * sizes.end();
    let share = places.len() / (TASKS_PER_WORKER * job.workers_for(work)).min(MAX_TASKS) + 1;

    let (mut tasks, mut bounds, mut rest) =
        (Vec::new(), &bounds[1..], &mut places[corpus.documents..]);
    while let [start, _, ..] = *bounds {
        let last = bounds.partition_point(|&end| ((end - start) as usize) < share);
        let last = last.min(bounds.len() - 1);
        tasks.try_push((&bounds[..=last], carve(&mut rest, (bounds[last] - start) as usize)))?;
        bounds = &bounds[last..];
    }
    let lists = job.map(work, tasks.into_iter(), |(bounds, places)| {
        let mut sorter = Sorter::new(&corpus, &sizes, job);
        sorter.sort_buckets(bounds, places)?;
        sorter.full_lists.try_push(sorter.list).map(|()| sorter.full_lists)
    })?;
    Ok(Grams { corpus, sizes, places, lists: lists.into_iter().flatten().collect() })
}

/// The places by their word, each word's in rising order, and where each rank's begin.
fn deal(corpus: &Corpus, job: &Job<'_>) -> Result<(Vec<Place>, Vec<u32>)> {
    let (ranks, buckets) = (&corpus.ranks[..], corpus.words.len() + 1);
    let work = WORK_PER_PLACE * ranks.len();
    // Each share has a counter for every word, and together they take no more room than the ranks.
    let share = (ranks.len() / job.workers_for(work) + 1).max(buckets);
    let mut nexts = job.map(work, ranks.chunks(share), |ranks| {
        let mut counts: Vec<u32> = memory::zeroed(buckets)?;
        for stretch in ranks.chunks(STRETCH) {
            job.check()?;
            for &rank in stretch {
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

    let mut places: Vec<Place> = memory::zeroed(ranks.len() + FEW)?;
    let shared = memory::shared::<_, 2>(&mut places);
    let tasks = ranks.chunks(share).zip(nexts).enumerate();
    job.for_each(work, tasks, |(): &mut (), (nth, (ranks, mut next))| {
        let (next, mut at) = (&mut next[..], (nth * share) as u32);
        for stretch in ranks.chunks(STRETCH) {
            job.check()?;
            for (nth, &rank) in stretch.iter().enumerate() {
                if let Some(&later) = stretch.get(nth + LOOKAHEAD) {
                    prefetch(shared, next[later as usize] as usize);
                }
                // The ends have the first bucket, so the next place in it is this document's row.
                let (row, place) = (next[END as usize], &mut next[rank as usize]);
                let [its_at, its_row] = &shared[*place as usize];
                its_at.store(at, Relaxed);
                its_row.store(row, Relaxed);
                (*place, at) = (*place + 1, at + 1);
            }
        }
        Ok(())
    })?;
    Ok((places, bounds))
}

/// A place, and the rank by which it is being sorted.
#[derive(Clone, Copy, Zeroable)]
struct Keyed {
    rank: u32,
    place: Place,
}

struct Sorter<'a> {
    ranks: &'a [u32],
    rank_bits: u32,
    least: usize,
    most: usize,
    job: &'a Job<'a>,
    keyed: Vec<Keyed>,
    spare: Vec<Keyed>,
    /// Stretches of places that agree in one more word, and wait their turn.
    ties: Vec<Range<u32>>,
    list: Vec<Gram>,
    full_lists: Vec<Vec<Gram>>,
}

impl<'a> Sorter<'a> {
    fn new(corpus: &'a Corpus, sizes: &Sizes, job: &'a Job<'a>) -> Self {
        let (keyed, spare, ties, list, full_lists) = Default::default();
        let (ranks, rank_bits) = (&corpus.ranks[..], (corpus.words.len() | 1).ilog2() + 1);
        let (least, most) = (*sizes.start(), *sizes.end());
        Self { ranks, rank_bits, least, most, job, keyed, spare, ties, list, full_lists }
    }

    /// `places` are those from the first of the bounds to the last.
    fn sort_buckets(&mut self, bounds: &[u32], places: &mut [Place]) -> Result<()> {
        let (mut fetched, mut pace) = (0, self.job.pace());
        for pair in bounds.windows(2) {
            let (start, end) = ((pair[0] - bounds[0]) as usize, (pair[1] - bounds[0]) as usize);
            pace.reach(start)?;
            // Most buckets are too small for their own cache misses to overlap.
            let horizon = places.len().min(end + 2 * LOOKAHEAD);
            for place in &places[fetched.max(end)..horizon] {
                prefetch(self.ranks, place.at as usize + 1);
            }
            fetched = horizon;
            self.visit(&mut places[start..end], pair[0], 1)?;
        }
        Ok(())
    }

    /// Lists the n-gram that has these places, in rising order, and then all that begin with it.
    #[inline(always)]
    fn visit(&mut self, places: &mut [Place], start: u32, n: usize) -> Result<()> {
        if let [only] = places {
            return self.visit_only(*only, start, n);
        }
        if n >= self.least {
            let rows = places.iter().zip(&places[1..]);
            let df = 1 + rows.map(|(a, b)| u32::from(a.row != b.row)).sum::<u32>();
            self.push(Gram { start, total: places.len() as u32, df, n: n as u8 })?;
        }
        if n < self.most { self.visit_longer(places, start, n) } else { Ok(()) }
    }

    #[inline(always)]
    fn visit_only(&mut self, place: Place, start: u32, mut n: usize) -> Result<()> {
        loop {
            if n >= self.least {
                self.push(Gram { start, total: 1, df: 1, n: n as u8 })?;
            }
            if n == self.most || self.ranks[place.at as usize + n] == END {
                return Ok(());
            }
            n += 1;
        }
    }

    #[inline(never)]
    fn visit_longer(&mut self, places: &mut [Place], start: u32, n: usize) -> Result<()> {
        self.sort_by_word(places, n)?;
        let (first_tie, mut end) = (self.ties.len(), 0);
        for tie in self.keyed[..places.len()].chunk_by(|a, b| a.rank == b.rank) {
            end += tie.len() as u32;
            if tie[0].rank != END {
                self.ties.try_push(end - tie.len() as u32..end)?;
            }
        }
        let mut pace = self.job.pace();
        for nth in first_tie..self.ties.len() {
            let Range { start: first, end } = self.ties[nth];
            pace.reach(first as usize)?;
            self.visit(&mut places[first as usize..end as usize], start + first, n + 1)?;
        }
        self.ties.truncate(first_tie);
        Ok(())
    }

    /// A stable sort by the word that comes `distance` after each place. `keyed` gets those words.
    fn sort_by_word(&mut self, places: &mut [Place], distance: usize) -> Result<()> {
        let (len, words) = (places.len(), &self.ranks[distance..]);
        memory::renew(&mut self.keyed, len)?;
        in_stretches(len, self.job, |stretch| {
            for (nth, keyed) in stretch.clone().zip(&mut self.keyed[stretch]) {
                places.get(nth + 2 * LOOKAHEAD).inspect(|later| prefetch(words, later.at as usize));
                let place = places[nth];
                *keyed = Keyed { rank: words[place.at as usize], place };
            }
        })?;
        if len < MIN_RADIX_LEN {
            let order = |keyed: &Keyed| u64::from(keyed.rank) << 32 | u64::from(keyed.place.at);
            self.keyed[..len].sort_unstable_by_key(order);
        } else {
            self.radix_sort(len)?;
        }
        in_stretches(len, self.job, |stretch| {
            for (place, keyed) in places[stretch.clone()].iter_mut().zip(&self.keyed[stretch]) {
                *place = keyed.place;
            }
        })
    }

    fn radix_sort(&mut self, len: usize) -> Result<()> {
        memory::renew(&mut self.spare, len)?;
        let most_bits = (len.ilog2() + 1).min(MAX_DIGIT_BITS);
        let digit_bits = self.rank_bits.div_ceil(self.rank_bits.div_ceil(most_bits));
        let mut next = [0_u32; 1 << MAX_DIGIT_BITS];
        let mask = ((1 << digit_bits) - 1) % next.len();
        for shift in (0..self.rank_bits).step_by(digit_bits as usize) {
            let (keyed, sorted) = (&self.keyed[..len], &mut self.spare[..len]);
            let digit = |keyed: &Keyed| (keyed.rank >> shift) as usize & mask;
            next[..=mask].fill(0);
            in_stretches(len, self.job, |stretch| {
                keyed[stretch].iter().for_each(|keyed| next[digit(keyed)] += 1);
            })?;
            next[..=mask].iter_mut().fold(0, |sum, next| sum + mem::replace(next, sum));
            in_stretches(len, self.job, |stretch| {
                for keyed in &keyed[stretch] {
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
    fn push(&mut self, gram: Gram) -> Result<()> {
        if self.list.len() == 1 << LIST_BITS {
            self.full_lists.try_push(mem::take(&mut self.list))?;
        }
        self.list.try_push(gram)
    }
}

/// Covers `0..len`, and checks the job between stretches.
#[inline(always)]
fn in_stretches(len: usize, job: &Job<'_>, mut visit: impl FnMut(Range<usize>)) -> Result<()> {
    let mut start = 0;
    loop {
        visit(start..len.min(start + STRETCH));
        start += STRETCH;
        if start >= len {
            return Ok(());
        }
        job.check()?;
    }
}
