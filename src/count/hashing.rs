//! Gives terms their columns by hashing, without a vocabulary.

use super::murmur3;
use crate::runtime::error::{Error, Result};
use crate::runtime::memory;
use crate::text::batch::Batch;
use crate::text::utf8;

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

    /// Replaces `placed` by the column of each term, with the top bit set if it adds -1.
    pub(super) fn place_all(self, batch: Batch<'_>, placed: &mut Vec<u32>) -> Result<()> {
        refuse_surrogates(batch)?;
        murmur3::hash_all(batch.text, batch.spans, placed)?;
        let sign = u32::from(self.signed) << 31;
        let size = |hash: u32| (hash as i32).unsigned_abs();
        if self.columns.is_power_of_two() {
            for hash in placed {
                *hash = *hash & sign | size(*hash) & (self.columns - 1);
            }
        } else {
            for hash in placed {
                *hash = *hash & sign | (size(*hash) % self.columns);
            }
        }
        Ok(())
    }

    /// The column of a placed term, and what it adds there.
    #[inline]
    pub(super) fn decode(placed: u32) -> (u32, i32) {
        (placed & i32::MAX as u32, placed as i32 >> 31 | 1)
    }
}

fn refuse_surrogates(batch: Batch<'_>) -> Result<()> {
    let (start, end) = batch.spans.iter().fold((i32::MAX, 0), |(start, end), span| {
        (start.min(span.start as i32), end.max(span.end as i32))
    });
    if batch.text.get(start as usize..end as usize).is_none_or(<[u8]>::is_ascii) {
        return Ok(());
    }
    let mut terms = batch.spans.iter().map(|span| &batch.text[span.range()]);
    terms
        .find(|term| utf8::has_surrogate(term))
        .map_or(Ok(()), |term| Err(Error::Surrogate(memory::copy(term)?)))
}
