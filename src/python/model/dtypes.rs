//! numpy's dtypes, and the engine's type of value for each.

use std::sync::Arc;

use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::weight::Dtype;

type Descr<'py> = Bound<'py, PyArrayDescr>;

/// Refuses a dtype that a scipy sparse matrix cannot hold.
pub fn checked_dtype<'py>(dtype: &Bound<'py, PyAny>) -> PyResult<Descr<'py>> {
    // Unlike `np.dtype`, numpy's C function gives nothing for None.
    let dtype = if dtype.is_none() {
        numpy::dtype::<f64>(dtype.py())
    } else {
        PyArrayDescr::new(dtype.py(), dtype)?
    };
    match (dtype.kind(), dtype.itemsize()) {
        (b'b' | b'i' | b'u' | b'c', _) | (b'f', 4..) => Ok(dtype),
        _ => Err(PyValueError::new_err(format!("a scipy sparse matrix cannot hold dtype {dtype}"))),
    }
}

/// The type in which counts of this type are weighted.
pub fn precision(dtype: &Descr<'_>) -> PyResult<Dtype> {
    if dtype.kind() == b'c' {
        let message = format!("Complex data not supported: cannot weight counts of dtype {dtype}");
        return Err(PyValueError::new_err(message));
    }
    Ok(if is_of::<f32>(dtype) { Dtype::Float32 } else { Dtype::Float64 })
}

/// [`precision`], as numpy's dtype.
#[pyfunction]
pub fn float_dtype<'py>(dtype: &Descr<'py>) -> PyResult<Descr<'py>> {
    let of =
        if precision(dtype)? == Dtype::Float32 { numpy::dtype::<f32> } else { numpy::dtype::<f64> };
    Ok(of(dtype.py()))
}

/// The greatest count that a narrow integer type holds, and the type's name.
pub fn count_limit(dtype: &Descr<'_>) -> Option<(u64, Arc<str>)> {
    match (dtype.kind(), 8 * dtype.itemsize()) {
        (b'i', bits @ ..=32) => Some(((1 << (bits - 1)) - 1, format!("int{bits}").into())),
        (b'u', bits @ ..=32) => Some(((1 << bits) - 1, format!("uint{bits}").into())),
        _ => None,
    }
}

/// Whether it is one of the two floating types in which the engine works.
pub fn is_float(dtype: &Descr<'_>) -> bool {
    is_of::<f64>(dtype) || is_of::<f32>(dtype)
}

pub fn is_of<T: numpy::Element>(dtype: &Descr<'_>) -> bool {
    dtype.is_equiv_to(&numpy::dtype::<T>(dtype.py()))
}
