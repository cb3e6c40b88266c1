//! Offset mapping: relates spans of a normalised document to its original text.

use super::{Group, Normalizer};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::text::batch::Span;
use crate::text::document::Document;
use crate::text::unicode::{MARK, in_ranges};

const FIRST_MARK: u32 = 0x300;

/// The offset map of the document that was last traced.
#[derive(Default)]
pub struct Origins {
    /// The document's code points, unless no offset changed.
    source: Vec<u32>,
    /// Where each rewritten cluster was among those, and where it is after composing.
    clusters: Vec<(Span, Span)>,
    composed: Vec<u32>,
    /// For each byte of the result, which composed code point it is from.
    of_bytes: Vec<u32>,
}

impl Normalizer {
    /// Like [`Self::fill`] for one document, and records its offset map. The number of blanks may
    /// differ.
    pub fn trace(
        &self,
        document: Document<'_>,
        group: &mut Group,
        Origins { source, clusters, composed, of_bytes }: &mut Origins,
        job: &Job<'_>,
    ) -> Result<()> {
        source.clear();
        clusters.clear();
        let keeps_offsets = match document {
            Document::Latin1(bytes) | Document::Utf8(bytes) => bytes.is_ascii(),
            other => matches!(other, Document::Tokens(_)),
        };
        let needs_work = self.clusters.need_work(document, job)?;
        if keeps_offsets && !needs_work {
            return self.fill(Level::current(), group, &[document], job);
        }
        document.decode(source, job)?;
        if needs_work {
            let note = |from, to| clusters.try_push((Span::new(from), Span::new(to)));
            self.clusters.rewrite(source, composed, job, note)?;
        }
        let (units, text) = (if needs_work { &composed[..] } else { &source[..] }, &mut group.text);
        text.clear();
        text.room(0)?;
        for at in 0..units.len() {
            job.check_at(at)?;
            let start = text.end();
            self.append_singly(units, at..at + 1, text)?;
            of_bytes.grow_to(text.end() + 4)?;
            // Most results are no longer, and a fill of fixed length has no loop.
            of_bytes[start..start + 4].fill(at as u32);
            of_bytes[(start + 4).min(text.end())..text.end()].fill(at as u32);
        }
        group.ends.clear();
        group.ends.push(text.end() as u32);
        group.is_ascii = false;
        text.append(&[self.blank()])
    }
}

impl Origins {
    /// Appends the text of the traced document that became this span, which is not empty.
    pub fn write(&self, document: Document<'_>, span: Span, out: &mut Vec<u8>) -> Result<()> {
        if let (Document::Latin1(bytes) | Document::Utf8(bytes), []) = (document, &self.source[..])
        {
            return out.try_append(&bytes[span.range()]);
        }
        let (start, end) = (self.source_of(span.start).start, self.source_of(span.end - 1).end);
        // Marks after the last letter belong to it, even if they have been stripped.
        let is_mark = |&&c: &&u32| c >= FIRST_MARK && in_ranges(MARK, c);
        let marks = self.source[end as usize..].iter().take_while(is_mark).count();
        Document::Ucs4(&self.source[start as usize..end as usize + marks]).encode(out)
    }

    fn source_of(&self, byte: u32) -> Span {
        let at = self.of_bytes[byte as usize];
        let start = match self.clusters[..self.clusters.partition_point(|(_, to)| to.start <= at)] {
            [.., (from, to)] if at < to.end => return from,
            [.., (from, to)] => from.end + at - to.end,
            [] => at,
        };
        Span { start, end: start + 1 }
    }
}
