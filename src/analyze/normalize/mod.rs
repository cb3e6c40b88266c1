//! Turns a document into UTF-8, lower-cased and then stripped of accents, exactly as Python would.
//!
//! Apart from capital sigma, each code point's result depends on nothing else: NFKD reorders only
//! combining marks, and both accent modes delete those. So results are cached in a table. A normal
//! form, if one is asked for, first rewrites the few clusters of which that is not true.

mod blocks;
mod clusters;
mod corrections;
pub mod form;
mod limit;
mod origins;
mod rules;

use std::mem;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use clusters::Clusters;
use form::Form;
pub use origins::Origins;

use super::charset::CharSet;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job, lock};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::LOOKAHEAD;
use crate::simd::{Level, Simd, vectorized};
use crate::text::batch::{Span, Text};
use crate::text::document::Document;
use crate::text::utf8;

/// The size of the cache, which [`cache_slot`] indexes.
const CACHE_SLOTS: usize = 0x1_1000;

/// Marks a cached result. Its low three bytes are its text, and the next bits its length.
const CACHED: u32 = 1 << 31;
/// Marks a result that can overwrite the code point's own UTF-8 bytes in place.
const FITS: u32 = 1 << 30;

/// scikit-learn's `strip_accents`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accents {
    Keep,
    /// Decompose, and delete combining marks.
    Unicode,
    /// Decompose, and delete all that is not ASCII.
    Ascii,
}

/// Replaces each non-ASCII character outside the token's class by one separator byte, so that the
/// scanner can treat every byte above 0x7F as part of a token.
#[derive(PartialEq)]
pub struct Blanking {
    pub keep: CharSet,
    pub blank: u8,
    /// Ranges of characters that are deleted instead.
    pub skip: &'static [(u32, u32)],
}

/// Consecutive documents, normalised into one buffer. A separator byte follows each.
#[derive(Default)]
pub struct Group {
    pub text: Text,
    /// The position of each document's separator.
    pub ends: Vec<u32>,
    /// Whether the text is known to be ASCII.
    pub is_ascii: bool,
    /// A document whose clusters need work, before and after that.
    decoded: Vec<u32>,
    composed: Vec<u32>,
}

impl Group {
    /// The target size in bytes, which fits the L1 cache.
    pub const SIZE: usize = 8192;

