//! Normalises 64 code units at a time: ASCII with vector instructions, and the rest from the cache.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{CACHE_SLOTS, CACHED, FITS, Normalizer, cache_slot};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::simd::Simd;
use crate::simd::bytes::{BLOCK, Block, Unit};
use crate::text::batch::Text;
use crate::text::utf8;

/// With at most this many non-ASCII units in a block, the ASCII between them is copied in bulk.
const MAX_SPARSE: u32 = 12;

/// An output buffer in which a whole block can be written at any `u8` offset.
type OutputBlock = [u8; 256 + BLOCK];

impl Normalizer {
    /// Normalises a string in one of Python's layouts. Returns whether the result is all ASCII.
    #[inline(always)]
    pub(super) fn append_units<U: Unit>(
        &self,
        simd: impl Simd,
        units: &[U],
        text: &mut Text,
        job: &Job<'_>,
    ) -> Result<bool> {
        let (mut at, mut is_ascii, mut poller) = (0, true, job.poller());
        while at < units.len() {
            let block = &units[at..units.len().min(at + BLOCK)];
            let (bytes, non_ascii) = self.lowered(simd, block);
            if non_ascii == 0 {
                text.room(block.len())?[..BLOCK].copy_from_slice(&bytes);
                text.advance(block.len());
            } else {
                let room = text.room(256)?.first_chunk_mut().expect("padding follows the room");
                if let Some(len) = self.write_cached(block, &bytes, non_ascii, room) {
                    is_ascii &= len == block.len() && is_all_ascii(simd, room, len);
                    text.advance(len);
                } else {
                    is_ascii = false;
                    self.append_uncached(units, at..at + block.len(), text)?;
                }
            }
            at += BLOCK;
            poller.advance_to(at)?;
        }
        Ok(is_ascii)
    }

    /// Lower-cases the ASCII units. Also returns a bit for each non-ASCII unit.
    #[inline(always)]
    fn lowered<U: Unit>(&self, simd: impl Simd, block: &[U]) -> (Block, u64) {
        let (bytes, each) = (simd.narrow(block), |byte: u8| u64::from_ne_bytes([byte; 8]));
        let step = each(if self.lowercase { b'a' - b'A' } else { 0 });
        // By words, since the compiler may take a loop over the bytes one byte at a time.
        let mut words: [u64; BLOCK / 8] = bytemuck::cast(bytes);
        for word in &mut words {
            let from = |first: u8| (*word & each(0x7F)) + each(0x80 - first);
            *word |= (from(b'A') & !from(b'Z' + 1) & !*word) >> 2 & step;
        }
        (bytemuck::cast(words), simd.high_bits(&bytes))
    }

    /// Writes a block's results from the cache and returns their length, or `None` on any miss.
    #[inline(always)]
    fn write_cached<U: Unit>(
        &self,
        block: &[U],
        bytes: &Block,
        mut non_ascii: u64,
        room: &mut OutputBlock,
    ) -> Option<usize> {
        let table: &[AtomicU32; CACHE_SLOTS] = self.cache.first_chunk()?;
        let result_of = |unit: U| table.get(cache_slot(unit.into())).map_or(0, |r| r.load(Relaxed));
        let (mut written, mut known) = (0_u8, CACHED);
        if non_ascii.count_ones() > MAX_SPARSE {
            for &unit in block {
                known &= write_result(result_of(unit), room, &mut written);
            }
        } else {
            let (padded, mut read) = ([*bytes, [0; BLOCK]], 0);
            room[..BLOCK].copy_from_slice(bytes);
            while non_ascii != 0 {
                let at = non_ascii.trailing_zeros() as usize;
                non_ascii &= non_ascii - 1;
                written += (at - read) as u8;
                known &= write_result(result_of(block[at]), room, &mut written);
                read = at + 1;
                let rest = &padded.as_flattened()[read..read + BLOCK];
                room[written.into()..][..BLOCK].copy_from_slice(rest);
            }
            written += (block.len() - read) as u8;
        }
        (known != 0).then_some(written.into())
    }

    /// The slow path for a block with a cache miss, which fills the cache.
    #[cold]
    fn append_uncached<U: Unit>(
        &self,
        units: &[U],
        range: Range<usize>,
        text: &mut Text,
    ) -> Result<()> {
        self.append_singly(units, range, text)
    }

    #[inline(always)]
    pub(super) fn append_singly<U: Unit>(
        &self,
        units: &[U],
        range: Range<usize>,
        text: &mut Text,
    ) -> Result<()> {
        for at in range {
            let (before, after) = (units[..at].iter().rev(), units[at + 1..].iter());
            self.append_one(units[at], before.copied(), after.copied(), text)?;
        }
        Ok(())
    }

    #[inline]
    fn append_one<U: Into<u32> + Copy>(
        &self,
        c: U,
        before: impl Iterator<Item = U>,
        after: impl Iterator<Item = U>,
        text: &mut Text,
    ) -> Result<()> {
        match self.cached(c.into()) {
            0 => self.compute(c, before, after, text),
            result => {
                text.room(3)?[..4].copy_from_slice(&result.to_le_bytes());
                text.advance((result >> 24 & 3) as usize);
                Ok(())
            }
        }
    }

