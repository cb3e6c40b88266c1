//! Searches the segments by BM25, weighing at query time.
//!
//! Impacts bound the scores, and the survivors are scored from their counts, with the roundings
//! and in the order of the product of two weighted rows.

use std::marker::PhantomData;
use std::ops::Range;

use super::documents::Documents;
use super::impacts::{Column, Impacts, List};
use super::{Collection, Segment};
use crate::matrix::Csr;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory::{self, BufferPool, Grow};
use crate::runtime::prefetch::prefetch;
use crate::search::accumulate::{Accumulator, Bounds, Scorer};
use crate::search::query::slack;
use crate::search::top_k::TopK;
use crate::search::visited::Visited;
use crate::search::{Mask, Score, SearchOptions, hits};
use crate::simd::Level;
use crate::weight::Bm25;

/// A query of so many terms is looked up by each entry of a row, unless the row is longer still.
const LONG_QUERY: usize = 12;
const ENTRIES_PER_SEARCH: usize = 6;

/// Ties are looked for if so many of the first documents have every common term at its greatest.
const MIN_TIED: usize = 4;
const TIE_SAMPLE: usize = 512;
/// Where a term has greater counts, few documents reach its ceiling.
const MAX_TIED_COUNT: u32 = 4;

/// One thread's buffers.
#[derive(Default)]
pub struct Worker {
    accumulator: Accumulator<f32>,
    state: State,
}

#[derive(Default)]
struct State {
    /// The query's terms that the segment has, in the query's order.
    terms: Vec<QueryTerm>,
    /// For a long query, one more than each id's position among those. Otherwise all are zero.
    places: Vec<u32>,
    top_k: TopK,
    visited: Visited,
    /// What has been done since the job was last checked.
    work: usize,
}

#[derive(Clone, Copy)]
struct QueryTerm {
    id: u32,
    count: i32,
    idf: f64,
}

impl QueryTerm {
    #[inline]
    fn product<V: Score>(self, tf: f64) -> V {
        V::round(self.count.into()) * V::round(V::round(tf).widen() * self.idf)
    }
}

/// One call.
pub struct Search<'a> {
    pub collection: &'a Collection,
    pub queries: &'a Documents,
    /// For each entry of the queries. None is negative.
    pub idf: &'a [f64],
    /// Its mask is of rows.
    pub options: SearchOptions<'a>,
}

/// For each entry of the queries, how many live documents have its term.
pub fn df(collection: &Collection, queries: &Documents, job: &Job<'_>) -> Result<Vec<u32>> {
    let mut df = memory::copy(&queries.corpus.ids)?;
    let work = 30 * df.len() * collection.segments.len();
    job.for_each(work, df.chunks_mut(512), |(): &mut (), ids| {
        for id in ids {
            let df = |segment: &Segment| Some(segment.df(id_in(segment, queries, *id)?));
            *id = collection.segments.iter().filter_map(df).sum();
        }
        Ok(())
    })?;
    Ok(df)
}

#[inline]
fn id_in(segment: &Segment, queries: &Documents, id: u32) -> Option<u32> {
    match (&segment.documents.terms, &queries.terms) {
        (Some(theirs), Some(ours)) => theirs.find(ours.terms().get(id as usize)),
        _ => Some(id),
    }
}

