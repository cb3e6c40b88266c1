//! The engine's model, taking Python's documents and giving numpy's arrays without a copy.

use numpy::{Element, IntoPyArray};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use super::counts::PyCounts;
use super::idf::{IdfArray, borrow_idf};
use super::terms::PyTerms;
use super::weighting::Output;
use crate::count::rows::CountedRows;
use crate::count::{Columns, Hasher};
use crate::matrix::{Csr, CsrBuilder, Index};
use crate::model::Model;
use crate::model::queries::{QueryRows, UnknownTerms};
use crate::python::analysis::analyzer::PyAnalyzer;
use crate::python::input::batch::DocumentBatch;
use crate::python::input::non_string::NonStringTerms;
use crate::python::input::{arrays, documents};
use crate::python::runtime::calls;
use crate::search::TOO_LARGE;
use crate::weight::{Dtype, Idf, Norm, TfFormula, Value, Weighting, WeightingOptions};

type Array<'py> = Bound<'py, PyAny>;
/// Data, indices and indptr.
type Arrays<'py> = (Array<'py>, Array<'py>, Array<'py>);

#[pyclass(frozen, name = "Hasher", module = "rapidtfidf._core")]
pub struct PyHasher(Hasher);

#[pymethods]
impl PyHasher {
    #[new]
    fn new(n_features: u32, alternate_sign: bool) -> PyResult<Self> {
        Ok(Self(Hasher::new(n_features, alternate_sign)?))
    }
}

#[pyclass(frozen, name = "Model", module = "rapidtfidf._core")]
pub struct PyModel {
    /// Its idf is the user's own array, which each call borrows afresh so that edits are seen.
    model: Model<Option<Py<PyAny>>>,
    // These add to the model's parts what concerns Python alone.
    analyzer: Py<PyAnalyzer>,
    terms: Option<Py<PyTerms>>,
    output: Output,
    /// Past this many entries or rows, indices are 64 bits wide.
    index_limit: usize,
}

#[pymethods]
impl PyModel {
    #[new]
    fn new(
        analyzer: Py<PyAnalyzer>,
        columns: Bound<'_, PyAny>,
        formula: &Bound<'_, PyAny>,
        weights: &Bound<'_, PyAny>,
        index_limit: usize,
    ) -> PyResult<Self> {
        let (columns, terms) = if let Ok(hasher) = columns.cast::<PyHasher>() {
            (Columns::Hashed(hasher.get().0), None)
        } else {
            let terms = columns.cast_into::<PyTerms>()?.unbind();
            (Columns::of_terms(terms.get().table.clone(), &analyzer.get().engine), Some(terms))
        };
        let output = Output::of(formula, weights)?;
        let model = Model {
            analyzer: analyzer.get().engine.clone(),
            columns,
            weighting: output.weighting.clone(),
            idf: weights.getattr("idf")?.extract()?,
        };
        Ok(Self { model, analyzer, terms, output, index_limit: index_limit.min(i32::MAX as usize) })
    }

    fn transform<'py>(&self, documents: &Bound<'py, PyAny>) -> PyResult<(Arrays<'py>, usize)> {
        Ok((self.weigh(documents.py(), self.count_all(documents)?)?, self.model.columns.count()))
    }

    fn transform_one<'py>(
        &self,
        document: Bound<'py, PyAny>,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let (data, indices, _) = self.weigh(document.py(), self.count_one(document)?)?;
        Ok((indices, data))
    }

    fn matrix_of<'py>(
        &self,
        py: Python<'py>,
        counts: &mut PyCounts,
    ) -> PyResult<(Arrays<'py>, usize)> {
        Ok((self.weigh(py, counts.take_rows(py)?)?, self.model.columns.count()))
    }

    /// The document is read once, since it may be a file or a generator of tokens.
    fn explain<'py>(&self, document: Bound<'py, PyAny>) -> PyResult<(Array<'py>, [Array<'py>; 3])> {
        let (py, held) = (document.py(), self.hold(document)?);
        let idf = self.idf(py)?;
        let row = |options, idf| {
            let model =
                Model { weighting: Weighting::new(options)?.into(), ..self.model.with_idf(idf) };
            assemble(py, &model, self.count(py, &held)?, i32::MAX as usize, false)
        };
        let weights =
            WeightingOptions { drop_zeros: false, ..self.model.weighting.options().clone() };
        let tf = WeightingOptions { norm: Norm::None, ..weights.clone() };
        let counts =
            WeightingOptions { tf: TfFormula::Count, dtype: Dtype::Int64, count_limit: None, ..tf };
        let (counts, columns, _) = row(counts, Idf::None)?;
        Ok((columns, [counts, row(tf, Idf::None)?.0, row(weights, borrow_idf(idf.as_ref())?)?.0]))
    }

    #[allow(clippy::needless_pass_by_value)]
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.analyzer).and_then(|()| visit.call(&self.terms))
    }
}

impl PyModel {
    pub fn columns(&self) -> &Columns {
        &self.model.columns
    }

    pub fn dtype(&self) -> Dtype {
        self.model.weighting.options().dtype
    }

    pub fn count_all(&self, documents: &Bound<'_, PyAny>) -> PyResult<CountedRows> {
        let (foreign, mut counter) = (self.foreign(documents.py()), self.model.counter());
        documents::feed(self.analyzer.get(), foreign, documents, |batch, job| {
            counter.add(batch, job)
        })?;
        Ok(counter.finish())
    }

    fn count_one(&self, document: Bound<'_, PyAny>) -> PyResult<CountedRows> {
        self.count(document.py(), &self.hold(document)?)
    }

