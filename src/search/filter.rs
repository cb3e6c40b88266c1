//! Finds a query's hits by ruling documents out, from its rarest term to its commonest.
//!
//! A document is judged at the rarest term that it shares with the query. Its score is at most that
//! term's product, plus the norm of its commoner terms times the norm of that part of the query
//! which falls on the bits of their signature (Cauchy-Schwarz).

use std::ops::Range;

use foldhash::HashSet;

use super::mask::List;
use super::matrix::Score;
use super::postings::in_steps;
use super::query::{Query, slack};
use super::signatures::{Block, PLANES, Signatures, bit_of, squared_tail};
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::simd::Simd;
use crate::simd::bytes::{BLOCK, SetBits};

/// Candidates are scored when there are so many, so that their cache misses overlap.
const CANDIDATES: usize = 24;

#[derive(Default)]
pub struct Filter {
    /// The query's terms, commonest first: each with its weight, and the sum of the squares of the
    /// weights before it. They are scaled to a norm of 1.
    terms: Vec<(u32, f64, f64)>,
    candidates: Vec<u32>,
    /// The documents at which a run was left. Their tails only score less at later terms.
    beaten: HashSet<u32>,
}

impl Filter {
    #[inline(always)]
    pub fn run<V: Score>(
        &mut self,
        simd: impl Simd,
        query: &mut Query<'_, V>,
        lists: &Signatures,
    ) -> Result<()> {
        let norm = self.take_terms(&query.buffers.terms)?;
        // Bounds are in 255ths of the greatest score that there could be.
        let scale = (1.0 - slack(self.terms.len())).max(0.0) * 255.0 / (norm * query.shelf.longest);
        let need = |query: &Query<'_, V>| (query.buffers.best.floor() * scale) as f32;
        let mut masses = Masses::of(&self.terms);
        self.beaten.clear();

        while let Some((term, weight, rest)) = self.terms.pop() {
            let tail = (weight * weight + rest).sqrt() as f32;
            if 255.0 * tail < need(query) {
                break;
            }
            masses.remove(term, weight);
            let list = lists.of(term);
            let (mut at, mut runs) = (list.start, lists.runs_from(list.start));
            while at < list.end {
                let (block, first) = (&lists.blocks[at / BLOCK], at % BLOCK);
                let theirs = (squared_tail(block.values[first], block.rests[first]) as f32).sqrt();
                if tail * theirs < need(query) {
                    break;
                }
                if let [run, later @ ..] = runs
                    && run.start == at
                {
                    self.score_candidates(query)?;
                    self.score_run(query, lists, term, run.clone())?;
                    (at, runs) = (run.end, later);
                    continue;
                }
                let end = runs.first().map_or(list.end, |run| run.start.min(list.end));
                let len = (end - at).min(BLOCK - first);
                let sums = masses.on_signatures(simd, block);
                let passed = passing(simd, block, &sums, (weight, rest), need(query));
                for nth in SetBits(passed & u64::MAX >> (BLOCK - len) << first) {
                    let document = block.documents[nth];
                    if query.claim(document)? {
                        prefetch(&query.shelf.starts, document as usize);
                        self.candidates.try_push(document)?;
                    }
                }
                at += len;
                query.spend(BLOCK)?;
                if self.candidates.len() >= CANDIDATES {
                    self.score_candidates(query)?;
                }
            }
        }
        self.score_candidates(query)
    }

    /// Offers the documents of a run, which all tie, until one loses: the rest have later rows.
    ///
    /// One that shares a rarer term with the query has been claimed, or was ruled out by a bound
    /// above the score that it gets here.
    fn score_run<V: Score>(
        &mut self,
        query: &mut Query<'_, V>,
        lists: &Signatures,
        term: u32,
        mut run: Range<usize>,
    ) -> Result<()> {
        let mut scored = None;
        while let Some(at) = first_allowed(query, lists, run.clone())? {
            let document = lists.document_at(at);
            run.start = at + 1;
            query.spend(1)?;
            if query.is_claimed(document) {
                continue;
            }
            let (product, most) = match scored {
                Some(known) => known,
                None if self.beaten.contains(&document) => break,
                None => *scored.insert(query.score_tail(document, term)?),
            };
            if !query.buffers.best.admits(most, query.shelf.copies.of(document)[0]) {
                self.beaten.try_reserve(1)?;
                self.beaten.insert(document);
                break;
            }
            if query.claim(document)? {
                query.offer(product, document)?;
            }
        }
        Ok(())
    }

