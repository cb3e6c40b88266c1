//! A counted corpus on its way to a model.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::terms::PyTerms;
use crate::count::rows::CountedRows;
use crate::count::statistics::CorpusSize;
use crate::count::{Counts, Fit, FitOutputs};
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::input::documents;
use crate::python::input::non_string::NonStringTerms;
use crate::python::runtime::calls;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::terms::TermTable;
use crate::vocabulary::VocabularyBuilder;

/// The engine's counts, with each step on them run as a call that Ctrl-C can stop.
pub struct CountedCorpus<'py> {
    selected: VocabularyBuilder,
    /// The numbers that counting gave to terms that are not strings.
    non_strings: Bound<'py, PyDict>,
    /// What counting came to, which bounds the work of each later step.
    work: usize,
    pub n_documents: usize,
    /// How many terms the documents had, with repeats.
    pub length: u64,
}

impl<'py> CountedCorpus<'py> {
    /// The terms of a `fixed` vocabulary are all selected from the start.
    pub fn count(
        analyzer: &PyAnalyzer,
        documents: &Bound<'py, PyAny>,
        fixed: Option<&PyTerms>,
        keep: FitOutputs,
    ) -> PyResult<Self> {
        let (py, table) = (documents.py(), fixed.map(|terms| &*terms.table));
        let numbers = PyDict::new(py);
        let others = fixed.map_or_else(
            || NonStringTerms::Add(numbers.clone()),
            |terms| terms.non_string_lookup(py),
        );
        let mut fit = Fit::new(&analyzer.engine, table, keep);
        let work = documents::feed(analyzer, others, documents, |batch, job| fit.add(batch, job))?;
        let counts = calls::run(py, work, |job| fit.finish(job))?;
        Ok(Self { non_strings: numbers, ..Self::of(py, counts, table, work)? })
    }

    /// For counts whose terms are all strings.
    pub fn of(
        py: Python<'py>,
        counts: Counts,
        fixed: Option<&TermTable>,
        work: usize,
    ) -> PyResult<Self> {
        let CorpusSize { documents: n_documents, length } = counts.corpus_size;
        let selected = match fixed {
            Some(fixed) => VocabularyBuilder::fixed(counts, fixed.terms().len())?,
            None => VocabularyBuilder::new(counts),
        };
        Ok(Self { selected, non_strings: PyDict::new(py), work, n_documents, length })
    }

    pub fn py(&self) -> Python<'py> {
        self.non_strings.py()
    }

    /// The kept rows, over the selected terms.
    pub fn into_rows(self) -> PyResult<CountedRows> {
        let (py, selected) = (self.py(), self.selected);
        calls::run(py, self.work, |job| selected.into_rows(job))
    }

    pub fn read<R: Send>(
        &self,
        read: impl FnOnce(&VocabularyBuilder, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let selected = &self.selected;
        calls::run(self.py(), self.work, |job| read(selected, job))
    }

    pub fn change<R: Send>(
        &mut self,
        change: impl FnOnce(&mut VocabularyBuilder, &Job<'_>) -> Result<R> + Send,
    ) -> PyResult<R> {
        let (py, selected) = (self.py(), &mut self.selected);
        calls::run(py, self.work, |job| change(selected, job))
    }

    pub fn are_text(&self) -> bool {
        self.non_strings.is_empty()
    }

    pub fn selected_terms(&self) -> PyResult<PyTerms> {
        Ok(PyTerms::of(self.read(VocabularyBuilder::vocabulary)?, self.non_strings.clone()))
    }
}
