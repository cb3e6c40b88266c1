//! Runs the engine for Python: without the GIL, interruptible by Ctrl-C, and with errors as
//! exceptions.

use std::sync::{Arc, Mutex};

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::{callbacks, threads};
use crate::python::input::strings;
use crate::runtime::error::{CallerError, Error, Result};
use crate::runtime::job::{Job, SideTask, WORK_PER_THREAD, lock};

/// Less work than this keeps the GIL: getting it back from a busy thread takes far longer.
const MIN_DETACHED_WORK: usize = 20_000;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::OutOfMemory => PyMemoryError::new_err(message),
            Error::Interrupted => PyKeyboardInterrupt::new_err(message),
            // Python's own attempt to encode the term gives the exception that programs expect.
            Error::Surrogate(term) => Python::attach(|py| {
                let encoded =
                    strings::to_str(py, &term).and_then(|term| term.call_method0("encode"));
                encoded.err().unwrap_or_else(|| PyValueError::new_err(message))
            }),
            Error::CountOverflow(..) => PyOverflowError::new_err(message),
            Error::Caller(CallerError(error)) => match error.downcast_ref::<PyErr>() {
                Some(error) => Python::attach(|py| error.clone_ref(py)),
                None => PyValueError::new_err(message),
            },
            Error::DocumentTooLong
            | Error::NgramsTooLarge
            | Error::TooManyDocuments
            | Error::TooManyTerms
            | Error::PatternTooLarge
            | Error::NotUtf8
            | Error::NotFinite
            | Error::BadRecord(_)
            | Error::Invalid(_) => PyValueError::new_err(message),
        }
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Caller(CallerError(Arc::new(error)))
    }
}

/// One of the package's own exceptions.
pub fn error_class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyType>> {
    Ok(py.import("rapidtfidf._errors")?.getattr(name)?.cast_into()?)
}

/// An `InvalidParameterError` with this message.
pub fn invalid_parameter(py: Python<'_>, message: String) -> PyErr {
    match error_class(py, "InvalidParameterError") {
        Ok(class) => PyErr::from_type(class, message),
        Err(error) => error,
    }
}

/// Does about `work` nanoseconds of work, on at most as many threads as the user allows.
pub fn run<R: Send>(
    py: Python<'_>,
    work: usize,
    task: impl FnOnce(&Job<'_>) -> Result<R> + Send,
) -> PyResult<R> {
    let count = if work < 2 * WORK_PER_THREAD { 1 } else { threads::thread_count(py)? };
    run_on(py, count, work, task)
}

/// Like [`run`], on at most `threads` threads.
pub fn run_on<R: Send>(
    py: Python<'_>,
    threads: usize,
    work: usize,
    task: impl FnOnce(&Job<'_>) -> Result<R> + Send,
) -> PyResult<R> {
    run_job(threads, None, |job| {
        if work < MIN_DETACHED_WORK { task(job) } else { py.detach(|| task(job)) }
    })
}

/// Runs the engine on this thread alone, for a task that calls Python often. It keeps the GIL,
/// which a busy thread would otherwise hold for milliseconds before each of those calls.
pub fn run_attached<R>(_: Python<'_>, task: impl FnOnce(&Job<'_>) -> Result<R>) -> PyResult<R> {
    run_job(1, None, task)
}

/// Like [`run_on`], but this thread first does `side_task`, with the GIL, while the others begin.
pub fn run_beside<R: Send>(
    py: Python<'_>,
    threads: usize,
    side_task: impl FnOnce() -> PyResult<()>,
    task: impl FnOnce(&Job<'_>) -> Result<R> + Send,
) -> PyResult<R> {
    struct ThisThread<F>(Mutex<Option<F>>);
    // SAFETY: a job calls its side task only on the thread that made it, which is this one. There
    // it is attached again before the closure, and the Python objects in it, are touched.
    unsafe impl<F> Sync for ThisThread<F> {}

    let (waiting, failure) = (&ThisThread(Mutex::new(Some(side_task))), Mutex::new(None));
    let do_side_task = || {
        let waiting: &ThisThread<_> = waiting;
        let run = |_: Python<'_>| lock(&waiting.0).take().map_or(Ok(()), |side_task| side_task());
        let error = Python::try_attach(run).and_then(PyResult::err);
        error.map(|error| *lock(&failure) = Some(error)).is_none()
    };
    let outcome = run_job(threads, Some(&do_side_task), |job| py.detach(|| task(job)));
    lock(&failure).take().map_or(Ok(()), Err)?;
    let result = outcome?;
    lock(&waiting.0).take().map_or(Ok(()), |side_task| side_task()).map(|()| result)
}

fn run_job<R>(
    threads: usize,
    side_task: Option<SideTask<'_>>,
    task: impl FnOnce(&Job<'_>) -> Result<R>,
) -> PyResult<R> {
    let raised = Mutex::new(None);
    let interrupted = || {
        let checked = Python::try_attach(callbacks::check_signals);
        // While the interpreter shuts down there are no signal handlers to run.
        let Some(Err(error)) = checked else { return false };
        *lock(&raised) = Some(error);
        true
    };
    let outcome = task(&Job::new(threads, &interrupted).with_side_task(side_task));
    let raised = lock(&raised).take();
    raised.map_or_else(|| Ok(outcome?), Err)
}

/// A `repr` that is short enough for a message, whatever the value.
pub fn brief(value: &Bound<'_, PyAny>) -> PyResult<String> {
    callbacks::call(&value.py().import("rapidtfidf._errors")?.getattr("brief")?, (value,))?
        .extract()
}
