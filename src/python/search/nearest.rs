//! `nearest`: the top k entries in each row of the product of two of the user's matrices.

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::arguments;
use super::engine::Engine;
use crate::matrix::Csr;
use crate::matrix::borrowed::COLUMN_OUT_OF_RANGE;
use crate::python::input::arrays;
use crate::python::runtime::calls;
use crate::runtime::memory::{self, Grow};
use crate::search::{Matrix, Queries, Score, SearchOptions};

type Object<'py> = Bound<'py, PyAny>;

/// A scipy CSR matrix.
#[derive(FromPyObject)]
pub struct CsrArrays<'py> {
    data: Object<'py>,
    indices: Object<'py>,
    indptr: Object<'py>,
}

/// The last matrix has the documents, and any before it the queries. Returns the arrays of a CSR
/// matrix, with indices of 64 bits.
#[pyfunction]
#[pyo3(signature = (matrices, *, columns, is_float32, k, threshold))]
pub fn nearest<'py>(
    mut matrices: Vec<CsrArrays<'py>>,
    columns: u64,
    is_float32: bool,
    k: &Object<'py>,
    threshold: &Object<'py>,
) -> PyResult<[Object<'py>; 3]> {
    let options = arguments::options(k, threshold)?;
    let columns = narrow_columns(k.py(), &mut matrices, columns)?;
    let search = if is_float32 { search::<f32> } else { search::<f64> };
    search(&matrices, columns, options)
}

fn search<'py, V: Score + Element>(
    matrices: &[CsrArrays<'py>],
    columns: usize,
    options: SearchOptions<'_>,
) -> PyResult<[Object<'py>; 3]> {
    let (documents, queries) = matrices.split_last().ok_or(COLUMN_OUT_OF_RANGE)?;
    let py = documents.data.py();
    let engine = documents.with::<V, _>(columns, |matrix| Engine::new(py, matrix, None, false))?;
    let search = |queries: Queries<'_, V>| engine.search(py, queries, options, true);
    let Csr { data, indices, indptr } = match queries.first() {
        Some(queries) => queries.with(columns, |matrix| search(Queries::External(matrix, None)))?,
        None => search(Queries::Indexed)?,
    };
    let positions = |numbers: Vec<i64>| numbers.into_pyarray(py).into_any();
    Ok([data.into_pyarray(py).into_any(), positions(indices), positions(indptr)])
}

impl CsrArrays<'_> {
    fn with<V: Score + Element, R>(
        &self,
        columns: usize,
        read: impl FnOnce(Matrix<'_, V>) -> PyResult<R>,
    ) -> PyResult<R> {
        let data = arrays::required(&self.data)?;
        let (indices, indptr) = (arrays::required(&self.indices)?, arrays::required(&self.indptr)?);
        read(Matrix {
            data: data.as_slice()?,
            indices: indices.as_slice()?,
            indptr: indptr.as_slice()?,
            columns,
        })
    }
}

/// Makes column numbers fit 32 bits, if need be by leaving out those that are not used. Returns how
/// many columns there are then.
fn narrow_columns(py: Python<'_>, matrices: &mut [CsrArrays<'_>], columns: u64) -> PyResult<usize> {
    let (fits, mut used) = (i32::try_from(columns).is_ok(), Vec::new());
    for matrix in &*matrices {
        if fits && matrix.indices.is_instance_of::<PyArray1<i32>>() {
            continue;
        }
        let indices = arrays::required::<i64>(&matrix.indices)?;
        if indices.as_slice()?.iter().any(|&column| column as u64 >= columns) {
            return Err(COLUMN_OUT_OF_RANGE.into());
        }
        used.try_append(if fits { &[] } else { indices.as_slice()? })?;
    }
    if fits {
        return Ok(columns as usize);
    }
    calls::run(py, 20 * used.len(), |job| job.sort_by_key(&mut used, |&column| column))?;
    used.dedup();
    for matrix in matrices {
        let indices = arrays::required::<i64>(&matrix.indices)?;
        let rank = |column: &i64| used.partition_point(|known| known < column) as i32;
        let ranks = memory::collect(indices.as_slice()?.iter().map(rank))?;
        matrix.indices = ranks.into_pyarray(matrix.data.py()).into_any();
    }
    Ok(used.len())
}
