//! N-grams of words and of characters.
//!
//! A document's tokens are joined by single spaces, so that each n-gram is a span of that text
//! and none is copied. They come in scikit-learn's order: shorter n-grams first.

use std::ops::RangeInclusive;

use super::lengths::{NgramLengths, NgramTotals, count_ngrams};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory::{Grow, MakeRoom};
use crate::text::batch::{BATCH_LEN, Batch, Emitter, Pending, Sink, Span, Text};
use crate::text::utf8;

/// scikit-learn's `ngram_range`. It starts at 1 or more.
pub type NgramRange = RangeInclusive<usize>;

/// Generates n-grams. It buffers tokens, each followed by a space, until their document ends.
#[derive(Default)]
pub struct NgramGenerator {
    text: Text,
    /// Where each token starts, and then where the next will.
    bounds: Vec<u32>,
    /// For each document that has ended, how many tokens come before its end.
    ends: Vec<usize>,
    pending: Pending,
    characters: Vec<u32>,
    /// For each document, how many n-grams it has of the skipped sizes, if there are such sizes.
    pub skipped: Vec<u32>,
}

impl NgramGenerator {
    pub fn word_ngrams(
        &mut self,
        lengths: &NgramLengths,
        batch: Batch<'_>,
        sink: Sink<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        self.expand(batch, sink, job, |bounds, _, skipped, out| {
            measure(lengths, bytes_between(bounds), skipped, |totals| totals.add(bounds, 1))?;
            push_ngrams(bounds, &lengths.formed, 1, out)
        })
    }

    /// N-grams of the characters of each document, which comes as one token.
    pub fn char_ngrams(
        &mut self,
        lengths: &NgramLengths,
        batch: Batch<'_>,
        sink: Sink<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        let Self { pending, characters, skipped, .. } = self;
        let mut out = Emitter::new(batch.text, pending, sink, job);
        for (document, ended) in batch.documents() {
            for &text in &batch.spans[document] {
                measure(lengths, text.size(), skipped, |totals| {
                    find_characters(batch.text, text.start, text.end, characters, job)?;
                    totals.add(characters, 0)
                })?;
                push_char_ngrams(text, |_| lengths.formed.clone(), characters, &mut out)?;
            }
            if ended {
                out.end_document()?;
            }
        }
        out.flush()
    }

    /// N-grams of the characters of each token, with a space on either side of it.
    pub fn padded_char_ngrams(
        &mut self,
        lengths: &NgramLengths,
        batch: Batch<'_>,
        sink: Sink<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        let (least, most) = (*lengths.formed.start(), *lengths.formed.end());
        self.expand(batch, sink, job, |bounds, characters, skipped, out| {
            let words = || bounds.windows(2).map(|word| Span { start: word[0] - 1, end: word[1] });
            measure(lengths, bytes_between(bounds), skipped, |totals| {
                words().enumerate().try_for_each(|(nth, word)| {
                    job.check_at(nth)?;
                    find_characters(out.text(), word.start, word.end, characters, job)?;
                    totals.add(characters, 0)
                })
            })?;
            // A word too short for any n-gram comes once, whole.
            let sizes = |len: usize| len.min(least)..=most;
            words().try_for_each(|word| push_char_ngrams(word, sizes, characters, out))
        })
    }

