//! Removes stop words from batches of tokens.

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::terms::{ABSENT, LookupScratch, TermTable};
use crate::text::batch::{Batch, Pending, Sink};
use crate::text::compact::Compactor;

/// The English stop list of the Glasgow Information Retrieval Group, separated by white space.
pub const ENGLISH: &str = include_str!("english_stop_words.txt");

/// The stemmer's languages that have a list in the `stop-words` crate, and their codes there.
const LANGUAGES: &str = "arabic ar armenian hy basque eu catalan ca czech cs danish da dutch nl \
    esperanto eo estonian et finnish fi french fr german de greek el hindi hi hungarian hu \
    indonesian id irish ga italian it lithuanian lt nepali ne norwegian no persian fa polish pl \
    portuguese pt romanian ro russian ru sesotho st spanish es swedish sv tamil ta turkish tr";

/// Each language but English, with its words.
pub fn lists() -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    let mut words = LANGUAGES.split_whitespace();
    std::iter::from_fn(move || Some((words.next()?, stop_words::get(words.next()?))))
}

/// One thread's buffers for removing stop words.
#[derive(Default)]
pub struct StopFilter {
    probes: LookupScratch,
    compactor: Compactor,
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
        let kept = self.compactor.retain(ids.len(), ends, |from, to| {
            room[to] = batch.spans[from];
            ids[from] == ABSENT
        })?;
        sink(Batch { text: batch.text, spans: &spans[..kept], ends })
    }
}
