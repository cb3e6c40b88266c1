//! A fitted model's path from documents to rows.

use std::sync::Arc;

use pyo3::prelude::*;

use super::analyzer::PyAnalyzer;
use super::columns::{PyHasher, Vocabulary};
use super::held::Held;
use super::idf::IdfArray;
use super::weighting::{Arrays, PyWeighting};
use super::{calls, documents};
use crate::count::{Columns, Hasher, Transform};
use crate::terms::TermTable;

enum OwnedColumns {
    Vocabulary(Arc<TermTable>),
    Hashed(Hasher),
}

#[pyclass(frozen, module = "rapidtfidf._core")]
pub struct Transformer {
    analyzer: Py<PyAnalyzer>,
    columns: OwnedColumns,
    weighting: Py<PyWeighting>,
    threads: Py<PyAny>,
}

#[pymethods]
impl Transformer {
    #[new]
    fn new(
        analyzer: Py<PyAnalyzer>,
        columns: &Bound<'_, PyAny>,
        weighting: Py<PyWeighting>,
        threads: Py<PyAny>,
    ) -> PyResult<Self> {
        let columns = match columns.cast::<PyHasher>() {
            Ok(hasher) => OwnedColumns::Hashed(hasher.get().0),
            Err(_) => OwnedColumns::Vocabulary(columns.cast::<Vocabulary>()?.get().0.clone()),
        };
        Ok(Self { analyzer, columns, weighting, threads })
    }

    fn transform<'py>(
        &self,
        documents: &Bound<'py, PyAny>,
        idf: Option<IdfArray<'py>>,
    ) -> PyResult<Arrays<'py>> {
        let (threads, mut transform) = (self.threads.bind(documents.py()), self.start());
        let work = documents::feed(self.analyzer.get(), documents, threads, |batch, job| {
            transform.add(batch, job)
        })?;
        let rows = calls::run(threads, work, |job| transform.finish(job))?;
        self.weighting.get().assemble(rows, idf, threads)
    }

    fn transform_one<'py>(
        &self,
        document: Bound<'py, PyAny>,
        idf: Option<IdfArray<'py>>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let (threads, mut transform) = (self.threads.bind(document.py()), self.start());
        let mut held = Held::new(self.analyzer.get());
        held.push(document, 0)?;
        let rows = held.lend(|batch| {
            calls::run(threads, held.work(), |job| {
                transform.add(batch, job).and_then(|()| transform.finish(job))
            })
        })?;
        let (data, indices, _) = self.weighting.get().assemble(rows, idf, threads)?;
        Ok((indices, data))
    }
}

impl Transformer {
    fn start(&self) -> Transform<'_> {
        let columns = match &self.columns {
            OwnedColumns::Vocabulary(table) => Columns::Vocabulary(table),
            OwnedColumns::Hashed(hasher) => Columns::Hashed(*hasher),
        };
        Transform::new(&self.analyzer.get().engine, columns)
    }
}
