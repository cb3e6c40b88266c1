//! Computes idf arrays, and borrows the user's own so that edits to it are seen.

use numpy::{
    Element, IntoPyArray, PyArray1, PyArrayDescr, PyArrayMethods, PyReadonlyArray1, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::dtypes::{float_dtype, precision};
use super::logarithms;
use crate::python::runtime::{callbacks, calls};
use crate::weight::{Dtype, Idf, IdfFormula, Value};

/// In float32 if that is the dtype, and else in float64.
pub fn compute<'py>(
    formula: IdfFormula,
    df: &[u32],
    documents: usize,
    dtype: &Bound<'py, PyArrayDescr>,
    base: f64,
) -> PyResult<Bound<'py, PyAny>> {
    fn of_all<'py, V: Value + Element>(
        py: Python<'py>,
        formula: IdfFormula,
        (df, documents, base): (&[u32], usize, f64),
    ) -> PyResult<Bound<'py, PyAny>> {
        let log = logarithms::to_base(base);
        let idf = calls::run(py, df.len(), |job| formula.compute::<V>(df, documents, log, job))?;
        Ok(idf.into_pyarray(py).into_any())
    }
    let of_all = if precision(dtype)? == Dtype::Float32 { of_all::<f32> } else { of_all::<f64> };
    of_all(dtype.py(), formula, (df, documents, base))
}

/// The idf of the drop-ins, which is infinite for a df of zero unless it is smooth.
pub fn sklearn<'py>(
    formula: IdfFormula,
    df: &[u32],
    documents: usize,
    dtype: &Bound<'py, PyArrayDescr>,
) -> PyResult<Bound<'py, PyAny>> {
    if matches!(formula, IdfFormula::Unsmoothed) && df.contains(&0) {
        // scikit-learn divides by it, so numpy warns unless it has been told not to.
        callbacks::call(&dtype.py().import("numpy")?.getattr("divide")?, (1.0, 0.0))?;
    }
    compute(formula, df, documents, dtype, std::f64::consts::E)
}

/// An array that the engine can read: the same one, if it can.
#[pyfunction]
pub fn as_idf<'py>(values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let numpy = values.py().import("numpy")?;
    let array =
        callbacks::call(&numpy.getattr("asarray")?, (values,))?.cast_into::<PyUntypedArray>()?;
    if array.ndim() != 1 {
        return Err(PyValueError::new_err(format!(
            "idf_ must have one dimension, not {}",
            array.ndim()
        )));
    }
    callbacks::call(&numpy.getattr("require")?, (&array, float_dtype(&array.dtype())?, ["C", "A"]))
}

pub enum IdfArray<'py> {
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
}

impl<'py> FromPyObject<'_, 'py> for IdfArray<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match array.cast::<PyArray1<f64>>() {
            Ok(array) => Ok(Self::Double(array.try_readonly()?)),
            Err(_) => Ok(Self::Single(array.cast::<PyArray1<f32>>()?.try_readonly()?)),
        }
    }
}

pub fn borrow_idf<'a>(array: Option<&'a IdfArray<'_>>) -> PyResult<Idf<'a>> {
    Ok(match array {
        None => Idf::None,
        Some(IdfArray::Double(array)) => Idf::Double(array.as_slice()?),
        Some(IdfArray::Single(array)) => Idf::Single(array.as_slice()?),
    })
}
