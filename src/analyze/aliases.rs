//! Maps analysed terms to the entries of a fixed vocabulary that are spelt differently.
//!
//! A term that is an entry stays as it is. Any other becomes the first entry that normalises to it,
//! or else the first that stems to it.

use std::sync::Arc;

use super::normalize::{Group, Normalizer};
use super::stem::Stemmer;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::terms::{ABSENT, LookupScratch, Term, TermTable};
use crate::text::batch::{Batch, Sink, Span, Text};
use crate::text::document::Document;

/// The normalised and stemmed forms of a vocabulary's entries, each linked to its entry.
pub struct Aliases {
    vocabulary: Arc<TermTable>,
    table: TermTable,
    /// For each alias, the id of its entry in the vocabulary.
    entries: Vec<u32>,
}

/// One thread's buffers.
#[derive(Default)]
pub struct AliasScratch {
    probes: LookupScratch,
    text: Text,
    spans: Vec<Span>,
}

impl Aliases {
    /// Returns `None` if every entry is already as analysis would leave it.
    pub fn new(
        vocabulary: Arc<TermTable>,
        normalizer: &Normalizer,
        stemmer: Option<&Stemmer>,
        job: &Job<'_>,
    ) -> Result<Option<Self>> {
        let (mut aliases, mut entries) = (TermTable::default(), Vec::new());
        let (mut group, mut alias) = (Group::default(), Vec::new());
        let unstemmed = stemmer.and_then(Stemmer::without_algorithm);
        for stemmer in [Some(unstemmed.as_ref()), stemmer.map(Some)].into_iter().flatten() {
            for (id, entry) in vocabulary.terms().iter().enumerate() {
                job.check_at(id)?;
                let is_text = entry.with_bytes(|bytes| match str::from_utf8(bytes) {
                    Ok(_) => normalizer
                        .fill(Level::current(), &mut group, &[Document::Utf8(bytes)], job)
                        .map(|()| true),
                    Err(_) => Ok(false),
                })?;
                if !is_text {
                    continue;
                }
                stem_words(&group.text.padded()[..group.ends[0] as usize], stemmer, &mut alias)?;
                let alias = Term::new(&alias);
                let is_entry = alias == entry || vocabulary.find(alias).is_some();
                if !is_entry && aliases.intern(alias)? as usize == entries.len() {
                    entries.try_push(id as u32)?;
                }
            }
        }
        Ok((!entries.is_empty()).then_some(Self { vocabulary, table: aliases, entries }))
    }

    pub fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        self.table.terms().iter()
    }

    /// The id in the vocabulary of the entry that this term is an alias of.
    pub fn entry_of(&self, term: &[u8]) -> Option<u32> {
        self.table.find(Term::new(term)).map(|alias| self.entries[alias as usize])
    }

    /// Gives `sink` the batch, with its entry in place of each alias.
    pub fn replace(
        &self,
        batch: Batch<'_>,
        AliasScratch { probes, text, spans }: &mut AliasScratch,
        sink: Sink<'_>,
    ) -> Result<()> {
        let found = self.table.find_all(batch.text, batch.spans, probes)?;
        if found.iter().all(|&alias| alias == ABSENT) {
            return sink(batch);
        }
        text.clear();
        spans.clear();
        for (&alias, span) in found.iter().zip(batch.spans) {
            let start = text.end();
            match self.entries.get(alias as usize) {
                None => text.append(&batch.text[span.range()])?,
                Some(&id) => {
                    self.vocabulary.terms().get(id as usize).with_bytes(|it| text.append(it))?;
                }
            }
            spans.try_push(Span::new(start..text.end()))?;
        }
        sink(Batch { text: text.padded(), spans, ends: batch.ends })
    }
}

/// Stems the words of an n-gram one by one.
fn stem_words(term: &[u8], stemmer: Option<&Stemmer>, out: &mut Vec<u8>) -> Result<()> {
    out.clear();
    let Some(stemmer) = stemmer else { return out.try_append(term) };
    for word in term.split(|&byte| byte == b' ').filter(|word| !word.is_empty()) {
        out.try_append(&stemmer.stem(word)?)?;
        out.try_push(b' ')?;
    }
    out.pop();
    Ok(())
}
