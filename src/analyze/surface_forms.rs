//! Finds the surface form of a term: the document's own text where the term first occurs.

use super::clean::CleanScratch;
use super::normalize::Origins;
use super::stem::StemCache;
use super::words::SplitScratch;
use super::{Analyzer, Expansion};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::terms::{LookupScratch, TermTable};
use crate::text::batch::{Batch, Emitter, Pending, Span, Text};
use crate::text::document::Document;

/// One thread's buffers, for one analyzer.
#[derive(Default)]
pub struct SurfaceScratch {
    cleaning: CleanScratch,
    words: SplitScratch,
    origins: Origins,
    stems: StemCache<Span>,
    /// Where each token is in the normalised document.
    tokens: Vec<Span>,
    /// Their stems, each followed by a space, and where each begins.
    joined: Text,
    bounds: Vec<u32>,
    pending: Pending,
    probes: LookupScratch,
    /// The wanted terms by id, each with its position in the caller's order.
    wanted: Vec<(u32, u32)>,
    /// In that order, the tokens of each term's first occurrence.
    found: Vec<Option<Span>>,
    written: Vec<u8>,
}

impl Analyzer {
    /// Gives `take` the surface form of each wanted term, from the start of its first word to the
    /// end of its last. It is empty for character n-grams. After a cleaner, it is the clean text.
    pub fn find_surface_forms(
        &self,
        document: Document<'_>,
        (table, wanted): (&TermTable, &[u32]),
        scratch: &mut SurfaceScratch,
        job: &Job<'_>,
        mut take: impl FnMut(u32, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let is_characters =
            matches!(self.expansion, Expansion::CharNgrams | Expansion::PaddedCharNgrams);
        if is_characters || wanted.is_empty() {
            return wanted.iter().try_for_each(|&id| take(id, &[]));
        }
        let mut cleaning = std::mem::take(&mut scratch.cleaning);
        self.cleaned(&[document], &mut cleaning, job, |clean| {
            self.find_in_clean(clean[0], (table, wanted), scratch, job, &mut take)
        })?;
        scratch.cleaning = cleaning;
        Ok(())
    }

    fn find_in_clean(
        &self,
        document: Document<'_>,
        (table, wanted): (&TermTable, &[u32]),
        scratch: &mut SurfaceScratch,
        job: &Job<'_>,
        take: &mut impl FnMut(u32, &[u8]) -> Result<()>,
    ) -> Result<()> {
        self.join_stems(document, scratch, job)?;
        self.find_first(table, wanted, scratch, job)?;
        let written = &mut scratch.written;
        for (&id, found) in wanted.iter().zip(&scratch.found) {
            let tokens = found.map_or(&[][..], |found| &scratch.tokens[found.range()]);
            let start = tokens.iter().map(|token| token.start).min().unwrap_or(0);
            let end = tokens.iter().map(|token| token.end).max().unwrap_or(0);
            written.clear();
            if let Document::Tokens(bytes) = document {
                for token in tokens {
                    written.try_append(&bytes[token.range()])?;
                    written.try_push(b' ')?;
                }
                written.pop();
            } else if start < end {
                scratch.origins.write(document, Span { start, end }, written)?;
            }
            take(id, written)?;
        }
        Ok(())
    }

    fn join_stems(
        &self,
        document: Document<'_>,
        scratch: &mut SurfaceScratch,
        job: &Job<'_>,
    ) -> Result<()> {
        let SurfaceScratch { words, origins, stems, tokens, joined, bounds, .. } = scratch;
        self.normalizer.trace(document, &mut words.group, origins, job)?;
        tokens.clear();
        joined.clear();
        bounds.clear();
        bounds.push(0);
        let mut join = |batch: Batch<'_>| {
            batch.spans.iter().try_for_each(|&stem| {
                joined.append_word(batch.text, stem)?;
                bounds.try_push(joined.end() as u32)
            })
        };
        self.split_group(words, job, &mut |batch| {
            tokens.try_append(batch.spans)?;
            match self.stemmer() {
                None => join(batch),
                Some(stemmer) => stems.replace(stemmer, batch, &mut join),
            }
        })
    }

    fn find_first(
        &self,
        table: &TermTable,
        ids: &[u32],
        scratch: &mut SurfaceScratch,
        job: &Job<'_>,
    ) -> Result<()> {
        let SurfaceScratch { tokens, joined, bounds, pending, probes, wanted, found, .. } = scratch;
        wanted.clear();
        wanted.try_extend(ids.iter().enumerate().map(|(nth, &id)| (id, nth as u32)))?;
        wanted.sort_unstable();
        found.clear();
        found.try_extend(ids.iter().map(|_| None))?;
        let mut may_be_wanted = [false; 1024];
        for &id in ids {
            may_be_wanted[id as usize % 1024] = true;
        }

        let mut note = |batch: Batch<'_>| {
            let all = table.find_all(batch.text, batch.spans, probes)?.iter().zip(batch.spans);
            let all = all.map(|(&id, span)| match &self.aliases {
                Some(aliases) => (aliases.entry_of(&batch.text[span.range()]).unwrap_or(id), span),
                None => (id, span),
            });
            for (id, span) in all.filter(|&(id, _)| may_be_wanted[id as usize % 1024]) {
                if let Ok(at) = wanted.binary_search_by_key(&id, |&(id, _)| id) {
                    let token_at = |byte| bounds.partition_point(|&bound| bound < byte);
                    found[wanted[at].1 as usize].get_or_insert_with(|| {
                        Span::new(token_at(span.start)..token_at(span.end + 1))
                    });
                }
            }
            Ok(())
        };
        let mut out = Emitter::new(joined.padded(), pending, &mut note, job);
        let longest = self.longest_ngram(ids.iter().map(|&id| table.terms().get(id as usize)));
        for n in self.lengths(longest).formed.take_while(|&n| n <= tokens.len()) {
            out.push_windows(bounds, n, 1)?;
        }
        out.flush()
    }
}
