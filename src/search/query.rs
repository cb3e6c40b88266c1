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
    pub own: &'a mut Buffers<V>,
    pub job: &'a Job<'a>,
    /// Documents that are no hits, and a zero for each row that is none.
    pub excluded: Range<u32>,
    pub mask: Option<&'a [u8]>,
    /// What has been done since the job was last checked.
    pub work: usize,
}

impl<V: Score> Query<'_, V> {
    /// Within `search`, documents may be claimed and scored. No row may repeat a term.
    pub fn scoring(&mut self, search: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let own = &mut *self.own;
        own.places.grow_to(self.shelf.df.len())?;
        own.weights.grow_to(self.shelf.df.len())?;
        own.values.grow_to(own.terms.len() + 1)?;
        own.is_claimed.grow_to(self.shelf.rows.len().div_ceil(64))?;
        for (place, &(term, weight)) in (1..).zip(&own.terms) {
            (own.places[term as usize], own.weights[term as usize]) = (place, weight);
        }
        search(self)?;
        let own = &mut *self.own;
        for &(term, _) in &own.terms {
            (own.places[term as usize], own.weights[term as usize]) = Default::default();
        }
        for document in own.claimed.drain(..) {
            own.is_claimed[document as usize / 64] = 0;
        }
        Ok(())
    }

    #[inline]
    pub fn allows(&self, document: u32) -> bool {
        !self.excluded.contains(&document)
            && self.mask.is_none_or(|mask| mask[self.shelf.rows[document as usize] as usize] != 0)
    }

    /// Whether the document may be a hit, and this is the first time that anybody has asked.
    #[inline]
    pub fn claim(&mut self, document: u32) -> Result<bool> {
        let (word, bit) = (document as usize / 64, 1 << (document % 64));
        if self.own.is_claimed[word] & bit != 0 || !self.allows(document) {
            return Ok(false);
        }
        self.own.is_claimed[word] |= bit;
        self.own.claimed.try_push(document).map(|()| true)
    }

    /// Sums in the query's stored order, as scipy does. To add a zero changes no bit.
    #[inline]
    pub fn score(&mut self, document: u32) -> Result<f64> {
        self.spend(self.shelf.range(document).len() + self.own.terms.len())?;
        let Buffers { terms, places, values, .. } = &mut *self.own;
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
        let (weights, mut sums) = (&self.own.weights[..], [V::default(); 4]);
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
