//! The query planner: chooses a method for each query, and builds the posting lists that it needs.

use std::sync::Arc;

use super::matrix::Score;
use super::partition::Partition;
use super::postings::Postings;
use super::query::slack;
use super::signatures::Signatures;
use super::{Queries, SearchOptions, Searcher};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};

/// Rows with more terms than this saturate their signatures.
const SHORT_ROW: usize = 48;
/// With more hits to find, the last of them scores too little to rule much out.
const FEW_HITS: usize = 50;
/// A threshold, as a fraction of the greatest possible score, that is enough to filter short rows.
const MEDIUM_THRESHOLD: f64 = 0.4;
/// A threshold that is enough to filter rows of any length.
const HIGH_THRESHOLD: f64 = 0.7;
/// On so few documents bounds cost more than they save, and on fewer still even with a medium
/// threshold.
const SMALL_PARTITION: usize = 1500;
const TINY_PARTITION: usize = 250;
/// An exact score costs as much as the query is long, which ties could make quadratic.
const LONG_QUERY: usize = 1000;
/// With more than one in so many documents to find, to bound them first gains nothing.
const DOCUMENTS_PER_HIT: usize = 64;
/// Signatures that are used once pay only with a query for every so many documents.
const DOCUMENTS_PER_QUERY: usize = 200;
/// Templates pay for signatures if a call would add a posting of theirs for every so many entries.
const ENTRIES_PER_TEMPLATED_POSTING: usize = 16;

/// How one query is evaluated.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    /// The query is empty.
    Empty,
    /// Add every posting of its terms.
    SumAll,
    /// Add the postings of its rare terms, and bound the common ones.
    SumRare,
    /// Rule documents out by their norms and signatures.
    Filter,
}

/// The posting lists of each partition. Each kind is built when a plan first needs it.
#[derive(Clone, Default)]
pub struct InvertedIndex<V> {
    pub(super) postings: Option<Arc<Vec<Postings<V>>>>,
    /// With their cutoff.
    pub(super) signatures: Option<(f64, Arc<Vec<Signatures>>)>,
}

/// The method for each query of a call.
pub struct Plan {
    pub(super) methods: Vec<Method>,
    /// No filtered query needs a tail shorter than this fraction of the greatest norm.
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
    /// Plans a call. `is_last` says that the index will serve no later one.
    pub fn plan(
        &self,
        queries: Queries<'_, V>,
        options: SearchOptions<'_>,
        is_last: bool,
        job: &Job<'_>,
    ) -> Result<Plan> {
        self.check(queries, options)?;
        let given = match queries {
            Queries::External(matrix, _) => Some((matrix, matrix.norms(job)?)),
            Queries::Indexed => None,
        };
        let norms = given.as_ref().map_or(&self.norms, |(_, norms)| norms);
        let has_enough_queries = !(is_last && DOCUMENTS_PER_QUERY * norms.len() < self.len());
        let may_filter = self.has_even_norms && has_enough_queries;
        let (mut templated, mut templated_postings) = (Vec::new(), 0);
        let mut plan = Plan { methods: memory::with_capacity(norms.len())?, cutoff: 1.0 };
        for (row, &norm) in norms.iter().enumerate() {
            let terms =
                given.as_ref().map_or_else(|| self.terms_in(row), |(m, _)| m.row(row).len());
            let fraction = options.threshold.max(0.0) / (norm * self.max_norm);
            let is_short = self.mean_terms <= SHORT_ROW && terms <= 2 * SHORT_ROW;
            let pays = fraction >= HIGH_THRESHOLD
                || is_short && (fraction >= MEDIUM_THRESHOLD || options.k <= FEW_HITS);
            let partition = self.partitions.get(self.key_of(queries, row));
            let documents = partition.map_or(0, Partition::documents);
            let is_small = documents
                <= if fraction >= MEDIUM_THRESHOLD { TINY_PARTITION } else { SMALL_PARTITION };
            let cutoff = fraction * (1.0 - slack(terms)).max(0.0);
            let is_bounded = (norm * self.max_norm).is_finite();
            let method = if norm == 0.0 || self.max_norm == 0.0 {
                Method::Empty
            } else if is_small || !is_bounded {
                Method::SumAll
            } else if may_filter && pays {
                plan.cutoff = plan.cutoff.min(cutoff);
                Method::Filter
            } else if terms > LONG_QUERY
                || fraction == 0.0 && options.k > documents / DOCUMENTS_PER_HIT + FEW_HITS
            {
                Method::SumAll
            } else {
                Method::SumRare
            };
            plan.methods.push(method);

            job.check_at(row)?;
            let can_skip =
                is_bounded && has_enough_queries && (fraction > 0.0 || options.k < documents);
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
        let partition = &self.partitions[key];
        if let Queries::External(matrix, _) = queries {
            let columns = &matrix.indices[matrix.row(row)];
            let terms = columns.iter().filter_map(|&column| partition.term_of(column as u32));
            templates.postings(terms, columns.len(), &partition.df)
        } else {
            let terms = &partition.terms[partition.range(self.locations[row].1)];
            templates.postings(terms.iter().copied(), terms.len(), &partition.df)
        }
    }

    /// Builds the lists that the plan needs, and that the index lacks.
    pub fn prepare(&self, plan: &Plan, index: &mut InvertedIndex<V>, job: &Job<'_>) -> Result<()> {
        if index.lacks_postings(plan) {
            let mut built = Vec::new();
            self.partitions
                .iter()
                .try_for_each(|partition| built.try_push(Postings::new(partition, job)?))?;
            index.postings = Some(built.into());
        }
        if index.lacks_signatures(plan) {
            // Thresholds that keep falling must not have them made again and again.
            let cutoff = if index.signatures.take().is_some() { 0.0 } else { 0.99 * plan.cutoff };
            let mut built = Vec::new();
            for partition in &self.partitions {
                built.try_push(Signatures::new(partition, cutoff, job)?)?;
            }
            index.signatures = Some((cutoff, built.into()));
        }
        Ok(())
    }
}

impl<V> InvertedIndex<V> {
    /// Whether it has all the lists that the plan needs.
    pub fn covers(&self, plan: &Plan) -> bool {
        !self.lacks_postings(plan) && !self.lacks_signatures(plan)
    }

    fn lacks_postings(&self, plan: &Plan) -> bool {
        let sums = |method: &Method| matches!(method, Method::SumAll | Method::SumRare);
        self.postings.is_none() && plan.methods.iter().any(sums)
    }

    fn lacks_signatures(&self, plan: &Plan) -> bool {
        self.signatures.as_ref().is_none_or(|(cutoff, _)| *cutoff > plan.cutoff)
            && plan.methods.contains(&Method::Filter)
    }
}
