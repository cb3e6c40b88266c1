//! Converts between Python's strings and the engine's text, lone surrogates included.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::types::string::PyStringData;

use crate::text::document::Document;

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

/// Makes a `str`. `PyString::new` would panic if it did not fit in memory.
pub fn to_str<'py>(py: Python<'py>, text: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let (start, len) = (text.as_ptr().cast(), text.len() as ffi::Py_ssize_t);
    // SAFETY: the thread is attached, the pointer and length are a live slice's, and the call
    // returns a new reference, or null with an exception set.
    unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyUnicode_DecodeUTF8(start, len, c"surrogatepass".as_ptr()),
        )
    }
}
