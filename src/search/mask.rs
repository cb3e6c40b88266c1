//! The `where` filter: which rows may be hits, and a cache for skipping long gaps of the others.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use crate::runtime::error::Result;
use crate::runtime::memory::MakeRoom;

/// Testing this many items costs about as much as looking a gap up.
const SHORT_GAP: usize = 16;

/// Names an array that a search walks in order, by the key of its partition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum List {
    RowGroups(usize),
    Signatures(usize),
}

type ListRange = (List, Range<usize>);

/// Whether a row may be a hit.
pub type Mask<'a> = &'a (dyn Fn(u32) -> bool + Sync);

/// One call's mask, shared by its threads.
pub struct Gaps<'a> {
    mask: Mask<'a>,
    /// The first allowed position in each range that began with a long gap. All the queries of a
    /// call meet the same gaps, so only the first has to cross them.
    gaps: Mutex<HashMap<ListRange, Option<usize>>>,
}

impl<'a> Gaps<'a> {
    pub fn new(mask: Mask<'a>) -> Self {
        Self { mask, gaps: Mutex::default() }
    }

    #[inline]
    pub fn allows(&self, row: u32) -> bool {
        (self.mask)(row)
    }

    /// The first of the positions that is allowed, which must depend on nothing but this mask.
    #[inline]
    pub fn first(
        &self,
        list: List,
        positions: Range<usize>,
        is_allowed: impl Fn(usize) -> Result<bool>,
    ) -> Result<Option<usize>> {
        let far = positions.end.min(positions.start + SHORT_GAP);
        match find(positions.start..far, &is_allowed)? {
            None if far < positions.end => self.cross_gap(list, far..positions.end, &is_allowed),
            near => Ok(near),
        }
    }

    #[cold]
    fn cross_gap(
        &self,
        list: List,
        positions: Range<usize>,
        is_allowed: impl Fn(usize) -> Result<bool>,
    ) -> Result<Option<usize>> {
        let gaps = || self.gaps.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = gaps().get(&(list, positions.clone())) {
            return Ok(known);
        }
        // The lock is free meanwhile, since the test of a document may cross a gap in its rows.
        let found = find(positions.clone(), is_allowed)?;
        let mut gaps = gaps();
        gaps.make_room(1)?;
        gaps.insert((list, positions), found);
        Ok(found)
    }
}

#[inline]
fn find(
    positions: Range<usize>,
    is_allowed: impl Fn(usize) -> Result<bool>,
) -> Result<Option<usize>> {
    for at in positions {
        if is_allowed(at)? {
            return Ok(Some(at));
        }
    }
    Ok(None)
}
