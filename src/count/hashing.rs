//! Columns by the 32-bit x86 variant of murmur3, with seed 0.

use crate::analyze::batch::{Batch, Span};
use crate::error::{Error, Result};
use crate::memory::Grow;
use crate::utf8;

#[derive(Debug, Clone, Copy)]
pub struct Hasher {
    columns: u32,
    signed: bool,
}

impl Hasher {
    pub fn new(columns: u32, signed: bool) -> Result<Self> {
        if columns == 0 || columns > i32::MAX as u32 {
            return Err(Error::Invalid("n_features must be from 1 to 2**31 - 1"));
        }
        Ok(Self { columns, signed })
    }

    pub fn columns(self) -> usize {
        self.columns as usize
    }

    /// Replaces `hashes` by those of the batch.
    pub(super) fn hash_all(batch: Batch<'_>, hashes: &mut Vec<u32>) -> Result<()> {
        let mut bits = 0;
        hashes.clear();
        hashes.try_extend(batch.spans.iter().map(|&span| murmur3(batch.text, span, &mut bits)))?;
        if bits & 0x8080_8080 == 0 {
            return Ok(());
        }
        let mut terms = batch.spans.iter().map(|span| &batch.text[span.range()]);
        terms
            .find(|term| utf8::has_surrogate(term))
            .map_or(Ok(()), |term| Err(Error::Surrogate(term.into())))
    }

    /// The column of a hash, and what it adds there.
    #[inline]
    pub(super) fn place(self, hash: u32) -> (u32, i32) {
        let hash = hash as i32;
        (hash.unsigned_abs() % self.columns, 1 - 2 * i32::from(self.signed & (hash < 0)))
    }
}

/// Hashes a span of a padded text, and sets in `bits` every bit that its words have.
#[inline]
fn murmur3(text: &[u8], span: Span, bits: &mut u32) -> u32 {
    let mut scramble = |word: u32| {
        *bits |= word;
        word.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593)
    };
    let (words, _) = text[span.start as usize..].as_chunks();
    let (whole, spare) = (span.size() / 4, span.size() % 4);
    let mut hash = words[..whole].iter().fold(0_u32, |hash, &word| {
        (hash ^ scramble(u32::from_le_bytes(word)))
            .rotate_left(13)
            .wrapping_mul(5)
            .wrapping_add(0xE654_6B64)
    });
    hash ^= scramble(u32::from_le_bytes(words[whole]) & ((1 << (8 * spare)) - 1));
    hash ^= span.size() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
    hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
    hash ^ hash >> 16
}
