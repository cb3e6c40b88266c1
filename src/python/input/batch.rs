//! A batch of documents, borrowed from Python so that it can be read without the GIL.

use std::borrow::Cow;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyList, PyString};

use super::arrow::{self, Cell};
use super::non_string::NonStringTerms;
use super::strings;
use super::texts::PyTexts;
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::runtime::callbacks;
use crate::runtime::error::Error;
use crate::runtime::job::is_checkpoint;
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::prefetch_address;
use crate::text::batch::MAX_TEXT;
use crate::text::document::{self, Document};

/// The size of a batch, as [`Document::size`] counts it, for each thread that will share it.
const BATCH_SIZE_PER_THREAD: usize = 4 << 20;
const MIN_DOCUMENTS_PER_THREAD: usize = 4;
/// Short strings are read three times, and so many stay in the cache in between.
const MAX_DOCUMENTS_PER_THREAD: usize = 1 << 14;
const TOKENS_AHEAD: usize = 24;

/// Documents, and the references that keep them alive even if their source changes.
pub struct DocumentBatch<'a, 'py> {
    analyzer: &'a PyAnalyzer,
    /// Whether a `str` goes to the engine without a Python stage.
    takes_strings: bool,
    non_strings: NonStringTerms<'py>,
    owners: Vec<Bound<'py, PyString>>,
    columns: Vec<Bound<'py, PyTexts>>,
    /// Borrowed from `owners` and `columns`, or from an Arrow column.
    texts: Vec<Document<'a>>,
    tokens: Vec<u8>,
    token_ends: Vec<usize>,
    size: usize,
}

impl<'a, 'py> DocumentBatch<'a, 'py> {
    pub fn new(analyzer: &'a PyAnalyzer, non_strings: NonStringTerms<'py>) -> Self {
        let refusal = NonStringTerms::Refuse("n-grams are joined from tokens that are str");
        Self {
            analyzer,
            takes_strings: analyzer.reader.steps.is_empty() && !analyzer.engine.takes_tokens(),
            non_strings: if analyzer.engine.joins_tokens() { refusal } else { non_strings },
            owners: Vec::new(),
            columns: Vec::new(),
            texts: Vec::new(),
            tokens: Vec::new(),
            token_ends: Vec::new(),
            size: 0,
        }
    }

    /// An empty batch with the same settings.
    pub fn sibling(&self) -> Self {
        Self::new(self.analyzer, self.non_strings.clone())
    }

    #[inline(always)]
    pub fn push(&mut self, document: Bound<'py, PyAny>, row: usize) -> PyResult<()> {
        if self.takes_strings
            && let Ok(string) = document.cast_exact::<PyString>()
        {
            return self.push_string(string.clone());
        }
        self.push_any(document, row)
    }

    #[inline(never)]
    fn push_any(&mut self, mut document: Bound<'py, PyAny>, row: usize) -> PyResult<()> {
        let reader = &self.analyzer.reader;
        if !reader.steps.is_empty() {
            document = reader.run_steps(document, row)?;
        }
        if self.analyzer.engine.takes_tokens() {
            return self.push_tokens(&document);
        }
        let string = match document.cast_into::<PyString>() {
            Ok(string) => string,
            Err(other) if reader.steps.is_empty() => reader.text_of(&other.into_inner(), row)?,
            Err(other) => reader.text_after_steps(&other.into_inner(), row)?,
        };
        self.push_string(string)
    }

    #[inline(always)]
    fn push_string(&mut self, string: Bound<'py, PyString>) -> PyResult<()> {
        self.owners.try_push(string)?;
        let text = strings::borrow(&self.owners[self.owners.len() - 1])?;
        self.size += text.size();
        // SAFETY: a string's buffer neither moves nor changes while `owners` refers to it. `texts`
        // is cleared whenever `owners` is, and is only ever exposed for a borrow of `self`.
        Ok(self
            .texts
            .try_push(unsafe { std::mem::transmute::<Document<'_>, Document<'a>>(text) })?)
    }

    /// Pushes all the documents of a sequence, the first of which has this row. Returns how many.
    pub fn push_all(&mut self, documents: &Bound<'py, PyAny>, row: usize) -> PyResult<usize> {
        let is_borrowed = |it: &&Bound<'_, PyTexts>| self.takes_strings && it.get().is_plain_utf8();
        let Some(column) = documents.cast::<PyTexts>().ok().filter(is_borrowed) else {
            let push = |count, document: PyResult<_>| {
                self.push(document?, row + count).map(|()| count + 1)
            };
            return callbacks::iterate(documents)?.try_fold(0, push);
        };
        self.columns.try_push(column.clone())?;
        let texts = column.get().0.cells().map(|cell| {
            let text = Document::Utf8(cell);
            self.size += text.size();
            // SAFETY: a column is immutable, and `columns` keeps it alive as `owners` does a string.
            unsafe { std::mem::transmute::<Document<'_>, Document<'a>>(text) }
        });
        self.texts.try_extend(texts)?;
        Ok(column.get().0.len())
    }

