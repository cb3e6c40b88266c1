//! How many cores this process may use.

use pyo3::prelude::*;

use super::{callbacks, environment};

pub fn count(py: Python<'_>) -> PyResult<usize> {
    told_to_python(py)?.map_or_else(|| allowed(py), Ok)
}

/// From 3.13 on, Python can be told how many cores to assume, and the new function reports it.
fn told_to_python(py: Python<'_>) -> PyResult<Option<usize>> {
    let Some(count) = py.import("os")?.getattr_opt("process_cpu_count")? else { return Ok(None) };
    let option = py.import("sys")?.getattr("_xoptions")?.call_method1("get", ("cpu_count",))?;
    let told = option.extract().or_else(|_| environment::variable(py, "PYTHON_CPU_COUNT"))?;
    let Ok(told) = told.trim().parse() else { return Ok(None) };
    // Python ignores the variable under -E, and if it was set after the start.
    Ok(callbacks::call(&count, ())?.eq(told)?.then_some(told))
}

/// Those in the process's affinity, within any quota of its container.
#[cfg(not(windows))]
fn allowed(py: Python<'_>) -> PyResult<usize> {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
    use std::thread::available_parallelism;

    // Finding the quota means reading several files. It comes capped by the affinity, so it is
    // found again only when that is wider than ever before.
    static WIDEST_AFFINITY: AtomicUsize = AtomicUsize::new(0);
    static MOST_CORES: AtomicUsize = AtomicUsize::new(1);
    let affinity = match py.import("os")?.getattr_opt("sched_getaffinity")? {
        Some(affinity) => callbacks::call(&affinity, (0,))?.len()?,
        None => usize::MAX,
    };
    if affinity > WIDEST_AFFINITY.load(Acquire) {
        MOST_CORES.fetch_max(available_parallelism().map_or(1, usize::from), Relaxed);
        WIDEST_AFFINITY.fetch_max(affinity, Release);
    }
    Ok(MOST_CORES.load(Relaxed).min(affinity))
}

/// On Windows, `available_parallelism` ignores the affinity, and sees one group of at most 64
/// cores.
#[cfg(windows)]
fn allowed(py: Python<'_>) -> PyResult<usize> {
    use std::ffi::c_void;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> *mut c_void;
        fn GetProcessAffinityMask(process: *mut c_void, ours: &mut usize, all: &mut usize) -> i32;
    }

    let (mut ours, mut all) = (0, 0);
    // SAFETY: a process's handle to itself is always valid, and the call writes only the two masks.
    let is_known = unsafe { GetProcessAffinityMask(GetCurrentProcess(), &mut ours, &mut all) } != 0;
    // Both masks are zero for a process that spans several groups.
    if is_known && ours != all {
        return Ok(ours.count_ones() as usize);
    }
    let count = callbacks::call(&py.import("os")?.getattr("cpu_count")?, ())?;
    Ok(count.extract::<Option<usize>>()?.unwrap_or(1))
}
