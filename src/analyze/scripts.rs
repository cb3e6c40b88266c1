//! Words for every script.
//!
//! A unit is a word character with the marks that follow it, and a run of units is a word. Units of
//! scripts that are written without spaces form runs of their own, which give overlapping pairs.

use super::charset::CharSet;
use super::normalize::Blanking;
use super::pattern::Runs;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::text::batch::{Batch, Emitter, Pending, Sink, Span};
use crate::text::unicode::{self, MARK, WORD};
use crate::text::utf8;

/// Thai and Lao, Myanmar, Khmer, and then kana and Han.
const UNSPACED: &[(u32, u32)] = &[
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x2_0000, 0x3_FFFF),
];

/// Joiners and variation selectors, which change only how a word looks.
const SKIPPED: &[(u32, u32)] = &[(0x200C, 0x200D), (0xFE00, 0xFE0F)];

const SPACED: u8 = 0;
const NO_SPACES: u8 = 1;
const A_MARK: u8 = 2;

pub struct Scripts {
    /// The kind of each word character or mark in the basic plane.
    kinds: Vec<u8>,
}

impl Scripts {
    /// Also returns the runs of word characters and marks, which [`Self::segment`] cuts further.
    pub fn new() -> Result<(Self, Runs, Blanking)> {
        let mut kinds: Vec<u8> = memory::zeroed(0x1_0000)?;
        for (ranges, kind) in [(UNSPACED, NO_SPACES), (MARK, A_MARK)] {
            for &(first, last) in ranges {
                kinds.get_mut(first as usize..=last as usize).unwrap_or_default().fill(kind);
            }
        }
        let class = CharSet::new(&[WORD, MARK].concat());
        let (runs, blanking) = Runs::new(&class, 1..=usize::MAX, &class).expect("a space is blank");
        Ok((Self { kinds }, runs, Blanking { skip: SKIPPED, ..blanking }))
    }

    pub fn segment(
        &self,
        runs: Batch<'_>,
        pending: &mut Pending,
        sink: Sink<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        let (Some(first), Some(last)) = (runs.spans.first(), runs.spans.last()) else {
            return sink(runs);
        };
        if runs.text[first.start as usize..last.end as usize].is_ascii() {
            return sink(runs);
        }
        let mut out = Emitter::new(runs.text, pending, sink, job);
        for (spans, ended) in runs.documents() {
            runs.spans[spans].iter().try_for_each(|&run| self.cut(run, &mut out))?;
            if ended {
                out.end_document()?;
            }
        }
        out.flush()
    }

    fn cut(&self, run: Span, out: &mut Emitter<'_, '_>) -> Result<()> {
        // Where the token in the making starts, where its last unit does, and their kind.
        let (mut start, mut last_unit, mut current) = (0, 0, A_MARK);
        let mut next = run.start as usize;
        while next < run.end as usize {
            let (at, c);
            (at, (c, next)) = (next, utf8::decode(out.text(), next));
            match self.kind(c) {
                A_MARK => continue,
                SPACED if current == SPACED => {}
                NO_SPACES if current == NO_SPACES => {
                    if start < last_unit {
                        out.push(Span::new(start..at))?;
                    }
                    start = last_unit;
                }
                kind => {
                    if current != A_MARK {
                        out.push(Span::new(start..at))?;
                    }
                    (start, current) = (at, kind);
                }
            }
            last_unit = at;
        }
        if current == A_MARK { Ok(()) } else { out.push(Span::new(start..next)) }
    }

    #[inline]
    fn kind(&self, c: u32) -> u8 {
        match self.kinds.get(c as usize) {
            Some(&kind) => kind,
            None if unicode::in_ranges(MARK, c) => A_MARK,
            None if unicode::in_ranges(UNSPACED, c) => NO_SPACES,
            None => SPACED,
        }
    }
}
