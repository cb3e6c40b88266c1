//! Builds the text of n-grams from the numbers of their words.

use super::key::{Key, MAX_SHORT, Term};
use super::list::{HEADER, Terms};
use crate::runtime::error::Result;
use crate::runtime::job::{ITEMS_PER_TASK, Job, take_front};
use crate::runtime::memory::{self, MakeRoom};
use crate::runtime::prefetch::prefetch;

const WORK_PER_TERM: usize = 30;
/// The cache misses of this many terms overlap.
const GROUP: usize = 32;

/// For each id, the words that `numbers_of` lists, joined by spaces. The first word has number 1.
pub fn join<'a>(
    words: &Terms,
    ids: &[u32],
    numbers_of: impl Fn(u32) -> &'a [u32] + Sync,
    job: &Job<'_>,
) -> Result<Terms> {
    let mut keys: Vec<Key> = memory::zeroed(ids.len())?;
    let tasks = ids.chunks(ITEMS_PER_TASK).zip(keys.chunks_mut(ITEMS_PER_TASK));
    let long_terms = job.map(WORK_PER_TERM * ids.len(), tasks, |(ids, keys)| {
        let (mut long_terms, mut poller) = (Vec::new(), job.poller());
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
                poller.advance_to(long_terms.len())?;
                *key = join_words(words, numbers, &mut long_terms)?;
            }
        }
        Ok(long_terms)
    })?;
    Ok(Terms::of_parts(concatenate(&mut keys, long_terms, job)?, keys))
}

/// The key of the joined words. If they make a long term, that is appended to `long_terms`.
#[inline]
fn join_words(words: &Terms, numbers: &[u32], long_terms: &mut Vec<u8>) -> Result<Key> {
    let words = numbers.iter().map(|&number| words.get(number as usize - 1));
    let len = words.clone().map(|word| word.size() + 1).sum::<usize>() - 1;
    if len <= MAX_SHORT {
        return Ok(Key::of_words(words));
    }
    let offset = long_terms.len();
    long_terms.make_room(HEADER + len + 1 + MAX_SHORT)?;
    long_terms.extend_from_slice(&(len as u32).to_le_bytes());
    for word in words {
        let end = long_terms.len() + word.size();
        match word {
            // A copy of fixed length is two instructions and no call.
            Term::Short(key) => long_terms.extend_from_slice(&key.padded()),
            Term::Long(bytes) => long_terms.extend_from_slice(bytes),
        }
        long_terms.truncate(end);
        long_terms.push(b' ');
    }
    long_terms.pop();
    Ok(Key::of(&long_terms[offset + HEADER..]).kept_at(offset))
}

/// Each slice of the keys has kept its long terms apart. Puts them end to end, and updates the
/// keys' offsets.
fn concatenate(keys: &mut [Key], parts: Vec<Vec<u8>>, job: &Job<'_>) -> Result<Vec<u8>> {
    let mut whole: Vec<u8> = memory::zeroed(parts.iter().map(Vec::len).sum())?;
    let (work, mut rest, mut end) = (whole.len(), &mut whole[..], 0);
    let tasks = keys.chunks_mut(ITEMS_PER_TASK).zip(parts).map(|(keys, part)| {
        end += part.len();
        (keys, end - part.len(), take_front(&mut rest, part.len()), part)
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
