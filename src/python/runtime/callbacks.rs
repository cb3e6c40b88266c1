//! Calls back into Python safely from Rust.
//!
//! Before 3.14, a daemon thread that wants the GIL while the interpreter shuts down is unwound by
//! force under glibc, which aborts the process when it reaches the bindings. Such a thread is
//! parked here instead, as later versions of Python do themselves. Windows ends it without
//! unwinding.

use std::{hint, iter, mem, thread};

use pyo3::exceptions::{PyRuntimeError, PyStopIteration};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::runtime::job::is_checkpoint;

pub fn call<'py>(
    function: &Bound<'py, PyAny>,
    arguments: impl IntoPyObject<'py, Target = PyTuple, Output = Bound<'py, PyTuple>>,
) -> PyResult<Bound<'py, PyAny>> {
    type Object = *mut ffi::PyObject;
    type Declared = unsafe extern "C" fn(Object, Object) -> Object;
    type Unwinding = unsafe extern "C-unwind" fn(Object, Object) -> Object;

    let arguments = arguments.into_pyobject(function.py()).map_err(Into::into)?;
    // SAFETY: the two types differ only in that one may unwind, as this function does. The thread
    // is attached, both objects are live, and the result is a new reference, or null with an
    // exception set.
    unsafe {
        // A call that is declared never to unwind may abort before it reaches the guard.
        let call = hint::black_box(mem::transmute::<Declared, Unwinding>(ffi::PyObject_CallObject));
        let result = guarded(|| call(function.as_ptr(), arguments.as_ptr()));
        Bound::from_owned_ptr_or_err(function.py(), result)
    }
}

/// Calls a user's stage of analysis. As in a generator, its `StopIteration` must not pass for the
/// end of the caller's own loop.
pub fn call_stage<'py>(
    stage: &Bound<'py, PyAny>,
    input: Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    call(stage, (input,)).map_err(|error| {
        if !error.is_instance_of::<PyStopIteration>(stage.py()) {
            return error;
        }
        let replacement = PyRuntimeError::new_err("a callback raised StopIteration");
        replacement.set_cause(stage.py(), Some(error));
        replacement
    })
}

pub fn iterate<'py>(
    iterable: &Bound<'py, PyAny>,
) -> PyResult<impl Iterator<Item = PyResult<Bound<'py, PyAny>>> + use<'py>> {
    let mut items = guarded(|| iterable.try_iter())?;
    Ok(iter::from_fn(move || guarded(|| items.next())))
}

/// Runs pending signal handlers. From Python 3.12 on, this may also collect garbage, on any thread.
pub fn check_signals(py: Python<'_>) -> PyResult<()> {
    guarded(|| py.check_signals())
}

/// For the `nth` step of a loop that holds the GIL: Python runs no signal handler unless asked.
#[inline]
pub fn check_signals_at(py: Python<'_>, nth: usize) -> PyResult<()> {
    if is_checkpoint(nth) { check_signals(py) } else { Ok(()) }
}

/// Runs Python code, and parks this thread for ever if the interpreter's shutdown unwinds it.
#[inline]
pub fn guarded<R>(python_code: impl FnOnce() -> R) -> R {
    let (mut python_code, mut result) = (Some(python_code), None);
    let run: &mut dyn FnMut() = &mut || result = python_code.take().map(|code| code());
    let parking = Parking;
    // If the compiler could see that only C is called, it would leave the guard out.
    hint::black_box(run)();
    mem::forget(parking);
    result.expect("the code has run")
}

/// Counts as several levels of recursion while it lives. The frames between Python and a callback
/// are large, and would overflow the stack of Windows before Python raised a `RecursionError`.
pub struct DeepCall<'py> {
    _py: Python<'py>,
    levels: usize,
}

impl<'py> DeepCall<'py> {
    const LEVELS: usize = 8;

    pub fn enter(py: Python<'py>) -> PyResult<Self> {
        let mut call = Self { _py: py, levels: 0 };
        while call.levels < Self::LEVELS {
            // SAFETY: the thread is attached, and the text is static.
            if unsafe { ffi::Py_EnterRecursiveCall(c" in a callback".as_ptr()) } != 0 {
                return Err(PyErr::fetch(py));
            }
            call.levels += 1;
        }
        Ok(call)
    }
}

impl Drop for DeepCall<'_> {
    fn drop(&mut self) {
        // SAFETY: the thread is attached, and has entered so many levels.
        (0..self.levels).for_each(|_| unsafe { ffi::Py_LeaveRecursiveCall() });
    }
}

struct Parking;

impl Drop for Parking {
    fn drop(&mut self) {
        while !thread::panicking() {
            thread::park();
        }
    }
}
