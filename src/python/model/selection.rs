//! Chooses the columns from the counted terms, as `_model/model.py`'s `Selection` says.

use numpy::{IntoPyArray, PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyFloat, PyInt, PyRange};

use super::counts::PyCounts;
use super::weighting::checked_dtype;
use crate::python::input::arrays;
use crate::python::runtime::callbacks;
use crate::runtime::memory;
use crate::vocabulary::VocabularyBuilder;

type Object<'py> = Bound<'py, PyAny>;

/// Its numbers stay Python's, whose arithmetic decides where a limit falls.
#[derive(FromPyObject)]
pub struct Selection<'py> {
    min_df: Object<'py>,
    max_df: Object<'py>,
    max_features: Option<Object<'py>>,
    order: String,
    sklearn_ties: Option<Object<'py>>,
}

impl Selection<'_> {
    pub fn apply(&self, counts: &mut PyCounts) -> PyResult<()> {
        let py = self.min_df.py();
        let kept = self.prune(counts)?;
        if !counts.are_text(py) {
            sort_as_python_does(py, counts, kept)?;
        }
        if let Some(limit) = &self.max_features
            && limit.lt(kept)?
        {
            let limit = limit.call_method0("__int__")?.extract()?;
            match &self.sklearn_ties {
                Some(counting) => keep_most_frequent_like_sklearn(counts, limit, counting)?,
                None => counts.change(py, |choice, job| choice.keep_most_frequent(limit, job))?,
            }
        }
        match &self.order[..] {
            "first_seen" => counts.change(py, VocabularyBuilder::order_by_first_seen),
            "frequency" => counts.change(py, VocabularyBuilder::order_by_frequency),
            _ => Ok(()),
        }
    }

    /// Chooses the terms within the limits of df, sorted. Returns how many there are.
    fn prune(&self, counts: &mut PyCounts) -> PyResult<usize> {
        let (py, documents) = (self.min_df.py(), counts.n_documents);
        let refuse = |message: &str| Err(PyValueError::new_err(message.to_owned()));
        if documents == 0 {
            return refuse("empty vocabulary: there are no documents");
        }
        let (least, most) =
            (in_documents(&self.min_df, documents)?, in_documents(&self.max_df, documents)?);
        if most.lt(&least)? {
            let cause = if least.gt(documents)? {
                format!(": min_df is more than the {documents} documents")
            } else {
                String::new()
            };
            return refuse(&format!(
                "max_df corresponds to {most} documents, fewer than min_df's {least}{cause}"
            ));
        }
        let math = py.import("math")?;
        // A number too large for the machine is above any df.
        let whole =
            |how, limit| math.call_method1(how, (limit,)).map(|n| n.extract().unwrap_or(u64::MAX));
        let df = whole("ceil", least)?..=whole("floor", most)?;
        match counts.change(py, |choice, job| choice.prune(&df, job))? {
            0 => refuse("After pruning, no terms remain: lower min_df or raise max_df"),
            kept => Ok(kept),
        }
    }
}

/// An integer counts documents, and any other number is a share of them.
fn in_documents<'py>(limit: &Object<'py>, documents: usize) -> PyResult<Object<'py>> {
    if limit.is_exact_instance_of::<PyInt>() {
        return Ok(limit.clone());
    }
    if limit.is_exact_instance_of::<PyFloat>() {
        return limit.mul(documents);
    }
    let integral = limit.py().import("numbers")?.getattr("Integral")?;
    if callbacks::guarded(|| limit.is_instance(&integral))? {
        limit.call_method0("__int__")
    } else {
        limit.mul(documents)
    }
}

/// Only Python knows how terms that are not strings compare.
fn sort_as_python_does(py: Python<'_>, counts: &mut PyCounts, len: usize) -> PyResult<()> {
    let key = counts.chosen_terms(py)?.take(py, None)?.getattr("__getitem__")?;
    let (sorted, by) =
        (py.import("builtins")?.getattr("sorted")?, [("key", key)].into_py_dict(py)?);
    let positions = (PyRange::new(py, 0, len as isize)?,);
    let positions = arrays::required(&callbacks::guarded(|| sorted.call(positions, Some(&by)))?)?;
    let positions = positions.as_slice()?;
    counts.change(py, |choice, job| choice.select(positions, job))
}

/// Keeps the terms with the greatest totals, in their present order.
///
/// Ties fall as numpy's sort kernel for this CPU and dtype leaves them, so it must get the very
/// array that scikit-learn would give it.
fn keep_most_frequent_like_sklearn(
    counts: &mut PyCounts,
    limit: usize,
    counting: &Object<'_>,
) -> PyResult<()> {
    let (py, dtype) = (counting.py(), checked_dtype(&counting.getattr("dtype")?)?);
    let is_binary = counting.getattr("binary")?.is_truthy()? || dtype.kind() == b'b';
    let mut totals = counts.read(
        py,
        if is_binary { VocabularyBuilder::df_as_i64 } else { VocabularyBuilder::totals },
    )?;
    let is_large = totals.iter().any(|&total| total > 1 << 24);
    for total in &mut totals {
        *total = -*total;
    }

    let numpy = py.import("numpy")?;
    let summed = numpy.call_method1("empty", (0, dtype))?.call_method0("sum")?.getattr("dtype")?;
    let mut summed = summed.cast_into::<PyArrayDescr>()?;
    if is_large && matches!(summed.char(), b'f' | b'F') {
        summed = numpy::dtype::<f64>(py);
    }
    // Peak memory falls here, so no array outlives its use.
    let totals = callbacks::call(&numpy.getattr("asarray")?, (totals.into_pyarray(py), summed))?;
    let ranked = arrays::required(&callbacks::guarded(move || totals.call_method0("argsort"))?)?;
    let mut best = memory::copy(&ranked.as_slice()?[..limit])?;
    drop(ranked);
    counts.change(py, |choice, job| {
        job.sort_by_key(&mut best, |&at| at).and_then(|()| choice.select(&best, job))
    })
}
