//! The command's results: columns in, lines of text out.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};

use super::input::texts::PyTexts;
use super::input::{arrays, strings};
use super::runtime::callbacks;
use crate::output::{Cell, Column, Format, Printer, Table, keywords, terminal};
use crate::records::Texts;
use crate::runtime::memory::{self, Grow};

type Object<'py> = Bound<'py, PyAny>;

/// Turns batches of rows into the lines of a table, JSON Lines or CSV.
#[pyclass(name = "Printer", module = "rapidtfidf._core")]
pub struct PyPrinter(Printer);

#[pymethods]
impl PyPrinter {
    /// `format` is the value of that flag. A table shows the `rounded` columns to three places.
    #[new]
    #[pyo3(signature = (format, names, *, rounded, is_terminal))]
    fn new(
        format: &str,
        names: &Object<'_>,
        rounded: Vec<bool>,
        is_terminal: bool,
    ) -> PyResult<Self> {
        let format = match format {
            "table" => Format::Table(Table::new(rounded.into_iter())),
            "jsonl" => Format::JsonLines,
            _ => Format::Csv { is_for_terminal: is_terminal },
        };
        Ok(Self(Printer::new(format, cells_of(names)?)))
    }

    /// Each column is a sequence of JSON's scalars, or of lists of them.
    fn lines<'py>(&mut self, py: Python<'py>, columns: Vec<Object<'py>>) -> PyResult<Object<'py>> {
        let columns = columns.into_iter().map(|it| cells_of(&it)).collect::<PyResult<Vec<_>>>()?;
        if !self.0.fits(&columns) {
            return Err(PyValueError::new_err("each name needs a column, all of one length"));
        }
        strings::to_str(py, &self.0.lines(&columns)?)
    }
}

fn cells_of(column: &Object<'_>) -> PyResult<Column> {
    let mut cells = memory::with_capacity(column.len()?)?;
    if let Ok(texts) = column.cast_exact::<PyTexts>() {
        for text in texts.get().0.cells() {
            cells.try_push(Cell::Text(memory::copy(text)?))?;
        }
    } else {
        for value in callbacks::iterate(column)? {
            cells.try_push(cell_of(&value?)?)?;
        }
    }
    Ok(cells)
}

fn cell_of(value: &Object<'_>) -> PyResult<Cell> {
    Ok(if value.is_none() {
        Cell::Null
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Cell::Float(number.value())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Cell::Bool(truth.is_true())
    } else if value.is_instance_of::<PyInt>() {
        value.extract().map(Cell::Integer).or_else(|_| text_of(value).map(Cell::LongInteger))?
    } else if value.is_instance_of::<PyList>() {
        Cell::List(cells_of(value)?)
    } else {
        Cell::Text(text_of(value)?)
    })
}

fn text_of(value: &Object<'_>) -> PyResult<Vec<u8>> {
    let mut text = Vec::new();
    strings::borrow(&value.str()?)?.encode(&mut text)?;
    Ok(text)
}

/// For each of `rows` documents, its words with their weights. `found` is a table of keywords.
#[pyfunction]
pub fn keywords_as_text(found: &Object<'_>, rows: i64) -> PyResult<PyTexts> {
    let documents = arrays::required::<i64>(&found.get_item("document")?)?;
    let words = arrays::required::<Py<PyAny>>(&found.get_item("word")?)?;
    let weights = arrays::required::<f64>(&found.get_item("weight")?)?;
    let mut entries =
        documents.as_slice()?.iter().zip(words.as_slice()?).zip(weights.as_slice()?).peekable();
    let (mut cells, mut cell) = (Texts::default(), Vec::new());
    for row in 0..rows {
        cell.clear();
        while let Some(((_, word), &weight)) =
            entries.next_if(|((document, _), _)| **document == row)
        {
            keywords::push(strings::borrow(word.cast_bound(found.py())?)?, weight, &mut cell)?;
        }
        cells.push(&cell)?;
    }
    Ok(cells.into())
}

/// The text with escapes for its control characters, so that they can neither end a line nor act.
#[pyfunction]
pub fn printable<'py>(text: &Bound<'py, PyString>) -> PyResult<Object<'py>> {
    let mut bytes = text_of(text)?;
    terminal::escape_from(0, &mut bytes)?;
    strings::to_str(text.py(), &bytes)
}
