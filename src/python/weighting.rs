//! The description of weighting, parsed at the border.

use std::f64::consts::E;
use std::sync::Arc;

use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::logarithms;
use crate::weight::{Bm25, Dtype, Norm, TfFormula, Weighting, WeightingOptions};

#[pyclass(frozen, name = "Weighting", module = "rapidtfidf._core")]
pub struct PyWeighting {
    pub engine: Arc<Weighting>,
    /// The type of the matrix, if the engine does not make values of it.
    pub convert_to: Option<Py<PyArrayDescr>>,
    pub is_unsigned: bool,
    pub index_limit: usize,
}

#[pymethods]
impl PyWeighting {
    #[new]
    #[pyo3(signature = (
        dtype, tf, index_limit, *, as_floats=true, base=E, bm25=None, norm=None, drop_zeros=false
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        dtype: &Bound<'_, PyArrayDescr>,
        tf: &str,
        index_limit: usize,
        as_floats: bool,
        base: f64,
        bm25: Option<[f64; 4]>,
        norm: Option<&str>,
        drop_zeros: bool,
    ) -> PyResult<Self> {
        let (py, log, kind) = (dtype.py(), logarithms::to_base(base), dtype.kind());
        let tf = match (tf, bm25) {
            _ if kind == b'b' => TfFormula::Binary,
            ("count", None) => TfFormula::Count,
            ("binary", None) => TfFormula::Binary,
            ("relative", None) => TfFormula::Relative,
            ("augmented", None) => TfFormula::Augmented,
            ("log", None) => TfFormula::Log(log),
            ("log1p", None) => TfFormula::Log1p(log),
            ("log_average", None) => TfFormula::LogAverage(log),
            ("bm25", Some([k1, b, mean_length, factor])) => {
                TfFormula::Bm25(Bm25 { k1, b, mean_length, factor })
            }
            _ => return Err(PyValueError::new_err(format!("unknown tf {tf:?}"))),
        };
        let made = if is_float32(dtype) {
            Dtype::Float32
        } else if as_floats || dtype.is_equiv_to(&numpy::dtype::<f64>(py)) {
            Dtype::Float64
        } else {
            Dtype::Int64
        };
        let count_limit = match (kind, 8 * dtype.itemsize()) {
            (b'i', bits @ ..=32) => Some(((1 << (bits - 1)) - 1, format!("int{bits}").into())),
            (b'u', bits @ ..=32) => Some(((1 << bits) - 1, format!("uint{bits}").into())),
            _ => None,
        };
        let options =
            WeightingOptions { tf, norm: parse_norm(norm)?, dtype: made, drop_zeros, count_limit };
        let is_other = made == Dtype::Int64 && !dtype.is_equiv_to(&numpy::dtype::<i64>(py));
        Ok(Self {
            engine: Weighting::new(options)?.into(),
            convert_to: is_other.then(|| dtype.clone().unbind()),
            is_unsigned: kind == b'u',
            index_limit: index_limit.min(i32::MAX as usize),
        })
    }
}

pub fn is_float32(dtype: &Bound<'_, PyArrayDescr>) -> bool {
    dtype.is_equiv_to(&numpy::dtype::<f32>(dtype.py()))
}

pub fn parse_norm(name: Option<&str>) -> PyResult<Norm> {
    match name {
        None => Ok(Norm::None),
        Some("l1") => Ok(Norm::L1),
        Some("l2") => Ok(Norm::L2),
        Some(other) => Err(PyValueError::new_err(format!("unknown norm {other:?}"))),
    }
}
