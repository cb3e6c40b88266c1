//! Borrows and converts numpy arrays.

use numpy::{Element, PyArray1, PyArrayDescr, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PySlice;

use crate::python::runtime::callbacks;
use crate::runtime::job::CHECK_INTERVAL;

/// Borrows the array if it is contiguous, aligned and of this type, and else a copy that is.
pub fn required<'py, T: Element>(array: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArray1<'py, T>> {
    let py = array.py();
    let require = py.import("numpy")?.getattr("require")?;
    let array = callbacks::call(&require, (array, numpy::dtype::<T>(py), ["C", "A"]))?;
    Ok(array.cast::<PyArray1<T>>()?.try_readonly()?)
}

/// A list of the numbers. `PyList::new` would panic if it did not fit in memory.
pub fn to_list<T: Element>(py: Python<'_>, numbers: Vec<T>) -> PyResult<Bound<'_, PyAny>> {
    PyArray1::from_vec(py, numbers).call_method0("tolist")
}

/// A copy in another type, made in slices because numpy does not check for Ctrl-C within an array.
pub fn converted<'py>(
    array: &Bound<'py, PyAny>,
    dtype: &Bound<'py, PyArrayDescr>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, len) = (array.py(), array.len()?);
    if len <= CHECK_INTERVAL {
        return callbacks::guarded(|| array.call_method1("astype", (dtype,)));
    }
    let copy = callbacks::call(&py.import("numpy")?.getattr("empty")?, (len, dtype))?;
    for start in (0..len).step_by(CHECK_INTERVAL) {
        let slice = PySlice::new(py, start as isize, (start + CHECK_INTERVAL) as isize, 1);
        callbacks::guarded(|| copy.set_item(&slice, array.get_item(&slice)?))?;
        callbacks::check_signals(py)?;
    }
    Ok(copy)
}
