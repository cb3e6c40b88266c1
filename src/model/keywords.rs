//! Keyword extraction: each document's terms of greatest weight, with their surface forms.

use super::Model;
use crate::analyze::surface_forms::SurfaceScratch;
use crate::count::Transform;
use crate::matrix::CsrBuilder;
use crate::matrix::top::{Top, top};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::text::document::{Document, push_token};
use crate::weight::{AsIdf, Value};

const DOCUMENTS_PER_TASK: usize = 32;

/// A table of keywords, which grows by a batch of documents at a time.
#[derive(Default)]
pub struct Keywords<V> {
    pub documents: Vec<i64>,
    pub columns: Vec<u32>,
    pub weights: Vec<V>,
    /// The surface forms, in pieces as [`push_token`] writes them. One that equals its term is
    /// empty.
    pub words: Vec<Vec<u8>>,
    rows: usize,
    scratch: Vec<SurfaceScratch>,
}

impl<V: Value> Keywords<V> {
    /// Appends the top `k` terms of each document. The counter is reused across batches, for its
    /// stem cache.
    pub fn add<I: AsIdf + Sync>(
        &mut self,
        (model, counter): (&Model<I>, &mut Transform<'_>),
        documents: &[Document<'_>],
        k: usize,
        job: &Job<'_>,
    ) -> Result<()> {
        let table =
            model.columns.vocabulary().ok_or(Error::Invalid("hashed columns have no terms"))?;
        counter.add(documents, job)?;
        let rows = model.weigh::<V, i64>(CsrBuilder::new(counter.take_rows(), job)?, job)?;
        let Top { positions, lengths } = top(&rows.data, &rows.indptr, k, job)?;
        let done = self.columns.len();
        self.columns.try_extend(positions.iter().map(|&at| rows.indices[at as usize] as u32))?;
        self.weights.try_extend(positions.iter().map(|&at| rows.data[at as usize]))?;
        for (row, &len) in (self.rows as i64..).zip(&lengths) {
            self.documents.try_extend((0..len as usize).map(|_| row))?;
        }
        self.rows += documents.len();

        let size: usize = documents.iter().map(Document::size).sum();
        let count = job.workers_for(size * model.analyzer.work_per_character());
        self.scratch.resize_with(count.max(self.scratch.len()), SurfaceScratch::default);
        let per_task = (documents.len() / (4 * count)).clamp(1, DOCUMENTS_PER_TASK);
        let mut words = memory::collect(documents.chunks(per_task).map(|_| Vec::new()))?;
        let mut rest = &self.columns[done..];
        let tasks =
            documents.chunks(per_task).zip(lengths.chunks(per_task)).map(|(documents, lengths)| {
                let columns;
                (columns, rest) = rest.split_at(lengths.iter().sum::<i64>() as usize);
                (documents, lengths, columns)
            });
        job.run(
            &mut self.scratch[..count],
            tasks.zip(&mut words),
            |scratch, ((documents, lengths, mut rest), words)| {
                documents.iter().zip(lengths).try_for_each(|(&document, &len)| {
                    let wanted;
                    (wanted, rest) = rest.split_at(len as usize);
                    model.analyzer.find_surface_forms(
                        document,
                        (table, wanted),
                        scratch,
                        job,
                        |column, word| {
                            let is_term =
                                table.terms().get(column as usize).with_bytes(|term| term == word);
                            push_token(words, |out| {
                                out.try_append(if is_term { &[] } else { word })
                            })
                        },
                    )
                })
            },
        )?;
        self.words.try_extend(words.into_iter())
    }
}
