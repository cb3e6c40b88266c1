//! Counts on their way to a model. `_model/selection.py` says which steps are taken.

use std::f64::consts::E;

use numpy::{IntoPyArray, PyArray1, PyArrayDescr, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyRange};

use super::analyzer::PyAnalyzer;
use super::foreign::Foreign;
use super::terms::PyTerms;
use super::{arrays, callbacks, calls, documents, idf};
use crate::count::rows::CountedRows;
use crate::count::statistics::Extent;
use crate::count::{Counts, Fit, Keep};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::vocabulary::Choice;

type Integers<'py> = Bound<'py, PyArray1<i64>>;

#[pyclass(name = "Counts", module = "rapidtfidf._core")]
pub struct PyCounts {
    choice: Option<Choice>,
    /// The numbers that counting gave to terms that are not strings.
    foreign: Py<PyDict>,
    /// What counting came to, which bounds the work of each later step.
    work: usize,
    #[pyo3(get)]
    pub n_documents: usize,
    #[pyo3(get)]
    pub length: u64,
}

#[pymethods]
impl PyCounts {
    #[new]
    fn new(
        analyzer: &PyAnalyzer,
        documents: &Bound<'_, PyAny>,
        fixed: Option<Py<PyTerms>>,
        keep_rows: bool,
        keep_order: bool,
    ) -> PyResult<Self> {
        let (py, known) = (documents.py(), fixed.as_ref().map(Py::get));
        let numbers = PyDict::new(py);
        let foreign = known.map_or_else(|| Foreign::Add(numbers.clone()), |terms| terms.finder(py));
        let keep = Keep { rows: keep_rows, order: keep_order };
        let mut fit = Fit::new(&analyzer.engine, known.map(|terms| &*terms.table), keep);
        let work = documents::feed(analyzer, foreign, documents, |batch, job| fit.add(batch, job))?;
        let counts = calls::run(py, work, |job| fit.finish(job))?;
        Self::of(counts, fixed, numbers, work)
    }

    pub fn prune(&mut self, py: Python<'_>, min_df: u64, max_df: u64) -> PyResult<usize> {
        let kept = self.change(py, |choice, job| choice.prune(&(min_df..=max_df), job))?;
        if !self.foreign.bind(py).is_empty() {
            // Only Python knows how such terms compare.
            let key = self.chosen_terms(py)?.take(py, None)?.getattr("__getitem__")?;
            let (sorted, by) =
                (py.import("builtins")?.getattr("sorted")?, [("key", key)].into_py_dict(py)?);
            let positions = (PyRange::new(py, 0, kept as isize)?,);
            self.select(
                py,
                arrays::required(&callbacks::guarded(|| sorted.call(positions, Some(&by)))?)?,
            )?;
        }
        Ok(kept)
    }

    #[allow(clippy::needless_pass_by_value)]
    fn select(&mut self, py: Python<'_>, positions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        let positions = positions.as_slice()?;
        self.change(py, |choice, job| choice.select(positions, job))
    }

    fn keep_most_frequent(&mut self, py: Python<'_>, limit: usize) -> PyResult<()> {
        self.change(py, |choice, job| choice.keep_most_frequent(limit, job))
    }

    pub fn put_in_order(&mut self, py: Python<'_>, order: &str) -> PyResult<()> {
        match order {
            "first_seen" => self.change(py, Choice::order_by_first_place),
            "frequency" => self.change(py, Choice::order_by_falling_total),
            _ => Ok(()),
        }
    }

    fn df<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        Ok(self.read(py, |choice, job| job.gather(&choice.df(job)?, i64::from))?.into_pyarray(py))
    }

    pub fn totals<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        Ok(self.read(py, Choice::totals)?.into_pyarray(py))
    }

    #[pyo3(signature = (formula, dtype, base=E))]
    fn idf<'py>(
        &self,
        formula: &str,
        dtype: &Bound<'py, PyArrayDescr>,
        base: f64,
    ) -> PyResult<Bound<'py, PyAny>> {
        idf::work_out(formula, &self.read(dtype.py(), Choice::df)?, self.n_documents, dtype, base)
    }

    pub fn terms(&self, py: Python<'_>) -> PyResult<PyTerms> {
        let terms = self.chosen_terms(py)?;
        // Numbered afresh, foreign terms keep no trace of those that were pruned.
        if terms.are_text(py) { Ok(terms) } else { PyTerms::new(terms.take(py, None)?.as_any()) }
    }
}

impl PyCounts {
    pub fn of(
        counts: Counts,
        fixed: Option<Py<PyTerms>>,
        foreign: Bound<'_, PyDict>,
        work: usize,
    ) -> PyResult<Self> {
        let Extent { documents: n_documents, length } = counts.extent;
        let choice = if fixed.is_some() { Choice::fixed(counts)? } else { Choice::new(counts) };
        Ok(Self { choice: Some(choice), foreign: foreign.unbind(), work, n_documents, length })
    }

    /// The kept rows, over the chosen terms. This uses the counts up.
    pub fn take_rows(&mut self, py: Python<'_>) -> PyResult<CountedRows> {
        let choice = self.choice.take().ok_or_else(used_up)?;
        calls::run(py, self.work, |job| choice.into_rows(job))
    }

    pub fn read<R: Send>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&Choice, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let choice = self.choice.as_ref().ok_or_else(used_up)?;
        calls::run(py, self.work, |job| read(choice, job))
    }

    fn change<R: Send>(
        &mut self,
        py: Python<'_>,
        change: impl FnOnce(&mut Choice, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let choice = self.choice.as_mut().ok_or_else(used_up)?;
        calls::run(py, self.work, |job| change(choice, job))
    }

    fn chosen_terms(&self, py: Python<'_>) -> PyResult<PyTerms> {
        Ok(PyTerms::of(self.read(py, Choice::vocabulary)?, self.foreign.bind(py).clone()))
    }
}

fn used_up() -> PyErr {
    PyValueError::new_err("these counts have already been made into a matrix")
}
