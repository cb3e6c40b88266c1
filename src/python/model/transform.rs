//! The engine's model, taking Python's documents and giving numpy's arrays without a copy.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use numpy::{Element, IntoPyArray, PyArrayDescrMethods};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use super::dtypes::{float_dtype, is_of};
use super::idf::{IdfArray, borrow_idf};
use super::stats::CorpusStats;
use super::terms::PyTerms;
use super::weighting::PyWeighting;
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
pub type Arrays<'py> = (Array<'py>, Array<'py>, Array<'py>);
/// Those, and the number of columns.
pub type CsrParts<'py> = (Arrays<'py>, usize);

/// Past this many entries or rows, indices are 64 bits wide.
static INDEX_LIMIT: AtomicUsize = AtomicUsize::new(i32::MAX as usize);

/// Lets tests reach wide indices without a matrix of 40 GB.
#[pyfunction]
pub fn set_index_limit(limit: i32) {
    INDEX_LIMIT.store(limit as usize, Relaxed);
}

/// Columns by murmur3. A lone surrogate in a term is a `UnicodeEncodeError`.
#[pyclass(frozen, name = "Hasher", module = "rapidtfidf._core")]
pub struct PyHasher(Hasher);

#[pymethods]
impl PyHasher {
    #[new]
    fn new(n_features: u32, alternate_sign: bool) -> PyResult<Self> {
        Ok(Self(Hasher::new(n_features, alternate_sign)?))
    }
}

/// Turns documents into rows. It never changes.
///
/// A count that the dtype cannot hold is an `OverflowError`. An idf of the wrong length, and under a
/// norm a value that is not finite, is a `ValueError` when it is used.
#[pyclass(frozen, name = "Model", module = "rapidtfidf._core")]
pub struct PyModel {
    /// Its idf is the user's own array, which each call borrows afresh so that edits are seen.
    model: Model<Option<Py<PyAny>>>,
    // These add to the model's parts what concerns Python alone.
    analyzer: Py<PyAnalyzer>,
    #[pyo3(get, name = "columns")]
    source_columns: Py<PyAny>,
    terms: Option<Py<PyTerms>>,
    #[pyo3(get)]
    weighting: Py<PyWeighting>,
    #[pyo3(get)]
    stats: Py<CorpusStats>,
}

#[pymethods]
impl PyModel {
    #[new]
    #[pyo3(signature = (analyzer, columns, weighting, stats=None))]
    pub fn new(
        analyzer: Py<PyAnalyzer>,
        columns: Bound<'_, PyAny>,
        weighting: Py<PyWeighting>,
        stats: Option<Py<CorpusStats>>,
    ) -> PyResult<Self> {
        let (py, engine) = (columns.py(), analyzer.get().engine.clone());
        let stats = stats.map_or_else(|| Py::new(py, CorpusStats::default()), Ok)?;
        let terms = columns.cast::<PyTerms>().ok().map(|terms| terms.clone().unbind());
        let model = Model {
            columns: match &terms {
                Some(terms) => Columns::of_terms(terms.get().table.clone(), &engine),
                None => Columns::Hashed(columns.cast::<PyHasher>()?.get().0),
            },
            analyzer: engine,
            weighting: weighting.get().engine(py, stats.get())?.into(),
            idf: stats.get().idf.as_ref().map(|idf| idf.clone_ref(py)),
        };
        Ok(Self { model, analyzer, source_columns: columns.unbind(), terms, weighting, stats })
    }

    /// A model of the same rows, in float64 unless they are float32.
    pub fn in_floats(this: Py<Self>, py: Python<'_>) -> PyResult<Py<Self>> {
        let weighting = this.get().weighting();
        if !weighting.is_counts() {
            return Ok(this);
        }
        let dtype = float_dtype(weighting.dtype.bind(py))?.unbind();
        this.get().with_counts(py, PyWeighting { dtype, ..weighting.as_counts(py) })
    }

    fn transform<'py>(&self, documents: &Bound<'py, PyAny>) -> PyResult<CsrParts<'py>> {
        self.matrix(documents.py(), self.count_all(documents)?)
    }

    fn transform_one<'py>(
        &self,
        document: Bound<'py, PyAny>,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let (data, indices, _) = self.weigh(document.py(), self.count_one(document)?)?;
        Ok((indices, data))
    }

    /// Returns the columns of a document's terms, and their counts, tf and weights.
    ///
    /// The document is read once, since it may be a file or a generator of tokens.
    fn explain<'py>(&self, document: Bound<'py, PyAny>) -> PyResult<(Array<'py>, [Array<'py>; 3])> {
        let (py, batch) = (document.py(), self.batch_of(document)?);
        let idf = self.idf(py)?;
        let row = |options, idf| {
            let model =
                Model { weighting: Weighting::new(options)?.into(), ..self.model.with_idf(idf) };
            assemble(py, &model, self.count(py, &batch)?, false)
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
        visit.call(&self.analyzer)?;
        visit.call(&self.source_columns)?;
        visit.call(&self.terms)?;
        visit.call(&self.weighting)
    }
}

impl PyModel {
    /// The same analysis and columns, with a weighting that needs no statistics.
    pub fn with_counts(&self, py: Python<'_>, weighting: PyWeighting) -> PyResult<Py<Self>> {
        let (analyzer, columns) =
            (self.analyzer.clone_ref(py), self.source_columns.bind(py).clone());
        Py::new(py, Self::new(analyzer, columns, Py::new(py, weighting)?, None)?)
    }

