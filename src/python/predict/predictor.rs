//! The engine's predictor, taking Python's documents and giving numpy's arrays.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::pipeline;
use crate::predict::features::{Features, Inputs, Part};
use crate::predict::linear::Coefficients;
use crate::predict::{Prediction, Predictor};
use crate::python::input::batch::DocumentBatch;
use crate::python::input::{documents, iterables};
use crate::python::model::transform::PyModel;
use crate::python::runtime::{callbacks, calls, threads};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};

type Object<'py> = Bound<'py, PyAny>;
type Numbers<'py> = Bound<'py, PyArray1<f64>>;

const MISMATCH: Error = Error::Invalid("the columns do not fit the predictor");

/// `spec` is from `_predictor/spec.py`, and `models` has one for each of its parts of text.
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
    fn new(mut models: Vec<Py<PyModel>>, spec: &Object<'_>, arrays: &Object<'_>) -> PyResult<Self> {
        let (py, field) = (spec.py(), |name| spec.getattr(name));
        let (inputs, mut texts): (Vec<Object<'_>>, _) =
            (field("inputs")?.extract()?, models.iter());
        let mut parts = Vec::new();
        for input in &inputs {
            parts.push(match input.getattr("kind")?.extract()? {
                "text" => Part::Text(texts.next().ok_or(MISMATCH)?.get().owned(py)?),
                "category" => Part::Category(input.getattr("names")?.len()?),
                _ => Part::Number,
            });
        }
        texts.try_for_each(|model| model.get().owned(py).map(|it| parts.push(Part::Text(it))))?;
        let steps: Vec<Object<'_>> = field("steps")?.extract()?;
        let steps = steps.iter().enumerate().map(|(nth, step)| pipeline::step(step, nth, arrays));
        let features = Features::new(parts, steps.collect::<PyResult<_>>()?)?;
        let (head, splits): (_, Vec<u32>) = (field("head")?, field("splits")?.extract()?);
        let linear = pipeline::linear(&head, arrays, splits.len() + 1)?;
        let engine = Predictor::new(features, linear, splits, pipeline::answer(&head)?)?;
        if inputs.is_empty() && read_alike(py, &models)? {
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
                prediction.add(Inputs { texts: &[batch], cells: &[] }, job)
            })?;
        } else {
            iterables::check_collection(documents)?;
            let (rows, text) = (iterables::items(documents)?, |it: &Object<'py>, _| Ok(it.clone()));
            self.feed_each_reader(py, (rows, text), &[], |inputs, job| {
                prediction.add(inputs, job)
            })?;
        }
        Ok(table(py, prediction))
    }

    /// The same for a table: its columns of text, and those of numbers and of categories' columns.
    #[allow(clippy::needless_pass_by_value)]
    fn run_table<'py>(
        &self,
        py: Python<'py>,
        method: &str,
        texts: Vec<Bound<'py, PyList>>,
        #[pyo3(from_py_with = number_columns)] cells: Vec<Vec<f64>>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let mut prediction = self.engine.begin(pipeline::method(method)?);
        let rows = (0..texts.first().map_or(0, PyListMethods::len)).map(Ok);
        let text = |&row: &usize, nth: usize| texts.get(nth).ok_or(MISMATCH)?.get_item(row);
        self.feed_each_reader(py, (rows, text), &cells, |inputs, job| prediction.add(inputs, job))?;
        Ok(table(py, prediction))
    }

    /// One row's columns, their values, and their coefficients one column after another. It has a
    /// text for each model.
    #[allow(clippy::needless_pass_by_value)]
    fn explain<'py>(
        &self,
        texts: &Bound<'py, PyList>,
        #[pyo3(from_py_with = number_columns)] cells: Vec<Vec<f64>>,
    ) -> PyResult<(Bound<'py, PyArray1<u32>>, [Numbers<'py>; 2])> {
        let (py, mut row) = (texts.py(), Default::default());
        let find = |inputs: Inputs<'_>, job: &Job<'_>| {
            self.engine.row(inputs, job).map(|found| row = found)
        };
        self.feed_each_reader(
            py,
            ([Ok(())].into_iter(), |(), nth| texts.get_item(nth)),
            &cells,
            find,
        )?;
        let ((columns, values), mut coefficients) = (row, Vec::new());
        self.engine.linear.of_columns(&columns).try_for_each(|each| coefficients.try_push(each))?;
        Ok((columns.into_pyarray(py), [values.into_pyarray(py), coefficients.into_pyarray(py)]))
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Ok(match &self.engine.linear.coefficients {
            Coefficients::Single(all) => memory::copy(all)?.into_pyarray(py).into_any(),
            Coefficients::Double(all) => memory::copy(all)?.into_pyarray(py).into_any(),
        })
    }
}

impl PyPredictor {
    /// Gives `add` batches that are not empty, as preprocessed by each reader. `text` gives a row's
    /// document for the nth reader.
    fn feed_each_reader<'py, R>(
        &self,
        py: Python<'py>,
        (documents, text): (
            impl Iterator<Item = PyResult<R>>,
            impl Fn(&R, usize) -> PyResult<Object<'py>>,
        ),
        cells: &[Vec<f64>],
        mut add: impl FnMut(Inputs<'_>, &Job<'_>) -> Result<()> + Send,
    ) -> PyResult<()> {
        let readers = self.readers.iter().map(Py::get);
        let mut all: Vec<_> = readers
            .map(|model| DocumentBatch::new(model.analyzer(), model.non_string_terms(py)))
            .collect();
        let (mut documents, threads) =
            (documents.enumerate().peekable(), threads::thread_count(py)?);
        while let Some((row, document)) = documents.next() {
            let document = document?;
            all.iter_mut()
                .enumerate()
                .try_for_each(|(nth, it)| it.push(text(&document, nth)?, row))?;
            callbacks::check_signals_at(py, row)?;
            if all.iter().any(|batch| batch.is_full(threads)) || documents.peek().is_none() {
                let inputs =
                    all.iter().map(DocumentBatch::documents).collect::<PyResult<Vec<_>>>()?;
                let inputs: Vec<_> = inputs.iter().map(|input| &input[..]).collect();
                let rows = row + 1 - inputs[0].len()..row + 1;
                let cells = cells.iter().map(|column| column.get(rows.clone()).ok_or(MISMATCH));
                let cells = cells.collect::<Result<Vec<_>>>()?;
                let task = |job: &Job<'_>| add(Inputs { texts: &inputs, cells: &cells }, job);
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

/// As `extract`, which would abort where a long column does not fit in memory.
fn number_columns(lists: &Object<'_>) -> PyResult<Vec<Vec<f64>>> {
    let lists = lists.cast::<PyList>()?;
    let mut columns = memory::with_capacity(lists.len())?;
    for list in lists {
        let list = list.cast::<PyList>()?;
        let mut column = memory::with_capacity(list.len())?;
        for number in list {
            column.try_push(number.extract()?)?;
        }
        columns.try_push(column)?;
    }
    Ok(columns)
}

fn table<'py>(py: Python<'py>, prediction: Prediction<'_>) -> Bound<'py, PyArray2<f64>> {
    let (numbers, width) = prediction.finish();
    let table = Array2::from_shape_vec((numbers.len() / width, width), numbers);
    table.expect("each document has so many").into_pyarray(py)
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