impl Search<'_> {
    pub fn work(&self) -> usize {
        let queries = self.queries.len().max(self.idf.len() / 16);
        queries.saturating_mul(2000 + self.collection.live() / 4)
    }

    /// A row for each query, with its hits best first.
    pub fn run<V: Score>(&self, pool: &BufferPool<Worker>, job: &Job<'_>) -> Result<Csr<V, i64>> {
        let all = memory::collect(0..self.queries.len() as u32)?;
        // One key after another stays in the cache.
        let order = self.queries.keys.as_ref().map_or(&all, |keys| &keys.documents);
        let bm25 = self.collection.bm25();
        hits::of_each(order, self.work(), pool, job, |worker, query, hits| {
            worker.state.top_k.reset(self.options.k, self.options.threshold);
            for segment in &self.collection.segments {
                if let (Some(impacts), Some(bm25)) = (&segment.impacts, bm25) {
                    self.search::<V>(query, (segment, impacts, bm25), worker, job)?;
                }
            }
            let best = worker.state.top_k.sorted(job)?.iter();
            hits.try_extend(best.map(|hit| (hit.row, V::round(hit.score()))))
        })
    }

    fn search<V: Score>(
        &self,
        query: usize,
        (segment, impacts, bm25): (&Segment, &Impacts, Bm25),
        Worker { accumulator, state }: &mut Worker,
        job: &Job<'_>,
    ) -> Result<()> {
        let (corpus, documents) = (&self.queries.corpus, &*segment.documents);
        let key = self.queries.keys.as_ref().and_then(|keys| keys.get(query as u32));
        let positions = match (&documents.keys, key) {
            (Some(keys), Some(key)) => keys.range_of(key),
            _ => 0..documents.len(),
        };
        let (bits, levels, (least, most)) = (impacts.bits(), impacts.levels(), impacts.drift(bm25));
        let mut bounds = Bounds::new(positions.clone(), self.options.k);
        let sums = accumulator.sums(documents.len())?;
        let mut common = Vec::new();
        state.terms.clear();
        for (entry, count) in corpus.row(query).zip(corpus.counts(query)) {
            let (id, idf) = (id_in(segment, self.queries, corpus.ids[entry]), self.idf[entry]);
            let Some((id, list)) =
                id.filter(|_| idf > 0.0).and_then(|id| Some((id, impacts.list(id)?)))
            else {
                continue;
            };
            let term = QueryTerm { id, count, idf };
            state.terms.try_push(term)?;
            let weight = f64::from(count) * idf * bm25.factor * most;
            let step = weight / f64::from(levels);
            bounds.width += step;
            match list {
                List::Common(column) => {
                    // The bytes are of 256ths of the impacts' range, which is one step longer.
                    let step = (weight + step) / 255.0;
                    bounds.width += step;
                    bounds.most += step * f64::from(column.greatest_byte);
                    bounds.common.try_push((column.bytes, step as f32))?;
                    common.try_push((term, column))?;
                }
                List::Rare(mut postings) => {
                    if key.is_some() {
                        let before =
                            |end| postings.partition_point(|it| ((it >> bits) as usize) < end);
                        postings = postings
                            .get(before(positions.start)..before(positions.end))
                            .unwrap_or(&[]);
                    }
                    add(sums, postings, bits, step as f32);
                    bounds.rare.try_push(postings)?;
                }
            }
        }
        if state.terms.is_empty() {
            return Ok(());
        }
        bounds.slack = slack(state.terms.len()) + (1.0 - least / most);
        state.visited.reset(documents.len())?;
        let long = if state.terms.len() < LONG_QUERY { 0 } else { state.terms.len() };
        state.places.grow_to(if long > 0 {
            documents.id_limit(self.collection.layout)
        } else {
            0
        })?;
        (1..)
            .zip(&state.terms[..long])
            .for_each(|(place, term)| state.places[term.id as usize] = place);
        let (mask, value) = (self.options.mask, PhantomData::<V>);
        let scorer = &mut Exact { segment, common, bm25, bits, positions, mask, state, job, value };
        accumulator.collect_best(Level::current(), &mut bounds, scorer, job)?;
        for term in &state.terms[..long] {
            state.places[term.id as usize] = 0;
        }
        Ok(())
    }
}

#[inline(never)]
fn add(sums: &mut [f32], postings: &[u32], bits: u32, step: f32) {
    for &posting in postings {
        sums[(posting >> bits) as usize] += step * f32::from((posting & ((1 << bits) - 1)) as u16);
    }
}

/// Scores the documents of one segment, by their positions.
struct Exact<'a, V> {
    segment: &'a Segment,
    common: Vec<(QueryTerm, Column<'a>)>,
    bm25: Bm25,
    bits: u32,
    positions: Range<usize>,
    mask: Option<Mask<'a>>,
    state: &'a mut State,
    job: &'a Job<'a>,
    value: PhantomData<V>,
}

