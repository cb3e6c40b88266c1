//! Lends numpy's logarithms to the engine.
//!
//! numpy gets one contiguous array and no other operand. To cast operands it would need buffers,
//! and it can crash if it cannot have those.

use numpy::{Element, IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::python::runtime::callbacks;
use crate::runtime::error::{Error, Result};
use crate::runtime::memory;
use crate::weight::{Log, Logarithm, Logarithms};

struct Numpy;

pub fn to_base(base: f64) -> Logarithm {
    Logarithm { source: &Numpy, base }
}

impl Logarithms for Numpy {
    fn of_doubles(&self, log: Log, values: &mut [f64]) -> Result<()> {
        apply(log, values)
    }

    fn of_singles(&self, log: Log, values: &mut [f32]) -> Result<()> {
        apply(log, values)
    }
}

fn apply<T: Element + Copy>(log: Log, values: &mut [T]) -> Result<()> {
    static FUNCTIONS: [PyOnceLock<Py<PyAny>>; 4] = [const { PyOnceLock::new() }; 4];
    let function = &FUNCTIONS[log as usize];
    let name = match log {
        Log::Natural => "log",
        Log::Binary => "log2",
        Log::Decimal => "log10",
        Log::OfOnePlus => "log1p",
    };
    let options = |py: Python<'_>| -> PyResult<()> {
        let arguments = (memory::copy(values)?.into_pyarray(py),);
        let results = callbacks::call(function.import(py, "numpy", name)?, arguments)?;
        values.copy_from_slice(results.extract::<PyReadonlyArray1<'_, T>>()?.as_slice()?);
        Ok(())
    };
    // It cannot be had only while the interpreter shuts down.
    Ok(Python::try_attach(options).ok_or(Error::Interrupted)??)
}
