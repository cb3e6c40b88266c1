//! How text looks on a terminal: which characters need escapes, and how wide the others are.

use super::cell::push_short;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, Grow};
use crate::text::unicode::{DOUBLE_WIDTH, PRINTABLE, ZERO_WIDTH, in_ranges};
use crate::text::utf8::{self, code_points};

/// They are part of how Persian and Indic words are spelt.
const JOINERS: [u32; 2] = [0x200C, 0x200D];

/// Rewrites the control characters from `start` on as Python's escapes, so that they can neither
/// end a line nor act.
pub fn escape_from(start: usize, out: &mut Vec<u8>) -> Result<()> {
    if code_points(&out[start..]).all(is_printable) {
        return Ok(());
    }
    let text = memory::copy(&out[start..])?;
    out.truncate(start);
    code_points(&text).try_for_each(|c| match c {
        _ if is_printable(c) => utf8::push(c, out),
        0x09 => out.try_append(br"\t"),
        0x0A => out.try_append(br"\n"),
        0x0D => out.try_append(br"\r"),
        ..0x100 => push_short(format_args!("\\x{c:02x}"), out),
        0x100..0x1_0000 => push_short(format_args!("\\u{c:04x}"), out),
        _ => push_short(format_args!("\\U{c:08x}"), out),
    })
}

#[inline]
fn is_printable(c: u32) -> bool {
    (0x20..0x7F).contains(&c) || in_ranges(PRINTABLE, c) || JOINERS.contains(&c)
}

/// A mark takes no room, and a Han character takes double.
pub fn width(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    let takes_room = |&c: &u32| !in_ranges(ZERO_WIDTH, c);
    code_points(text).filter(takes_room).map(|c| 1 + usize::from(in_ranges(DOUBLE_WIDTH, c))).sum()
}
