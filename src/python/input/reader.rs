//! The stages of analysis that run in Python: decoding, missing values and the user's callables.

use pyo3::exceptions::PyUnicodeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyList, PyString};

use super::iterables;
use crate::python::runtime::{callbacks, calls};

type Object<'py> = Bound<'py, PyAny>;

/// How to handle a document that is `None` or NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// Missing documents are left to the steps, as in scikit-learn.
    Unchecked,
    Error,
    Empty,
}

/// Prepares each document for the engine, on the calling thread.
pub struct Reader {
    /// The stages that run in Python.
    pub steps: Vec<Py<PyAny>>,
    /// The arguments of `bytes.decode`, unless a step decodes.
    pub decoding: Option<(Py<PyAny>, Py<PyAny>)>,
    pub missing: Missing,
}

impl Reader {
    /// Passes a document through the Python stages.
    pub fn run_steps<'py>(&self, mut document: Object<'py>, row: usize) -> PyResult<Object<'py>> {
        let py = document.py();
        if !document.is_instance_of::<PyString>() && self.counts_as_empty(&document, row)? {
            // No text is also no tokens.
            return Ok(PyString::new(py, "").into_any());
        }
        // scikit-learn's `decode` refuses only this one NaN.
        let is_nan = || Ok::<_, PyErr>(document.is(py.import("numpy")?.getattr("nan")?));
        if self.decoding.is_some()
            && (document.is_instance_of::<PyBytes>()
                || document.is_instance_of::<PyFloat>() && is_nan()?)
        {
            document = self.text_of(&document, row)?.into_any();
        }
        let run = |document, step: &Py<PyAny>| callbacks::call_stage(step.bind(py), document);
        self.steps.iter().try_fold(document, run).or_else(|error| {
            if error.is_instance(py, calls::error_class(py, "InvalidDocumentError")?.as_any()) {
                let (found, known, advice): (Object<'_>, Option<usize>, Object<'_>) =
                    error.value(py).getattr("args")?.extract()?;
                error.value(py).setattr("args", (found, known.unwrap_or(row), advice))?;
            }
            Err(error)
        })
    }

    /// Decodes a document that is not a `str`, or raises the error that says why it is invalid.
    pub fn text_of<'py>(
        &self,
        document: &Object<'py>,
        row: usize,
    ) -> PyResult<Bound<'py, PyString>> {
        let py = document.py();
        if let Some((encoding, errors)) =
            self.decoding.as_ref().filter(|_| document.is_instance_of::<PyBytes>())
        {
            let text = callbacks::guarded(|| document.call_method1("decode", (encoding, errors)));
            if let Some(error) =
                text.as_ref().err().filter(|error| error.is_instance_of::<PyUnicodeError>(py))
            {
                error.add_note(
                    py,
                    format!("The document is in row {row}. See `encoding` and `decode_error`."),
                )?;
            }
            return Ok(text?.cast_into()?);
        }
        if self.counts_as_empty(document, row)? {
            return Ok(PyString::new(py, ""));
        }
        Err(invalid_document(document, row))
    }

    /// Handles a result of the last step that is not a `str`.
    pub fn text_after_steps<'py>(
        &self,
        result: &Object<'py>,
        row: usize,
    ) -> PyResult<Bound<'py, PyString>> {
        if self.counts_as_empty(result, row)? {
            return Ok(PyString::new(result.py(), ""));
        }
        Err(invalid_document(result, row))
    }

    fn counts_as_empty(&self, document: &Object<'_>, row: usize) -> PyResult<bool> {
        if self.missing == Missing::Unchecked || !is_missing(document)? {
            return Ok(false);
        }
        if self.missing == Missing::Empty {
            return Ok(true);
        }
        let advice = r#"pass missing="empty" to take it as empty"#;
        let class = calls::error_class(document.py(), "InvalidDocumentError")?;
        Err(PyErr::from_type(class, (document.repr()?.unbind(), row, advice)))
    }
}

fn invalid_document(document: &Object<'_>, row: usize) -> PyErr {
    let describe = || document.py().import("rapidtfidf._errors")?.getattr("invalid_document");
    let described = describe().and_then(|describe| callbacks::call(&describe, (document, row)));
    described.map_or_else(|error| error, PyErr::from_value)
}

fn is_missing(document: &Object<'_>) -> PyResult<bool> {
    let py = document.py();
    if document.is_none() || document.is_exact_instance_of::<PyList>() {
        return Ok(document.is_none());
    }
    if document.is_instance_of::<PyFloat>()
        || document.is_instance(&py.import("numpy")?.getattr("floating")?)?
    {
        return Ok(document.extract::<f64>()?.is_nan());
    }
    let Some(pandas) = iterables::imported(py, "pandas")? else { return Ok(false) };
    Ok(document.is(pandas.getattr("NA")?) || document.is(pandas.getattr("NaT")?))
}
