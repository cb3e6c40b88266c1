//! `nearest`: the top k entries in each row of the product of two of the user's matrices.

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::searcher::Engine;
use crate::matrix::Csr;
use crate::python::input::arrays;
use crate::search::{Matrix, Queries, Score, SearchOptions};

type Object<'py> = Bound<'py, PyAny>;

/// The three arrays of a CSR matrix, with indices of 32 bits.
#[derive(FromPyObject)]
pub struct CsrArrays<'py>(Object<'py>, Object<'py>, Object<'py>);

#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn nearest<'py>(
    queries: Option<CsrArrays<'py>>,
    documents: CsrArrays<'py>,
    columns: usize,
    k: usize,
    threshold: f64,
) -> PyResult<[Object<'py>; 3]> {
    fn with_matrix<V: Score + Element, R>(
        CsrArrays(data, indices, indptr): &CsrArrays<'_>,
        columns: usize,
        to: impl FnOnce(Matrix<'_, V>) -> PyResult<R>,
    ) -> PyResult<R> {
        let (data, indices, indptr) =
            (arrays::required(data)?, arrays::required(indices)?, arrays::required(indptr)?);
        to(Matrix {
            data: data.as_slice()?,
            indices: indices.as_slice()?,
            indptr: indptr.as_slice()?,
            columns,
        })
    }
    fn of<'py, V: Score + Element>(
        queries: Option<&CsrArrays<'py>>,
        documents: &CsrArrays<'py>,
        columns: usize,
        options: SearchOptions<'_>,
    ) -> PyResult<[Object<'py>; 3]> {
        let py = documents.0.py();
        let engine =
            with_matrix::<V, _>(documents, columns, |matrix| Engine::new(py, matrix, None, false))?;
        let search = |queries: Queries<'_, V>| engine.search(py, queries, options, true);
        let Csr { data, indices, indptr } = match queries {
            Some(given) => {
                with_matrix(given, columns, |matrix| search(Queries::External(matrix, None)))?
            }
            None => search(Queries::Indexed)?,
        };
        let positions = |numbers: Vec<i64>| numbers.into_pyarray(py).into_any();
        Ok([data.into_pyarray(py).into_any(), positions(indices), positions(indptr)])
    }
    let of = if documents.0.is_instance_of::<PyArray1<f32>>() { of::<f32> } else { of::<f64> };
    of(queries.as_ref(), &documents, columns, SearchOptions { k, threshold, mask: None })
}
