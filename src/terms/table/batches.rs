//! Looks terms up a batch at a time, in passes that have no unpredictable branch, so that their
//! cache misses overlap. Only a term that is new, long or far displaced is then probed alone.

use std::hint::select_unpredictable;

use super::{ABSENT, TermTable};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::simd::bytes::{BLOCK, Positions};
use crate::simd::{Level, Simd, vectorized};
use crate::terms::key::{Key, MAX_SHORT, Term, seed};
use crate::text::batch::Span;

const MARKED: u8 = 0xFF;

/// The buffers for looking up a batch.
#[derive(Default)]
pub struct LookupScratch {
    keys: Vec<Key>,
    hashes: Vec<u32>,
    ids: Vec<u32>,
    /// Which terms of the batch a later pass must handle, and then their positions.
    marks: Vec<u8>,
    unresolved: Vec<u32>,
}

impl LookupScratch {
    fn grow_to(&mut self, len: usize) -> Result<()> {
        self.hashes.grow_to(len)?;
        self.ids.grow_to(len)?;
        self.marks.grow_to(len + BLOCK)?;
        self.unresolved.grow_to(len + size_of::<Positions>() / 4)?;
        self.keys.grow_to(len)
    }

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
    /// The id of each span of a padded text, or [`ABSENT`].
    pub fn find_all<'p>(
        &self,
        text: &[u8],
        spans: &[Span],
        probes: &'p mut LookupScratch,
    ) -> Result<&'p [u32]> {
        let unresolved = self.resolve_batch::<false>(text, spans, probes)?;
        for &at in &probes.unresolved[..unresolved] {
            let at = at as usize;
            let term = probes.term(at, text, spans[at]);
            probes.ids[at] = self.probe(term, probes.hashes[at]).unwrap_or(ABSENT);
        }
        Ok(&probes.ids[..spans.len()])
    }

    /// Adds the spans' terms, and counts each by its id.
    pub fn tally(
        &mut self,
        (text, spans): (&[u8], &[Span]),
        probes: &mut LookupScratch,
        counts: &mut Vec<i32>,
        job: &Job<'_>,
    ) -> Result<()> {
        self.reserve_within(spans.len(), job)?;
        let ids = self.intern_all(text, spans, probes)?;
        counts.grow_to(self.terms().len())?;
        for &id in ids {
            counts[id as usize] += 1;
        }
        Ok(())
    }

    /// The id of each span of a padded text, adding the terms that are new.
    pub fn intern_all<'p>(
        &mut self,
        text: &[u8],
        spans: &[Span],
        probes: &'p mut LookupScratch,
    ) -> Result<&'p [u32]> {
        self.reserve(spans.len())?;
        let unresolved = self.resolve_batch::<true>(text, spans, probes)?;
        for &at in &probes.unresolved[..unresolved] {
            let at = at as usize;
            probes.ids[at] =
                self.intern_hashed(probes.term(at, text, spans[at]), probes.hashes[at])?;
        }
        Ok(&probes.ids[..spans.len()])
    }

    /// Finds most of the short terms and, unless `ADDING`, most of those that are absent. Lists the
    /// rest as unresolved, and returns their number.
    fn resolve_batch<const ADDING: bool>(
        &self,
        text: &[u8],
        spans: &[Span],
        probes: &mut LookupScratch,
    ) -> Result<usize> {
        let len = spans.len();
        if probes.keys.len() < len {
            probes.grow_to(len)?;
        }
        let LookupScratch { keys, hashes, ids, marks, unresolved } = probes;
        let (keys, hashes, ids) = (&mut keys[..len], &mut hashes[..len], &mut ids[..len]);
        let (slots, stored) = match self.terms.keys() {
            [] => (&[0][..], &[Key::NONE.kept_at(0)][..]),
            stored => (&self.slots[..], stored),
        };

        let long = vectorized!(Level::current(), |simd| {
            load_keys(text, spans, keys);
            hash_keys(keys, slots, hashes);
            for (mark, span) in marks.iter_mut().zip(spans) {
                *mark = u8::from(span.size() > MAX_SHORT) * MARKED;
            }
            list_marked(simd, marks, len, unresolved)
        });
        for at in unresolved[..long].iter().map(|&at| at as usize) {
            keys[at] = Key::NONE;
            hashes[at] = Term::Long(&text[spans[at].range()]).hash(seed()) as u32;
            prefetch(slots, hashes[at] as usize & (slots.len() - 1));
        }
        guess_ids::<ADDING>(hashes, slots, stored, ids);
        let count = vectorized!(Level::current(), |simd| {
            mark_wrong_guesses::<ADDING>(ids, keys, stored, marks);
            list_marked(simd, marks, len, unresolved)
        });
        for at in unresolved[..count].iter().map(|&at| at as usize) {
            let next = slots[(hashes[at] as usize + 1) & (slots.len() - 1)];
            prefetch(stored, (next as usize & (slots.len() - 1)).wrapping_sub(1));
            self.terms.prefetch(stored[(stored.len() - 1).min(ids[at] as usize)]);
        }
        Ok(count)
    }
}

