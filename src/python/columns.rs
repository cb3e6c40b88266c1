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
    fn new(flag: String, name: &Bound<'_, PyString>, is_text: bool) -> Self {
        Self(Column { flag, name: name.to_string_lossy().into(), is_text })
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
        Ok(self.0.find(&as_utf8(names))?)
    }

    /// As `find`, but it must be there.
    fn places_among(&self, names: Vec<Bound<'_, PyString>>) -> PyResult<Vec<usize>> {
        Ok(self.0.places_among(&as_utf8(names))?)
    }
}

/// The first names, quoted and cut short, for a message.
#[pyfunction]
pub fn listed(names: Vec<Bound<'_, PyString>>) -> String {
    columns::listed(&as_utf8(names))
}

/// A key of JSON may hold a lone surrogate.
fn as_utf8(names: Vec<Bound<'_, PyString>>) -> Vec<String> {
    names.into_iter().map(|name| name.to_string_lossy().into()).collect()
}
