//! Pulls documents from a Python iterable or an Arrow column, in batches of bounded size.

use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::analyzer::PyAnalyzer;
use super::arrow::{ArrowColumn, Cell};
use super::{calls, strings};
use crate::document::{self, Document};
use crate::error::{Error, Result};
use crate::job::{Job, WORK_PER_THREAD};
use crate::memory::{self, Grow};

/// The size of a batch, as [`Document::size`] counts it, for each thread that will share it.
const BATCH_SIZE_PER_THREAD: usize = 4 << 20;
const MIN_DOCUMENTS_PER_THREAD: usize = 4;

/// Python does not run signal handlers while we pull from an iterator that is written in C.
const ROWS_BETWEEN_SIGNAL_CHECKS: usize = 1024;

const ROWS_AHEAD: usize = 16;

/// Documents, and what keeps them alive whatever happens to their source.
pub struct Held<'a, 'py> {
    analyzer: &'a PyAnalyzer,
    owners: Vec<Bound<'py, PyString>>,
    /// Borrowed from `owners`, or from an Arrow column.
    texts: Vec<Document<'a>>,
    tokens: Vec<u8>,
    token_ends: Vec<usize>,
    size: usize,
}

impl<'a, 'py> Held<'a, 'py> {
    pub fn new(analyzer: &'a PyAnalyzer) -> Self {
        Self {
            analyzer,
            owners: Vec::new(),
            texts: Vec::new(),
            tokens: Vec::new(),
            token_ends: Vec::new(),
            size: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, document: Bound<'py, PyAny>, row: usize) -> PyResult<()> {
        if self.analyzer.engine.takes_tokens() {
            return self.push_tokens(&document);
        }
        let string = match document.cast_into::<PyString>() {
            Ok(string) => string,
            Err(other) => {
                let other = other.into_inner();
                self.analyzer.read.bind(other.py()).call1((other, row))?.cast_into()?
            }
        };
        self.owners.try_push(string)?;
        let text = strings::borrow(&self.owners[self.owners.len() - 1])?;
        self.size += text.size();
        // SAFETY: a string's buffer neither moves nor changes while `owners` refers to it. `texts`
        // is cleared whenever `owners` is, and is only ever lent out for a borrow of `self`.
        Ok(self
            .texts
            .try_push(unsafe { std::mem::transmute::<Document<'_>, Document<'a>>(text) })?)
    }

    #[inline]
    fn push_cell(&mut self, py: Python<'py>, cell: &Cell<'a>, row: usize) -> PyResult<()> {
        match *cell {
            Cell::Text(bytes) => {
                self.size += Document::Utf8(bytes).size();
                Ok(self.texts.try_push(Document::Utf8(bytes))?)
            }
            Cell::Null => self.push(py.None().into_bound(py), row),
            Cell::Damaged => {
                Err(PyValueError::new_err(format!("the Arrow column is damaged in row {row}")))
            }
        }
    }

    /// Tokens are copied at once, while they are in the cache and so that Python can reuse their memory.
    fn push_tokens(&mut self, tokens: &Bound<'py, PyAny>) -> PyResult<()> {
        let (start, encode) = (self.tokens.len(), self.analyzer.encode.bind(tokens.py()));
        let mut push = |token: Bound<'py, PyAny>| {
            document::push_token(&mut self.tokens, |out| strings::append_term(&token, encode, out))
        };
        match tokens.cast_exact::<PyList>() {
            Ok(list) => list.iter().try_for_each(push)?,
            Err(_) => tokens.try_iter()?.try_for_each(|token| push(token?))?,
        }
        self.size += Document::Tokens(&self.tokens[start..]).size();
        Ok(self.token_ends.try_push(self.tokens.len())?)
    }

    pub fn work(&self) -> usize {
        self.size * self.analyzer.engine.work_per_character()
    }

    /// Even the longest documents come several to a thread, or threads would stand idle.
    fn is_full(&self, threads: usize) -> bool {
        self.size / BATCH_SIZE_PER_THREAD >= threads
            && (self.texts.len() + self.token_ends.len()) / MIN_DOCUMENTS_PER_THREAD >= threads
    }

