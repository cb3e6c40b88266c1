//! How many threads a call may use. The number is never part of a model, and changes no result.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyString};

use super::{calls, cores, environment};
use crate::runtime::job::SHARED_NANOSECONDS;

const MAX_THREADS: usize = 4096;

/// What `set_num_threads` set, or zero.
static FOR_PROCESS: AtomicUsize = AtomicUsize::new(0);

/// The `ContextVar` that `with threads(n)` sets.
pub fn for_context(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static VARIABLE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let make = || py.import("contextvars")?.call_method1("ContextVar", ("rapidtfidf_threads",));
    Ok(VARIABLE.get_or_try_init(py, || make().map(Bound::unbind))?.bind(py))
}

#[pyfunction]
pub fn set_threads(n: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
    FOR_PROCESS.store(n.map_or(Ok(0), checked_threads)?, Relaxed);
    Ok(())
}

#[pyfunction]
pub fn checked_threads(n: &Bound<'_, PyAny>) -> PyResult<usize> {
    match n.extract() {
        Ok(count @ 1..=MAX_THREADS) if !n.is_instance_of::<PyBool>() => Ok(count),
        _ => Err(invalid_count("the number of threads", n)),
    }
}

/// The limit from `with threads(n)`, `set_num_threads`, the environment or the cores, in that
/// order.
#[pyfunction]
pub fn thread_count(py: Python<'_>) -> PyResult<usize> {
    let here = for_context(py)?.call_method1("get", (0,))?.extract()?;
    match [here, FOR_PROCESS.load(Relaxed)].into_iter().find(|&count| count > 0) {
        Some(count) => Ok(count),
        None => from_environment(py)?.map_or_else(|| Ok(cores::count(py)?.min(MAX_THREADS)), Ok),
    }
}

/// Says how long this process has had work shared among threads.
#[pyfunction]
pub fn shared_nanoseconds() -> u64 {
    SHARED_NANOSECONDS.load(Relaxed)
}

fn from_environment(py: Python<'_>) -> PyResult<Option<usize>> {
    let ours = environment::variable(py, "RAPIDTFIDF_NUM_THREADS")?;
    match (ours.trim(), ours.trim().parse()) {
        ("", _) => {}
        (_, Ok(count @ 1..=MAX_THREADS)) => return Ok(Some(count)),
        (text, _) => return Err(invalid_count("RAPIDTFIDF_NUM_THREADS", &PyString::new(py, text))),
    }
    // OpenMP allows a list, one number for each level of nesting. A bad value is not our error.
    let levels = environment::variable(py, "OMP_NUM_THREADS")?;
    let outermost = levels.split(',').next().and_then(|n| n.trim().parse().ok());
    Ok(outermost.filter(|&count| count > 0).map(|count: usize| count.min(MAX_THREADS)))
}

fn invalid_count(name: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let value_text = format!("{value:?}");
    let message =
        format!("{name} must be an integer from 1 to {MAX_THREADS}, not {value_text:.80}");
    calls::invalid_parameter(value.py(), message)
}
