//! Groups equal rows into one document, so that any number of duplicates costs no more than one.

use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::cast_slice;
use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::matrix::{Matrix, Score};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow, MakeRoom};

/// The rows of each document, ascending. Documents are numbered in the order of their first rows.
pub struct RowGroups {
    pub rows: Vec<u32>,
    starts: Vec<u32>,
}

impl RowGroups {
    /// Groups these rows, which must be ascending.
    pub fn new<V: Score>(matrix: Matrix<'_, V>, rows: &[u32], job: &Job<'_>) -> Result<Self> {
        let bytes_of = |row: u32| -> [&[u8]; 2] {
            let entries = matrix.row(row as usize);
            [cast_slice(&matrix.indices[entries.clone()]), cast_slice(&matrix.data[entries])]
        };
        let hasher = RandomState::default();
        let hashes = job.gather(rows, |row| hasher.hash_one(bytes_of(row)))?;

        let (mut known, mut firsts) = (HashMap::<u64, u32>::default(), Vec::new());
        let (mut documents, mut starts) = (memory::with_capacity(rows.len())?, vec![0]);
        known.make_room(rows.len())?;
        for (nth, (&row, hash)) in rows.iter().zip(hashes).enumerate() {
            job.check_at(nth)?;
            let new = firsts.len() as u32;
            let mut document = *known.entry(hash).or_insert(new);
            if document == new || bytes_of(firsts[document as usize]) != bytes_of(row) {
                document = new;
                firsts.try_push(row)?;
                starts.try_push(0)?;
            }
            starts[document as usize + 1] += 1;
            documents.push(document);
        }

        // Each start moves up to the next while its rows are placed.
        let (mut grouped, mut end) = (memory::zeroed::<u32>(rows.len())?, 0);
        for start in &mut starts[1..] {
            end += std::mem::replace(start, end);
        }
        for (&row, document) in rows.iter().zip(documents) {
            let next = &mut starts[document as usize + 1];
            grouped[*next as usize] = row;
            *next += 1;
        }
        Ok(Self { rows: grouped, starts })
    }

    /// Where the document's rows are in `rows`.
    #[inline]
    pub fn range(&self, document: u32) -> Range<usize> {
        self.starts[document as usize] as usize..self.starts[document as usize + 1] as usize
    }

    #[inline]
    pub fn of(&self, document: u32) -> &[u32] {
        &self.rows[self.range(document)]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.starts.len() as u32 - 1).map(|document| self.of(document))
    }
}