    /// Weighted rows for a search, which never become numpy's.
    pub fn rows<V: Value>(&self, py: Python<'_>, rows: CountedRows) -> PyResult<Csr<V, i32>> {
        let idf = self.idf(py)?;
        let model = self.model.with_idf(borrow_idf(idf.as_ref())?);
        calls::run(py, 4 * rows.size(), |job| match CsrBuilder::new(rows, job)? {
            rows if rows.stored().max(rows.rows()) > i32::MAX as usize => Err(TOO_LARGE),
            rows => model.weigh(rows, job),
        })
    }

    /// The same for queries: one string, or a collection.
    pub fn query_rows<V: Value>(
        &self,
        queries: Bound<'_, PyAny>,
        unknown: Option<&UnknownTerms>,
    ) -> PyResult<Csr<V, i32>> {
        let (py, is_one) = (queries.py(), queries.is_instance_of::<PyString>());
        let Some(unknown) = unknown else {
            let rows = if is_one { self.count_one(queries)? } else { self.count_all(&queries)? };
            return self.rows(py, rows);
        };
        self.lend(py, |model| {
            let mut rows = QueryRows::new(model, unknown)?;
            if is_one {
                let held = self.hold(queries)?;
                let batch = held.documents()?;
                calls::run(py, held.work(), |job| rows.add(&batch, job))?;
            } else {
                documents::feed(self.analyzer(), self.foreign(py), &queries, |batch, job| {
                    rows.add(batch, job)
                })?;
            }
            Ok(rows.finish())
        })
    }

    /// The engine's model, with a copy of the idf as it is now.
    pub fn owned(&self, py: Python<'_>) -> PyResult<Model<Option<Vec<f64>>>> {
        self.lend(py, |model| Ok(model.with_idf(model.idf.widened()?)))
    }

    pub fn lend<R>(
        &self,
        py: Python<'_>,
        to: impl FnOnce(&Model<Idf<'_>>) -> PyResult<R>,
    ) -> PyResult<R> {
        to(&self.model.with_idf(borrow_idf(self.idf(py)?.as_ref())?))
    }

    pub fn analyzer(&self) -> &PyAnalyzer {
        self.analyzer.get()
    }

    pub fn foreign<'py>(&self, py: Python<'py>) -> NonStringTerms<'py> {
        self.terms.as_ref().map_or(NonStringTerms::Hash, |terms| terms.get().finder(py))
    }

    fn idf<'py>(&self, py: Python<'py>) -> PyResult<Option<IdfArray<'py>>> {
        self.model.idf.as_ref().map(|idf| idf.bind(py).extract()).transpose()
    }

    fn hold<'py>(&self, document: Bound<'py, PyAny>) -> PyResult<DocumentBatch<'_, 'py>> {
        let mut held = DocumentBatch::new(self.analyzer.get(), self.foreign(document.py()));
        held.push(document, 0).map(|()| held)
    }

    fn count(&self, py: Python<'_>, held: &DocumentBatch<'_, '_>) -> PyResult<CountedRows> {
        let (mut counter, batch) = (self.model.counter(), held.documents()?);
        calls::run(py, held.work(), |job| counter.add(&batch, job))?;
        Ok(counter.finish())
    }

    fn weigh<'py>(&self, py: Python<'py>, rows: CountedRows) -> PyResult<Arrays<'py>> {
        let idf = self.idf(py)?;
        let model = self.model.with_idf(borrow_idf(idf.as_ref())?);
        let is_unsigned = self.output.is_unsigned && self.terms.is_none();
        let (data, indices, indptr) = assemble(py, &model, rows, self.index_limit, is_unsigned)?;
        match &self.output.convert_to {
            None => Ok((data, indices, indptr)),
            Some(dtype) => Ok((arrays::converted(&data, dtype.bind(py))?, indices, indptr)),
        }
    }
}

fn assemble<'py>(
    py: Python<'py>,
    model: &Model<Idf<'_>>,
    rows: CountedRows,
    index_limit: usize,
    is_unsigned: bool,
) -> PyResult<Arrays<'py>> {
    let size = rows.size();
    let rows = calls::run(py, size, |job| CsrBuilder::new(rows, job))?;
    let assemble =
        match (model.weighting.options().dtype, rows.stored().max(rows.rows()) > index_limit) {
            (Dtype::Float64, false) => assemble_as::<f64, i32>,
            (Dtype::Float64, true) => assemble_as::<f64, i64>,
            (Dtype::Float32, false) => assemble_as::<f32, i32>,
            (Dtype::Float32, true) => assemble_as::<f32, i64>,
            (Dtype::Int64, false) => assemble_as::<i64, i32>,
            (Dtype::Int64, true) => assemble_as::<i64, i64>,
        };
    assemble(py, model, rows, is_unsigned)
}

fn assemble_as<'py, V: Value + Element, I: Index + Element>(
    py: Python<'py>,
    model: &Model<Idf<'_>>,
    rows: CsrBuilder,
    is_unsigned: bool,
) -> PyResult<Arrays<'py>> {
    let Csr { data, indices, indptr } =
        calls::run(py, rows.work(), |job| model.weigh::<V, I>(rows, job))?;
    if is_unsigned && data.iter().any(|value| value.widen() < 0.0) {
        return Err(PyOverflowError::new_err(
            "an unsigned dtype cannot hold negative counts: set alternate_sign=False",
        ));
    }
    Ok((
        data.into_pyarray(py).into_any(),
        indices.into_pyarray(py).into_any(),
        indptr.into_pyarray(py).into_any(),
    ))
}
