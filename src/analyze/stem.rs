//! Replaces tokens by their stems. A thread stems each distinct token only once.

use std::borrow::Cow;
use std::sync::Arc;

use super::normalize::form::{Folding, Stripping};
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::terms::{LookupScratch, TermTable};
use crate::text::batch::{Batch, Sink, Span, Text};
use crate::text::document::NON_STRING;

/// The date of the Snowball algorithms in the version of frostem that `Cargo.toml` pins.
pub const SNOWBALL_VERSION: &str = "2026-08-04";

/// In bytes. No word is longer, and some stemmers take time quadratic in the length.
const LONGEST_WORD: usize = 4096;

/// Past either of these limits, a thread's cache is cleared.
const MAX_TOKENS: usize = 1 << 19;
const MAX_BYTES: usize = 1 << 24;

/// The user's own function from a word to its stem.
pub type StemFunction = Arc<dyn Fn(&[u8]) -> Result<Vec<u8>> + Send + Sync>;

#[derive(Clone)]
pub enum Algorithm {
    Snowball(frostem::Stemmer),
    Custom(StemFunction),
}

impl Algorithm {
    pub fn languages() -> impl Iterator<Item = &'static str> {
        frostem::Algorithm::all().iter().map(|algorithm| algorithm.name())
    }

    pub fn of_language(language: &str) -> Result<Self> {
        let snowball = frostem::Stemmer::try_from_name(language).map(Self::Snowball);
        snowball.or(Err(Error::Invalid("there is no stemmer for this language")))
    }
}

/// The token filter that follows stop words: stemming, and then accent stripping.
#[derive(Clone)]
pub struct Stemmer {
    algorithm: Option<Algorithm>,
    stripping: Stripping,
    folding: Folding,
}

impl From<Algorithm> for Stemmer {
    fn from(algorithm: Algorithm) -> Self {
        Self { algorithm: Some(algorithm), stripping: Stripping::None, folding: Folding::Corrected }
    }
}

impl Stemmer {
    /// Returns `None` if it would change no token.
    pub fn new(
        algorithm: Option<Algorithm>,
        strips_accents: bool,
        folding: Folding,
    ) -> Option<Self> {
        let stripping = if strips_accents { Stripping::All } else { Stripping::None };
        (algorithm.is_some() || strips_accents).then_some(Self { algorithm, stripping, folding })
    }

    /// The accent stripping alone, if there is any.
    pub fn without_algorithm(&self) -> Option<Self> {
        (self.stripping != Stripping::None).then_some(Self { algorithm: None, ..*self })
    }

    /// Whether any token might change. Stripping alone leaves ASCII as it is, and most batches are
    /// ASCII.
    #[inline]
    fn may_change(&self, Batch { text, spans, .. }: Batch<'_>) -> bool {
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return true };
        self.algorithm.is_some() || !text[first.start as usize..last.end as usize].is_ascii()
    }

    pub fn stem<'t>(&self, token: &'t [u8]) -> Result<Cow<'t, [u8]>> {
        match &self.algorithm {
            Some(Algorithm::Custom(function)) if token.first() != Some(&NON_STRING) => {
                Ok(self.stem_and_strip(&function(token)?).into_owned().into())
            }
            _ => Ok(self.stem_and_strip(token)),
        }
    }

    /// Leaves a token that is not valid Unicode as it is. Snowball gets none too long to be a word.
    fn stem_and_strip<'t>(&self, token: &'t [u8]) -> Cow<'t, [u8]> {
        let Ok(word) = str::from_utf8(token) else { return token.into() };
        let stem = match &self.algorithm {
            _ if word.len() > LONGEST_WORD && self.folding == Folding::Standard => {
                return token.into();
            }
            Some(Algorithm::Snowball(snowball)) if word.len() <= LONGEST_WORD => {
                snowball.stem(word)
            }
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
        stemmer: &Stemmer,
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
            tokens.terms().get(id).with_bytes(|token| text.append(&stemmer.stem(token)?))?;
            fresh.try_push(Span::new(start..text.end()))?;
        }
        on_miss(text.padded(), fresh, by_token)?;
        of_batch.clear();
        of_batch.try_extend(ids.iter().map(|&id| by_token[id as usize]))
    }
}

impl StemCache<Span> {
    /// Gives `sink` the batch with its tokens stemmed.
    pub fn replace(&mut self, stemmer: &Stemmer, batch: Batch<'_>, sink: Sink<'_>) -> Result<()> {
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
        stemmer: Option<&Stemmer>,
        batch: Batch<'_>,
        look_up: impl FnOnce(&[u8], &[Span]) -> Result<&'a [u32]>,
    ) -> Result<&'a [u32]> {
        let stemmer = stemmer.filter(|stemmer| stemmer.may_change(batch));
        let Some(stemmer) = stemmer else { return look_up(batch.text, batch.spans) };
        self.fill_batch(stemmer, batch, |text, stems, ids| ids.try_append(look_up(text, stems)?))?;
        Ok(&self.of_batch)
    }
}
