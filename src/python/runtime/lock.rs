//! Lets threads take turns at a value, and keeps a fork from copying one that is half changed.
//!
//! A turn and a fork each announce themselves before they look for the other, so at least one sees
//! the other.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, TryLockError::WouldBlock};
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
    holder: Mutex<Option<ThreadId>>,
}

pub struct Turn<'a, T> {
    value: MutexGuard<'a, T>,
    holder: &'a Mutex<Option<ThreadId>>,
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value: value.into(), holder: None.into() }
    }

    /// Waits without the GIL, and heeds Ctrl-C.
    pub fn take(&self, py: Python<'_>) -> PyResult<Turn<'_, T>> {
        loop {
            TURNS.fetch_add(1, SeqCst);
            // A fork is waiting for this thread's outer turn, which must be let finish.
            let may_begin = FORKS.load(SeqCst) == 0 || OWN_TURNS.get() > 0;
            let attempt = if may_begin { self.value.try_lock() } else { Err(WouldBlock) };
            let this_thread = Some(thread::current().id());
            if let Ok(value) = attempt {
                *lock(&self.holder) = this_thread;
                OWN_TURNS.set(OWN_TURNS.get() + 1);
                return Ok(Turn { value, holder: &self.holder });
            }
            TURNS.fetch_sub(1, SeqCst);
            if !matches!(attempt, Err(WouldBlock)) || *lock(&self.holder) == this_thread {
                return Err(PyRuntimeError::new_err(
                    "the statistics or the index are in use by an outer call on this thread",
                ));
            }
            pause(py);
            callbacks::check_signals(py)?;
        }
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        // Else this thread could come back, before the next has given its name, and find its own.
        *lock(self.holder) = None;
        TURNS.fetch_sub(1, SeqCst);
        OWN_TURNS.set(OWN_TURNS.get() - 1);
    }
}

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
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

/// Python's hooks are used, and not the system's, because a turn needs Python in order to end.
pub fn watch_forks(module: &Bound<'_, PyModule>) -> PyResult<()> {
    #[pyfunction]
    fn before(py: Python<'_>) {
        FORKS.fetch_add(1, SeqCst);
        while TURNS.load(SeqCst) > OWN_TURNS.get() {
            pause(py);
        }
    }
    #[pyfunction]
    fn in_parent() {
        FORKS.fetch_sub(1, SeqCst);
    }
    #[pyfunction]
    fn in_child() {
        FORKS.store(0, SeqCst);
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
