//! Works out idf arrays, and borrows the user's own so that edits to it are seen.

use numpy::{Element, IntoPyArray, PyArray1, PyArrayDescr, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::weighting::is_float32;
use super::{calls, logarithms};
use crate::weight::{Idf, IdfFormula, Value};

/// In float32 if that is the dtype, and else in float64.
pub fn work_out<'py>(
    formula: &str,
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
        let idf = calls::run(py, df.len(), |job| formula.of_all::<V>(df, documents, log, job))?;
        Ok(idf.into_pyarray(py).into_any())
    }
    let formula = match formula {
        "smooth" => IdfFormula::Smooth,
        "unsmoothed" => IdfFormula::Unsmoothed,
        "plain" | "atire" => IdfFormula::Plain,
        "shifted" => IdfFormula::Shifted,
        "probabilistic" => IdfFormula::Probabilistic,
        "lucene" => IdfFormula::Lucene,
        "robertson" => IdfFormula::Robertson,
        other => return Err(PyValueError::new_err(format!("unknown idf {other:?}"))),
    };
    let of_all = if is_float32(dtype) { of_all::<f32> } else { of_all::<f64> };
    of_all(dtype.py(), formula, (df, documents, base))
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
