//! What is known about each term, and the one way in which such knowledge merges.
//!
//! Terms are partitioned by hash and each partition has its own lock, so many threads merge at
//! once and the whole is held only once.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::error::{Error, Result};
use crate::job::{Job, lock};
use crate::memory::{self, Grow, LOOKAHEAD, prefetch};
use crate::terms::sort::Numbering;
use crate::terms::{TermTable, seed};

const PARTITIONS_PER_WORKER: usize = 4;
const MAX_PARTITIONS: usize = 256;

/// Packed, because there may be many millions.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, packed(4))]
pub struct Tally {
    pub df: u32,
    pub total: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, other: Self) {
        *self = Self { df: self.df + other.df, total: self.total + other.total };
    }
}

/// Terms and, by id, their tallies.
#[derive(Default)]
pub struct Tallies {
    pub table: TermTable,
    pub by_id: Vec<Tally>,
}

pub struct Statistics {
    partitions: Vec<Mutex<Tallies>>,
    merges: AtomicUsize,
}

impl Statistics {
    pub fn new(workers: usize) -> Self {
        let count = if workers == 1 { 1 } else { PARTITIONS_PER_WORKER * workers };
        let partitions =
            (0..count.next_power_of_two().min(MAX_PARTITIONS)).map(|_| Mutex::default());
        Self { partitions: partitions.collect(), merges: AtomicUsize::new(0) }
    }

    /// Moves the terms in. Returns, for each of their ids, the [`Numbering`] id that it has here.
    pub fn absorb(
        &self,
        source: &mut TermTable,
        tally_of: impl Fn(usize) -> Tally,
        job: &Job<'_>,
    ) -> Result<Vec<u32>> {
        if let [only] = &self.partitions[..] {
            let mut only = lock(only);
            if only.by_id.is_empty() {
                only.by_id = memory::collect((0..source.terms().len()).map(tally_of))?;
                std::mem::swap(&mut only.table, source);
                return memory::collect(0..only.by_id.len() as u32);
            }
        }

        let (terms, count) = (source.terms(), self.partitions.len());
        let mut listed: Vec<Vec<(u32, u32)>> = vec![Vec::new(); count];
        listed.iter_mut().try_for_each(|list| list.try_reserve(terms.len() / count * 9 / 8))?;
        let seed = seed();
        for (id, term) in terms.iter().enumerate() {
            let hash = term.hash(seed);
            listed[(hash >> 40) as usize & (count - 1)].try_push((id as u32, hash as u32))?;
        }

        let mut ids: Vec<u32> = memory::zeroed(terms.len())?;
        let numbering = Numbering::new(count);
        // Merges start far apart, so that they seldom wait for one another.
        let first = self.merges.fetch_add(PARTITIONS_PER_WORKER, Relaxed);
        for list in (first..first + count).map(|list| list % count) {
            job.check()?;
            let Tallies { table, by_id } = &mut *lock(&self.partitions[list]);
            if (by_id.len() + listed[list].len()) * count >= u32::MAX as usize {
                return Err(Error::TooManyTerms);
            }
            table.intern_from(terms, &mut listed[list])?;
            by_id.grow_to(table.terms().len())?;
            for (at, &(there, here)) in listed[list].iter().enumerate() {
                listed[list].get(at + LOOKAHEAD).inspect(|later| prefetch(by_id, later.1 as usize));
                ids[there as usize] = numbering.id(list, here as usize);
                by_id[here as usize].add(tally_of(there as usize));
            }
        }
        source.clear();
        Ok(ids)
    }

    pub fn into_partitions(self) -> impl Iterator<Item = Tallies> {
        self.partitions.into_iter().map(|partition| std::mem::take(&mut *lock(&partition)))
    }
}
