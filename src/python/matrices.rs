//! Work on the arrays of a matrix that the user gave.

use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use super::calls;
use super::idf::{IdfArray, borrow_idf};
use super::weighting::parse_norm;
use crate::csr::top::{Top, top};
use crate::csr::{Index, given};
use crate::weight::{Idf, Norm, Value};

fn is_array_of<T: Element>(array: &Bound<'_, PyAny>) -> bool {
    array.is_instance_of::<PyArray1<T>>()
}

#[pyfunction]
pub fn count_columns<'py>(
    indices: &Bound<'py, PyAny>,
    n_columns: usize,
    threads: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    fn count<I: Index + Element>(
        indices: &Bound<'_, PyAny>,
        columns: usize,
        threads: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<i64>> {
        let indices: PyReadonlyArray1<'_, I> = indices.extract()?;
        let indices = indices.as_slice()?;
        calls::run(threads, indices.len(), |job| given::count_columns(indices, columns, job))
    }
    let count = if is_array_of::<i32>(indices) { count::<i32> } else { count::<i64> };
    Ok(count(indices, n_columns, threads)?.into_pyarray(indices.py()))
}

#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn weigh_in_place<'py>(
    data: &Bound<'py, PyAny>,
    indices: &Bound<'py, PyAny>,
    indptr: &Bound<'py, PyAny>,
    idf: Option<IdfArray<'py>>,
    norm: Option<&str>,
    threads: &Bound<'py, PyAny>,
) -> PyResult<()> {
    let weigh = match (is_array_of::<f64>(data), is_array_of::<i32>(indices)) {
        (true, true) => weigh::<f64, i32>,
        (true, false) => weigh::<f64, i64>,
        (false, true) => weigh::<f32, i32>,
        (false, false) => weigh::<f32, i64>,
    };
    weigh([data, indices, indptr], borrow_idf(idf.as_ref())?, parse_norm(norm)?, threads)
}

fn weigh<V: Value + Element, I: Index + Element>(
    [data, indices, indptr]: [&Bound<'_, PyAny>; 3],
    idf: Idf<'_>,
    norm: Norm,
    threads: &Bound<'_, PyAny>,
) -> PyResult<()> {
    let mut data: PyReadwriteArray1<'_, V> = data.cast::<PyArray1<V>>()?.try_readwrite()?;
    let indices = indices.cast::<PyArray1<I>>()?.try_readonly()?;
    let indptr = indptr.cast::<PyArray1<I>>()?.try_readonly()?;
    let (data, indices, indptr) = (data.as_slice_mut()?, indices.as_slice()?, indptr.as_slice()?);
    calls::run(threads, 3 * data.len(), |job| {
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
    threads: &Bound<'py, PyAny>,
) -> PyResult<(Integers<'py>, Integers<'py>)> {
    fn find<V: Value + Element>(
        data: &Bound<'_, PyAny>,
        indptr: &[i64],
        k: usize,
        threads: &Bound<'_, PyAny>,
    ) -> PyResult<Top> {
        let data = data.cast::<PyArray1<V>>()?.try_readonly()?;
        let data = data.as_slice()?;
        calls::run(threads, 6 * data.len(), |job| top(data, indptr, k, job))
    }
    let find = if is_array_of::<f32>(data) { find::<f32> } else { find::<f64> };
    let Top { positions, lengths } = find(data, indptr.as_slice()?, k, threads)?;
    Ok((positions.into_pyarray(data.py()), lengths.into_pyarray(data.py())))
}
