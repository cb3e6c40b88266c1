//! A vocabulary's terms, in column order.

use std::sync::{Arc, OnceLock};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyList, PySet, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};

use crate::matrix::borrowed::COLUMN_OUT_OF_RANGE;
use crate::python::input::non_string::{self, NonStringTerms};
use crate::python::input::{arrays, iterables, strings};
use crate::python::runtime::{callbacks, calls};
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::{LOOKAHEAD, prefetch};
use crate::terms::{Term, TermTable, packed};

pub type Packed<'py> = (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<u32>>);

/// Distinct terms in column order, which may be any hashable objects. Immutable.
#[pyclass(frozen, name = "Terms", module = "rapidtfidf._core")]
pub struct PyTerms {
    pub table: Arc<TermTable>,
    /// The number of each term that is not a string.
    pub non_strings: Py<PyDict>,
    fingerprint: OnceLock<[u64; 2]>,
}

#[pymethods]
impl PyTerms {
    #[new]
    pub fn new(terms: &Bound<'_, PyAny>) -> PyResult<Self> {
        let non_strings = PyDict::new(terms.py());
        match table_of(terms, &NonStringTerms::Add(non_strings.clone()))? {
            (table, given) if given == table.terms().len() => Ok(Self::of(table, non_strings)),
            _ => Err(PyValueError::new_err("Duplicate term in the vocabulary")),
        }
    }

    /// Checks and takes the `vocabulary` parameter.
    #[staticmethod]
    fn fixed(given: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = given.py();
        let mapping = py.import("collections.abc")?.getattr("Mapping")?;
        let terms = if callbacks::guarded(|| given.is_instance(&mapping))? {
            Self::in_column_order(given)?
        } else if given.is_instance_of::<PySet>() || given.is_instance_of::<PyFrozenSet>() {
            Self::new(&callbacks::call(
                &py.import("builtins")?.getattr("sorted")?,
                (iterables::list_of_terms(given)?,),
            )?)?
        } else {
            Self::new(given)?
        };
        if terms.table.terms().is_empty() {
            return Err(PyValueError::new_err(
                "empty vocabulary: the vocabulary parameter has no terms",
            ));
        }
        Ok(terms)
    }

    #[staticmethod]
    fn in_column_order(columns: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (py, len) = (columns.py(), columns.len()?);
        let by_column = PyDict::new(py);
        for (nth, item) in callbacks::iterate(&columns.call_method0("items")?)?.enumerate() {
            let (term, column): (Bound<'_, PyAny>, Bound<'_, PyAny>) = item?.extract()?;
            by_column.set_item(column, term)?;
            callbacks::check_signals_at(py, nth)?;
        }
        if by_column.len() != len {
            return Err(PyValueError::new_err(
                "The vocabulary has repeated indices: each term needs its own column",
            ));
        }
        let terms = PyList::empty(py);
        for column in 0..len {
            terms.append(by_column.get_item(column)?.ok_or_else(|| {
                PyValueError::new_err(format!(
                    "The vocabulary doesn't contain index {column}: its {len} terms must fill the \
                     columns from 0"
                ))
            })?)?;
        }
        Self::new(&terms)
    }

    /// Puts each term's column into the dict, past any `__setitem__` of its own. `order` lists the
    /// columns, if they are not to come in their own order.
    #[pyo3(signature = (columns, order=None))]
    fn fill(&self, columns: &Bound<'_, PyDict>, order: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        self.for_each_term(columns.py(), order, |column, term| columns.set_item(term, column))
    }

    /// Takes back what `pack` gave. Anything else is a `ValueError`.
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

