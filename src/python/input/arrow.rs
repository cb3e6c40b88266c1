//! Borrows a column of text through Arrow's C interface.
//!
//! An exporter need not have checked its data. So offsets are checked here as they are used, and
//! text is taken as bytes, which the threads that analyse it check. The interface gives no sizes of
//! buffers, so the last offset must be trusted not to pass the end of the text.

use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{
    Array, ArrayReader, ArrayRef, GenericStringArray, OffsetSizeTrait, StringViewArray,
    downcast_integer_array, make_array,
};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{iterables, strings};
use crate::python::runtime::callbacks;
use crate::runtime::job::is_checkpoint;
use crate::runtime::memory::{self, Grow};

/// Far more memory than the metadata of the chunks between two checkpoints needs.
const CHUNK_HEADROOM: usize = 8 << 20;

/// A column of strings, borrowed from its exporter.
pub struct ArrowColumn(Vec<Chunk>);

/// How to treat a struct type, which Arrow uses both for tables and for columns of records.
#[derive(Clone, Copy, PartialEq)]
pub enum Structs {
    Refuse,
    /// They are like any other type that is not text.
    Ignore,
}

/// Whether the column's text can be read in place.
#[pyfunction]
pub fn is_borrowed(column: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(ArrowColumn::of(column)?.is_some())
}

impl ArrowColumn {
    /// None unless the collection is text that lies in Arrow's buffers. A table is an error.
    pub fn of(collection: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        Self::read(collection, Structs::Refuse)
    }

    pub fn read(collection: &Bound<'_, PyAny>, structs: Structs) -> PyResult<Option<Self>> {
        let (py, kind) = (collection.py(), collection.get_type());
        match callbacks::guarded(|| export(collection)) {
            Ok(None) => Ok(None),
            Ok(Some(Export::Stream(stream))) => Self::of_stream(&stream, structs),
            Ok(Some(Export::Array(schema, array))) => Self::of_array(&schema, &array, structs),
            // An export may need a newer pyarrow, or a conversion that some item does not allow.
            Err(error)
                if error.is_instance_of::<PyException>(py) && kind.hasattr("__iter__")? =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn of_stream(capsule: &Bound<'_, PyCapsule>, structs: Structs) -> PyResult<Option<Self>> {
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: a capsule of this name holds a stream. It is moved out, and marked as released.
        let stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.cast().as_ptr()) };
        check_unused(stream.release().is_some())?;
        // It fails on types that arrow-rs does not know, and none of those is text.
        let Ok(mut reader) = ArrayStreamReader::try_new(stream) else { return Ok(None) };
        if !is_text(reader.field().data_type(), structs)? {
            return Ok(None);
        }
        let mut chunks = Vec::new();
        while let Some(array) = callbacks::guarded(|| reader.next()) {
            // arrow-rs aborts if one of its many small allocations fails.
            if is_checkpoint(chunks.len()) {
                memory::check_free(CHUNK_HEADROOM)?;
            }
            chunks.try_push(Chunk::new(&array.map_err(unreadable)?)?)?;
            callbacks::check_signals(capsule.py())?;
        }
        Ok(Some(Self(chunks)))
    }

    fn of_array(
        schema: &Bound<'_, PyCapsule>,
        array: &Bound<'_, PyCapsule>,
        structs: Structs,
    ) -> PyResult<Option<Self>> {
        let schema = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
        let array = array.pointer_checked(Some(c"arrow_array"))?.cast();
        // SAFETY: a capsule of this name holds a schema, which lives as long as it does.
        let schema = unsafe { schema.as_ref() };
        check_unused(schema.release().is_some())?;
        let Ok(data_type) = DataType::try_from(schema) else { return Ok(None) };
        if !is_text(&data_type, structs)? {
            return Ok(None);
        }
        // SAFETY: a capsule of this name holds an array. It is moved out, and marked as released.
        let array = unsafe { FFI_ArrowArray::from_raw(array.as_ptr()) };
        check_unused(array.release().is_some())?;
        // SAFETY: the array has not been released, and is of the type that came with it.
        let data = unsafe { from_ffi_and_data_type(array, data_type) };
        Ok(Some(Self(vec![Chunk::new(&make_array(data.map_err(unreadable)?))?])))
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.0.iter().flat_map(|chunk| (0..chunk.array.len()).map(|at| chunk.get(at)))
    }

