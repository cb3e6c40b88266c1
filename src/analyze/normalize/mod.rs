//! Turns a document into UTF-8, lower-cased and then stripped of accents, exactly as Python would.
//!
//! Apart from capital sigma, each code point's result depends on nothing else: NFKD reorders only
//! combining marks, and both accent modes delete those. So results are remembered in a table.

mod limit;
mod rules;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use super::charset::CharSet;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, STRETCH, lock};
use crate::runtime::memory::{self, Grow};
use crate::text::batch::Text;
use crate::text::document::Document;
use crate::text::utf8;

const BLOCK: usize = 16;
const WINDOW: usize = 64;

/// Marks a remembered result, whose low three bytes are its text and whose next bits are its length.
const KNOWN: u32 = 1 << 31;
/// Marks one whose bytes can take the place of the code point's own in UTF-8.
const FITS: u32 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accents {
    Keep,
    /// Decompose, and delete combining marks.
    Unicode,
    /// Decompose, and delete all that is not ASCII.
    Ascii,
}

/// Replaces the non-ASCII characters outside a set by one byte, so that a later stage can take
/// every byte above 0x7F for a member.
#[derive(PartialEq)]
pub struct Blanking {
    pub keep: CharSet,
    pub blank: u8,
    /// Ranges of characters that are deleted instead.
    pub skip: &'static [(u32, u32)],
}

pub struct Normalizer {
    lowercase: bool,
    accents: Accents,
    blanking: Option<Blanking>,
    /// By [`place_of`]. Threads that race to fill a place write the same value.
    remembered: Vec<AtomicU32>,
}

impl Normalizer {
    /// Its table takes 272 KB, so all the models that normalise alike have one between them.
    ///
    /// The bindings call this with the GIL, so no fork can find the lock held.
    pub fn shared(
        lowercase: bool,
        accents: Accents,
        blanking: Option<Blanking>,
    ) -> Result<Arc<Self>> {
        static IN_USE: Mutex<Vec<Weak<Normalizer>>> = Mutex::new(Vec::new());
        let in_use = &mut *lock(&IN_USE);
        in_use.retain(|known| known.strong_count() > 0);
        let is_alike = |known: &Arc<Self>| {
            (known.lowercase, known.accents, &known.blanking) == (lowercase, accents, &blanking)
        };
        if let Some(known) = in_use.iter().filter_map(Weak::upgrade).find(is_alike) {
            return Ok(known);
        }
        let made = Arc::new(Self::new(lowercase, accents, blanking)?);
        in_use.try_push(Arc::downgrade(&made)).map(|()| made)
    }

    fn new(lowercase: bool, accents: Accents, blanking: Option<Blanking>) -> Result<Self> {
        Ok(Self { lowercase, accents, blanking, remembered: memory::zeroed(0x1_1000)? })
    }

    /// One that remembers nothing, and so costs nothing to make.
    pub fn forgetful(lowercase: bool, accents: Accents) -> Self {
        Self { lowercase, accents, blanking: None, remembered: Vec::new() }
    }

    /// Appends the document to `text`. Returns whether all that it appended is ASCII.
    #[inline]
    pub fn append(&self, document: Document<'_>, text: &mut Text, job: &Job<'_>) -> Result<bool> {
        if document.size() > STRETCH && self.append_if_long_ascii(document, text, job)? {
            return Ok(true);
        }
        let start = text.end();
        match document {
            Document::Latin1(units) | Document::Utf8(units) if units.is_ascii() => {
                return self.append_ascii(units, text).map(|()| true);
            }
            Document::Utf8(bytes) => self.append_utf8(bytes, text, job)?,
            Document::Latin1(units) => self.append_units(units, text, job)?,
            Document::Ucs2(units) => self.append_units(units, text, job)?,
            Document::Ucs4(units) => self.append_units(units, text, job)?,
            Document::Tokens(bytes) => {
                for (nth, stretch) in bytes.chunks(STRETCH).enumerate() {
                    job.check_at(nth)?;
                    text.append(stretch)?;
                }
            }
        }
        Ok(text.padded()[start..text.end()].is_ascii())
    }