    /// Returns the terms end to end, in UTF-8 that may have surrogates, and their sizes.
    pub fn pack<'py>(&self, py: Python<'py>) -> PyResult<Packed<'py>> {
        let terms = self.table.terms();
        let (text, lengths) = calls::run_on(py, 1, terms.len(), |job| packed::pack(terms, job))?;
        Ok((text.into_pyarray(py), lengths.into_pyarray(py)))
    }

    #[getter]
    pub fn are_text(&self, py: Python<'_>) -> bool {
        self.non_strings.bind(py).is_empty()
    }

    /// Only Python knows what it calls upper case beyond ASCII.
    fn have_upper_case(&self, py: Python<'_>) -> PyResult<bool> {
        let has_any = |bytes: &[u8]| {
            if bytes.is_ascii() || non_string::is_non_string(bytes) {
                return Ok(bytes.iter().any(u8::is_ascii_uppercase));
            }
            let text = strings::to_str(py, bytes)?;
            if text.call_method0("islower")?.is_truthy()? {
                return Ok(false);
            }
            for character in text.try_iter()? {
                if character?.call_method0("isupper")?.is_truthy()? {
                    return Ok(true);
                }
            }
            Ok::<_, PyErr>(false)
        };
        for (nth, term) in self.table.terms().iter().enumerate() {
            callbacks::check_signals_at(py, nth)?;
            if term.with_bytes(has_any)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes a new array of the terms of these columns, or of all.
    #[pyo3(signature = (columns=None))]
    pub fn take<'py>(
        &self,
        py: Python<'py>,
        columns: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<Py<PyAny>>>> {
        let mut terms = Vec::new();
        self.for_each_term(py, columns, |_, term| Ok(terms.try_push(term.unbind())?))?;
        Ok(terms.into_pyarray(py))
    }

    fn __len__(&self) -> usize {
        self.table.terms().len()
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok(self.fingerprint() == other.fingerprint()
            && self.non_strings.bind(py).eq(&other.non_strings)?)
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
        visit.call(&self.non_strings)
    }
}

impl PyTerms {
    pub fn of(table: TermTable, non_strings: Bound<'_, PyDict>) -> Self {
        Self {
            table: table.into(),
            non_strings: non_strings.unbind(),
            fingerprint: OnceLock::new(),
        }
    }

    /// Gives `visit` each of these columns, or of all, with its term.
    fn for_each_term<'py>(
        &self,
        py: Python<'py>,
        columns: Option<&Bound<'py, PyAny>>,
        mut visit: impl FnMut(usize, Bound<'py, PyAny>) -> PyResult<()>,
    ) -> PyResult<()> {
        let (all, originals) = (self.table.terms(), self.non_strings.bind(py).keys());
        let columns = columns.map(arrays::required::<i64>).transpose()?;
        let columns = columns.as_ref().map(|columns| columns.as_slice()).transpose()?;
        for at in 0..columns.map_or(all.len(), <[i64]>::len) {
            if let Some(&later) = columns.and_then(|columns| columns.get(at + LOOKAHEAD)) {
                prefetch(all.keys(), later as usize);
            }
            let column = columns.map_or(at, |columns| columns[at] as usize);
            if column >= all.len() {
                return Err(COLUMN_OUT_OF_RANGE.into());
            }
            visit(column, non_string::restore(py, all.get(column), &originals)?)?;
            callbacks::check_signals_at(py, at)?;
        }
        Ok(())
    }

    /// It is made once, so that a merge need not compare whole vocabularies.
    pub fn fingerprint(&self) -> [u64; 2] {
        *self.fingerprint.get_or_init(|| self.table.terms().fingerprint())
    }

    pub fn non_string_lookup<'py>(&self, py: Python<'py>) -> NonStringTerms<'py> {
        NonStringTerms::Find(self.non_strings.bind(py).clone())
    }
}

/// The distinct terms of an iterable, and how many it gave.
pub fn table_of(
    terms: &Bound<'_, PyAny>,
    non_strings: &NonStringTerms<'_>,
) -> PyResult<(TermTable, usize)> {
    let (mut table, mut given, mut bytes) = (TermTable::default(), 0, Vec::new());
    table.reserve(callbacks::guarded(|| terms.len()).unwrap_or(0))?;
    for term in iterables::terms(terms)? {
        callbacks::check_signals_at(terms.py(), given)?;
        bytes.clear();
        non_strings.append(&term?, &mut bytes)?;
        table.intern(Term::new(&bytes))?;
        given += 1;
    }
    Ok((table, given))
}
