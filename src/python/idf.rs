//! Borrows the user's own idf array, so that edits to it are seen and nothing is copied.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::weight::Idf;

pub enum IdfArray<'py> {
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
}

impl<'py> FromPyObject<'_, 'py> for IdfArray<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match array.cast::<PyArray1<f64>>() {
            Ok(array) => Ok(Self::Double(array.try_readonly()?)),
            Err(_) => Ok(Self::Single(array.cast::<PyArray1<f32>>()?.try_readonly()?)),
        }
    }
}

pub fn borrow_idf<'a>(array: Option<&'a IdfArray<'_>>) -> PyResult<Idf<'a>> {
    Ok(match array {
        None => Idf::None,
        Some(IdfArray::Double(array)) => Idf::Double(array.as_slice()?),
        Some(IdfArray::Single(array)) => Idf::Single(array.as_slice()?),
    })
}
