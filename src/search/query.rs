//! One query on one shelf: its terms, its best hits so far, and the exact score of any document.

use std::ops::Range;

use super::best::Best;
use super::matrix::Score;
use super::shelf::Shelf;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, STRETCH};
use crate::runtime::memory::Grow;

/// By what share a bound or a score of so many terms may be off through rounding, and more.
pub fn slack(terms: usize) -> f64 {
    2e-5 + 4.0 * f64::from(f32::EPSILON) * terms as f64
}

/// One thread's buffers.
#[derive(Default)]
pub struct Buffers<V> {
    /// The query's terms that the shelf has, and their weights, in their stored order.
    pub terms: Vec<(u32, V)>,
    pub best: Best,
    /// For each term of the shelf, one more than its place in `terms`, or zero.
    places: Vec<u32>,
    /// For each term of the shelf, its weight in the query, or zero.
    weights: Vec<V>,
    /// By place, the values of the document in hand.
    values: Vec<V>,
    /// A bit for each document that has been claimed, and a list of them.
    is_claimed: Vec<u64>,
    claimed: Vec<u32>,
}

pub struct Query<'a, V> {
    pub shelf: &'a Shelf<V>,
    pub buffers: &'a mut Buffers<V>,
    pub job: &'a Job<'a>,
    /// Rows that are no hits, and the documents that have any of those.
    pub excluded_rows: Range<u32>,
    pub their_documents: Range<u32>,
    /// Zero for each further row that is none.
    pub mask: Option<&'a [u8]>,
    /// What has been done since the job was last checked.
    pub work: usize,
}

impl<'a, V: Score> Query<'a, V> {
    /// Within `search`, documents may be claimed and scored. No row may repeat a term.
    pub fn scoring(&mut self, search: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let buffers = &mut *self.buffers;
        buffers.places.grow_to(self.shelf.df.len())?;
        buffers.weights.grow_to(self.shelf.df.len())?;
        buffers.values.grow_to(buffers.terms.len() + 1)?;
        buffers.is_claimed.grow_to(self.shelf.documents().div_ceil(64))?;
        for (place, &(term, weight)) in (1..).zip(&buffers.terms) {
            (buffers.places[term as usize], buffers.weights[term as usize]) = (place, weight);
        }
        search(self)?;
        let buffers = &mut *self.buffers;
        for &(term, _) in &buffers.terms {
            (buffers.places[term as usize], buffers.weights[term as usize]) = Default::default();
        }
        for document in buffers.claimed.drain(..) {
            buffers.is_claimed[document as usize / 64] = 0;
        }
        Ok(())
    }

    /// Those of its rows that may be hits.
    #[inline]
    fn rows_of(&self, document: u32) -> impl Iterator<Item = u32> + use<'a, V> {
        let (rows, mask) = (self.shelf.copies.of(document), self.mask);
        let before = |limit| rows.partition_point(|&row| row < limit);
        let (start, end) = (before(self.excluded_rows.start), before(self.excluded_rows.end));
        let others = rows[..start].iter().chain(&rows[end..]).copied();
        others.filter(move |&row| mask.is_none_or(|mask| mask[row as usize] != 0))
    }

    #[inline]
    pub fn allows(&self, document: u32) -> bool {
        self.mask.is_none() && !self.their_documents.contains(&document)
            || self.rows_of(document).next().is_some()
    }

    #[inline]
    pub fn offer(&mut self, score: f64, document: u32) -> Result<()> {
        if score >= self.buffers.best.floor() { self.offer_rows(score, document) } else { Ok(()) }
    }

    fn offer_rows(&mut self, score: f64, document: u32) -> Result<()> {
        for row in self.rows_of(document) {
            if !self.buffers.best.admits(score, row) {
                break;
            }
            self.buffers.best.offer(score, row)?;
            self.spend(1)?;
        }
        Ok(())
    }

    /// Whether the document may be a hit, and this is the first time that anybody has asked.
    #[inline]
    pub fn claim(&mut self, document: u32) -> Result<bool> {
        let (word, bit) = (document as usize / 64, 1 << (document % 64));
        if self.buffers.is_claimed[word] & bit != 0 || !self.allows(document) {
            return Ok(false);
        }
        self.buffers.is_claimed[word] |= bit;
        self.buffers.claimed.try_push(document).map(|()| true)
    }

    /// Sums in the query's stored order, as scipy does. To add a zero changes no bit.
    #[inline]
    pub fn score(&mut self, document: u32) -> Result<f64> {
        self.spend(self.shelf.range(document).len() + self.buffers.terms.len())?;
        let Buffers { terms, places, values, .. } = &mut *self.buffers;
        let (places, values) = (&places[..], &mut values[..]);
        for (term, value) in self.shelf.entries(document) {
            values[places[term as usize] as usize] = value;
        }
        let products = terms.iter().zip(&mut values[1..]).map(|(t, v)| t.1 * std::mem::take(v));
        Ok(products.fold(V::default(), |sum, product| sum + product).widen())
    }

    /// The score but for rounding, which is far quicker to find.
    #[inline]
    pub fn estimate(&mut self, document: u32) -> Result<f64> {
        let range = self.shelf.range(document);
        self.spend(range.len())?;
        let (terms, last_terms) = self.shelf.terms[range.clone()].as_chunks::<4>();
        let (values, last_values) = self.shelf.values[range].as_chunks::<4>();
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

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work < STRETCH {
            return Ok(());
        }
        self.work = 0;
        self.job.check()
    }
}
