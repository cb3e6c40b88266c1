//! Makes one row of the parts of a document that several threads have counted.

use super::rows::{Entry, Rows};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};

/// `repeated` gets an id once for each part that has it, but the first.
pub fn join(all: &mut Vec<Rows>, mut repeated: impl FnMut(u32), job: &Job<'_>) -> Result<()> {
    let mut parts = Vec::new();
    for (owner, rows) in all.iter_mut().enumerate() {
        for part in rows.pieces.extract_if(.., |piece| piece.is_part) {
            parts.try_push((part.first_row, owner, part.entries))?;
        }
    }
    parts.sort_unstable_by_key(|&(row, ..)| row);
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        let mut entries = Vec::new();
        for (_, owner, stretch) in parts {
            let Rows { entries: theirs, columns, .. } = &all[*owner];
            let shared_id = |id: u32| columns.as_ref().map_or(id, |ids| ids[id as usize]);
            let translate = |entry: &Entry| Entry { id: shared_id(entry.id), ..*entry };
            entries.try_extend(theirs[stretch.clone()].iter().map(translate))?;
        }
        job.sort_by_key(&mut entries, |entry| entry.id)?;
        entries.dedup_by(|later, first| {
            let is_repeat = later.id == first.id;
            if is_repeat {
                first.count += later.count;
                repeated(first.id);
            }
            is_repeat
        });

        // Rows whose ids are yet to become columns keep those ids apart from their entries.
        let columns = all[parts[0].1].columns.is_some().then(|| {
            let numbered = entries.iter_mut().enumerate();
            memory::collect(numbered.map(|(at, entry)| std::mem::replace(&mut entry.id, at as u32)))
        });
        let lengths = vec![entries.len() as u32];
        let mut row = Rows { entries, lengths, columns: columns.transpose()?, ..Rows::default() };
        row.close_piece(parts[0].0, false)?;
        all.try_push(row)?;
    }
    Ok(())
}
