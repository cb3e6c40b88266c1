//! A document's keywords as one cell of a table: `fox 0.707, Red 0.500`.

use super::cell::push_rounded;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, Grow};
use crate::text::document::Document;
use crate::text::unicode::{SPACE, in_ranges};
use crate::text::utf8::{self, code_points};

pub fn push(word: Document<'_>, weight: f64, cell: &mut Vec<u8>) -> Result<()> {
    if !cell.is_empty() {
        cell.try_append(b", ")?;
    }
    let start = cell.len();
    word.encode(cell)?;
    if cell.len() > start && cell[start..].iter().all(u8::is_ascii_graphic) {
        cell.try_push(b' ')?;
    } else {
        join_spaces(start, cell)?;
    }
    push_rounded(weight, cell)
}

/// Ends the word at `start` with a space, and makes each run of white space one space.
fn join_spaces(start: usize, cell: &mut Vec<u8>) -> Result<()> {
    let word = memory::copy(&cell[start..])?;
    cell.truncate(start);
    code_points(&word).chain([' '.into()]).try_for_each(|c| {
        if in_ranges(SPACE, c) {
            return cell.try_append(if cell.ends_with(b" ") { b"" } else { b" " });
        }
        utf8::push(c, cell)
    })
}
