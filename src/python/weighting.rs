//! The description of weighting, and the arrays that it gives to numpy without a copy.

use std::sync::Arc;

use numpy::{Element, IntoPyArray};
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;

use super::calls;
use super::idf::{IdfArray, borrow_idf};
use super::tf::TfSource;
use crate::csr::{Csr, Index, Unsorted};
use crate::weight::{Norm, Value, Weighting};

/// Data, indices and indptr.
pub type Arrays<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>);

pub fn parse_norm(name: Option<&str>) -> PyResult<Norm> {
    match name {
        None => Ok(Norm::None),
        Some("l1") => Ok(Norm::L1),
        Some("l2") => Ok(Norm::L2),
        Some(other) => Err(PyValueError::new_err(format!("unknown norm {other:?}"))),
    }
}

#[derive(Clone, Copy)]
enum Dtype {
    Float64,
    Float32,
    Int64,
}

#[pyclass(frozen, name = "Weighting", module = "rapidtfidf._core")]
pub struct PyWeighting {
    dtype: Dtype,
    tf: Arc<TfSource>,
    norm: Norm,
    drop_zeros: bool,
    count_limit: Option<(u64, String)>,
    index_limit: usize,
}

#[pymethods]
impl PyWeighting {
    #[new]
    #[pyo3(signature = (*, dtype, tf, norm=None, drop_zeros=false, count_limit=None, index_limit=i32::MAX as usize))]
    fn new(
        dtype: &str,
        tf: &Bound<'_, PyAny>,
        norm: Option<&str>,
        drop_zeros: bool,
        count_limit: Option<(u64, String)>,
        index_limit: usize,
    ) -> PyResult<Self> {
        let dtype = match dtype {
            "float64" => Dtype::Float64,
            "float32" => Dtype::Float32,
            "int64" => Dtype::Int64,
            other => return Err(PyValueError::new_err(format!("cannot assemble {other:?}"))),
        };
        let tf = TfSource::new(tf)?;
        let count_limit = count_limit.filter(|_| !tf.is_binary());
        let index_limit = index_limit.min(i32::MAX as usize);
        Ok(Self {
            dtype,
            tf: tf.into(),
            norm: parse_norm(norm)?,
            drop_zeros,
            count_limit,
            index_limit,
        })
    }

    fn without_norm(&self) -> Self {
        let (tf, count_limit) = (self.tf.clone(), self.count_limit.clone());
        Self { tf, count_limit, norm: Norm::None, drop_zeros: false, ..*self }
    }
}

impl PyWeighting {
    #[allow(clippy::needless_pass_by_value)]
    pub fn assemble<'py>(
        &self,
        rows: Unsorted,
        idf: Option<IdfArray<'py>>,
        threads: &Bound<'py, PyAny>,
    ) -> PyResult<Arrays<'py>> {
        let max_count = rows.max_count();
        if let Some((_, dtype)) =
            self.count_limit.as_ref().filter(|(limit, _)| u64::from(max_count) > *limit)
        {
            let message = format!(
                "a term occurs {max_count} times in one document, which {dtype} cannot hold; use a wider dtype"
            );
            return Err(PyOverflowError::new_err(message));
        }
        let table = self.tf.table(threads.py(), max_count)?;
        let tf = self.tf.with(&table);
        let weighting = Weighting {
            tf,
            idf: borrow_idf(idf.as_ref())?,
            norm: self.norm,
            drop_zeros: self.drop_zeros,
        };
        let assemble = match (&self.dtype, rows.stored().max(rows.rows()) > self.index_limit) {
            (Dtype::Float64, false) => assemble::<f64, i32>,
            (Dtype::Float64, true) => assemble::<f64, i64>,
            (Dtype::Float32, false) => assemble::<f32, i32>,
            (Dtype::Float32, true) => assemble::<f32, i64>,
            (Dtype::Int64, false) => assemble::<i64, i32>,
            (Dtype::Int64, true) => assemble::<i64, i64>,
        };
        assemble(rows, weighting, threads)
    }
}

fn assemble<'py, V: Value + Element, I: Index + Element>(
    rows: Unsorted,
    weighting: Weighting<'_>,
    threads: &Bound<'py, PyAny>,
) -> PyResult<Arrays<'py>> {
    let Csr { data, indices, indptr } =
        calls::run(threads, rows.work(), |job| rows.assemble::<V, I>(weighting, job))?;
    let py = threads.py();
    Ok((
        data.into_pyarray(py).into_any(),
        indices.into_pyarray(py).into_any(),
        indptr.into_pyarray(py).into_any(),
    ))
}
