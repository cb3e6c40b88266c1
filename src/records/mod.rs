//! Parses the command's files into columns: plain text, CSV and JSON.
//!
//! An [`Input`] takes blocks of bytes, and a parser moves its whole records into a [`Batch`]. No
//! result depends on where the blocks end. What could be misread is an error that names its line,
//! and the flag of the command that would mend it.

pub mod columns;
pub mod csv;
mod input;
pub mod json;
pub mod layout;
pub mod lines;
mod row;
pub mod sample;
pub mod table;
mod texts;
#[cfg(any(test, feature = "twins"))]
pub mod twin;

use std::fmt;

pub use input::{Input, LineEnds};
pub use texts::{Texts, is_blank};

use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;

pub trait Parser {
    /// Adds the whole records of the input's text to the batch. Returns how many bytes they take.
    fn parse(&mut self, input: &Input, batch: &mut Batch) -> Result<usize>;
}

/// A line that is read as a record, but may be something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Title(usize),
    NoHeader(usize),
    UnitsOrTotals(usize),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Title(line) => {
                write!(f, "line {line} is read as a record; for a title, pass --skip-lines {line}")
            }
            Self::NoHeader(line) => {
                write!(f, "line {line} is not the first part's header, so it is read as a record")
            }
            Self::UnitsOrTotals(line) => {
                write!(f, "line {line} is read as a record; if it holds units or totals, remove it")
            }
        }
    }
}

/// What the user wants done with blank lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlankLines {
    /// Those that are records are listed as blank, and the others are left out.
    Mark,
    Keep,
    Skip,
}

/// The ways in which a file can hold nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blank {
    /// A line that is no record, as between the rows of a wide table.
    Spacing,
    /// A line that is a record: an empty one, or one of only delimiters.
    Line,
    /// A record that is spelt out, as `""` or `{"text": null}` is.
    Null,
}

/// Records, by column.
#[derive(Debug, PartialEq)]
pub struct Batch {
    /// The cells of text of each record, joined.
    pub texts: Texts,
    /// The ids and keys.
    pub others: Vec<Texts>,
    /// The rows that have nothing in any cell.
    pub blank: Vec<usize>,
    blank_lines: BlankLines,
}

impl Batch {
    pub fn new(others: usize, blank_lines: BlankLines) -> Self {
        let others = vec![Texts::default(); others];
        Self { texts: Texts::default(), others, blank: Vec::new(), blank_lines }
    }

    fn push<'a>(
        &mut self,
        texts: impl IntoIterator<Item = &'a [u8]>,
        others: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<()> {
        self.texts.push_joined(texts)?;
        self.others.iter_mut().zip(others).try_for_each(|(column, cell)| column.push(cell))
    }

    fn push_blank(&mut self, kind: Blank, text: &[u8]) -> Result<()> {
        let text = match (self.blank_lines, kind) {
            (BlankLines::Mark, Blank::Spacing)
            | (BlankLines::Skip, Blank::Spacing | Blank::Line) => return Ok(()),
            (BlankLines::Mark, _) => &[],
            _ => text,
        };
        self.blank.try_push(self.texts.len())?;
        self.push([text], std::iter::repeat(&[][..]))
    }
}

fn bad_record(message: String) -> Error {
    Error::BadRecord(message.into())
}
