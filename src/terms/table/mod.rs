//! The term dictionary: a hash table that gives terms ids in order of first occurrence.

mod batches;

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub use batches::LookupScratch;

use super::key::{Term, seed};
use super::list::Terms;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{ITEMS_PER_TASK, Job};
use crate::runtime::memory;
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};

/// The id of a term that is not in the table.
pub const ABSENT: u32 = u32::MAX;

const MAX_TERMS: usize = 1 << 30;

/// Small tables that tokens are looked up in get this many slots a term: few of their terms are
/// then displaced, and they grow seldom.
const SPARSE: usize = 8;
const MAX_SPARSE_SLOTS: usize = 1 << 19;

/// The cache misses of this many terms overlap.
const GROUP: usize = 4 * LOOKAHEAD;

type Check<'a> = &'a dyn Fn() -> Result<()>;

/// Maps terms to ids, and ids to terms.
#[derive(Default)]
pub struct TermTable {
    terms: Terms,
    /// A power of two of them, with linear probing. The bits that index a slot hold the term's id
    /// plus one, the bits above hold those of its hash, and an empty slot is zero.
    slots: Vec<u32>,
}

impl TermTable {
    /// Numbers terms that are known to be distinct, in parallel.
    pub fn of_distinct(terms: Terms, job: &Job<'_>) -> Result<Self> {
        let slots: Vec<AtomicU32> = memory::zeroed(slots_for(terms.len(), SPARSE)?)?;
        job.for_each(8 * terms.len(), slices(terms.len()), |(): &mut (), ids| {
            insert_distinct(&terms, ids, &slots, |slot, value| {
                slot.compare_exchange(0, value, Relaxed, Relaxed).is_ok()
            });
            Ok(())
        })?;
        Ok(Self { terms, slots: slots.into_iter().map(AtomicU32::into_inner).collect() })
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    pub fn into_terms(self) -> Terms {
        self.terms
    }

    pub fn clear(&mut self) {
        self.terms.clear();
        self.slots.fill(0);
    }

    pub fn find(&self, term: Term<'_>) -> Option<u32> {
        if self.slots.is_empty() { None } else { self.probe(term, term.hash(seed()) as u32).ok() }
    }

    /// The term's id. A new term is added.
    pub fn intern(&mut self, term: Term<'_>) -> Result<u32> {
        self.reserve(1)?;
        self.intern_hashed(term, term.hash(seed()) as u32)
    }

    /// Interns the terms of `source` that are listed as (id, low half of the hash), and puts in
    /// place of each hash the term's id here.
    pub fn intern_from(
        &mut self,
        source: &Terms,
        listed: &mut [(u32, u32)],
        job: &Job<'_>,
    ) -> Result<()> {
        self.reserve_with(listed.len(), 3, &|| job.check())?;
        self.terms.reserve(listed.len())?;
        let mask = self.slots.len() - 1;
        for at in 0..listed.len() {
            job.check_at(at)?;
            if let Some(&(id, hash)) = listed.get(at + LOOKAHEAD) {
                prefetch(&self.slots, hash as usize & mask);
                prefetch(source.keys(), id as usize);
            }
            if let Some(&(id, hash)) = listed.get(at + LOOKAHEAD / 2) {
                prefetch(self.terms.keys(), self.candidate(hash).wrapping_sub(1) as usize);
                source.prefetch(source.keys()[id as usize]);
            }
            let (id, hash) = listed[at];
            listed[at].1 = self.intern_hashed(source.get(id as usize), hash)?;
        }
        Ok(())
    }

    /// Looks these terms of `source` up in the tables. For each that one has, `found` gets its id
    /// in the source, the position of the first such table, and its id there.
    pub fn find_in_first<'t>(
        tables: &(impl Iterator<Item = &'t Self> + Clone),
        source: &Terms,
        ids: Range<usize>,
        mut found: impl FnMut(usize, usize, u32),
    ) {
        let (seed, mut open) = (seed(), Vec::with_capacity(GROUP));
        for first in ids.clone().step_by(GROUP) {
            let group = first..ids.end.min(first + GROUP);
            open.clear();
            open.extend(group.map(|id| (id, source.get(id).hash(seed) as u32)));
            for (nth, table) in tables.clone().enumerate().filter(|(_, it)| !it.slots.is_empty()) {
                // Each pass starts the cache misses of the next.
                for &(_, hash) in &open {
                    prefetch(&table.slots, hash as usize & (table.slots.len() - 1));
                }
                for &(_, hash) in &open {
                    prefetch(table.terms.keys(), table.candidate(hash).wrapping_sub(1) as usize);
                }
                open.retain(|&(id, hash)| {
                    table.probe(source.get(id), hash).map(|there| found(id, nth, there)).is_err()
                });
            }
        }
    }

    /// One more than the id in the hash's first slot, or zero if that is surely another term's.
    #[inline]
    fn candidate(&self, hash: u32) -> u32 {
        let mask = (self.slots.len() - 1) as u32;
        let slot = self.slots[(hash & mask) as usize];
        select_unpredictable((slot ^ hash) & !mask == 0, slot & mask, 0)
    }

    /// The term's id, or else the empty slot where it belongs.
    #[inline]
    fn probe(&self, term: Term<'_>, hash: u32) -> std::result::Result<u32, usize> {
        let mask = (self.slots.len() - 1) as u32;
        let mut at = hash & mask;
        loop {
            let slot = self.slots[at as usize];
            if slot == 0 {
                return Err(at as usize);
            }
            let id = (slot & mask) - 1;
            if (slot ^ hash) & !mask == 0 && self.terms.get(id as usize) == term {
                return Ok(id);
            }
            at = (at + 1) & mask;
        }
    }

    /// Capacity must have been reserved.
    #[inline]
    fn intern_hashed(&mut self, term: Term<'_>, hash: u32) -> Result<u32> {
        self.probe(term, hash).or_else(|empty| {
            let id = self.terms.len() as u32;
            self.terms.push(term)?;
            self.slots[empty] = hash & !(self.slots.len() - 1) as u32 | (id + 1);
            Ok(id)
        })
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        self.reserve_with(more, SPARSE, &|| Ok(()))
    }

    /// An interruptible [`Self::reserve`], for a table that may be slow to rebuild.
    #[inline]
    pub fn reserve_within(&mut self, more: usize, job: &Job<'_>) -> Result<()> {
        self.reserve_with(more, SPARSE, &|| job.check())
    }

    #[inline]
    fn reserve_with(&mut self, more: usize, slots_per_term: usize, check: Check<'_>) -> Result<()> {
        let len = self.terms.len() + more;
        if 2 * len < self.slots.len() {
            Ok(())
        } else {
            self.rebuild(slots_for(len, slots_per_term)?, check)
        }
    }

    #[cold]
    fn rebuild(&mut self, len: usize, check: Check<'_>) -> Result<()> {
        let mut slots: Vec<u32> = memory::zeroed(len)?;
        let cells = Cell::from_mut(&mut slots[..]).as_slice_of_cells();
        for ids in slices(self.terms.len()) {
            check()?;
            insert_distinct(&self.terms, ids, cells, |slot, value| {
                slot.get() == 0 && slot.replace(value) == 0
            });
        }
        self.slots = slots;
        Ok(())
    }
}

fn slices(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(ITEMS_PER_TASK).map(move |at| at..len.min(at + ITEMS_PER_TASK))
}

fn slots_for(terms: usize, slots_per_term: usize) -> Result<usize> {
    if terms > MAX_TERMS {
        return Err(Error::TooManyTerms);
    }
    Ok((slots_per_term * terms).min(MAX_SPARSE_SLOTS).max(2 * terms + 1).next_power_of_two())
}

/// Gives each of these distinct terms the first of its slots that `claim` finds empty, and fills.
#[inline]
fn insert_distinct<S>(
    terms: &Terms,
    ids: Range<usize>,
    slots: &[S],
    claim: impl Fn(&S, u32) -> bool,
) {
    let (seed, mask) = (seed(), slots.len() - 1);
    let mut hashes = [0; GROUP];
    for first in ids.clone().step_by(hashes.len()) {
        let ids = first..ids.end.min(first + hashes.len());
        for (hash, id) in hashes.iter_mut().zip(ids.clone()) {
            *hash = terms.get(id).hash(seed) as u32;
            prefetch(slots, *hash as usize & mask);
        }
        for (&hash, id) in hashes.iter().zip(ids) {
            let mut at = hash as usize & mask;
            while !claim(&slots[at], hash & !mask as u32 | (id as u32 + 1)) {
                at = (at + 1) & mask;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_terms_leave_room_for_an_id_in_a_slot_and_one_more_is_refused() {
        assert!(slots_for(MAX_TERMS, SPARSE).is_ok_and(|slots| u32::try_from(slots - 1).is_ok()));
        assert_eq!(slots_for(MAX_TERMS + 1, SPARSE), Err(Error::TooManyTerms));
    }
}
