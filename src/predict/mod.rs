//! From text to a prediction: each row is scored as it is made, and no matrix is built.

pub mod answer;
pub mod calibration;
pub mod features;
pub mod head;
pub mod linear;
pub mod step;

use answer::Answer;
use features::{Features, Inputs, Rows};
use head::Method;
use linear::Linear;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, take_front};
use crate::runtime::memory::{self, BufferPool, Grow};
use crate::text::document::Document;

/// The estimated cost of one task, chosen so that its rows fit the L2 cache.
const TASK_WORK: usize = 1 << 18;
/// Buffers are kept for the next call only if they have held no more terms, or bytes, than this.
const MAX_KEPT_SIZE: usize = 1 << 14;

/// A compiled pipeline. It is immutable, so any number of threads may share it.
pub struct Predictor {
    features: Features,
    pub linear: Linear,
    /// The first column of each group after the first. Models with features of their own, such as
    /// the folds of a calibrated pipeline, each have a group.
    splits: Vec<u32>,
    answer: Answer,
    scratch_len: usize,
    idle: BufferPool<Worker>,
}

#[derive(Default)]
struct Worker {
    rows: Rows,
    scores: Vec<f64>,
}

/// One call, whose documents come a batch at a time.
pub struct Prediction<'a> {
    predictor: &'a Predictor,
    method: Method,
    workers: Vec<Worker>,
    size: usize,
    outputs: Vec<f64>,
}

impl Predictor {
    pub fn new(
        features: Features,
        linear: Linear,
        splits: Vec<u32>,
        answer: Answer,
    ) -> Result<Self> {
        linear.check(features.columns(), splits.len() + 1)?;
        answer.check(linear.intercepts.len())?;
        let (scratch_len, idle) = (answer.scratch_len(), BufferPool::default());
        Ok(Self { features, linear, splits, answer, scratch_len, idle })
    }

    pub fn begin(&self, method: Method) -> Prediction<'_> {
        Prediction { predictor: self, method, workers: Vec::new(), size: 0, outputs: Vec::new() }
    }

    /// The columns and values of one document.
    pub fn row(&self, inputs: Inputs<'_>, job: &Job<'_>) -> Result<(Vec<u32>, Vec<f64>)> {
        let mut rows = Rows::default();
        self.features.count(inputs, 0..1, &mut rows, job)?;
        let (columns, values) = self.features.row(0, &mut rows)?;
        Ok((memory::copy(columns)?, memory::copy(values)?))
    }

    /// The estimated cost of one character, in the units of `TASK_WORK`.
    pub fn work_per_character(&self) -> usize {
        self.features.work_per_character() * (1 + self.linear.width / 32)
    }
}

impl Prediction<'_> {
    /// Predicts a batch.
    pub fn add(&mut self, inputs: Inputs<'_>, job: &Job<'_>) -> Result<()> {
        let Self { predictor, method, .. } = *self;
        let Predictor { features, linear, splits, answer, scratch_len, idle } = predictor;
        let (documents, width, done) = (inputs.texts[0], answer.width(method), self.outputs.len());
        let size: usize = documents.iter().map(Document::size).sum();
        let work = size.saturating_mul(predictor.work_per_character());
        let count = job.workers_for(work).min(documents.len());
        self.size += size;
        self.workers.resize_with(count.max(self.workers.len()), || idle.take());
        self.outputs.grow_to(done + width * documents.len())?;

        let (mut rest, mut start) = (&mut self.outputs[done..], 0);
        let tasks = std::iter::from_fn(|| {
            let mut left = TASK_WORK / predictor.work_per_character() + 1;
            let fits_in_task = |document: &&Document<'_>| {
                let has_room = left > 0;
                left = left.saturating_sub(document.size());
                has_room
            };
            let len = documents[start..].iter().take_while(fits_in_task).count();
            start += len;
            (len > 0).then(|| (start - len..start, take_front(&mut rest, width * len)))
        });
        job.run(&mut self.workers[..count], tasks, |Worker { rows, scores }, (range, outputs)| {
            features.count(inputs, range, rows, job)?;
            scores.grow_to(linear.intercepts.len() + scratch_len)?;
            let (scores, scratch) = scores.split_at_mut(linear.intercepts.len());
            for (nth, outputs) in outputs.chunks_exact_mut(width).enumerate() {
                let (mut columns, mut values) = features.row(nth, rows)?;
                if !values.iter().fold(true, |all, value| all & value.is_finite()) {
                    return Err(Error::Invalid("a weight is not finite: idf_ has infinity or NaN"));
                }
                for (group, scores) in scores.chunks_exact_mut(linear.width).enumerate() {
                    let before = |&split: &u32| columns.partition_point(|&column| column < split);
                    let len = splits.get(group).map_or(columns.len(), before);
                    linear.score(&columns[..len], &values[..len], group, scores);
                    (columns, values) = (&columns[len..], &values[len..]);
                }
                answer.apply(method, scores, outputs, scratch);
            }
            Ok(())
        })
    }

    /// The outputs, and how many each document has. Must not be called after a failure.
    pub fn finish(self) -> (Vec<f64>, usize) {
        for mut worker in self.workers {
            if self.size.max(worker.rows.take_terms()) <= MAX_KEPT_SIZE {
                self.predictor.idle.put(worker);
            }
        }
        (self.outputs, self.predictor.answer.width(self.method))
    }
}
