//! Posting lists for the filter, whose postings bound what their documents could still score.
//!
//! A posting describes its document's tail: the term, and those that are commoner. It has the
//! term's value, the norm of the others, and a bit for each of the others. A list begins with its
//! longest tails.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::invert::{PostingSource, invert};
use super::matrix::Score;
use super::partition::Partition;
use super::postings::quantize;
use super::runs::RunFinder;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, take_front};
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::simd::bytes::BLOCK;
use crate::simd::sort::{PADDING, sort_rows};

/// The bytes of a signature.
pub const PLANES: usize = 16;

#[inline]
pub fn bit_of(term: u32) -> usize {
    term as usize % (8 * PLANES)
}

/// Values and norms are rounded up to 255ths of the partition's greatest norm.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Posting {
    document: u32,
    /// Of the whole tail. It brings equal tails together.
    hash: u16,
    value: u8,
    rest: u8,
    signature: [u8; PLANES],
}

impl Posting {
    fn order(&self) -> u64 {
        let tail = (squared_tail(self.value, self.rest), self.hash >> 1);
        u64::from(!tail.0 << 15 | u32::from(tail.1)) << 32 | u64::from(self.document)
    }
}

#[inline]
pub fn squared_tail(value: u8, rest: u8) -> u32 {
    u32::from(value).pow(2) + u32::from(rest).pow(2)
}

/// Consecutive postings, transposed in place to a struct of arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block {
    pub values: [u8; BLOCK],
    pub rests: [u8; BLOCK],
    pub planes: [[u8; BLOCK]; PLANES],
    pub documents: [u32; BLOCK],
    hashes: [u16; BLOCK],
}

/// The lists of one partition.
pub struct Signatures {
    starts: Vec<u32>,
    pub blocks: Vec<Block>,
    /// Long runs of postings whose tails are equal. Their documents rise.
    runs: Vec<Range<usize>>,
}

impl Signatures {
    /// Tails shorter than the fraction `cutoff` of the greatest norm are left out.
    pub fn new<V: Score>(partition: &Partition<V>, cutoff: f64, job: &Job<'_>) -> Result<Self> {
        let tails = Tails { least: (255.0 * cutoff).powi(2), scale: 255.0 / partition.max_norm };
        let (starts, mut blocks) =
            invert::<_, Block>(partition.df.len(), &partition.starts, &(partition, tails), job)?;
        let (len, mut runs) = (BLOCK * blocks.len(), Vec::new());

        let mut rest: &mut [Posting] = bytemuck::cast_slice_mut(&mut blocks);
        let lists = (0..partition.df.len() as u32).zip(starts.windows(2)).map(|(term, ends)| {
            (term, ends[0] as usize, take_front(&mut rest, (ends[1] - ends[0]) as usize))
        });
        let mut found = vec![RunFinder::default(); job.workers_for(20 * len)];
        job.run(
            &mut found,
            lists.filter(|(.., list)| list.len() > 1),
            |finder, (term, start, list)| {
                job.sort_by_key(list, Posting::order)?;
                let (document_at, mut end) = (|at: usize| list[at - start].document, start);
                for alike in list.chunk_by(|a, b| a.order() >> 32 == b.order() >> 32) {
                    end += alike.len();
                    finder.scan(partition, term, end - alike.len()..end, document_at, job)?;
                }
                Ok(())
            },
        )?;
        found.into_iter().try_for_each(|finder| runs.try_extend(finder.runs.into_iter()))?;
        runs.sort_unstable_by_key(|run| run.start);

        job.for_each(4 * len, blocks.chunks_mut(64), |(): &mut (), blocks| {
            blocks.iter_mut().for_each(transpose);
            Ok(())
        })?;
        Ok(Self { starts, blocks, runs })
    }

    #[inline]
    pub fn of(&self, term: u32) -> Range<usize> {
        self.starts[term as usize] as usize..self.starts[term as usize + 1] as usize
    }

    #[inline]
    pub fn document_at(&self, posting: usize) -> u32 {
        self.blocks[posting / BLOCK].documents[posting % BLOCK]
    }

    /// The runs that end after this posting.
    pub fn runs_from(&self, posting: usize) -> &[Range<usize>] {
        &self.runs[self.runs.partition_point(|run| run.end <= posting)..]
    }
}

fn transpose(block: &mut Block) {
    let postings: [Posting; BLOCK] = bytemuck::cast(*block);
    for (at, posting) in postings.iter().enumerate() {
        (block.values[at], block.rests[at]) = (posting.value, posting.rest);
        (block.documents[at], block.hashes[at]) = (posting.document, posting.hash);
        for (plane, &byte) in block.planes.iter_mut().zip(&posting.signature) {
            plane[at] = byte;
        }
    }
}

/// Makes a posting of each tail that is long enough.
struct Tails {
    least: f64,
    scale: f64,
}

#[derive(Default)]
struct Sorting<V> {
    terms: Vec<u32>,
    ends: Vec<u32>,
    sorted: Vec<u32>,
    value_of_term: Vec<V>,
}

impl<V: Score> PostingSource for (&Partition<V>, Tails) {
    type Posting = Posting;
    type Scratch = Sorting<V>;
    const WORK_PER_ENTRY: usize = 10;

    #[inline]
    fn postings(
        &self,
        documents: Range<u32>,
        Sorting { terms, ends, sorted, value_of_term }: &mut Sorting<V>,
        job: &Job<'_>,
        mut emit: impl FnMut(u32, Posting),
    ) -> Result<()> {
        let (partition, tails) = self;
        let starts = &partition.starts[documents.start as usize..=documents.end as usize];
        let entries = starts[0] as usize..starts[starts.len() - 1] as usize;
        ends.clear();
        ends.try_extend(starts[1..].iter().map(|end| end - starts[0]))?;
        terms.grow_to(entries.len() + PADDING)?;
        sorted.grow_to(entries.len() + PADDING)?;
        terms[..entries.len()].copy_from_slice(&partition.terms[entries]);
        sort_rows(Level::current(), terms, ends, sorted, job)?;

        value_of_term.grow_to(partition.df.len())?;
        for (document, row) in documents.zip(starts.windows(2)) {
            partition
                .entries(document)
                .for_each(|(term, value)| value_of_term[term as usize] = value);
            let (mut squares, mut hash, mut signature) = (0.0, 0_u64, 0_u128);
            for &term in &sorted[(row[0] - starts[0]) as usize..(row[1] - starts[0]) as usize] {
                // Scaling could round unequal values to one, whose documents would then be
                // interleaved.
                let exact = value_of_term[term as usize].widen();
                hash =
                    (hash.rotate_left(23) ^ exact.to_bits() ^ u64::from(term)).wrapping_mul(MIXER);
                let value = exact * tails.scale;
                if squares + value * value >= tails.least {
                    let (value, rest) = (quantize(value), quantize(f64::sqrt(squares)));
                    let signature =
                        *signature.to_le_bytes().first_chunk().expect("it is no shorter");
                    emit(
                        term,
                        Posting { document, hash: (hash >> 48) as u16, value, rest, signature },
                    );
                }
                squares += value * value;
                signature |= 1 << bit_of(term);
            }
        }
        Ok(())
    }
}

/// 2^64 over the golden ratio.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
