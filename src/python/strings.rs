//! Python's strings in and out, lone surrogates included.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::string::PyStringData;
use pyo3::types::{PyBytes, PyString};

use super::callbacks;
use crate::document::Document;
use crate::memory::Grow;
use crate::terms::Term;

/// Begins the bytes that stand for a term that is not text. UTF-8 never has it.
const FOREIGN: u8 = 0xF8;

/// The string's own buffer. Asking for UTF-8 instead would leave a copy on it for good.
#[inline]
pub fn borrow<'a>(string: &'a Bound<'_, PyString>) -> PyResult<Document<'a>> {
    // SAFETY: `data` relies on the layout of a C bit field, which PyO3 tests only on x86-64.
    // Every wheel is therefore tested, on its own platform, with strings of all three widths.
    Ok(match unsafe { string.data() }? {
        PyStringData::Ucs1(units) => Document::Latin1(units),
        PyStringData::Ucs2(units) => Document::Ucs2(units),
        PyStringData::Ucs4(units) => Document::Ucs4(units),
    })
}

/// Appends a term of any type; `encode` sees to those that are not strings.
#[inline]
pub fn append_term(
    term: &Bound<'_, PyAny>,
    encode: &Bound<'_, PyAny>,
    out: &mut Vec<u8>,
) -> PyResult<()> {
    if let Ok(string) = term.cast::<PyString>() {
        return Ok(borrow(string)?.encode(out)?);
    }
    Ok(out.try_append(callbacks::call(encode, (term,))?.cast::<PyBytes>()?.as_bytes())?)
}

pub fn to_str<'py>(py: Python<'py>, text: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let (start, len) = (text.as_ptr().cast(), text.len() as ffi::Py_ssize_t);
    // SAFETY: the GIL is held, the pointer and length are a live slice's, and the call returns a
    // new reference, or null with an exception set.
    unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyUnicode_DecodeUTF8(start, len, c"surrogatepass".as_ptr()),
        )
    }
}

/// A string, or the bytes that stand for a term that is none.
pub fn term_to_python<'py>(py: Python<'py>, term: Term<'_>) -> PyResult<Bound<'py, PyAny>> {
    term.with_bytes(|bytes| match bytes {
        [FOREIGN, ..] => {
            let fill = |room: &mut [u8]| {
                room.copy_from_slice(bytes);
                Ok(())
            };
            // `PyBytes::new` would panic if memory ran out.
            PyBytes::new_with(py, bytes.len(), fill).map(Bound::into_any)
        }
        _ => to_str(py, bytes),
    })
}
