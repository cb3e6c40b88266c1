//! Decides which n-gram sizes are generated, and checks a document's n-grams against the limits
//! before generating them.

use super::NgramRange;
use crate::runtime::error::{Error, Result};

/// A document's n-grams may have this many bytes in all, or `MAX_GROWTH` times its own if more.
const MAX_BYTES: usize = 1 << 31;
const MAX_GROWTH: usize = 256;

/// Up to this n, a byte is in at most n (n + 1) / 2 n-grams, which is within `MAX_GROWTH`.
pub const MAX_SHORT_NGRAM: usize = 22;

/// All the n-grams of a text of this many bytes are within `MAX_BYTES`.
const MAX_SHORT_TEXT: usize = 2048;

/// The n-gram range, split at the longest n-gram that the vocabulary can have.
pub struct NgramLengths {
    pub formed: NgramRange,
    /// Longer sizes, which are not generated and only count towards the document's length.
    pub skipped: NgramRange,
}

impl NgramLengths {
    /// Whether a document of so many bytes may skip some n-grams, or have too many bytes in them.
    #[inline]
    pub fn need_measuring(&self, bytes: usize) -> bool {
        !self.skipped.is_empty() || (*self.formed.end() > MAX_SHORT_NGRAM && bytes > MAX_SHORT_TEXT)
    }
}

/// The running totals of one document's n-grams, which are checked against the limits.
pub struct NgramTotals<'a> {
    lengths: &'a NgramLengths,
    terms: usize,
    bytes_left: usize,
    pub skipped: u32,
}

impl<'a> NgramTotals<'a> {
    pub fn new(lengths: &'a NgramLengths, document_bytes: usize) -> Self {
        let bytes_left = MAX_BYTES.max(document_bytes.saturating_mul(MAX_GROWTH));
        Self { lengths, terms: 0, bytes_left, skipped: 0 }
    }

    /// Adds the n-grams of the items that lie between `bounds`, each followed by a `gap`.
    pub fn add(&mut self, bounds: &[u32], gap: u32) -> Result<()> {
        let (NgramLengths { formed, skipped }, items) = (self.lengths, bounds.len() - 1);
        let (n_formed, n_skipped) = (count_ngrams(items, formed), count_ngrams(items, skipped));
        self.terms += n_formed + n_skipped;
        i32::try_from(self.terms).map_err(|_| Error::DocumentTooLong)?;
        self.skipped += n_skipped as u32;
        let bytes = ngram_bytes(bounds, formed) - n_formed * gap as usize;
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Error::NgramsTooLarge)?;
        Ok(())
    }
}

/// How many n-grams of these sizes so many items have, with repeats.
pub fn count_ngrams(items: usize, sizes: &NgramRange) -> usize {
    let (least, most) = (*sizes.start(), items.min(*sizes.end()));
    if least > most { 0 } else { (most - least + 1) * (2 * items + 2 - least - most) / 2 }
}

/// The total length in bytes of the n-grams of the items between `bounds`.
fn ngram_bytes(bounds: &[u32], sizes: &NgramRange) -> usize {
    let (items, mut of_size, mut total) = (bounds.len() - 1, 0_i64, 0);
    for n in 1..=items.min(*sizes.end()) {
        // The n-grams of one size sum to the last n bounds less the first n.
        of_size += i64::from(bounds[items + 1 - n]) - i64::from(bounds[n - 1]);
        total += if sizes.contains(&n) { of_size as usize } else { 0 };
    }
    total
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(200))]

        #[test]
        fn totals_equal_those_of_the_ngrams_themselves(
            mut bounds in prop::collection::vec(0..99_u32, 1..20),
            least in 1..25_usize,
            most in 0..25_usize,
        ) {
            bounds.sort_unstable();
            let ngrams = (least..=most).flat_map(|n| bounds.windows(n + 1));
            let bytes: Vec<_> = ngrams.map(|w| (w[w.len() - 1] - w[0]) as usize).collect();
            prop_assert_eq!(count_ngrams(bounds.len() - 1, &(least..=most)), bytes.len());
            prop_assert_eq!(ngram_bytes(&bounds, &(least..=most)), bytes.iter().sum::<usize>());
        }
    }
}
