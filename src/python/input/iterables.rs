//! Recognises and iterates the collections that users pass, without importing Arrow, pandas or
//! polars.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use super::arrow::{ArrowColumn, Structs};
use crate::python::runtime::{callbacks, calls};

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

/// The object that exports the column through Arrow's C interface, if its text is in Arrow's
/// buffers.
///
/// Columns of Python objects can export too, but they would copy or fail.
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

/// The items as Python's own objects: Arrow's arrays would give their scalars, not str and None.
pub fn items<'py>(
    collection: &Object<'py>,
) -> PyResult<Box<dyn Iterator<Item = PyResult<Object<'py>>> + 'py>> {
    let has = |name| callbacks::guarded(|| collection.get_type().hasattr(name));
    // pandas has other objects export for it, and its callers expect its own missing values.
    let exports = || callbacks::guarded(|| exporter(collection));
    // The chunked arrays of pyarrow 15 do not export.
    let is_arrow = !collection.is_exact_instance_of::<PyList>()
        && (has("to_pylist")? || exports()?.is_some_and(|found| found.is(collection)));
    if !is_arrow {
        return Ok(Box::new(callbacks::iterate(collection)?));
    }
    // A stream of tables, which has no length, is consumed by inspecting its type.
    let structs = if has("__len__")? { Structs::Ignore } else { Structs::Refuse };
    if let Some(column) = ArrowColumn::read(collection, structs)? {
        return Ok(Box::new(column.into_objects(collection.py())));
    }
    if has("iter_py")? {
        // nanoarrow's arrays can be iterated in no other way.
        let values = callbacks::guarded(|| collection.call_method0("iter_py"))?;
        return Ok(Box::new(callbacks::iterate(&values)?));
    }
    Ok(Box::new(callbacks::iterate(collection)?.map(|item| value_of(item?))))
}

/// The terms that a parameter lists. An Arrow scalar stands for its value, wherever it is found.
pub fn terms<'py>(
    collection: &Object<'py>,
) -> PyResult<impl Iterator<Item = PyResult<Object<'py>>> + use<'py>> {
    Ok(items(collection)?.map(|item| value_of(item?)))
}

/// The value of an Arrow scalar. Anything else is returned as it is.
fn value_of(item: Object<'_>) -> PyResult<Object<'_>> {
    if item.is_instance_of::<PyString>() || !item.get_type().hasattr("as_py")? {
        return Ok(item);
    }
    callbacks::guarded(|| item.call_method0("as_py"))
}

/// Returns its items, with the value of each Arrow scalar in its place.
#[pyfunction]
pub fn list_of_terms<'py>(collection: &Object<'py>) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(collection.py());
    for (nth, term) in terms(collection)?.enumerate() {
        list.append(term?)?;
        callbacks::check_signals_at(collection.py(), nth)?;
    }
    Ok(list)
}

/// A module, only if the program has imported it already.
pub fn imported<'py>(py: Python<'py>, name: &str) -> PyResult<Option<Object<'py>>> {
    let modules = py.import("sys")?.getattr("modules")?.cast_into::<PyDict>()?;
    Ok(modules.get_item(name)?.filter(|module| !module.is_none()))
}

/// Raises an error for a mapping, since iterating over it would give its keys.
pub fn refuse_mapping(items: &Object<'_>, name: &str) -> PyResult<()> {
    let py = items.py();
    let is_mapping = || items.is_instance(&py.import("collections.abc")?.getattr("Mapping")?);
    if items.is_exact_instance_of::<PyList>() || !callbacks::guarded(is_mapping)? {
        return Ok(());
    }
    let message = format!(
        "{name} must be a list or a column, not a {}, whose keys would be read: pass its \
         values(), or one column of it, such as table['text']",
        items.get_type().name()?
    );
    Err(calls::invalid_parameter(py, message))
}
