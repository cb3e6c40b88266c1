//! The Unicode data of the interpreter that this library was built for.
//!
//! Rust's own tables follow another Unicode version and other definitions, so they are never used.

#[allow(clippy::unreadable_literal)]
mod tables {
    use super::Mapping;
    include!(concat!(env!("OUT_DIR"), "/unicode.rs"));
}

pub use tables::{
    CASE_IGNORABLE, CASED, DIGIT, DOUBLE_WIDTH, HAS_CASE, LOWER, MARK, PRINTABLE, SPACE, VERSION,
    WITHOUT_MARKS, WORD, ZERO_WIDTH,
};

pub const MAX_CODE_POINT: u32 = 0x10_FFFF;

/// Whether `c` is in one of the sorted, inclusive ranges.
#[inline]
pub fn in_ranges(ranges: &[(u32, u32)], c: u32) -> bool {
    let after = ranges.partition_point(|&(_, last)| last < c);
    ranges.get(after).is_some_and(|&(first, _)| first <= c)
}

/// Replaces some code points by sequences of others.
pub struct Mapping {
    sources: &'static [u32],
    offsets: &'static [u32],
    targets: &'static [u32],
}

impl Mapping {
    pub fn apply<'a>(&self, c: &'a u32) -> &'a [u32] {
        match self.sources.binary_search(c) {
            Ok(at) => &self.targets[self.offsets[at] as usize..self.offsets[at + 1] as usize],
            Err(_) => std::slice::from_ref(c),
        }
    }
}
