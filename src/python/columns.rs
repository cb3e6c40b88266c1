//! The two ways in which a term finds its column.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{callbacks, calls, strings};
use crate::count::Hasher;
use crate::csr::given::COLUMN_OUT_OF_RANGE;
use crate::terms::{Term, TermTable, packed};

pub type Packed<'py> = (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<u32>>);

#[pyclass(frozen, module = "rapidtfidf._core")]
pub struct Vocabulary(pub Arc<TermTable>);

#[pymethods]
impl Vocabulary {
    #[new]
    fn new(terms: &Bound<'_, PyAny>, encode: &Bound<'_, PyAny>) -> PyResult<Self> {
        match table_of(terms, encode)? {
            (table, given) if given == table.terms().len() => Ok(Self(Arc::new(table))),
            _ => Err(PyValueError::new_err("Duplicate term in the vocabulary")),
        }
    }

    fn __len__(&self) -> usize {
        self.0.terms().len()
    }

    #[staticmethod]
    #[allow(clippy::needless_pass_by_value)]
    fn unpack(
        py: Python<'_>,
        text: PyReadonlyArray1<'_, u8>,
        lengths: PyReadonlyArray1<'_, u32>,
    ) -> PyResult<Self> {
        let (text, lengths) = (text.as_slice()?, lengths.as_slice()?);
        let table = calls::run_on(py, 1, text.len(), |job| packed::unpack(text, lengths, job))?;
        Ok(Self(Arc::new(table)))
    }

    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Packed<'py>> {
        let terms = self.0.terms();
        let (text, lengths) = calls::run_on(py, 1, terms.len(), |job| packed::pack(terms, job))?;
        Ok((text.into_pyarray(py), lengths.into_pyarray(py)))
    }

    #[pyo3(signature = (columns=None))]
    #[allow(clippy::needless_pass_by_value)]
    fn terms<'py>(
        &self,
        py: Python<'py>,
        columns: Option<PyReadonlyArray1<'py, i64>>,
    ) -> PyResult<Bound<'py, PyArray1<Py<PyAny>>>> {
        let (all, mut terms) = (self.0.terms(), Vec::new());
        let columns = columns.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        let len = columns.map_or(all.len(), <[i64]>::len);
        terms.try_reserve_exact(len).map_err(crate::error::Error::from)?;
        for at in 0..len {
            let column = columns.map_or(at, |columns| columns[at] as usize);
            if column >= all.len() {
                return Err(COLUMN_OUT_OF_RANGE.into());
            }
            terms.push(strings::term_to_python(py, all.get(column))?.unbind());
            callbacks::check_signals_at(py, at)?;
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
    table.reserve(callbacks::guarded(|| terms.len()).unwrap_or(0))?;
    for term in callbacks::iterate(terms)? {
        callbacks::check_signals_at(terms.py(), given)?;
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
