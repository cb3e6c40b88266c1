//! The first rows of a file, as each likely delimiter cuts them.

use memchr::memchr_iter;

use super::columns::{is_alike, listed};
use super::csv::{Dialect, RowEnd};
use super::row::Row;
use super::{Input, Texts};
use crate::runtime::error::Result;

/// The delimiter and the header are looked for in this many lines.
pub const LINES: usize = 100;
/// Those that are tried, unless the user gives one.
pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

pub struct Sample {
    pub dialect: Dialect,
    /// Those that are not blank, as far as any error.
    pub rows: Vec<Row>,
}

impl Sample {
    pub fn of(input: &Input, dialect: Dialect) -> Result<Self> {
        let (mut text, mut line) = (input.head(LINES), input.line_at(0));
        let (mut rows, mut cells) = (Vec::new(), Texts::default());
        while let RowEnd::Before(rest) = dialect.split(text, &mut cells)? {
            let row = Row { line, cells: std::mem::take(&mut cells) };
            rows.extend((row.filled() > 0).then_some(row));
            line += memchr_iter(b'\n', &text.as_bytes()[..text.len() - rest.len()]).count();
            text = rest;
        }
        Ok(Self { dialect, rows })
    }

    /// Whether there are several columns, and as many in every row.
    pub fn is_even(&self) -> bool {
        let width = self.rows.first().map_or(0, Row::width);
        width > 1 && self.rows.iter().all(|row| row.width() == width)
    }

    /// Whether the delimiter is in most rows.
    pub fn is_likely(&self) -> bool {
        2 * self.rows.iter().filter(|row| row.width() > 1).count() > self.rows.len()
    }

    /// Whether a space follows each delimiter.
    pub fn is_padded(&self) -> bool {
        !self.rows.is_empty() && self.rows.iter().all(Row::is_padded)
    }

    /// A file that is named as text needs stronger signs: the default column, among others, at once.
    fn likely_header(&self, is_named_as_text: bool) -> Option<&Row> {
        let names_text = |row: &Row| row.texts().any(|cell| is_alike(cell, "text"));
        let first = self.rows.first()?;
        if is_named_as_text {
            return (first.width() > 1 && names_text(first)).then_some(first);
        }
        // A title may come before it.
        let later = self.rows.iter().take(3).skip(1).filter(|row| row.width() > 1);
        let is_table = self.rows.len() > 1 && self.is_even() && first.could_be_names();
        [first].into_iter().chain(later).find(|row| names_text(row)).or(is_table.then_some(first))
    }
}

/// For a message, the cells of a first row that looks more like a table's header than like text.
pub fn likely_header(input: &Input, is_named_as_text: bool) -> Result<Option<String>> {
    for delimiter in DELIMITERS {
        let sample = Sample::of(input, Dialect { delimiter, ..Dialect::USUAL })?;
        if let Some(header) = sample.likely_header(is_named_as_text) {
            return Ok(Some(listed(header.texts())));
        }
    }
    Ok(None)
}
