//! An array that is cheap to copy and then change in a few places.

use std::sync::Arc;

use crate::runtime::error::Result;
use crate::runtime::memory::{self, MakeRoom};

const CHUNK: usize = 512;

/// It has no end, and holds defaults until it is written. A copy shares the chunks that stay.
#[derive(Clone, Default)]
pub struct CowArray<T>(Vec<Option<Arc<[T; CHUNK]>>>);

impl<T: Copy + Default> CowArray<T> {
    #[inline]
    pub fn get(&self, at: usize) -> T {
        self.0.get(at / CHUNK).and_then(Option::as_ref).map_or(T::default(), |it| it[at % CHUNK])
    }

    pub fn get_mut(&mut self, at: usize) -> Result<&mut T> {
        let len = self.0.len().max(at / CHUNK + 1);
        self.0.make_room(len - self.0.len())?;
        self.0.resize(len, None);
        memory::unless_exhausted(|| {
            let chunk = self.0[at / CHUNK].get_or_insert_with(|| Arc::new([T::default(); CHUNK]));
            &mut Arc::make_mut(chunk)[at % CHUNK]
        })
    }
}
