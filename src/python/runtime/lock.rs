//! A mutex for state that Python's threads share, and the hooks that tell the engine of a fork.

use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::callbacks;
use crate::runtime::fork::{CriticalSection, GATE};
use crate::runtime::job::{POLL_INTERVAL, wait_for_idle_helpers};

const UNOWNED: usize = 0;

/// A mutex that no forked child finds locked by another thread: a fork waits for its release.
pub struct ForkSafeMutex<T> {
    /// The [`thread_token`] of the holder. This is the lock that threads contend for.
    owner: AtomicUsize,
    /// Only the owner locks this, so it never blocks.
    value: Mutex<T>,
}

/// Its fields drop in order, and the end of the section wakes the waiters.
pub struct ForkSafeGuard<'a, T> {
    value: MutexGuard<'a, T>,
    _ownership: Ownership<'a>,
    _section: CriticalSection<'static>,
}

struct Ownership<'a>(&'a AtomicUsize);

impl<T> ForkSafeMutex<T> {
    pub fn new(value: T) -> Self {
        Self { owner: UNOWNED.into(), value: value.into() }
    }

    /// Blocks without the GIL, and can be interrupted by Ctrl-C. Fails if this thread holds the
    /// lock already, as it may in a signal handler or a callback.
    pub fn lock(&self, py: Python<'_>) -> PyResult<ForkSafeGuard<'_, T>> {
        loop {
            if let Some(guard) = self.try_lock()? {
                return Ok(guard);
            }
            let owner = &self.owner;
            let is_free = || owner.load(SeqCst) == UNOWNED && GATE.is_open();
            // A release wakes this thread at once. The timeout is only for Python's signal
            // handlers.
            py.detach(|| GATE.wait_until(is_free, POLL_INTERVAL));
            callbacks::check_signals(py)?;
        }
    }

    pub fn try_lock(&self) -> PyResult<Option<ForkSafeGuard<'_, T>>> {
        let Some(section) = GATE.try_enter() else { return Ok(None) };
        match self.owner.compare_exchange(UNOWNED, thread_token(), SeqCst, SeqCst) {
            Ok(_) => {
                let ownership = Ownership(&self.owner);
                let value = self.value.lock().map_err(|_| {
                    PyRuntimeError::new_err("a panic has left the statistics or the index unusable")
                })?;
                Ok(Some(ForkSafeGuard { value, _ownership: ownership, _section: section }))
            }
            Err(owner) if owner == thread_token() => Err(PyRuntimeError::new_err(
                "the statistics or the index are in use by an outer call on this thread",
            )),
            Err(_) => Ok(None),
        }
    }
}

/// A number that is not zero, and that no other live thread has.
fn thread_token() -> usize {
    thread_local!(static ANCHOR: u8 = const { 0 });
    ANCHOR.with(|anchor| ptr::from_ref(anchor).addr())
}

impl Drop for Ownership<'_> {
    fn drop(&mut self) {
        self.0.store(UNOWNED, SeqCst);
    }
}

impl<T> Deref for ForkSafeGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for ForkSafeGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// The same lock for Python code: `run` calls a function while holding it.
#[pyclass(frozen, name = "ForkSafeLock", module = "rapidtfidf._core")]
pub struct PyForkSafeLock(ForkSafeMutex<()>);

#[pymethods]
impl PyForkSafeLock {
    #[new]
    fn new() -> Self {
        Self(ForkSafeMutex::new(()))
    }

    fn run<'py>(&self, function: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let _guard = self.0.lock(function.py())?;
        callbacks::call(function, ())
    }
}

/// Makes every later fork pass the [`GATE`].
///
/// `pthread_atfork` would not do: its handlers cannot release the GIL, which a lock's holder needs.
pub fn register_fork_hooks(module: &Bound<'_, PyModule>) -> PyResult<()> {
    #[pyfunction]
    fn before(py: Python<'_>) {
        GATE.close();
        while !GATE.is_drained() {
            py.detach(|| GATE.wait_until(|| GATE.is_drained(), POLL_INTERVAL));
        }
        // Python warns of a fork in a process that has other threads.
        wait_for_idle_helpers();
    }

    #[pyfunction]
    fn in_parent() {
        GATE.reopen_in_parent();
    }

    #[pyfunction]
    fn in_child() {
        GATE.reopen_in_child();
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
