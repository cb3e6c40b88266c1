//! Documents as the caller holds them, borrowed and not converted.

use std::hint::select_unpredictable;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory::{Grow, MakeRoom};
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
    pub fn decode(&self, out: &mut Vec<u32>, job: &Job<'_>) -> Result<()> {
        out.clear();
        match *self {
            Self::Latin1(units) => append_units(units, out, job),
            Self::Ucs2(units) => append_units(units, out, job),
            Self::Ucs4(units) => append_units(units, out, job),
            Self::Utf8(bytes) | Self::Tokens(bytes) => {
                let text = simdutf8::basic::from_utf8(bytes).or(Err(Error::NotUtf8))?;
                let push =
                    |(nth, c): (_, char)| job.check_at(nth).and_then(|()| out.try_push(c.into()));
                text.chars().enumerate().try_for_each(push)
            }
        }
    }

    /// Appends the text as it stands, in [`utf8`].
    #[inline]
    pub fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        fn each<U: Copy + Into<u32>>(units: &[U], out: &mut Vec<u8>) -> Result<()> {
            units.iter().try_for_each(|&unit| utf8::push(unit.into(), out))
        }
        match *self {
            Self::Latin1(units) if !units.is_ascii() => each(units, out),
            Self::Latin1(bytes) | Self::Utf8(bytes) | Self::Tokens(bytes) => out.try_append(bytes),
            Self::Ucs2(units) => each(units, out),
            Self::Ucs4(units) => each(units, out),
        }
    }
}

/// Appends code points, a part at a time: the first touch of much memory would keep Ctrl-C waiting.
pub fn append_units<U: Copy + Into<u32>>(
    units: &[U],
    out: &mut Vec<u32>,
    job: &Job<'_>,
) -> Result<()> {
    out.make_room(units.len())?;
    for (nth, part) in units.chunks(CHECK_INTERVAL).enumerate() {
        if nth > 0 {
            job.check()?;
        }
        out.extend(part.iter().map(|&c| c.into()));
    }
    Ok(())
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

/// Does what [`push_token`] would if the token is short and ASCII, and returns whether it is.
///
/// A branch on the length of a word would be mispredicted, so the copy has none.
#[inline]
pub fn push_short_token(tokens: &mut Vec<u8>, token: &[u8]) -> Result<bool> {
    let (start, len, mut bits) = (tokens.len(), token.len(), 0);
    if !(1..=16).contains(&len) {
        return Ok(false);
    }
    tokens.try_append(&[0; 4 + 16])?;
    let (header, room) = tokens[start..].split_at_mut(4);
    header.copy_from_slice(&(len as u32).to_le_bytes());
    // Overlapping words cover a token of four bytes or more, and three bytes any shorter one.
    let words = select_unpredictable(len >= 4, token, &[0; 4]);
    for at in [0, 4, 8, 12].map(|at| at.min(words.len() - 4)) {
        let word: [u8; 4] = words[at..at + 4].try_into().expect("it has that length");
        room[at..at + 4].copy_from_slice(&word);
        bits |= u32::from_le_bytes(word);
    }
    for at in [0, len / 2, len - 1] {
        room[at] = token[at];
        bits |= u32::from(token[at]);
    }
    let is_ascii = bits & 0x8080_8080 == 0;
    tokens.truncate(if is_ascii { start + 4 + len } else { start });
    Ok(is_ascii)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(1000))]

        #[test]
        fn a_short_token_is_pushed_as_any_other_or_not_at_all(token in "[\0-\x7F]{0,12}é?[a-z]{0,6}") {
            let (mut short, mut plain, token) = (vec![7], vec![7], token.as_bytes());
            let is_pushed = push_short_token(&mut short, token)?;
            prop_assert_eq!(is_pushed, token.is_ascii() && (1..=16).contains(&token.len()));
            if is_pushed {
                push_token(&mut plain, |out| out.try_append(token))?;
            }
            prop_assert_eq!(short, plain);
        }
    }
}
