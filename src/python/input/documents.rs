//! Pulls documents from a Python iterable, an Arrow column or a file's columns, in batches of bounded size.

use std::cell::Cell;
use std::mem;

use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::PyList;

use super::arrow::ArrowColumn;
use super::batch::DocumentBatch;
use super::iterables;
use super::non_string::NonStringTerms;
use super::reader::Missing;
use super::texts::{PyTexts, TextStream};
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::runtime::{callbacks, calls, threads};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, WORK_PER_THREAD};
use crate::runtime::prefetch::prefetch_address;
use crate::text::batch::MAX_TEXT;
use crate::text::document::Document;

const ROWS_AHEAD: usize = 48;

/// A list's items. Like Python's own iterator, and unlike `PyO3`'s, it sees what is appended on the
/// way.
struct Items<'a, 'py> {
    list: &'a Bound<'py, PyList>,
    next: usize,
}

impl<'py> Iterator for Items<'_, 'py> {
    type Item = Bound<'py, PyAny>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // This locks the list where there is no GIL, and compiles to nothing where there is one.
        with_critical_section(self.list, || {
            let last = self.list.len().checked_sub(1).filter(|&last| self.next <= last)?;
            let (at, ahead) = (self.next, last.min(self.next + ROWS_AHEAD));
            self.next += 1;
            // SAFETY: both indices are in range, and nothing here releases the list, so no other
            // thread can change it. The later item is not read.
            unsafe {
                // Its header is a cache miss that would otherwise be most of its cost here.
                let later = ffi::PyList_GET_ITEM(self.list.as_ptr(), ahead as ffi::Py_ssize_t);
                prefetch_address(later.cast());
                prefetch_address(later.cast::<u8>().wrapping_add(32));
                Some(self.list.get_item_unchecked(at))
            }
        })
    }
}

/// Gives `add` all the documents, a batch at a time. Returns their estimated total work.
pub fn feed<'py>(
    analyzer: &PyAnalyzer,
    non_strings: NonStringTerms<'py>,
    documents: &Bound<'py, PyAny>,
    add: impl FnMut(&[Document<'_>], &Job<'_>) -> Result<()> + Send,
) -> PyResult<usize> {
    let (py, list) = (documents.py(), documents.cast_exact::<PyList>().ok());
    let runs_python =
        list.is_none() || !analyzer.reader.steps.is_empty() || analyzer.calls_python();
    let _depth = runs_python.then(|| callbacks::DeepCall::enter(py)).transpose()?;
    let mut column = None;
    if list.is_none() {
        iterables::check_collection(documents)?;
        // A drop-in, which has no such parameter, reads a mapping's keys as scikit-learn does.
        if !matches!(analyzer.reader.missing, Missing::Unchecked) {
            iterables::refuse_mapping(documents, "documents")?;
        }
        if analyzer.reader.steps.is_empty() {
            column = ArrowColumn::of(documents)?;
        }
    }
    let pending = DocumentBatch::new(analyzer, non_strings);
    if let Some(column) = &column {
        let push = |pending: &mut _, cell, row| DocumentBatch::push_cell(pending, py, &cell, row);
        return in_batches(py, pending, column.cells(), push, add);
    }
    if let Some(list) = list {
        return in_batches(py, pending, Items { list, next: 0 }, DocumentBatch::push, add);
    }
    if let Some(batches) = batches_of(documents)? {
        let mut row = 0;
        let push = |pending: &mut DocumentBatch<'_, 'py>, batch: PyResult<_>, _| {
            pending.push_all(&batch?, row).map(|count| row += count)
        };
        return in_batches(py, pending, callbacks::iterate(&batches)?, push, add);
    }
    let push =
        |pending: &mut _, document: PyResult<_>, row| DocumentBatch::push(pending, document?, row);
    in_batches(py, pending, iterables::items(documents)?, push, add)
}

/// An iterable of batches, if the documents come in such.
fn batches_of<'py>(documents: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
    if documents.is_exact_instance_of::<PyTexts>() {
        return Ok(Some(PyList::new(documents.py(), [documents])?.into_any()));
    }
    let stream = documents.cast_exact::<TextStream>().ok();
    Ok(stream.map(|stream| stream.get().0.bind(documents.py()).clone()))
}

/// The calling thread fetches each batch while the other threads start on the one before.
fn in_batches<'a, 'py, D>(
    py: Python<'py>,
    mut current: DocumentBatch<'a, 'py>,
    documents: impl Iterator<Item = D>,
    mut push: impl FnMut(&mut DocumentBatch<'a, 'py>, D, usize) -> PyResult<()>,
    mut add: impl FnMut(&[Document<'_>], &Job<'_>) -> Result<()> + Send,
) -> PyResult<usize> {
    let (mut documents, thread_count) = (documents.enumerate(), Cell::new(None));
    // Returns whether the batch is full, so that more documents may follow.
    let mut fetch = |batch: &mut DocumentBatch<'a, 'py>| {
        batch.clear();
        for (row, document) in documents.by_ref() {
            push(batch, document, row)?;
            callbacks::check_signals_at(py, row)?;
            if thread_count.get().is_none() && batch.work() >= 2 * WORK_PER_THREAD {
                thread_count.set(Some(threads::thread_count(py)?));
            }
            if thread_count.get().is_some_and(|count| batch.is_full(count)) {
                return callbacks::check_signals(py).map(|()| true);
            }
        }
        Ok(false)
    };
    let (mut spare, mut total_work, mut first_row) = (None, 0, 0);
    let mut has_more = fetch(&mut current)?;
    loop {
        let (batch, threads) = (current.documents()?, thread_count.get().unwrap_or(1));
        let (task, is_last) = (|job: &Job<'_>| Ok(add(&batch, job)), !has_more);
        let mut next = None;
        let outcome = if current.calls_python() {
            calls::run_attached(py, task)
        } else if is_last || threads == 1 {
            calls::run_on(py, threads, current.work(), task)
        } else {
            let next = next.insert(spare.take().unwrap_or_else(|| current.sibling()));
            calls::run_beside(py, threads, || fetch(next).map(|is_full| has_more = is_full), task)
        };
        outcome?.map_err(|error| with_row(error, &batch, first_row))?;
        total_work += current.work();
        first_row += batch.len();
        drop(batch);
        match next {
            _ if is_last => return Ok(total_work),
            Some(next) => spare = Some(mem::replace(&mut current, next)),
            None => has_more = fetch(&mut current)?,
        }
    }
}

/// The error as an exception, which names the row of the offending document if it can.
fn with_row(error: Error, batch: &[Document<'_>], first_row: usize) -> PyErr {
    let is_cause = |document: &Document<'_>| match (&error, document) {
        (Error::NotUtf8, Document::Utf8(bytes)) => str::from_utf8(bytes).is_err(),
        (Error::DocumentTooLong, _) => document.size() > MAX_TEXT,
        _ => false,
    };
    match batch.iter().position(is_cause) {
        Some(at) => {
            let problem = if error == Error::NotUtf8 {
                "not valid UTF-8"
            } else {
                "too long: the limit is 2 GiB"
            };
            PyValueError::new_err(format!("the document in row {} is {problem}", first_row + at))
        }
        None => error.into(),
    }
}
