//! Writes and reads a model file's parts through Python's file objects.

mod file_object;

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::python::input::strings;
use crate::python::runtime::callbacks;
use crate::runtime::memory;
use crate::storage::{self, Array, File};

/// More memory than the copies of a header of ours take, for each of its bytes. `serde_json` aborts
/// if it cannot allocate them.
const HEADER_COPIES: usize = 8;

/// Writes a model file of this metadata and these numpy arrays.
#[pyfunction]
pub fn write_file(
    file: &Bound<'_, PyAny>,
    metadata: &Bound<'_, PyDict>,
    arrays: &Bound<'_, PyDict>,
) -> PyResult<()> {
    let (py, mut borrowed_arrays) = (file.py(), Vec::new());
    let require = py.import("numpy")?.getattr("require")?;
    for (name, array) in arrays {
        let dtype = array.getattr("dtype")?.call_method1("newbyteorder", ("<",))?;
        let code = dtype.getattr("str")?;
        let kind = storage::TYPES.into_iter().find(|kind| code.eq(kind.numpy).unwrap_or(false));
        let kind = kind
            .ok_or_else(|| PyValueError::new_err(format!("{name} cannot be stored as {dtype}")))?;
        let bytes =
            callbacks::call(&require, (array, dtype, ["C"]))?.call_method1("view", ("u1",))?;
        borrowed_arrays.push((
            name.extract::<String>()?,
            kind,
            bytes.extract::<PyReadonlyArray1<'_, u8>>()?,
        ));
    }
    let mut arrays = Vec::new();
    for (name, kind, bytes) in &borrowed_arrays {
        arrays.push(Array { name: name.clone(), kind: *kind, bytes: bytes.as_slice()? });
    }
    let header_size: usize = metadata.iter().map(|(_, text)| text.len()).sum::<PyResult<_>>()?;
    memory::check_free(HEADER_COPIES * header_size)?;
    let metadata = metadata.items().extract()?;
    let [lead, trailer] =
        py.detach(|| storage::frame(metadata, &mut arrays)).map_err(PyValueError::new_err)?;

    let parts = [&lead[..]].into_iter().chain(arrays.iter().map(|array| array.bytes));
    file_object::write_all(file, parts.chain([&trailer[..]]))
}

/// Returns the metadata, and the arrays as views of one buffer. A `ValueError` says what is wrong with the file, in words
/// that follow its name.
#[pyfunction]
pub fn read_file<'py>(
    file: &Bound<'py, PyAny>,
    newest: u64,
) -> PyResult<(Bound<'py, PyDict>, Bound<'py, PyDict>)> {
    let (py, mut data) = (file.py(), Vec::new());
    file_object::read_up_to(file, storage::PREFIX_LEN, &mut data)?;
    storage::check_start(&data).map_err(PyValueError::new_err)?;
    file_object::read_up_to(file, usize::MAX, &mut data)?;
    memory::check_free(HEADER_COPIES * storage::header_size(&data).min(data.len()))?;
    let whole = data.into_pyarray(py);
    let borrowed = whole.try_readonly()?;
    let data = borrowed.as_slice()?;
    let file = py.detach(|| File::new(data)).map_err(PyValueError::new_err)?;

    let version =
        file.metadata().find(|&(key, _)| key == "version").and_then(|(_, text)| text.parse().ok());
    if let Some(version) = version.filter(|&version: &u64| version > newest) {
        return Err(PyValueError::new_err(format!(
            "has format version {version}, from a newer rapidtfidf; this release reads versions \
             up to {newest}, so upgrade it"
        )));
    }
    let (arrays, numpy) = (PyDict::new(py), py.import("numpy")?);
    for Array { name, kind, bytes } in file.arrays().map_err(PyValueError::new_err)? {
        let stored = numpy.call_method1("dtype", (kind.numpy,))?;
        let (count, offset) =
            (bytes.len() / kind.size, bytes.as_ptr().addr() - data.as_ptr().addr());
        let array = numpy.call_method1("frombuffer", (&whole, &stored, count, offset))?;
        let native = stored.call_method1("newbyteorder", ("=",))?;
        arrays.set_item(name, callbacks::call(&numpy.getattr("asarray")?, (array, native))?)?;
    }
    let metadata = PyDict::new(py);
    for (key, text) in file.metadata() {
        metadata.set_item(key, strings::to_str(py, text.as_bytes())?)?;
    }
    Ok((metadata, arrays))
}
