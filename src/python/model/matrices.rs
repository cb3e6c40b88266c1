//! Work on a CSR matrix that the user gave.

use numpy::{
    Element, PyArray1, PyArrayDescr, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::dtypes::precision;
use super::idf::{self, IdfArray, borrow_idf};
use super::terms::PyTerms;
use super::transform::{Arrays, into_arrays};
use super::weighting::{parse_norm, sklearn_idf};
use crate::matrix::top::{Top, top};
use crate::matrix::{Index, borrowed};
use crate::python::input::arrays;
use crate::python::runtime::{callbacks, calls};
use crate::weight::{Dtype, Idf, Norm, Value};

type Object<'py> = Bound<'py, PyAny>;

fn has_narrow_indices(matrix: &Object<'_>) -> PyResult<bool> {
    let is_narrow =
        |name| matrix.getattr(name).map(|array| array.is_instance_of::<PyArray1<i32>>());
    Ok(is_narrow("indices")? && is_narrow("indptr")?)
}

fn dtype_of<'py>(matrix: &Object<'py>) -> PyResult<Bound<'py, PyArrayDescr>> {
    Ok(matrix.getattr("data")?.cast::<PyUntypedArray>()?.dtype())
}

/// A column's df is how many entries it stores.
#[pyfunction]
pub fn idf_of_columns<'py>(matrix: &Object<'py>, smooth: bool) -> PyResult<Object<'py>> {
    fn count<I: Index + Element>(matrix: &Object<'_>, columns: usize) -> PyResult<Vec<u32>> {
        let (indices, stored) = (
            arrays::required::<I>(&matrix.getattr("indices")?)?,
            matrix.getattr("nnz")?.extract()?,
        );
        let indices = &indices.as_slice()?[..indices.len().min(stored)];
        calls::run(matrix.py(), indices.len(), |job| borrowed::count_columns(indices, columns, job))
    }
    let (rows, columns) = matrix.getattr("shape")?.extract()?;
    let count = if has_narrow_indices(matrix)? { count::<i32> } else { count::<i64> };
    idf::sklearn(sklearn_idf(smooth), &count(matrix, columns)?, rows, &dtype_of(matrix)?)
}

/// Multiplies contiguous floats by idf and normalizes each row, summing in stored order.
#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn weigh_in_place<'py>(
    matrix: &Object<'py>,
    idf: Option<IdfArray<'py>>,
    norm: Option<&str>,
) -> PyResult<()> {
    fn weigh<V: Value + Element, I: Index + Element>(
        matrix: &Object<'_>,
        idf: Idf<'_>,
        norm: Norm,
    ) -> PyResult<()> {
        let mut data = matrix.getattr("data")?.cast::<PyArray1<V>>()?.try_readwrite()?;
        let indices = arrays::required::<I>(&matrix.getattr("indices")?)?;
        let indptr = arrays::required::<I>(&matrix.getattr("indptr")?)?;
        let (data, indices, indptr) =
            (data.as_slice_mut()?, indices.as_slice()?, indptr.as_slice()?);
        calls::run(matrix.py(), 3 * data.len(), |job| {
            borrowed::weigh_in_place(data, indices, indptr, idf, norm, job)
        })
    }
    let weigh = match (precision(&dtype_of(matrix)?)?, has_narrow_indices(matrix)?) {
        (Dtype::Float32, true) => weigh::<f32, i32>,
        (Dtype::Float32, false) => weigh::<f32, i64>,
        (_, true) => weigh::<f64, i32>,
        (_, false) => weigh::<f64, i64>,
    };
    weigh(matrix, borrow_idf(idf.as_ref())?, parse_norm(norm)?)
}

/// The arrays of a weighted copy, for the usual matrices. Others give `None`, and must be copied by
/// scipy.
#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn weighted_copy<'py>(
    matrix: &Object<'py>,
    idf: Option<IdfArray<'py>>,
    norm: Option<&str>,
) -> PyResult<Option<Arrays<'py>>> {
    fn copy<'py, S: Value + Element, V: Value + Element>(
        matrix: &Object<'py>,
        idf: Idf<'_>,
        norm: Norm,
    ) -> PyResult<Option<Arrays<'py>>> {
        let (py, data) = (matrix.py(), arrays::required::<S>(&matrix.getattr("data")?)?);
        let indices = arrays::required(&matrix.getattr("indices")?)?;
        let indptr = arrays::required(&matrix.getattr("indptr")?)?;
        let arrays = (data.as_slice()?, indices.as_slice()?, indptr.as_slice()?);
        let copy = calls::run(py, 3 * data.len(), |job| {
            borrowed::weighted_copy::<S, V>(arrays, idf, norm, job)
        })?;
        Ok(copy.map(|csr| into_arrays(py, csr)))
    }
    let copy = match matrix.getattr("data")? {
        _ if !has_narrow_indices(matrix)? => return Ok(None),
        data if data.is_instance_of::<PyArray1<i64>>() => copy::<i64, f64>,
        data if data.is_instance_of::<PyArray1<f64>>() => copy::<f64, f64>,
        data if data.is_instance_of::<PyArray1<f32>>() => copy::<f32, f32>,
        _ => return Ok(None),
    };
    copy(matrix, borrow_idf(idf.as_ref())?, parse_norm(norm)?)
}

/// The columns and the values, row after row, and how many each row has.
#[pyfunction]
pub fn top_entries<'py>(
    matrix: &Object<'py>,
    k: usize,
) -> PyResult<(Object<'py>, Object<'py>, Vec<i64>)> {
    fn find<V: Value + Element>(matrix: &Object<'_>, k: usize) -> PyResult<Top> {
        let data = arrays::required::<V>(&matrix.getattr("data")?)?;
        let indptr = arrays::required::<i64>(&matrix.getattr("indptr")?)?;
        let (data, indptr) = (data.as_slice()?, indptr.as_slice()?);
        calls::run(matrix.py(), 6 * data.len(), |job| top(data, indptr, k, job))
    }
    let find =
        if precision(&dtype_of(matrix)?)? == Dtype::Float32 { find::<f32> } else { find::<f64> };
    let Top { positions, lengths } = find(matrix, k)?;
    let positions = PyArray1::from_vec(matrix.py(), positions);
    let pick = |name| callbacks::guarded(|| matrix.getattr(name)?.get_item(&positions));
    Ok((pick("indices")?, pick("data")?, lengths))
}

#[pyfunction]
pub fn top_terms<'py>(
    terms: &PyTerms,
    matrix: &Object<'py>,
    k: usize,
) -> PyResult<Bound<'py, PyList>> {
    let (py, (columns, weights, lengths)) = (matrix.py(), top_entries(matrix, k)?);
    let names = terms.take(py, Some(&columns))?.call_method0("tolist")?;
    let pairs =
        py.import("builtins")?.call_method1("zip", (names, weights.call_method0("tolist")?))?;
    let (mut pairs, rows) = (pairs.try_iter()?, PyList::empty(py));
    for (nth, length) in lengths.into_iter().enumerate() {
        let row = PyList::empty(py);
        pairs.by_ref().take(length as usize).try_for_each(|pair| row.append(pair?))?;
        rows.append(row)?;
        callbacks::check_signals_at(py, nth)?;
    }
    Ok(rows)
}