    #[inline]
    pub fn push_cell(&mut self, py: Python<'py>, cell: &Cell<'a>, row: usize) -> PyResult<()> {
        match *cell {
            Cell::Text(bytes) => {
                self.size += Document::Utf8(bytes).size();
                Ok(self.texts.try_push(Document::Utf8(bytes))?)
            }
            Cell::Null => self.push(py.None().into_bound(py), row),
            Cell::Damaged => Err(arrow::damaged(row)),
        }
    }

    /// Tokens are copied at once, while they are in the cache and so that Python can reuse their
    /// memory.
    fn push_tokens(&mut self, tokens: &Bound<'py, PyAny>) -> PyResult<()> {
        let start = self.tokens.len();
        let push = |out: &mut Vec<u8>, token: Bound<'py, PyAny>| {
            if out.len() - start > MAX_TEXT {
                return Err(Error::DocumentTooLong.into());
            }
            document::push_token(out, |out| self.non_strings.append(&token, out))
        };
        if let Ok(list) = tokens.cast_exact::<PyList>() {
            let mut next = 0;
            while let Some(other) = push_short_strings(list, &mut next, &mut self.tokens)? {
                push(&mut self.tokens, other)?;
                callbacks::check_signals_at(list.py(), next - 1)?;
            }
        } else {
            for (nth, token) in callbacks::iterate(tokens)?.enumerate() {
                callbacks::check_signals_at(tokens.py(), nth)?;
                push(&mut self.tokens, token?)?;
            }
        }
        self.size += Document::Tokens(&self.tokens[start..]).size();
        Ok(self.token_ends.try_push(self.tokens.len())?)
    }

    pub fn calls_python(&self) -> bool {
        self.analyzer.calls_python()
    }

    pub fn work(&self) -> usize {
        self.size * self.analyzer.engine.work_per_character()
    }

    /// Whether to process the batch now. Each thread gets several documents, however long they are.
    pub fn is_full(&self, threads: usize) -> bool {
        let documents = self.texts.len() + self.token_ends.len();
        documents >= MAX_DOCUMENTS_PER_THREAD * threads
            || self.size >= BATCH_SIZE_PER_THREAD.saturating_mul(threads)
                && documents >= MIN_DOCUMENTS_PER_THREAD * threads
    }

    pub fn documents(&self) -> PyResult<Cow<'_, [Document<'_>]>> {
        if self.token_ends.is_empty() {
            return Ok(Cow::Borrowed(&self.texts));
        }
        let mut start = 0;
        let document =
            |&end: &usize| Document::Tokens(&self.tokens[std::mem::replace(&mut start, end)..end]);
        Ok(memory::collect(self.token_ends.iter().map(document))?.into())
    }

    pub fn clear(&mut self) {
        self.texts.clear();
        self.owners.clear();
        self.columns.clear();
        self.tokens.clear();
        self.token_ends.clear();
        self.size = 0;
    }
}

/// Pushes the list's items from `next` on, while they are short strings. Returns the first that it
/// has not pushed, if there is one, which may also be for a check of signals.
fn push_short_strings<'py>(
    list: &Bound<'py, PyList>,
    next: &mut usize,
    tokens: &mut Vec<u8>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    with_critical_section(list, || {
        for at in *next..list.len() {
            // SAFETY: the index is in range. No Python code runs here and nothing releases the
            // list, so it keeps its items. To own one would be a write to its cache line.
            let item = unsafe {
                let item = |at| ffi::PyList_GET_ITEM(list.as_ptr(), at as ffi::Py_ssize_t);
                prefetch_address(item((at + TOKENS_AHEAD).min(list.len() - 1)).cast());
                Borrowed::from_ptr(list.py(), item(at))
            };
            if !is_checkpoint(at)
                && let Ok(string) = item.cast_exact::<PyString>()
                && let Document::Latin1(units) = strings::borrow(&string)?
                && document::push_short_token(tokens, units)?
            {
                continue;
            }
            *next = at + 1;
            return Ok(Some(item.to_owned()));
        }
        Ok(None)
    })
}
