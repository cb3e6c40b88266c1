//! Ids for terms that are kept in several lists.

/// Numbers the terms of several lists as one: the low bits of an id say which list.
#[derive(Debug, Clone, Copy)]
pub struct Numbering {
    bits: u32,
}

impl Numbering {
    /// For a power of two of lists.
    pub fn new(lists: usize) -> Self {
        Self { bits: lists.trailing_zeros() }
    }

    #[inline]
    pub fn id(self, list: usize, at: usize) -> u32 {
        (at << self.bits | list) as u32
    }

    /// The list, and the position in it.
    #[inline]
    pub fn locate(self, id: u32) -> (usize, usize) {
        (id as usize & ((1 << self.bits) - 1), id as usize >> self.bits)
    }
}
