//! Replaces tokens by their Snowball stems. A thread stems each distinct token only once.

use std::borrow::Cow;

use super::batch::{Batch, Sink, Span, Text};
use crate::error::{Error, Result};
use crate::memory::{self, Grow};
use crate::terms::{Probes, TermTable};

/// The date of the Snowball algorithms in the version of frostem that `Cargo.toml` pins.
pub const SNOWBALL_VERSION: &str = "2026-08-04";

/// In bytes. No word is longer, and some stemmers take time quadratic in the length.
const LONGEST_WORD: usize = 4096;

/// Past either of these, what a thread remembers is forgotten.
const MOST_TOKENS: usize = 1 << 19;
const MOST_BYTES: usize = 1 << 24;

#[derive(Clone, Copy)]
pub struct Stemmer(frostem::Stemmer);

impl Stemmer {
    pub fn languages() -> impl Iterator<Item = &'static str> {
        frostem::Algorithm::all().iter().map(|algorithm| algorithm.name())
    }

    pub fn new(language: &str) -> Result<Self> {
        let stemmer = frostem::Stemmer::try_from_name(language);
        stemmer.map(Self).map_err(|_| Error::Invalid("there is no stemmer for this language"))
    }

    /// A token that is too long to be a word, or is not valid Unicode, stays as it is.
    pub fn stem(self, token: &[u8]) -> Cow<'_, [u8]> {
        match str::from_utf8(token) {
            Ok(word) if word.len() <= LONGEST_WORD => match self.0.stem(word) {
                Cow::Borrowed(stem) => stem.as_bytes().into(),
                Cow::Owned(stem) => stem.into_bytes().into(),
            },
            _ => token.into(),
        }
    }
}

#[derive(Default)]
pub struct Stems {
    tokens: TermTable,
    probes: Probes,
    text: Text,
    /// Where `text` has the stem of each token, by its id.
    by_id: Vec<Span>,
    spans: Vec<Span>,
}

impl Stems {
    pub fn replace(&mut self, stemmer: Stemmer, batch: Batch<'_>, sink: Sink<'_>) -> Result<()> {
        let Self { tokens, probes, text, by_id, spans } = self;
        if by_id.len() > MOST_TOKENS || text.end() > MOST_BYTES {
            tokens.clear();
            text.clear();
            by_id.clear();
        }
        let ids = tokens.intern_all(batch.text, batch.spans, probes)?;
        for id in by_id.len()..tokens.terms().len() {
            let start = text.end();
            tokens.terms().get(id).with_bytes(|token| text.append(&stemmer.stem(token)))?;
            by_id.try_push(Span::new(start..text.end()))?;
        }
        spans.clear();
        spans.try_extend(ids.iter().map(|&id| by_id[id as usize]))?;
        for span in &*spans {
            memory::prefetch(text.padded(), span.start as usize);
        }
        sink(Batch { text: text.padded(), spans, ends: batch.ends })
    }
}
