//! Finds the runs of one class of characters in UTF-8 text, 64 bytes at a time.
//!
//! Unlike the tokenizer's scanner, it needs no blanking, and so leaves the text as it is.

use std::ops::Range;

use crate::analyze::charset::CharSet;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::simd::bytes::{BLOCK, ByteSet, SetBits};
use crate::simd::{Level, Simd, vectorized};
use crate::text::batch::Text;
use crate::text::unicode::MAX_CODE_POINT;
use crate::text::utf8;

pub struct ClassScanner {
    ascii: ByteSet,
    above_ascii: AboveAscii,
}

/// Which characters above ASCII are members.
enum AboveAscii {
    All,
    None,
    /// The bitmap has a bit for each code point of the basic plane.
    Some {
        set: CharSet,
        bitmap: Box<[u64; 1024]>,
    },
}

impl ClassScanner {
    pub fn new(set: CharSet) -> Self {
        let ascii = ByteSet::new(|byte| set.contains(byte.into()));
        let above_ascii = if set.is_ascii() {
            AboveAscii::None
        } else if CharSet::new(&[(0x80, MAX_CODE_POINT)]).is_subset(&set) {
            AboveAscii::All
        } else {
            let mut bitmap = Box::new([0; 1024]);
            for c in set.ranges().iter().flat_map(|&(first, last)| first..=last.min(0xFFFF)) {
                bitmap[c as usize / 64] |= 1 << (c % 64);
            }
            AboveAscii::Some { set, bitmap }
        };
        Self { ascii, above_ascii }
    }

    /// Gives `emit` each longest run of members within `range` of a padded text.
    #[inline]
    pub fn for_each_run(
        &self,
        text: &[u8],
        range: Range<usize>,
        job: &Job<'_>,
        mut emit: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (mut start, mut carry, mut poller) = (range.start, 0, job.poller());
        // The last block always has a byte beyond the range, which closes the last run.
        for at in (range.start..=range.end).step_by(BLOCK) {
            poller.advance_to(at - range.start)?;
            let members = self.members(Level::current(), text, at..range.end);
            let follows_member = members << 1 | carry;
            let mut starts = SetBits(members & !follows_member);
            let mut is_open = carry == 1;
            for end in SetBits(!members & follows_member) {
                if !std::mem::take(&mut is_open) {
                    start = at + starts.next().unwrap_or(0);
                }
                emit(start..at + end)?;
            }
            start = starts.next().map_or(start, |open| at + open);
            carry = members >> 63;
        }
        Ok(())
    }

    /// Appends the first `len` bytes of a padded text, with `filler` in place of each longest run
    /// of members.
    pub fn replace_runs(
        &self,
        (text, len): (&[u8], usize),
        filler: Option<u8>,
        output: &mut Text,
        job: &Job<'_>,
    ) -> Result<()> {
        let (mut block, mut carry, mut poller) = ([0; 2 * BLOCK], 0, job.poller());
        for at in (0..len).step_by(BLOCK) {
            poller.advance_to(at)?;
            let members = self.members(Level::current(), text, at..len);
            let mut kept = !members & below(len - at);
            block[..BLOCK].copy_from_slice(&text[at..at + BLOCK]);
            if let Some(filler) = filler {
                let starts = members & !(members << 1 | carry);
                SetBits(starts).for_each(|start| block[start] = filler);
                kept |= starts;
            }
            // Most runs are one byte long, so what is kept has few gaps.
            let (room, mut written) = (output.room(kept.count_ones() as usize)?, 0);
            for start in SetBits(kept & !(kept << 1)) {
                room[written..written + BLOCK].copy_from_slice(&block[start..start + BLOCK]);
                written += (kept >> start).trailing_ones() as usize;
            }
            output.advance(written);
            carry = members >> 63;
        }
        Ok(())
    }

    /// A bit for each byte of a member, in the first block of the range.
    fn members(&self, level: Level, text: &[u8], range: Range<usize>) -> u64 {
        let block = text[range.start..].first_chunk().expect("it is padded");
        let (members, high) =
            vectorized!(level, |simd| (simd.members(&self.ascii, block), simd.high_bits(block)));
        let (mut members, mut high) = (members & below(range.len()), high & below(range.len()));
        let (set, bitmap) = match &self.above_ascii {
            AboveAscii::All => return members,
            AboveAscii::None => return members & !high,
            AboveAscii::Some { set, bitmap } => (set, bitmap),
        };
        while let Some(first) = SetBits(high).next() {
            let (c, end) = utf8::decode(text, utf8::previous(text, range.start + first + 1));
            let word = bitmap.get(c as usize / 64);
            let is_member = word.map_or_else(|| set.contains(c), |word| word >> (c % 64) & 1 == 1);
            let bytes = high & below(end - range.start);
            members &= !(bytes * u64::from(!is_member));
            high &= !bytes;
        }
        members
    }
}

/// A mask of the bits below this position.
#[inline]
fn below(position: usize) -> u64 {
    if position < BLOCK { (1 << position) - 1 } else { u64::MAX }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::batch::PADDING;
    use crate::text::unicode::{SPACE, WORD};

    fn sets() -> impl Strategy<Value = CharSet> {
        let sets = [WORD, SPACE, &[(97, 122)], &[(0xE9, 0xE9), (0x1_F600, 0x1_F600)]];
        (prop::sample::select(sets.map(CharSet::new).to_vec()), any::<bool>())
            .prop_map(|(set, is_negated)| if is_negated { set.complement() } else { set })
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(400))]

        #[test]
        fn every_level_finds_the_runs_that_a_plain_loop_finds(
            set in sets(),
            before in "[aé😀]{0,3}",
            document in "(a{0,70}[ aZé中\u{a0}\u{3000}😀𝐀.]{0,9}){0,6}",
        ) {
            let text = format!("{before}{document}{}", "é".repeat(PADDING));
            let range = before.len()..before.len() + document.len();
            let mut plain: Vec<Range<usize>> = Vec::new();
            for (at, c) in document.char_indices().filter(|&(_, c)| set.contains(c.into())) {
                let (start, end) = (range.start + at, range.start + at + c.len_utf8());
                let start = plain.pop_if(|run| run.end == start).map_or(start, |run| run.start);
                plain.push(start..end);
            }

            let (scanner, mut runs) = (ClassScanner::new(set), Vec::new());
            scanner.for_each_run(text.as_bytes(), range.clone(), &Job::uninterrupted(1), |run| {
                runs.push(run);
                Ok(())
            })?;
            prop_assert_eq!(&runs, &plain);

            for filler in [None, Some(b'_')] {
                let (mut expected, mut output) = (text.as_bytes()[..range.end].to_vec(), Text::default());
                plain.iter().rev().for_each(|run| drop(expected.splice(run.clone(), filler)));
                let source = (&text.as_bytes()[range.start..], range.len());
                scanner.replace_runs(source, filler, &mut output, &Job::uninterrupted(1))?;
                prop_assert_eq!(&output.padded()[..output.end()], &expected[range.start..]);
            }
            let members = |level| scanner.members(level, text.as_bytes(), range.clone());
            prop_assert!(Level::available().all(|level| members(level) == members(Level::current())));
        }
    }
}
