//! Selects which of the counted terms become columns, and in what order.

use std::fmt;

use numpy::{IntoPyArray, PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::{PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyFloat, PyInt, PyRange};

use super::counts::CountedCorpus;
use super::terms::PyTerms;
use super::weighting::PyWeighting;
use crate::count::FitOutputs;
use crate::python::input::arrays;
use crate::python::runtime::callbacks;
use crate::runtime::memory;
use crate::vocabulary::VocabularyBuilder;

type Object<'py> = Bound<'py, PyAny>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Sorted,
    FirstSeen,
    Frequency,
}

/// A value of `min_df` or `max_df`.
enum DfLimit {
    Count(u64),
    Share(f64),
    /// A share such as a `Fraction` or a float32, whose own arithmetic decides where the limit falls.
    OtherShare(Py<PyAny>),
}

/// A limit as a number of documents, which need not be whole.
struct Documents {
    floor: u64,
    ceiling: u64,
    rounded: f64,
}

/// Which of the counted terms become columns, and in what order.
#[pyclass(frozen, module = "rapidtfidf._core")]
pub struct Selection {
    min_df: DfLimit,
    max_df: DfLimit,
    max_features: Option<usize>,
    order: Order,
}

#[pymethods]
impl Selection {
    #[new]
    #[pyo3(signature = (*, min_df, max_df, max_features, order="sorted"))]
    fn new(
        min_df: &Object<'_>,
        max_df: &Object<'_>,
        max_features: Option<&Object<'_>>,
        order: &str,
    ) -> PyResult<Self> {
        Ok(Self {
            min_df: DfLimit::parse(min_df)?,
            max_df: DfLimit::parse(max_df)?,
            max_features: max_features.map(saturated).transpose()?.map(|limit| limit as usize),
            order: match order {
                "first_seen" => Order::FirstSeen,
                "frequency" => Order::Frequency,
                _ => Order::Sorted,
            },
        })
    }

    /// Whether some corpus would lose a term.
    #[getter]
    pub fn can_prune(&self, py: Python<'_>) -> PyResult<bool> {
        let keeps_rare = match self.min_df {
            DfLimit::Count(count) => count <= 1,
            _ => self.min_df.among(py, 1)?.ceiling == 0,
        };
        let keeps_common = !self.max_df.is_count() && self.max_df.among(py, 1)?.floor >= 1;
        Ok(!(keeps_rare && keeps_common && self.max_features.is_none()))
    }

    /// Whether counting must record the order in which terms first come.
    #[getter]
    pub fn keeps_order(&self) -> bool {
        self.order == Order::FirstSeen
    }
}

impl Selection {
    pub fn is_sorted(&self) -> bool {
        self.order == Order::Sorted
    }

    /// What counting must keep for this selection.
    pub fn needs(&self, rows: bool) -> FitOutputs {
        let totals = self.order == Order::Frequency || self.max_features.is_some();
        FitOutputs { rows, order: self.keeps_order(), totals }
    }

    /// Refuses limits that no corpus could satisfy.
    pub fn check_satisfiable(&self, py: Python<'_>) -> PyResult<()> {
        let (least, most) = (self.min_df.among(py, 1)?, self.max_df.among(py, 1)?);
        if self.min_df.is_count() == self.max_df.is_count() && most.rounded < least.rounded {
            return Err(refusal(
                py,
                format!("max_df corresponds to {most}, less than min_df's {least}"),
            ));
        }
        Ok(())
    }

    /// The greatest df that is kept, if a term of one document would be kept too.
    pub fn max_df_if_rarest_is_kept(
        &self,
        py: Python<'_>,
        documents: usize,
    ) -> PyResult<Option<u64>> {
        let (least, most) = (self.min_df.among(py, documents)?, self.max_df.among(py, documents)?);
        let is_kept = self.max_features.is_none() && (least.ceiling..=most.floor).contains(&1);
        Ok(is_kept.then_some(most.floor))
    }

    /// Selects the vocabulary. Raises `ValueError` if it is empty.
    pub fn apply(
        &self,
        counts: &mut CountedCorpus<'_>,
        weighting: &PyWeighting,
    ) -> PyResult<PyTerms> {
        let kept = self.prune(counts)?;
        if !counts.are_text() {
            sort_as_python_does(counts, kept)?;
        }
        match self.max_features.filter(|&limit| limit < kept) {
            Some(limit) if weighting.is_sklearns() => {
                keep_most_frequent_like_sklearn(counts, limit, weighting)?;
            }
            Some(limit) => counts.change(|terms, job| terms.keep_most_frequent(limit, job))?,
            None => {}
        }
        match self.order {
            Order::FirstSeen => counts.change(VocabularyBuilder::order_by_first_seen)?,
            Order::Frequency => counts.change(VocabularyBuilder::order_by_frequency)?,
            Order::Sorted => {}
        }
        let terms = counts.selected_terms()?;
        if counts.are_text() {
            return Ok(terms);
        }
        // Numbered afresh, terms that are not strings keep no trace of those that were pruned.
        PyTerms::new(terms.take(counts.py(), None)?.as_any())
    }

    /// Raises `OverflowError` if `max_features` has compared totals that float32 cannot hold.
    pub fn check_totals_are_exact(
        &self,
        counts: &CountedCorpus<'_>,
        weighting: &PyWeighting,
    ) -> PyResult<()> {
        let is_single = matches!(weighting.dtype.bind(counts.py()).char(), b'f' | b'F');
        if is_single
            && self.max_features.is_some()
            && exceed_float32(&counts.read(VocabularyBuilder::totals)?)
        {
            return Err(PyOverflowError::new_err("a term's total is too large for float32"));
        }
        Ok(())
    }

