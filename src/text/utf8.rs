//! UTF-8 that also holds surrogates, three bytes each, as Python's `surrogatepass` does.
//!
//! Byte order is code point order, and no byte exceeds 0xF4.

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

/// The bytes of `c`, followed by zeros, and how many they are.
#[inline]
pub fn encode(c: u32) -> ([u8; 4], usize) {
    let tail = |shift: u32| 0x80 | (c >> shift & 0x3F) as u8;
    match c {
        0..0x80 => ([c as u8, 0, 0, 0], 1),
        0x80..0x800 => ([0xC0 | (c >> 6) as u8, tail(0), 0, 0], 2),
        0x800..0x1_0000 => ([0xE0 | (c >> 12) as u8, tail(6), tail(0), 0], 3),
        _ => ([0xF0 | (c >> 18) as u8, tail(12), tail(6), tail(0)], 4),
    }
}

#[inline]
pub fn push(c: u32, out: &mut Vec<u8>) -> Result<()> {
    let (bytes, len) = encode(c);
    out.try_append(&bytes[..len])
}

/// The code point that starts at `at`, and where it ends.
#[inline]
pub fn decode(text: &[u8], at: usize) -> (u32, usize) {
    let lead = text[at];
    if lead.is_ascii() {
        return (lead.into(), at + 1);
    }
    let end = at + width(lead);
    let high_bits = u32::from(lead) & 0x7F >> width(lead);
    (text[at + 1..end].iter().fold(high_bits, |c, &byte| c << 6 | u32::from(byte & 0x3F)), end)
}

/// Where the code point that ends at `end` starts.
#[inline]
pub fn previous(text: &[u8], end: usize) -> usize {
    text[..end].iter().rposition(|&byte| is_lead(byte)).unwrap_or(0)
}

pub fn code_points(text: &[u8]) -> impl Iterator<Item = u32> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let c;
        (c, at) = (at < text.len()).then(|| decode(text, at))?;
        Some(c)
    })
}

/// The length of the sequence that `lead` begins.
#[inline]
pub fn width(lead: u8) -> usize {
    1 + usize::from(lead >= 0xC0) + usize::from(lead >= 0xE0) + usize::from(lead >= 0xF0)
}

#[inline]
pub fn is_lead(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

/// Whether the bytes are text in this encoding.
pub fn is_valid(mut text: &[u8]) -> bool {
    while let Err(error) = str::from_utf8(text) {
        let [0xED, 0xA0..=0xBF, 0x80..=0xBF, rest @ ..] = &text[error.valid_up_to()..] else {
            return false;
        };
        text = rest;
    }
    true
}

pub fn has_surrogate(text: &[u8]) -> bool {
    memchr::memchr_iter(0xED, text).any(|at| text.get(at + 1).is_some_and(|&next| next >= 0xA0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_point_round_trips_and_agrees_with_the_standard_library() {
        for c in 0..=crate::text::unicode::MAX_CODE_POINT {
            let (bytes, len) = encode(c);
            assert_eq!(decode(&bytes, 0), (c, len));
            assert_eq!(previous(&bytes, len), 0);
            match char::from_u32(c) {
                Some(c) => assert_eq!(&bytes[..len], c.to_string().as_bytes()),
                None => assert!(has_surrogate(&bytes)),
            }
        }
    }
}
