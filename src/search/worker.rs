//! One thread's part of a search: it answers a query by the method of the plan.

use super::accumulate::Accumulator;
use super::cosine::Cosine;
use super::filter::Filter;
use super::mask::Mask;
use super::matrix::Score;
use super::plan::{Lists, Method, Plan};
use super::query::{Buffers, Query};
use super::{Ask, Queries, Searcher};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::simd::{Level, vectorized};

const UNPREPARED: Error = Error::Invalid("the lists were not prepared for this plan");

/// All that the queries of one call have in common.
pub struct Search<'a, V> {
    pub searcher: &'a Searcher<V>,
    pub queries: Queries<'a, V>,
    pub ask: Ask<'a>,
    pub plan: &'a Plan,
    pub lists: &'a Lists<V>,
    pub level: Level,
    /// Whether one of the searcher's own rows meets only those after it.
    pub looks_ahead: bool,
    pub mask: Option<Mask<'a>>,
}

impl<'a, V> Search<'a, V> {
    pub fn new(
        searcher: &'a Searcher<V>,
        queries: Queries<'a, V>,
        ask: Ask<'a>,
        (plan, lists): (&'a Plan, &'a Lists<V>),
    ) -> Self {
        let (level, mask) = (Level::current(), ask.mask.map(Mask::new));
        Self { searcher, queries, ask, plan, lists, level, looks_ahead: false, mask }
    }
}

#[derive(Default)]
pub struct Worker<V> {
    buffers: Buffers<V>,
    accumulator: Accumulator<V>,
    filter: Filter,
    work: usize,
}

impl<V: Score> Worker<V> {
    /// Appends the row and the score of each hit, best first. After a failure it is of no use.
    pub fn answer(
        &mut self,
        search: &Search<'_, V>,
        row: usize,
        hits: &mut Vec<(u32, V)>,
        job: &Job<'_>,
    ) -> Result<()> {
        let Search { searcher, queries, ask, plan, lists, level, looks_ahead, .. } = *search;
        let (key, buffers) = (searcher.key_of(queries, row), &mut self.buffers);
        let Some(shelf) = searcher.shelves.get(key) else { return Ok(()) };
        buffers.terms.clear();
        buffers.best.reset(ask.k, ask.threshold);
        let (mut excluded_rows, mut their_documents) = (0..0, 0..0);
        let mut has_unknown_term = false;
        if let Queries::Given(matrix, _) = queries {
            let (columns, weights) =
                (&matrix.indices[matrix.row(row)], &matrix.data[matrix.row(row)]);
            let known = |(&column, &weight)| {
                let term = shelf.term_of(column as u32);
                has_unknown_term |= term.is_none() && weight != V::default();
                Some((term?, weight))
            };
            buffers.terms.try_reserve(columns.len())?;
            buffers.terms.extend(columns.iter().zip(weights).filter_map(known));
        } else {
            let (_, document) = searcher.places[row];
            buffers.terms.try_extend(shelf.entries(document))?;
            let up_to = |last: u32| if looks_ahead { 0 } else { last }..last + 1;
            (excluded_rows, their_documents) = (up_to(row as u32), up_to(document));
            if looks_ahead && shelf.copies.of(document)[0] < row as u32 {
                // Later documents too may begin before this copy.
                their_documents.end = u32::MAX;
            }
        }

        let cosine = if searcher.is_cosine {
            Cosine::new::<V>(buffers.terms.len(), has_unknown_term)
        } else {
            Cosine::OFF
        };
        let query = &mut Query {
            key,
            shelf,
            buffers,
            job,
            excluded_rows,
            their_documents,
            mask: search.mask.as_ref(),
            cosine,
            work: self.work,
        };
        let postings = || lists.postings.as_ref().map(|all| &all[key]).ok_or(UNPREPARED);
        match plan.methods[row] {
            Method::Nothing => {}
            Method::SumAll => self.accumulator.sum_all(level, query, postings()?)?,
            Method::SumRare => self.accumulator.sum_rare(level, query, postings()?, ask.k)?,
            Method::Filter => {
                let signatures = &lists.signatures.as_ref().ok_or(UNPREPARED)?.1[key];
                let filter = &mut self.filter;
                query.scoring(|query| {
                    vectorized!(level, |simd| filter.run(simd, query, signatures))
                })?;
            }
        }
        self.work = query.work;
        let best = self.buffers.best.sorted(job)?.iter();
        hits.try_extend(best.map(|hit| (hit.row, V::round(hit.score()))))
    }
}