    /// Any long document is first held to the limit, so that a refusal does not wait for the work.
    #[inline(never)]
    fn append_if_long_ascii(
        &self,
        document: Document<'_>,
        text: &mut Text,
        job: &Job<'_>,
    ) -> Result<bool> {
        text.reserve(document.size())?;
        self.check_result_fits(document, job)?;
        let (Document::Latin1(bytes) | Document::Utf8(bytes)) = document else { return Ok(false) };
        let start = text.end();
        for stretch in bytes.chunks(STRETCH) {
            job.check()?;
            if !stretch.is_ascii() {
                return text.rewrite(start, |_| Ok(0)).map(|()| false);
            }
            self.append_ascii(stretch, text)?;
        }
        Ok(true)
    }

    #[inline]
    fn append_ascii(&self, bytes: &[u8], text: &mut Text) -> Result<()> {
        let room = text.room(bytes.len())?;
        room[..bytes.len()].copy_from_slice(bytes);
        if self.lowercase {
            // Running on into the padding saves a loop over the last few bytes.
            let (blocks, _) = room[..bytes.len().next_multiple_of(32)].as_chunks_mut::<32>();
            for block in blocks {
                block.make_ascii_lowercase();
            }
        }
        text.advance(bytes.len());
        Ok(())
    }

    /// Copies a window at a time, and then overwrites its characters above ASCII with their results.
    fn append_utf8(&self, bytes: &[u8], text: &mut Text, job: &Job<'_>) -> Result<()> {
        let source = simdutf8::basic::from_utf8(bytes).map_err(|_| Error::NotUtf8)?;
        let (mut at, mut pace) = (0, job.pace());
        let mut tail = [0; WINDOW + 2];
        while at < bytes.len() {
            pace.reach(at)?;
            let room = text.room(WINDOW)?.first_chunk_mut().expect("padding follows the room");
            let rest = &bytes[at..];
            let len =
                if rest.len() > WINDOW { utf8::previous(rest, WINDOW + 1) } else { rest.len() };
            let window = rest.first_chunk().unwrap_or_else(|| {
                tail[..len].copy_from_slice(&rest[..len]);
                &tail
            });
            let done = self.overwrite(window, len, room);
            text.advance(done);
            at += done;
            if done < len {
                let mut after = source[at..].chars();
                let c = after.next().unwrap_or_default();
                match self.remembered(c.into()) {
                    0 => self.work_out(c, source[..at].chars().rev(), after, text)?,
                    result => {
                        let written = write_result(result, text.room(4)?);
                        text.advance(written);
                    }
                }
                at += c.len_utf8();
            }
        }
        Ok(())
    }

    /// Normalises `len` bytes, up to the first character whose result is not known to fit its place.
    #[inline]
    fn overwrite(
        &self,
        window: &[u8; WINDOW + 2],
        len: usize,
        room: &mut [u8; WINDOW + 2],
    ) -> usize {
        let block = window.first_chunk::<WINDOW>().expect("the window is longer");
        let mut leads = utf8::wide_leads(block) & u64::MAX >> (WINDOW - len);
        room[..WINDOW].copy_from_slice(block);
        if self.lowercase {
            room[..WINDOW].make_ascii_lowercase();
        }
        while leads != 0 {
            let at = leads.trailing_zeros() as usize;
            leads &= leads - 1;
            let [lead, second, third] = [0, 1, 2].map(|nth| u32::from(window[at + nth]));
            let of_two = (lead & 0x1F) << 6 | second & 0x3F;
            // A character of four bytes comes out beyond the basic plane, where no result fits.
            let (c, last) = if lead < 0xE0 { (of_two, 1) } else { (of_two << 6 | third & 0x3F, 2) };
            let result = self.remembered(c);
            if result & FITS == 0 {
                return at;
            }
            room[at..at + 2].copy_from_slice(&(result as u16).to_le_bytes());
            room[at + last] = (result >> (8 * last)) as u8;
        }
        len
    }