    pub fn matrix<'py>(&self, py: Python<'py>, rows: CountedRows) -> PyResult<CsrParts<'py>> {
        Ok((self.weigh(py, rows)?, self.model.columns.count()))
    }

    pub fn weighting(&self) -> &PyWeighting {
        self.weighting.get()
    }

    pub fn columns(&self) -> &Columns {
        &self.model.columns
    }

    pub fn tf(&self) -> TfFormula {
        self.model.weighting.options().tf
    }

    pub fn dtype(&self) -> Dtype {
        self.model.weighting.options().dtype
    }

    pub fn count_all(&self, documents: &Bound<'_, PyAny>) -> PyResult<CountedRows> {
        let (non_strings, mut counter) =
            (self.non_string_terms(documents.py()), self.model.counter());
        documents::feed(self.analyzer.get(), non_strings, documents, |batch, job| {
            counter.add(batch, job)
        })?;
        Ok(counter.finish())
    }

    fn count_one(&self, document: Bound<'_, PyAny>) -> PyResult<CountedRows> {
        self.count(document.py(), &self.batch_of(document)?)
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
        self.with_idf_borrowed(py, |model| {
            let mut rows = QueryRows::new(model, unknown)?;
            if is_one {
                let batch = self.batch_of(queries)?;
                let documents = batch.documents()?;
                self.analyzer().run(py, batch.work(), |job| rows.add(&documents, job))?;
            } else {
                documents::feed(
                    self.analyzer(),
                    self.non_string_terms(py),
                    &queries,
                    |batch, job| rows.add(batch, job),
                )?;
            }
            Ok(rows.finish())
        })
    }

    /// The engine's model, with a copy of the idf as it is now.
    pub fn owned(&self, py: Python<'_>) -> PyResult<Model<Option<Vec<f64>>>> {
        self.with_idf_borrowed(py, |model| Ok(model.with_idf(model.idf.widened()?)))
    }

    pub fn with_idf_borrowed<R>(
        &self,
        py: Python<'_>,
        to: impl FnOnce(&Model<Idf<'_>>) -> PyResult<R>,
    ) -> PyResult<R> {
        to(&self.model.with_idf(borrow_idf(self.idf(py)?.as_ref())?))
    }

    pub fn analyzer(&self) -> &PyAnalyzer {
        self.analyzer.get()
    }

    pub fn non_string_terms<'py>(&self, py: Python<'py>) -> NonStringTerms<'py> {
        self.terms.as_ref().map_or(NonStringTerms::Hash, |terms| terms.get().non_string_lookup(py))
    }

    fn idf<'py>(&self, py: Python<'py>) -> PyResult<Option<IdfArray<'py>>> {
        self.model.idf.as_ref().map(|idf| idf.bind(py).extract()).transpose()
    }

    fn batch_of<'py>(&self, document: Bound<'py, PyAny>) -> PyResult<DocumentBatch<'_, 'py>> {
        let mut batch =
            DocumentBatch::new(self.analyzer.get(), self.non_string_terms(document.py()));
        batch.push(document, 0).map(|()| batch)
    }

    fn count(&self, py: Python<'_>, batch: &DocumentBatch<'_, '_>) -> PyResult<CountedRows> {
        let (mut counter, documents) = (self.model.counter(), batch.documents()?);
        self.analyzer().run(py, batch.work(), |job| counter.add(&documents, job))?;
        Ok(counter.finish())
    }

    fn weigh<'py>(&self, py: Python<'py>, rows: CountedRows) -> PyResult<Arrays<'py>> {
        let idf = self.idf(py)?;
        let model = self.model.with_idf(borrow_idf(idf.as_ref())?);
        let dtype = self.weighting().dtype.bind(py);
        let is_unsigned = self.terms.is_none() && dtype.kind() == b'u';
        let (data, indices, indptr) = assemble(py, &model, rows, is_unsigned)?;
        // The engine counts in int64, whatever other type the user has asked for.
        if self.dtype() == Dtype::Int64 && !is_of::<i64>(dtype) {
            return Ok((arrays::converted(&data, dtype)?, indices, indptr));
        }
        Ok((data, indices, indptr))
    }
}

fn assemble<'py>(
    py: Python<'py>,
    model: &Model<Idf<'_>>,
    rows: CountedRows,
    is_unsigned: bool,
) -> PyResult<Arrays<'py>> {
    let size = rows.size();
    let rows = calls::run(py, size, |job| CsrBuilder::new(rows, job))?;
    let assemble = match (
        model.weighting.options().dtype,
        rows.stored().max(rows.rows()) > INDEX_LIMIT.load(Relaxed),
    ) {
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
    let csr = calls::run(py, rows.work(), |job| model.weigh::<V, I>(rows, job))?;
    if is_unsigned && csr.data.iter().any(|value| value.widen() < 0.0) {
        return Err(PyOverflowError::new_err(
            "an unsigned dtype cannot hold negative counts: set alternate_sign=False",
        ));
    }
    Ok(into_arrays(py, csr))
}

pub fn into_arrays<V: Element, I: Element>(py: Python<'_>, csr: Csr<V, I>) -> Arrays<'_> {
    (
        csr.data.into_pyarray(py).into_any(),
        csr.indices.into_pyarray(py).into_any(),
        csr.indptr.into_pyarray(py).into_any(),
    )
}
