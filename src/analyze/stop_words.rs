//! Removes stop words from batches of tokens.

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::terms::{ABSENT, Probes, TermTable};
use crate::text::batch::{Batch, Pending, Sink};
use crate::text::sieve::Sieve;

/// The English stop list of the Glasgow Information Retrieval Group, parted by white space.
pub const ENGLISH: &str = include_str!("english_stop_words.txt");

#[derive(Default)]
pub struct StopFilter {
    probes: Probes,
    sieve: Sieve,
    kept: Pending,
}

impl StopFilter {
    pub fn filter(
        &mut self,
        stop_words: &TermTable,
        batch: Batch<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let ids = stop_words.find_all(batch.text, batch.spans, &mut self.probes)?;
        let Pending { spans, ends } = &mut self.kept;
        spans.grow_to(batch.spans.len())?;
        ends.clear();
        ends.try_append(batch.ends)?;
        let room = &mut spans[..];
        let kept = self.sieve.sift(ids.len(), ends, |from, to| {
            room[to] = batch.spans[from];
            ids[from] == ABSENT
        })?;
        sink(Batch { text: batch.text, spans: &spans[..kept], ends })
    }
}