    fn append_units<U>(&self, units: &[U], text: &mut Text, job: &Job<'_>) -> Result<()>
    where
        U: Copy + Into<u32>,
    {
        let (mut at, mut pace) = (0, job.pace());
        while at < units.len() {
            pace.reach(at)?;
            let room = text.room(3 * BLOCK)?;
            let block = &units[at..units.len().min(at + BLOCK)];
            let (read, written) = match self.ascii_block(block) {
                Some(bytes) => {
                    room[..BLOCK].copy_from_slice(&bytes);
                    (BLOCK, BLOCK)
                }
                None => self.recall(block, room),
            };
            text.advance(written);
            at += read;
            if read < block.len() {
                let (before, after) = (units[..at].iter().rev(), units[at + 1..].iter());
                self.work_out(units[at], before.copied(), after.copied(), text)?;
                at += 1;
            }
        }
        Ok(())
    }

    /// The result for a whole block of ASCII, in a form that compilers vectorise.
    #[inline]
    fn ascii_block<U: Copy + Into<u32>>(&self, block: &[U]) -> Option<[u8; BLOCK]> {
        let block: &[U; BLOCK] = block.try_into().ok()?;
        if block.iter().fold(0, |bits, &unit| bits | unit.into()) >= 0x80 {
            return None;
        }
        let mut bytes: [u8; BLOCK] = std::array::from_fn(|at| block[at].into() as u8);
        if self.lowercase {
            bytes.make_ascii_lowercase();
        }
        Some(bytes)
    }

    /// Writes results up to the first that is not remembered. Returns units read and bytes written.
    #[inline]
    fn recall<U: Copy + Into<u32>>(&self, block: &[U], room: &mut [u8]) -> (usize, usize) {
        let mut written = 0;
        for (read, &unit) in block.iter().enumerate() {
            let result = self.remembered(unit.into());
            if result & KNOWN == 0 {
                return (read, written);
            }
            written += write_result(result, &mut room[written..]);
        }
        (block.len(), written)
    }

    #[inline]
    fn remembered(&self, c: u32) -> u32 {
        self.remembered.get(place_of(c)).map_or(0, |result| result.load(Relaxed))
    }

    fn remember(&self, c: u32, result: &[u8]) {
        let (Some(place), 0..=3) = (self.remembered.get(place_of(c)), result.len()) else { return };
        // A blank only parts tokens, so it may be repeated to fill its character's place.
        let blank = self.blanking.as_ref().map(|blanking| blanking.blank);
        let blank = blank.filter(|&blank| result == [blank]);
        let mut bytes = [blank.unwrap_or(0); 4];
        bytes[..result.len()].copy_from_slice(result);
        bytes[3] = result.len() as u8;
        let fits = c < 0x1_0000 && (blank.is_some() || result.len() == utf8::encode(c).1);
        place.store(KNOWN | if fits { FITS } else { 0 } | u32::from_le_bytes(bytes), Relaxed);
    }
}

/// The basic plane, and after it U+1F000 to U+1FFFF, where the emoji are. The rest has no place.
#[inline(always)]
fn place_of(c: u32) -> usize {
    (if c < 0x1_0000 { c } else { c ^ 0xF000 }) as usize
}

/// Returns the length of the remembered result. It needs four bytes of room.
#[inline]
fn write_result(result: u32, room: &mut [u8]) -> usize {
    room[..4].copy_from_slice(&result.to_le_bytes());
    (result >> 24 & 3) as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(300))]

        #[test]
        fn blocks_and_remembered_results_agree_with_one_code_point_at_a_time(
            document in "([ -~]{0,40}[ΣİéÀ™ﷺ한\u{301}𝐀😀🄰𐐀]{0,3}\\PC?){0,5}",
            lowercase: bool,
            accents in prop::sample::select(&[Accents::Keep, Accents::Unicode, Accents::Ascii][..]),
        ) {
            let units: Vec<u32> = document.chars().map(u32::from).collect();
            let (mut fast, mut plain) = (Text::default(), Text::default());
            plain.room(0)?;
            fast.room(0)?;
            let normalizer = Normalizer::new(lowercase, accents, None)?;
            for layout in [Document::Ucs4(&units), Document::Utf8(document.as_bytes())].repeat(2) {
                normalizer.append(layout, &mut fast, &Job::uninterrupted(1))?;
                for at in 0..units.len() {
                    let (before, after) = (units[..at].iter().rev().copied(), units[at + 1..].iter().copied());
                    Normalizer::forgetful(lowercase, accents).work_out(units[at], before, after, &mut plain)?;
                }
            }
            prop_assert_eq!(&fast.padded()[..fast.end()], &plain.padded()[..plain.end()]);
        }
    }
}
