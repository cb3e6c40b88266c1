//! Checks the arguments of an index and of a search.

use numpy::{
    PyArray1, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArray1, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyList, PyString};

use crate::python::input::{arrays, iterables};
use crate::python::runtime::{callbacks, calls};
use crate::runtime::memory;
use crate::search::SearchOptions;

type Object<'py> = Bound<'py, PyAny>;

pub fn options(k: &Object<'_>, threshold: &Object<'_>) -> PyResult<SearchOptions<'static>> {
    Ok(SearchOptions { k: checked_k(k)?, threshold: checked_threshold(threshold)?, mask: None })
}

/// Returns how many results are wanted. None means all.
#[pyfunction]
pub fn checked_k(k: &Object<'_>) -> PyResult<usize> {
    const ALL: usize = isize::MAX as usize;
    if k.is_none() {
        return Ok(ALL);
    }
    if !(k.is_exact_instance_of::<PyInt>() || is_number(k, "Integral")?) || k.lt(1)? {
        return Err(refusal("k must be an integer of at least 1 or None", k));
    }
    Ok(k.extract().map_or(ALL, |k: usize| k.min(ALL)))
}

/// Returns the least score of a hit.
pub fn checked_threshold(threshold: &Object<'_>) -> PyResult<f64> {
    let is_real = threshold.is_exact_instance_of::<PyFloat>() || is_number(threshold, "Real")?;
    match is_real.then(|| callbacks::guarded(|| threshold.extract::<f64>())) {
        Some(Ok(value)) if !value.is_nan() => Ok(value.max(0.0)),
        Some(Err(error)) if error.is_instance_of::<PyOverflowError>(threshold.py()) => {
            Ok(if threshold.lt(0)? { 0.0 } else { f64::INFINITY })
        }
        _ => Err(refusal("threshold must be a number", threshold)),
    }
}

/// Returns a byte for each row, which is zero if the row may not be a hit.
pub fn checked_mask<'py>(given: &Object<'py>) -> PyResult<PyReadonlyArray1<'py, u8>> {
    iterables::refuse_mapping(given, "where")?;
    let mask = as_array(given)?;
    if mask.ndim() != 1 || !(mask.is_empty() || mask.dtype().kind() == b'b') {
        return Err(refusal("where must be a boolean mask with a value for each row", given));
    }
    let bytes = arrays::required::<bool>(&mask)?.call_method1("view", ("u1",))?;
    Ok(bytes.cast::<PyArray1<u8>>()?.try_readonly()?)
}

/// Returns a copy of one row number, or of a collection of them.
pub fn checked_rows(given: &Object<'_>) -> PyResult<Vec<i64>> {
    iterables::refuse_mapping(given, "rows")?;
    let (py, mut rows) = (given.py(), given.clone());
    let refuse = || refusal("rows must be the numbers of rows", given);
    if !given.hasattr("__array__")? {
        let is_text = given.is_instance_of::<PyString>() || given.is_instance_of::<PyBytes>();
        let items = PyList::empty(py);
        match callbacks::iterate(given) {
            Ok(mut each) if !is_text => each.try_for_each(|row| items.append(row?))?,
            _ => items.append(given)?,
        }
        for row in &items {
            // Among integers, numpy would take True for 1.
            if row.is_instance_of::<PyBool>()
                || row.get_type().is(numpy::dtype::<bool>(py).typeobj())
            {
                return Err(refuse());
            }
            if row.is_instance_of::<PyInt>() && row.extract::<i64>().is_err() {
                let message = format!("the index has no row {}", calls::brief(&row)?);
                return Err(PyErr::from_type(calls::error_class(py, "NoSuchRowError")?, message));
            }
        }
        rows = items.into_any();
    }
    let numbers = as_array(&rows)?;
    if numbers.ndim() > 1 || !(numbers.is_empty() || matches!(numbers.dtype().kind(), b'i' | b'u'))
    {
        return Err(refuse());
    }
    Ok(memory::copy(arrays::required(&numbers.call_method0("ravel")?)?.as_slice()?)?)
}

fn as_array<'py>(given: &Object<'py>) -> PyResult<Bound<'py, PyUntypedArray>> {
    Ok(callbacks::call(&given.py().import("numpy")?.getattr("asarray")?, (given,))?.cast_into()?)
}

/// Whether it is of this class of Python's `numbers` module. A boolean does not count.
fn is_number(value: &Object<'_>, class: &str) -> PyResult<bool> {
    let class = value.py().import("numbers")?.getattr(class)?;
    Ok(!value.is_instance_of::<PyBool>() && callbacks::guarded(|| value.is_instance(&class))?)
}

fn refusal(rule: &str, value: &Object<'_>) -> PyErr {
    match calls::brief(value) {
        Ok(shown) => calls::invalid_parameter(value.py(), format!("{rule}, not {shown}")),
        Err(error) => error,
    }
}