    /// Selects the terms within the limits of df, sorted. Returns how many there are.
    fn prune(&self, counts: &mut CountedCorpus<'_>) -> PyResult<usize> {
        let (py, documents) = (counts.py(), counts.n_documents);
        if documents == 0 {
            return Err(PyValueError::new_err("empty vocabulary: there are no documents"));
        }
        let (least, most) = (self.min_df.among(py, documents)?, self.max_df.among(py, documents)?);
        if most.rounded < least.rounded {
            let cause = if least.ceiling > documents as u64 {
                format!(": min_df is more than the {documents} documents")
            } else {
                String::new()
            };
            let message =
                format!("max_df corresponds to {most} documents, fewer than min_df's {least}");
            return Err(refusal(py, message + &cause));
        }
        match counts.change(|terms, job| terms.prune(&(least.ceiling..=most.floor), job))? {
            0 => Err(refusal(
                py,
                "After pruning, no terms remain: lower min_df or raise max_df".into(),
            )),
            kept => Ok(kept),
        }
    }
}

impl DfLimit {
    /// An integer counts documents, and any other number is a share of them.
    fn parse(limit: &Object<'_>) -> PyResult<Self> {
        if limit.is_exact_instance_of::<PyFloat>() {
            return Ok(Self::Share(limit.extract()?));
        }
        let is_integral = || limit.is_instance(&limit.py().import("numbers")?.getattr("Integral")?);
        if limit.is_instance_of::<PyInt>() || callbacks::guarded(is_integral)? {
            return Ok(Self::Count(saturated(limit)?));
        }
        Ok(Self::OtherShare(limit.clone().unbind()))
    }

    fn is_count(&self) -> bool {
        matches!(self, Self::Count(_))
    }

    fn among(&self, py: Python<'_>, documents: usize) -> PyResult<Documents> {
        Ok(match self {
            &Self::Count(count) => {
                Documents { floor: count, ceiling: count, rounded: count as f64 }
            }
            Self::Share(share) => {
                let rounded = share * documents as f64;
                Documents { floor: rounded as u64, ceiling: rounded.ceil() as u64, rounded }
            }
            Self::OtherShare(share) => callbacks::guarded(|| {
                let exact = share.bind(py).mul(documents)?;
                let rounded: f64 = exact.extract()?;
                // Rounding can have carried it up to a whole number.
                let floor = (rounded as u64).saturating_sub(exact.lt(rounded as u64)?.into());
                let ceiling = floor.saturating_add(exact.gt(floor)?.into());
                Ok::<_, PyErr>(Documents { floor, ceiling, rounded })
            })?,
        })
    }
}

impl fmt::Display for Documents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rounded.fmt(f)
    }
}

/// An integer that is too large for the machine is above any count.
fn saturated(integer: &Object<'_>) -> PyResult<u64> {
    let integer = callbacks::guarded(|| integer.call_method0("__int__"))?;
    Ok(if integer.lt(0)? { 0 } else { integer.extract().unwrap_or(u64::MAX) })
}

/// An error that names both limits, as `naming` in `_errors.py` would make it.
fn refusal(py: Python<'_>, message: String) -> PyErr {
    let error = PyValueError::new_err(message);
    let parameters = ["min_df", "max_df"].map(|name| (name, name)).into_py_dict(py);
    parameters.and_then(|names| error.value(py).setattr("parameters", names)).err().unwrap_or(error)
}

/// Only Python knows how terms that are not strings compare.
fn sort_as_python_does(counts: &mut CountedCorpus<'_>, len: usize) -> PyResult<()> {
    let py = counts.py();
    let key = counts.selected_terms()?.take(py, None)?.getattr("__getitem__")?;
    let (sorted, by) =
        (py.import("builtins")?.getattr("sorted")?, [("key", key)].into_py_dict(py)?);
    let positions = (PyRange::new(py, 0, len as isize)?,);
    let positions = arrays::required(&callbacks::guarded(|| sorted.call(positions, Some(&by)))?)?;
    let positions = positions.as_slice()?;
    counts.change(|terms, job| terms.select(positions, job))
}

fn exceed_float32(totals: &[i64]) -> bool {
    totals.iter().any(|&total| total > 1 << 24)
}

/// Keeps the terms with the greatest totals, in their present order.
///
/// Ties fall as numpy's sort kernel for this CPU and dtype leaves them, so it must get the very
/// array that scikit-learn would give it.
fn keep_most_frequent_like_sklearn(
    counts: &mut CountedCorpus<'_>,
    limit: usize,
    weighting: &PyWeighting,
) -> PyResult<()> {
    let py = counts.py();
    let mut totals = counts.read(if weighting.is_binary(py) {
        VocabularyBuilder::df_as_i64
    } else {
        VocabularyBuilder::totals
    })?;
    let is_large = exceed_float32(&totals);
    for total in &mut totals {
        *total = -*total;
    }

    let numpy = py.import("numpy")?;
    let summed = numpy.call_method1("empty", (0, &weighting.dtype))?.call_method0("sum")?;
    let mut summed = summed.getattr("dtype")?.cast_into::<PyArrayDescr>()?;
    if is_large && matches!(summed.char(), b'f' | b'F') {
        summed = numpy::dtype::<f64>(py);
    }
    // Peak memory falls here, so no array outlives its use.
    let totals = callbacks::call(&numpy.getattr("asarray")?, (totals.into_pyarray(py), summed))?;
    let ranked = arrays::required(&callbacks::guarded(move || totals.call_method0("argsort"))?)?;
    let mut best = memory::copy(&ranked.as_slice()?[..limit])?;
    drop(ranked);
    counts.change(|terms, job| {
        job.sort_by_key(&mut best, |&at| at).and_then(|()| terms.select(&best, job))
    })
}
