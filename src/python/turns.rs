//! Lets threads take turns at a value, and keeps a fork from copying one that is half changed.
//!
//! Turns are taken and forks are announced under the GIL, so the counts need no ordering.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::callbacks;
use crate::runtime::job::lock;

static TURNS: AtomicUsize = AtomicUsize::new(0);
static FORKS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// More than zero in a signal handler that has interrupted a turn.
    static OWN_TURNS: Cell<usize> = const { Cell::new(0) };
}

pub struct Shared<T> {
    value: Mutex<T>,
    last_holder: Mutex<Option<ThreadId>>,
}

pub struct Turn<'a, T>(MutexGuard<'a, T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: value.into(), last_holder: None.into() }
    }

    /// Waits without the GIL, and heeds Ctrl-C.
    pub fn take(&self, py: Python<'_>) -> PyResult<Turn<'_, T>> {
        let this_thread = Some(thread::current().id());
        loop {
            // A fork is waiting for this thread's outer turn, which must be let finish.
            if FORKS.load(Relaxed) == 0 || OWN_TURNS.get() > 0 {
                match self.value.try_lock() {
                    Ok(value) => {
                        *lock(&self.last_holder) = this_thread;
                        TURNS.fetch_add(1, Relaxed);
                        OWN_TURNS.set(OWN_TURNS.get() + 1);
                        return Ok(Turn(value));
                    }
                    Err(TryLockError::WouldBlock) if *lock(&self.last_holder) != this_thread => {}
                    Err(_) => {
                        return Err(PyRuntimeError::new_err(
                            "the statistics or the index are in use by an outer call on this thread",
                        ));
                    }
                }
            }
            pause(py);
            callbacks::check_signals(py)?;
        }
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        TURNS.fetch_sub(1, Relaxed);
        OWN_TURNS.set(OWN_TURNS.get() - 1);
    }
}

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Like a lock, but no fork finds it held.
#[pyclass(frozen, name = "Turns", module = "rapidtfidf._core")]
pub struct PyTurns(Shared<()>);

#[pymethods]
impl PyTurns {
    #[new]
    fn new() -> Self {
        Self(Shared::new(()))
    }

    fn run<'py>(&self, function: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let _turn = self.0.take(function.py())?;
        callbacks::call(function, ())
    }
}

/// Python's hooks are used, and not the system's, because a turn needs the GIL in order to end.
pub fn watch_forks(module: &Bound<'_, PyModule>) -> PyResult<()> {
    #[pyfunction]
    fn before(py: Python<'_>) {
        FORKS.fetch_add(1, Relaxed);
        while TURNS.load(Relaxed) > OWN_TURNS.get() {
            pause(py);
        }
    }
    #[pyfunction]
    fn in_parent() {
        FORKS.fetch_sub(1, Relaxed);
    }
    #[pyfunction]
    fn in_child() {
        FORKS.store(0, Relaxed);
    }
    if let Some(register) = module.py().import("os")?.getattr_opt("register_at_fork")? {
        let hooks = [
            ("before", wrap_pyfunction!(before, module)?),
            ("after_in_parent", wrap_pyfunction!(in_parent, module)?),
            ("after_in_child", wrap_pyfunction!(in_child, module)?),
        ];
        register.call((), Some(&hooks.into_py_dict(module.py())?))?;
    }
    Ok(())
}

fn pause(py: Python<'_>) {
    py.detach(|| thread::sleep(Duration::from_micros(200)));
}
