//! Turns a document into UTF-8, lower-cased and then stripped of accents, exactly as Python would.
//!
//! Apart from capital sigma, each code point's result depends on nothing else: NFKD reorders only
//! combining marks, and both accent modes delete those. So results are remembered in a table.
//! A normal form, if one is asked for, first rewrites the few clusters of which that is not true.

mod blocks;
mod clusters;
mod corrections;
pub mod form;
mod limit;
mod origins;
mod rules;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use clusters::Clusters;
use form::Form;
pub use origins::Origins;

use super::charset::CharSet;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, STRETCH, lock};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::LOOKAHEAD;
use crate::simd::{Level, Simd, vectorized};
use crate::text::batch::Text;
use crate::text::document::Document;
use crate::text::utf8;

/// One for each code point that [`place_of`] gives a place.
const PLACES: usize = 0x1_1000;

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

/// Neighbouring documents, normalised. Each is followed by a byte that is part of no token.
#[derive(Default)]
pub struct Group {
    pub text: Text,
    /// Where that byte is.
    pub ends: Vec<u32>,
    /// If not, it may still be so.
    pub is_ascii: bool,
    /// A document whose clusters need work, before and after that.
    decoded: Vec<u32>,
    composed: Vec<u32>,
}

impl Group {
    /// About so many bytes, which stay in the first cache.
    pub const SIZE: usize = 8192;
}

pub struct Normalizer {
    lowercase: bool,
    accents: Accents,
    blanking: Option<Blanking>,
    clusters: Clusters,
    /// By [`place_of`]. Threads that race to fill a place write the same value.
    remembered: Vec<AtomicU32>,
}

impl Normalizer {
    /// Its table takes 272 KB, so all the models that normalise alike have one between them.
    ///
    /// The bindings call this while attached to Python, so no fork can find the lock held.
    pub fn shared(
        lowercase: bool,
        accents: Accents,
        form: Form,
        blanking: Option<Blanking>,
    ) -> Result<Arc<Self>> {
        static IN_USE: Mutex<Vec<Weak<Normalizer>>> = Mutex::new(Vec::new());
        let in_use = &mut *lock(&IN_USE);
        in_use.retain(|known| known.strong_count() > 0);
        let is_alike = |known: &Arc<Self>| {
            (known.lowercase, known.accents, &known.blanking) == (lowercase, accents, &blanking)
                && known.clusters.form == form
        };
        if let Some(known) = in_use.iter().filter_map(Weak::upgrade).find(is_alike) {
            return Ok(known);
        }
        let made = Arc::new(Self {
            clusters: Clusters::new(form)?,
            ..Self::new(lowercase, accents, blanking)?
        });
        in_use.try_push(Arc::downgrade(&made)).map(|()| made)
    }

    fn new(lowercase: bool, accents: Accents, blanking: Option<Blanking>) -> Result<Self> {
        let made = Self {
            blanking,
            remembered: memory::zeroed(PLACES)?,
            ..Self::forgetful(lowercase, accents)
        };
        for byte in 0..0x80_u8 {
            made.remember(byte.into(), &[if lowercase { byte.to_ascii_lowercase() } else { byte }]);
        }
        Ok(made)
    }

    /// One that remembers nothing, and so costs nothing to make.
    pub fn forgetful(lowercase: bool, accents: Accents) -> Self {
        let clusters = Clusters::forgetful(Form::AsItIs);
        Self { lowercase, accents, blanking: None, clusters, remembered: Vec::new() }
    }

    #[must_use]
    pub fn in_form(self, form: Form) -> Self {
        Self { clusters: Clusters::forgetful(form), ..self }
    }

    /// Fills the group from the front of `documents`. A long one comes only as the first.
    pub fn fill(
        &self,
        level: Level,
        group: &mut Group,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<()> {
        let Group { text, ends, is_ascii, decoded, composed } = group;
        text.clear();
        ends.clear();
        *is_ascii = true;
        // A refusal must not wait for the work.
        if let Some(&first) = documents.first().filter(|first| first.size() > STRETCH) {
            text.reserve(first.size())?;
            self.check_result_fits(first, job)?;
        }
        let blank = self.blank();
        vectorized!(level, |simd| {
            for (nth, &document) in documents.iter().enumerate() {
                if nth > 0 && (text.end() >= Group::SIZE || document.size() > 2 * Group::SIZE) {
                    break;
                }
                documents.get(nth + LOOKAHEAD).inspect(|later| _ = later.prefetch(256));
                let mut document = document;
                if self.clusters.need_work(document, job)? {
                    document.decode(decoded)?;
                    self.clusters.rewrite(decoded, composed, job, |_, _| Ok(()))?;
                    document = Document::Ucs4(composed);
                }
                *is_ascii &= self.append(simd, document, text, job)?;
                ends.try_push(text.end() as u32)?;
                text.append(&[blank])?;
            }
            Ok(())
        })
    }

    fn blank(&self) -> u8 {
        self.blanking.as_ref().map_or(b' ', |blanking| blanking.blank)
    }

    /// Returns whether all that it appended is known to be ASCII.
    #[inline(always)]
    fn append(
        &self,
        simd: impl Simd,
        document: Document<'_>,
        text: &mut Text,
        job: &Job<'_>,
    ) -> Result<bool> {
        match document {
            Document::Latin1(units) => self.append_units(simd, units, text, job),
            Document::Ucs2(units) => self.append_units(simd, units, text, job),
            Document::Ucs4(units) => self.append_units(simd, units, text, job),
            Document::Utf8(bytes) => self.append_utf8(simd, bytes, text, job),
            Document::Tokens(bytes) => {
                for (nth, stretch) in bytes.chunks(STRETCH).enumerate() {
                    job.check_at(nth)?;
                    text.append(stretch)?;
                }
                Ok(false)
            }
        }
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
