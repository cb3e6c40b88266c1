//! What counting a corpus found, whether in one call, in batches or on many machines.

use super::rows::Rows;
use super::statistics::{Extent, Tallied, Tally};
use crate::terms::Terms;

pub struct Counts {
    pub extent: Extent,
    /// A power of two of them. Ids follow their [`Numbering`](crate::terms::Numbering).
    pub lists: Vec<Tallied>,
    /// Empty unless a matrix is wanted.
    pub rows: Vec<Rows>,
}

impl Counts {
    /// Over a vocabulary that the caller keeps: there is a tally for each of its columns.
    pub(super) fn fixed(extent: Extent, tallies: Vec<Tally>, rows: Vec<Rows>) -> Self {
        let list = Tallied { terms: Terms::default(), tallies, firsts: Vec::new() };
        Self { extent, lists: vec![list], rows }
    }
}
