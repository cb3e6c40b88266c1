//! Normalising and stemming, as `Spelling` in `_analysis/spelling.py` describes them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::stemmer;
use crate::analyze::aliases::Aliases;
use crate::analyze::normalize::form::{Case, Folding, Form, Stripping};
use crate::analyze::normalize::{Accents, Group, Normalizer};
use crate::analyze::stem::Stemmer;
use crate::python::input::strings;
use crate::python::model::terms::PyTerms;
use crate::python::runtime::calls;
use crate::runtime::job::Job;
use crate::simd::Level;

/// What it costs to normalise and stem one entry of a vocabulary.
const WORK_PER_ENTRY: usize = 200;

/// The settings of normalising and stemming. The default leaves text unchanged.
#[derive(Default, FromPyObject)]
pub struct Spelling {
    form: Option<String>,
    lowercase: bool,
    accents: Option<String>,
    stemmer: Option<Py<PyAny>>,
    strips_stems: bool,
    version: u32,
}

impl Spelling {
    /// Whether to lower-case, and the other two settings of a normalizer.
    pub fn parsed(&self) -> PyResult<(bool, Accents, Form)> {
        let case = match self.form.as_deref() {
            None => return Ok((self.lowercase, self.accents()?, Form::Unchanged)),
            Some("nfc") => return Ok((self.lowercase, self.accents()?, Form::Composed)),
            Some("fold" | "turkish") if !self.lowercase => Case::Keep,
            Some("fold") => Case::Fold,
            Some("turkish") => Case::Turkish,
            Some(other) => return Err(unknown("form", other)),
        };
        let stripping = match self.accents.as_deref() {
            None => Stripping::None,
            Some("loose") => Stripping::Loose,
            Some(_) => Stripping::All,
        };
        Ok((self.lowercase, Accents::Keep, Form::Folded(case, stripping, self.folding())))
    }

    pub fn stemmer(&self, py: Python<'_>) -> PyResult<Option<Stemmer>> {
        let algorithm = self.stemmer.as_ref().map(|it| stemmer::algorithm(it.bind(py)));
        Ok(Stemmer::new(algorithm.transpose()?, self.strips_stems, self.folding()))
    }

    pub fn callable_stemmer(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        stemmer::callable(self.stemmer.as_ref()?.bind(py))
    }

    pub fn aliases(&self, py: Python<'_>, vocabulary: &PyTerms) -> PyResult<Option<Aliases>> {
        let (lowercase, accents, form) = self.parsed()?;
        let normalizer = Normalizer::shared(lowercase, accents, form, None)?;
        let (table, stemmer) = (vocabulary.table.clone(), self.stemmer(py)?);
        let work = WORK_PER_ENTRY * table.terms().len();
        let task = |job: &Job<'_>| Aliases::new(table, &normalizer, stemmer.as_ref(), job);
        match self.callable_stemmer(py) {
            Some(_) => calls::run_attached(py, task),
            None => calls::run_on(py, 1, work, task),
        }
    }

    fn folding(&self) -> Folding {
        if self.version < 2 { Folding::Standard } else { Folding::Corrected }
    }

    fn accents(&self) -> PyResult<Accents> {
        match self.accents.as_deref() {
            None => Ok(Accents::Keep),
            Some("unicode") => Ok(Accents::Unicode),
            Some("ascii") => Ok(Accents::Ascii),
            Some(other) => Err(unknown("accent mode", other)),
        }
    }
}

#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn normalize<'py>(
    text: &Bound<'py, PyString>,
    spelling: Spelling,
) -> PyResult<Bound<'py, PyAny>> {
    let (lowercase, accents, form) = spelling.parsed()?;
    let normalizer = Normalizer::uncached(lowercase, accents).in_form(form);
    let (document, mut group) = (strings::borrow(text)?, Group::default());
    calls::run_on(text.py(), 1, document.size(), |job| {
        normalizer.fill(Level::current(), &mut group, &[document], job)
    })?;
    strings::to_str(text.py(), &group.text.padded()[..group.ends[0] as usize])
}

#[pyfunction]
#[allow(clippy::needless_pass_by_value)]
pub fn stem<'py>(token: &Bound<'py, PyString>, spelling: Spelling) -> PyResult<Bound<'py, PyAny>> {
    let mut bytes = Vec::new();
    strings::borrow(token)?.encode(&mut bytes)?;
    let Some(stemmer) = spelling.stemmer(token.py())? else { return Ok(token.clone().into_any()) };
    strings::to_str(token.py(), &stemmer.stem(&bytes)?)
}

fn unknown(what: &str, name: &str) -> PyErr {
    PyValueError::new_err(format!("unknown {what} '{name:.80}'"))
}
