//! Sorts distinct terms in parallel, in code point order.
//!
//! This is a sample sort: a sample of the terms cuts their range into buckets. Slices of the input
//! are distributed to the buckets, and then each bucket is sorted in the cache, eight bytes of its
//! terms at a time.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::key::Key;
use super::list::Terms;
use super::numbering::Numbering;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job, take_front};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::prefetch;

const TERMS_PER_BUCKET: usize = 128;
const MAX_BUCKETS: usize = 2048;
const SAMPLES_PER_BUCKET: usize = 2;
const GROUP: usize = 8;
const SLICES: usize = 128;
const MIN_SLICE: usize = 1 << 14;

/// One slice's ids, grouped by bucket.
#[derive(Default)]
struct Bucketed {
    ids: Vec<u32>,
    bounds: Vec<u32>,
}

impl Bucketed {
    fn bucket(&self, bucket: usize) -> &[u32] {
        &self.ids[self.bounds[bucket] as usize..self.bounds[bucket + 1] as usize]
    }
}

#[derive(Default)]
struct Scratch {
    /// Eight bytes of a term, and its id.
    words: Vec<(u64, u32)>,
    /// Ranges of `words` that are equal so far, and which eight bytes come next.
    ties: Vec<(Range<usize>, usize)>,
}

/// The ids of the terms for which `wanted(list, position)` holds, in order.
pub fn sorted_ids(
    lists: &[&Terms],
    wanted: impl Fn(usize, usize) -> bool + Sync,
    job: &Job<'_>,
) -> Result<Vec<u32>> {
    let numbering = Numbering::new(lists.len());
    let total: usize = lists.iter().map(|terms| terms.len()).sum();
    let splitters = splitters(lists, total);

    let slice_len = MIN_SLICE.max(total / SLICES);
    let slices = lists.iter().enumerate().flat_map(|(list, terms)| {
        (0..terms.len())
            .step_by(slice_len)
            .map(move |at| (list, at..terms.len().min(at + slice_len)))
    });
    let bucketed =
        job.map(10 * total, slices.collect::<Vec<_>>().into_iter(), |(list, positions)| {
            let mut pairs = memory::with_capacity(positions.len())?;
            pairs.extend(positions.filter(|&at| wanted(list, at)).map(|at| (0, at as u32)));
            find_buckets(&mut pairs, lists[list].keys(), &splitters);
            for (_, at) in &mut pairs {
                *at = numbering.id(list, *at as usize);
            }
            group_by_bucket(&pairs, splitters.len() + 1)
        })?;

    let size = |bucket| bucketed.iter().map(|slice| slice.bucket(bucket).len()).sum();
    let mut sorted: Vec<u32> = memory::zeroed(bucketed.iter().map(|slice| slice.ids.len()).sum())?;
    let (work, mut rest) = (30 * sorted.len(), &mut sorted[..]);
    let tasks = (0..=splitters.len()).map(|bucket| (bucket, take_front(&mut rest, size(bucket))));
    job.for_each(work, tasks, |scratch: &mut Scratch, (bucket, out)| {
        let word = |id: u32, nth: usize| match (numbering.locate(id), nth) {
            ((list, at), 0) => {
                let key = lists[list].keys()[at];
                lists[list].prefetch(key);
                key.prefix()
            }
            ((list, at), _) => lists[list].get(at).word(nth),
        };
        scratch.words.clear();
        let mut poller = job.poller();
        for slice in &bucketed {
            poller.advance_to(scratch.words.len())?;
            scratch.words.try_extend(slice.bucket(bucket).iter().map(|&id| {
                let (list, at) = numbering.locate(id);
                prefetch(lists[list].keys(), at);
                (0, id)
            }))?;
        }
        scratch.sort(word, job)?;
        out.iter_mut().zip(&scratch.words).for_each(|(out, &(_, id))| *out = id);
        Ok(())
    })?;
    Ok(sorted)
}

