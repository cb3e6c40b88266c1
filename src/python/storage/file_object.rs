//! Reads and writes a binary file object in full, however few bytes each of its calls moves.

use pyo3::exceptions::{
    PyBlockingIOError, PyMemoryError, PyOSError, PyTypeError, PyUnicodeDecodeError, PyValueError,
};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyInt, PyMemoryView, PySlice, PyString};

use crate::python::runtime::{callbacks, calls};
use crate::runtime::memory::Grow;

pyo3::import_exception!(io, UnsupportedOperation);

/// The most bytes in one call, so that copies stay small and Ctrl-C is seen between calls.
const CHUNK: usize = 1 << 20;

/// The module that opens paths, and names files in messages.
const FILES: &str = "rapidtfidf._storage.files";

type Object<'py> = Bound<'py, PyAny>;

/// Appends from the file until `data` has `len` bytes, or the file ends.
///
/// `load` takes a `ValueError` to mean a damaged model. So one that concerns the file object is
/// wrapped in a `FileObjectError`, which `files.reading` unwraps.
pub fn read_up_to(file: &Object<'_>, len: usize, data: &mut Vec<u8>) -> PyResult<()> {
    let py = file.py();
    read_chunks(file, len, data).or_else(|error| {
        if !error.is_instance_of::<PyValueError>(py) {
            return Err(error);
        }
        let wrapper = py.import(FILES)?.getattr("FileObjectError")?;
        Err(PyErr::from_value(wrapper.call1((error.into_value(py),))?))
    })
}

fn read_chunks(file: &Object<'_>, len: usize, data: &mut Vec<u8>) -> PyResult<()> {
    let (py, read) = (file.py(), method(file, "read")?);
    while data.len() < len {
        let chunk = match callbacks::call(&read, (CHUNK.min(len - data.len()),)) {
            Ok(chunk) if chunk.is_none() => Err(would_block(file)?),
            Ok(chunk) if chunk.is_instance_of::<PyString>() => Err(text_mode(file)?),
            Err(error) if error.is_instance_of::<PyUnicodeDecodeError>(py) => Err(text_mode(file)?),
            Err(error) if error.is_instance_of::<UnsupportedOperation>(py) => {
                Err(not_open_for("reading", file)?)
            }
            other => other,
        }?;
        let chunk = match chunk.cast_into::<PyBytes>() {
            Ok(bytes) => bytes,
            Err(other) => {
                PyMemoryView::from(&other.into_inner())?.call_method0("tobytes")?.cast_into()?
            }
        };
        if chunk.as_bytes().is_empty() {
            break;
        }
        data.try_append(chunk.as_bytes())
            .map_err(|_| PyMemoryError::new_err("not enough memory to read the file"))?;
        callbacks::check_signals(py)?;
    }
    Ok(())
}

/// Writes all the parts, in order, and retries short writes.
pub fn write_all<'a>(file: &Object<'_>, parts: impl Iterator<Item = &'a [u8]>) -> PyResult<()> {
    let (py, write) = (file.py(), method(file, "write")?);
    for chunk in parts.flat_map(|part| part.chunks(CHUNK)) {
        let bytes = PyBytes::new_with(py, chunk.len(), |buffer| {
            buffer.copy_from_slice(chunk);
            Ok(())
        })?;
        let mut written = write_once(file, &write, &bytes)?;
        while written < chunk.len() {
            // A view, since copies of the rest would take quadratic time.
            let rest = PySlice::new(py, written as isize, chunk.len() as isize, 1);
            written += write_once(file, &write, &PyMemoryView::from(&bytes)?.get_item(rest)?)?;
        }
    }
    Ok(())
}

/// Returns how many of the bytes the file took, which is at least one.
fn write_once<'py>(file: &Object<'py>, write: &Object<'py>, data: &Object<'py>) -> PyResult<usize> {
    let (py, len) = (file.py(), data.len()?);
    let taken = match callbacks::call(write, (data,)) {
        Ok(taken) if taken.is_none() && is_io(file, "RawIOBase")? => Err(would_block(file)?),
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            let replacement = text_mode(file)?;
            replacement.set_cause(py, Some(error));
            Err(replacement)
        }
        Err(error) if error.is_instance_of::<UnsupportedOperation>(py) => {
            Err(not_open_for("writing", file)?)
        }
        other => other,
    }?;
    callbacks::check_signals(py)?;
    if !taken.is_exact_instance_of::<PyInt>() {
        // A file that does not report a count takes everything.
        return Ok(len);
    }
    if taken.le(0)? {
        return Err(PyOSError::new_err(format!("{} takes no more bytes", name_of(file)?)));
    }
    Ok(taken.extract().unwrap_or(len).min(len))
}

/// The file's `read` or `write`. Fails unless it looks like a binary file object.
fn method<'py>(file: &Object<'py>, name: &str) -> PyResult<Object<'py>> {
    let Some(method) = callbacks::guarded(|| file.getattr_opt(name))? else {
        let is_data = file.is_instance_of::<PyBytes>()
            || file.is_instance_of::<PyByteArray>()
            || file.is_instance_of::<PyMemoryView>();
        let advice = if is_data { ": for a model in memory, use io.BytesIO" } else { "" };
        let kind = file.get_type().name()?.to_string();
        let message = format!("expected a path or a binary file object, not {kind:.80}{advice}");
        return Err(calls::invalid_parameter(file.py(), message));
    };
    if is_io(file, "TextIOBase")? { Err(text_mode(file)?) } else { Ok(method) }
}

fn is_io(file: &Object<'_>, class: &str) -> PyResult<bool> {
    callbacks::guarded(|| file.is_instance(&file.py().import("io")?.getattr(class)?))
}

fn name_of(file: &Object<'_>) -> PyResult<String> {
    Ok(callbacks::call(&file.py().import(FILES)?.getattr("name_of")?, (file,))?.to_string())
}

fn text_mode(file: &Object<'_>) -> PyResult<PyErr> {
    let message = format!(
        "{} is in text mode, but a model is binary: open it with 'rb' or 'wb', or use io.BytesIO",
        name_of(file)?
    );
    Ok(calls::invalid_parameter(file.py(), message))
}

fn not_open_for(direction: &str, file: &Object<'_>) -> PyResult<PyErr> {
    Ok(UnsupportedOperation::new_err(format!("{} is not open for {direction}", name_of(file)?)))
}

fn would_block(file: &Object<'_>) -> PyResult<PyErr> {
    let code: i32 = file.py().import("errno")?.getattr("EAGAIN")?.extract()?;
    let message = format!("{} is not ready: make it a blocking file", name_of(file)?);
    Ok(PyBlockingIOError::new_err((code, message)))
}
