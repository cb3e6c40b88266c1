//! A backtracking regex matcher, which tries alternatives in the same order as Python's `re`.
//!
//! It is slow on the patterns that `re` is slow on, but it can always be interrupted.

use std::ops::Range;

use super::program::{self, ByteSet, Step};
use super::{Assertion, Pattern};
use crate::analyze::charset::CharSet;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Poller};
use crate::runtime::memory::Grow;
use crate::text::batch::{Emitter, Span};
use crate::text::utf8;

/// A compiled token pattern.
pub struct Matcher {
    steps: Vec<Step>,
    /// Whether a match might begin with each byte, unless a match may be empty.
    first_bytes: Option<Box<[bool; 256]>>,
}

/// A backtrack point: resume `step` at `at`, and then at each earlier position down to `floor`.
struct Backtrack {
    step: usize,
    at: usize,
    floor: usize,
}

/// The state of matching one document.
struct Search<'a> {
    steps: &'a [Step],
    text: &'a [u8],
    poller: Poller<'a>,
    retries: Vec<Backtrack>,
    work: usize,
    /// The capture. Every path through the pattern passes its group, so backtracking need not
    /// restore it.
    group: Option<Range<usize>>,
}

impl Matcher {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let steps = program::compile(pattern)?;
        let as_table =
            |set: ByteSet| Box::new(std::array::from_fn(|byte| set.contains(byte as u8)));
        Ok(Self { first_bytes: program::first_bytes(&steps, 0).map(as_table), steps })
    }

    /// Emits the tokens of one document.
    pub fn split(&self, document: Range<usize>, out: &mut Emitter<'_, '_>) -> Result<()> {
        let (base, text) = (document.start, &out.text()[document]);
        let mut search = Search {
            steps: &self.steps,
            text,
            poller: out.job().poller(),
            retries: Vec::new(),
            work: 0,
            group: None,
        };
        let emit = |token: Range<usize>| out.push(Span::new(base + token.start..base + token.end));
        match &self.first_bytes {
            Some(first_bytes) => search.find_all(first_bytes, emit),
            None => search.find_all_even_empty(emit),
        }
    }
}

impl Search<'_> {
    fn find_all(
        &mut self,
        first_bytes: &[bool; 256],
        mut emit: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (text, mut at) = (self.text, 0);
        while at < text.len() {
            let ahead = &text[at..text.len().min(at + CHECK_INTERVAL)];
            let Some(skipped) = ahead.iter().position(|&byte| first_bytes[usize::from(byte)])
            else {
                at += ahead.len();
                self.add_work(ahead.len())?;
                continue;
            };
            at += skipped;
            self.work += skipped;
            if let Some(end) = self.execute(0, at, 0)? {
                emit(self.group.clone().unwrap_or(at..end))?;
                at = end;
            } else {
                at += 1;
            }
        }
        Ok(())
    }

    /// A match may begin where an empty one was, but must then consume something.
    fn find_all_even_empty(
        &mut self,
        mut emit: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (mut at, mut least_end) = (0, 0);
        while at <= self.text.len() {
            self.add_work(1)?;
            if let Some(end) = self.execute_outlined(0, at, least_end)? {
                emit(self.group.clone().unwrap_or(at..end))?;
                (at, least_end) = (end, if end == at { end + 1 } else { end });
            } else {
                at += self.text.get(at).map_or(1, |&lead| utf8::width(lead));
            }
        }
        Ok(())
    }

    /// Runs the program from `next`. Returns the end of the first match that reaches `least_end`.
    #[inline(always)]
    fn execute(
        &mut self,
        mut next: usize,
        mut at: usize,
        least_end: usize,
    ) -> Result<Option<usize>> {
        let outer_retries = self.retries.len();
        loop {
            let step = &self.steps[next];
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
                    self.retries.try_push(Backtrack { step: second, at, floor: at })?;
                    next = first;
                }
                Step::Jump(to) => {
                    self.add_work(1)?;
                    next = to;
                }
                Step::Look { back, negated, exit, ref first_bytes } => {
                    passed = self.matches_around(next, at, back, first_bytes.as_ref())? != negated;
                    next = exit;
                }
                Step::Accept if at >= least_end => {
                    self.retries.truncate(outer_retries);
                    return Ok(Some(at));
                }
                Step::Accept => passed = false,
                Step::TokenStart => self.group = Some(at..at),
                Step::TokenEnd => self.group.iter_mut().for_each(|group| group.end = at),
            }
            if !passed {
                self.add_work(1)?;
                let is_left = self.retries.len() > outer_retries;
                let Some(retry) = self.retries.pop_if(|_| is_left) else { return Ok(None) };
                self.retry_before(retry.step, retry.at, retry.floor)?;
                (next, at) = (retry.step, retry.at);
            }
        }
    }

    /// The same, not inlined. It recurses only as deep as look-arounds nest.
    #[inline(never)]
    fn execute_outlined(
        &mut self,
        next: usize,
        at: usize,
        least_end: usize,
    ) -> Result<Option<usize>> {
        self.execute(next, at, least_end)
    }

    /// Whether the steps from `first` match `back` characters before `at`.
    #[inline]
    fn matches_around(
        &mut self,
        first: usize,
        mut at: usize,
        back: usize,
        first_bytes: Option<&ByteSet>,
    ) -> Result<bool> {
        for _ in 0..back {
            if at == 0 {
                return Ok(false);
            }
            at = utf8::previous(self.text, at);
            self.add_work(1)?;
        }
        let may_begin = |set: &ByteSet| self.text.get(at).is_some_and(|&byte| set.contains(byte));
        Ok(first_bytes.is_none_or(may_begin) && self.execute_outlined(first, at, 0)?.is_some())
    }

    #[inline]
    fn add_work(&mut self, work: usize) -> Result<()> {
        self.work += work;
        self.poller.advance_to(self.work)
    }

    #[inline]
    fn retry_before(&mut self, step: usize, at: usize, floor: usize) -> Result<()> {
        if at == floor {
            return Ok(());
        }
        self.retries.try_push(Backtrack { step, at: utf8::previous(self.text, at), floor })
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
            Assertion::NoBoundary { word, in_empty_text } => {
                before(word) == after(word) && (*in_empty_text || !text.is_empty())
            }
            Assertion::Peek { set, behind: true, negated } => before(set) != *negated,
            Assertion::Peek { set, behind: false, negated } => after(set) != *negated,
            Assertion::LineEnd => matches!(text[at..], [] | [b'\n']),
        }
    }
}