    pub fn lend<R>(&self, read: impl FnOnce(&[Document<'_>]) -> PyResult<R>) -> PyResult<R> {
        if self.token_ends.is_empty() {
            return read(&self.texts);
        }
        let mut start = 0;
        let document =
            |&end: &usize| Document::Tokens(&self.tokens[std::mem::replace(&mut start, end)..end]);
        read(&memory::collect(self.token_ends.iter().map(document))?)
    }

    fn clear(&mut self) {
        self.texts.clear();
        self.owners.clear();
        self.tokens.clear();
        self.token_ends.clear();
        self.size = 0;
    }
}

/// Starts loading an item's header, a cache miss that would otherwise be most of its cost here.
#[inline]
fn prefetch_item(list: &Bound<'_, PyList>, at: usize) {
    if at < list.len() {
        // SAFETY: the GIL is held and the index is in range. The item itself is not read.
        let item = unsafe { ffi::PyList_GET_ITEM(list.as_ptr(), at as ffi::Py_ssize_t) };
        memory::prefetch_address(item.cast());
        memory::prefetch_address(item.cast::<u8>().wrapping_add(32));
    }
}

/// Gives `add` all the documents, a batch at a time. Returns the work that they came to.
pub fn feed(
    analyzer: &PyAnalyzer,
    documents: &Bound<'_, PyAny>,
    threads: &Bound<'_, PyAny>,
    add: impl FnMut(&[Document<'_>], &Job<'_>) -> Result<()> + Send,
) -> PyResult<usize> {
    let (py, held) = (documents.py(), Held::new(analyzer));
    if let Ok(column) = documents.cast_exact::<ArrowColumn>() {
        let push = |held: &mut _, cell, row| Held::push_cell(held, py, &cell, row);
        return in_batches(held, column.get().cells(), push, threads, add);
    }
    let list = documents.cast_exact::<PyList>().ok();
    let push = |held: &mut _, document: PyResult<_>, row| {
        list.inspect(|list| prefetch_item(list, row + ROWS_AHEAD));
        Held::push(held, document?, row)
    };
    in_batches(held, documents.try_iter()?, push, threads, add)
}

fn in_batches<'a, 'py, D>(
    mut held: Held<'a, 'py>,
    documents: impl Iterator<Item = D>,
    push: impl Fn(&mut Held<'a, 'py>, D, usize) -> PyResult<()>,
    threads: &Bound<'_, PyAny>,
    mut add: impl FnMut(&[Document<'_>], &Job<'_>) -> Result<()> + Send,
) -> PyResult<usize> {
    let (py, mut documents) = (threads.py(), documents.enumerate());
    let (mut thread_count, mut total_work, mut first_row) = (None, 0, 0);
    loop {
        let mut is_full = false;
        for (row, document) in documents.by_ref() {
            push(&mut held, document, row)?;
            if (row + 1) % ROWS_BETWEEN_SIGNAL_CHECKS == 0 {
                py.check_signals()?;
            }
            if thread_count.is_none() && held.work() >= 2 * WORK_PER_THREAD {
                thread_count = Some(threads.call0()?.extract::<usize>()?);
            }
            is_full = thread_count.is_some_and(|count| held.is_full(count));
            if is_full {
                break;
            }
        }
        total_work += held.work();
        held.lend(|batch| {
            let outcome = calls::run_on(py, thread_count.unwrap_or(1), held.work(), |job| {
                Ok(add(batch, job))
            })?;
            first_row += batch.len();
            outcome.map_err(|error| with_row(error, batch, first_row - batch.len()))
        })?;
        if !is_full {
            return Ok(total_work);
        }
        held.clear();
    }
}

fn with_row(error: Error, batch: &[Document<'_>], first_row: usize) -> PyErr {
    if error != Error::NotUtf8 {
        return error.into();
    }
    let is_invalid =
        |document: &_| matches!(document, Document::Utf8(bytes) if str::from_utf8(bytes).is_err());
    let row = first_row + batch.iter().position(is_invalid).unwrap_or(0);
    PyValueError::new_err(format!("the document in row {row} is not valid UTF-8"))
}
