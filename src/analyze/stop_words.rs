//! Removes stop words from batches of tokens.

use super::scripts::is_in_words;
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::terms::{ABSENT, LookupScratch, TermTable};
use crate::text::batch::{Batch, Pending, Sink};
use crate::text::compact::Compactor;

/// The English stop list of the Glasgow Information Retrieval Group, separated by white space.
pub const ENGLISH: &str = include_str!("english_stop_words.txt");

/// The English list has none of these, nor the pieces into which a tokenizer cuts them.
pub const CONTRACTIONS: &str = "ain't aren't can't couldn't didn't doesn't don't hadn't hasn't isn't \
    mightn't mustn't needn't shan't shouldn't wasn't weren't wouldn't could've should've would've \
    i've we've you've they've i'll he'll she'll it'll we'll you'll they'll we're you're they're \
    he's she's it's that's there's what's who's";

/// These would leave a word or a letter that has a meaning of its own, so they go only whole.
pub const WHOLE_CONTRACTIONS: &str = "won't haven't i'm i'd he'd she'd we'd you'd they'd";

const APOSTROPHES: [char; 2] = ['\'', '’'];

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

/// The parts of a listed word between its apostrophes. A phrase such as "new york" or "e-mail" has
/// none: its parts are words of their own, which must not be dropped.
pub fn pieces(word: &str) -> impl Iterator<Item = &str> {
    let is_one_word = word.chars().all(|c| APOSTROPHES.contains(&c) || is_in_words(c.into()));
    word.split(APOSTROPHES).filter(move |piece| is_one_word && !piece.is_empty())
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
