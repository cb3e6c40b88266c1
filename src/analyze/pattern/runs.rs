//! Patterns whose matches are the longest runs of one class of characters.
//!
//! Two shapes qualify. `S{m,}` finds the runs of `S` that are at least `m` long. `\bS{m,n}\b`,
//! where `S` lies within the word characters, finds the words that are made of `S` and of such a
//! length: a match holds no boundary, so it is a whole word.

use std::ops::RangeInclusive;

use super::{Assertion, Pattern};
use crate::analyze::charset::CharSet;
use crate::analyze::normalize::Blanking;
use crate::analyze::scan::Scanner;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, take_front};
use crate::runtime::memory::Grow;
use crate::simd::Level;
use crate::simd::bytes::ByteSet;
use crate::text::batch::{Batch, Sink, Span, Text};
use crate::text::compact::Compactor;
use crate::text::utf8;

const WINDOW: usize = 4096;

/// A tokenizer for such a pattern, built on the vector scanner.
pub struct Runs {
    scanner: Scanner,
    /// In code points.
    lengths: RangeInclusive<usize>,
    within: Option<WholeWords>,
}

/// Says that a run must be a whole word, for a class that is less than the word characters.
struct WholeWords {
    bytes: ByteSet,
    /// The scanner takes all word characters above ASCII for members, but only these are.
    class: CharSet,
}

#[derive(Default)]
pub struct RunScratch {
    edges: Vec<u32>,
    compactor: Compactor,
}

/// The runs of one window, and how many come before the end of each document in it.
struct WindowRuns<'a> {
    runs: &'a mut [Span],
    ends: &'a mut [u32],
    compactor: &'a mut Compactor,
}

impl Runs {
    /// The tokenizer that equals `pattern`, if there is one, and the blanking that it needs.
    pub fn recognize(pattern: &Pattern) -> Option<(Self, Blanking)> {
        let mut parts = Vec::new();
        flatten(pattern, &mut parts, true)?;
        let (word, repeats) = match parts[..] {
            [
                Pattern::Assert(Assertion::Boundary(word)),
                ref repeats @ ..,
                Pattern::Assert(Assertion::Boundary(same)),
            ] if word == same => (Some(word), repeats),
            _ => (None, &parts[..]),
        };

        let set = repeat_of_set(repeats.first()?)?.0;
        let (mut min, mut max) = (0_usize, 0_usize);
        for part in repeats {
            let (_, least, most) = repeat_of_set(part).filter(|repeat| repeat.0 == set)?;
            (min, max) = (min.saturating_add(least), max.saturating_add(most));
        }
        let qualifies = word.map_or(max == usize::MAX, |word| set.is_subset(word));
        let runs = Self::new(set, min..=max, word.unwrap_or(set));
        runs.filter(|_| qualifies && min > 0)
    }

    /// Returns `None` if `word` holds all of ASCII, which leaves no byte for a blank.
    pub fn new(
        class: &CharSet,
        lengths: RangeInclusive<usize>,
        word: &CharSet,
    ) -> Option<(Self, Blanking)> {
        let blank = (0..0x80_u8).find(|&byte| !word.contains(byte.into()))?;
        let bytes = |set: &CharSet| ByteSet::new(|byte| set.contains(byte.into()));
        let scanner = Scanner { members: bytes(class), singles: lengths.contains(&1) };
        let within =
            (word != class).then(|| WholeWords { bytes: bytes(word), class: class.clone() });
        Some((Self { scanner, lengths, within }, Blanking { keep: word.clone(), blank, skip: &[] }))
    }

    /// Leaves out the runs of one byte.
    #[must_use]
    pub fn without_ascii_singles(mut self) -> Self {
        self.scanner.singles = false;
        self
    }

