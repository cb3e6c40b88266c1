//! Replaces tokens by their Snowball stems. A thread stems each distinct token only once.

use std::borrow::Cow;

use super::normalize::form::{Folding, Stripping};
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::terms::{LookupScratch, TermTable};
use crate::text::batch::{Batch, Sink, Span, Text};

/// The date of the Snowball algorithms in the version of frostem that `Cargo.toml` pins.
pub const SNOWBALL_VERSION: &str = "2026-08-04";

/// In bytes. No word is longer, and some stemmers take time quadratic in the length.
const LONGEST_WORD: usize = 4096;

/// Past either of these limits, a thread's cache is cleared.
const MAX_TOKENS: usize = 1 << 19;
const MAX_BYTES: usize = 1 << 24;

/// The token filter that follows stop words: Snowball stemming, and then accent stripping.
#[derive(Clone, Copy)]
pub struct Stemmer {
    snowball: Option<frostem::Stemmer>,
    stripping: Stripping,
    folding: Folding,
}

impl Stemmer {
    pub fn languages() -> impl Iterator<Item = &'static str> {
        frostem::Algorithm::all().iter().map(|algorithm| algorithm.name())
    }

    /// Returns `None` if it would change no token.
    pub fn new(
        language: Option<&str>,
        strips_accents: bool,
        folding: Folding,
    ) -> Result<Option<Self>> {
        let snowball = language.map(frostem::Stemmer::try_from_name).transpose();
        let snowball = snowball.or(Err(Error::Invalid("there is no stemmer for this language")))?;
        let stripping = if strips_accents { Stripping::All } else { Stripping::None };
        Ok((snowball.is_some() || strips_accents).then_some(Self { snowball, stripping, folding }))
    }

    /// The accent stripping alone, if there is any.
    pub fn without_snowball(self) -> Option<Self> {
        (self.stripping != Stripping::None).then_some(Self { snowball: None, ..self })
    }

    /// Whether any token might change. Stripping alone leaves ASCII as it is, and most batches are
    /// ASCII.
    #[inline]
    fn may_change(self, Batch { text, spans, .. }: Batch<'_>) -> bool {
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return true };
        self.snowball.is_some() || !text[first.start as usize..last.end as usize].is_ascii()
    }

    /// A token that is not valid Unicode stays as it is. One too long to be a word is not stemmed.
    pub fn stem(self, token: &[u8]) -> Cow<'_, [u8]> {
        let Ok(word) = str::from_utf8(token) else { return token.into() };
        let stem = match self.snowball {
            _ if word.len() > LONGEST_WORD && self.folding == Folding::Standard => {
                return token.into();
            }
            Some(snowball) if word.len() <= LONGEST_WORD => snowball.stem(word),
            _ => word.into(),
        };
        match self.stripping.apply(stem, self.folding) {
            Cow::Borrowed(stem) => stem.as_bytes().into(),
            Cow::Owned(stem) => stem.into_bytes().into(),
        }
    }
}

/// A thread's cache from token to stem. `T` is the stem's span of text, or its term id.
pub struct StemCache<T> {
    tokens: TermTable,
    probes: LookupScratch,
    text: Text,
    fresh: Vec<Span>,
    by_token: Vec<T>,
    of_batch: Vec<T>,
}

impl<T> Default for StemCache<T> {
    fn default() -> Self {
        let (tokens, probes, text, fresh, by_token, of_batch) = Default::default();
        Self { tokens, probes, text, fresh, by_token, of_batch }
    }
}

impl<T: Copy> StemCache<T> {
    pub fn clear(&mut self) {
        self.tokens.clear();
        self.text.clear();
        self.by_token.clear();
    }

    /// Fills `of_batch` from the cache. `on_miss` gets the stems of new tokens, and appends the
    /// value to cache for each.
    fn fill_batch(
        &mut self,
        stemmer: Stemmer,
        batch: Batch<'_>,
        on_miss: impl FnOnce(&[u8], &[Span], &mut Vec<T>) -> Result<()>,
    ) -> Result<()> {
        if self.by_token.len() > MAX_TOKENS || self.text.end() > MAX_BYTES {
            self.clear();
        }
        let Self { tokens, probes, text, fresh, by_token, of_batch } = self;
        let ids = tokens.intern_all(batch.text, batch.spans, probes)?;
        for &id in ids {
            prefetch(by_token, id as usize);
        }
        fresh.clear();
        for id in by_token.len()..tokens.terms().len() {
            let start = text.end();
            tokens.terms().get(id).with_bytes(|token| text.append(&stemmer.stem(token)))?;
            fresh.try_push(Span::new(start..text.end()))?;
        }
        on_miss(text.padded(), fresh, by_token)?;
        of_batch.clear();
        of_batch.try_extend(ids.iter().map(|&id| by_token[id as usize]))
    }
}

impl StemCache<Span> {
    /// Gives `sink` the batch with its tokens stemmed.
    pub fn replace(&mut self, stemmer: Stemmer, batch: Batch<'_>, sink: Sink<'_>) -> Result<()> {
        if !stemmer.may_change(batch) {
            return sink(batch);
        }
        self.fill_batch(stemmer, batch, |_, stems, by_token| by_token.try_append(stems))?;
        sink(Batch { text: self.text.padded(), spans: &self.of_batch, ends: batch.ends })
    }
}

impl StemCache<u32> {
    /// The id that `look_up` gives each token, or its stem. A stem's id must stay valid until
    /// [`Self::clear`].
    #[inline]
    pub fn ids<'a>(
        &'a mut self,
        stemmer: Option<Stemmer>,
        batch: Batch<'_>,
        look_up: impl FnOnce(&[u8], &[Span]) -> Result<&'a [u32]>,
    ) -> Result<&'a [u32]> {
        let stemmer = stemmer.filter(|stemmer| stemmer.may_change(batch));
        let Some(stemmer) = stemmer else { return look_up(batch.text, batch.spans) };
        self.fill_batch(stemmer, batch, |text, stems, ids| ids.try_append(look_up(text, stems)?))?;
        Ok(&self.of_batch)
    }
}