    /// Returns the query's norm.
    fn take_terms(&mut self, terms: &[(u32, impl Score)]) -> Result<f64> {
        let norm = terms.iter().map(|(_, weight)| weight.widen().powi(2)).sum::<f64>().sqrt();
        self.terms.clear();
        self.terms
            .try_extend(terms.iter().map(|(term, weight)| (*term, weight.widen() / norm, 0.0)))?;
        self.terms.retain(|&(_, weight, _)| weight > 0.0);
        self.terms.sort_unstable_by_key(|&(term, ..)| term);
        let mut squares = 0.0;
        for (_, weight, before) in &mut self.terms {
            *before = squares;
            squares += weight.powi(2);
        }
        Ok(norm)
    }

    fn score_candidates(&mut self, query: &mut Query<'_, impl Score>) -> Result<()> {
        self.candidates.iter().for_each(|&document| query.shelf.prefetch(document));
        let margin = 1.0 - slack(query.buffers.terms.len());
        for document in self.candidates.drain(..) {
            if query.estimate(document)? >= margin * query.buffers.best.floor() {
                let score = query.score(document)?;
                query.offer(score, document)?;
            }
        }
        Ok(())
    }
}

/// The first of the postings whose document has a row that the mask allows.
fn first_allowed<V: Score>(
    query: &Query<'_, V>,
    lists: &Signatures,
    mut postings: Range<usize>,
) -> Result<Option<usize>> {
    let Some(mask) = query.mask else { return Ok(postings.next()) };
    mask.first(List::Signatures(query.key), postings, |at| {
        Ok(query.first_copy(query.shelf.copies.range(lists.document_at(at)))?.is_some())
    })
}

/// A bit for each posting whose bound reaches the need.
#[inline(always)]
fn passing(
    simd: impl Simd,
    block: &Block,
    masses: &[u8; BLOCK],
    (weight, rest): (f64, f64),
    need: f32,
) -> u64 {
    let (weight, most, mut flags) = (weight as f32, in_steps(255.0 * rest), [0; BLOCK]);
    for at in 0..BLOCK {
        let lacking = need - weight * f32::from(block.values[at]);
        let (mass, theirs) = (f32::from(masses[at].min(most)), f32::from(block.rests[at]));
        let may_reach = mass * theirs * theirs >= 255.0 * lacking * lacking.abs();
        flags[at] = if may_reach { 0xFF } else { 0 };
    }
    simd.high_bits(&flags)
}

/// The squares of the query's remaining weights, in 255ths and rounded up, by their signature's bit.
struct Masses {
    by_bit: [[u32; 4]; 2 * PLANES],
    /// For each four bits, the sum on each choice of them.
    by_nibble: [[u8; 16]; 2 * PLANES],
}

impl Masses {
    #[inline(always)]
    fn of(terms: &[(u32, f64, f64)]) -> Self {
        let mut made = Self { by_bit: [[0; 4]; _], by_nibble: [[0; 16]; _] };
        for &(term, weight, _) in terms {
            made.by_bit.as_flattened_mut()[bit_of(term)] += mass_of(weight);
            made.tabulate(bit_of(term) / 4);
        }
        made
    }

    #[inline(always)]
    fn remove(&mut self, term: u32, weight: f64) {
        self.by_bit.as_flattened_mut()[bit_of(term)] -= mass_of(weight);
        self.tabulate(bit_of(term) / 4);
    }

    #[inline(always)]
    fn tabulate(&mut self, nibble: usize) {
        let mut table = [0_u8; 16];
        for (bit, &mass) in self.by_bit[nibble].iter().enumerate() {
            for (choice, sum) in table.iter_mut().enumerate() {
                *sum = sum.saturating_add(mass.min(255) as u8 * (choice >> bit & 1) as u8);
            }
        }
        self.by_nibble[nibble] = table;
    }

    #[inline(always)]
    fn on_signatures(&self, simd: impl Simd, block: &Block) -> [u8; BLOCK] {
        let mut sums = [0_u8; BLOCK];
        for (plane, &[of_low, of_high]) in block.planes.iter().zip(self.by_nibble.as_chunks().0) {
            let (mut low, mut high) = (*plane, *plane);
            for at in 0..BLOCK {
                (low[at], high[at]) = (plane[at] & 15, plane[at] >> 4);
            }
            let (low, high) = (simd.look_up(of_low, &low), simd.look_up(of_high, &high));
            for at in 0..BLOCK {
                sums[at] = sums[at].saturating_add(low[at].saturating_add(high[at]));
            }
        }
        sums
    }
}

#[inline(always)]
fn mass_of(weight: f64) -> u32 {
    in_steps(255.0 * weight * weight).into()
}