    /// Gives `sink` the tokens of all the documents in a text. A blank follows each, at its offset
    /// in `ends`, which are overwritten.
    pub fn split(
        &self,
        (text, is_ascii): (&Text, bool),
        mut ends: &mut [u32],
        RunScratch { edges, compactor }: &mut RunScratch,
        sink: Sink<'_>,
        job: &Job<'_>,
    ) -> Result<()> {
        let (len, text) = (text.end(), text.padded());
        edges.grow_to(Scanner::room_for(len.min(WINDOW)))?;
        let (mut start, mut poller) = (0, job.poller());
        while start < len {
            poller.advance_to(start)?;
            let mut end = len.min(start + WINDOW);
            while end < len && self.scanner.members.contains(text[end]) {
                end += 1;
                poller.advance_to(end)?;
            }
            let ended = ends.partition_point(|&at| at as usize <= end);
            let ends = take_front(&mut ends, ended);
            let runs = self.scanner.runs(Level::current(), text, start..end, ends, edges);
            let mut found = WindowRuns { runs, ends, compactor };
            self.keep_right_lengths(&mut found, text, is_ascii)?;
            if let Some(words) = &self.within {
                words.keep_whole(&mut found, text, is_ascii)?;
            }
            sink(Batch { text, spans: found.runs, ends: found.ends })?;
            start = end;
        }
        Ok(())
    }

    #[inline]
    fn keep_right_lengths(
        &self,
        found: &mut WindowRuns<'_>,
        text: &[u8],
        is_ascii: bool,
    ) -> Result<()> {
        let (min, max) = (*self.lengths.start(), *self.lengths.end());
        match (min, max) {
            (1, usize::MAX) => Ok(()),
            (2, usize::MAX) if is_ascii => Ok(()),
            _ if is_ascii => found.retain(|run| (min <= run.size()) & (run.size() <= max)),
            // A lead byte begins with as many ones as its character has bytes.
            (2, usize::MAX) => {
                found.retain(|run| run.size() > text[run.start as usize].leading_ones() as usize)
            }
            _ => found.retain(|run| {
                let len = text[run.range()].iter().filter(|&&byte| utf8::is_lead(byte)).count();
                self.lengths.contains(&len)
            }),
        }
    }
}

impl WholeWords {
    #[inline]
    fn keep_whole(&self, found: &mut WindowRuns<'_>, text: &[u8], is_ascii: bool) -> Result<()> {
        let is_word = |at: u32| text.get(at as usize).is_some_and(|&b| self.bytes.contains(b));
        found.retain(|run| !is_word(run.start.wrapping_sub(1)) & !is_word(run.end))?;
        if is_ascii {
            return Ok(());
        }
        found.retain(|run| utf8::code_points(&text[run.range()]).all(|c| self.class.contains(c)))
    }
}

impl WindowRuns<'_> {
    #[inline(always)]
    fn retain(&mut self, is_wanted: impl Fn(Span) -> bool) -> Result<()> {
        let runs = std::mem::take(&mut self.runs);
        let kept = self.compactor.retain(runs.len(), self.ends, |from, to| {
            let run = runs[from];
            runs[to] = run;
            is_wanted(run)
        })?;
        self.runs = &mut runs[..kept];
        Ok(())
    }
}

/// Lists the parts of nested sequences. Fails at a group that is less than the whole match.
fn flatten<'p>(pattern: &'p Pattern, parts: &mut Vec<&'p Pattern>, is_whole: bool) -> Option<()> {
    match pattern {
        Pattern::Sequence(inner) => {
            let takers = inner.iter().filter(|part| !matches!(part, Pattern::Assert(_))).count();
            inner.iter().try_for_each(|part| flatten(part, parts, is_whole && takers == 1))
        }
        Pattern::Group(_, body) => is_whole.then(|| flatten(body, parts, true))?,
        _ => {
            parts.push(pattern);
            Some(())
        }
    }
}

/// The set and the minimum and maximum count, if the part is a greedy repeat of one set.
pub fn repeat_of_set(part: &Pattern) -> Option<(&CharSet, usize, usize)> {
    match part {
        Pattern::Set(set) => Some((set, 1, 1)),
        Pattern::Sequence(parts) if parts.len() == 1 => repeat_of_set(&parts[0]),
        Pattern::Repeat { body, min, max, greedy: true } => match repeat_of_set(body)? {
            (set, 1, 1) => Some((set, *min as usize, max.map_or(usize::MAX, |max| max as usize))),
            _ => None,
        },
        _ => None,
    }
}
