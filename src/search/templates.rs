//! Detects templated documents: many that differ only in a few rare terms, such as an id.
//!
//! Their scores tie, or nearly, and to add up their postings is quadratic. What is found here is an
//! estimate from a sample. It only guides the plan, and so changes no result.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::matrix::Score;
use super::partition::Partition;
use super::runs::SHORTEST_RUN;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow, MakeRoom};

const SAMPLED_ONE_IN: usize = 16;
/// This many sampled documents whose commoner halves have the same terms make a template.
const MIN_SAMPLED: usize = 4;
/// Bounds on norms rule out little for a query that is this many times shorter than the documents.
const MAX_LENGTH_RATIO: usize = 8;

/// What is known of one partition's templates.
#[derive(Default)]
pub struct Templates {
    /// For each term that is mostly in templated documents, the length of the shortest of them.
    /// It is zero for other terms, and empty if there is no template.
    lengths: Vec<u32>,
}

impl Templates {
    pub fn find<V: Score>(partition: &Partition<V>, job: &Job<'_>) -> Result<Self> {
        let frequent = partition.df.partition_point(|&df| df as usize >= SHORTEST_RUN);
        let templated = if frequent == 0 { Vec::new() } else { sample_templated(partition, job)? };
        if templated.is_empty() {
            return Ok(Self::default());
        }
        let mut counts: Vec<usize> = memory::zeroed(frequent)?;
        let mut lengths = memory::collect((0..frequent).map(|_| u32::MAX))?;
        for (nth, document) in templated.into_iter().enumerate() {
            job.check_at(nth)?;
            let terms = &partition.terms[partition.range(document)];
            for term in terms.iter().map(|&term| term as usize).filter(|&term| term < frequent) {
                counts[term] += SAMPLED_ONE_IN;
                lengths[term] = lengths[term].min(terms.len() as u32);
            }
        }
        for ((length, count), &df) in lengths.iter_mut().zip(counts).zip(&partition.df) {
            if 2 * count < df as usize {
                *length = 0;
            }
        }
        Ok(Self { lengths })
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    /// How many postings a query's templated terms have, if those are at least half of its `len`.
    pub fn postings(
        &self,
        terms: impl Iterator<Item = u32>,
        len: usize,
        df: &[u32],
    ) -> Option<usize> {
        let fits = |&length: &u32| (1..=MAX_LENGTH_RATIO * len).contains(&(length as usize));
        let (count, postings) = terms
            .filter(|&term| self.lengths.get(term as usize).is_some_and(fits))
            .fold((0, 0), |(count, sum), term| (count + 1, sum + df[term as usize] as usize));
        (2 * count >= len).then_some(postings)
    }
}

/// The templated documents among a sample.
fn sample_templated<V: Score>(partition: &Partition<V>, job: &Job<'_>) -> Result<Vec<u32>> {
    // A fixed stride would miss templates that alternate.
    let hash = |number: u32| FixedState::default().hash_one(number);
    let (mut sizes, mut sample, mut terms) = (HashMap::default(), Vec::new(), Vec::new());
    for document in 0..partition.documents() as u32 {
        job.check_at(document as usize)?;
        if hash(document) % SAMPLED_ONE_IN as u64 != 0 || partition.range(document).is_empty() {
            continue;
        }
        terms.clear();
        terms.try_append(&partition.terms[partition.range(document)])?;
        let half = terms.len().div_ceil(2);
        terms.select_nth_unstable(half - 1);
        let template = terms[..half].iter().fold(0, |all, &term| all ^ hash(term));
        sizes.make_room(1)?;
        *sizes.entry(template).or_insert(0) += 1;
        sample.try_push((document, template))?;
    }
    sample.retain(|(_, template)| sizes[template] >= MIN_SAMPLED);
    memory::collect(sample.iter().map(|&(document, _)| document))
}
