//! `_core.Cleaner`: builds the engine's cleaner from Python's steps, and runs it on its own.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use super::analyzer::PyAnalyzer;
use super::pattern::PyPattern;
use super::spelling::Spelling;
use super::stemmer;
use super::stop_words::stop_table;
use crate::analyze::clean::{CleanScratch, Cleaner, NameStep, Piece, Replacement, Step};
use crate::analyze::normalize::{Group, Normalizer};
use crate::count::Chunks;
use crate::python::input::non_string::NonStringTerms;
use crate::python::input::{documents, strings};
use crate::python::runtime::{callbacks, calls};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, BufferPool, Grow};
use crate::text::document::{Document, push_token, token_ranges};

/// Buffers are kept for the next text only if this one, and its result, had no more bytes.
const MAX_KEPT_SIZE: usize = 1 << 16;

type Object<'py> = Bound<'py, PyAny>;

/// Each step is `("normalize", spelling)`, `("replace", (pattern, template))`,
/// `("remove_words", words)` or `("stem", stemmer)`. A template lists literal texts and numbers of
/// groups. For names there are also `("transliterate", None)`, `("numbers", None)` and
/// `("name_terms", per_number)`.
#[pyclass(frozen, name = "Cleaner", module = "rapidtfidf._core")]
pub struct PyCleaner {
    pub engine: Arc<Cleaner>,
    /// The stemmers that are Python's.
    pub callables: Vec<Py<PyAny>>,
    idle: BufferPool<CleanScratch>,
}

#[pymethods]
impl PyCleaner {
    #[new]
    #[allow(clippy::needless_pass_by_value)]
    fn new(steps: Vec<(String, Object<'_>)>) -> PyResult<Self> {
        let callables = steps.iter().filter_map(|(_, it)| stemmer::callable(it)).collect();
        let steps = steps.iter().map(|(name, argument)| step(name, argument));
        let engine = Cleaner::new(steps.collect::<PyResult<_>>()?)?.into();
        Ok(Self { engine, callables, idle: BufferPool::default() })
    }

    fn __call__<'py>(&self, text: &Bound<'py, PyString>) -> PyResult<Object<'py>> {
        let (py, document) = (text.py(), strings::borrow(text)?);
        let (mut scratch, mut clean) = (self.idle.take(), Vec::new());
        let task = |job: &Job<'_>| {
            let mut keep =
                |group: &Group| clean.try_append(&group.text.padded()[..group.ends[0] as usize]);
            self.engine.clean(&[document], &mut scratch, job, &mut keep)
        };
        if self.callables.is_empty() {
            calls::run_on(py, 1, document.size() * self.engine.work_per_character(), task)?;
        } else {
            calls::run_attached(py, task)?;
        }
        if document.size().max(clean.len()) <= MAX_KEPT_SIZE {
            self.idle.put(scratch);
        }
        strings::to_str(py, &clean)
    }

    /// Cleans a collection, which `reader` reads. That analyzer must have this cleaner.
    fn transform<'py>(
        &self,
        reader: &PyAnalyzer,
        texts: &Object<'py>,
    ) -> PyResult<Bound<'py, PyList>> {
        let (py, mut workers, mut pieces) = (texts.py(), Vec::new(), Vec::new());
        documents::feed(reader, NonStringTerms::Hash, texts, |batch, job| {
            let chunks = Chunks::new(&reader.engine, batch, 0, false, job);
            workers.resize_with(chunks.workers.max(workers.len()), CleanScratch::default);
            let (count, done, mut all) = (chunks.workers, pieces.len(), Vec::new());
            chunks.into_iter().try_for_each(|chunk| all.try_push(chunk))?;
            pieces.try_extend(all.iter().map(|_| Vec::new()))?;
            let tasks = all.iter().zip(&mut pieces[done..]);
            job.run(&mut workers[..count], tasks, |scratch, (chunk, piece)| {
                self.clean_into(piece, chunk.documents(), scratch, job)
            })
        })?;
        let list = PyList::empty(py);
        for piece in pieces {
            token_ranges(&piece)
                .try_for_each(|text| list.append(strings::to_str(py, &piece[text])?))?;
            callbacks::check_signals(py)?;
        }
        Ok(list)
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        self.callables.iter().try_for_each(|callable| visit.call(callable))
    }
}

impl PyCleaner {
    /// Writes each clean document as [`push_token`] does.
    fn clean_into(
        &self,
        piece: &mut Vec<u8>,
        documents: &[Document<'_>],
        scratch: &mut CleanScratch,
        job: &Job<'_>,
    ) -> Result<()> {
        *piece = memory::with_capacity(documents.iter().map(Document::size).sum())?;
        self.engine.clean(documents, scratch, job, &mut |group| {
            let mut texts = group.spans().map(|span| &group.text.padded()[span.range()]);
            texts.try_for_each(|text| push_token(piece, |out| out.try_append(text)))
        })
    }
}

fn step(name: &str, argument: &Object<'_>) -> PyResult<Step> {
    Ok(match name {
        "replace" => {
            let (pattern, template): (PyRef<'_, PyPattern>, Vec<Object<'_>>) =
                argument.extract()?;
            let template: Vec<_> = template.iter().map(piece).collect::<PyResult<_>>()?;
            Step::Replace(Replacement::new(&pattern.0, &template)?.into())
        }
        "remove_words" => Step::RemoveWords(stop_table(argument)?),
        "stem" => Step::Stem(stemmer::algorithm(argument)?.into()),
        "transliterate" => Step::Name(NameStep::Transliterate),
        "numbers" => Step::Name(NameStep::Numbers),
        "name_terms" => Step::Name(NameStep::Terms { per_number: argument.extract()? }),
        _ => {
            let (lowercase, accents, form) = argument.extract::<Spelling>()?.parsed()?;
            Step::Normalize(Normalizer::shared(lowercase, accents, form, None)?)
        }
    })
}

fn piece(piece: &Object<'_>) -> PyResult<Piece<Vec<u8>>> {
    let Ok(literal) = piece.cast::<PyString>() else { return piece.extract().map(Piece::Group) };
    let mut bytes = Vec::new();
    strings::borrow(literal)?.encode(&mut bytes)?;
    Ok(Piece::Literal(bytes))
}
