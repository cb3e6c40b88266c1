//! Exact top-k search: finds the rows of a matrix with the greatest dot products with a query.
//!
//! Scores equal scipy's product bit for bit, except under [`Searcher::with_cosine_scores`]. Bounds
//! skip only what cannot be a hit, so no result depends on the method that a [`Plan`] chooses.

pub(crate) mod accumulate;
mod cosine;
mod duplicates;
mod filter;
pub mod hits;
pub(crate) mod invert;
mod mask;
mod matrix;
mod partition;
mod plan;
pub(crate) mod postings;
pub(crate) mod query;
mod row_groups;
mod runs;
mod shortlist;
mod signatures;
mod sums;
mod templates;
#[cfg(test)]
mod tests;
pub(crate) mod top_k;
pub(crate) mod visited;
mod worker;

pub use duplicates::Duplicates;
pub use mask::Mask;
pub use matrix::{Matrix, SAFE_RANGE, Score};
use partition::Partition;
pub use plan::{InvertedIndex, Plan};
use templates::Templates;
use worker::Worker;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, BufferPool, Grow};

pub const TOO_LARGE: Error = Error::Invalid("a search takes at most 2**31 - 1 rows and entries");

/// Which hits a search returns.
#[derive(Clone, Copy)]
pub struct SearchOptions<'a> {
    /// The most hits for each query. At least 1.
    pub k: usize,
    /// The least score of a hit.
    pub threshold: f64,
    pub mask: Option<Mask<'a>>,
}

/// What to search for.
#[derive(Clone, Copy)]
pub enum Queries<'a, V> {
    /// Each indexed row, against all the others.
    Indexed,
    /// Rows and their keys. A key that no document has matches nothing.
    External(Matrix<'a, V>, Option<&'a [u32]>),
}

/// The searchable form of a matrix. It is immutable, so any number of threads may share it.
pub struct Searcher<V> {
    /// By key.
    partitions: Vec<Partition<V>>,
    templates: Vec<Templates>,
    /// The key of each row, and its document on that partition.
    locations: Vec<(u32, u32)>,
    is_keyed: bool,
    is_cosine: bool,
    columns: usize,
    norms: Vec<f64>,
    /// The greatest norm of a row.
    max_norm: f64,
    /// Whether the greatest norm is a fair bound for most rows.
    has_even_norms: bool,
    mean_terms: usize,
    /// Of all the partitions, where equal rows count once.
    entries: usize,
    /// Reused, because their buffers are as long as a partition, and a query may cost far less.
    workers: BufferPool<Worker<V>>,
}

impl<V: Score> Searcher<V> {
    /// Keys should be small numbers: there is a partition for each up to the greatest.
    pub fn new(matrix: Matrix<'_, V>, keys: Option<&[u32]>, job: &Job<'_>) -> Result<Self> {
        let norms = matrix.norms(job)?;
        check_keys(keys, matrix.rows())?;
        let (mut by_key, mut locations) = (Vec::<Vec<u32>>::new(), memory::zeroed(norms.len())?);
        for row in 0..norms.len() {
            let key = keys.map_or(0, |keys| keys[row]);
            while by_key.len() <= key as usize {
                by_key.try_push(Vec::new())?;
            }
            by_key[key as usize].try_push(row as u32)?;
        }
        let (mut partitions, mut templates) = (Vec::new(), Vec::new());
        for (key, rows) in (0..).zip(by_key) {
            job.check()?;
            let partition = Partition::new(matrix, &rows, &norms, job)?;
            for (document, rows) in (0..).zip(partition.row_groups.iter()) {
                for &row in rows {
                    locations[row as usize] = (key, document);
                }
            }
            templates.try_push(Templates::find(&partition, job)?)?;
            partitions.try_push(partition)?;
        }

        let filled = norms.iter().filter(|&&norm| norm > 0.0).count().max(1);
        let max_norm = norms.iter().copied().fold(0.0, f64::max);
        Ok(Self {
            has_even_norms: norms.iter().sum::<f64>() >= 0.7 * max_norm * filled as f64,
            mean_terms: matrix.indptr[norms.len()] as usize / filled,
            entries: partitions.iter().map(|partition: &Partition<V>| partition.terms.len()).sum(),
            is_keyed: keys.is_some(),
            is_cosine: false,
            columns: matrix.columns,
            workers: BufferPool::default(),
            partitions,
            templates,
            locations,
            norms,
            max_norm,
        })
    }

    /// Scores a row that equals the query, but for rounding, as exactly 1, and any other below 1.
    /// Their products are otherwise kept. Rows and queries must be sorted by column, and have the
    /// l2 norm.
    #[must_use]
    pub fn with_cosine_scores(self) -> Self {
        Self { is_cosine: true, ..self }
    }

    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.locations.len()
    }

    /// The estimated cost of so many queries.
    pub fn work(&self, queries: usize) -> usize {
        queries.saturating_mul(2000 + self.len() / 4)
    }

    fn key_of(&self, queries: Queries<'_, V>, row: usize) -> usize {
        match queries {
            Queries::Indexed => self.locations[row].0 as usize,
            Queries::External(_, keys) => keys.map_or(0, |keys| keys[row] as usize),
        }
    }

    fn terms_in(&self, row: usize) -> usize {
        let (key, document) = self.locations[row];
        self.partitions[key as usize].range(document).len()
    }

    fn check(&self, queries: Queries<'_, V>, options: SearchOptions<'_>) -> Result<()> {
        let invalid = |reason| Err(Error::Invalid(reason));
        if options.k == 0 || options.threshold.is_nan() {
            return invalid("k must be at least 1, and threshold a number");
        }
        match queries {
            Queries::Indexed => Ok(()),
            Queries::External(matrix, _) if matrix.columns != self.columns => {
                invalid("the queries and the documents differ in their numbers of columns")
            }
            Queries::External(_, keys) if keys.is_some() != self.is_keyed => {
                invalid("keys must be given for both the documents and the queries, or for neither")
            }
            Queries::External(matrix, keys) => check_keys(keys, matrix.rows()),
        }
    }
}

fn check_keys(keys: Option<&[u32]>, rows: usize) -> Result<()> {
    match keys {
        Some(keys) if keys.len() != rows => Err(Error::Invalid("keys must have one for each text")),
        _ => Ok(()),
    }
}