/// For each (bucket, position), counts the splitters up to its key. The searches of a group take
/// each step together, so that none waits for its own last one.
fn find_buckets(pairs: &mut [(u32, u32)], keys: &[Key], splitters: &[u64]) {
    for group in pairs.chunks_mut(GROUP) {
        let (mut prefixes, mut buckets) = ([0; GROUP], [0; GROUP]);
        for (prefix, &(_, at)) in prefixes.iter_mut().zip(&*group) {
            *prefix = keys[at as usize].prefix();
        }
        let mut left = splitters.len() + 1;
        while left > 1 {
            let half = left / 2;
            for (bucket, &prefix) in buckets.iter_mut().zip(&prefixes) {
                let is_later = splitters[*bucket + half - 1] <= prefix;
                *bucket = select_unpredictable(is_later, *bucket + half, *bucket);
            }
            left -= half;
        }
        group.iter_mut().zip(buckets).for_each(|(pair, bucket)| pair.0 = bucket as u32);
    }
}

fn splitters(lists: &[&Terms], total: usize) -> Vec<u64> {
    let buckets = (total / TERMS_PER_BUCKET).clamp(1, MAX_BUCKETS);
    let stride = (total / (buckets * SAMPLES_PER_BUCKET)).max(1);
    let keys = lists.iter().flat_map(|terms| terms.keys().iter().step_by(stride));
    let mut sample: Vec<u64> = keys.map(|key| key.prefix()).collect();
    sample.sort_unstable();
    sample.into_iter().step_by(SAMPLES_PER_BUCKET).skip(1).collect()
}

/// Groups (bucket, id) pairs by bucket.
fn group_by_bucket(pairs: &[(u32, u32)], buckets: usize) -> Result<Bucketed> {
    let mut bounds: Vec<u32> = memory::zeroed(buckets + 2)?;
    for &(bucket, _) in pairs {
        bounds[bucket as usize + 2] += 1;
    }
    for bucket in 1..bounds.len() {
        bounds[bucket] += bounds[bucket - 1];
    }
    let mut ids: Vec<u32> = memory::zeroed(pairs.len())?;
    for &(bucket, id) in pairs {
        let next = &mut bounds[bucket as usize + 1];
        ids[*next as usize] = id;
        *next += 1;
    }
    Ok(Bucketed { ids, bounds })
}

impl Scratch {
    fn sort(&mut self, word: impl Fn(u32, usize) -> u64, job: &Job<'_>) -> Result<()> {
        self.ties.try_push((0..self.words.len(), 0))?;
        let (mut poller, mut read) = (job.poller(), 0);
        while let Some((range, nth)) = self.ties.pop() {
            let mut start = range.start;
            let words = &mut self.words[range];
            for chunk in words.chunks_mut(CHECK_INTERVAL) {
                read += chunk.len();
                poller.advance_to(read)?;
                for entry in chunk {
                    entry.0 = word(entry.1, nth);
                }
            }
            job.sort_by_key(words, |&(word, _)| word)?;
            for tie in words.chunk_by(|a, b| a.0 == b.0) {
                if tie.len() > 1 && tie[0].0 != 0 {
                    self.ties.try_push((start..start + tie.len(), nth + 1))?;
                }
                start += tie.len();
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::terms::{Term, gather};

    proptest! {
        #![proptest_config(crate::seeded::cases(20))]

        #[test]
        fn terms_come_out_as_the_standard_sort_has_them(
            words in prop::collection::hash_set("(a{7}){0,3}[\0abé\u{10ffff}]{0,9}", 0..20_000),
        ) {
            let mut lists: Vec<_> = (0..4).map(|_| Terms::default()).collect();
            for (at, word) in words.iter().enumerate() {
                lists[at % 4].push(Term::new(word.as_bytes()))?;
            }
            let job = Job::uninterrupted(3);
            let ids = sorted_ids(&lists.iter().collect::<Vec<_>>(), |_, _| true, &job)?;
            let locate = |id| { let (list, at) = Numbering::new(4).locate(id); (&lists[list], at) };
            let sorted = gather(&ids, locate, &job)?;
            let mut expected: Vec<_> = words.iter().map(String::as_bytes).collect();
            expected.sort_unstable();
            prop_assert!(sorted.iter().eq(expected.into_iter().map(Term::new)));
        }
    }
}
