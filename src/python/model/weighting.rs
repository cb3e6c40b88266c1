//! Weighting schemes: their settings, and the engine's options that each comes to.

use std::f64::consts::E;

use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::dtypes::{checked_dtype, count_limit, is_float, precision};
use super::logarithms;
use super::stats::CorpusStats;
use crate::weight::{Bm25, Dtype, IdfFormula, Norm, TfFormula, Weighting, WeightingOptions};

type Object<'py> = Bound<'py, PyAny>;

pub enum Scheme {
    Counts {
        is_binary: bool,
    },
    /// That of the drop-ins, whose dtype is that of the counts and need not be that of the weights.
    Sklearn {
        is_binary: bool,
        is_sublinear: bool,
        idf: Option<IdfFormula>,
        norm: Norm,
    },
    Textbook {
        tf: TfFormula,
        idf: IdfSource,
        norm: Norm,
    },
    Bm25 {
        k1: f64,
        b: f64,
        variant: Bm25Variant,
    },
}

pub enum IdfSource {
    Ones,
    Formula {
        formula: IdfFormula,
        base: f64,
    },
    /// The user's function of the array of df and the number of documents.
    Function(Py<PyAny>),
}

#[derive(Clone, Copy)]
pub enum Bm25Variant {
    Lucene,
    Robertson,
    Atire,
}

impl Bm25Variant {
    pub fn at(self, k1: f64, b: f64, mean_length: f64) -> Bm25 {
        let factor = if matches!(self, Self::Atire) { k1 + 1.0 } else { 1.0 };
        Bm25 { k1, b, mean_length, factor }
    }

    pub fn idf(self) -> IdfFormula {
        match self {
            Self::Lucene => IdfFormula::Lucene,
            Self::Robertson => IdfFormula::Robertson,
            Self::Atire => IdfFormula::Plain,
        }
    }
}

/// How counts become the values of a matrix. The arguments are the estimators' parameters.
#[pyclass(frozen, name = "Weighting", module = "rapidtfidf._core")]
pub struct PyWeighting {
    pub scheme: Scheme,
    pub dtype: Py<PyArrayDescr>,
}

#[pymethods]
impl PyWeighting {
    #[staticmethod]
    #[pyo3(signature = (*, dtype, binary=false))]
    fn counts(dtype: &Object<'_>, binary: bool) -> PyResult<Self> {
        Self::of(Scheme::Counts { is_binary: binary }, dtype)
    }

    #[staticmethod]
    #[pyo3(signature = (*, dtype, binary, norm, use_idf=false, smooth_idf=false, sublinear_tf=false))]
    #[allow(clippy::fn_params_excessive_bools)]
    fn sklearn(
        dtype: &Object<'_>,
        binary: bool,
        norm: Option<&str>,
        use_idf: bool,
        smooth_idf: bool,
        sublinear_tf: bool,
    ) -> PyResult<Self> {
        let idf = use_idf.then_some(sklearn_idf(smooth_idf));
        let norm = parse_norm(norm)?;
        Self::of(
            Scheme::Sklearn { is_binary: binary, is_sublinear: sublinear_tf, idf, norm },
            dtype,
        )
    }

    #[staticmethod]
    #[pyo3(signature = (*, dtype, tf, tf_base, idf, idf_base, norm))]
    fn textbook(
        dtype: &Object<'_>,
        tf: &str,
        tf_base: f64,
        idf: Option<Object<'_>>,
        idf_base: f64,
        norm: Option<&str>,
    ) -> PyResult<Self> {
        let idf = match idf {
            None => IdfSource::Ones,
            Some(function) if function.is_callable() => IdfSource::Function(function.unbind()),
            Some(name) => {
                IdfSource::Formula { formula: parse_idf(name.extract()?)?, base: idf_base }
            }
        };
        Self::of(
            Scheme::Textbook { tf: parse_tf(tf, tf_base)?, idf, norm: parse_norm(norm)? },
            dtype,
        )
    }

    #[staticmethod]
    #[pyo3(signature = (*, dtype, k1, b, variant))]
    fn bm25(dtype: &Object<'_>, k1: f64, b: f64, variant: &str) -> PyResult<Self> {
        let variant = match variant {
            "lucene" => Bm25Variant::Lucene,
            "robertson" => Bm25Variant::Robertson,
            "atire" => Bm25Variant::Atire,
            other => return Err(unknown("variant", other)),
        };
        Self::of(Scheme::Bm25 { k1, b, variant }, dtype)
    }

