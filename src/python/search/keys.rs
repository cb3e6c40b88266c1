//! Converts the keys that partition an index to ids. A string key never equals an integer key.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFrozenSet, PySet, PyString};

use crate::python::input::{iterables, strings};
use crate::python::runtime::{callbacks, calls};
use crate::runtime::memory::Grow;
use crate::search::collection::Keys;
use crate::terms::{ABSENT, Term, TermTable};

/// Gives each distinct key an id.
pub fn intern(given: &Bound<'_, PyAny>) -> PyResult<Keys> {
    let mut labels = TermTable::default();
    let row_keys = to_ids(given, |label| Ok(labels.intern(label)?))?;
    Ok(Keys { labels, row_keys })
}

/// The id of each key, or `ABSENT` if no document has it.
pub fn look_up(given: &Bound<'_, PyAny>, labels: &TermTable) -> PyResult<Vec<u32>> {
    to_ids(given, |label| Ok(labels.find(label).unwrap_or(ABSENT)))
}

fn to_ids(
    given: &Bound<'_, PyAny>,
    mut number: impl FnMut(Term<'_>) -> PyResult<u32>,
) -> PyResult<Vec<u32>> {
    let py = given.py();
    iterables::refuse_mapping(given, "keys, one for each text, in order,")?;
    if !is_sequence(given)? {
        let kind = given.get_type().name()?;
        return Err(calls::invalid_parameter(
            py,
            format!("keys must be a collection with one for each text, in order, not a {kind}"),
        ));
    }
    let (mut numbers, mut label) = (Vec::new(), Vec::new());
    for (row, key) in iterables::terms(given)?.enumerate() {
        let key = key?;
        label.clear();
        if let Ok(text) = key.cast::<PyString>() {
            label.try_push(b's')?;
            strings::borrow(text)?.encode(&mut label)?;
        } else if let Some(integer) = integer(&key) {
            label.try_append(format!("i{integer}").as_bytes())?;
        } else {
            let shown = format!("{key:?}");
            return Err(calls::invalid_parameter(
                py,
                format!("keys must be strings or integers, but row {row} has {shown:.80}"),
            ));
        }
        numbers.try_push(number(Term::new(&label))?)?;
        callbacks::check_signals_at(py, row)?;
    }
    Ok(numbers)
}

/// The items of a string, a set or a table would be mistaken for keys.
fn is_sequence(given: &Bound<'_, PyAny>) -> PyResult<bool> {
    let is_other = given.is_instance_of::<PyString>()
        || given.is_instance_of::<PyBytes>()
        || given.is_instance_of::<PySet>()
        || given.is_instance_of::<PyFrozenSet>();
    let is_iterable = given.hasattr("__iter__")? || given.hasattr("__getitem__")?;
    Ok(is_iterable && !is_other && iterables::check_collection(given).is_ok())
}

fn integer(key: &Bound<'_, PyAny>) -> Option<String> {
    let wide = || Some(key.call_method0("__index__").ok()?.str().ok()?.to_string());
    let any = || key.extract::<i64>().ok().map(|narrow| narrow.to_string()).or_else(wide);
    if key.is_instance_of::<PyBool>() { None } else { callbacks::guarded(any) }
}
