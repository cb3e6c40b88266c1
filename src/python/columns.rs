//! The columns that the command's flags name.

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::records::columns::{self, Column};

/// A column that the user has named with a flag.
#[pyclass(frozen, name = "Column", module = "rapidtfidf._core")]
pub struct PyColumn(pub Column);

#[pymethods]
impl PyColumn {
    #[new]
    #[pyo3(signature = (flag, name, *, is_text = true))]
    fn new(flag: String, name: &Bound<'_, PyString>, is_text: bool) -> PyResult<Self> {
        Ok(Self(Column { flag, name: as_utf8(name)?, is_text }))
    }

    #[getter]
    fn flag(&self) -> &str {
        &self.0.flag
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    #[getter]
    fn is_text(&self) -> bool {
        self.0.is_text
    }

    /// Its places: by its exact name, else without regard to case and spaces.
    fn find(&self, names: Vec<Bound<'_, PyString>>) -> PyResult<Vec<usize>> {
        Ok(self.0.find(all_as_utf8(names)?.iter().map(String::as_str))?)
    }

    /// As `find`, but it must be there.
    fn places_among(&self, names: Vec<Bound<'_, PyString>>) -> PyResult<Vec<usize>> {
        Ok(self.0.places_among(all_as_utf8(names)?.iter().map(String::as_str))?)
    }
}

/// The first names, quoted and cut short, for a message.
#[pyfunction]
pub fn listed(names: Vec<Bound<'_, PyString>>) -> PyResult<String> {
    Ok(columns::listed(all_as_utf8(names)?.iter().map(String::as_str)))
}

fn all_as_utf8(names: Vec<Bound<'_, PyString>>) -> PyResult<Vec<String>> {
    names.into_iter().map(|name| as_utf8(&name)).collect()
}

/// An argument, or a key of JSON, may hold a lone surrogate. It becomes its escape.
fn as_utf8(name: &Bound<'_, PyString>) -> PyResult<String> {
    let bytes = name.call_method1("encode", ("utf-8", "backslashreplace"))?;
    Ok(String::from_utf8_lossy(bytes.extract()?).into())
}
