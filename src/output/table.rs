//! Lines up columns for a reader. One widens when a later batch needs it, and never narrows.

use super::cell::{Cell, push_rounded};
use super::{Column, terminal};
use crate::records::Texts;
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

/// A longer cell is shown whole, but does not widen its column.
const WIDEST_COLUMN: usize = 40;
const GAP: &[u8] = b"  ";

pub struct Table {
    columns: Vec<Style>,
}

struct Style {
    is_rounded: bool,
    width: usize,
}

impl Table {
    /// For each column, whether its numbers are shown to three places.
    pub fn new(is_rounded: impl Iterator<Item = bool>) -> Self {
        Self { columns: is_rounded.map(|is_rounded| Style { is_rounded, width: 0 }).collect() }
    }

    pub(super) fn push_rows(
        &mut self,
        header: Option<&[Cell]>,
        columns: &[Column],
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let mut shown = Vec::new();
        for (at, (style, cells)) in self.columns.iter_mut().zip(columns).enumerate() {
            let is_text = cells.iter().any(Cell::is_text);
            let texts = style.show(header.map(|names| &names[at]).into_iter().chain(cells))?;
            // Nothing follows the last column, so text there needs no measuring.
            let is_padded = !is_text || at + 1 < columns.len();
            if is_padded {
                let widths = texts.cells().map(terminal::width);
                style.width = widths.fold(style.width, usize::max).min(WIDEST_COLUMN);
            }
            shown.try_push((texts, is_text, is_padded.then_some(style.width)))?;
        }
        for row in 0..shown.first().map_or(0, |(texts, ..)| texts.len()) {
            for (texts, is_text, width) in &shown {
                let text = texts.get(row).unwrap_or_default();
                let room = width.map_or(0, |width| width.saturating_sub(terminal::width(text)));
                let spaces = &[b' '; WIDEST_COLUMN][..room];
                let parts = if *is_text { [text, spaces, GAP] } else { [spaces, text, GAP] };
                parts.into_iter().try_for_each(|part| out.try_append(part))?;
            }
            while out.pop_if(|byte| *byte == b' ').is_some() {}
            out.try_push(b'\n')?;
        }
        Ok(())
    }
}

impl Style {
    fn show<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> Result<Texts> {
        let (mut texts, mut text) = (Texts::default(), Vec::new());
        for cell in cells {
            text.clear();
            match *cell {
                Cell::Float(number) if self.is_rounded => push_rounded(number, &mut text)?,
                Cell::Integer(number) if self.is_rounded => push_rounded(number as f64, &mut text)?,
                _ => cell.push_plain(&mut text)?,
            }
            terminal::escape_from(0, &mut text)?;
            texts.push(&text)?;
        }
        Ok(texts)
    }
}
