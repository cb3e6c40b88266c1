//! A hash table that numbers terms in the order in which they first come.

mod batches;

use std::hint::select_unpredictable;

pub use batches::Probes;

use super::key::{Term, seed};
use super::list::Terms;
use crate::error::{Error, Result};
use crate::memory::{self, prefetch};

/// The id of a term that is not in the table.
pub const ABSENT: u32 = u32::MAX;

const MAX_TERMS: usize = 1 << 30;

/// How many terms ahead of its use a slot is fetched.
const LOOKAHEAD: usize = 16;

#[derive(Default, Clone)]
pub struct TermTable {
    terms: Terms,
    /// A power of two of them, probed in line. The bits that index a slot hold the term's id plus
    /// one, the bits above hold those of its hash, and an empty slot is zero.
    slots: Vec<u32>,
}

impl TermTable {
    /// Holds distinct terms, none of which can be looked up before [`Self::reserve`] is called.
    pub fn unindexed(terms: Terms) -> Self {
        Self { terms, slots: Vec::new() }
    }

    pub fn is_indexed(&self) -> bool {
        !self.slots.is_empty()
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

    pub fn intern(&mut self, term: Term<'_>) -> Result<u32> {
        self.reserve(1)?;
        self.intern_hashed(term, term.hash(seed()) as u32)
    }

    /// Interns the terms of `source` that are listed as (id, low half of the hash), and tells
    /// `found` each one's id there and its id here.
    pub fn intern_from(
        &mut self,
        source: &Terms,
        listed: &[(u32, u32)],
        mut found: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<()> {
        self.reserve(listed.len())?;
        let mask = self.slots.len() - 1;
        for (at, &(id, hash)) in listed.iter().enumerate() {
            if let Some(&(id, hash)) = listed.get(at + LOOKAHEAD) {
                prefetch(&self.slots, hash as usize & mask);
                prefetch(source.keys(), id as usize);
            }
            if let Some(&(id, hash)) = listed.get(at + LOOKAHEAD / 2) {
                prefetch(self.terms.keys(), self.candidate(hash).wrapping_sub(1) as usize);
                source.prefetch(source.keys()[id as usize]);
            }
            found(id as usize, self.intern_hashed(source.get(id as usize), hash)? as usize)?;
        }
        Ok(())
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

    /// Room must have been reserved.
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
        let len = self.terms.len() + more;
        if 2 * len < self.slots.len() { Ok(()) } else { self.rebuild(len) }
    }

    /// Small tables are kept sparser: few of their terms are then displaced, and they grow seldom.
    #[cold]
    fn rebuild(&mut self, len: usize) -> Result<()> {
        if len > MAX_TERMS {
            return Err(Error::TooManyTerms);
        }
        let wanted = (8 * len).min(1 << 19).max(2 * len + 1).next_power_of_two();
        let mut slots: Vec<u32> = memory::zeroed(wanted)?;
        let (seed, mask) = (seed(), slots.len() - 1);
        let mut hashes = [0; 4 * LOOKAHEAD];
        for first in (0..self.terms.len()).step_by(hashes.len()) {
            let ids = first..self.terms.len().min(first + hashes.len());
            for (hash, id) in hashes.iter_mut().zip(ids.clone()) {
                *hash = self.terms.get(id).hash(seed) as u32;
                prefetch(&slots, *hash as usize & mask);
            }
            for (&hash, id) in hashes.iter().zip(ids) {
                let mut at = hash as usize & mask;
                while slots[at] != 0 {
                    at = (at + 1) & mask;
                }
                slots[at] = hash & !mask as u32 | (id as u32 + 1);
            }
        }
        self.slots = slots;
        Ok(())
    }
}
