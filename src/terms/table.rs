//! A hash table that numbers terms in the order in which they first come.
//!
//! Terms are looked up a batch at a time, in passes that have no unpredictable branch, so that
//! their cache misses overlap. Only a term that is new, long or displaced is then probed alone.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::key::{Key, MAX_SHORT, Term, seed};
use super::list::Terms;
use crate::analyze::batch::Span;
use crate::error::{Error, Result};
use crate::memory::{self, Grow, prefetch};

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

/// The buffers for looking up a batch.
#[derive(Default)]
pub struct Probes {
    keys: Vec<Key>,
    hashes: Vec<u32>,
    ids: Vec<u32>,
    /// Positions in the batch that a later pass must see to.
    unsettled: Vec<u32>,
}

impl Probes {
    #[inline]
    fn term<'a>(&self, at: usize, text: &'a [u8], span: Span) -> Term<'a> {
        if span.size() <= MAX_SHORT {
            Term::Short(self.keys[at])
        } else {
            Term::Long(&text[span.range()])
        }
    }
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

    /// The id of each span of a padded text, or [`ABSENT`].
    pub fn find_all<'p>(
        &self,
        text: &[u8],
        spans: &[Span],
        probes: &'p mut Probes,
    ) -> Result<&'p [u32]> {
        let unsettled = self.settle::<false>(text, spans, probes)?;
        for &at in &probes.unsettled[..unsettled] {
            let at = at as usize;
            let term = probes.term(at, text, spans[at]);
            probes.ids[at] = self.probe(term, probes.hashes[at]).unwrap_or(ABSENT);
        }
        Ok(&probes.ids[..spans.len()])
    }

    /// The id of each span of a padded text, adding the terms that are new.
    pub fn intern_all<'p>(
        &mut self,
        text: &[u8],
        spans: &[Span],
        probes: &'p mut Probes,
    ) -> Result<&'p [u32]> {
        self.reserve(spans.len())?;
        let unsettled = self.settle::<true>(text, spans, probes)?;
        for &at in &probes.unsettled[..unsettled] {
            let at = at as usize;
            probes.ids[at] =
                self.intern_hashed(probes.term(at, text, spans[at]), probes.hashes[at])?;
        }
        Ok(&probes.ids[..spans.len()])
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

    /// Finds the short terms that are in their first slot and, unless `ADDING`, the terms whose
    /// first slot is empty. Lists the rest as unsettled, and returns their number.
    #[inline]
    fn settle<const ADDING: bool>(
        &self,
        text: &[u8],
        spans: &[Span],
        probes: &mut Probes,
    ) -> Result<usize> {
        let len = spans.len();
        probes.keys.grow_to(len)?;
        [&mut probes.hashes, &mut probes.ids, &mut probes.unsettled]
            .into_iter()
            .try_for_each(|buffer| buffer.grow_to(len))?;
        let (keys, hashes) = (&mut probes.keys[..len], &mut probes.hashes[..len]);
        let (ids, unsettled) = (&mut probes.ids[..len], &mut probes.unsettled[..len]);
        let (seed, mask) = (seed(), self.slots.len().wrapping_sub(1));

        let mut long = 0;
        for (at, span) in spans.iter().enumerate() {
            let bytes = text[span.start as usize..].first_chunk().expect("the text is padded");
            keys[at] = Key::load(bytes, span.size());
            hashes[at] = keys[at].hash(seed) as u32;
            prefetch(&self.slots, hashes[at] as usize & mask);
            unsettled[long] = at as u32;
            long += usize::from(span.size() > MAX_SHORT);
        }
        for at in unsettled[..long].iter().map(|&at| at as usize) {
            keys[at] = Key::NONE;
            hashes[at] = Term::Long(&text[spans[at].range()]).hash(seed) as u32;
            prefetch(&self.slots, hashes[at] as usize & mask);
        }

        let nothing = ([0], [Key::zeroed().kept_at(0)]);
        let (slots, stored) = if self.terms.is_empty() {
            (&nothing.0[..], &nothing.1[..])
        } else {
            (&self.slots[..], self.terms.keys())
        };
        let (mask, last) = (slots.len() - 1, stored.len() - 1);
        for (id, &hash) in ids.iter_mut().zip(&*hashes) {
            let (first, second) = (slots[hash as usize & mask], slots[(hash as usize + 1) & mask]);
            let is_another = ((first ^ hash) > mask as u32) & (first != 0);
            // The id in an empty slot comes out as `ABSENT`.
            *id = (select_unpredictable(is_another, second, first) & mask as u32).wrapping_sub(1);
            prefetch(stored, *id as usize);
        }
        let mut count = 0;
        for (at, (&id, &key)) in ids.iter().zip(&*keys).enumerate() {
            let is_there = stored[last.min(id as usize)] == key;
            unsettled[count] = at as u32;
            count += usize::from(if ADDING { !is_there } else { !is_there & (id != ABSENT) });
        }
        Ok(count)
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

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;
    use crate::analyze::batch::Text;

    fn lay_out(words: &[String]) -> (Text, Vec<Span>) {
        let mut text = Text::default();
        let mut place = |word: &String| {
            text.append(word.as_bytes()).unwrap();
            Span::new(text.end() - word.len()..text.end())
        };
        let spans = words.iter().map(&mut place).collect();
        (text, spans)
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn batches_are_numbered_as_a_plain_map_numbers_them(
            batches in prop::collection::vec(prop::collection::vec("(a{14})?[\0a\u{10ffff}]{0,4}", 0..200), 1..6),
        ) {
            let (mut table, mut probes) = (TermTable::default(), Probes::default());
            let mut plain: HashMap<&str, u32> = HashMap::new();
            for words in &batches {
                let (text, spans) = lay_out(words);
                let known: Vec<_> = words.iter().map(|word| *plain.get(&word[..]).unwrap_or(&ABSENT)).collect();
                prop_assert_eq!(table.find_all(text.padded(), &spans, &mut probes)?, known);
                for (word, &id) in words.iter().zip(table.intern_all(text.padded(), &spans, &mut probes)?) {
                    let next = plain.len() as u32;
                    prop_assert_eq!(id, *plain.entry(word).or_insert(next));
                    prop_assert!(table.terms().get(id as usize).with_bytes(|bytes| bytes == word.as_bytes()));
                }
            }
        }
    }
}
