//! What kind of collection the user has passed. None of Arrow, pandas and polars is imported here.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use super::callbacks;

const ROWS_AT_A_TIME: usize = 1024;

type Object<'py> = Bound<'py, PyAny>;

/// Refuses the iterables whose items would be mistaken for documents.
#[pyfunction]
pub fn check_collection(documents: &Object<'_>) -> PyResult<()> {
    if documents.is_instance_of::<PyString>() {
        return Err(PyValueError::new_err(
            "Iterable over raw text documents expected, but got one string: put it in a list",
        ));
    }
    // A Dask Series has columns too.
    let is_flat = || documents.getattr_opt("ndim")?.map_or(Ok(false), |ndim| ndim.eq(1));
    if documents.get_type().hasattr("columns")? && !callbacks::guarded(is_flat)? {
        return Err(PyValueError::new_err(format!(
            "a {} is a table, not a collection of documents: pass one column of it, such as \
             table['text']",
            documents.get_type().name()?
        )));
    }
    Ok(())
}

/// What exports the column's text through Arrow's interface, if it lies in Arrow's buffers.
///
/// Columns of Python objects offer to export too, but they would copy or fail.
pub fn exporter<'py>(column: &Object<'py>) -> PyResult<Option<Object<'py>>> {
    if let Some(pandas) = imported(column.py(), "pandas")? {
        let is_labelled = column.is_instance(&pandas.getattr("Series")?)?
            || column.is_instance(&pandas.getattr("Index")?)?;
        let array = if is_labelled { column.getattr("array")? } else { column.clone() };
        if array.is_instance(&pandas.getattr("arrays")?.getattr("ArrowExtensionArray")?)? {
            return array.call_method0("__arrow_array__").map(Some);
        }
        if is_labelled {
            return Ok(None);
        }
    }
    if let Some(polars) = imported(column.py(), "polars")?
        && column.is_instance(&polars.getattr("Series")?)?
        && column.getattr("dtype")?.eq(polars.getattr("Object")?)?
    {
        return Ok(None);
    }
    let exports = column.hasattr("__arrow_c_stream__")? || column.hasattr("__arrow_c_array__")?;
    Ok(exports.then(|| column.clone()))
}

/// The items as Python's own objects: pyarrow's arrays would give their scalars, not str and None.
pub fn items<'py>(
    collection: &Object<'py>,
) -> PyResult<Box<dyn Iterator<Item = PyResult<Object<'py>>> + 'py>> {
    let kind = collection.get_type();
    if !callbacks::guarded(|| Ok::<_, PyErr>(kind.hasattr("to_pylist")? && kind.hasattr("slice")?))?
    {
        return Ok(Box::new(callbacks::iterate(collection)?));
    }
    let (array, starts) = (collection.clone(), (0..collection.len()?).step_by(ROWS_AT_A_TIME));
    Ok(Box::new(starts.flat_map(move |start| {
        let slice = || {
            array
                .call_method1("slice", (start, ROWS_AT_A_TIME))?
                .call_method0("to_pylist")?
                .extract()
        };
        match callbacks::guarded::<PyResult<Vec<Object<'py>>>>(slice) {
            Ok(items) => items.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    })))
}

/// The terms that a parameter lists. An Arrow scalar stands for its value, wherever it is found.
pub fn terms<'py>(
    collection: &Object<'py>,
) -> PyResult<impl Iterator<Item = PyResult<Object<'py>>> + use<'py>> {
    Ok(items(collection)?.map(|item| {
        let item = item?;
        if item.is_instance_of::<PyString>() || !item.get_type().hasattr("as_py")? {
            return Ok(item);
        }
        callbacks::guarded(|| item.call_method0("as_py"))
    }))
}

#[pyfunction]
pub fn list_of_terms<'py>(collection: &Object<'py>) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(collection.py());
    for (nth, term) in terms(collection)?.enumerate() {
        list.append(term?)?;
        callbacks::check_signals_at(collection.py(), nth)?;
    }
    Ok(list)
}

pub fn imported<'py>(py: Python<'py>, name: &str) -> PyResult<Option<Object<'py>>> {
    let modules = py.import("sys")?.getattr("modules")?.cast_into::<PyDict>()?;
    Ok(modules.get_item(name)?.filter(|module| !module.is_none()))
}
