//! Cleans text before analysis, by steps that each equal a line of Python.
//!
//! A group of documents that fits the cache goes through all the steps, from one buffer to the
//! other, before the next group is read.

mod class;
mod names;
mod replace;

use std::mem;
use std::sync::Arc;

use class::ClassScanner;
pub use names::NameStep;
pub use replace::{Piece, Replacement};

use super::charset::CharSet;
use super::normalize::form::Form;
use super::normalize::{Accents, Group, Normalizer};
use super::stem::{StemCache, Stemmer};
use super::stop_words::StopFilter;
use super::words::split_each;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::terms::TermTable;
use crate::text::batch::{Batch, MAX_TEXT, Pending, Sink, Span};
use crate::text::document::Document;
use crate::text::unicode::SPACE;

pub enum Step {
    /// `text.lower()`, or a normal form.
    Normalize(Arc<Normalizer>),
    /// `re.sub(pattern, new, text)`
    Replace(Box<Replacement>),
    /// `" ".join(w for w in text.split() if w not in words)`
    RemoveWords(Arc<TermTable>),
    /// `" ".join(stemmer(w) for w in text.split())`
    Stem(Stemmer),
    Name(NameStep),
}

/// A sequence of steps. It is immutable, and shared by threads.
pub struct Cleaner {
    steps: Vec<Step>,
    /// Only converts documents to UTF-8.
    encoder: Arc<Normalizer>,
    /// Finds the words of `str.split`.
    words: ClassScanner,
}

/// One thread's buffers, for one cleaner. After a failure they must be dropped.
#[derive(Default)]
pub struct CleanScratch {
    input: Group,
    output: Group,
    pending: Pending,
    stop_filter: StopFilter,
    /// One for each step.
    stems: Vec<StemCache<Span>>,
}

impl Cleaner {
    pub fn new(steps: Vec<Step>) -> Result<Self> {
        let encoder = Normalizer::shared(false, Accents::Keep, Form::Unchanged, None)?;
        let words = ClassScanner::new(CharSet::new(SPACE).complement());
        Ok(Self { steps, encoder, words })
    }

    /// In the units of [`super::Analyzer::work_per_character`].
    pub fn work_per_character(&self) -> usize {
        1 + self.steps.len()
    }

    /// Gives `sink` the cleaned documents, in order, a group at a time.
    pub fn clean(
        &self,
        mut documents: &[Document<'_>],
        scratch: &mut CleanScratch,
        job: &Job<'_>,
        sink: &mut dyn FnMut(&Group) -> Result<()>,
    ) -> Result<()> {
        let (mut most, mut done, mut poller) = (documents.len(), 0, job.poller());
        while !documents.is_empty() {
            poller.advance_to(done)?;
            let source = &documents[..most.min(documents.len())];
            match self.clean_group(source, scratch, job) {
                // The limit is on each document, and not on those that share a group.
                Err(Error::DocumentTooLong) if source.len() > 1 => {
                    (*scratch, most) = (CleanScratch::default(), 1);
                    continue;
                }
                outcome => outcome?,
            }
            documents = &documents[scratch.input.ends.len()..];
            done += Group::SIZE * self.work_per_character();
            sink(&scratch.input)?;
        }
        Ok(())
    }

    /// Cleans as many of the first documents as fit a group, and leaves them in `scratch.input`.
    fn clean_group(
        &self,
        documents: &[Document<'_>],
        CleanScratch { input, output, pending, stop_filter, stems }: &mut CleanScratch,
        job: &Job<'_>,
    ) -> Result<()> {
        let (reader, steps) = match &self.steps[..] {
            [Step::Normalize(first), others @ ..] => (first, others),
            all => (&self.encoder, all),
        };
        reader.fill(Level::current(), input, documents, job)?;
        stems.resize_with(steps.len(), StemCache::default);
        for (step, stems) in steps.iter().zip(stems) {
            output.clear();
            match step {
                Step::Normalize(normalizer) => input.with_documents(|documents| {
                    normalizer.fill_to(MAX_TEXT, Level::current(), output, documents, job)
                })?,
                Step::Replace(replacement) => replacement.apply(input, output, job)?,
                Step::Name(step) => step.apply(input, output, job)?,
                Step::RemoveWords(words) => {
                    output.is_ascii = input.is_ascii;
                    self.filter_words((input, output), pending, job, |batch, join| {
                        stop_filter.filter(words, batch, join)
                    })?;
                }
                Step::Stem(stemmer) => {
                    output.is_ascii = false;
                    self.filter_words((input, output), pending, job, |batch, join| {
                        stems.replace(stemmer, batch, join)
                    })?;
                }
            }
            mem::swap(input, output);
        }
        Ok(())
    }

    /// Splits each document at white space, filters its words, and joins them with spaces.
    fn filter_words(
        &self,
        (input, output): (&Group, &mut Group),
        pending: &mut Pending,
        job: &Job<'_>,
        mut filter: impl FnMut(Batch<'_>, Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut sink = |batch: Batch<'_>| filter(batch, &mut |kept| join_words(kept, output));
        split_each(input, pending, &mut sink, job, |document, out| {
            self.words
                .for_each_run(out.text(), document.range(), job, |run| out.push(Span::new(run)))
        })
    }
}

fn join_words(batch: Batch<'_>, output: &mut Group) -> Result<()> {
    for (words, has_ended) in batch.documents() {
        batch.spans[words]
            .iter()
            .try_for_each(|&word| output.text.append_word(batch.text, word))?;
        let start = output.ends.last().map_or(0, |&end| end as usize + 1);
        match output.text.end() {
            _ if !has_ended => {}
            end if end == start => output.end_document()?,
            // The space after the last word is the document's separator.
            end => output.ends.try_push(end as u32 - 1)?,
        }
    }
    Ok(())
}
