//! The keys or the ids of a segment's documents.

use std::ops::Range;

use crate::runtime::error::{Error, Result};
use crate::runtime::memory;
use crate::terms::{ABSENT, Term, TermTable};

/// A label for each document, and the documents of each label.
pub struct Labels {
    pub table: TermTable,
    /// `ABSENT` for a document that has none.
    pub of_document: Vec<u32>,
    /// Sorted by label, and then by document.
    pub documents: Vec<u32>,
    starts: Vec<u32>,
}

impl Labels {
    pub fn new(table: TermTable, of_document: Vec<u32>) -> Result<Self> {
        let labelled = || (0..of_document.len()).filter(|&at| of_document[at] != ABSENT);
        let (mut starts, mut end) = (memory::zeroed::<u32>(table.terms().len() + 1)?, 0);
        for label in labelled().map(|at| of_document[at] as usize) {
            let counts = &mut starts[..table.terms().len()];
            *counts.get_mut(label).ok_or(Error::Invalid("a stored key or id has no text"))? += 1;
        }
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut documents = memory::zeroed(end as usize)?;
        for at in labelled().rev() {
            let start = &mut starts[of_document[at] as usize];
            *start -= 1;
            documents[*start as usize] = at as u32;
        }
        Ok(Self { table, of_document, documents, starts })
    }

    pub fn get(&self, document: u32) -> Option<Term<'_>> {
        let label = self.of_document[document as usize];
        (label != ABSENT).then(|| self.table.terms().get(label as usize))
    }

    /// Which of [`Self::documents`] have this label.
    pub fn range_of(&self, label: Term<'_>) -> Range<usize> {
        let start = |label: u32| self.starts[label as usize] as usize;
        self.table.find(label).map_or(0..0, |label| start(label)..start(label + 1))
    }
}
