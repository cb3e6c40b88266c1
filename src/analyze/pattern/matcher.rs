//! A backtracking regex matcher, which tries alternatives in the same order as Python's `re`.
//!
//! It is slow on the patterns that `re` is slow on, but it can always be interrupted.

use std::ops::Range;

use memchr::memmem;

use super::program::{self, ByteSet, Step};
use super::{Assertion, Pattern};
use crate::analyze::charset::CharSet;
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job, Poller};
use crate::runtime::memory::Grow;
use crate::text::batch::{Emitter, Span};
use crate::text::utf8;

/// The value of a slot whose group has not matched.
const UNSET: usize = usize::MAX;

/// A compiled pattern.
pub struct Matcher {
    steps: Vec<Step>,
    slots: usize,
    /// `None` if a match may be empty, and so may begin anywhere.
    prefilter: Option<Prefilter>,
}

/// Skips ahead to where a match might begin.
enum Prefilter {
    Prefix(Box<memmem::Finder<'static>>),
    FirstBytes(Box<[bool; 256]>),
}

/// A match, in offsets into its document.
pub struct Match<'a> {
    pub range: Range<usize>,
    /// The start and the end of each capture group.
    pub slots: &'a [usize],
}

impl Match<'_> {
    /// What a group captured, which is nothing if it took no part. Group 0 is the whole match.
    #[inline]
    pub fn group(&self, group: usize) -> Range<usize> {
        if group == 0 { self.range.clone() } else { captured(self.slots, group).unwrap_or(0..0) }
    }
}

#[inline]
fn captured(slots: &[usize], group: usize) -> Option<Range<usize>> {
    let &[start, end] = slots.get(2 * group - 2..2 * group)? else { return None };
    (end != UNSET).then_some(start..end)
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
    slots: Vec<usize>,
}

impl Matcher {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let steps = program::compile(pattern)?;
        let slots = steps.iter().map(|step| if let Step::Save(slot) = step { slot + 1 } else { 0 });
        Ok(Self { slots: slots.max().unwrap_or(0), prefilter: Prefilter::new(&steps), steps })
    }

    /// Emits the tokens of one document, as `findall` gives them for at most one group.
    pub fn split(&self, document: Range<usize>, out: &mut Emitter<'_, '_>) -> Result<()> {
        let (base, text) = (document.start, &out.text()[document]);
        self.for_each_match(text, out.job(), |found| {
            let token = found.group(usize::from(self.slots > 0));
            out.push(Span::new(base + token.start..base + token.end))
        })
    }

    /// Gives `emit` the matches that `finditer` would.
    #[inline]
    pub fn for_each_match(
        &self,
        text: &[u8],
        job: &Job<'_>,
        emit: impl FnMut(Match<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut search = Search {
            steps: &self.steps,
            text,
            poller: job.poller(),
            retries: Vec::new(),
            work: 0,
            slots: vec![UNSET; self.slots],
        };
        match &self.prefilter {
            Some(prefilter) => search.find_all(prefilter, emit),
            None => search.find_all_even_empty(emit),
        }
    }
}

impl Prefilter {
    fn new(steps: &[Step]) -> Option<Self> {
        let (first_bytes, prefix) = (program::first_bytes(steps, 0)?, program::prefix(steps));
        Some(if prefix.is_empty() {
            Self::FirstBytes(Box::new(std::array::from_fn(|byte| first_bytes.contains(byte as u8))))
        } else {
            Self::Prefix(Box::new(memmem::Finder::new(&prefix).into_owned()))
        })
    }

    /// The first candidate that begins within [`CHECK_INTERVAL`] bytes.
    #[inline]
    fn find(&self, text: &[u8]) -> Option<usize> {
        let window = |overlap: usize| &text[..text.len().min(CHECK_INTERVAL + overlap)];
        match self {
            Self::Prefix(finder) => finder.find(window(finder.needle().len() - 1)),
            Self::FirstBytes(table) => window(0).iter().position(|&byte| table[usize::from(byte)]),
        }
    }
}

impl Search<'_> {
    fn find_all(
        &mut self,
        prefilter: &Prefilter,
        mut emit: impl FnMut(Match<'_>) -> Result<()>,
    ) -> Result<()> {
        let (text, mut at) = (self.text, 0);
        while at < text.len() {
            let Some(skipped) = prefilter.find(&text[at..]) else {
                at += CHECK_INTERVAL;
                self.add_work(CHECK_INTERVAL.min(text.len()))?;
                continue;
            };
            at += skipped;
            self.work += skipped;
            if let Some(end) = self.execute(0, at, 0)? {
                self.report(at..end, &mut emit)?;
                at = end;
            } else {
                at += 1;
            }
        }
        Ok(())
    }

    #[inline]
    fn report(
        &mut self,
        range: Range<usize>,
        emit: &mut impl FnMut(Match<'_>) -> Result<()>,
    ) -> Result<()> {
        emit(Match { range, slots: &self.slots })?;
        self.slots.fill(UNSET);
        self.add_work(1)
    }

    /// A match may begin where an empty one was, but must then consume something.
    fn find_all_even_empty(&mut self, mut emit: impl FnMut(Match<'_>) -> Result<()>) -> Result<()> {
        let (mut at, mut least_end) = (0, 0);
        while at <= self.text.len() {
            self.add_work(1)?;
            if let Some(end) = self.execute_outlined(0, at, least_end)? {
                self.report(at..end, &mut emit)?;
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
                Step::Save(slot) => {
                    let earlier = std::mem::replace(&mut self.slots[slot], at);
                    self.retries.try_push(Backtrack { step: next, at: earlier, floor: earlier })?;
                    next += 1;
                }
                Step::Restore(slot) => (self.slots[slot], passed) = (at, false),
                Step::Backreference(group) => {
                    let wanted = captured(&self.slots, group).and_then(|it| self.text.get(it));
                    passed = wanted.is_some_and(|wanted| self.text[at..].starts_with(wanted));
                    let len = wanted.map_or(0, <[u8]>::len);
                    (at, self.work) = (at + len, self.work + len);
                }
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
