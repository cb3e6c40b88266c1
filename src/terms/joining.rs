//! Spells out terms that are known as runs of numbered words.

use super::key::{Key, MAX_SHORT, Term};
use super::list::{Terms, keep};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, SLICE, carve};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::prefetch;

const WORK_PER_TERM: usize = 30;
/// The cache misses of this many terms overlap.
const GROUP: usize = 32;

/// For each id, the words that `numbers_of` lists, parted by spaces. The first word has number 1.
pub fn join<'a>(
    words: &Terms,
    ids: &[u32],
    numbers_of: impl Fn(u32) -> &'a [u32] + Sync,
    job: &Job<'_>,
) -> Result<Terms> {
    let mut keys: Vec<Key> = memory::zeroed(ids.len())?;
    let tasks = ids.chunks(SLICE).zip(keys.chunks_mut(SLICE));
    let long_terms = job.map(WORK_PER_TERM * ids.len(), tasks, |(ids, keys)| {
        let (mut text, mut long_terms, mut pace) = (Vec::new(), Vec::new(), job.pace());
        for (ids, keys) in ids.chunks(GROUP).zip(keys.chunks_mut(GROUP)) {
            let mut group = [&[][..]; GROUP];
            for (numbers, &id) in group.iter_mut().zip(ids) {
                *numbers = numbers_of(id);
                prefetch(numbers, 0);
            }
            for last in group.iter().filter_map(|numbers| numbers.last()) {
                prefetch(words.keys(), *last as usize - 1);
            }
            for (key, numbers) in keys.iter_mut().zip(group) {
                pace.reach(long_terms.len())?;
                *key = keep(spell(words, numbers, &mut text)?, &mut long_terms)?;
            }
        }
        Ok(long_terms)
    })?;
    Ok(Terms::of_parts(concatenate(&mut keys, long_terms, job)?, keys))
}

#[inline]
fn spell<'t>(words: &Terms, numbers: &[u32], text: &'t mut Vec<u8>) -> Result<Term<'t>> {
    let mut end = 0;
    for &number in numbers {
        let word = words.get(number as usize - 1);
        let len = word.size();
        text.grow_to(end + len + 1 + MAX_SHORT)?;
        match word {
            // A copy of fixed length is two instructions and no call.
            Term::Short(key) => text[end..][..MAX_SHORT].copy_from_slice(&key.padded()),
            Term::Long(bytes) => text[end..][..len].copy_from_slice(bytes),
        }
        text[end + len] = b' ';
        end += len + 1;
    }
    Ok(match (end - 1, text.first_chunk()) {
        (len @ ..=MAX_SHORT, Some(bytes)) => Term::Short(Key::load(bytes, len)),
        (len, _) => Term::Long(&text[..len]),
    })
}

/// Each slice of the keys has kept its long terms apart. Puts them end to end, and mends the keys.
fn concatenate(keys: &mut [Key], parts: Vec<Vec<u8>>, job: &Job<'_>) -> Result<Vec<u8>> {
    let mut whole: Vec<u8> = memory::zeroed(parts.iter().map(Vec::len).sum())?;
    let (work, mut rest, mut end) = (whole.len(), &mut whole[..], 0);
    let tasks = keys.chunks_mut(SLICE).zip(parts).map(|(keys, part)| {
        end += part.len();
        (keys, end - part.len(), carve(&mut rest, part.len()), part)
    });
    job.for_each(work, tasks, |(): &mut (), (keys, start, room, part)| {
        room.copy_from_slice(&part);
        for key in keys {
            *key = key.offset().map_or(*key, |offset| key.kept_at(start + offset));
        }
        Ok(())
    })?;
    Ok(whole)
}
