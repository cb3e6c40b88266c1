//! One query on one partition: its terms, its best hits so far, and the exact score of any
//! document.

use std::ops::Range;

use super::cosine::Cosine;
use super::mask::{Gaps, List};
use super::matrix::Score;
use super::partition::Partition;
use super::top_k::TopK;
use super::visited::Visited;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory::Grow;

/// A safe upper limit on the relative rounding error of a bound or a score of so many terms.
pub fn slack(terms: usize) -> f64 {
    2e-5 + 4.0 * f64::from(f32::EPSILON) * terms as f64
}

/// One thread's buffers.
#[derive(Default)]
pub struct Buffers<V> {
    /// The query's terms that the partition has, and their weights, in their stored order.
    pub terms: Vec<(u32, V)>,
    pub top_k: TopK,
    /// For each term of the partition, one more than its position in `terms`, or zero.
    positions: Vec<u32>,
    /// For each term of the partition, its weight in the query, or zero.
    weights: Vec<V>,
    /// The current document's values, by that position.
    values: Vec<V>,
    visited: Visited,
}

/// The state of evaluating one query.
pub struct Query<'a, V> {
    pub key: usize,
    pub partition: &'a Partition<V>,
    pub buffers: &'a mut Buffers<V>,
    pub job: &'a Job<'a>,
    /// Rows that may not be hits, and the documents that have any of those rows.
    pub excluded_rows: Range<u32>,
    pub excluded_documents: Range<u32>,
    pub mask: Option<&'a Gaps<'a>>,
    pub cosine: Cosine,
    /// What has been done since the job was last checked.
    pub work: usize,
}

impl<V: Score> Query<'_, V> {
    /// Within `search`, documents may be visited and scored. No row may repeat a term.
    pub fn scoring(&mut self, search: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let buffers = &mut *self.buffers;
        buffers.positions.grow_to(self.partition.df.len())?;
        buffers.weights.grow_to(self.partition.df.len())?;
        buffers.values.grow_to(buffers.terms.len() + 1)?;
        buffers.visited.reset(self.partition.documents())?;
        for (position, &(term, weight)) in (1..).zip(&buffers.terms) {
            (buffers.positions[term as usize], buffers.weights[term as usize]) = (position, weight);
        }
        search(self)?;
        let buffers = &mut *self.buffers;
        for &(term, _) in &buffers.terms {
            (buffers.positions[term as usize], buffers.weights[term as usize]) = Default::default();
        }
        Ok(())
    }

    /// The positions in the row groups of the document's rows before and after the excluded ones.
    #[inline]
    fn row_ranges(&self, document: u32) -> [Range<usize>; 2] {
        let all = self.partition.row_groups.range(document);
        if self.excluded_rows.is_empty() {
            return [all, 0..0];
        }
        let rows = self.partition.row_groups.of(document);
        let before = |limit| all.start + rows.partition_point(|&row| row < limit);
        [all.start..before(self.excluded_rows.start), before(self.excluded_rows.end)..all.end]
    }

    /// The first of these positions in the row groups whose row the mask allows.
    #[inline]
    pub fn first_allowed_row(&self, mut rows: Range<usize>) -> Result<Option<usize>> {
        let Some(mask) = self.mask else { return Ok(rows.next()) };
        mask.first(List::RowGroups(self.key), rows, |at| {
            Ok(mask.allows(self.partition.row_groups.rows[at]))
        })
    }

    /// Whether any row of the document may be a hit.
    #[inline]
    pub fn allows(&self, document: u32) -> Result<bool> {
        if self.excluded_documents.contains(&document) {
            let [before, after] = self.row_ranges(document);
            return Ok(self.first_allowed_row(before)?.is_some()
                || self.first_allowed_row(after)?.is_some());
        }
        Ok(self.mask.is_none()
            || self.first_allowed_row(self.partition.row_groups.range(document))?.is_some())
    }

    /// No document with a smaller product is a hit. It is above zero.
    #[inline]
    pub fn least_product(&self) -> f64 {
        self.buffers.top_k.min_score().min(self.cosine.near_one)
    }

    /// Adds the document's rows to the top k, if they are competitive.
    #[inline]
    pub fn collect(&mut self, product: f64, document: u32) -> Result<()> {
        if product >= self.least_product() { self.collect_rows(product, document) } else { Ok(()) }
    }

    fn collect_rows(&mut self, product: f64, document: u32) -> Result<()> {
        let score =
            self.cosine.score(product, &self.buffers.terms, || self.partition.entries(document));
        for mut range in self.row_ranges(document) {
            while let Some(at) = self.first_allowed_row(range.clone())? {
                let row = self.partition.row_groups.rows[at];
                if !self.buffers.top_k.is_competitive(score, row) {
                    return Ok(());
                }
                self.buffers.top_k.collect(score, row)?;
                self.add_work(1)?;
                range.start = at + 1;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn is_visited(&self, document: u32) -> bool {
        self.buffers.visited.contains(document)
    }

    /// Marks the document as visited. Returns whether it is new and may be a hit.
    #[inline]
    pub fn visit(&mut self, document: u32) -> Result<bool> {
        if self.is_visited(document) || !self.allows(document)? {
            return Ok(false);
        }
        self.buffers.visited.insert(document)
    }

    #[inline]
    pub fn score(&mut self, document: u32) -> Result<f64> {
        self.add_work(self.partition.range(document).len() + self.buffers.terms.len())?;
        Ok(self.product(self.partition.entries(document)))
    }

    /// The product with the document's terms up to `last`, and the score of a row of just those.
    pub fn score_tail(&mut self, document: u32, last: u32) -> Result<(f64, f64)> {
        self.add_work(self.partition.range(document).len() + self.buffers.terms.len())?;
        let partition = self.partition;
        let tail = || partition.entries(document).filter(|&(term, _)| term <= last);
        let product = self.product(tail());
        Ok((product, self.cosine.score(product, &self.buffers.terms, tail)))
    }

    /// Sums in the query's stored order, as scipy does. To add a zero changes no bit.
    #[inline]
    fn product(&mut self, entries: impl Iterator<Item = (u32, V)>) -> f64 {
        let Buffers { terms, positions, values, .. } = &mut *self.buffers;
        let (positions, values) = (&positions[..], &mut values[..]);
        for (term, value) in entries {
            values[positions[term as usize] as usize] = value;
        }
        let products = terms.iter().zip(&mut values[1..]).map(|(t, v)| t.1 * std::mem::take(v));
        products.fold(V::default(), |sum, product| sum + product).widen()
    }

    /// The score up to rounding, which is far quicker to compute.
    #[inline]
    pub fn estimate(&mut self, document: u32) -> Result<f64> {
        let range = self.partition.range(document);
        self.add_work(range.len())?;
        let (terms, last_terms) = self.partition.terms[range.clone()].as_chunks::<4>();
        let (values, last_values) = self.partition.values[range].as_chunks::<4>();
        let (weights, mut sums) = (&self.buffers.weights[..], [V::default(); 4]);
        let mut add = |terms: &[u32], values: &[V]| {
            for ((sum, &term), &value) in sums.iter_mut().zip(terms).zip(values) {
                *sum = *sum + weights[term as usize] * value;
            }
        };
        terms.iter().zip(values).for_each(|(terms, values)| add(terms, values));
        add(last_terms, last_values);
        Ok(((sums[0] + sums[1]) + (sums[2] + sums[3])).widen())
    }

    /// Counts work, and checks for an interrupt now and then.
    #[inline]
    pub fn add_work(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work < CHECK_INTERVAL {
            return Ok(());
        }
        self.work = 0;
        self.job.check()
    }
}
