//! Joins the rows of a long document that was split among several threads.

use super::block::{Block, checked_size};
use super::rows::{RowOffset, Rows};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};

/// Replaces the partial rows by whole ones. `repeated` gets an id once for each extra part that has
/// it.
pub fn join(all: &mut Vec<Rows>, mut repeated: impl FnMut(u32), job: &Job<'_>) -> Result<()> {
    let mut parts = Vec::new();
    for (owner, rows) in all.iter_mut().enumerate() {
        for part in rows.pieces.extract_if(.., |piece| piece.offset.is_part) {
            parts.try_push((part.offset.first_row, owner, part))?;
        }
    }
    parts.sort_unstable_by_key(|&(row, ..)| row);
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        let (mut entries, mut size, mut block) = (Vec::new(), 0, Block::default());
        for (_, owner, part) in parts {
            let Rows { segments, columns, .. } = &all[*owner];
            part.unpack(&segments[part.segment], 0..1, &mut block)?;
            columns.as_ref().map_or(Ok(()), |shared_ids| block.map_to_columns(shared_ids))?;
            entries.try_extend(block.ids().iter().copied().zip(block.counts().iter().copied()))?;
            size += block.sizes[0] as usize;
        }
        job.sort_by_key(&mut entries, |&(id, _)| id)?;
        entries.dedup_by(|later, first| {
            let is_repeat = later.0 == first.0;
            if is_repeat {
                first.1 += later.1;
                repeated(first.0);
            }
            is_repeat
        });

        block.len = entries.len();
        block.ids = memory::collect(entries.iter().map(|&(id, _)| id))?;
        block.counts = memory::collect(entries.iter().map(|&(_, count)| count))?;
        (block.ends[0], block.sizes[0]) = (block.len as u32, checked_size(size)?);
        let mut row = Rows::default();
        // Rows whose ids are yet to become columns keep those ids apart from their entries.
        if all[parts[0].1].columns.is_some() {
            let positions = memory::collect(0..block.len as u32)?;
            row.columns = Some(std::mem::replace(&mut block.ids, positions));
        }
        let id_limit = block.ids.last().map_or(0, |&id| id as usize + 1);
        row.push(&block, RowOffset { first_row: parts[0].0, is_part: false }, id_limit, true)?;
        all.try_push(row)?;
    }
    Ok(())
}
