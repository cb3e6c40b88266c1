//! A numbered list of terms.

use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::select_unpredictable;

use super::key::{Key, Term, seed};
use crate::runtime::error::Result;
use crate::runtime::job::{ITEMS_PER_TASK, Job, take_front};
use crate::runtime::memory::{self, Grow, MakeRoom};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};

/// A long term is kept after its length, which takes this many bytes.
pub(super) const HEADER: usize = 4;

/// Terms by id: a key for each, and the text of the long ones.
#[derive(Default)]
pub struct Terms {
    keys: Vec<Key>,
    long_terms: Vec<u8>,
}

impl Terms {
    /// Each long key must give the offset of its term's header.
    pub(super) fn of_parts(long_terms: Vec<u8>, keys: Vec<Key>) -> Self {
        Self { keys, long_terms }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    #[inline]
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    #[inline]
    pub fn get(&self, id: usize) -> Term<'_> {
        self.resolve(self.keys[id])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Term<'_>> {
        self.keys.iter().map(|&key| self.resolve(key))
    }

    /// Starts loading the text behind a key.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        prefetch(
            &self.long_terms,
            select_unpredictable(key.offset().is_some(), key.offset_unchecked(), 0),
        );
    }

    #[inline]
    fn resolve(&self, key: Key) -> Term<'_> {
        let Some(offset) = key.offset() else { return Term::Short(key) };
        let (header, rest) = self.long_terms[offset..].split_first_chunk().expect("it was written");
        Term::Long(&rest[..u32::from_le_bytes(*header) as usize])
    }

    #[inline]
    pub fn push(&mut self, term: Term<'_>) -> Result<()> {
        let key = match term {
            Term::Short(key) => key,
            Term::Long(bytes) => {
                let key = Key::of(bytes).kept_at(self.long_terms.len());
                self.long_terms.try_append(&(bytes.len() as u32).to_le_bytes())?;
                self.long_terms.try_append(bytes)?;
                key
            }
        };
        self.keys.try_push(key)
    }

    /// A 128-bit hash of the whole list, comparable only within one process.
    pub fn fingerprint(&self) -> [u64; 2] {
        [0_u8, 1].map(|half| {
            let mut hasher = seed().strong.build_hasher();
            (half, self.len()).hash(&mut hasher);
            // Long terms lie in the order of their keys, so equal lists have equal bytes.
            hasher.write(bytemuck::cast_slice(&self.keys));
            hasher.write(&self.long_terms);
            hasher.finish()
        })
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { keys: memory::copy(&self.keys)?, long_terms: memory::copy(&self.long_terms)? })
    }

    pub fn reserve(&mut self, more: usize) -> Result<()> {
        self.keys.make_room(more)
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.long_terms.clear();
    }
}

/// A new list of the terms that `locate` finds for the ids, made in parallel.
pub fn gather<'a>(
    ids: &[u32],
    locate: impl Fn(u32) -> (&'a Terms, usize) + Sync,
    job: &Job<'_>,
) -> Result<Terms> {
    let long_term = |id: u32, key: Key| match key.offset().map(|_| locate(id).0.resolve(key)) {
        Some(Term::Long(bytes)) => Some(bytes),
        _ => None,
    };
    let work = 8 * ids.len();

    let mut keys: Vec<Key> = memory::zeroed(ids.len())?;
    let sizes = job.map(
        work,
        ids.chunks(ITEMS_PER_TASK).zip(keys.chunks_mut(ITEMS_PER_TASK)),
        |(ids, keys)| {
            for (nth, (key, &id)) in keys.iter_mut().zip(ids).enumerate() {
                if let Some((terms, at)) = ids.get(nth + 2 * LOOKAHEAD).map(|&later| locate(later))
                {
                    prefetch(&terms.keys, at);
                }
                let (terms, at) = locate(id);
                *key = terms.keys[at];
                terms.prefetch(*key);
            }
            let long_terms = ids.iter().zip(&*keys).filter_map(|(&id, &key)| long_term(id, key));
            Ok(long_terms.map(|bytes| HEADER + bytes.len()).sum::<usize>())
        },
    )?;

    let mut long_terms: Vec<u8> = memory::zeroed(sizes.iter().sum())?;
    let (work, mut rest, mut end) = (long_terms.len(), &mut long_terms[..], 0);
    let rooms = sizes.iter().map(|&size| {
        end += size;
        (end - size, take_front(&mut rest, size))
    });
    let tasks = ids.chunks(ITEMS_PER_TASK).zip(keys.chunks_mut(ITEMS_PER_TASK)).zip(rooms);
    job.for_each(work, tasks, |(): &mut (), ((ids, keys), (mut offset, mut room))| {
        let (mut poller, start) = (job.poller(), offset);
        for (&id, key) in ids.iter().zip(keys) {
            let Some(bytes) = long_term(id, *key) else { continue };
            poller.advance_to(offset - start)?;
            take_front(&mut room, HEADER).copy_from_slice(&(bytes.len() as u32).to_le_bytes());
            take_front(&mut room, bytes.len()).copy_from_slice(bytes);
            *key = key.kept_at(offset);
            offset += HEADER + bytes.len();
        }
        Ok(())
    })?;
    Ok(Terms { keys, long_terms })
}
