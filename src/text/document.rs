//! Documents as the caller holds them, borrowed and not converted.

use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::text::utf8;

/// Begins the bytes that stand for a token that is not a string. UTF-8 never has it.
pub const NON_STRING: u8 = 0xF8;

/// Text in one of Python's three layouts, one code point a unit, or in Arrow's.
#[derive(Debug, Clone, Copy)]
pub enum Document<'a> {
    Latin1(&'a [u8]),
    Ucs2(&'a [u16]),
    Ucs4(&'a [u32]),
    /// UTF-8 that is not yet validated.
    Utf8(&'a [u8]),
    /// Ready tokens, as [`push_token`] writes them.
    Tokens(&'a [u8]),
}

/// How far from the wanted offset a document may be cut.
const SEARCH_FOR_SPACE: usize = 1 << 16;

impl Document<'_> {
    /// The text before and from a space that comes soon after so many units, if there is one.
    pub fn split_at_space(self, after: usize) -> Option<(Self, Self)> {
        fn split<'a, U: PartialEq + From<u8>>(
            units: &'a [U],
            after: usize,
            wrap: fn(&'a [U]) -> Document<'a>,
        ) -> Option<(Document<'a>, Document<'a>)> {
            let mut near = units.get(after..)?.iter().take(SEARCH_FOR_SPACE);
            let (front, back) = units.split_at(after + near.position(|unit| *unit == b' '.into())?);
            Some((wrap(front), wrap(back)))
        }
        match self {
            Self::Latin1(units) => split(units, after, Self::Latin1),
            Self::Ucs2(units) => split(units, after, Self::Ucs2),
            Self::Ucs4(units) => split(units, after, Self::Ucs4),
            Self::Utf8(bytes) => split(bytes, after, Self::Utf8),
            Self::Tokens(_) => None,
        }
    }

    /// The document's length in code units, plus a fixed overhead, for estimating work.
    #[inline]
    pub fn size(&self) -> usize {
        16 + match self {
            Self::Latin1(units) | Self::Utf8(units) | Self::Tokens(units) => units.len(),
            Self::Ucs2(units) => units.len(),
            Self::Ucs4(units) => units.len(),
        }
    }

    /// Starts loading at most so many of its bytes, which may be anywhere in memory. Returns how
    /// many.
    #[inline]
    pub fn prefetch(&self, most: usize) -> usize {
        let bytes: &[u8] = match *self {
            Self::Latin1(bytes) | Self::Utf8(bytes) | Self::Tokens(bytes) => bytes,
            Self::Ucs2(units) => bytemuck::cast_slice(units),
            Self::Ucs4(units) => bytemuck::cast_slice(units),
        };
        let len = bytes.len().min(most);
        prefetch(bytes, 0);
        prefetch(bytes, len);
        (64..len).step_by(64).for_each(|at| prefetch(bytes, at));
        len
    }

    /// Replaces `out` by its code points.
    pub fn decode(&self, out: &mut Vec<u32>) -> Result<()> {
        out.clear();
        match *self {
            Self::Latin1(units) => out.try_extend(units.iter().map(|&c| c.into())),
            Self::Ucs2(units) => out.try_extend(units.iter().map(|&c| c.into())),
            Self::Ucs4(units) => out.try_append(units),
            Self::Utf8(bytes) | Self::Tokens(bytes) => {
                let text = simdutf8::basic::from_utf8(bytes).or(Err(Error::NotUtf8))?;
                text.chars().try_for_each(|c| out.try_push(c.into()))
            }
        }
    }

    /// Appends the text as it stands, in [`utf8`].
    #[inline]
    pub fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        fn each<U: Copy + Into<u32>>(units: &[U], out: &mut Vec<u8>) -> Result<()> {
            units.iter().try_for_each(|&unit| {
                let (bytes, len) = utf8::encode(unit.into());
                out.try_append(&bytes[..len])
            })
        }
        match *self {
            Self::Latin1(units) if !units.is_ascii() => each(units, out),
            Self::Latin1(bytes) | Self::Utf8(bytes) | Self::Tokens(bytes) => out.try_append(bytes),
            Self::Ucs2(units) => each(units, out),
            Self::Ucs4(units) => each(units, out),
        }
    }
}

/// Appends a token's length, in four bytes, and the token as `write` gives it.
#[inline]
pub fn push_token<E: From<Error>>(
    tokens: &mut Vec<u8>,
    write: impl FnOnce(&mut Vec<u8>) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    tokens.try_append(&[0; 4])?;
    let start = tokens.len();
    write(tokens)?;
    let len = u32::try_from(tokens.len() - start).map_err(|_| Error::DocumentTooLong)?;
    tokens[start - 4..start].copy_from_slice(&len.to_le_bytes());
    Ok(())
}

/// Where each token lies in what [`push_token`] wrote.
pub fn token_ranges(tokens: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + 4;
        end = start + u32::from_le_bytes(*tokens[end..].first_chunk()?) as usize;
        Some(start..end)
    })
}
