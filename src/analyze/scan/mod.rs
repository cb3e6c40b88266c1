//! Finds the runs of a set of bytes, 64 bytes at a time, across any number of documents.

#[cfg(any(test, feature = "twins"))]
pub mod twin;

use std::ops::Range;

use crate::simd::bytes::{BLOCK, ByteSet, Positions};
use crate::simd::{Level, Simd, vectorized};
use crate::text::batch::Span;

/// Finds token boundaries with vector instructions.
pub struct Scanner {
    pub members: ByteSet,
    /// Whether a run may be a single byte.
    pub singles: bool,
}

impl Scanner {
    /// How long `edges` must be for a range that holds this many bytes, not counting the rest of
    /// a run that goes on past them.
    pub fn room_for(len: usize) -> usize {
        len + BLOCK + size_of::<Positions>() / 4
    }

    /// The longest runs of members within `range` of a padded text, written into `edges`.
    ///
    /// `ends` are ascending positions in the range or at its end, none inside a run or at its
    /// start. Each is replaced by the number of runs before it.
    #[inline]
    pub fn runs<'e>(
        &self,
        level: Level,
        text: &[u8],
        range: Range<usize>,
        ends: &mut [u32],
        edges: &'e mut [u32],
    ) -> &'e mut [Span] {
        let found = vectorized!(level, |simd| self.find_edges(simd, text, range, ends, edges));
        bytemuck::cast_slice_mut(&mut edges[..found])
    }

    /// Writes the positions at which membership changes, and returns their number, which is even.
    #[inline(always)]
    fn find_edges(
        &self,
        simd: impl Simd,
        text: &[u8],
        range: Range<usize>,
        mut ends: &mut [u32],
        edges: &mut [u32],
    ) -> usize {
        let (mut found, mut carry, mut at) = (0, 0, range.start);
        let singles = if self.singles { u64::MAX } else { 0 };
        // The last block always has a byte beyond the range, which closes the last run.
        while at <= range.end {
            let (block, left) = (text[at..].first_chunk().expect("it is padded"), range.end - at);
            let inside = if left < BLOCK { (1 << left) - 1 } else { u64::MAX };
            let mask = simd.members(&self.members, block) & inside;
            let goes_on = left > BLOCK && self.members.contains(text[at + BLOCK]);
            let mask = mask & (singles | mask << 1 | carry | mask >> 1 | u64::from(goes_on) << 63);
            let changes = mask ^ (mask << 1 | carry);
            carry = mask >> 63;

            simd.list_bits(changes, at as u32, edges[found..].first_chunk_mut().expect("has room"));
            while ends.first().is_some_and(|&end| (end as usize) < at + BLOCK)
                && let Some(end) = ends.split_off_first_mut()
            {
                let edges =
                    found as u32 + (changes << (BLOCK - 1 + at - *end as usize)).count_ones();
                *end = edges / 2;
            }
            found += changes.count_ones() as usize;
            at += BLOCK;
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::batch::PADDING;

    fn check_every_range(members: u128, singles: bool, text: &[u8]) {
        let len = text.len() - PADDING;
        let ranges = (0..=BLOCK).flat_map(|start| (start..=len).map(move |end| start..end));
        twin::check_every_level(members, singles, text, ranges);
    }

    #[test]
    fn every_level_classifies_every_byte_and_takes_the_densest_edges() {
        let text: Vec<u8> = (0..=255).chain([0; PADDING]).collect();
        for members in [0, u128::MAX, u128::MAX / 3, 1, 1 << 127] {
            check_every_range(members, true, &text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(12))]

        #[test]
        fn every_level_agrees_with_the_plain_scan_at_every_alignment_and_tail(
            members: u128,
            text in prop::collection::vec(prop_oneof![4 => 0..128_u8, 1 => any::<u8>()], 4 * BLOCK),
        ) {
            check_every_range(members, true, &text);
            check_every_range(members, false, &text);
        }
    }
}