impl<V: Score> Scorer for Exact<'_, V> {
    type Posting = u32;

    #[inline]
    fn document(&self, posting: u32) -> u32 {
        posting >> self.bits
    }

    #[inline]
    fn allows(&self, position: u32) -> Result<bool> {
        Ok(self.positions.contains(&(position as usize)) && {
            let document = self.segment.documents.at(position);
            self.segment.is_live(document as u32)
                && self.mask.is_none_or(|mask| mask(self.segment.documents.rows[document]))
        })
    }

    #[inline]
    fn min_score(&self) -> f64 {
        self.state.top_k.min_score()
    }

    #[inline]
    fn prefetch(&self, position: u32) {
        let (Documents { corpus, rows, .. }, document) =
            (&*self.segment.documents, self.segment.documents.at(position));
        let entries = corpus.row(document);
        // Each line of the cache, or of a long row those that a binary search reads first.
        entries
            .clone()
            .step_by((entries.len() / 16).max(16))
            .for_each(|at| prefetch(&corpus.ids, at));
        entries
            .clone()
            .step_by((entries.len() / 4).max(64))
            .for_each(|at| prefetch(&corpus.small_counts, at));
        prefetch(&corpus.sizes, document);
        prefetch(rows, document);
    }

    fn score(&mut self, position: u32) -> Result<()> {
        if !self.state.visited.insert(position)? {
            return Ok(());
        }
        let (Documents { corpus, rows, .. }, document) =
            (&*self.segment.documents, self.segment.documents.at(position));
        let (row, tf) = (corpus.row(document), self.bm25.at_length(corpus.sizes[document].into()));
        let (State { terms, places, .. }, ids) = (&*self.state, &corpus.ids[row.clone()]);
        let add = |score: V, (term, at): (QueryTerm, usize)| {
            score + term.product(tf(corpus.count(row.start + at)))
        };
        // The row and the query have their terms in the same order.
        let score = if terms.len() >= LONG_QUERY && ids.len() <= ENTRIES_PER_SEARCH * terms.len() {
            let term = |id: u32| Some(terms[places[id as usize].checked_sub(1)? as usize]);
            ids.iter()
                .enumerate()
                .filter_map(|(at, &id)| Some((term(id)?, at)))
                .fold(V::default(), add)
        } else {
            let found =
                terms.iter().filter_map(|&term| Some((term, ids.binary_search(&term.id).ok()?)));
            found.fold(V::default(), add)
        };
        self.state.top_k.collect(score.widen(), rows[document])?;
        self.add_work(row.len())
    }

    /// Templated documents tie at the greatest score that the common terms can give, and then the
    /// first of them are the hits.
    fn settle_ties(&mut self) -> Result<bool> {
        let first = self.positions.start..self.positions.end.min(self.positions.start + TIE_SAMPLE);
        let is_greatest = |&at: &usize| {
            self.common.iter().all(|(_, it)| it.bytes.as_flattened()[at] == it.greatest_byte)
        };
        if first.end == self.positions.end
            || self.common.iter().any(|(_, column)| column.greatest_count > MAX_TIED_COUNT)
            || first.clone().filter(is_greatest).count() < MIN_TIED
        {
            return Ok(false);
        }
        for position in first.clone() {
            if self.allows(position as u32)? {
                self.score(position as u32)?;
            }
        }
        // Each rounding keeps the order of its arguments, so no document scores more than this.
        let ceiling = self.common.iter().fold(V::default(), |sum, (term, column)| {
            let tf = self.bm25.at_length(column.least_length.into());
            sum + term.product((1..=column.greatest_count as i32).map(tf).fold(0.0, f64::max))
        });
        let next_row = self.segment.documents.rows[self.segment.documents.at(first.end as u32)];
        Ok(!self.state.top_k.is_competitive(ceiling.widen(), next_row))
    }

    #[inline]
    fn add_work(&mut self, work: usize) -> Result<()> {
        self.state.work += work;
        if self.state.work < CHECK_INTERVAL {
            return Ok(());
        }
        self.state.work = 0;
        self.job.check()
    }
}
