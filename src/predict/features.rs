//! The feature stage of a pipeline: the rows of its vectorizers and the cells of a table,
//! concatenated and reweighted.
//!
//! Values are held as `f64`, and rounded wherever scikit-learn would hold them as `f32`.

use std::ops::Range;

use super::step::Step;
use crate::count::RowCounter;
use crate::count::block::row_at;
use crate::model::Model;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::text::document::Document;
use crate::weight::{AsIdf, Dtype, Value};

const TOO_FEW_INPUTS: Error = Error::Invalid("a column of the table is missing");

/// What gives a row some of its columns.
pub enum Part {
    Text(Model<Option<Vec<f64>>>),
    /// One column, whose value is the cell.
    Number,
    /// So many columns. The cell says which of them is 1, unless it is negative.
    Category(usize),
}

/// Some documents, by column.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// As preprocessed for each part of text, or once for all. There is at least one.
    pub texts: &'a [&'a [Document<'a>]],
    /// For each other part.
    pub cells: &'a [&'a [f64]],
}

/// The parts, as in a `FeatureUnion`, and the steps that follow them.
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
    /// A step's own columns, and its projection of the row.
    own: Vec<u32>,
    projected: Vec<f64>,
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
            let columns = match part {
                Part::Text(Model { columns, idf, .. }) => {
                    if idf.as_ref().is_some_and(|idf| idf.len() != columns.count()) {
                        return Err(Error::Invalid("idf_ and the vocabulary differ in length"));
                    }
                    columns.count()
                }
                Part::Number => 1,
                Part::Category(columns) => *columns,
            };
            offsets.try_push(offsets[offsets.len() - 1] + columns)?;
        }
        let fits = |step @ Step { parts: Range { start, end }, .. }: &Step| {
            start < end && *end <= parts.len() && step.fits(offsets[*end] - offsets[*start])
        };
        if !parts.iter().any(|part| matches!(part, Part::Text(_)))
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
        let work = |part: &Part| {
            if let Part::Text(model) = part { model.analyzer.work_per_character() } else { 0 }
        };
        self.parts.iter().map(work).sum()
    }

    /// Counts and weights some documents, for [`Self::row`].
    pub fn count(
        &self,
        inputs: Inputs<'_>,
        documents: Range<usize>,
        Rows { parts, singles, divisors, .. }: &mut Rows,
        job: &Job<'_>,
    ) -> Result<()> {
        parts.resize_with(self.parts.len(), Default::default);
        let (mut texts, mut cells) = (inputs.texts.iter().cycle(), inputs.cells.iter());
        for (part, (counter, values)) in self.parts.iter().zip(parts) {
            let Part::Text(model) = part else {
                values.clear();
                values.try_append(&cells.next().ok_or(TOO_FEW_INPUTS)?[documents.clone()])?;
                continue;
            };
            let input = texts.next().ok_or(TOO_FEW_INPUTS)?;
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
        let Rows { parts, singles, columns, values, starts, own, projected, .. } = rows;
        if self.steps.is_empty() && parts.len() == 1 {
            let (counter, values) = &mut parts[0];
            let row = row_at(counter.block().ends(), nth);
            return Ok((&counter.block().ids()[row.clone()], &values[row]));
        }
        columns.clear();
        values.clear();
        starts.clear();
        for (((counter, theirs), &offset), part) in
            parts.iter_mut().zip(&self.offsets).zip(&self.parts)
        {
            starts.try_push(columns.len())?;
            let (ids, own): (&[u32], &[f64]) = match *part {
                Part::Text(_) => {
                    let row = row_at(counter.block().ends(), nth);
                    (&counter.block().ids()[row.clone()], &theirs[row])
                }
                Part::Number => (&[0], &theirs[nth..=nth]),
                Part::Category(len) if (0.0..len as f64).contains(&theirs[nth]) => {
                    (&[theirs[nth] as u32], &[1.0])
                }
                Part::Category(_) => continue,
            };
            columns.try_extend(ids.iter().map(|id| id + offset as u32))?;
            values.try_append(own)?;
        }
        starts.try_push(columns.len())?;
        for step in &self.steps {
            let (entries, offset) =
                (starts[step.parts.start]..starts[step.parts.end], self.offsets[step.parts.start]);
            own.clear();
            own.try_extend(columns[entries.clone()].iter().map(|&column| column - offset as u32))?;
            let values = &mut values[entries];
            if step.dtype == Dtype::Float32 {
                in_f32(values, singles, |singles| step.apply(own, singles))?;
            } else {
                step.apply(own, values)?;
            }
            step.project(own, values, projected)?;
        }
        Ok((columns, values))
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
