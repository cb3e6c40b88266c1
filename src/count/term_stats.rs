//! The df and total frequency of each term, and how those of threads, batches and machines merge.
//!
//! A large vocabulary is sharded by hash and each shard has its own lock, so many threads merge at
//! once into a single copy of it. One that fits the threads' own tables stays in those.

use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::{ITEMS_PER_TASK, Job, lock};
use crate::runtime::memory::{self, Grow, MakeRoom};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};
use crate::terms::Numbering;
use crate::terms::{TermTable, Terms, seed};

/// What a term costs to merge, or to sort.
pub const WORK_PER_TERM: usize = 30;

const SHARDS_PER_WORKER: usize = 4;
const MAX_SHARDS: usize = 256;

/// A term's document frequency and total frequency. It is packed, because there may be many
/// millions.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, packed(4))]
pub struct TermStats {
    pub df: u32,
    pub total: u64,
}

impl TermStats {
    #[inline]
    pub fn add(&mut self, other: Self) {
        *self = Self { df: self.df + other.df, total: self.total + other.total };
    }
}

/// Terms and their statistics, by id, as the input of a merge.
pub trait TermStatsSource {
    fn terms(&self) -> &Terms;
    fn term_stats(&self, id: usize) -> TermStats;
    /// A key that orders terms by first occurrence. Its upper half is at most the row of the term's
    /// first document.
    fn first_seen(&self, id: usize) -> u64;
}

/// Terms and their statistics, without a hash table.
#[derive(Default)]
pub struct TermStatsList {
    pub terms: Terms,
    pub stats: Vec<TermStats>,
    /// Empty unless the order of first appearance is kept.
    pub first_seen: Vec<u64>,
}

impl TermStatsSource for TermStatsList {
    fn terms(&self) -> &Terms {
        &self.terms
    }

    #[inline]
    fn term_stats(&self, id: usize) -> TermStats {
        self.stats[id]
    }

    fn first_seen(&self, id: usize) -> u64 {
        self.first_seen.get(id).copied().unwrap_or(0)
    }
}

/// One shard's terms and their statistics.
#[derive(Default)]
pub struct Shard {
    pub table: TermTable,
    pub stats: Vec<TermStats>,
    pub first_seen: Vec<u64>,
}

impl From<Shard> for TermStatsList {
    fn from(Shard { table, stats, first_seen }: Shard) -> Self {
        Self { terms: table.into_terms(), stats, first_seen }
    }
}

/// Merges the threads' own shards where they lie, with no new table. A term's statistics go to the
/// first shard that has it, and elsewhere its df becomes zero.
///
/// Returns a power of two of lists and, for each shard, the [`Numbering`] ids of its terms.
pub fn merge_in_place(
    shards: Vec<Shard>,
    job: &Job<'_>,
) -> Result<(Vec<TermStatsList>, Vec<Vec<u32>>)> {
    let count = shards.len().next_power_of_two();
    let (numbering, mut all_ids) = (Numbering::new(count), Vec::new());
    for (list, shard) in shards.iter().enumerate() {
        all_ids
            .try_push(memory::collect((0..shard.stats.len()).map(|at| numbering.id(list, at)))?)?;
    }
    let work = WORK_PER_TERM * all_ids.iter().skip(1).map(Vec::len).sum::<usize>();
    let slices = all_ids.iter_mut().enumerate().skip(1).flat_map(|(list, ids)| {
        (0..).step_by(ITEMS_PER_TASK).zip(ids.chunks_mut(ITEMS_PER_TASK)).map(move |it| (list, it))
    });
    job.for_each(work, slices, |(): &mut (), (list, (first, ids))| {
        let (earlier, terms) =
            (shards[..list].iter().map(|it| &it.table), shards[list].table.terms());
        TermTable::find_in_first(&earlier, terms, first..first + ids.len(), |at, other, there| {
            ids[at - first] = numbering.id(other, there as usize);
        });
        Ok(())
    })?;

    let mut lists = memory::collect(shards.into_iter().map(TermStatsList::from))?;
    for (list, ids) in all_ids.iter().enumerate().skip(1) {
        job.check()?;
        for (at, &id) in ids.iter().enumerate() {
            let (other, there) = numbering.locate(id);
            let (stats, seen) = (mem::take(&mut lists[list].stats[at]), lists[list].first_seen(at));
            lists[other].stats[there].add(stats);
            if let Some(first) = lists[other].first_seen.get_mut(there) {
                *first = seen.min(*first);
            }
        }
    }
    lists.resize_with(count, TermStatsList::default);
    Ok((lists, all_ids))
}

/// Term statistics that many threads can merge into at once.
pub struct ShardedTermStats {
    shards: Vec<Mutex<Shard>>,
    keeps_order: bool,
    merges: AtomicUsize,
}

/// For each shard, pairs of a term's id in a source and its id in the shard.
#[derive(Default)]
pub struct InternedIds(Vec<Vec<(u32, u32)>>);