    /// Each cell as a `str`, or as `None`.
    pub fn into_objects(self, py: Python<'_>) -> impl Iterator<Item = PyResult<Bound<'_, PyAny>>> {
        let mut end = 0;
        self.0.into_iter().flat_map(move |chunk| {
            let start = end;
            end += chunk.array.len();
            (start..end).map(move |row| match chunk.get(row - start) {
                Cell::Text(text) if simdutf8::basic::from_utf8(text).is_ok() => {
                    strings::to_str(py, text)
                }
                Cell::Text(_) => Err(unreadable(format!("row {row} is not valid UTF-8"))),
                Cell::Null => Ok(py.None().into_bound(py)),
                Cell::Damaged => Err(damaged(row)),
            })
        })
    }
}

enum Export<'py> {
    Stream(Bound<'py, PyCapsule>),
    /// A schema, and an array.
    Array(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>),
}

fn export<'py>(collection: &Bound<'py, PyAny>) -> PyResult<Option<Export<'py>>> {
    let Some(exporter) = iterables::exporter(collection)? else { return Ok(None) };
    if exporter.hasattr("__arrow_c_stream__")? {
        return Ok(Some(Export::Stream(exporter.call_method0("__arrow_c_stream__")?.cast_into()?)));
    }
    let (schema, array) = exporter.call_method0("__arrow_c_array__")?.extract()?;
    Ok(Some(Export::Array(schema, array)))
}

/// What a capsule holds can be taken only once. After that its pointers dangle.
fn check_unused(is_unused: bool) -> PyResult<()> {
    if is_unused {
        Ok(())
    } else {
        Err(unreadable("its exporter gave a capsule that was already used"))
    }
}

fn is_text(data_type: &DataType, structs: Structs) -> PyResult<bool> {
    match data_type {
        DataType::Struct(_) if structs == Structs::Refuse => Err(PyValueError::new_err(
            "this Arrow data is a table, not a collection of documents: pass one column of it",
        )),
        DataType::Dictionary(key, values) => Ok(key.is_integer() && values.is_string()),
        other => Ok(other.is_string()),
    }
}

fn unreadable(error: impl Display) -> PyErr {
    PyValueError::new_err(format!("the Arrow column cannot be read: {error}"))
}

pub fn damaged(row: usize) -> PyErr {
    PyValueError::new_err(format!("the Arrow column is damaged in row {row}"))
}

/// One value of a column.
pub enum Cell<'a> {
    Text(&'a [u8]),
    Null,
    /// An offset or a key that points outside the data.
    Damaged,
}

struct Chunk {
    array: ArrayRef,
    nulls: Option<arrow_buffer::NullBuffer>,
    layout: Layout,
}

enum Layout {
    Narrow(GenericStringArray<i32>),
    Wide(GenericStringArray<i64>),
    Views(StringViewArray),
    Dictionary(Box<dyn Fn(usize) -> usize + Send + Sync>, Box<Chunk>),
}

impl Chunk {
    /// For an array of a type that [`is_text`].
    fn new(array: &ArrayRef) -> PyResult<Self> {
        // A negative last offset becomes a vast size, under which any other offset would pass.
        if array.to_data().buffers().iter().any(|buffer| isize::try_from(buffer.len()).is_err()) {
            return Err(unreadable("its text has a negative length"));
        }
        let layout = match array.data_type() {
            DataType::Utf8 => Layout::Narrow(array.as_string().clone()),
            DataType::LargeUtf8 => Layout::Wide(array.as_string().clone()),
            DataType::Utf8View => Layout::Views(array.as_string_view().clone()),
            _ => {
                let (keys, values) =
                    (array.as_any_dictionary().keys(), array.as_any_dictionary().values());
                let key_at: Box<dyn Fn(usize) -> usize + Send + Sync> = downcast_integer_array!(
                    keys => {
                        let keys = keys.values().clone();
                        Box::new(move |at| keys[at].as_usize())
                    }
                    _ => unreachable!("keys are integers")
                );
                Layout::Dictionary(key_at, Box::new(Self::new(values)?))
            }
        };
        Ok(Self { array: array.clone(), nulls: array.nulls().cloned(), layout })
    }

    #[inline]
    fn get(&self, at: usize) -> Cell<'_> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(at)) {
            return Cell::Null;
        }
        let text = match &self.layout {
            Layout::Narrow(array) => between_offsets(array, at),
            Layout::Wide(array) => between_offsets(array, at),
            Layout::Views(array) => behind_view(array, at),
            Layout::Dictionary(key_at, values) => match key_at(at) {
                key if key < values.array.len() => return values.get(key),
                _ => None,
            },
        };
        text.map_or(Cell::Damaged, Cell::Text)
    }
}

#[inline]
fn between_offsets<O: OffsetSizeTrait>(array: &GenericStringArray<O>, at: usize) -> Option<&[u8]> {
    let offsets = array.value_offsets();
    array.value_data().get(offsets[at].as_usize()..offsets[at + 1].as_usize())
}

/// A view has a length, and then up to twelve bytes of text or else where the text is.
#[inline]
fn behind_view(array: &StringViewArray, at: usize) -> Option<&[u8]> {
    let view = &array.views()[at];
    let [len, _, buffer, start] = bytemuck::cast::<_, [u32; 4]>(*view).map(|n| n as usize);
    let inline = bytemuck::bytes_of(view).get(4..4 + len);
    inline.or_else(|| array.data_buffers().get(buffer)?.get(start..start + len))
}
