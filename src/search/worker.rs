//! One thread's part of a search: it evaluates each query by the method that the plan chose.

use super::accumulate::Accumulator;
use super::cosine::Cosine;
use super::filter::Filter;
use super::mask::Gaps;
use super::matrix::Score;
use super::plan::{InvertedIndex, Method, Plan};
use super::query::{Buffers, Query};
use super::sums::Sums;
use super::{Queries, SearchOptions, Searcher};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{Grow, MakeRoom};
use crate::simd::{Level, vectorized};

const UNPREPARED: Error = Error::Invalid("the lists were not prepared for this plan");

/// All that the queries of one call have in common.
pub struct Search<'a, V> {
    pub searcher: &'a Searcher<V>,
    pub queries: Queries<'a, V>,
    pub options: SearchOptions<'a>,
    pub plan: &'a Plan,
    pub index: &'a InvertedIndex<V>,
    pub level: Level,
    /// Whether an indexed row, as a query, matches only the rows after it.
    pub only_later_rows: bool,
    pub mask: Option<Gaps<'a>>,
}

impl<'a, V> Search<'a, V> {
    pub fn new(
        searcher: &'a Searcher<V>,
        queries: Queries<'a, V>,
        options: SearchOptions<'a>,
        (plan, index): (&'a Plan, &'a InvertedIndex<V>),
    ) -> Self {
        let (level, mask) = (Level::current(), options.mask.map(Gaps::new));
        Self { searcher, queries, options, plan, index, level, only_later_rows: false, mask }
    }
}

/// One thread's buffers.
#[derive(Default)]
pub struct Worker<V> {
    buffers: Buffers<V>,
    accumulator: Accumulator<V>,
    filter: Filter,
    work: usize,
}

impl<V: Score> Worker<V> {
    /// Appends the row and the score of each hit, best first. After a failure the worker must be
    /// dropped.
    pub fn evaluate(
        &mut self,
        search: &Search<'_, V>,
        row: usize,
        hits: &mut Vec<(u32, V)>,
        job: &Job<'_>,
    ) -> Result<()> {
        let Search { searcher, queries, options, plan, index, level, only_later_rows, .. } =
            *search;
        let (key, buffers) = (searcher.key_of(queries, row), &mut self.buffers);
        let Some(partition) = searcher.partitions.get(key) else { return Ok(()) };
        buffers.terms.clear();
        buffers.top_k.reset(options.k, options.threshold);
        let (mut excluded_rows, mut excluded_documents) = (0..0, 0..0);
        let mut has_unknown_term = false;
        if let Queries::External(matrix, _) = queries {
            let (columns, weights) =
                (&matrix.indices[matrix.row(row)], &matrix.data[matrix.row(row)]);
            let known = |(&column, &weight)| {
                let term = partition.term_of(column as u32);
                has_unknown_term |= term.is_none() && weight != V::default();
                Some((term?, weight))
            };
            buffers.terms.make_room(columns.len())?;
            buffers.terms.extend(columns.iter().zip(weights).filter_map(known));
        } else {
            let (_, document) = searcher.locations[row];
            buffers.terms.try_extend(partition.entries(document))?;
            let up_to = |last: u32| if only_later_rows { 0 } else { last }..last + 1;
            (excluded_rows, excluded_documents) = (up_to(row as u32), up_to(document));
            if only_later_rows && partition.row_groups.of(document)[0] < row as u32 {
                // Later documents too may begin before this row.
                excluded_documents.end = u32::MAX;
            }
        }

        let cosine = if searcher.is_cosine {
            Cosine::new::<V>(buffers.terms.len(), has_unknown_term)
        } else {
            Cosine::OFF
        };
        let query = &mut Query {
            key,
            partition,
            buffers,
            job,
            excluded_rows,
            excluded_documents,
            mask: search.mask.as_ref(),
            cosine,
            work: self.work,
        };
        let postings = || index.postings.as_ref().map(|all| &all[key]).ok_or(UNPREPARED);
        let accumulator = &mut self.accumulator;
        match plan.methods[row] {
            Method::Empty => {}
            Method::SumAll => Sums { query, postings: postings()? }.of_all(level, accumulator)?,
            Method::SumRare => {
                Sums { query, postings: postings()? }.of_rare(level, accumulator, options.k)?;
            }
            Method::Filter => {
                let signatures = &index.signatures.as_ref().ok_or(UNPREPARED)?.1[key];
                let filter = &mut self.filter;
                query.scoring(|query| {
                    vectorized!(level, |simd| filter.run(simd, query, signatures))
                })?;
            }
        }
        self.work = query.work;
        let best = self.buffers.top_k.sorted(job)?.iter();
        hits.try_extend(best.map(|hit| (hit.row, V::round(hit.score()))))
    }
}
