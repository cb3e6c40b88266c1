//! Stream compaction: removes items from many documents at once, without branching.

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

/// The scratch space for a compaction.
#[derive(Default)]
pub struct Compactor {
    kept_before: Vec<u32>,
}

impl Compactor {
    /// `keep(from, to)` copies an item to its new position, and says whether it stays there. `ends`
    /// count the items before each document's end, and go on doing so. Returns how many stay.
    #[inline(always)]
    pub fn retain(
        &mut self,
        len: usize,
        ends: &mut [u32],
        mut keep: impl FnMut(usize, usize) -> bool,
    ) -> Result<usize> {
        self.kept_before.grow_to(len + 1)?;
        let mut kept = 0;
        for (at, before) in self.kept_before[1..=len].iter_mut().enumerate() {
            kept += usize::from(keep(at, kept));
            *before = kept as u32;
        }
        for end in ends {
            *end = self.kept_before[*end as usize];
        }
        Ok(kept)
    }
}
