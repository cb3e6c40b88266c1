//! Work on the arrays of a matrix that the user gave.

use numpy::{
    Element, IntoPyArray, PyArray1, PyArrayDescr, PyArrayMethods, PyReadonlyArray1,
    PyReadwriteArray1,
};
use pyo3::prelude::*;

use super::calls;
use super::idf::{self, IdfArray, borrow_idf};
use super::weighting::parse_norm;
use crate::matrix::top::{Top, top};
use crate::matrix::{Index, given};
use crate::weight::{Idf, Norm, Value};

fn is_array_of<T: Element>(array: &Bound<'_, PyAny>) -> bool {
    array.is_instance_of::<PyArray1<T>>()
}

#[pyfunction]
pub fn idf_of_columns<'py>(
    indices: &Bound<'py, PyAny>,
    shape: (usize, usize),
    formula: &str,
    dtype: &Bound<'py, PyArrayDescr>,
) -> PyResult<Bound<'py, PyAny>> {
    fn count<I: Index + Element>(indices: &Bound<'_, PyAny>, columns: usize) -> PyResult<Vec<u32>> {
        let (py, indices) = (indices.py(), indices.extract::<PyReadonlyArray1<'_, I>>()?);
        let indices = indices.as_slice()?;
        calls::run(py, indices.len(), |job| given::count_columns(indices, columns, job))
    }
    let count = if is_array_of::<i32>(indices) { count::<i32> } else { count::<i64> };
    idf::work_out(formula, &count(indices, shape.1)?, shape.0, dtype, std::f64::consts::E)
}

#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn weigh_in_place<'py>(
    data: &Bound<'py, PyAny>,
    indices: &Bound<'py, PyAny>,
    indptr: &Bound<'py, PyAny>,
    idf: Option<IdfArray<'py>>,
    norm: Option<&str>,
) -> PyResult<()> {
    let weigh = match (is_array_of::<f64>(data), is_array_of::<i32>(indices)) {
        (true, true) => weigh::<f64, i32>,
        (true, false) => weigh::<f64, i64>,
        (false, true) => weigh::<f32, i32>,
        (false, false) => weigh::<f32, i64>,
    };
    weigh([data, indices, indptr], borrow_idf(idf.as_ref())?, parse_norm(norm)?)
}

fn weigh<V: Value + Element, I: Index + Element>(
    [data, indices, indptr]: [&Bound<'_, PyAny>; 3],
    idf: Idf<'_>,
    norm: Norm,
) -> PyResult<()> {
    let py = data.py();
    let mut data: PyReadwriteArray1<'_, V> = data.cast::<PyArray1<V>>()?.try_readwrite()?;
    let indices = indices.cast::<PyArray1<I>>()?.try_readonly()?;
    let indptr = indptr.cast::<PyArray1<I>>()?.try_readonly()?;
    let (data, indices, indptr) = (data.as_slice_mut()?, indices.as_slice()?, indptr.as_slice()?);
    calls::run(py, 3 * data.len(), |job| {
        given::weigh_in_place(data, indices, indptr, idf, norm, job)
    })
}

type Integers<'py> = Bound<'py, PyArray1<i64>>;

#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn top_entries<'py>(
    data: &Bound<'py, PyAny>,
    indptr: PyReadonlyArray1<'py, i64>,
    k: usize,
) -> PyResult<(Integers<'py>, Integers<'py>)> {
    fn find<V: Value + Element>(
        data: &Bound<'_, PyAny>,
        indptr: &[i64],
        k: usize,
    ) -> PyResult<Top> {
        let (py, data) = (data.py(), data.cast::<PyArray1<V>>()?.try_readonly()?);
        let data = data.as_slice()?;
        calls::run(py, 6 * data.len(), |job| top(data, indptr, k, job))
    }
    let find = if is_array_of::<f32>(data) { find::<f32> } else { find::<f64> };
    let Top { positions, lengths } = find(data, indptr.as_slice()?, k)?;
    Ok((positions.into_pyarray(data.py()), lengths.into_pyarray(data.py())))
}
