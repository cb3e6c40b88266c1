//! The contents of a segment, and how several are merged into one.

use super::labels::Labels;
use super::{Layout, Segment};
use crate::count::corpus::Corpus;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::{ABSENT, TermTable, Terms, gather, sort};

/// Documents, or queries: their counts, and what the user knows them by.
#[derive(Default)]
pub struct Documents {
    pub corpus: Corpus,
    /// The term of each id, in order, unless the ids are fixed columns.
    pub terms: Option<TermTable>,
    /// The row of each document, rising.
    pub rows: Vec<u32>,
    pub keys: Option<Labels>,
    pub ids: Option<Labels>,
}

impl Documents {
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.corpus.rows()
    }

    /// The document at this position, in order of key.
    #[inline]
    pub fn at(&self, position: u32) -> usize {
        self.keys.as_ref().map_or(position, |keys| keys.documents[position as usize]) as usize
    }

    /// No id of a term reaches this.
    pub fn id_limit(&self, layout: Layout) -> usize {
        self.terms.as_ref().map_or(layout.columns.unwrap_or(0), |table| table.terms().len())
    }

    /// The live documents of the segments, and only the terms and labels that those have.
    pub fn merged(segments: &[Segment], layout: Layout, job: &Job<'_>) -> Result<Self> {
        let (mut corpus, mut rows) = (Corpus::default(), Vec::new());
        let [mut terms, mut keys, mut ids] = <[Renumbering; 3]>::default();
        let (mut row_keys, mut row_ids) = (Vec::new(), Vec::new());
        let live = || segments.iter().map(|segment| segment.live);
        corpus.reserve(live().map(|it| it.entries).sum(), live().map(|it| it.documents).sum())?;
        let has_ids = segments.iter().any(|segment| segment.documents.ids.is_some());
        for segment in segments {
            let old = &*segment.documents;
            let (first_entry, first_row) = (corpus.ids.len(), rows.len());
            for at in (0..old.len()).filter(|&at| segment.is_live(at as u32)) {
                job.check_at(at)?;
                corpus.push_row_of(&old.corpus, at)?;
                rows.try_push(old.rows[at])?;
                if let Some(keys) = &old.keys {
                    row_keys.try_push(keys.of_document[at])?;
                }
                if has_ids {
                    row_ids.try_push(old.ids.as_ref().map_or(ABSENT, |ids| ids.of_document[at]))?;
                }
            }
            if let Some(table) = &old.terms {
                terms.add(table.terms(), &mut corpus.ids[first_entry..], job)?;
            }
            if let Some(Labels { table, .. }) = &old.keys {
                keys.add(table.terms(), &mut row_keys[first_row..], job)?;
            }
            if let Some(Labels { table, .. }) = &old.ids {
                ids.add(table.terms(), &mut row_ids[first_row..], job)?;
            }
        }
        // Terms keep their order, so sorted rows stay sorted.
        let terms = layout.columns.is_none().then(|| terms.sorted(&mut corpus.ids, job));
        let labels = |labels: Renumbering, mut of_document: Vec<u32>| {
            Labels::new(labels.sorted(&mut of_document, job)?, of_document)
        };
        Ok(Self {
            terms: terms.transpose()?,
            keys: layout.is_keyed.then(|| labels(keys, row_keys)).transpose()?,
            ids: has_ids.then(|| labels(ids, row_ids)).transpose()?,
            corpus,
            rows,
        })
    }
}

/// Gives the terms of several tables their ids in one. `ABSENT` stays as it is.
#[derive(Default)]
struct Renumbering(TermTable);

impl Renumbering {
    /// Takes in the terms that the ids name.
    fn add(&mut self, terms: &Terms, ids: &mut [u32], job: &Job<'_>) -> Result<()> {
        let mut new_ids = memory::zeroed::<u32>(terms.len())?;
        ids.iter().filter(|&&id| id != ABSENT).for_each(|&id| new_ids[id as usize] = 1);
        self.0.reserve_within(terms.len(), job)?;
        for (old, new) in new_ids.iter_mut().enumerate().filter(|(_, is_used)| **is_used == 1) {
            job.check_at(old)?;
            *new = self.0.intern(terms.get(old))?;
        }
        replace(ids, &new_ids);
        Ok(())
    }

    /// The terms' order of arrival would show what removed rows held.
    fn sorted(self, ids: &mut [u32], job: &Job<'_>) -> Result<TermTable> {
        let terms = self.0.terms();
        let order = sort::sorted_ids(&[terms], |_, _| true, job)?;
        let mut new_ids = memory::zeroed(terms.len())?;
        (0..).zip(&order).for_each(|(new, &old)| new_ids[old as usize] = new);
        replace(ids, &new_ids);
        TermTable::of_distinct(gather(&order, |id| (terms, id as usize), job)?, job)
    }
}

fn replace(ids: &mut [u32], new_ids: &[u32]) {
    for id in ids {
        *id = new_ids.get(*id as usize).copied().unwrap_or(ABSENT);
    }
}
