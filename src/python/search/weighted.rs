//! A segment's rows with their weights: what is searched under every scheme but BM25.

use std::sync::Arc;

use numpy::Element;
use pyo3::prelude::*;

use super::engine::Engine;
use super::fitted::ModelRows;
use crate::index::documents::Documents;
use crate::index::labels::Labels;
use crate::matrix::Csr;
use crate::python::model::transform::PyModel;
use crate::runtime::memory;
use crate::search::{Duplicates, Matrix, Queries, Score, SearchOptions};
use crate::terms::ABSENT;
use crate::weight::{Dtype, Norm};

pub struct Weighted {
    pub documents: Arc<Documents>,
    engine: Typed,
}

pub enum Typed {
    Single(Engine<f32>),
    Double(Engine<f64>),
}

/// A type of score, which knows the engines of its own type.
pub trait Float: Score + Element {
    fn engine(typed: &Typed) -> Option<&Engine<Self>>;
}

impl Float for f32 {
    fn engine(typed: &Typed) -> Option<&Engine<Self>> {
        if let Typed::Single(engine) = typed { Some(engine) } else { None }
    }
}

impl Float for f64 {
    fn engine(typed: &Typed) -> Option<&Engine<Self>> {
        if let Typed::Double(engine) = typed { Some(engine) } else { None }
    }
}

impl Weighted {
    pub fn new(py: Python<'_>, documents: Arc<Documents>, counted: ModelRows) -> PyResult<Self> {
        let ModelRows { rows, model } = counted;
        let is_cosine = matches!(model.get().weighting().norm(), Norm::L2);
        let (model, columns) = (PyModel::in_floats(model, py)?, rows.columns);
        let keys = documents.keys.as_ref().map(|keys| &keys.of_document[..]);
        let engine = if model.get().dtype() == Dtype::Float32 {
            let rows = model.get().rows(py, rows)?;
            Typed::Single(Engine::new(py, Matrix::of(&rows, columns), keys, is_cosine)?)
        } else {
            let rows = model.get().rows(py, rows)?;
            Typed::Double(Engine::new(py, Matrix::of(&rows, columns), keys, is_cosine)?)
        };
        Ok(Self { documents, engine })
    }

    /// The mask is of documents, and the hits are rows. Without queries, each document is one.
    pub fn search<V: Float>(
        &self,
        py: Python<'_>,
        queries: Option<(Matrix<'_, V>, Option<&Labels>)>,
        options: SearchOptions<'_>,
    ) -> PyResult<Csr<V, i64>> {
        let keys = queries.and_then(|(_, keys)| keys).zip(self.documents.keys.as_ref());
        let keys = keys.map(|(asked, held)| {
            let held = |query| asked.get(query).and_then(|key| held.table.find(key));
            memory::collect(
                (0..asked.of_document.len() as u32).map(|it| held(it).unwrap_or(ABSENT)),
            )
        });
        let keys = keys.transpose()?;
        let queries =
            queries.map_or(Queries::Indexed, |it| Queries::External(it.0, keys.as_deref()));
        let mut hits = self.engine().search(py, queries, options, false)?;
        hits.indices.iter_mut().for_each(|hit| *hit = self.documents.rows[*hit as usize].into());
        Ok(hits)
    }

    /// With a value for each of so many rows. A removed row's representative is -1.
    pub fn duplicates<V: Float>(
        &self,
        py: Python<'_>,
        (threshold, n_rows): (f64, usize),
        progress: Option<&Py<PyAny>>,
    ) -> PyResult<Duplicates<V>> {
        let (found, rows) =
            (self.engine().duplicates(py, threshold, progress)?, &self.documents.rows);
        let mut all = Duplicates { rows: memory::zeroed(n_rows)?, scores: memory::zeroed(n_rows)? };
        all.rows.fill(-1);
        for ((&row, first), score) in rows.iter().zip(found.rows).zip(found.scores) {
            (all.rows[row as usize], all.scores[row as usize]) =
                (rows[first as usize].into(), score);
        }
        Ok(all)
    }

    fn engine<V: Float>(&self) -> &Engine<V> {
        V::engine(&self.engine).expect("an index has one type of score")
    }
}
