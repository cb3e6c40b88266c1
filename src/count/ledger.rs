//! Statistics that outlive a call, for fits that come in batches or from several machines.

use super::Counts;
use super::statistics::{Extent, Statistics, Tallied, Tally, WORK_PER_TERM};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::terms::{TermTable, Terms};

/// A ledger is partitioned as if for this many threads, whichever it meets later.
const WORKERS: usize = 8;

/// What some documents add to a ledger. A term may be in several of the lists.
pub struct Summary {
    pub(super) extent: Extent,
    pub(super) lists: Vec<Tallied>,
}

impl Summary {
    /// The terms are in order of first appearance, if that matters. The figures may come from a
    /// file, so they are checked: no sum that a ledger makes of them can then overflow.
    pub fn stored(extent: Extent, terms: Terms, df: &[u32], totals: &[i64]) -> Result<Self> {
        let is_possible = |(&df, &total): (&u32, &i64)| {
            (1..=extent.documents).contains(&(df as usize)) && i64::from(df) <= total
        };
        if df.len() != terms.len()
            || totals.len() != terms.len()
            || !df.iter().zip(totals).all(is_possible)
            || totals.iter().map(|&total| total as u128).sum::<u128>() > extent.length.into()
        {
            return Err(Error::Invalid("the stored statistics contradict one another"));
        }
        let tallies = df.iter().zip(totals).map(|(&df, &total)| Tally { df, total: total as u64 });
        let firsts = memory::collect((0..terms.len()).map(|id| id as u64))?;
        Ok(Self {
            extent,
            lists: vec![Tallied { terms, tallies: memory::collect(tallies)?, firsts }],
        })
    }

    pub fn work(&self) -> usize {
        WORK_PER_TERM * self.lists.iter().map(|list| list.terms.len()).sum::<usize>()
    }
}

pub struct Ledger {
    extent: Extent,
    statistics: Statistics,
}

impl Ledger {
    pub fn new(keeps_order: bool) -> Self {
        Self { extent: Extent::default(), statistics: Statistics::new(WORKERS, keeps_order) }
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// What a pass over all the terms takes.
    pub fn work(&self) -> usize {
        WORK_PER_TERM * self.statistics.terms()
    }

    /// Takes in documents that come after all earlier ones, in time that follows their terms alone.
    /// Terms outside `fixed` are left out. After a failure, no count has changed.
    pub fn add(
        &mut self,
        summary: &Summary,
        fixed: Option<&TermTable>,
        job: &Job<'_>,
    ) -> Result<()> {
        let extent = Extent {
            documents: self.extent.documents.saturating_add(summary.extent.documents),
            length: self.extent.length.saturating_add(summary.extent.length),
        };
        if extent.documents > u32::MAX as usize || extent.length > i64::MAX as u64 {
            return Err(Error::TooManyDocuments);
        }
        let entered = job.map(summary.work(), summary.lists.iter(), |list| {
            self.statistics.enter(list, fixed, job)
        })?;
        // From here on nothing may stop it.
        let job = Job::uninterrupted(job.workers_for(summary.work() / 8));
        job.for_each(
            usize::MAX,
            entered.iter().zip(&summary.lists),
            |(): &mut (), (entered, list)| {
                self.statistics.add(entered, list, self.extent.documents);
                Ok(())
            },
        )?;
        self.extent = extent;
        Ok(())
    }

    pub fn summary(&self, job: &Job<'_>) -> Result<Summary> {
        Ok(Summary { extent: self.extent, lists: self.statistics.copy_partitions(job)? })
    }

    /// What one fit on all the documents would have counted.
    pub fn counts(&self, fixed: Option<&TermTable>, job: &Job<'_>) -> Result<Counts> {
        let Summary { extent, lists } = self.summary(job)?;
        let Some(fixed) = fixed else { return Ok(Counts::listed(extent, lists, Vec::new())) };
        let mut tallies: Vec<Tally> = memory::zeroed(fixed.terms().len())?;
        for list in lists {
            for (nth, (term, tally)) in list.terms.iter().zip(list.tallies).enumerate() {
                job.check_at(nth)?;
                if let Some(column) = fixed.find(term) {
                    tallies[column as usize] = tally;
                }
            }
        }
        Ok(Counts::fixed(extent, tallies, Vec::new()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terms::Term;

    fn one_document_of(word: &str) -> Summary {
        let mut terms = Terms::default();
        terms.push(Term::new(word.as_bytes())).unwrap();
        Summary::stored(Extent { documents: 1, length: 1 }, terms, &[1], &[1]).unwrap()
    }

    #[test]
    fn terms_that_a_failed_merge_entered_are_never_counted() {
        let (mut ledger, job) = (Ledger::new(true), &Job::uninterrupted(1));
        ledger.add(&one_document_of("fox"), None, job).unwrap();
        ledger.statistics.enter(&one_document_of("hen").lists[0], None, job).unwrap();

        let mut merged = Ledger::new(true);
        merged.add(&one_document_of("owl"), None, job).unwrap();
        merged.add(&ledger.summary(job).unwrap(), None, job).unwrap();
        let counted = |ledger: &Ledger| {
            ledger.counts(None, job).unwrap().found.sorted_ids(&(1..=9), job).unwrap().len()
        };
        assert_eq!((counted(&ledger), counted(&merged)), (1, 2));
    }
}
