//! Patterns whose matches are the longest runs of one class of characters.
//!
//! Two shapes qualify. `S{m,}` finds the runs of `S` that are at least `m` long. `\bS{m,n}\b`, where
//! `S` lies within the word characters, finds the words that are made of `S` and of such a length:
//! a match holds no boundary, so it is a whole word.

use std::ops::{Range, RangeInclusive};

use super::{Assertion, Pattern};
use crate::analyze::charset::CharSet;
use crate::analyze::normalize::Blanking;
use crate::analyze::scan::{ByteClass, Scanner};
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::text::batch::{Emitter, Span};
use crate::text::utf8;

const WINDOW: usize = 4096;

pub struct Runs {
    scanner: Scanner,
    /// In code points.
    lengths: RangeInclusive<usize>,
    within: Option<Words>,
}

/// Says that a run must be a whole word, for a class that is less than the word characters.
struct Words {
    bytes: ByteClass,
    /// The scanner takes all word characters above ASCII for members, but only these are.
    class: CharSet,
}

impl Runs {
    /// The runs that equal `pattern`, if any, and what they need done to the text beforehand.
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

    /// There are none if `word` holds all of ASCII, which leaves no byte for a blank.
    pub fn new(
        class: &CharSet,
        lengths: RangeInclusive<usize>,
        word: &CharSet,
    ) -> Option<(Self, Blanking)> {
        let blank = (0..0x80_u8).find(|&byte| !word.contains(byte.into()))?;
        let bytes =
            |set: &CharSet| ByteClass::new(|byte| set.contains(byte.into()), lengths.contains(&1));
        let scanner = Scanner::new(bytes(class));
        let within = (word != class).then(|| Words { bytes: bytes(word), class: class.clone() });
        Some((Self { scanner, lengths, within }, Blanking { keep: word.clone(), blank, skip: &[] }))
    }

    /// Emits the tokens of one document.
    #[inline]
    pub fn split(
        &self,
        document: Range<usize>,
        is_ascii: bool,
        edges: &mut Vec<u32>,
        out: &mut Emitter<'_, '_>,
    ) -> Result<()> {
        let text = out.text();
        edges.grow_to(Scanner::room_for(document.len().min(WINDOW)))?;
        let (mut start, mut pace) = (document.start, out.job().pace());
        while start < document.end {
            pace.reach(start - document.start)?;
            let mut end = document.end.min(start + WINDOW);
            while end < document.end && self.scanner.class().contains(text[end]) {
                end += 1;
                pace.reach(end - document.start)?;
            }
            let runs = self.scanner.runs(text, start..end, edges);
            let runs = self.of_right_length(runs, text, is_ascii);
            out.push_all(match &self.within {
                Some(words) => words.whole(runs, text, &document, is_ascii),
                None => runs,
            })?;
            start = end;
        }
        Ok(())
    }

    #[inline]
    fn of_right_length<'r>(
        &self,
        runs: &'r mut [Span],
        text: &[u8],
        is_ascii: bool,
    ) -> &'r mut [Span] {
        let (min, max) = (*self.lengths.start(), *self.lengths.end());
        match (min, max) {
            (1, usize::MAX) => runs,
            (2, usize::MAX) if is_ascii => runs,
            _ if is_ascii => retain(runs, |run| (min <= run.size()) & (run.size() <= max)),
            (2, usize::MAX) => {
                retain(runs, |run| run.size() > utf8::width(text[run.start as usize]))
            }
            _ => retain(runs, |run| {
                let len = text[run.range()].iter().filter(|&&byte| utf8::is_lead(byte)).count();
                self.lengths.contains(&len)
            }),
        }
    }
}

impl Words {
    #[inline]
    fn whole<'r>(
        &self,
        runs: &'r mut [Span],
        text: &[u8],
        document: &Range<usize>,
        is_ascii: bool,
    ) -> &'r [Span] {
        let is_word = |at: usize| document.contains(&at) && self.bytes.contains(text[at]);
        let runs = retain(runs, |run| {
            !is_word((run.start as usize).wrapping_sub(1)) & !is_word(run.end as usize)
        });
        if is_ascii {
            return runs;
        }
        retain(runs, |run| utf8::code_points(&text[run.range()]).all(|c| self.class.contains(c)))
    }
}

/// Moves the wanted runs to the front, without a branch to mispredict.
#[inline(always)]
fn retain(runs: &mut [Span], wanted: impl Fn(Span) -> bool) -> &mut [Span] {
    let mut kept = 0;
    for at in 0..runs.len() {
        let run = runs[at];
        runs[kept] = run;
        kept += usize::from(wanted(run));
    }
    &mut runs[..kept]
}

/// Lists the parts of nested sequences. Fails at a group that is less than the whole match.
fn flatten<'p>(pattern: &'p Pattern, parts: &mut Vec<&'p Pattern>, is_whole: bool) -> Option<()> {
    match pattern {
        Pattern::Sequence(inner) => {
            let takers = inner.iter().filter(|part| !matches!(part, Pattern::Assert(_))).count();
            inner.iter().try_for_each(|part| flatten(part, parts, is_whole && takers == 1))
        }
        Pattern::Group(body) => is_whole.then(|| flatten(body, parts, true))?,
        _ => {
            parts.push(pattern);
            Some(())
        }
    }
}

/// The set, and the least and most of it, that a part takes greedily.
pub(super) fn repeat_of_set(part: &Pattern) -> Option<(&CharSet, usize, usize)> {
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
