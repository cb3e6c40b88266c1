//! Sets of code points.

use std::sync::Arc;

use crate::text::unicode::{self, MAX_CODE_POINT};

/// A character class, as ranges of code points with a lookup table for ASCII.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CharSet {
    /// Inclusive and sorted, and no two touch, so equal sets have equal ranges. They are shared,
    /// because a counted repeat has many copies of its sets.
    ranges: Arc<[(u32, u32)]>,
    ascii: Box<[bool; 128]>,
}

impl CharSet {
    /// The union of inclusive ranges.
    pub fn new(ranges: &[(u32, u32)]) -> Self {
        let mut ranges = ranges.to_vec();
        ranges.retain(|&(first, last)| first <= last && last <= MAX_CODE_POINT);
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        let ascii = Box::new(std::array::from_fn(|c| unicode::in_ranges(&ranges, c as u32)));
        Self { ranges: ranges.into(), ascii }
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.ranges
    }

    #[must_use]
    pub fn complement(&self) -> Self {
        let firsts = [0].into_iter().chain(self.ranges.iter().map(|&(_, last)| last + 1));
        let limits = self.ranges.iter().map(|&(first, _)| first).chain([MAX_CODE_POINT + 1]);
        let gaps = firsts.zip(limits).filter(|(first, limit)| first < limit);
        Self::new(&gaps.map(|(first, limit)| (first, limit - 1)).collect::<Vec<_>>())
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        let mut theirs = other.ranges.iter().peekable();
        self.ranges.iter().all(|&(first, last)| {
            while theirs.next_if(|range| range.1 < first).is_some() {}
            theirs.peek().is_some_and(|range| range.0 <= first && last <= range.1)
        })
    }

    pub fn is_ascii(&self) -> bool {
        self.ranges.last().is_none_or(|&(_, last)| last < 0x80)
    }

    #[inline]
    pub fn contains(&self, c: u32) -> bool {
        self.ascii.get(c as usize).copied().unwrap_or_else(|| unicode::in_ranges(&self.ranges, c))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sets() -> impl Strategy<Value = CharSet> {
        prop::collection::vec((0..12_u32, 0..12_u32), 0..6).prop_map(|ranges| CharSet::new(&ranges))
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(512))]

        #[test]
        fn a_subset_has_no_member_that_the_other_lacks(ours in sets(), theirs in sets()) {
            let expected = (0..12).all(|c| !ours.contains(c) || theirs.contains(c));
            prop_assert_eq!(ours.is_subset(&theirs), expected);
        }
    }
}
