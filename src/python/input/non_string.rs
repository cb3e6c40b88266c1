//! Encodes terms that are not strings, which a user's analyzer may yield, as bytes for the engine.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString};

use super::strings;
use crate::python::runtime::callbacks;
use crate::runtime::memory::Grow;
use crate::terms::Term;
use crate::text::document::NON_STRING;

/// How to handle a term that is not a string.
#[derive(Clone)]
pub enum NonStringTerms<'py> {
    /// It gets a number in this dict, if it has none.
    Add(Bound<'py, PyDict>),
    /// It matches nothing unless it has a number in this dict.
    Find(Bound<'py, PyDict>),
    /// It must be bytes, to be hashed as they are.
    Hash,
    /// It is a `TypeError`, with this reason.
    Refuse(&'static str),
}

impl NonStringTerms<'_> {
    /// Appends a term of any type.
    #[inline]
    pub fn append(&self, term: &Bound<'_, PyAny>, out: &mut Vec<u8>) -> PyResult<()> {
        match term.cast::<PyString>() {
            Ok(string) => Ok(strings::borrow(string)?.encode(out)?),
            // To hash or compare the term is to run the user's code.
            Err(_) => callbacks::guarded(|| self.append_non_string(term, out)),
        }
    }

    pub fn type_error(reason: &str, term: &Bound<'_, PyAny>) -> PyErr {
        match term.get_type().name() {
            Ok(kind) => PyTypeError::new_err(format!("{reason}, but one is {kind}")),
            Err(error) => error,
        }
    }

    fn append_non_string(&self, term: &Bound<'_, PyAny>, out: &mut Vec<u8>) -> PyResult<()> {
        out.try_push(NON_STRING)?;
        let number = match self {
            Self::Add(numbers) => Some(numbers.call_method1("setdefault", (term, numbers.len()))?),
            Self::Find(numbers) => numbers.get_item(term)?,
            Self::Hash => match term.cast::<PyBytes>() {
                Ok(bytes) => return Ok(out.try_append(bytes.as_bytes())?),
                Err(_) => {
                    return Err(Self::type_error("terms are hashed only if str or bytes", term));
                }
            },
            Self::Refuse(reason) => return Err(Self::type_error(reason, term)),
        };
        if let Some(number) = number {
            out.try_append(number.extract::<usize>()?.to_string().as_bytes())?;
        }
        Ok(())
    }
}

pub fn is_non_string(term: &[u8]) -> bool {
    term.first() == Some(&NON_STRING)
}

/// The term as Python has it. `originals` are the keys of the dict that numbered the non-string
/// terms.
pub fn restore<'py>(
    py: Python<'py>,
    term: Term<'_>,
    originals: &Bound<'py, PyList>,
) -> PyResult<Bound<'py, PyAny>> {
    term.with_bytes(|bytes| match bytes {
        [NON_STRING, digits @ ..] => {
            originals.get_item(digits.iter().fold(0, |n, digit| 10 * n + usize::from(digit - b'0')))
        }
        _ => strings::to_str(py, bytes),
    })
}
