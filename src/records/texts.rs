//! A column of text in one buffer.

use crate::runtime::error::Result;
use crate::runtime::memory::{Grow, MakeRoom};
use crate::text::utf8::code_points;

/// Each cell is UTF-8, in which lone surrogates are allowed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// All the cells, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        let end = *self.ends.get(row)?;
        Some(&self.bytes[row.checked_sub(1).map_or(0, |above| self.ends[above])..end])
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.bytes[std::mem::replace(&mut start, end)..end])
    }

    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.bytes.make_room(bytes)
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) -> Result<()> {
        self.append(cell)?;
        self.end_cell()
    }

    /// Pushes one cell: the parts that are not empty, with spaces between them.
    #[inline]
    pub fn push_joined<'a>(&mut self, parts: impl IntoIterator<Item = &'a [u8]>) -> Result<()> {
        let start = self.bytes.len();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            if self.bytes.len() > start {
                self.append(b" ")?;
            }
            self.append(part)?;
        }
        self.end_cell()
    }

    /// Adds to the cell that the next [`Self::end_cell`] completes.
    #[inline]
    pub(super) fn append(&mut self, part: &[u8]) -> Result<()> {
        self.bytes.try_append(part)
    }

    #[inline]
    pub(super) fn end_cell(&mut self) -> Result<()> {
        self.ends.try_push(self.bytes.len())
    }
}

/// Whether the text is empty, or only white space.
#[inline]
pub fn is_blank(text: &[u8]) -> bool {
    code_points(text).all(|c| char::from_u32(c).is_some_and(char::is_whitespace))
}
