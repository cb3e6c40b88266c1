//! Finds a pattern's matches by backtracking, trying the ways in the order that `re` does.
//!
//! It is slow on the patterns that `re` is slow on, but it can always be interrupted.

use std::ops::Range;

use super::program::{self, Step};
use super::{Assertion, Pattern};
use crate::analyze::charset::CharSet;
use crate::runtime::error::Result;
use crate::runtime::job::{Pace, STRETCH};
use crate::runtime::memory::Grow;
use crate::text::batch::{Emitter, Span};
use crate::text::utf8;

pub struct Matcher {
    steps: Vec<Step>,
    first_bytes: Box<[bool; 256]>,
}

/// A way not yet tried: go on with `step` at `at`, and after that at each place back to `floor`.
struct Retry {
    step: usize,
    at: usize,
    floor: usize,
}

struct Search<'a> {
    steps: &'a [Step],
    text: &'a [u8],
    pace: Pace<'a>,
    retries: Vec<Retry>,
    work: usize,
}

impl Matcher {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let steps = program::compile(pattern)?;
        Ok(Self { first_bytes: Box::new(program::first_bytes(&steps)), steps })
    }

    /// Emits the tokens of one document.
    pub fn split(&self, document: Range<usize>, out: &mut Emitter<'_, '_>) -> Result<()> {
        let (base, text) = (document.start, &out.text()[document]);
        let mut search = Search {
            steps: &self.steps,
            text,
            pace: out.job().pace(),
            retries: Vec::new(),
            work: 0,
        };
        let mut at = 0;
        while at < text.len() {
            let ahead = &text[at..text.len().min(at + STRETCH)];
            let Some(skipped) = ahead.iter().position(|&b| self.first_bytes[usize::from(b)]) else {
                at += ahead.len();
                search.spend(ahead.len())?;
                continue;
            };
            at += skipped;
            search.work += skipped;
            if let Some((token, end)) = search.match_at(at)? {
                out.push(Span::new(base + token.start..base + token.end))?;
                at = end;
            } else {
                at += 1;
            }
        }
        Ok(())
    }
}

impl Search<'_> {
    /// The token of the match that begins at `start`, and where the match ends.
    #[inline]
    fn match_at(&mut self, start: usize) -> Result<Option<(Range<usize>, usize)>> {
        self.retries.clear();
        // Every way through the pattern passes the group, so a retry need not restore these.
        let (mut token_start, mut token_end) = (start, None);
        let (mut next, mut at) = (0, start);
        while let Some(step) = self.steps.get(next) {
            next += 1;
            let mut passed = true;
            match *step {
                Step::Take { ref set, min, max } => {
                    let (floor, taken) = self.take(set, at, min);
                    passed = taken == min;
                    if passed {
                        (at, _) = self.take(set, floor, max.saturating_sub(min));
                        self.retry_before(next, at, floor)?;
                    }
                }
                Step::Assert(ref assertion) => passed = self.holds(assertion, at),
                Step::Fork { first, second } => {
                    self.retries.try_push(Retry { step: second, at, floor: at })?;
                    next = first;
                }
                Step::Jump(to) => {
                    self.spend(1)?;
                    next = to;
                }
                Step::TokenStart => token_start = at,
                Step::TokenEnd => token_end = Some(at),
            }
            if !passed {
                self.spend(1)?;
                let Some(retry) = self.retries.pop() else { return Ok(None) };
                self.retry_before(retry.step, retry.at, retry.floor)?;
                (next, at) = (retry.step, retry.at);
            }
        }
        Ok(Some((token_start..token_end.unwrap_or(at), at)))
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        self.pace.reach(self.work)
    }

    #[inline]
    fn retry_before(&mut self, step: usize, at: usize, floor: usize) -> Result<()> {
        if at == floor {
            return Ok(());
        }
        self.retries.try_push(Retry { step, at: utf8::previous(self.text, at), floor })
    }

    /// Passes over at most `limit` members of the set. Returns the end and their number.
    #[inline]
    fn take(&mut self, set: &CharSet, mut at: usize, limit: usize) -> (usize, usize) {
        let mut taken = 0;
        while taken < limit && at < self.text.len() {
            let (c, end) = utf8::decode(self.text, at);
            if !set.contains(c) {
                break;
            }
            (at, taken) = (end, taken + 1);
        }
        self.work += taken;
        (at, taken)
    }

    #[inline]
    fn holds(&self, assertion: &Assertion, at: usize) -> bool {
        let text = self.text;
        let after = |set: &CharSet| at < text.len() && set.contains(utf8::decode(text, at).0);
        let before =
            |set: &CharSet| at > 0 && set.contains(utf8::decode(text, utf8::previous(text, at)).0);
        match assertion {
            Assertion::Boundary(word) => before(word) != after(word),
            Assertion::Peek { set, behind: true, negated } => before(set) != *negated,
            Assertion::Peek { set, behind: false, negated } => after(set) != *negated,
            Assertion::LineEnd => matches!(text[at..], [] | [b'\n']),
        }
    }
}
