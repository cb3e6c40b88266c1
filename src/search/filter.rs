//! Prefix filtering: finds a query's hits by ruling documents out, from its rarest term to its
//! commonest.
//!
//! A document is judged at the rarest term that it shares with the query. Its score is at most that
//! term's product, plus the norm of its commoner terms times the norm of that part of the query
//! which falls on the bits of their signature (Cauchy-Schwarz).

use std::ops::Range;

use foldhash::HashSet;

use super::mask::List;
use super::matrix::Score;
use super::postings::quantize;
use super::query::{Query, slack};
use super::signatures::{Block, PLANES, Signatures, bit_of, squared_tail};
use crate::runtime::error::Result;
use crate::runtime::memory::{Grow, MakeRoom};
use crate::runtime::prefetch::prefetch;
use crate::simd::Simd;
use crate::simd::bytes::{BLOCK, SetBits};

/// Candidates are scored when there are so many, so that their cache misses overlap.
const CANDIDATES: usize = 24;

/// One thread's buffers.
#[derive(Default)]
pub struct Filter {
    /// The query's terms, commonest first: each with its weight, and the sum of the squares of the
    /// weights before it. They are scaled to a norm of 1.
    terms: Vec<(u32, f64, f64)>,
    candidates: Vec<u32>,
    /// The documents at which a run stopped being competitive. Their tails only score less at later
    /// terms.
    beaten: HashSet<u32>,
}

impl Filter {
    #[inline(always)]
    pub fn run<V: Score>(
        &mut self,
        simd: impl Simd,
        query: &mut Query<'_, V>,
        signatures: &Signatures,
    ) -> Result<()> {
        let norm = self.load_terms(&query.buffers.terms)?;
        // Bounds are in 255ths of the greatest score that there could be.
        let scale =
            (1.0 - slack(self.terms.len())).max(0.0) * 255.0 / (norm * query.partition.max_norm);
        let need = |query: &Query<'_, V>| (query.buffers.top_k.min_score() * scale) as f32;
        let mut masses = SquaredWeights::of(&self.terms);
        self.beaten.clear();

        while let Some((term, weight, rest)) = self.terms.pop() {
            let tail = (weight * weight + rest).sqrt() as f32;
            if 255.0 * tail < need(query) {
                break;
            }
            masses.remove(term, weight);
            let list = signatures.of(term);
            let (mut at, mut runs) = (list.start, signatures.runs_from(list.start));
            while at < list.end {
                let (block, first) = (&signatures.blocks[at / BLOCK], at % BLOCK);
                let theirs = (squared_tail(block.values[first], block.rests[first]) as f32).sqrt();
                if tail * theirs < need(query) {
                    break;
                }
                if let [run, later @ ..] = runs
                    && run.start == at
                {
                    self.score_candidates(query)?;
                    self.score_run(query, signatures, term, run.clone())?;
                    (at, runs) = (run.end, later);
                    continue;
                }
                let end = runs.first().map_or(list.end, |run| run.start.min(list.end));
                let len = (end - at).min(BLOCK - first);
                let sums = masses.on_signatures(simd, block);
                let passed = competitive(simd, block, &sums, (weight, rest), need(query));
                for nth in SetBits(passed & u64::MAX >> (BLOCK - len) << first) {
                    let document = block.documents[nth];
                    if query.visit(document)? {
                        prefetch(&query.partition.starts, document as usize);
                        self.candidates.try_push(document)?;
                    }
                }
                at += len;
                query.add_work(BLOCK)?;
                if self.candidates.len() >= CANDIDATES {
                    self.score_candidates(query)?;
                }
            }
        }
        self.score_candidates(query)
    }

    /// Collects the documents of a run, which all tie, until one loses: the rest have later rows.
    ///
    /// One that shares a rarer term with the query has been visited, or was ruled out by a bound
    /// above the score that it gets here.
    fn score_run<V: Score>(
        &mut self,
        query: &mut Query<'_, V>,
        signatures: &Signatures,
        term: u32,
        mut run: Range<usize>,
    ) -> Result<()> {
        let mut scored = None;
        while let Some(at) = first_allowed(query, signatures, run.clone())? {
            let document = signatures.document_at(at);
            run.start = at + 1;
            query.add_work(1)?;
            if query.is_visited(document) {
                continue;
            }
            let (product, most) = match scored {
                Some(known) => known,
                None if self.beaten.contains(&document) => break,
                None => *scored.insert(query.score_tail(document, term)?),
            };
            if !query.buffers.top_k.is_competitive(most, query.partition.row_groups.of(document)[0])
            {
                self.beaten.make_room(1)?;
                self.beaten.insert(document);
                break;
            }
            if query.visit(document)? {
                query.collect(product, document)?;
            }
        }
        Ok(())
    }

    /// Fills `terms` from the query's, and returns the query's norm.
    fn load_terms(&mut self, terms: &[(u32, impl Score)]) -> Result<f64> {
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
        self.candidates.iter().for_each(|&document| query.partition.prefetch(document));
        let margin = 1.0 - slack(query.buffers.terms.len());
        for document in self.candidates.drain(..) {
            if query.estimate(document)? >= margin * query.buffers.top_k.min_score() {
                let score = query.score(document)?;
                query.collect(score, document)?;
            }
        }
        Ok(())
    }
}

/// The first of the postings whose document has a row that the mask allows.
fn first_allowed<V: Score>(
    query: &Query<'_, V>,
    signatures: &Signatures,
    mut postings: Range<usize>,
) -> Result<Option<usize>> {
    let Some(mask) = query.mask else { return Ok(postings.next()) };
    mask.first(List::Signatures(query.key), postings, |at| {
        Ok(query
            .first_allowed_row(query.partition.row_groups.range(signatures.document_at(at)))?
            .is_some())
    })
}

/// A bit for each posting whose upper bound reaches `need`.
#[inline(always)]
fn competitive(
    simd: impl Simd,
    block: &Block,
    masses: &[u8; BLOCK],
    (weight, rest): (f64, f64),
    need: f32,
) -> u64 {
    let (weight, most, mut flags) = (weight as f32, quantize(255.0 * rest), [0; BLOCK]);
    for at in 0..BLOCK {
        let lacking = need - weight * f32::from(block.values[at]);
        let (mass, theirs) = (f32::from(masses[at].min(most)), f32::from(block.rests[at]));
        let may_reach = mass * theirs * theirs >= 255.0 * lacking * lacking.abs();
        flags[at] = if may_reach { 0xFF } else { 0 };
    }
    simd.high_bits(&flags)
}

/// The squares of the query's remaining weights, in 255ths and rounded up, by signature bit.
struct SquaredWeights {
    by_bit: [[u32; 4]; 2 * PLANES],
    /// For each four bits, the sum on each choice of them.
    by_nibble: [[u8; 16]; 2 * PLANES],
}

impl SquaredWeights {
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
    quantize(255.0 * weight * weight).into()
}