#[inline(always)]
fn load_keys(text: &[u8], spans: &[Span], keys: &mut [Key]) {
    for (span, key) in spans.iter().zip(keys) {
        let bytes = &text[span.start as usize..span.start as usize + MAX_SHORT];
        *key = Key::load(bytes.try_into().expect("it has that length"), span.size());
    }
}

#[inline(always)]
fn hash_keys(keys: &[Key], slots: &[u32], hashes: &mut [u32]) {
    let (seed, mask) = (seed(), slots.len() - 1);
    for (key, hash) in keys.iter().zip(hashes) {
        *hash = key.hash(seed) as u32;
        prefetch(slots, *hash as usize & mask);
    }
}

/// The id in the first slot, or in the second if the first is surely another term's. A table that
/// is being added to met its common terms early, and so has them in their first.
#[inline(never)]
fn guess_ids<const ADDING: bool>(hashes: &[u32], slots: &[u32], stored: &[Key], ids: &mut [u32]) {
    let Some(mask) = slots.len().checked_sub(1) else { return };
    for (id, &hash) in ids.iter_mut().zip(hashes) {
        let (first, second) = (slots[hash as usize & mask], slots[(hash as usize + 1) & mask]);
        let is_another = !ADDING & ((first ^ hash) > mask as u32) & (first != 0);
        // The id in an empty slot comes out as `ABSENT`.
        *id = (select_unpredictable(is_another, second, first) & mask as u32).wrapping_sub(1);
        prefetch(stored, *id as usize);
    }
}

#[inline(always)]
fn mark_wrong_guesses<const ADDING: bool>(
    ids: &[u32],
    keys: &[Key],
    stored: &[Key],
    marks: &mut [u8],
) {
    let Some(last) = stored.len().checked_sub(1) else { return };
    for ((&id, key), mark) in ids.iter().zip(keys).zip(marks) {
        let is_right = stored[last.min(id as usize)] == *key;
        *mark = u8::from(!is_right & (ADDING | (id != ABSENT))) * MARKED;
    }
}

/// Lists the positions of those among the first `len` that are marked, and returns their number.
#[inline(always)]
fn list_marked(simd: impl Simd, marks: &[u8], len: usize, positions: &mut [u32]) -> usize {
    let mut count = 0;
    for (first, block) in (0..len).step_by(BLOCK).zip(marks.as_chunks().0) {
        let bits = simd.high_bits(block) & u64::MAX >> BLOCK.saturating_sub(len - first);
        simd.list_bits(bits, first as u32, positions[count..].first_chunk_mut().expect("has room"));
        count += bits.count_ones() as usize;
    }
    count
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;
    use crate::text::batch::Text;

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
            let (mut table, mut probes) = (TermTable::default(), LookupScratch::default());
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
