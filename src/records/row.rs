//! A row of a table, and what its cells suggest that it is: a title, a header, or totals.

use super::columns::is_alike;
use super::{Texts, is_blank};
use crate::text::unicode::{DIGIT, WORD, in_ranges};

const TOTALS: [&str; 7] =
    ["total", "totals", "grand total", "grand totals", "subtotal", "subtotals", "sum"];
const LONGEST_LIKELY_NAME: usize = 41;

#[derive(Default)]
pub struct Row {
    pub line: usize,
    pub cells: Texts,
}

impl Row {
    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.cells().map(|cell| str::from_utf8(cell).unwrap_or_default())
    }

    /// The cells as a header's, without any padding.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        let is_padded = self.is_padded();
        self.texts().enumerate().map(move |(at, cell)| &cell[usize::from(is_padded && at > 0)..])
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// How many cells are not blank.
    pub fn filled(&self) -> usize {
        self.cells.cells().filter(|cell| !is_blank(cell)).count()
    }

    /// Whether a space follows each delimiter.
    pub fn is_padded(&self) -> bool {
        self.cells.cells().skip(1).all(|cell| cell.starts_with(b" "))
    }

    pub fn could_be_title_of(&self, below: &Self) -> bool {
        self.is_filled_at(0) && self.filled() < below.filled()
    }

    /// Whether every cell is empty, or short and made as the names of columns are.
    pub fn could_be_names(&self) -> bool {
        self.texts().all(|cell| {
            cell.chars().count() <= LONGEST_LIKELY_NAME
                && cell.chars().next().is_none_or(|c| is_in_word(c) && !is_digit(c))
                && cell.chars().all(|c| is_in_word(c) || " .:()/#%-".contains(c))
        })
    }

    /// A spreadsheet may have units in its first row, and totals in its last. `texts` are the
    /// places of the document's cells.
    pub fn could_be_units_or_totals(&self, neighbour: &Self, texts: &[usize]) -> bool {
        let has_digit = |cell: &str| cell.contains(is_digit);
        let label = self.texts().next().map_or("", |cell| cell.trim().trim_end_matches(':'));
        let is_total = self.filled() < self.width() && TOTALS.iter().any(|it| is_alike(it, label));
        let has_word_for_number = self.texts().zip(neighbour.texts()).any(|(cell, beside)| {
            !is_blank(cell.as_bytes()) && !has_digit(cell) && has_digit(beside)
        });
        is_total || has_word_for_number && !texts.iter().any(|&at| self.is_filled_at(at))
    }

    fn is_filled_at(&self, place: usize) -> bool {
        self.cells.get(place).is_some_and(|cell| !is_blank(cell))
    }
}

fn is_in_word(c: char) -> bool {
    in_ranges(WORD, c.into())
}

fn is_digit(c: char) -> bool {
    in_ranges(DIGIT, c.into())
}
