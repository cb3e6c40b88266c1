//! Looks terms up a batch at a time, in passes that have no unpredictable branch, so that their
//! cache misses overlap. Only a term that is new, long or far displaced is then probed alone.
//!
//! Each pass is a function of its own, which keeps all that it needs in registers.

use std::hint::select_unpredictable;

use super::{ABSENT, TermTable};
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::terms::key::{Key, MAX_SHORT, Term, seed};
use crate::text::batch::Span;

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

    /// Finds the short terms that are in one of their first two slots and, unless `ADDING`, the
    /// terms that cannot be further on. Lists the rest as unsettled, and returns their number.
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
        let (slots, stored) = match self.terms.keys() {
            [] => (&[0][..], &[Key::NONE.kept_at(0)][..]),
            stored => (&self.slots[..], stored),
        };

        hash_as_short(text, spans, slots, keys, hashes);
        let long = list_long(spans, unsettled);
        for at in unsettled[..long].iter().map(|&at| at as usize) {
            keys[at] = Key::NONE;
            hashes[at] = Term::Long(&text[spans[at].range()]).hash(seed()) as u32;
            prefetch(slots, hashes[at] as usize & (slots.len() - 1));
        }
        guess_ids(hashes, slots, stored, ids);
        let count = list_wrong_guesses::<ADDING>(ids, keys, stored, unsettled);
        if long > len / 16 {
            for &at in &unsettled[..count] {
                stored.get(ids[at as usize] as usize).inspect(|&&key| self.terms.prefetch(key));
            }
        }
        Ok(count)
    }
}

#[inline(never)]
fn hash_as_short(text: &[u8], spans: &[Span], slots: &[u32], keys: &mut [Key], hashes: &mut [u32]) {
    let (seed, mask) = (seed(), slots.len() - 1);
    for ((span, key), hash) in spans.iter().zip(keys).zip(hashes) {
        let bytes = &text[span.start as usize..span.start as usize + MAX_SHORT];
        *key = Key::load(bytes.try_into().expect("it has that length"), span.size());
        *hash = key.hash(seed) as u32;
        prefetch(slots, *hash as usize & mask);
    }
}

#[inline(never)]
fn list_long(spans: &[Span], positions: &mut [u32]) -> usize {
    let mut count = 0;
    for (first, group) in (0..).step_by(16).zip(spans.chunks(16)) {
        // Long words are rare, and this test of a whole group is vectorised.
        if group.iter().fold(0, |bits, span| bits | (span.end - span.start).wrapping_sub(1))
            < MAX_SHORT as u32
        {
            continue;
        }
        for (at, span) in (first..).zip(group) {
            positions[count] = at;
            count += usize::from(span.size() > MAX_SHORT);
        }
    }
    count
}

/// The id in the first slot, or in the second if the first is surely another term's.
#[inline(never)]
fn guess_ids(hashes: &[u32], slots: &[u32], stored: &[Key], ids: &mut [u32]) {
    let Some(mask) = slots.len().checked_sub(1) else { return };
    for (id, &hash) in ids.iter_mut().zip(hashes) {
        let (first, second) = (slots[hash as usize & mask], slots[(hash as usize + 1) & mask]);
        let is_another = ((first ^ hash) > mask as u32) & (first != 0);
        // The id in an empty slot comes out as `ABSENT`.
        *id = (select_unpredictable(is_another, second, first) & mask as u32).wrapping_sub(1);
        prefetch(stored, *id as usize);
    }
}

#[inline(never)]
fn list_wrong_guesses<const ADDING: bool>(
    ids: &[u32],
    keys: &[Key],
    stored: &[Key],
    positions: &mut [u32],
) -> usize {
    let Some(last) = stored.len().checked_sub(1) else { return 0 };
    let mut count = 0;
    for (at, (&id, key)) in ids.iter().zip(keys).enumerate() {
        let is_right = stored[last.min(id as usize)] == *key;
        positions[count] = at as u32;
        count += usize::from(!is_right & (ADDING | (id != ABSENT)));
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
