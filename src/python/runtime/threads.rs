//! How many threads a call may use. The number is never part of a model, and changes no result.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyString};

use super::{callbacks, calls, environment};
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
        None => from_environment(py)?.map_or_else(|| cores(py), Ok),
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

/// The cores that this process may use, within any quota of its container.
fn cores(py: Python<'_>) -> PyResult<usize> {
    // Finding the quota means reading several files. It comes capped by the affinity, so it is
    // found again only when that is wider than ever before.
    static WIDEST_AFFINITY: AtomicUsize = AtomicUsize::new(0);
    static MOST_CORES: AtomicUsize = AtomicUsize::new(1);
    if let Some(count) = cpu_count_override(py)? {
        return Ok(count.min(MAX_THREADS));
    }
    let allowed = match py.import("os")?.getattr_opt("sched_getaffinity")? {
        Some(affinity) => callbacks::call(&affinity, (0,))?.len()?,
        None => usize::MAX,
    };
    if allowed > WIDEST_AFFINITY.load(Acquire) {
        MOST_CORES.fetch_max(thread::available_parallelism().map_or(1, usize::from), Relaxed);
        WIDEST_AFFINITY.fetch_max(allowed, Release);
    }
    Ok(MOST_CORES.load(Relaxed).min(allowed))
}

/// From 3.13 on, Python can be told how many cores to assume, and the new function reports it.
fn cpu_count_override(py: Python<'_>) -> PyResult<Option<usize>> {
    let Some(count) = py.import("os")?.getattr_opt("process_cpu_count")? else { return Ok(None) };
    let option = py.import("sys")?.getattr("_xoptions")?.call_method1("get", ("cpu_count",))?;
    let told = option.extract().or_else(|_| environment::variable(py, "PYTHON_CPU_COUNT"))?;
    let Ok(told) = told.trim().parse() else { return Ok(None) };
    // Python ignores the variable under -E, and if it was set after the start.
    Ok(callbacks::call(&count, ())?.eq(told)?.then_some(told))
}

fn invalid_count(name: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let value_text = format!("{value:?}");
    let message =
        format!("{name} must be an integer from 1 to {MAX_THREADS}, not {value_text:.80}");
    calls::invalid_parameter(value.py(), message)
}
