//! The command's readers: blocks of bytes in, columns out.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::input::texts::PyTexts;
use super::runtime::callbacks;
use crate::records::csv::{Dialect, RowEnd};
use crate::records::json::{Json, Record};
use crate::records::lines::Lines;
use crate::records::table::{Layout, Table};
use crate::records::{Batch, BlankLines, Input, LineEnds, Parser, Texts};
use crate::runtime::error::{Error, Result};
use crate::text::batch::MAX_TEXT;

/// The most that is read for a look at the first lines.
const MAX_HEAD: usize = 4 << 20;

/// A row's line, and its cells.
type Row = (usize, PyTexts);
/// The texts, the other columns, and the blank rows.
type Columns = (PyTexts, Vec<PyTexts>, Vec<usize>);
type SlowReader = Box<dyn FnMut(&str) -> Result<Record> + Send + Sync>;

enum Format {
    Lines(Lines),
    Table(Box<Table>),
    Json(Json<SlowReader>),
}

#[derive(FromPyObject)]
struct PyDialect {
    delimiter: char,
    quote: Option<char>,
    escape: Option<char>,
    is_padded: bool,
}

impl From<PyDialect> for Dialect {
    fn from(PyDialect { delimiter, quote, escape, is_padded }: PyDialect) -> Self {
        Self { delimiter, quote, escape, is_padded }
    }
}

/// Iterates over batches of records. They are lines of plain text, until another format is set.
#[pyclass(name = "RecordReader", module = "rapidtfidf._core")]
pub struct PyRecordReader {
    blocks: Py<PyAny>,
    input: Input,
    blank_lines: BlankLines,
    format: Format,
    /// How many columns are not of text.
    others: usize,
}

#[pymethods]
impl PyRecordReader {
    /// `blocks` is an iterator of UTF-8. The other arguments are the values of those flags.
    #[new]
    #[pyo3(signature = (blocks, *, skip_lines, line_ends, blank_lines))]
    fn new(
        blocks: Py<PyAny>,
        skip_lines: usize,
        line_ends: Option<&str>,
        blank_lines: Option<&str>,
    ) -> Self {
        let ends = match line_ends {
            Some("lf") => LineEnds::LineFeed,
            Some(_) => LineEnds::Any,
            None => LineEnds::Uniform,
        };
        let blank_lines = match blank_lines {
            Some("keep") => BlankLines::Keep,
            Some(_) => BlankLines::Skip,
            None => BlankLines::Mark,
        };
        let format = Format::Lines(Lines::default());
        Self { blocks, input: Input::new(ends, skip_lines), blank_lines, format, others: 0 }
    }

    /// The text of the first lines, which are still to be read as records.
    fn head(&mut self, py: Python<'_>, lines: usize) -> PyResult<&str> {
        let line_end =
            |text: &str| text.match_indices('\n').take(lines).nth(lines.max(1) - 1).map(|it| it.0);
        let mut len = 0;
        while !self.input.is_ended() && len < MAX_HEAD && line_end(self.input.text()).is_none() {
            self.read_more(py)?;
            len = self.input.text().len();
        }
        self.input.end_last_line()?;
        let text = self.input.text();
        Ok(line_end(text).map_or(text, |end| &text[..=end]))
    }

    /// The rows of the first lines, as far as any error. The last line may end within a cell.
    fn head_rows(
        &mut self,
        py: Python<'_>,
        lines: usize,
        dialect: PyDialect,
    ) -> PyResult<Vec<Row>> {
        let (len, dialect) = (self.head(py, lines)?.len(), Dialect::from(dialect));
        let (text, mut rows, mut cells) = (&self.input.text()[..len], Vec::new(), Texts::default());
        let mut start = 0;
        while let RowEnd::Before(rest) = dialect.split(&text[start..], &mut cells)? {
            rows.push((self.input.line_at(start), std::mem::take(&mut cells).into()));
            start = text.len() - rest.len();
        }
        Ok(rows)
    }

    /// All the text, as one document.
    fn whole(&mut self, py: Python<'_>) -> PyResult<&str> {
        while !self.input.is_ended() {
            self.read_more(py)?;
        }
        Ok(self.input.text())
    }

    #[pyo3(signature = (dialect, *, header, texts, others, is_one_column, doubts_quotes))]
    fn set_table(
        &mut self,
        dialect: PyDialect,
        header: Option<(usize, Vec<String>)>,
        texts: Vec<usize>,
        others: Vec<usize>,
        is_one_column: bool,
        doubts_quotes: bool,
    ) -> PyResult<()> {
        let mut cells = Texts::default();
        for name in header.iter().flat_map(|(_, names)| names) {
            cells.push(name.as_bytes())?;
        }
        self.others = others.len();
        let header = header.map(|(line, _)| (line, cells));
        let layout = Layout { header, texts, others, is_one_column };
        self.format = Format::Table(Table::new(dialect.into(), layout, doubts_quotes).into());
        Ok(())
    }

    /// `read` returns the fields of a [`Record`] for the text of one, or raises a `ValueError`.
    #[pyo3(signature = (read, *, is_array, texts, others))]
    fn set_json(&mut self, read: Py<PyAny>, is_array: bool, texts: usize, others: usize) {
        let read_slowly = move |object: &str| {
            Python::attach(|py| match callbacks::call(read.bind(py), (object,)) {
                Ok(fields) => {
                    let (cells, paths, is_blank): (_, Vec<_>, _) = fields.extract()?;
                    Ok(Record { cells, paths, is_blank })
                }
                Err(error) if error.is_instance_of::<PyValueError>(py) => {
                    Err(Error::BadRecord(error.value(py).to_string().into()))
                }
                Err(error) => Err(error.into()),
            })
        };
        self.others = others;
        self.format = Format::Json(Json::new(is_array, texts, Box::new(read_slowly)));
    }

    /// The last record of a table, so far, that is not blank.
    fn last_row(&self) -> Row {
        match &self.format {
            Format::Table(table) => (table.last.0, table.last.1.clone().into()),
            _ => (0, Texts::default().into()),
        }
    }

    fn __iter__(slf: PyRef<'_, Self>) -> PyRef<'_, Self> {
        slf
    }

    fn __next__(&mut self, py: Python<'_>) -> PyResult<Option<Columns>> {
        let mut batch = Batch::new(self.others, self.blank_lines);
        loop {
            let parser: &mut dyn Parser = match &mut self.format {
                Format::Lines(lines) => lines,
                Format::Table(table) => table.as_mut(),
                Format::Json(json) => json,
            };
            self.input.parse(parser, &mut batch)?;
            if !batch.texts.is_empty() {
                let others = batch.others.into_iter().map(PyTexts::from).collect();
                return Ok(Some((batch.texts.into(), others, batch.blank)));
            }
            if self.input.is_ended() {
                return Ok(None);
            }
            self.read_more(py)?;
        }
    }
}

impl PyRecordReader {
    /// At least doubles the text, so that a long record is parsed only a few times.
    fn read_more(&mut self, py: Python<'_>) -> PyResult<()> {
        let (wanted, mut blocks) =
            (2 * self.input.text().len(), callbacks::iterate(self.blocks.bind(py))?);
        loop {
            let block = blocks.next().map(|it| Ok::<_, PyErr>(it?.cast_into::<PyBytes>()?));
            self.input.push(block.transpose()?.as_ref().map(PyBytesMethods::as_bytes))?;
            callbacks::check_signals(py)?;
            if self.input.is_ended() || self.input.text().len() >= wanted.min(MAX_TEXT) {
                return Ok(());
            }
        }
    }
}
