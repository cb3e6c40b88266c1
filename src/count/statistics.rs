//! What is known about each term, and the one way in which such knowledge merges.
//!
//! Terms are partitioned by hash and each partition has its own lock, so many threads merge at
//! once and the whole is held only once.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, lock};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};
use crate::terms::Numbering;
use crate::terms::{TermTable, Terms, seed};

/// What a term costs to merge, or to sort.
pub const WORK_PER_TERM: usize = 30;

const PARTITIONS_PER_WORKER: usize = 4;
const MAX_PARTITIONS: usize = 256;

/// Packed, because there may be many millions.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, packed(4))]
pub struct Tally {
    pub df: u32,
    pub total: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, other: Self) {
        *self = Self { df: self.df + other.df, total: self.total + other.total };
    }
}

/// How much text has been counted.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    pub documents: usize,
    /// Of all terms, repeats included, whether or not they are in a vocabulary.
    pub length: u64,
}

/// What is known of some terms, by id.
pub trait Source {
    fn terms(&self) -> &Terms;
    fn tally(&self, id: usize) -> Tally;
    /// A number that is less for a term that comes earlier. Its upper half is at most the row of
    /// the term's first document.
    fn first(&self, id: usize) -> u64;
}

/// Terms that no longer need to be found by their text.
#[derive(Default)]
pub struct Tallied {
    pub terms: Terms,
    pub tallies: Vec<Tally>,
    /// Empty unless the order of first appearance is kept.
    pub firsts: Vec<u64>,
}

impl Source for Tallied {
    fn terms(&self) -> &Terms {
        &self.terms
    }

    #[inline]
    fn tally(&self, id: usize) -> Tally {
        self.tallies[id]
    }

    fn first(&self, id: usize) -> u64 {
        self.firsts.get(id).copied().unwrap_or(0)
    }
}

#[derive(Default)]
pub struct Partition {
    pub table: TermTable,
    pub tallies: Vec<Tally>,
    pub firsts: Vec<u64>,
}

impl From<Partition> for Tallied {
    fn from(Partition { table, tallies, firsts }: Partition) -> Self {
        Self { terms: table.into_terms(), tallies, firsts }
    }
}

pub struct Statistics {
    partitions: Vec<Mutex<Partition>>,
    keeps_order: bool,
    merges: AtomicUsize,
}

/// For each partition, pairs of a term's id in a source and its id in the partition.
#[derive(Default)]
pub struct Entered(Vec<Vec<(u32, u32)>>);

impl Statistics {
    pub fn new(workers: usize, keeps_order: bool) -> Self {
        let count = if workers <= 1 { 1 } else { PARTITIONS_PER_WORKER * workers };
        let partitions =
            (0..count.next_power_of_two().min(MAX_PARTITIONS)).map(|_| Mutex::default());
        Self { partitions: partitions.collect(), keeps_order, merges: AtomicUsize::new(0) }
    }

    pub fn beginning_with(only: Partition, keeps_order: bool) -> Self {
        Self { partitions: vec![only.into()], keeps_order, merges: AtomicUsize::new(0) }
    }

    /// The half of a merge that can fail. It leaves new terms with a df of zero, which count as
    /// not being there.
    pub fn enter(
        &self,
        source: &impl Source,
        wanted: Option<&TermTable>,
        job: &Job<'_>,
    ) -> Result<Entered> {
        let (terms, count) = (source.terms(), self.partitions.len());
        let mut listed: Vec<Vec<(u32, u32)>> = vec![Vec::new(); count];
        listed.iter_mut().try_for_each(|list| list.try_reserve(terms.len() / count * 9 / 8))?;
        let seed = seed();
        let is_listed = |&(id, term): &_| {
            source.tally(id).df > 0 && wanted.is_none_or(|table| table.find(term).is_some())
        };
        for (id, term) in terms.iter().enumerate().filter(is_listed) {
            job.check_at(id)?;
            let hash = term.hash(seed);
            listed[(hash >> 40) as usize & (count - 1)].try_push((id as u32, hash as u32))?;
        }
        for list in self.in_turn() {
            job.check()?;
            let Partition { table, tallies, firsts } = &mut *lock(&self.partitions[list]);
            if (table.terms().len() + listed[list].len()) * count >= u32::MAX as usize {
                return Err(Error::TooManyTerms);
            }
            // Room comes first, so that even after a failure each term has its figures.
            tallies.try_reserve(listed[list].len())?;
            firsts.try_reserve(if self.keeps_order { listed[list].len() } else { 0 })?;
            let outcome = table.intern_from(terms, &mut listed[list], job);
            tallies.resize(table.terms().len(), Tally::default());
            firsts.resize(if self.keeps_order { tallies.len() } else { 0 }, u64::MAX);
            outcome?;
        }
        Ok(Entered(listed))
    }

    /// The half that cannot. This many documents come before the source's.
    pub fn add(&self, entered: &Entered, source: &impl Source, earlier_documents: usize) {
        for list in self.in_turn() {
            let Partition { tallies, firsts, .. } = &mut *lock(&self.partitions[list]);
            let pairs = &entered.0[list];
            for (at, &(there, here)) in pairs.iter().enumerate() {
                pairs.get(at + LOOKAHEAD).inspect(|later| prefetch(tallies, later.1 as usize));
                tallies[here as usize].add(source.tally(there as usize));
                if let Some(first) = firsts.get_mut(here as usize) {
                    *first = (*first)
                        .min(source.first(there as usize) + ((earlier_documents as u64) << 32));
                }
            }
        }
    }

    /// Merges start far apart, so that they seldom wait for one another.
    fn in_turn(&self) -> impl Iterator<Item = usize> {
        let count = self.partitions.len();
        let first = self.merges.fetch_add(PARTITIONS_PER_WORKER + 1, Relaxed) % count;
        (first..count).chain(0..first)
    }

    pub fn terms(&self) -> usize {
        self.partitions.iter().map(|partition| lock(partition).tallies.len()).sum()
    }

    pub fn copy_partitions(&self, job: &Job<'_>) -> Result<Vec<Tallied>> {
        job.map(8 * self.terms(), self.partitions.iter(), |partition| {
            let Partition { table, tallies, firsts } = &*lock(partition);
            Ok(Tallied {
                terms: table.terms().try_clone()?,
                tallies: memory::copy(tallies)?,
                firsts: memory::copy(firsts)?,
            })
        })
    }

    pub fn into_partitions(self) -> Vec<Tallied> {
        let finish = |partition: Mutex<_>| Partition::into(std::mem::take(&mut *lock(&partition)));
        self.partitions.into_iter().map(finish).collect()
    }
}

impl Entered {
    /// For each id in a source whose terms were all entered, the term's [`Numbering`] id here.
    pub fn ids(&self) -> Result<Vec<u32>> {
        let mut ids: Vec<u32> = memory::zeroed(self.0.iter().map(Vec::len).sum())?;
        let numbering = Numbering::new(self.0.len());
        for (list, pairs) in self.0.iter().enumerate() {
            for &(there, here) in pairs {
                ids[there as usize] = numbering.id(list, here as usize);
            }
        }
        Ok(ids)
    }
}
