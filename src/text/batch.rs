//! What passes between the stages of analysis: spans of a padded text, a batch at a time.
//!
//! A batch may hold many short documents or part of a long one, so every stage works on about
//! the same amount of data, and in the cache, whatever the corpus looks like.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{Grow, MakeRoom};

/// Bytes that may be read, and must be ignored, after the end of a [`Text`].
pub const PADDING: usize = 64;

pub const BATCH_LEN: usize = 512;

/// With its padding, a text must leave the top bit of an offset clear.
pub const MAX_TEXT: usize = i32::MAX as usize - PADDING;

/// A batch whose spans are longer than this in all would keep Ctrl-C waiting.
const MAX_BATCH_SIZE: usize = 1 << 25;

/// A growable buffer of UTF-8, padded so that vector loads may read past its end.
#[derive(Default)]
pub struct Text {
    bytes: Vec<u8>,
    len: usize,
}

impl Text {
    #[inline]
    pub fn end(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn padded(&self) -> &[u8] {
        &self.bytes
    }

    /// Space for `len` more bytes, and the padding. [`Self::advance`] keeps what is written there.
    #[inline]
    pub fn room(&mut self, len: usize) -> Result<&mut [u8]> {
        let needed = self.len + len + PADDING;
        if needed > self.bytes.len() {
            self.grow(len)?;
        }
        Ok(&mut self.bytes[self.len..needed])
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, len: usize) -> Result<()> {
        self.reserve(len)?;
        let wanted = self.len + len + 2 * PADDING;
        self.bytes.resize(self.bytes.capacity().min(wanted + 4096), 0);
        Ok(())
    }

    /// Makes sure that `len` more bytes are allocated, without touching them.
    #[inline]
    pub fn reserve(&mut self, len: usize) -> Result<()> {
        if self.len + len > MAX_TEXT {
            return Err(Error::DocumentTooLong);
        }
        let wanted = self.len + len + 2 * PADDING;
        self.bytes.make_room(wanted.saturating_sub(self.bytes.len()))
    }

    #[inline]
    pub fn advance(&mut self, len: usize) {
        self.len += len;
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.room(bytes.len())?[..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }

    /// Appends a span of a padded text.
    #[inline]
    pub fn append_span(&mut self, text: &[u8], span: Span) -> Result<()> {
        copy_span(text, span, self.room(span.size())?);
        self.len += span.size();
        Ok(())
    }

    /// Appends a span of a padded text, and a space.
    #[inline(always)]
    pub fn append_word(&mut self, text: &[u8], word: Span) -> Result<()> {
        let room = self.room(word.size() + 1)?;
        copy_span(text, word, room);
        room[word.size()] = b' ';
        self.len += word.size() + 1;
        Ok(())
    }

    /// Lets `shorten` rewrite the text from `start` on; it returns the length to keep.
    pub fn rewrite(
        &mut self,
        start: usize,
        shorten: impl FnOnce(&mut [u8]) -> Result<usize>,
    ) -> Result<()> {
        self.len = start + shorten(&mut self.bytes[start..self.len])?;
        Ok(())
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn remove_front(&mut self, len: usize) {
        self.bytes.copy_within(len..self.len, 0);
        self.len -= len;
    }
}

/// Copies a span of a padded text to the start of a padded room, and perhaps some more bytes.
#[inline(always)]
fn copy_span(text: &[u8], span: Span, room: &mut [u8]) {
    let source = &text[span.start as usize..];
    if span.size() <= 32 {
        // A copy of fixed length is two instructions and no call.
        room[..32].copy_from_slice(&source[..32]);
    } else {
        room[..span.size()].copy_from_slice(&source[..span.size()]);
    }
}

/// The byte offsets of a token or term in a [`Text`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn size(self) -> usize {
        (self.end - self.start) as usize
    }
}

/// Some consecutive tokens or terms, and where their documents end.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// Goes on for [`PADDING`] bytes after the last span.
    pub text: &'a [u8],
    pub spans: &'a [Span],
    /// For each document that ends in this batch, how many of the spans come before its end.
    pub ends: &'a [u32],
}

