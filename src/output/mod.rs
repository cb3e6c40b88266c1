//! Formats the command's results, a batch of columns at a time: as a table, JSON Lines or CSV.
//!
//! Text is UTF-8 in which lone surrogates are allowed.

mod cell;
pub mod keywords;
mod table;
pub mod terminal;

pub use cell::Cell;
pub use table::Table;

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

pub type Column = Vec<Cell>;

pub enum Format {
    Table(Table),
    JsonLines,
    /// A terminal would act on control characters. A file or a pipe needs the exact cells.
    Csv {
        is_for_terminal: bool,
    },
}

pub struct Printer {
    format: Format,
    names: Vec<Cell>,
    has_begun: bool,
}

impl Printer {
    pub fn new(format: Format, names: Vec<Cell>) -> Self {
        Self { format, names, has_begun: false }
    }

    /// Whether there is a column for each name, all of one length.
    pub fn fits(&self, columns: &[Column]) -> bool {
        columns.len() == self.names.len() && columns.iter().all(|it| it.len() == columns[0].len())
    }

    /// The lines of these rows, which must fit. The first call gives any header too.
    pub fn lines(&mut self, columns: &[Column]) -> Result<Vec<u8>> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let (header, mut out) = (is_first.then_some(&self.names[..]), Vec::new());
        let mut rows = (0..columns.first().map_or(0, Vec::len))
            .map(|row| columns.iter().map(move |column| &column[row]));
        match self.format {
            Format::Table(ref mut table) => table.push_rows(header, columns, &mut out)?,
            Format::JsonLines => {
                rows.try_for_each(|row| push_object(&self.names, row, &mut out))?;
            }
            Format::Csv { is_for_terminal } => {
                if let Some(names) = header {
                    push_csv_row(names.iter(), is_for_terminal, &mut out)?;
                }
                rows.try_for_each(|row| push_csv_row(row, is_for_terminal, &mut out))?;
            }
        }
        Ok(out)
    }
}

fn push_object<'a>(
    names: &[Cell],
    row: impl Iterator<Item = &'a Cell>,
    out: &mut Vec<u8>,
) -> Result<()> {
    for (at, (name, cell)) in names.iter().zip(row).enumerate() {
        out.try_append(if at == 0 { b"{" } else { b", " })?;
        name.push_json(out)?;
        out.try_append(b": ")?;
        cell.push_json(out)?;
    }
    out.try_append(b"}\n")
}

fn push_csv_row<'a>(
    row: impl Iterator<Item = &'a Cell>,
    is_for_terminal: bool,
    out: &mut Vec<u8>,
) -> Result<()> {
    let start = out.len();
    for (at, cell) in row.enumerate() {
        out.try_append(if at == 0 { b"" } else { b"," })?;
        cell.push_csv(out)?;
    }
    if is_for_terminal {
        terminal::escape_from(start, out)?;
    }
    out.try_push(b'\n')
}
