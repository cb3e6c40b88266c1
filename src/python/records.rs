//! The command's readers: blocks of bytes in, columns out.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::columns::PyColumn;
use super::input::texts::PyTexts;
use super::input::{arrays, strings};
use super::runtime::callbacks;
use crate::records::csv::Dialect;
use crate::records::json::{Json, Record};
use crate::records::layout::{Layout, Request};
use crate::records::lines::Lines;
use crate::records::table::Table;
use crate::records::{Batch, BlankLines, Input, LineEnds, Parser, sample};
use crate::runtime::error::{Error, Result};
use crate::text::batch::MAX_TEXT;

/// The most that is read for a look at the first lines.
const MAX_HEAD: usize = 4 << 20;

type Object<'py> = Bound<'py, PyAny>;
/// The texts, the other columns, and a list of the blank rows.
type Columns<'py> = (PyTexts, Vec<PyTexts>, Object<'py>);
type SlowReader = Box<dyn FnMut(&str) -> Result<Record> + Send + Sync>;

enum Format {
    Lines(Lines),
    Table(Box<Table>),
    Json(Json<SlowReader>),
}

/// What the flags say of a table.
#[derive(FromPyObject)]
struct TableFlags {
    no_header: bool,
    delimiter: Option<char>,
    /// Empty if quotes are text.
    quote: Option<String>,
    escape: Option<char>,
}

/// What the first part of a table settles for the later ones.
#[pyclass(frozen, name = "Layout", module = "rapidtfidf._core")]
pub struct PyLayout(Layout);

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
    #[pyo3(signature = (lines = sample::LINES))]
    fn head<'py>(&mut self, py: Python<'py>, lines: usize) -> PyResult<Object<'py>> {
        self.read_head(py, lines)?;
        strings::to_str(py, self.input.head(lines).as_bytes())
    }

    /// For a message, the cells of a first row that looks more like a header than like text.
    fn likely_header(
        &mut self,
        py: Python<'_>,
        is_named_as_text: bool,
    ) -> PyResult<Option<String>> {
        self.read_head(py, sample::LINES)?;
        Ok(sample::likely_header(&self.input, is_named_as_text)?)
    }

    /// All the text, as one document.
    fn whole<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        while !self.input.is_ended() {
            self.read_more(py)?;
        }
        strings::to_str(py, self.input.text().as_bytes())
    }

    /// Returns the layout, and any warning of it. `usual` is the delimiter that the format leads
    /// one to expect, and `earlier` the layout of the first part.
    #[pyo3(signature = (flags, columns, *, usual, earlier))]
    fn set_table(
        &mut self,
        py: Python<'_>,
        flags: TableFlags,
        columns: Vec<Bound<'_, PyColumn>>,
        usual: char,
        earlier: Option<&PyLayout>,
    ) -> PyResult<(PyLayout, Option<String>)> {
        let TableFlags { no_header, delimiter, quote: given_quote, escape } = flags;
        let quote = given_quote.as_ref().map_or(Some('"'), |quote| quote.chars().next());
        let request = Request {
            dialect: Dialect {
                delimiter: delimiter.unwrap_or(usual),
                quote,
                // Doubled quotes are always understood.
                escape: escape.filter(|_| escape != quote),
                is_padded: false,
            },
            is_delimiter_given: delimiter.is_some(),
            has_header: !no_header,
            columns: columns.into_iter().map(|column| column.get().0.clone()).collect(),
        };
        self.read_head(py, sample::LINES)?;
        let (layout, doubt) = match earlier {
            Some(earlier) => earlier.0.continued(&self.input, &request.columns)?,
            None => Layout::find(&self.input, &request)?,
        };
        self.others = layout.others.len();
        self.format = Format::Table(Table::new(layout.clone(), given_quote.is_some()).into());
        Ok((PyLayout(layout), doubt.map(|it| it.to_string())))
    }

    /// `read` returns the fields of a [`Record`] for the text of one, or raises a `ValueError`.
    #[pyo3(signature = (read, *, is_array, texts, others))]
    fn set_json(&mut self, read: Py<PyAny>, is_array: bool, texts: usize, others: usize) {
        let read_slowly = move |object: &str| {
            Python::attach(|py| match callbacks::call(read.bind(py), (object,)) {
                Ok(fields) => {
                    let (cells, paths) = fields.extract()?;
                    Ok(Record { cells, paths })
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

    /// After a table's last batch, any warning of its first record or its last.
    fn doubt(&self) -> Option<String> {
        let Format::Table(table) = &self.format else { return None };
        table.doubt().map(|it| it.to_string())
    }

    fn __iter__(slf: PyRef<'_, Self>) -> PyRef<'_, Self> {
        slf
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Columns<'py>>> {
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
                return Ok(Some((batch.texts.into(), others, arrays::to_list(py, batch.blank)?)));
            }
            if self.input.is_ended() {
                return Ok(None);
            }
            self.read_more(py)?;
        }
    }
}

impl PyRecordReader {
    fn read_head(&mut self, py: Python<'_>, lines: usize) -> PyResult<()> {
        let has_them = |text: &str| text.matches('\n').take(lines).count() == lines;
        let mut len = 0;
        while !self.input.is_ended() && len < MAX_HEAD && !has_them(self.input.text()) {
            self.read_more(py)?;
            len = self.input.text().len();
        }
        Ok(self.input.end_last_line()?)
    }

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
