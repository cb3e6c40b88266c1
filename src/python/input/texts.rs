//! The command's columns of text, which reach the engine with no Python object for each row.

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

use super::arrow::{ArrowColumn, Cell};
use super::{arrays, strings};
use crate::records::{Texts, is_blank};
use crate::runtime::memory::Grow;
use crate::text::utf8;

/// An immutable sequence of `str`.
#[pyclass(frozen, sequence, name = "Texts", module = "rapidtfidf._core")]
pub struct PyTexts(pub Texts);

impl From<Texts> for PyTexts {
    fn from(texts: Texts) -> Self {
        Self(texts)
    }
}

#[pymethods]
impl PyTexts {
    /// Joins the cells of each row of these Arrow columns with spaces. A null is empty.
    #[staticmethod]
    fn joined(columns: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let not_text = || PyValueError::new_err("a column is damaged, or is not UTF-8 text");
        let borrow = |column| ArrowColumn::of(&column)?.ok_or_else(not_text);
        let columns = columns.into_iter().map(borrow).collect::<PyResult<Vec<_>>>()?;
        let mut cells: Vec<_> = columns.iter().map(ArrowColumn::cells).collect();
        let (mut texts, mut row) = (Texts::default(), Vec::new());
        let size = |cell| if let Cell::Text(text) = cell { text.len() + 1 } else { 0 };
        texts.reserve(columns.iter().flat_map(ArrowColumn::cells).map(size).sum())?;
        loop {
            row.clear();
            for cell in cells.iter_mut().map_while(Iterator::next) {
                match cell {
                    Cell::Text(text) if simdutf8::basic::from_utf8(text).is_ok() => row.push(text),
                    Cell::Null => row.push(&[]),
                    _ => return Err(not_text()),
                }
            }
            if row.is_empty() {
                return Ok(texts.into());
            }
            texts.push_joined(row.iter().copied())?;
        }
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, row: usize) -> PyResult<Bound<'py, PyAny>> {
        strings::to_str(py, self.cell(row)?)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let list = PyList::empty(py);
        self.0.cells().try_for_each(|cell| list.append(strings::to_str(py, cell)?))?;
        list.try_iter()
    }

    fn take(&self, rows: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut texts = Texts::default();
        for row in rows.try_iter()? {
            texts.push(self.cell(row?.extract()?)?)?;
        }
        Ok(texts.into())
    }

    /// The rows that are empty, or only white space.
    fn blank_rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut rows = Vec::new();
        for (row, _) in self.0.cells().enumerate().filter(|(_, cell)| is_blank(cell)) {
            rows.try_push(row)?;
        }
        arrays::to_list(py, rows)
    }
}

impl PyTexts {
    fn cell(&self, row: usize) -> PyResult<&[u8]> {
        self.0.get(row).ok_or_else(|| PyIndexError::new_err("there is no such row"))
    }

    /// The engine takes lone surrogates only from a `str`.
    pub fn is_plain_utf8(&self) -> bool {
        !utf8::has_surrogate(self.0.bytes())
    }
}

/// The documents of an iterable of batches, each of which is a sequence such as [`PyTexts`].
#[pyclass(frozen, name = "TextStream", module = "rapidtfidf._core")]
pub struct TextStream(pub Py<PyAny>);

#[pymethods]
impl TextStream {
    #[new]
    fn new(batches: Py<PyAny>) -> Self {
        Self(batches)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("itertools")?.getattr("chain")?.call_method1("from_iterable", (&self.0,))
    }
}