impl Batch<'_> {
    /// Each document's range of `spans`, and whether the document ends with it.
    #[inline]
    pub fn documents(&self) -> impl Iterator<Item = (Range<usize>, bool)> {
        let ends = self.ends.iter().map(|&end| (end as usize, true));
        let mut start = 0;
        ends.chain([(self.spans.len(), false)])
            .map(move |(end, ended)| (std::mem::replace(&mut start, end)..end, ended))
    }

    #[inline]
    fn is_oversized(&self) -> bool {
        let is_long = |size: usize| size > MAX_BATCH_SIZE / BATCH_LEN;
        // No size exceeds the union of their bits, which is far quicker to find than their sum.
        let bits = || self.spans.iter().fold(0, |bits, span| bits | (span.end - span.start));
        is_long(self.text.len())
            && is_long(bits() as usize)
            && self.spans.iter().map(|span| span.size()).sum::<usize>() > MAX_BATCH_SIZE
    }

    #[cold]
    fn emit_singly(self, sink: Sink<'_>, job: &Job<'_>) -> Result<()> {
        for (document, ended) in self.documents() {
            for spans in self.spans[document].chunks(1) {
                job.check()?;
                sink(Batch { spans, ends: &[], ..self })?;
            }
            if ended {
                sink(Batch { spans: &[], ends: &[0], ..self })?;
            }
        }
        Ok(())
    }
}

/// The next stage of analysis, which receives batches.
pub type Sink<'a> = &'a mut dyn FnMut(Batch<'_>) -> Result<()>;

/// The buffers of a batch that is being filled.
#[derive(Default)]
pub struct Pending {
    pub spans: Vec<Span>,
    pub ends: Vec<u32>,
}

/// Gathers spans of one text, and hands them on whenever there are enough.
pub struct Emitter<'a, 's> {
    text: &'a [u8],
    pending: &'a mut Pending,
    sink: &'a mut (dyn FnMut(Batch<'_>) -> Result<()> + 's),
    job: &'a Job<'a>,
}

impl<'a, 's> Emitter<'a, 's> {
    pub fn new(
        text: &'a [u8],
        pending: &'a mut Pending,
        sink: &'a mut (dyn FnMut(Batch<'_>) -> Result<()> + 's),
        job: &'a Job<'a>,
    ) -> Self {
        Self { text, pending, sink, job }
    }

    #[inline]
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    #[inline]
    pub fn job(&self) -> &'a Job<'a> {
        self.job
    }

    #[inline]
    pub fn push(&mut self, span: Span) -> Result<()> {
        self.pending.spans.push(span);
        self.flush_if_full()
    }

    /// Pushes every run of `n` neighbours among the items that lie between `bounds`, less the
    /// `gap` that follows each item.
    #[inline]
    pub fn push_windows(&mut self, bounds: &[u32], n: usize, gap: u32) -> Result<()> {
        for (starts, ends) in bounds.chunks(BATCH_LEN).zip(bounds[n..].chunks(BATCH_LEN)) {
            let spans = starts.iter().zip(ends).map(|(&start, end)| Span { start, end: end - gap });
            self.pending.spans.extend(spans);
            self.flush_if_full()?;
        }
        Ok(())
    }

    /// Pushes every run of `n` bytes in a short span that has one.
    #[inline]
    pub fn push_byte_windows(&mut self, Span { start, end }: Span, n: u32) -> Result<()> {
        // Writing so many, needed or not, saves most words a mispredicted end of the loop.
        const STRIDE: u32 = 16;
        let spans = &mut self.pending.spans;
        let (len, mut first) = (spans.len() + (end + 1 - n - start) as usize, start);
        while spans.len() < len {
            spans.extend((0..STRIDE).map(|nth| Span { start: first + nth, end: first + nth + n }));
            first += STRIDE;
        }
        spans.truncate(len);
        self.flush_if_full()
    }

    #[inline]
    pub fn end_document(&mut self) -> Result<()> {
        self.pending.ends.try_push(self.pending.spans.len() as u32)
    }

    #[inline]
    fn flush_if_full(&mut self) -> Result<()> {
        if self.pending.spans.len() < BATCH_LEN {
            return Ok(());
        }
        self.job.check()?;
        self.flush()
    }

    pub fn flush(&mut self) -> Result<()> {
        let Pending { spans, ends } = self.pending;
        let batch = Batch { text: self.text, spans, ends };
        if batch.is_oversized() {
            batch.emit_singly(self.sink, self.job)?;
        } else {
            (self.sink)(batch)?;
        }
        spans.clear();
        ends.clear();
        Ok(())
    }
}
