//! A stemmer as Python names it: a Snowball language, or the user's callable.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyString, PyWeakrefReference};

use crate::analyze::stem::Algorithm;
use crate::python::input::strings;
use crate::python::runtime::callbacks;
use crate::runtime::error::Error;

/// The engine refers to a callable only weakly, since the garbage collector cannot see into the
/// engine. Whatever owns the engine must also own the callable.
pub fn algorithm(stemmer: &Bound<'_, PyAny>) -> PyResult<Algorithm> {
    if let Ok(language) = stemmer.cast::<PyString>() {
        return Ok(Algorithm::of_language(language.to_str()?)?);
    }
    let reference = PyWeakrefReference::new(stemmer)?.unbind();
    Ok(Algorithm::Custom(Arc::new(move |word| {
        let call = |py: Python<'_>| {
            let stemmer =
                reference.bind(py).upgrade().ok_or(Error::Invalid("the stemmer is gone"))?;
            let stem = callbacks::call_stage(&stemmer, strings::to_str(py, word)?)?;
            let mut bytes = Vec::new();
            strings::borrow(stem.cast().map_err(PyErr::from)?)?.encode(&mut bytes).map(|()| bytes)
        };
        Python::try_attach(call).unwrap_or(Err(Error::Interrupted))
    })))
}

/// The stemmer, if it is a callable.
pub fn callable(stemmer: &Bound<'_, PyAny>) -> Option<Py<PyAny>> {
    stemmer.is_callable().then(|| stemmer.clone().unbind())
}