    /// Where each document lies in the text.
    #[inline]
    pub fn spans(&self) -> impl ExactSizeIterator<Item = Span> {
        let mut next = 0;
        self.ends.iter().map(move |&end| Span { start: mem::replace(&mut next, end + 1), end })
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Ends the document that has been appended to the text.
    #[inline]
    pub fn end_document(&mut self) -> Result<()> {
        self.ends.try_push(self.text.end() as u32)?;
        self.text.append(b" ")
    }

    /// Lends the documents to another normalizer.
    pub fn with_documents<R>(&self, to: impl FnOnce(&[Document<'_>]) -> Result<R>) -> Result<R> {
        let text = &self.text.padded()[..self.text.end()];
        if self.is_ascii || !utf8::has_surrogate(text) {
            return to(&memory::collect(self.spans().map(|it| Document::Utf8(&text[it.range()])))?);
        }
        // `Document::Utf8` admits no surrogates.
        let mut decoded = memory::collect(self.spans().map(|_| Vec::new()))?;
        for (units, span) in decoded.iter_mut().zip(self.spans()) {
            utf8::code_points(&text[span.range()]).try_for_each(|c| units.try_push(c))?;
        }
        to(&memory::collect(decoded.iter().map(|units| Document::Ucs4(units)))?)
    }
}

/// Applies lower-casing, accent stripping and a normal form to documents.
pub struct Normalizer {
    lowercase: bool,
    accents: Accents,
    blanking: Option<Blanking>,
    clusters: Clusters,
    /// Results by [`cache_slot`]. Threads that race to fill a slot write the same value.
    cache: Vec<AtomicU32>,
}

impl Normalizer {
    /// The normalizer for these settings. Models share it, because its cache takes 272 KB.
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
        let normalizer = Arc::new(Self {
            clusters: Clusters::new(form)?,
            ..Self::new(lowercase, accents, blanking)?
        });
        in_use.try_push(Arc::downgrade(&normalizer)).map(|()| normalizer)
    }

    fn new(lowercase: bool, accents: Accents, blanking: Option<Blanking>) -> Result<Self> {
        let normalizer = Self {
            blanking,
            cache: memory::zeroed(CACHE_SLOTS)?,
            ..Self::uncached(lowercase, accents)
        };
        for byte in 0..0x80_u8 {
            normalizer.store_cached(
                byte.into(),
                &[if lowercase { byte.to_ascii_lowercase() } else { byte }],
            );
        }
        Ok(normalizer)
    }

    /// A normalizer without a cache, which is cheap to make.
    pub fn uncached(lowercase: bool, accents: Accents) -> Self {
        let clusters = Clusters::uncached(Form::Unchanged);
        Self { lowercase, accents, blanking: None, clusters, cache: Vec::new() }
    }

    #[must_use]
    pub fn in_form(self, form: Form) -> Self {
        Self { clusters: Clusters::uncached(form), ..self }
    }

    /// Normalises as many of the first documents as fit the group. A long one is never added after
    /// another.
    pub fn fill(
        &self,
        level: Level,
        group: &mut Group,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<()> {
        self.fill_to(Group::SIZE, level, group, documents, job)
    }

    /// Like [`Self::fill`], for a group of about `size` bytes.
    pub fn fill_to(
        &self,
        size: usize,
        level: Level,
        group: &mut Group,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<()> {
        let Group { text, ends, is_ascii, decoded, composed } = group;
        text.clear();
        ends.clear();
        *is_ascii = true;
        // Reject an oversized document before normalising it.
        if let Some(&first) = documents.first().filter(|first| first.size() > CHECK_INTERVAL) {
            text.reserve(first.size())?;
            self.check_result_fits(first, job)?;
        }
        let blank = self.blank();
        vectorized!(level, |simd| {
            for (nth, &document) in documents.iter().enumerate() {
                if nth > 0 && (text.end() >= size || document.size() > 2 * size) {
                    break;
                }
                documents.get(nth + LOOKAHEAD).inspect(|later| _ = later.prefetch(256));
                let mut document = document;
                if self.clusters.need_work(document, job)? {
                    document.decode(decoded, job)?;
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
                for (nth, chunk) in bytes.chunks(CHECK_INTERVAL).enumerate() {
                    job.check_at(nth)?;
                    text.append(chunk)?;
                }
                Ok(false)
            }
        }
    }

    #[inline]
    fn cached(&self, c: u32) -> u32 {
        self.cache.get(cache_slot(c)).map_or(0, |result| result.load(Relaxed))
    }

    fn store_cached(&self, c: u32, result: &[u8]) {
        let (Some(slot), 0..=3) = (self.cache.get(cache_slot(c)), result.len()) else { return };
        // A blank only separates tokens, so it may be repeated to fill its character's bytes.
        let blank = self.blanking.as_ref().map(|blanking| blanking.blank);
        let blank = blank.filter(|&blank| result == [blank]);
        let mut bytes = [blank.unwrap_or(0); 4];
        bytes[..result.len()].copy_from_slice(result);
        bytes[3] = result.len() as u8;
        let fits = c < 0x1_0000 && (blank.is_some() || result.len() == utf8::encode(c).1);
        slot.store(CACHED | if fits { FITS } else { 0 } | u32::from_le_bytes(bytes), Relaxed);
    }
}

/// The cache slot of a code point. Only the basic plane and the emoji, U+1F000 to U+1FFFF, are in
/// range.
#[inline(always)]
fn cache_slot(c: u32) -> usize {
    (if c < 0x1_0000 { c } else { c ^ 0xF000 }) as usize
}