    /// The counts that this scheme weights.
    pub fn as_counts(&self, py: Python<'_>) -> Self {
        let scheme = Scheme::Counts { is_binary: self.is_binary(py) };
        Self { scheme, dtype: self.dtype.clone_ref(py) }
    }

    #[getter]
    pub fn is_counts(&self) -> bool {
        matches!(self.scheme, Scheme::Counts { .. })
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        match &self.scheme {
            Scheme::Textbook { idf: IdfSource::Function(function), .. } => visit.call(function),
            _ => Ok(()),
        }
    }
}

impl PyWeighting {
    fn of(scheme: Scheme, dtype: &Object<'_>) -> PyResult<Self> {
        Ok(Self { scheme, dtype: checked_dtype(dtype)?.unbind() })
    }

    pub fn is_binary(&self, py: Python<'_>) -> bool {
        match self.scheme {
            Scheme::Counts { is_binary } | Scheme::Sklearn { is_binary, .. } => {
                is_binary || self.dtype.bind(py).kind() == b'b'
            }
            Scheme::Textbook { .. } | Scheme::Bm25 { .. } => false,
        }
    }

    /// Whether it belongs to a drop-in, which must give scikit-learn's result in every detail.
    pub fn is_sklearns(&self) -> bool {
        matches!(self.scheme, Scheme::Counts { .. } | Scheme::Sklearn { .. })
    }

    pub fn norm(&self) -> Norm {
        match self.scheme {
            Scheme::Sklearn { norm, .. } | Scheme::Textbook { norm, .. } => norm,
            Scheme::Counts { .. } | Scheme::Bm25 { .. } => Norm::None,
        }
    }

    /// The engine's weighting, for a corpus with these statistics.
    pub fn engine(&self, py: Python<'_>, stats: &CorpusStats) -> PyResult<Weighting> {
        let dtype = self.dtype.bind(py);
        let tf = match self.scheme {
            _ if self.is_binary(py) => TfFormula::Binary,
            Scheme::Sklearn { is_sublinear: true, .. } => TfFormula::Log(logarithms::to_base(E)),
            Scheme::Counts { .. } | Scheme::Sklearn { .. } => TfFormula::Count,
            Scheme::Textbook { tf, .. } => tf,
            Scheme::Bm25 { k1, b, variant } => {
                TfFormula::Bm25(variant.at(k1, b, stats.mean_length()?))
            }
        };
        let is_integer = self.is_counts() && !is_float(dtype);
        Ok(Weighting::new(WeightingOptions {
            tf,
            norm: self.norm(),
            dtype: if is_integer { Dtype::Int64 } else { precision(dtype)? },
            drop_zeros: !self.is_sklearns(),
            count_limit: count_limit(dtype),
        })?)
    }
}

pub fn sklearn_idf(is_smooth: bool) -> IdfFormula {
    if is_smooth { IdfFormula::Smooth } else { IdfFormula::Unsmoothed }
}

fn parse_tf(name: &str, base: f64) -> PyResult<TfFormula> {
    let log = logarithms::to_base(base);
    Ok(match name {
        "count" => TfFormula::Count,
        "binary" => TfFormula::Binary,
        "relative" => TfFormula::Relative,
        "augmented" => TfFormula::Augmented,
        "log" => TfFormula::Log(log),
        "log1p" => TfFormula::Log1p(log),
        "log_average" => TfFormula::LogAverage(log),
        other => return Err(unknown("tf", other)),
    })
}

fn parse_idf(name: &str) -> PyResult<IdfFormula> {
    Ok(match name {
        "smooth" => IdfFormula::Smooth,
        "unsmoothed" => IdfFormula::Unsmoothed,
        "plain" => IdfFormula::Plain,
        "shifted" => IdfFormula::Shifted,
        "probabilistic" => IdfFormula::Probabilistic,
        other => return Err(unknown("idf", other)),
    })
}

pub fn parse_norm(name: Option<&str>) -> PyResult<Norm> {
    match name {
        None => Ok(Norm::None),
        Some("l1") => Ok(Norm::L1),
        Some("l2") => Ok(Norm::L2),
        Some(other) => Err(unknown("norm", other)),
    }
}

fn unknown(what: &str, name: &str) -> PyErr {
    PyValueError::new_err(format!("unknown {what} '{name:.80}'"))
}
