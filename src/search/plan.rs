//! Chooses how each query is answered, and makes the lists that this needs.

use std::sync::Arc;

use super::matrix::Score;
use super::postings::Postings;
use super::query::slack;
use super::shelf::Shelf;
use super::signatures::Signatures;
use super::{Ask, Queries, Searcher};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};

/// Rows of more terms fill their signatures.
const SHORT_ROW: usize = 48;
/// With more hits to find, the last of them scores too little to rule much out.
const FEW_HITS: usize = 50;
/// A threshold, as a share of the greatest score, that is enough to filter short rows.
const FAIR_SHARE: f64 = 0.4;
/// One that is enough to filter any.
const HIGH_SHARE: f64 = 0.7;
/// On so few documents bounds cost more than they save, and on fewer still even with a fair share.
const SMALL_SHELF: usize = 1500;
const TINY_SHELF: usize = 250;
/// An exact score costs as much as the query is long, which ties could make quadratic.
const LONG_QUERY: usize = 1000;
/// With more than one in so many documents to find, to bound them first gains nothing.
const DOCUMENTS_PER_HIT: usize = 64;
/// Signatures that are used once pay only with a query for every so many documents.
const DOCUMENTS_PER_QUERY: usize = 200;
/// Templates pay for signatures if a call would add a posting of theirs for every so many entries.
const ENTRIES_PER_TEMPLATED_POSTING: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    /// The query is empty.
    Nothing,
    SumAll,
    SumRare,
    Filter,
}

/// What a searcher has made so far, with an item for each of its shelves.
#[derive(Clone, Default)]
pub struct Lists<V> {
    pub(super) postings: Option<Arc<Vec<Postings<V>>>>,
    /// With their cutoff.
    pub(super) signatures: Option<(f64, Arc<Vec<Signatures>>)>,
}

pub struct Plan {
    pub(super) methods: Vec<Method>,
    /// No filtered query needs a tail shorter than this share of the greatest norm.
    cutoff: f64,
}

#[cfg(test)]
impl Plan {
    pub(super) fn force(&mut self, method: Method, cutoff: f64) {
        self.methods.fill(method);
        self.cutoff = cutoff;
    }
}

impl<V: Score> Searcher<V> {
    /// `is_last` says that the lists will serve no later call.
    pub fn plan(
        &self,
        queries: Queries<'_, V>,
        ask: Ask<'_>,
        is_last: bool,
        job: &Job<'_>,
    ) -> Result<Plan> {
        self.check(queries, ask)?;
        let given = match queries {
            Queries::Given(matrix, _) => Some((matrix, matrix.norms(job)?)),
            Queries::Own => None,
        };
        let norms = given.as_ref().map_or(&self.norms, |(_, norms)| norms);
        let has_enough_queries = !(is_last && DOCUMENTS_PER_QUERY * norms.len() < self.len());
        let may_filter = self.is_even && has_enough_queries;
        let (mut templated, mut templated_postings) = (Vec::new(), 0);
        let mut plan = Plan { methods: memory::with_room(norms.len())?, cutoff: 1.0 };
        for (row, &norm) in norms.iter().enumerate() {
            let terms =
                given.as_ref().map_or_else(|| self.terms_in(row), |(m, _)| m.row(row).len());
            let share = ask.threshold.max(0.0) / (norm * self.longest);
            let is_short = self.mean_terms <= SHORT_ROW && terms <= 2 * SHORT_ROW;
            let pays =
                share >= HIGH_SHARE || is_short && (share >= FAIR_SHARE || ask.k <= FEW_HITS);
            let shelf = self.shelves.get(self.key_of(queries, row));
            let documents = shelf.map_or(0, Shelf::documents);
            let is_small = documents <= if share >= FAIR_SHARE { TINY_SHELF } else { SMALL_SHELF };
            let cutoff = share * (1.0 - slack(terms)).max(0.0);
            let is_bounded = (norm * self.longest).is_finite();
            let method = if norm == 0.0 || self.longest == 0.0 {
                Method::Nothing
            } else if is_small || !is_bounded {
                Method::SumAll
            } else if may_filter && pays {
                plan.cutoff = plan.cutoff.min(cutoff);
                Method::Filter
            } else if terms > LONG_QUERY
                || share == 0.0 && ask.k > documents / DOCUMENTS_PER_HIT + FEW_HITS
            {
                Method::SumAll
            } else {
                Method::SumRare
            };
            plan.methods.push(method);

            job.check_at(row)?;
            let can_skip = is_bounded && has_enough_queries && (share > 0.0 || ask.k < documents);
            if matches!(method, Method::SumAll | Method::SumRare)
                && can_skip
                && let Some(postings) = self.templated_postings(queries, row)
            {
                templated.try_push((row, cutoff))?;
                templated_postings += postings;
            }
        }
        // Only the filter passes over documents that tie.
        if templated_postings >= self.entries / ENTRIES_PER_TEMPLATED_POSTING {
            for (row, cutoff) in templated {
                plan.methods[row] = Method::Filter;
                plan.cutoff = plan.cutoff.min(cutoff);
            }
        }
        Ok(plan)
    }

    /// How many postings of templated documents the query meets, if it resembles them.
    fn templated_postings(&self, queries: Queries<'_, V>, row: usize) -> Option<usize> {
        let key = self.key_of(queries, row);
        let templates = self.templates.get(key).filter(|templates| !templates.is_empty())?;
        let shelf = &self.shelves[key];
        if let Queries::Given(matrix, _) = queries {
            let columns = &matrix.indices[matrix.row(row)];
            let terms = columns.iter().filter_map(|&column| shelf.term_of(column as u32));
            templates.postings(terms, columns.len(), &shelf.df)
        } else {
            let terms = &shelf.terms[shelf.range(self.places[row].1)];
            templates.postings(terms.iter().copied(), terms.len(), &shelf.df)
        }
    }

    /// Adds what the plan needs.
    pub fn prepare(&self, plan: &Plan, lists: &mut Lists<V>, job: &Job<'_>) -> Result<()> {
        if lists.lack_postings(plan) {
            let mut made = Vec::new();
            self.shelves.iter().try_for_each(|shelf| made.try_push(Postings::new(shelf, job)?))?;
            lists.postings = Some(made.into());
        }
        if lists.lack_signatures(plan) {
            // Thresholds that keep falling must not have them made again and again.
            let cutoff = if lists.signatures.take().is_some() { 0.0 } else { 0.99 * plan.cutoff };
            let mut made = Vec::new();
            for shelf in &self.shelves {
                made.try_push(Signatures::new(shelf, cutoff, job)?)?;
            }
            lists.signatures = Some((cutoff, made.into()));
        }
        Ok(())
    }
}

impl<V> Lists<V> {
    pub fn suffice_for(&self, plan: &Plan) -> bool {
        !self.lack_postings(plan) && !self.lack_signatures(plan)
    }

    fn lack_postings(&self, plan: &Plan) -> bool {
        let sums = |method: &Method| matches!(method, Method::SumAll | Method::SumRare);
        self.postings.is_none() && plan.methods.iter().any(sums)
    }

    fn lack_signatures(&self, plan: &Plan) -> bool {
        self.signatures.as_ref().is_none_or(|(cutoff, _)| *cutoff > plan.cutoff)
            && plan.methods.contains(&Method::Filter)
    }
}
