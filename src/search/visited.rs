//! The documents that one query has looked at.

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

/// A bit for each document, and a list of those that are set, by which they are cleared.
#[derive(Default)]
pub struct Visited {
    bits: Vec<u64>,
    list: Vec<u32>,
}

impl Visited {
    /// Empties it, for so many documents.
    pub fn reset(&mut self, documents: usize) -> Result<()> {
        for document in self.list.drain(..) {
            self.bits[document as usize / 64] = 0;
        }
        self.bits.grow_to(documents.div_ceil(64))
    }

    #[inline]
    pub fn contains(&self, document: u32) -> bool {
        self.bits[document as usize / 64] >> (document % 64) & 1 != 0
    }

    /// Returns whether it is new.
    #[inline]
    pub fn insert(&mut self, document: u32) -> Result<bool> {
        if self.contains(document) {
            return Ok(false);
        }
        self.bits[document as usize / 64] |= 1 << (document % 64);
        self.list.try_push(document).map(|()| true)
    }
}
