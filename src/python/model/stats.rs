//! What a fit learns besides its terms, and how each weighting scheme computes that.

use std::f64::consts::E;

use numpy::{IntoPyArray, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::idf;
use super::weighting::{IdfSource, PyWeighting, Scheme};
use crate::python::input::arrays;
use crate::python::runtime::callbacks;
use crate::runtime::memory;

type Object<'py> = Bound<'py, PyAny>;

/// What a fit learns besides its terms. The drop-ins keep only the idf.
#[pyclass(frozen, get_all, module = "rapidtfidf._core")]
#[derive(Default)]
pub struct CorpusStats {
    pub idf: Option<Py<PyAny>>,
    df: Option<Py<PyAny>>,
    n_documents: Option<u64>,
    /// How many terms the documents had, with repeats and before pruning.
    length: Option<u64>,
}

#[pymethods]
impl CorpusStats {
    #[new]
    #[pyo3(signature = (idf=None, df=None, n_documents=None, length=None))]
    fn new(
        idf: Option<Py<PyAny>>,
        df: Option<Py<PyAny>>,
        n_documents: Option<u64>,
        length: Option<u64>,
    ) -> Self {
        Self { idf, df, n_documents, length }
    }
}

impl CorpusStats {
    /// `df` has a value for each column.
    pub fn compute(
        weighting: &Bound<'_, PyWeighting>,
        df: &[u32],
        n_documents: usize,
        length: u64,
    ) -> PyResult<Self> {
        let (py, idf) = (weighting.py(), idf_of(weighting, df, n_documents)?);
        let Some(idf) = idf else { return Ok(Self::default()) };
        if weighting.get().is_sklearns() {
            return Ok(Self { idf: Some(idf.unbind()), ..Self::default() });
        }
        zero_where_undefined(&idf, df)?;
        Ok(Self {
            idf: Some(idf.unbind()),
            df: Some(widened(py, df)?.unbind()),
            n_documents: Some(n_documents as u64),
            length: Some(length),
        })
    }

    pub fn mean_length(&self) -> PyResult<f64> {
        match (self.length, self.n_documents) {
            (Some(length), Some(documents @ 1..)) => Ok(length as f64 / documents as f64),
            _ => Err(PyValueError::new_err("BM25 needs the mean length of the fitted documents")),
        }
    }
}

/// The idf that a term of one document would have, or 0 if that is not finite.
pub fn rarest_idf(
    weighting: &Bound<'_, PyWeighting>,
    df: impl FnOnce() -> PyResult<Vec<u32>>,
    n_documents: usize,
) -> PyResult<f64> {
    // The user's function may look at every df, as for the greatest, so it gets them all.
    let needs_all =
        matches!(weighting.get().scheme, Scheme::Textbook { idf: IdfSource::Function(_), .. });
    let mut df = if needs_all { df()? } else { Vec::new() };
    df.push(1);
    let Some(idf) = idf_of(weighting, &df, n_documents)? else { return Ok(1.0) };
    let idf: f64 = idf.get_item(-1)?.extract()?;
    Ok(if idf.is_finite() { idf } else { 0.0 })
}

/// A new array of the idf for each df, if the scheme has an idf.
fn idf_of<'py>(
    weighting: &Bound<'py, PyWeighting>,
    df: &[u32],
    n_documents: usize,
) -> PyResult<Option<Object<'py>>> {
    let (py, PyWeighting { scheme, dtype }) = (weighting.py(), weighting.get());
    let dtype = dtype.bind(py);
    match scheme {
        Scheme::Counts { .. } | Scheme::Sklearn { idf: None, .. } => return Ok(None),
        &Scheme::Sklearn { idf: Some(formula), .. } => {
            idf::sklearn(formula, df, n_documents, dtype)
        }
        Scheme::Bm25 { variant, .. } => idf::compute(variant.idf(), df, n_documents, dtype, E),
        &Scheme::Textbook { idf: IdfSource::Formula { formula, base }, .. } => {
            idf::compute(formula, df, n_documents, dtype, base)
        }
        Scheme::Textbook { idf: IdfSource::Ones, .. } => {
            callbacks::call(&py.import("numpy")?.getattr("ones")?, (df.len(), dtype))
        }
        Scheme::Textbook { idf: IdfSource::Function(function), .. } => {
            call_idf_function(function.bind(py), df, n_documents, dtype)
        }
    }
    .map(Some)
}

/// A df of zero is ordinary under a fixed vocabulary, so numpy is told not to warn of it.
fn call_idf_function<'py>(
    function: &Object<'py>,
    df: &[u32],
    n_documents: usize,
    dtype: &Object<'py>,
) -> PyResult<Object<'py>> {
    let (py, numpy) = (function.py(), function.py().import("numpy")?);
    let ignored = ["divide", "invalid", "over"].map(|kind| (kind, "ignore")).into_py_dict(py)?;
    let quietly = |function: &Object<'py>| {
        callbacks::guarded(|| numpy.call_method("errstate", (), Some(&ignored))?.call1((function,)))
    };
    let values = callbacks::call(&quietly(function)?, (widened(py, df)?, n_documents))?;
    let idf = callbacks::call(&quietly(&numpy.getattr("array")?)?, (values, dtype))?;
    if idf.cast::<PyUntypedArray>()?.shape() != [df.len()] {
        return Err(PyValueError::new_err(format!(
            "idf must give one value for each of the {} terms, not shape {}",
            df.len(),
            idf.getattr("shape")?
        )));
    }
    Ok(idf)
}

/// A term that no document has gets 0 where its formula has no finite value.
fn zero_where_undefined(idf: &Object<'_>, df: &[u32]) -> PyResult<()> {
    let mut undefined = Vec::new();
    for (column, value) in arrays::required::<f64>(idf)?.as_slice()?.iter().enumerate() {
        if !value.is_finite() {
            memory::Grow::try_push(&mut undefined, column)?;
        }
    }
    match undefined.iter().map(|&column| df[column]).max() {
        None => Ok(()),
        Some(0) => idf.set_item(undefined.into_pyarray(idf.py()), 0),
        Some(df) => {
            Err(PyValueError::new_err(format!("idf is not finite for a term with df {df}")))
        }
    }
}

fn widened<'py>(py: Python<'py>, df: &[u32]) -> PyResult<Object<'py>> {
    Ok(memory::collect(df.iter().map(|&df| i64::from(df)))?.into_pyarray(py).into_any())
}