    /// Copies a block at a time, and then overwrites its characters above ASCII with their results.
    #[inline(always)]
    pub(super) fn append_utf8(
        &self,
        simd: impl Simd,
        bytes: &[u8],
        text: &mut Text,
        job: &Job<'_>,
    ) -> Result<bool> {
        let (mut at, mut checked, mut poller) = (0, None, job.poller());
        while at < bytes.len() {
            poller.advance_to(at)?;
            let rest = &bytes[at..];
            let (block, non_ascii) = self.lowered(simd, &rest[..rest.len().min(BLOCK)]);
            let room = text.room(rest.len().min(BLOCK))?;
            room[..BLOCK].copy_from_slice(&block);
            if non_ascii == 0 {
                text.advance(rest.len().min(BLOCK));
                at += BLOCK;
                continue;
            }
            let source = match checked {
                Some(source) => source,
                None => *checked.insert(simdutf8::basic::from_utf8(bytes).or(Err(Error::NotUtf8))?),
            };
            let len = if rest.len() > BLOCK { utf8::previous(rest, BLOCK + 1) } else { rest.len() };
            let words: [u64; BLOCK / 8] = bytemuck::cast(block);
            let doubled = bytemuck::cast(words.map(|word| word << 1));
            let leads = non_ascii & simd.high_bits(&doubled) & u64::MAX >> (BLOCK - len);
            let done = self.overwrite(&rest[..len], leads, room);
            text.advance(done);
            at += done;
            if done < len {
                let mut after = source[at..].chars();
                let c = after.next().unwrap_or_default();
                self.append_one(c, source[..at].chars().rev(), after, text)?;
                at += c.len_utf8();
            }
        }
        Ok(checked.is_none())
    }

    /// Replaces non-ASCII characters in place. Returns the offset of the first whose result is not
    /// cached, or has another length.
    #[inline(always)]
    fn overwrite(&self, window: &[u8], mut leads: u64, room: &mut [u8]) -> usize {
        while leads != 0 {
            let at = leads.trailing_zeros() as usize;
            leads &= leads - 1;
            let (lead, last) = (u32::from(window[at]), 1 + usize::from(window[at] >= 0xE0));
            let of_two = (lead & 0x1F) << 6 | u32::from(window[at + 1] & 0x3F);
            let of_three = of_two << 6 | u32::from(window[at + last] & 0x3F);
            // A character of four bytes comes out beyond the basic plane, where no result fits.
            let result = self.cached(if last == 1 { of_two } else { of_three });
            if result & FITS == 0 {
                return at;
            }
            room[at..at + 2].copy_from_slice(&(result as u16).to_le_bytes());
            room[at + last] = (result >> (8 * last)) as u8;
        }
        window.len()
    }
}

/// Writes a cached result, advances `written`, and returns the result.
#[inline(always)]
fn write_result(result: u32, room: &mut OutputBlock, written: &mut u8) -> u32 {
    room[(*written).into()..][..4].copy_from_slice(&result.to_le_bytes());
    *written += (result >> 24 & 3) as u8;
    result
}

/// Whether the first `len` bytes are ASCII. `len` is from 1 to `BLOCK`.
#[inline(always)]
fn is_all_ascii(simd: impl Simd, room: &OutputBlock, len: usize) -> bool {
    simd.high_bits(room.first_chunk().expect("it is longer")) << (BLOCK - len) == 0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::analyze::normalize::{Accents, Group};
    use crate::simd::Level;
    use crate::text::document::Document;

    proptest! {
        #![proptest_config(crate::seeded::cases(300))]

        #[test]
        fn every_level_and_layout_agrees_with_one_code_point_at_a_time(
            document in prop_oneof![
                "([ -~]{0,40}[ΣİéÀ™ﷺ한\u{301}𝐀😀🄰𐐀]{0,3}\\PC?){0,5}",
                "([ -~]{0,70}[À-ÿ]{0,2}){0,4}",
                "[ AzЖжÉ한ĀŁ\u{301}]{0,200}",
            ],
            lowercase: bool,
            accents in prop::sample::select(&[Accents::Keep, Accents::Unicode, Accents::Ascii][..]),
        ) {
            let (units, mut plain) = (document.chars().map(u32::from).collect::<Vec<_>>(), Text::default());
            plain.room(0)?;
            Normalizer::uncached(lowercase, accents).append_singly(&units, 0..units.len(), &mut plain)?;
            let expected = &plain.padded()[..plain.end()];

            let ones: Option<Vec<u8>> = units.iter().map(|&c| c.try_into().ok()).collect();
            let twos: Option<Vec<u16>> = units.iter().map(|&c| c.try_into().ok()).collect();
            let layouts = [
                Some(Document::Ucs4(&units)),
                Some(Document::Utf8(document.as_bytes())),
                twos.as_deref().map(Document::Ucs2),
                ones.as_deref().map(Document::Latin1),
            ];
            let (normalizer, mut group) = (Normalizer::new(lowercase, accents, None)?, Group::default());
            for level in Level::available() {
                for layout in layouts.repeat(2).into_iter().flatten() {
                    normalizer.fill(level, &mut group, &[layout], &Job::uninterrupted(1))?;
                    prop_assert_eq!(&group.text.padded()[..group.ends[0] as usize], expected);
                    prop_assert!(expected.is_ascii() || !group.is_ascii);
                }
            }
        }
    }
}
