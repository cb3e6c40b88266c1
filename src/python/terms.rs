//! A vocabulary's terms, in column order.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};

use super::foreign::{self, Foreign};
use super::{arrays, callbacks, calls};
use crate::matrix::given::COLUMN_OUT_OF_RANGE;
use crate::runtime::error::Error;
use crate::terms::{Term, TermTable, packed};

pub type Packed<'py> = (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<u32>>);

#[pyclass(frozen, name = "Terms", module = "rapidtfidf._core")]
pub struct PyTerms {
    pub table: Arc<TermTable>,
    /// The number of each term that is not a string.
    pub foreign: Py<PyDict>,
}

#[pymethods]
impl PyTerms {
    #[new]
    pub fn new(terms: &Bound<'_, PyAny>) -> PyResult<Self> {
        let foreign = PyDict::new(terms.py());
        match table_of(terms, &Foreign::Add(foreign.clone()))? {
            (table, given) if given == table.terms().len() => Ok(Self::of(table, foreign)),
            _ => Err(PyValueError::new_err("Duplicate term in the vocabulary")),
        }
    }

    #[classmethod]
    pub fn unpack(
        class: &Bound<'_, PyType>,
        text: &Bound<'_, PyAny>,
        lengths: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let (py, text, lengths) = (class.py(), arrays::required(text)?, arrays::required(lengths)?);
        let (text, lengths) = (text.as_slice()?, lengths.as_slice()?);
        let table = calls::run_on(py, 1, text.len(), |job| packed::unpack(text, lengths, job))?;
        Ok(Self::of(table, PyDict::new(py)))
    }

    pub fn pack<'py>(&self, py: Python<'py>) -> PyResult<Packed<'py>> {
        let terms = self.table.terms();
        let (text, lengths) = calls::run_on(py, 1, terms.len(), |job| packed::pack(terms, job))?;
        Ok((text.into_pyarray(py), lengths.into_pyarray(py)))
    }

    #[getter]
    pub fn are_text(&self, py: Python<'_>) -> bool {
        self.foreign.bind(py).is_empty()
    }

    #[pyo3(signature = (columns=None))]
    pub fn take<'py>(
        &self,
        py: Python<'py>,
        columns: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<Py<PyAny>>>> {
        let (all, originals, mut terms) =
            (self.table.terms(), self.foreign.bind(py).keys(), Vec::new());
        let columns = columns.map(arrays::required::<i64>).transpose()?;
        let columns = columns.as_ref().map(|columns| columns.as_slice()).transpose()?;
        let len = columns.map_or(all.len(), <[i64]>::len);
        terms.try_reserve_exact(len).map_err(Error::from)?;
        for at in 0..len {
            let column = columns.map_or(at, |columns| columns[at] as usize);
            if column >= all.len() {
                return Err(COLUMN_OUT_OF_RANGE.into());
            }
            terms.push(foreign::restore(py, all.get(column), &originals)?.unbind());
            callbacks::check_signals_at(py, at)?;
        }
        Ok(terms.into_pyarray(py))
    }

    fn __len__(&self) -> usize {
        self.table.terms().len()
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        let (ours, theirs) = (&self.table, &other.table);
        let is_alike = Arc::ptr_eq(ours, theirs) || ours.terms().iter().eq(theirs.terms().iter());
        Ok(is_alike && self.foreign.bind(py).eq(&other.foreign)?)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let (py, terms, class) = (this.py(), this.get(), this.get_type());
        if terms.are_text(py) {
            (class.getattr("unpack")?, terms.pack(py)?).into_pyobject(py)
        } else {
            (class, (terms.take(py, None)?,)).into_pyobject(py)
        }
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.foreign)
    }
}

impl PyTerms {
    pub fn of(table: TermTable, foreign: Bound<'_, PyDict>) -> Self {
        Self { table: table.into(), foreign: foreign.unbind() }
    }

    pub fn finder<'py>(&self, py: Python<'py>) -> Foreign<'py> {
        Foreign::Find(self.foreign.bind(py).clone())
    }
}

/// The distinct terms of an iterable, and how many it gave.
pub fn table_of(terms: &Bound<'_, PyAny>, foreign: &Foreign<'_>) -> PyResult<(TermTable, usize)> {
    let (mut table, mut given, mut bytes) = (TermTable::default(), 0, Vec::new());
    table.reserve(callbacks::guarded(|| terms.len()).unwrap_or(0))?;
    for term in callbacks::iterate(terms)? {
        callbacks::check_signals_at(terms.py(), given)?;
        bytes.clear();
        foreign.append(&term?, &mut bytes)?;
        table.intern(Term::new(&bytes))?;
        given += 1;
    }
    Ok((table, given))
}
