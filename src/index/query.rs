//! Counts the terms of one query, at far less cost than the fit by which documents are counted.

use super::documents::Documents;
use crate::analyze::{Analyzer, Scratch};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::terms::{LookupScratch, TermTable};
use crate::text::document::Document;

/// One thread's buffers, for one analyzer. After a failure they must be dropped.
#[derive(Default)]
pub struct QueryCounter {
    scratch: Scratch,
    probes: LookupScratch,
    counts: Vec<i32>,
}

impl QueryCounter {
    /// The entries are in the order of their terms, though not of their ids.
    pub fn count(
        &mut self,
        analyzer: &Analyzer,
        query: Document<'_>,
        job: &Job<'_>,
    ) -> Result<Documents> {
        let (Self { scratch, probes, counts }, mut table) = (self, TermTable::default());
        counts.clear();
        analyzer.analyze(&[query], scratch, job, &mut |batch| {
            table.tally((batch.text, batch.spans), probes, counts, job)
        })?;
        let (terms, mut counted) = (table.terms(), Documents::default());
        let mut ids = memory::collect(0..terms.len() as u32)?;
        let term = |id: &u32| terms.get(*id as usize);
        ids.sort_unstable_by(|a, b| term(a).with_bytes(|a| term(b).with_bytes(|b| a.cmp(b))));
        let counts = memory::collect(ids.iter().map(|&id| counts[id as usize]))?;
        let size = counts.iter().sum::<i32>() as u32;
        counted.corpus.extend(&ids, &counts, &[ids.len() as u32], &[size])?;
        Ok(Documents { terms: Some(table), ..counted })
    }
}
