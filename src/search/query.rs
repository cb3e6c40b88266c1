//! One query on one shelf: its terms, its best hits so far, and the exact score of any document.

use std::ops::Range;

use super::best::Best;
use super::cosine::Cosine;
use super::mask::{List, Mask};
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
    pub key: usize,
    pub shelf: &'a Shelf<V>,
    pub buffers: &'a mut Buffers<V>,
    pub job: &'a Job<'a>,
    /// Rows that are no hits, and the documents that have any of those.
    pub excluded_rows: Range<u32>,
    pub their_documents: Range<u32>,
    pub mask: Option<&'a Mask<'a>>,
    pub cosine: Cosine,
    /// What has been done since the job was last checked.
    pub work: usize,
}

impl<V: Score> Query<'_, V> {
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

    /// Where, among the copies, the document's rows before and after the excluded ones are.
    #[inline]
    fn copies_of(&self, document: u32) -> [Range<usize>; 2] {
        let all = self.shelf.copies.range(document);
        if self.excluded_rows.is_empty() {
            return [all, 0..0];
        }
        let rows = self.shelf.copies.of(document);
        let before = |limit| all.start + rows.partition_point(|&row| row < limit);
        [all.start..before(self.excluded_rows.start), before(self.excluded_rows.end)..all.end]
    }

    /// The first of these positions among the copies whose row the mask allows.
    #[inline]
    pub fn first_copy(&self, mut copies: Range<usize>) -> Result<Option<usize>> {
        let Some(mask) = self.mask else { return Ok(copies.next()) };
        mask.first(List::Copies(self.key), copies, |at| Ok(mask.allows(self.shelf.copies.rows[at])))
    }

    #[inline]
    pub fn allows(&self, document: u32) -> Result<bool> {
        if self.their_documents.contains(&document) {
            let [before, after] = self.copies_of(document);
            return Ok(self.first_copy(before)?.is_some() || self.first_copy(after)?.is_some());
        }
        Ok(self.mask.is_none() || self.first_copy(self.shelf.copies.range(document))?.is_some())
    }

    /// No document with a smaller product is a hit. It is above zero.
    #[inline]
    pub fn least_product(&self) -> f64 {
        self.buffers.best.floor().min(self.cosine.near_one)
    }

    #[inline]
    pub fn offer(&mut self, product: f64, document: u32) -> Result<()> {
        if product >= self.least_product() { self.offer_rows(product, document) } else { Ok(()) }
    }

    fn offer_rows(&mut self, product: f64, document: u32) -> Result<()> {
        let score = self.cosine.score(product, &self.buffers.terms, || self.shelf.entries(document));
        for mut copies in self.copies_of(document) {
            while let Some(at) = self.first_copy(copies.clone())? {
                let row = self.shelf.copies.rows[at];
                if !self.buffers.best.admits(score, row) {
                    return Ok(());
                }
                self.buffers.best.offer(score, row)?;
                self.spend(1)?;
                copies.start = at + 1;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn is_claimed(&self, document: u32) -> bool {
        self.buffers.is_claimed[document as usize / 64] >> (document % 64) & 1 != 0
    }

    /// Whether the document may be a hit, and this is the first time that anybody has asked.
    #[inline]
    pub fn claim(&mut self, document: u32) -> Result<bool> {
        if self.is_claimed(document) || !self.allows(document)? {
            return Ok(false);
        }
        self.buffers.is_claimed[document as usize / 64] |= 1 << (document % 64);
        self.buffers.claimed.try_push(document).map(|()| true)
    }

    #[inline]
    pub fn score(&mut self, document: u32) -> Result<f64> {
        self.spend(self.shelf.range(document).len() + self.buffers.terms.len())?;
        Ok(self.product(self.shelf.entries(document)))
    }

    /// The product with the document's terms up to `last`, and the score of a row of just those.
    pub fn score_tail(&mut self, document: u32, last: u32) -> Result<(f64, f64)> {
        self.spend(self.shelf.range(document).len() + self.buffers.terms.len())?;
        let shelf = self.shelf;
        let tail = || shelf.entries(document).filter(|&(term, _)| term <= last);
        let product = self.product(tail());
        Ok((product, self.cosine.score(product, &self.buffers.terms, tail)))
    }

    /// Sums in the query's stored order, as scipy does. To add a zero changes no bit.
    #[inline]
    fn product(&mut self, entries: impl Iterator<Item = (u32, V)>) -> f64 {
        let Buffers { terms, places, values, .. } = &mut *self.buffers;
        let (places, values) = (&places[..], &mut values[..]);
        for (term, value) in entries {
            values[places[term as usize] as usize] = value;
        }
        let products = terms.iter().zip(&mut values[1..]).map(|(t, v)| t.1 * std::mem::take(v));
        products.fold(V::default(), |sum, product| sum + product).widen()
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
