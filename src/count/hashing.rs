//! The hashing trick: maps terms to columns without a vocabulary, as `HashingVectorizer` does.

use super::murmur3;
use crate::runtime::error::{Error, Result};
use crate::runtime::memory;
use crate::text::batch::{Batch, Span};
use crate::text::document::NON_STRING;
use crate::text::utf8;

/// scikit-learn's `n_features` and `alternate_sign`.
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

    /// Fills `codes` with twice the column of each term, plus one if its sign is negative.
    pub(super) fn encode_all(self, batch: Batch<'_>, codes: &mut Vec<u32>) -> Result<()> {
        if is_ascii(batch) {
            murmur3::hash_all(batch.text, batch.spans, codes)?;
        } else {
            murmur3::hash_all(batch.text, &spans_to_hash(batch)?, codes)?;
        }
        let sign = u32::from(self.signed);
        let size = |hash: u32| (hash as i32).unsigned_abs();
        if self.columns.is_power_of_two() {
            for hash in codes {
                *hash = *hash >> 31 & sign | (size(*hash) & (self.columns - 1)) << 1;
            }
        } else {
            for hash in codes {
                *hash = *hash >> 31 & sign | (size(*hash) % self.columns) << 1;
            }
        }
        Ok(())
    }

    /// The column of a code, and its sign.
    #[inline]
    pub(super) fn decode(codes: u32) -> (u32, i32) {
        (codes >> 1, 1 - 2 * (codes & 1) as i32)
    }
}

fn is_ascii(batch: Batch<'_>) -> bool {
    let (start, end) = batch.spans.iter().fold((i32::MAX, 0), |(start, end), span| {
        (start.min(span.start as i32), end.max(span.end as i32))
    });
    batch.text.get(start as usize..end as usize).is_none_or(<[u8]>::is_ascii)
}

/// A token of bytes is hashed as it is, without its mark. Text must have a UTF-8 form.
fn spans_to_hash(batch: Batch<'_>) -> Result<Vec<Span>> {
    let mut spans = memory::copy(batch.spans)?;
    for span in &mut spans {
        match &batch.text[span.range()] {
            [NON_STRING, ..] => span.start += 1,
            text if utf8::has_surrogate(text) => return Err(Error::Surrogate(memory::copy(text)?)),
            _ => {}
        }
    }
    Ok(spans)
}
