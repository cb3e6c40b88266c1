//! Corrects the rounding of cosines near 1, so that a score is 1 only if the rows are equal.

use super::matrix::Score;

/// By how many epsilons weighting may separate two values that should be equal, as those of a text
/// and of that text three times over.
const ROUNDINGS: f64 = 8.0;

/// The correction for one query.
#[derive(Clone, Copy)]
pub struct Cosine {
    /// A product up to this is the score as it stands. This is above zero.
    pub near_one: f64,
    /// Whether the query has a term that no document has.
    has_unknown_term: bool,
}

impl Cosine {
    /// For scores that are not cosines.
    pub const OFF: Self = Self { near_one: f64::INFINITY, has_unknown_term: false };

    pub fn new<V: Score>(terms: usize, has_unknown_term: bool) -> Self {
        let error = 4.0 * (terms as f64 + ROUNDINGS) * V::EPSILON;
        Self { near_one: (1.0 - error).max(V::LEAST), has_unknown_term }
    }

    /// The score of two rows, given their product. Both must be sorted by column. The document is
    /// fetched only for a product near 1, since that is a cache miss.
    #[inline]
    pub fn score<V: Score, D: Iterator<Item = (u32, V)>>(
        self,
        product: f64,
        query: &[(u32, V)],
        document: impl FnOnce() -> D,
    ) -> f64 {
        if product <= self.near_one {
            product
        } else if !self.has_unknown_term && are_equal(query, document()) {
            1.0
        } else {
            // At 1 it would tie with an equal row, and might rank above it.
            product.min(1.0 - V::EPSILON / 2.0)
        }
    }
}

/// Whether the rows are equal but for rounding. Signed hashing may store zeros, which do not count.
#[cold]
fn are_equal<V: Score>(query: &[(u32, V)], document: impl Iterator<Item = (u32, V)>) -> bool {
    // A norm is summed in double precision, whatever the type of the row.
    let tolerance = ROUNDINGS * V::EPSILON + query.len() as f64 * f64::EPSILON;
    let counts = |entry: &(u32, V)| entry.1 != V::default();
    let mut theirs = document.filter(counts);
    let is_matched = |(term, weight): (u32, V)| {
        let is_close = |value: f64| (value - weight.widen()).abs() <= tolerance * value.abs();
        theirs.next().is_some_and(|(other, value)| other == term && is_close(value.widen()))
    };
    query.iter().copied().filter(counts).all(is_matched) && theirs.next().is_none()
}
