//! The feature stage of a pipeline: the rows of one or more vectorizers, concatenated and
//! reweighted.
//!
//! Values are held as `f64`, and rounded wherever scikit-learn would hold them as `f32`.

use std::ops::Range;

use crate::count::RowCounter;
use crate::count::block::row_at;
use crate::model::Model;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::text::document::Document;
use crate::weight::{AsIdf, Dtype, Norm, Value};

/// One vectorizer of the pipeline.
pub type Part = Model<Option<Vec<f64>>>;

/// What a `TfidfTransformer`, or a weight in a union, does to the columns of some parts.
pub struct Step {
    pub parts: Range<usize>,
    pub dtype: Dtype,
    pub is_sublinear: bool,
    pub factor: f64,
    pub idf: Option<Vec<f64>>,
    pub norm: Norm,
}

/// The vectorizers, as in a `FeatureUnion`, and the steps that follow them.
pub struct Features {
    parts: Vec<Part>,
    /// The first column of each part, and then the number of columns.
    offsets: Vec<usize>,
    steps: Vec<Step>,
}

/// One thread's buffers.
#[derive(Default)]
pub struct Rows {
    /// For each part, its rows and their values.
    parts: Vec<(RowCounter, Vec<f64>)>,
    singles: Vec<f32>,
    divisors: Vec<f64>,
    /// The current row, and where each part's entries begin in it.
    columns: Vec<u32>,
    values: Vec<f64>,
    starts: Vec<usize>,
}

impl Rows {
    /// How many terms it has counted since the last call, which bounds the size of its buffers.
    pub fn take_terms(&mut self) -> usize {
        self.parts.iter_mut().map(|(counter, _)| counter.take_terms()).sum()
    }
}

impl Features {
    pub fn new(parts: Vec<Part>, steps: Vec<Step>) -> Result<Self> {
        let mut offsets = vec![0];
        for part in &parts {
            if part.idf.as_ref().is_some_and(|idf| idf.len() != part.columns.count()) {
                return Err(Error::Invalid("idf_ and the vocabulary differ in length"));
            }
            offsets.try_push(offsets[offsets.len() - 1] + part.columns.count())?;
        }
        let fits = |Step { parts: Range { start, end }, idf, .. }: &Step| {
            start < end
                && *end <= parts.len()
                && idf.as_ref().is_none_or(|idf| idf.len() == offsets[*end] - offsets[*start])
        };
        if parts.is_empty()
            || u32::try_from(offsets[parts.len()]).is_err()
            || !steps.iter().all(fits)
        {
            return Err(Error::Invalid("the steps of the pipeline do not fit one another"));
        }
        Ok(Self { parts, offsets, steps })
    }

    pub fn columns(&self) -> usize {
        self.offsets[self.parts.len()]
    }

    pub fn work_per_character(&self) -> usize {
        self.parts.iter().map(|part| part.analyzer.work_per_character()).sum()
    }

    /// Counts and weights some documents, for [`Self::row`]. `inputs` has the documents as
    /// preprocessed for each part, or once for all.
    pub fn count(
        &self,
        inputs: &[&[Document<'_>]],
        documents: Range<usize>,
        Rows { parts, singles, divisors, .. }: &mut Rows,
        job: &Job<'_>,
    ) -> Result<()> {
        parts.resize_with(self.parts.len(), Default::default);
        for ((model, (counter, values)), input) in
            self.parts.iter().zip(parts).zip(inputs.iter().cycle())
        {
            if !counter.count(&model.analyzer, &model.columns, &input[documents.clone()], job)? {
                counter.block().sort(model.columns.count(), job)?;
            }
            let (rows, idf) = (counter.block().counted(), model.idf.as_idf());
            let len = rows.counts.len();
            idf.prefetch(rows.columns.iter().map(|&column| column as usize));
            values.grow_to(len)?;
            model.weighting.with_weigher(idf, rows.max_count(), job, |weigher| {
                if model.weighting.options().dtype != Dtype::Float32 {
                    return weigher.weigh(rows, &mut values[..len], divisors);
                }
                in_f32(&mut values[..len], singles, |singles| {
                    weigher.weigh(rows, singles, divisors)
                })
            })?;
        }
        Ok(())
    }

    /// The columns and values of the `nth` document that was counted last.
    #[inline]
    pub fn row<'r>(&self, nth: usize, rows: &'r mut Rows) -> Result<(&'r [u32], &'r [f64])> {
        let Rows { parts, singles, columns, values, starts, .. } = rows;
        if self.steps.is_empty() && parts.len() == 1 {
            let (counter, values) = &mut parts[0];
            let row = row_at(counter.block().ends(), nth);
            return Ok((&counter.block().ids()[row.clone()], &values[row]));
        }
        columns.clear();
        values.clear();
        starts.clear();
        for ((counter, theirs), &offset) in parts.iter_mut().zip(&self.offsets) {
            let row = row_at(counter.block().ends(), nth);
            starts.try_push(columns.len())?;
            columns.try_extend(
                counter.block().ids()[row.clone()].iter().map(|id| id + offset as u32),
            )?;
            values.try_append(&theirs[row])?;
        }
        starts.try_push(columns.len())?;
        for step in &self.steps {
            let (entries, offset) =
                (starts[step.parts.start]..starts[step.parts.end], self.offsets[step.parts.start]);
            let own = columns[entries.clone()].iter().map(|&column| column as usize - offset);
            if step.dtype == Dtype::Float32 {
                in_f32(&mut values[entries], singles, |singles| step.apply(own, singles))?;
            } else {
                step.apply(own, &mut values[entries])?;
            }
        }
        Ok((columns, values))
    }
}

impl Step {
    #[allow(clippy::float_cmp)]
    fn apply<V: Value>(
        &self,
        columns: impl Iterator<Item = usize>,
        values: &mut [V],
    ) -> Result<()> {
        for value in &mut *values {
            if self.is_sublinear && value.widen() != 1.0 {
                if value.widen() <= 0.0 {
                    return Err(Error::Invalid("sublinear_tf met a count that is not positive"));
                }
                *value = V::round(V::round(value.widen().ln()).widen() + 1.0);
            }
            *value = V::round(value.widen() * self.factor);
        }
        self.idf.as_idf().apply(columns, values);
        self.norm.apply(values)
    }
}

/// Applies `change` to the values in single precision.
fn in_f32(
    values: &mut [f64],
    singles: &mut Vec<f32>,
    change: impl FnOnce(&mut [f32]) -> Result<()>,
) -> Result<()> {
    singles.clear();
    singles.try_extend(values.iter().map(|&value| value as f32))?;
    change(singles)?;
    values.iter_mut().zip(singles).for_each(|(value, single)| *value = single.widen());
    Ok(())
}
