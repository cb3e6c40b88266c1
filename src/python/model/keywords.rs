//! A table of keywords.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::terms::PyTerms;
use super::transform::PyModel;
use crate::model::keywords::Keywords;
use crate::python::input::{documents, non_string, strings};
use crate::python::runtime::callbacks;
use crate::runtime::memory::{self, MakeRoom};
use crate::text::document::token_ranges;
use crate::weight::{Dtype, Value};

type Object<'py> = Bound<'py, PyAny>;

#[pyfunction]
pub fn keywords<'py>(
    model: Py<PyModel>,
    terms: &PyTerms,
    documents: &Object<'py>,
    k: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let model = PyModel::in_floats(model, documents.py())?;
    let model = model.get();
    let table = if model.dtype() == Dtype::Float32 { table::<f32> } else { table::<f64> };
    table(model, terms, documents, k)
}

fn table<'py, V: Value + Element + Default>(
    model: &PyModel,
    terms: &PyTerms,
    documents: &Object<'py>,
    k: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, mut found) = (documents.py(), Keywords::<V>::default());
    model.with_idf_borrowed(py, |engine| {
        let mut counter = engine.counter();
        documents::feed(model.analyzer(), model.non_string_terms(py), documents, |batch, job| {
            found.add((engine, &mut counter), batch, k, job)
        })
    })?;

    let (len, originals) = (found.columns.len(), terms.non_strings.bind(py).keys());
    let (mut names, mut words) = (memory::with_capacity(len)?, memory::with_capacity(len)?);
    let written = found.words.iter().flat_map(|piece| token_ranges(piece).map(|word| &piece[word]));
    // Each term is made once, and serves for every word that equals it.
    let mut made = HashMap::<u32, Object<'py>>::default();
    made.make_room(len.min(terms.table.terms().len()))?;
    for (nth, (&column, word)) in found.columns.iter().zip(written).enumerate() {
        let name = match made.entry(column) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(non_string::restore(
                py,
                terms.table.terms().get(column as usize),
                &originals,
            )?),
        };
        words
            .push(if word.is_empty() { name.clone() } else { strings::to_str(py, word)? }.unbind());
        names.push(name.clone().unbind());
        callbacks::check_signals_at(py, nth)?;
    }
    let table = PyDict::new(py);
    table.set_item("document", found.documents.into_pyarray(py))?;
    table.set_item("term", names.into_pyarray(py))?;
    table.set_item("word", words.into_pyarray(py))?;
    table.set_item("weight", found.weights.into_pyarray(py))?;
    Ok(table)
}