    /// Buffers the batch, and gives `emit` the token bounds of each document that is now complete.
    fn expand(
        &mut self,
        batch: Batch<'_>,
        sink: Sink<'_>,
        job: &Job<'_>,
        emit: impl Fn(&[u32], &mut Vec<u32>, &mut Vec<u32>, &mut Emitter<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        self.join(batch)?;
        let mut out = Emitter::new(self.text.padded(), &mut self.pending, sink, job);
        let mut start = 0;
        for end in self.ends.drain(..) {
            emit(&self.bounds[start..=end], &mut self.characters, &mut self.skipped, &mut out)?;
            out.end_document()?;
            start = end;
        }
        out.flush()?;

        if start > 0 {
            let consumed = self.bounds[start] - 1;
            self.text.remove_front(consumed as usize);
            self.bounds.drain(..start);
            self.bounds.iter_mut().for_each(|bound| *bound -= consumed);
        }
        Ok(())
    }

    fn join(&mut self, batch: Batch<'_>) -> Result<()> {
        if self.bounds.is_empty() {
            self.text.append(b" ")?;
            self.bounds.push(1);
        }
        let buffered = self.bounds.len() - 1;
        self.ends.try_extend(batch.ends.iter().map(|&end| buffered + end as usize))?;
        self.bounds.make_room(batch.spans.len())?;
        for &token in batch.spans {
            self.text.append_word(batch.text, token)?;
            self.bounds.push(self.text.end() as u32);
        }
        Ok(())
    }
}

#[inline]
fn bytes_between(bounds: &[u32]) -> usize {
    (bounds[bounds.len() - 1] - bounds[0]) as usize
}

/// Checks a document of so many bytes against the limits, and notes how many n-grams it skips.
#[inline]
fn measure(
    lengths: &NgramLengths,
    bytes: usize,
    skipped: &mut Vec<u32>,
    add_up: impl FnOnce(&mut NgramTotals<'_>) -> Result<()>,
) -> Result<()> {
    if !lengths.need_measuring(bytes) {
        return Ok(());
    }
    let mut totals = NgramTotals::new(lengths, bytes);
    add_up(&mut totals)?;
    if lengths.skipped.is_empty() { Ok(()) } else { skipped.try_push(totals.skipped) }
}

/// Emits the character n-grams of a span. `sizes` gives the range for a number of characters.
#[inline]
fn push_char_ngrams(
    text: Span,
    sizes: impl Fn(usize) -> NgramRange,
    characters: &mut Vec<u32>,
    out: &mut Emitter<'_, '_>,
) -> Result<()> {
    let len = text.size();
    if len <= BATCH_LEN && is_ascii(out.text(), text) {
        let mut sizes = sizes(len).take_while(|&n| n <= len);
        return sizes.try_for_each(|n| out.push_byte_windows(text, n as u32));
    }
    find_characters(out.text(), text.start, text.end, characters, out.job())?;
    push_ngrams(characters, &sizes(characters.len() - 1), 0, out)
}

/// Whether a span of a padded text is ASCII. A short one needs no loop.
#[inline]
pub fn is_ascii(text: &[u8], span: Span) -> bool {
    match text[span.start as usize..].first_chunk() {
        Some(&first) if span.size() <= 16 => {
            let high_bits = u128::from_le_bytes(first) & u128::from_le_bytes([0x80; 16]);
            high_bits.trailing_zeros() as usize / 8 >= span.size()
        }
        _ => text[span.range()].is_ascii(),
    }
}

#[inline]
fn push_ngrams(
    bounds: &[u32],
    sizes: &NgramRange,
    gap: u32,
    out: &mut Emitter<'_, '_>,
) -> Result<()> {
    let limit = bounds.len().min(sizes.end().saturating_add(1));
    if bounds.len() > CHECK_INTERVAL / 2 {
        i32::try_from(count_ngrams(bounds.len() - 1, sizes)).map_err(|_| Error::DocumentTooLong)?;
    }
    (*sizes.start()..limit).try_for_each(|n| out.push_windows(bounds, n, gap))
}

/// Lists where each character from `start` to `end` begins, and then `end`.
#[inline]
fn find_characters(
    text: &[u8],
    mut start: u32,
    end: u32,
    bounds: &mut Vec<u32>,
    job: &Job<'_>,
) -> Result<()> {
    bounds.clear();
    while end - start > CHECK_INTERVAL as u32 {
        job.check()?;
        append_bounds(text, start, start + CHECK_INTERVAL as u32, bounds)?;
        bounds.pop();
        start += CHECK_INTERVAL as u32;
    }
    append_bounds(text, start, end, bounds)
}

#[inline]
#[allow(clippy::range_plus_one)]
fn append_bounds(text: &[u8], start: u32, end: u32, bounds: &mut Vec<u32>) -> Result<()> {
    let bytes = &text[start as usize..end as usize];
    if bytes.is_ascii() {
        return bounds.try_extend(start..end + 1);
    }
    let mut found = bounds.len();
    bounds.grow_to(found + bytes.len() + 1)?;
    for (at, &byte) in (start..).zip(bytes) {
        bounds[found] = at;
        found += usize::from(utf8::is_lead(byte));
    }
    bounds[found] = end;
    bounds.truncate(found + 1);
    Ok(())
}
