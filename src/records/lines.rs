//! Plain text: each line is a record, but for the blank ones at the end.

use std::mem;

use memchr::memchr_iter;

use super::{Batch, Blank, BlankLines, Input, Parser, is_blank};
use crate::runtime::error::Result;

#[derive(Default)]
pub struct Lines {
    /// Blank lines that are records only if another follows.
    pending: usize,
}

impl Parser for Lines {
    fn parse(&mut self, input: &Input, batch: &mut Batch) -> Result<usize> {
        for_each(input, |start, line| {
            input.check_record_end(start + line.len())?;
            if !is_blank(line.as_bytes()) {
                for _ in 0..mem::take(&mut self.pending) {
                    batch.push_blank(Blank::Line, &[])?;
                }
                batch.texts.push(line.as_bytes())
            } else if batch.blank_lines == BlankLines::Mark {
                self.pending += 1;
                Ok(())
            } else {
                batch.push_blank(Blank::Line, line.as_bytes())
            }
        })
    }
}

/// Calls `take` with the offset and the text of each whole line. Returns their total length.
pub(super) fn for_each(
    input: &Input,
    mut take: impl FnMut(usize, &str) -> Result<()>,
) -> Result<usize> {
    let (text, mut start) = (input.text(), 0);
    for end in memchr_iter(b'\n', text.as_bytes()) {
        take(start, &text[start..end])?;
        start = end + 1;
    }
    Ok(start)
}
