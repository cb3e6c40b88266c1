//! The stages before stemming: clean, normalise, split, and drop stop words.

use super::clean::CleanScratch;
use super::normalize::Group;
use super::pattern::RunScratch;
use super::stop_words::StopFilter;
use super::{Analyzer, Tokenizer, scripts, whitespace};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::prefetch::LOOKAHEAD;
use crate::simd::Level;
use crate::text::batch::{Batch, Emitter, Pending, Sink, Span};
use crate::text::document::{self, Document};

/// The tokenizers' buffers.
#[derive(Default)]
struct TokenizerScratch {
    runs: RunScratch,
    pending: Pending,
}

/// One thread's buffers.
#[derive(Default)]
pub struct WordScratch {
    cleaning: CleanScratch,
    splitting: SplitScratch,
}

/// Those of the stages after cleaning.
#[derive(Default)]
pub(super) struct SplitScratch {
    pub(super) group: Group,
    tokenizer_scratch: TokenizerScratch,
    segments: Pending,
    stop_filter: StopFilter,
}

impl Analyzer {
    /// Gives `sink` the tokens that are not stop words.
    pub fn split_words(
        &self,
        documents: &[Document<'_>],
        WordScratch { cleaning, splitting }: &mut WordScratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        self.cleaned(documents, cleaning, job, |clean| {
            self.split_clean(clean, splitting, job, sink)
        })
    }

    /// Gives `to` the documents as the cleaner leaves them, some at a time.
    #[inline]
    pub(super) fn cleaned(
        &self,
        documents: &[Document<'_>],
        scratch: &mut CleanScratch,
        job: &Job<'_>,
        mut to: impl FnMut(&[Document<'_>]) -> Result<()>,
    ) -> Result<()> {
        let Some(cleaner) = &self.cleaner else { return to(documents) };
        cleaner.clean(documents, scratch, job, &mut |group| group.with_documents(&mut to))
    }

    #[inline(never)]
    fn split_clean(
        &self,
        documents: &[Document<'_>],
        scratch: &mut SplitScratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        // Cut a long document at spaces: each part fits the cache, and non-ASCII text slows only
        // its own part.
        let cut_sizes = 2 * Group::SIZE + 1..=self.longest_to_cut_once_clean();
        let (mut rest, mut remainder, mut done, mut poller) = (documents, None, 0, job.poller());
        while let Some(&first) = remainder.as_ref().or(rest.first()) {
            poller.advance_to(done)?;
            let is_cut = remainder.is_some() || cut_sizes.contains(&first.size());
            let halves = is_cut.then(|| first.split_at_space(Group::SIZE)).flatten();
            let part = [halves.map_or(first, |(front, _)| front)];
            let source = if is_cut { &part } else { rest };
            let group = &mut scratch.group;
            self.normalizer.fill(Level::current(), group, source, job)?;
            remainder = halves.map(|(_, back)| back);
            if remainder.is_some() {
                // No document ends in this part.
                group.ends.clear();
            }
            rest = &rest[group.ends.len()..];
            // The next group's text is prefetched while this one is counted.
            let upcoming = if remainder.is_some() { remainder.as_slice() } else { rest };
            let upcoming = upcoming.iter().take(LOOKAHEAD);
            upcoming.fold(Group::SIZE, |left, next| left - next.prefetch(left));
            done += group.text.end() * self.work_per_character();
            self.split_group(scratch, job, sink)?;
        }
        Ok(())
    }

    /// Like [`Self::split_words`], for the normalised documents in the scratch's group.
    pub(super) fn split_group(
        &self,
        SplitScratch { group, tokenizer_scratch, segments, stop_filter }: &mut SplitScratch,
        job: &Job<'_>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let mut filter = |tokens: Batch<'_>| match &self.stop_words {
            None => sink(tokens),
            Some(stop_words) => stop_filter.filter(stop_words, tokens, sink),
        };
        let mut segment = |tokens: Batch<'_>| match self.by_script {
            None => filter(tokens),
            Some(segmenter) => scripts::segment(tokens, segmenter, segments, &mut filter, job),
        };
        self.split(group, tokenizer_scratch, &mut segment, job)
    }

    fn split(
        &self,
        group: &mut Group,
        TokenizerScratch { runs: scratch, pending }: &mut TokenizerScratch,
        sink: Sink<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        match &self.tokenizer {
            Tokenizer::Runs(runs) => {
                runs.split((&group.text, group.is_ascii), &mut group.ends, scratch, sink, job)
            }
            Tokenizer::Matcher(matcher) => {
                split_each(group, pending, sink, job, |text, out| matcher.split(text.range(), out))
            }
            Tokenizer::Whole => {
                whitespace::collapse(group, job)?;
                split_each(group, pending, sink, job, |text, out| out.push(text))
            }
            Tokenizer::Tokens => split_each(group, pending, sink, job, |text, out| {
                let (base, tokens) = (text.start as usize, &out.text()[text.range()]);
                document::token_ranges(tokens)
                    .try_for_each(|token| out.push(Span::new(base + token.start..base + token.end)))
            }),
        }
    }
}

/// Gives `sink` the tokens that `split` finds in each document.
#[inline]
pub(super) fn split_each(
    group: &Group,
    pending: &mut Pending,
    sink: Sink<'_>,
    job: &Job<'_>,
    mut split: impl FnMut(Span, &mut Emitter<'_, '_>) -> Result<()>,
) -> Result<()> {
    let mut out = Emitter::new(group.text.padded(), pending, sink, job);
    for document in group.spans() {
        split(document, &mut out)?;
        out.end_document()?;
    }
    out.flush()
}
