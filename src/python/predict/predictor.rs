//! The engine's predictor, taking Python's documents and giving numpy's arrays.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;

use super::pipeline;
use crate::predict::Predictor;
use crate::predict::features::Features;
use crate::predict::linear::Coefficients;
use crate::python::input::batch::DocumentBatch;
use crate::python::input::{documents, iterables};
use crate::python::model::transform::PyModel;
use crate::python::runtime::{callbacks, calls, threads};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::text::document::Document;

type Object<'py> = Bound<'py, PyAny>;
type Numbers<'py> = Bound<'py, PyArray1<f64>>;

/// `head` and each step, which comes with its idf, are from `_predictor/spec.py`.
#[pyclass(frozen, name = "Predictor", module = "rapidtfidf._core")]
pub struct PyPredictor {
    engine: Predictor,
    /// The models that preprocess the documents: only one, if all do so alike.
    readers: Vec<Py<PyModel>>,
}

#[pymethods]
impl PyPredictor {
    #[new]
    #[allow(clippy::needless_pass_by_value)]
    fn new(
        mut models: Vec<Py<PyModel>>,
        steps: Vec<(Object<'_>, Option<Object<'_>>)>,
        head: &Object<'_>,
        arrays: &Object<'_>,
    ) -> PyResult<Self> {
        let parts =
            models.iter().map(|model| model.get().owned(head.py())).collect::<PyResult<_>>()?;
        let steps = steps.iter().map(|(step, idf)| pipeline::step(step, idf.as_ref()));
        let features = Features::new(parts, steps.collect::<PyResult<_>>()?)?;
        let engine =
            Predictor::new(features, pipeline::linear(head, arrays)?, pipeline::head(head)?)?;
        if read_alike(head.py(), &models)? {
            // The one with most work for a character decides soonest to use threads.
            models.sort_by_key(|model| !model.get().analyzer().engine.work_per_character());
            models.truncate(1);
        }
        Ok(Self { engine, readers: models })
    }

    /// Returns a row for each document. A label is the position of its class.
    fn run<'py>(
        &self,
        method: &str,
        documents: &Object<'py>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        iterables::refuse_mapping(documents, "texts")?;
        let (py, mut prediction) = (documents.py(), self.engine.begin(pipeline::method(method)?));
        if let [reader] = &self.readers[..] {
            let (analyzer, non_strings) =
                (reader.get().analyzer(), reader.get().non_string_terms(py));
            documents::feed(analyzer, non_strings, documents, |batch, job| {
                prediction.add(&[batch], job)
            })?;
        } else {
            iterables::check_collection(documents)?;
            self.feed_each_reader(py, iterables::items(documents)?, |all, job| {
                prediction.add(all, job)
            })?;
        }
        let (numbers, width) = prediction.finish();
        let table = Array2::from_shape_vec((numbers.len() / width, width), numbers);
        Ok(table.expect("each document has so many").into_pyarray(py))
    }

    /// A document's columns, their values, and their coefficients one column after another.
    fn explain<'py>(&self, document: Object<'py>) -> PyResult<(Vec<u32>, [Numbers<'py>; 2])> {
        let (py, mut row) = (document.py(), Default::default());
        let find = |all: &[&[Document<'_>]], job: &Job<'_>| {
            self.engine.row(all, job).map(|found| row = found)
        };
        self.feed_each_reader(py, [Ok(document)].into_iter(), find)?;
        let ((columns, values), mut coefficients) = (row, Vec::new());
        self.engine.linear.of_columns(&columns).try_for_each(|each| coefficients.try_push(each))?;
        Ok((columns, [values.into_pyarray(py), coefficients.into_pyarray(py)]))
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Ok(match &self.engine.linear.coefficients {
            Coefficients::Single(all) => memory::copy(all)?.into_pyarray(py).into_any(),
            Coefficients::Double(all) => memory::copy(all)?.into_pyarray(py).into_any(),
        })
    }
}

impl PyPredictor {
    /// Gives `add` batches that are not empty, as preprocessed by each reader.
    fn feed_each_reader<'py>(
        &self,
        py: Python<'py>,
        documents: impl Iterator<Item = PyResult<Object<'py>>>,
        mut add: impl FnMut(&[&[Document<'_>]], &Job<'_>) -> Result<()> + Send,
    ) -> PyResult<()> {
        let readers = self.readers.iter().map(Py::get);
        let mut all: Vec<_> = readers
            .map(|model| DocumentBatch::new(model.analyzer(), model.non_string_terms(py)))
            .collect();
        let (mut documents, threads) =
            (documents.enumerate().peekable(), threads::thread_count(py)?);
        while let Some((row, document)) = documents.next() {
            let document = document?;
            all.iter_mut().try_for_each(|batch| batch.push(document.clone(), row))?;
            callbacks::check_signals_at(py, row)?;
            if all.iter().any(|batch| batch.is_full(threads)) || documents.peek().is_none() {
                let inputs =
                    all.iter().map(DocumentBatch::documents).collect::<PyResult<Vec<_>>>()?;
                let inputs: Vec<_> = inputs.iter().map(|input| &input[..]).collect();
                let task = |job: &Job<'_>| add(&inputs, job);
                if self.readers.iter().any(|model| model.get().analyzer().calls_python()) {
                    calls::run_attached(py, task)?;
                } else {
                    calls::run_on(py, threads, all.iter().map(DocumentBatch::work).sum(), task)?;
                }
                all.iter_mut().for_each(DocumentBatch::clear);
            }
        }
        Ok(())
    }
}

/// Whether each document can be read and decoded once, for all the models.
fn read_alike(py: Python<'_>, models: &[Py<PyModel>]) -> PyResult<bool> {
    let analyzers = || models.iter().map(|model| model.get().analyzer());
    let Some(first) = analyzers().next().map(|it| &it.reader) else { return Ok(true) };
    for analyzer in analyzers() {
        let reader = &analyzer.reader;
        let is_alike = reader.steps.is_empty()
            && !analyzer.calls_python()
            && reader.missing == first.missing
            && reader.decoding.as_ref().into_pyobject(py)?.eq(first.decoding.as_ref())?;
        if !is_alike {
            return Ok(false);
        }
    }
    Ok(true)
}
