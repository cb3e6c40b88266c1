//! From text to a prediction: each row is scored as it is made, and no matrix is built.

pub mod features;
pub mod head;
pub mod linear;

use features::{Features, Rows};
use head::{Head, Method};
use linear::Linear;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, carve};
use crate::runtime::memory::{self, Grow, Pool};
use crate::text::document::Document;

/// The work of one task: its rows stay in the second cache.
const TASK_WORK: usize = 1 << 18;
/// Buffers that have met no more terms, or bytes, are kept for the next call.
const SMALL: usize = 1 << 14;

/// It never changes, so any number of threads may share it.
pub struct Predictor {
    features: Features,
    pub linear: Linear,
    head: Head,
    idle: Pool<Worker>,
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
    numbers: Vec<f64>,
}

impl Predictor {
    pub fn new(features: Features, linear: Linear, head: Head) -> Result<Self> {
        linear.check(features.columns())?;
        head.check(linear.intercepts.len())?;
        Ok(Self { features, linear, head, idle: Pool::default() })
    }

    pub fn begin(&self, method: Method) -> Prediction<'_> {
        Prediction { predictor: self, method, workers: Vec::new(), size: 0, numbers: Vec::new() }
    }

    /// The columns and values of one document.
    pub fn row(&self, readings: &[&[Document<'_>]], job: &Job<'_>) -> Result<(Vec<u32>, Vec<f64>)> {
        let mut rows = Rows::default();
        self.features.count(readings, 0..1, &mut rows, job)?;
        let (columns, values) = self.features.row(0, &mut rows)?;
        Ok((memory::copy(columns)?, memory::copy(values)?))
    }

    /// Roughly the work of one character.
    pub fn work_per_character(&self) -> usize {
        self.features.work_per_character() * (1 + self.linear.intercepts.len() / 32)
    }
}

impl Prediction<'_> {
    /// `readings` has the documents as each part reads them, or once for all.
    pub fn add(&mut self, readings: &[&[Document<'_>]], job: &Job<'_>) -> Result<()> {
        let Self { predictor, method, .. } = *self;
        let Predictor { features, linear, head, idle } = predictor;
        let (documents, width, done) = (readings[0], head.width(method), self.numbers.len());
        let size: usize = documents.iter().map(Document::size).sum();
        let work = size.saturating_mul(predictor.work_per_character());
        let count = job.workers_for(work).min(documents.len());
        self.size += size;
        self.workers.resize_with(count.max(self.workers.len()), || idle.take());
        self.numbers.grow_to(done + width * documents.len())?;

        let (mut rest, mut start) = (&mut self.numbers[done..], 0);
        let tasks = std::iter::from_fn(|| {
            let mut left = TASK_WORK / predictor.work_per_character() + 1;
            let fit = |document: &&Document<'_>| {
                let has_room = left > 0;
                left = left.saturating_sub(document.size());
                has_room
            };
            let len = documents[start..].iter().take_while(fit).count();
            start += len;
            (len > 0).then(|| (start - len..start, carve(&mut rest, width * len)))
        });
        job.run(&mut self.workers[..count], tasks, |Worker { rows, scores }, (range, numbers)| {
            features.count(readings, range, rows, job)?;
            scores.grow_to(linear.intercepts.len())?;
            for (nth, numbers) in numbers.chunks_exact_mut(width).enumerate() {
                let (columns, values) = features.row(nth, rows)?;
                if !values.iter().fold(true, |all, value| all & value.is_finite()) {
                    return Err(Error::Invalid("a weight is not finite: idf_ has infinity or NaN"));
                }
                linear.score(columns, values, scores);
                head.apply(method, scores, numbers);
            }
            Ok(())
        })
    }

    /// The numbers, and how many each document has. Not for use after a failure.
    pub fn finish(self) -> (Vec<f64>, usize) {
        for mut worker in self.workers {
            if self.size.max(worker.rows.take_terms()) <= SMALL {
                self.predictor.idle.keep(worker);
            }
        }
        (self.numbers, self.predictor.head.width(self.method))
    }
}
