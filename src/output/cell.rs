//! One value of the results, and how each format spells it.

use std::fmt;
use std::io::Write;

use crate::runtime::error::Result;
use crate::runtime::memory::{Grow, MakeRoom};
use crate::text::unicode::{SPACE, in_ranges};
use crate::text::utf8::code_points;

/// The longest that a number can be: the greatest float, to three places.
const LONGEST_NUMBER: usize = 320;

pub enum Cell {
    Null,
    Bool(bool),
    Integer(i64),
    /// The digits of an integer that needs more than 64 bits.
    LongInteger(Vec<u8>),
    Float(f64),
    Text(Vec<u8>),
    List(Vec<Self>),
}

impl Cell {
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::List(_))
    }

    /// Text as it is, a null as nothing, and anything else as JSON.
    pub fn push_plain(&self, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Null => Ok(()),
            Self::Text(text) => out.try_append(text),
            _ => self.push_json(out),
        }
    }

    /// In ASCII, so that it is the same in every locale.
    pub fn push_json(&self, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Null => out.try_append(b"null"),
            Self::Bool(value) => push_short(format_args!("{value}"), out),
            Self::Integer(value) => push_short(format_args!("{value}"), out),
            Self::LongInteger(digits) => out.try_append(digits),
            Self::Float(value) => push_float(*value, out),
            Self::Text(text) => push_json_string(text, out),
            Self::List(items) => {
                out.try_push(b'[')?;
                for (at, item) in items.iter().enumerate() {
                    out.try_append(if at == 0 { b"" } else { b", " })?;
                    item.push_json(out)?;
                }
                out.try_push(b']')
            }
        }
    }

    /// All text is quoted, and an apostrophe keeps a spreadsheet from running it.
    pub fn push_csv(&self, out: &mut Vec<u8>) -> Result<()> {
        let mut list = Vec::new();
        let text = match self {
            Self::Text(text) => text,
            Self::List(_) => self.push_json(&mut list).map(|()| &list)?,
            _ => return self.push_plain(out),
        };
        out.try_append(if is_formula(text) { b"\"'" } else { b"\"" })?;
        for piece in text.split_inclusive(|&byte| byte == b'"') {
            out.try_append(piece)?;
            out.try_append(if piece.ends_with(b"\"") { b"\"" } else { b"" })?;
        }
        out.try_push(b'"')
    }
}

fn is_formula(text: &[u8]) -> bool {
    let begins_one = |c: u32| b"=+-@\t\r".map(u32::from).contains(&c);
    code_points(text).find(|&c| begins_one(c) || !in_ranges(SPACE, c)).is_some_and(begins_one)
}

fn push_json_string(text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    out.try_push(b'"')?;
    for c in code_points(text) {
        match c {
            0x22 | 0x5C => out.try_append(&[b'\\', c as u8]),
            0x20..0x7F => out.try_push(c as u8),
            0x08..=0x0A | 0x0C | 0x0D => out.try_append(&[b'\\', b"btn-fr"[c as usize - 8]]),
            ..0x1_0000 => push_short(format_args!("\\u{c:04x}"), out),
            _ => {
                let (high, low) = (0xD7C0 + (c >> 10), 0xDC00 + (c & 0x3FF));
                push_short(format_args!("\\u{high:04x}\\u{low:04x}"), out)
            }
        }?;
    }
    out.try_push(b'"')
}

/// The fewest digits that read back as the same number, with an exponent where Python has one.
fn push_float(number: f64, out: &mut Vec<u8>) -> Result<()> {
    if number.is_infinite() {
        return out.try_append(if number > 0.0 { b"Infinity" } else { b"-Infinity" });
    }
    let Some(plain) = serde_json::Number::from_f64(number) else { return out.try_append(b"NaN") };
    if number == 0.0 || (1e-4..1e16).contains(&number.abs()) {
        return push_short(format_args!("{plain}"), out);
    }
    let text = format!("{number:e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    push_short(format_args!("{digits}e{exponent:+03}"), out)
}

/// The number to three decimal places.
pub fn push_rounded(number: f64, out: &mut Vec<u8>) -> Result<()> {
    let (thousandths, nearest) = (number * 1000.0, (number * 1000.0 + 0.5) as u32);
    // Near a tie, the product's own rounding could decide.
    let is_clear = (thousandths - f64::from(nearest)).abs() < 0.4999;
    if is_clear && nearest < 10_000 && number.is_sign_positive() {
        let digit = |place: u32| b'0' + (nearest / place % 10) as u8;
        return out.try_append(&[digit(1000), b'.', digit(100), digit(10), digit(1)]);
    }
    if number.is_finite() {
        push_short(format_args!("{number:.3}"), out)
    } else {
        push_float(number, out)
    }
}

/// Formats a number or an escape. With room for it, the vector need not grow, which could abort.
pub(super) fn push_short(text: fmt::Arguments<'_>, out: &mut Vec<u8>) -> Result<()> {
    out.make_room(LONGEST_NUMBER)?;
    out.write_fmt(text).expect("a vector takes any bytes");
    Ok(())
}
