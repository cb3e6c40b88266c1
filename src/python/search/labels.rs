//! Converts keys and ids to labels and back. A string never equals an integer.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFrozenSet, PyInt, PySet, PyString};

use crate::index::labels::Labels;
use crate::python::input::{iterables, strings};
use crate::python::runtime::{callbacks, calls};
use crate::runtime::memory::{self, Grow};
use crate::terms::{ABSENT, Term, TermTable};

type Object<'py> = Bound<'py, PyAny>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Keys,
    Ids,
    /// Any scalars of JSON, as the command reads them.
    Cells,
}

/// `given` has one for each text, in order.
pub fn read(given: &Object<'_>, kind: Kind) -> PyResult<Labels> {
    let (py, name) = (given.py(), if kind == Kind::Keys { "keys" } else { "ids" });
    iterables::refuse_mapping(given, &format!("{name}, one for each text, in order,"))?;
    if !is_sequence(given)? {
        let kind = given.get_type().name()?;
        return Err(calls::invalid_parameter(
            py,
            format!("{name} must be a collection with one for each text, in order, not a {kind}"),
        ));
    }
    let (mut table, mut numbers, mut label) = (TermTable::default(), Vec::new(), Vec::new());
    for (row, value) in iterables::terms(given)?.enumerate() {
        let value = value?;
        label.clear();
        if let Ok(text) = value.cast::<PyString>() {
            label.try_push(b's')?;
            strings::borrow(text)?.encode(&mut label)?;
        } else if let Some(integer) = integer(&value) {
            label.try_append(format!("i{integer}").as_bytes())?;
        } else if kind != Kind::Cells {
            let shown = format!("{value:?}");
            return Err(calls::invalid_parameter(
                py,
                format!("{name} must be strings or integers, but row {row} has {shown:.80}"),
            ));
        } else if !value.is_none() {
            let json = callbacks::call(&py.import("json")?.getattr("dumps")?, (value,))?;
            label.try_append(format!("j{json}").as_bytes())?;
        }
        numbers.try_push(if label.is_empty() {
            ABSENT
        } else {
            table.intern(Term::new(&label))?
        })?;
        callbacks::check_signals_at(py, row)?;
    }
    Ok(Labels::new(table, numbers)?)
}

/// The value that a label was made of.
pub fn value_of<'py>(py: Python<'py>, label: Option<Term<'_>>) -> PyResult<Object<'py>> {
    let Some(label) = label else { return Ok(py.None().into_bound(py)) };
    let label = label.with_bytes(memory::copy)?;
    let (tag, text) = label.split_at(label.len().min(1));
    match (tag, str::from_utf8(text).ok().and_then(|text| text.parse::<i64>().ok())) {
        (b"i", Some(number)) => Ok(PyInt::new(py, number).into_any()),
        (b"i" | b"j", _) => {
            callbacks::call(&py.import("json")?.getattr("loads")?, (strings::to_str(py, text)?,))
        }
        _ => strings::to_str(py, text),
    }
}

/// The items of a string, a set or a table would be mistaken for labels.
fn is_sequence(given: &Object<'_>) -> PyResult<bool> {
    let is_other = given.is_instance_of::<PyString>()
        || given.is_instance_of::<PyBytes>()
        || given.is_instance_of::<PySet>()
        || given.is_instance_of::<PyFrozenSet>();
    let is_iterable = given.hasattr("__iter__")? || given.hasattr("__getitem__")?;
    Ok(is_iterable && !is_other && iterables::check_collection(given).is_ok())
}

fn integer(key: &Object<'_>) -> Option<String> {
    let wide = || Some(key.call_method0("__index__").ok()?.str().ok()?.to_string());
    let any = || key.extract::<i64>().ok().map(|narrow| narrow.to_string()).or_else(wide);
    if key.is_instance_of::<PyBool>() { None } else { callbacks::guarded(any) }
}
