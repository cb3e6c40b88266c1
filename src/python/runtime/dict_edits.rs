//! Counts the edits to watched dicts, for `_patch/dict_edits.py`.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use pyo3::prelude::*;

/// `PyDict_EVENT_DEALLOCATED`. Every other event is an edit.
const DEALLOCATED: c_int = 5;

static EDITS: AtomicU64 = AtomicU64::new(0);

/// A `PyDict_WatchCallback`.
extern "C" fn count_edit(event: c_int, _: *mut c_void, _: *mut c_void, _: *mut c_void) -> c_int {
    EDITS.fetch_add(u64::from(event != DEALLOCATED), SeqCst);
    0
}

/// The addresses of the callback and of its 64-bit counter.
#[pyfunction]
pub fn dict_watcher() -> (usize, usize) {
    ((count_edit as *const ()).expose_provenance(), EDITS.as_ptr().expose_provenance())
}
