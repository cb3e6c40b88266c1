//! Finds the rows of a matrix whose products with a query are greatest.
//!
//! Scores have the bits of scipy's product, but for [`Searcher::with_cosine_scores`]. Bounds skip
//! only what cannot be a hit, so no result depends on the method that a [`Plan`] chooses.

mod accumulate;
mod best;
pub mod collection;
mod copies;
mod cosine;
mod dealing;
mod duplicates;
mod filter;
mod hits;
mod mask;
mod matrix;
mod plan;
mod postings;
mod query;
mod runs;
mod shelf;
mod shortlist;
mod signatures;
mod templates;
#[cfg(test)]
mod tests;
mod worker;

pub use duplicates::Duplicates;
pub use matrix::{Matrix, Score};
pub use plan::{Lists, Plan};
use shelf::Shelf;
use templates::Templates;
use worker::Worker;

use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow, Pool};

pub const TOO_LARGE: Error = Error::Invalid("a search takes at most 2**31 - 1 rows and entries");

#[derive(Clone, Copy)]
pub struct Ask<'a> {
    /// At least 1.
    pub k: usize,
    pub threshold: f64,
    /// Zero for each row that may not be a hit.
    pub mask: Option<&'a [u8]>,
}

#[derive(Clone, Copy)]
pub enum Queries<'a, V> {
    /// Each row, against all the others.
    Own,
    /// Rows and their keys. A key that no document has matches nothing.
    Given(Matrix<'a, V>, Option<&'a [u32]>),
}

/// It never changes, so any number of threads may share it.
pub struct Searcher<V> {
    /// By key.
    shelves: Vec<Shelf<V>>,
    templates: Vec<Templates>,
    /// The key of each row, and its document on that shelf.
    places: Vec<(u32, u32)>,
    is_keyed: bool,
    is_cosine: bool,
    columns: usize,
    norms: Vec<f64>,
    longest: f64,
    /// Whether the greatest norm is a fair bound for most rows.
    is_even: bool,
    mean_terms: usize,
    /// Of all the shelves, where equal rows count once.
    entries: usize,
    /// Their buffers are as long as a shelf, and a query may cost far less.
    workers: Pool<Worker<V>>,
}

impl<V: Score> Searcher<V> {
    /// Keys should be small numbers: there is a shelf for each up to the greatest.
    pub fn new(matrix: Matrix<'_, V>, keys: Option<&[u32]>, job: &Job<'_>) -> Result<Self> {
        let norms = matrix.norms(job)?;
        check_keys(keys, matrix.rows())?;
        let (mut by_key, mut places) = (Vec::<Vec<u32>>::new(), memory::zeroed(norms.len())?);
        for row in 0..norms.len() {
            let key = keys.map_or(0, |keys| keys[row]);
            while by_key.len() <= key as usize {
                by_key.try_push(Vec::new())?;
            }
            by_key[key as usize].try_push(row as u32)?;
        }
        let (mut shelves, mut templates) = (Vec::new(), Vec::new());
        for (key, rows) in (0..).zip(by_key) {
            job.check()?;
            let shelf = Shelf::new(matrix, &rows, &norms, job)?;
            for (document, rows) in (0..).zip(shelf.copies.iter()) {
                for &row in rows {
                    places[row as usize] = (key, document);
                }
            }
            templates.try_push(Templates::find(&shelf, job)?)?;
            shelves.try_push(shelf)?;
        }

        let filled = norms.iter().filter(|&&norm| norm > 0.0).count().max(1);
        let longest = norms.iter().copied().fold(0.0, f64::max);
        Ok(Self {
            is_even: norms.iter().sum::<f64>() >= 0.7 * longest * filled as f64,
            mean_terms: matrix.indptr[norms.len()] as usize / filled,
            entries: shelves.iter().map(|shelf: &Shelf<V>| shelf.terms.len()).sum(),
            is_keyed: keys.is_some(),
            is_cosine: false,
            columns: matrix.columns,
            workers: Pool::default(),
            shelves,
            templates,
            places,
            norms,
            longest,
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
        self.places.len()
    }

    /// About what so many queries will take.
    pub fn work(&self, queries: usize) -> usize {
        queries.saturating_mul(2000 + self.len() / 4)
    }

    fn key_of(&self, queries: Queries<'_, V>, row: usize) -> usize {
        match queries {
            Queries::Own => self.places[row].0 as usize,
            Queries::Given(_, keys) => keys.map_or(0, |keys| keys[row] as usize),
        }
    }

    fn terms_in(&self, row: usize) -> usize {
        let (key, document) = self.places[row];
        self.shelves[key as usize].range(document).len()
    }

    fn check(&self, queries: Queries<'_, V>, ask: Ask<'_>) -> Result<()> {
        let refuse = |reason| Err(Error::Invalid(reason));
        if ask.k == 0 || ask.threshold.is_nan() {
            return refuse("k must be at least 1, and threshold a number");
        }
        if ask.mask.is_some_and(|mask| mask.len() != self.len()) {
            return refuse("where must have a value for each row, removed ones too");
        }
        match queries {
            Queries::Own => Ok(()),
            Queries::Given(matrix, _) if matrix.columns != self.columns => {
                refuse("the queries and the documents differ in their numbers of columns")
            }
            Queries::Given(_, keys) if keys.is_some() != self.is_keyed => {
                refuse("keys must be given for both the documents and the queries, or for neither")
            }
            Queries::Given(matrix, keys) => check_keys(keys, matrix.rows()),
        }
    }
}

fn check_keys(keys: Option<&[u32]>, rows: usize) -> Result<()> {
    match keys {
        Some(keys) if keys.len() != rows => Err(Error::Invalid("keys must have one for each text")),
        _ => Ok(()),
    }
}