impl ShardedTermStats {
    pub fn new(workers: usize, keeps_order: bool) -> Self {
        let count = if workers <= 1 { 1 } else { SHARDS_PER_WORKER * workers };
        let shards = (0..count.next_power_of_two().min(MAX_SHARDS)).map(|_| Mutex::default());
        Self { shards: shards.collect(), keeps_order, merges: AtomicUsize::new(0) }
    }

    /// Takes over one thread's terms as the only shard.
    pub fn from_shard(only: Shard, keeps_order: bool) -> Self {
        Self { shards: vec![only.into()], keeps_order, merges: AtomicUsize::new(0) }
    }

    /// The first half of a merge, which can fail: adds the source's terms. New terms have a df of
    /// zero, and count as absent until [`Self::add`].
    pub fn intern(
        &self,
        source: &impl TermStatsSource,
        wanted: Option<&TermTable>,
        job: &Job<'_>,
    ) -> Result<InternedIds> {
        let (terms, count) = (source.terms(), self.shards.len());
        let mut listed: Vec<Vec<(u32, u32)>> = vec![Vec::new(); count];
        listed.iter_mut().try_for_each(|list| list.make_room(terms.len() / count * 9 / 8))?;
        let seed = seed();
        let is_listed = |&(id, term): &_| {
            source.term_stats(id).df > 0 && wanted.is_none_or(|table| table.find(term).is_some())
        };
        for (id, term) in terms.iter().enumerate().filter(is_listed) {
            job.check_at(id)?;
            let hash = term.hash(seed);
            listed[(hash >> 40) as usize & (count - 1)].try_push((id as u32, hash as u32))?;
        }
        for list in self.shard_order() {
            job.check()?;
            let Shard { table, stats, first_seen } = &mut *lock(&self.shards[list]);
            if (table.terms().len() + listed[list].len()) * count >= u32::MAX as usize {
                return Err(Error::TooManyTerms);
            }
            // Reserve first, so that even after a failure each term has its statistics.
            stats.make_room(listed[list].len())?;
            first_seen.make_room(if self.keeps_order { listed[list].len() } else { 0 })?;
            let outcome = table.intern_from(terms, &mut listed[list], job);
            stats.resize(table.terms().len(), TermStats::default());
            first_seen.resize(if self.keeps_order { stats.len() } else { 0 }, u64::MAX);
            outcome?;
        }
        Ok(InternedIds(listed))
    }

    /// The second half, which cannot fail: adds the counts. `earlier_documents` precede the
    /// source's.
    pub fn add(
        &self,
        interned: &InternedIds,
        source: &impl TermStatsSource,
        earlier_documents: usize,
    ) {
        for list in self.shard_order() {
            let Shard { stats, first_seen, .. } = &mut *lock(&self.shards[list]);
            let pairs = &interned.0[list];
            for (at, &(source_id, shard_id)) in pairs.iter().enumerate() {
                pairs.get(at + LOOKAHEAD).inspect(|later| prefetch(stats, later.1 as usize));
                stats[shard_id as usize].add(source.term_stats(source_id as usize));
                if let Some(first) = first_seen.get_mut(shard_id as usize) {
                    *first = (*first).min(
                        source.first_seen(source_id as usize) + ((earlier_documents as u64) << 32),
                    );
                }
            }
        }
    }

    /// The order in which to visit the shards. Merges start far apart, so that they seldom wait for
    /// one another.
    fn shard_order(&self) -> impl Iterator<Item = usize> {
        let count = self.shards.len();
        let first = self.merges.fetch_add(SHARDS_PER_WORKER + 1, Relaxed) % count;
        (first..count).chain(0..first)
    }

    pub fn terms(&self) -> usize {
        self.shards.iter().map(|shard| lock(shard).stats.len()).sum()
    }

    pub fn copy_shards(&self, job: &Job<'_>) -> Result<Vec<TermStatsList>> {
        job.map(8 * self.terms(), self.shards.iter(), |shard| {
            let Shard { table, stats, first_seen } = &*lock(shard);
            Ok(TermStatsList {
                terms: table.terms().try_clone()?,
                stats: memory::copy(stats)?,
                first_seen: memory::copy(first_seen)?,
            })
        })
    }

    pub fn into_shards(self) -> Vec<TermStatsList> {
        let finish = |shard: Mutex<_>| Shard::into(mem::take(&mut *lock(&shard)));
        self.shards.into_iter().map(finish).collect()
    }
}

impl InternedIds {
    /// For each id of a source whose terms were all interned, the term's [`Numbering`] id here.
    pub fn ids(&self) -> Result<Vec<u32>> {
        let mut ids: Vec<u32> = memory::zeroed(self.0.iter().map(Vec::len).sum())?;
        let numbering = Numbering::new(self.0.len());
        for (list, pairs) in self.0.iter().enumerate() {
            for &(source_id, shard_id) in pairs {
                ids[source_id as usize] = numbering.id(list, shard_id as usize);
            }
        }
        Ok(ids)
    }
}
