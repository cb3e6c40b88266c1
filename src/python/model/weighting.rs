//! The dataclasses of `_model/formulas.py`, parsed at the border.

use std::f64::consts::E;
use std::sync::Arc;

use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::logarithms;
use crate::weight::{Bm25, Dtype, Norm, TfFormula, Weighting, WeightingOptions};

/// What a formula comes to: the engine's weighting, and what concerns numpy alone.
pub struct Output {
    pub weighting: Arc<Weighting>,
    /// The type of the matrix, if the engine does not make values of it.
    pub convert_to: Option<Py<PyArrayDescr>>,
    pub is_unsigned: bool,
}

impl Output {
    pub fn of(formula: &Bound<'_, PyAny>, weights: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (py, field) = (formula.py(), |name| formula.getattr(name));
        let is = |name| field(name)?.is_truthy();
        let norm = || parse_norm(field("norm")?.extract()?);
        // For the drop-ins this is the type of the counts, and need not be that of the weights.
        let dtype = &checked_dtype(&field("dtype")?)?;
        let counted = || {
            Ok::<_, PyErr>(if is("binary")? || dtype.kind() == b'b' {
                TfFormula::Binary
            } else {
                TfFormula::Count
            })
        };

        let (tf, norm, made, drop_zeros) = match formula.get_type().name()?.to_str()? {
            "Counting" => {
                let is_float = is_of::<f32>(dtype) || is_of::<f64>(dtype);
                (
                    counted()?,
                    Norm::None,
                    if is_float { precision(dtype)? } else { Dtype::Int64 },
                    false,
                )
            }
            "SklearnTfidf" => {
                let tf = match counted()? {
                    TfFormula::Count if is("sublinear_tf")? => {
                        TfFormula::Log(logarithms::to_base(E))
                    }
                    tf => tf,
                };
                (tf, norm()?, precision(dtype)?, false)
            }
            "Textbook" => (
                textbook_tf(field("tf")?.extract()?, field("tf_base")?.extract()?)?,
                norm()?,
                precision(dtype)?,
                true,
            ),
            "BM25" => {
                let (k1, b): (f64, f64) = (field("k1")?.extract()?, field("b")?.extract()?);
                let mean_length =
                    weights.getattr("length")?.div(weights.getattr("n_documents")?)?.extract()?;
                let factor = if field("variant")?.eq("atire")? { k1 + 1.0 } else { 1.0 };
                (
                    TfFormula::Bm25(Bm25 { k1, b, mean_length, factor }),
                    Norm::None,
                    precision(dtype)?,
                    true,
                )
            }
            other => return Err(PyValueError::new_err(format!("unknown formula {other}"))),
        };
        let count_limit = match (dtype.kind(), 8 * dtype.itemsize()) {
            (b'i', bits @ ..=32) => Some(((1 << (bits - 1)) - 1, format!("int{bits}").into())),
            (b'u', bits @ ..=32) => Some(((1 << bits) - 1, format!("uint{bits}").into())),
            _ => None,
        };
        let is_other = made == Dtype::Int64 && !dtype.is_equiv_to(&numpy::dtype::<i64>(py));
        Ok(Self {
            weighting: Weighting::new(WeightingOptions {
                tf,
                norm,
                dtype: made,
                drop_zeros,
                count_limit,
            })?
            .into(),
            convert_to: is_other.then(|| dtype.clone().unbind()),
            is_unsigned: dtype.kind() == b'u',
        })
    }
}

fn textbook_tf(name: &str, base: f64) -> PyResult<TfFormula> {
    let log = logarithms::to_base(base);
    Ok(match name {
        "count" => TfFormula::Count,
        "binary" => TfFormula::Binary,
        "relative" => TfFormula::Relative,
        "augmented" => TfFormula::Augmented,
        "log" => TfFormula::Log(log),
        "log1p" => TfFormula::Log1p(log),
        "log_average" => TfFormula::LogAverage(log),
        other => return Err(PyValueError::new_err(format!("unknown tf '{other:.80}'"))),
    })
}

#[pyfunction]
pub fn checked_dtype<'py>(dtype: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArrayDescr>> {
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
pub fn precision(dtype: &Bound<'_, PyArrayDescr>) -> PyResult<Dtype> {
    if dtype.kind() == b'c' {
        let message = format!("Complex data not supported: cannot weight counts of dtype {dtype}");
        return Err(PyValueError::new_err(message));
    }
    Ok(if is_of::<f32>(dtype) { Dtype::Float32 } else { Dtype::Float64 })
}

#[pyfunction]
pub fn float_dtype<'py>(dtype: &Bound<'py, PyArrayDescr>) -> PyResult<Bound<'py, PyArrayDescr>> {
    let of =
        if precision(dtype)? == Dtype::Float32 { numpy::dtype::<f32> } else { numpy::dtype::<f64> };
    Ok(of(dtype.py()))
}

fn is_of<T: numpy::Element>(dtype: &Bound<'_, PyArrayDescr>) -> bool {
    dtype.is_equiv_to(&numpy::dtype::<T>(dtype.py()))
}

pub fn parse_norm(name: Option<&str>) -> PyResult<Norm> {
    match name {
        None => Ok(Norm::None),
        Some("l1") => Ok(Norm::L1),
        Some("l2") => Ok(Norm::L2),
        Some(other) => Err(PyValueError::new_err(format!("unknown norm '{other:.80}'"))),
    }
}
