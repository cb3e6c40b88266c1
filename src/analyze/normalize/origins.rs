//! Normalises one document, and can tell which of its text any part of the result came from.

use super::{Group, Normalizer};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::text::batch::Span;
use crate::text::document::Document;
use crate::text::unicode::{MARK, in_ranges};

#[derive(Default)]
pub struct Origins {
    /// The document's code points, unless each byte stayed in its place.
    source: Vec<u32>,
    /// For each code point after composing, which of those it is from, and where its result ends.
    sources: Vec<Span>,
    ends: Vec<u32>,
}

impl Normalizer {
    /// Fills the group as [`Self::fill`] does, but for blanks.
    pub fn trace(
        &self,
        document: Document<'_>,
        group: &mut Group,
        Origins { source, sources, ends }: &mut Origins,
        job: &Job<'_>,
    ) -> Result<()> {
        source.clear();
        let stays = match document {
            Document::Latin1(bytes) | Document::Utf8(bytes) => bytes.is_ascii(),
            other => matches!(other, Document::Tokens(_)),
        };
        if stays && !self.clusters.need_work(document, job)? {
            return self.fill(Level::current(), group, &[document], job);
        }
        document.decode(source)?;
        sources.clear();
        ends.clear();
        let Group { text, composed, .. } = group;
        self.clusters.rewrite(source, composed, job, |from, out| {
            sources.try_extend((sources.len()..out.len()).map(|_| Span::new(from.clone())))
        })?;
        text.clear();
        text.room(0)?;
        for at in 0..composed.len() {
            job.check_at(at)?;
            self.append_singly(composed, at..at + 1, text)?;
            ends.try_push(text.end() as u32)?;
        }
        (group.ends, group.is_ascii) = (vec![text.end() as u32], false);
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
        let source_of = |byte| self.sources[self.ends.partition_point(|&end| end <= byte)];
        let (start, end) =
            (source_of(span.start).start as usize, source_of(span.end - 1).end as usize);
        // Marks after the last letter belong to it, even if they have been stripped.
        let marks = self.source[end..].iter().take_while(|&&c| in_ranges(MARK, c)).count();
        Document::Ucs4(&self.source[start..end + marks]).encode(out)
    }
}
