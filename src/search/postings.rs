//! Posting lists: each term's documents and values. A common term also has a quantized value for
//! every document.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::invert::{PostingSource, invert};
use super::matrix::Score;
use super::partition::Partition;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::simd::bytes::{BLOCK, Block};

/// Documents are swept so many at a time.
pub const WINDOW: usize = 256;

/// A term is common if one in so many documents has it, and at least so many do.
const COMMON_ONE_IN: usize = 16;
const COMMON_AT_LEAST: usize = 64;

pub fn least_common_df(documents: usize) -> usize {
    (documents / COMMON_ONE_IN).max(COMMON_AT_LEAST)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Posting<V> {
    pub document: u32,
    pub value: V,
}

/// A common term's value in each document, rounded up to from 1 to 255 steps, or else zero.
#[derive(Default)]
pub struct QuantizedColumn {
    pub step: f64,
    pub steps: Vec<[u8; WINDOW]>,
    /// How many postings come before each block of documents.
    before: Vec<u32>,
}

/// The posting lists of one partition.
pub struct Postings<V> {
    starts: Vec<u32>,
    words: Vec<u32>,
    /// Those of the common terms, which have the lowest ids. There are none where no bound holds.
    pub columns: Vec<QuantizedColumn>,
    value: PhantomData<V>,
}

impl<V: Score> Postings<V> {
    pub fn new(partition: &Partition<V>, job: &Job<'_>) -> Result<Self> {
        let (starts, words) =
            invert(partition.df.len(), &partition.starts, &Entries(partition), job)?;
        let mut lists = Self { starts, words, columns: Vec::new(), value: PhantomData };
        let documents = partition.documents();
        let least = least_common_df(documents);
        if partition.max_norm.is_finite() {
            let common = partition.df.partition_point(|&df| df as usize >= least);
            let column = |term| QuantizedColumn::of(lists.of(term), documents);
            lists.columns = job.map(common * documents, 0..common as u32, column)?;
        }
        Ok(lists)
    }

    #[inline]
    pub fn of(&self, term: u32) -> &[Posting<V>] {
        let (start, end) = (self.starts[term as usize], self.starts[term as usize + 1]);
        &bytemuck::cast_slice(&self.words)[start as usize..end as usize]
    }

    /// The exact score of a document that repeats no term.
    pub fn score(&self, query: &[(u32, V)], document: u32) -> f64 {
        let product = |&(term, weight): &(u32, V)| {
            let postings = self.of(term);
            let at = match self.columns.get(term as usize) {
                Some(column) => column.postings_before(document as usize),
                None => postings.partition_point(|posting| posting.document < document),
            };
            let Posting { document: found, value } = postings[at.min(postings.len() - 1)];
            weight * select_unpredictable(found == document, value, V::default())
        };
        query.iter().map(product).fold(V::default(), |sum, product| sum + product).widen()
    }
}

impl QuantizedColumn {
    fn of<V: Score>(postings: &[Posting<V>], documents: usize) -> Result<Self> {
        let values = || postings.iter().map(|&Posting { value, .. }| value.widen());
        let step = values().fold(0.0, f64::max) / 255.0;
        let mut steps: Vec<[u8; WINDOW]> = memory::zeroed(documents.div_ceil(WINDOW))?;
        for (posting, value) in postings.iter().zip(values()) {
            steps.as_flattened_mut()[posting.document as usize] = quantize(value / step).max(1);
        }
        let mut sum = 0;
        let before = steps.as_flattened().as_chunks().0.iter().map(|block| {
            let earlier = sum;
            sum += filled(block, BLOCK as u8) as u32;
            earlier
        });
        Ok(Self { step, before: memory::collect(before)?, steps })
    }

    #[inline]
    fn postings_before(&self, document: usize) -> usize {
        let block = &self.steps.as_flattened().as_chunks().0[document / BLOCK];
        self.before[document / BLOCK] as usize + filled(block, (document % BLOCK) as u8)
    }
}

/// How many of the first bytes are not zero.
#[inline]
fn filled(block: &Block, first: u8) -> usize {
    let each = (0..BLOCK).map(|at| u8::from((block[at] != 0) & ((at as u8) < first)));
    each.sum::<u8>().into()
}

/// Rounds up, as far as 255, without a call to `ceil`. Zero and NaN give zero.
#[inline(always)]
pub fn quantize(exact: f64) -> u8 {
    (exact as u8).saturating_add(u8::from(exact > 0.0))
}

/// Makes a posting of each entry of each document.
struct Entries<'a, V>(&'a Partition<V>);

impl<V: Score> PostingSource for Entries<'_, V> {
    type Posting = Posting<V>;
    type Scratch = ();
    const WORK_PER_ENTRY: usize = 3;

    #[inline]
    fn postings(
        &self,
        documents: Range<u32>,
        (): &mut (),
        _: &Job<'_>,
        mut emit: impl FnMut(u32, Posting<V>),
    ) -> Result<()> {
        for document in documents {
            self.0
                .entries(document)
                .for_each(|(term, value)| emit(term, Posting { document, value }));
        }
        Ok(())
    }
}
