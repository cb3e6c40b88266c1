//! The two ways in which a term finds its column.

use std::sync::{Arc, Mutex};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::strings;
use crate::count::Hasher;
use crate::job::{SLICE, lock};
use crate::terms::{Term, TermTable, Terms, packed};

pub type Packed<'py> = (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<u32>>);

#[pyclass(frozen, module = "rapidtfidf._core")]
pub struct Vocabulary {
    /// Has no hash slots until a transform needs them. It is locked only under the GIL, and never
    /// while Python runs, so no thread waits for it and no fork inherits it locked.
    table: Mutex<Arc<TermTable>>,
}

impl Vocabulary {
    pub fn of(terms: Terms) -> Self {
        Self { table: Mutex::new(Arc::new(TermTable::unindexed(terms))) }
    }

    pub fn indexed(&self, _gil: Python<'_>) -> PyResult<Arc<TermTable>> {
        let mut table = lock(&self.table);
        if !table.is_indexed() {
            Arc::make_mut(&mut table).reserve(0)?;
        }
        Ok(table.clone())
    }
}

#[pymethods]
impl Vocabulary {
    #[new]
    fn new(terms: &Bound<'_, PyAny>, encode: &Bound<'_, PyAny>) -> PyResult<Self> {
        match table_of(terms, encode)? {
            (table, given) if given == table.terms().len() => {
                Ok(Self { table: Mutex::new(Arc::new(table)) })
            }
            _ => Err(PyValueError::new_err("Duplicate term in the vocabulary")),
        }
    }

    fn __len__(&self) -> usize {
        lock(&self.table).terms().len()
    }

    #[staticmethod]
    #[allow(clippy::needless_pass_by_value)]
    fn unpack(
        text: PyReadonlyArray1<'_, u8>,
        lengths: PyReadonlyArray1<'_, u32>,
    ) -> PyResult<Self> {
        let table = packed::unpack(text.as_slice()?, lengths.as_slice()?)?;
        Ok(Self { table: Mutex::new(Arc::new(table)) })
    }

    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Packed<'py>> {
        let (text, lengths) = packed::pack(lock(&self.table).terms())?;
        Ok((text.into_pyarray(py), lengths.into_pyarray(py)))
    }

    fn terms<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<Py<PyAny>>>> {
        let table = lock(&self.table).clone();
        let mut terms = Vec::new();
        terms.try_reserve_exact(table.terms().len()).map_err(crate::error::Error::from)?;
        for term in table.terms().iter() {
            terms.push(strings::term_to_python(py, term)?.unbind());
            if terms.len() % SLICE == 0 {
                py.check_signals()?;
            }
        }
        Ok(terms.into_pyarray(py))
    }
}

/// The distinct terms of an iterable, and how many it gave.
pub fn table_of(
    terms: &Bound<'_, PyAny>,
    encode: &Bound<'_, PyAny>,
) -> PyResult<(TermTable, usize)> {
    let (mut table, mut given, mut bytes) = (TermTable::default(), 0, Vec::new());
    table.reserve(terms.len().unwrap_or(0))?;
    for term in terms.try_iter()? {
        bytes.clear();
        strings::append_term(&term?, encode, &mut bytes)?;
        table.intern(Term::new(&bytes))?;
        given += 1;
    }
    Ok((table, given))
}

#[pyclass(frozen, name = "Hasher", module = "rapidtfidf._core")]
pub struct PyHasher(pub Hasher);

#[pymethods]
impl PyHasher {
    #[new]
    fn new(n_features: u32, alternate_sign: bool) -> PyResult<Self> {
        Ok(Self(Hasher::new(n_features, alternate_sign)?))
    }
}
