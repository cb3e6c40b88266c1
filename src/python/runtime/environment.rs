//! Environment variables, from `os.environ`: `getenv` may crash while another thread sets one.

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::callbacks;

/// Empty if it is not set.
pub fn variable(py: Python<'_>, name: &str) -> PyResult<String> {
    let get = py.import("os")?.getattr("environ")?.getattr("get")?;
    Ok(callbacks::call(&get, (name, ""))?.cast::<PyString>()?.to_string_lossy().into_owned())
}
