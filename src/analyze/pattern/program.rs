//! Compiles a pattern to the instructions that the matcher executes.

use super::runs::repeat_of_set;
use super::{Assertion, Pattern};
use crate::analyze::charset::CharSet;
use crate::runtime::error::{Error, Result};
use crate::text::utf8;

/// The longest program. Counted repeats of anything but a set are unrolled, so even a short pattern
/// can reach it.
pub const MAX_STEPS: usize = 4096;

/// One instruction of the matcher.
pub enum Step {
    /// Matches members of the set greedily, and backtracks one at a time.
    Take {
        set: CharSet,
        min: usize,
        max: usize,
    },
    Assert(Assertion),
    /// Goes to `first`, and to `second` if that fails.
    Fork {
        first: usize,
        second: usize,
    },
    Jump(usize),
    /// Tries the steps that follow, up to their `Accept`, and then goes on from `exit`.
    Look {
        back: usize,
        negated: bool,
        exit: usize,
        first_bytes: Option<ByteSet>,
    },
    Accept,
    /// Records the position in a slot. Each group has two slots: its start and its end. The
    /// `Restore` that follows is reached only by backtracking.
    Save(usize),
    /// Puts a slot's earlier value back, and backtracks further.
    Restore(usize),
    /// Matches the text of the group with this number.
    Backreference(usize),
}

pub fn compile(pattern: &Pattern) -> Result<Vec<Step>> {
    let mut program = Program(Vec::new());
    program.add(pattern)?;
    program.0.push(Step::Accept);
    Ok(program.0)
}

/// The bytes at which a match of the steps from `first` can begin, or `None` if it may be empty.
pub fn first_bytes(steps: &[Step], first: usize) -> Option<ByteSet> {
    let mut firsts = ByteSet::default();
    let mut seen = vec![false; steps.len()];
    let mut reached = vec![first];
    while let Some(at) = reached.pop() {
        if std::mem::replace(&mut seen[at], true) {
            continue;
        }
        match &steps[at] {
            Step::Take { set, min, .. } => {
                let ascii = (0..0x80_u8).filter(|&byte| set.contains(byte.into()));
                let leads = (0xC0..=0xFF).filter(|_| !set.is_ascii());
                ascii.chain(leads).for_each(|byte| firsts.insert(byte));
                reached.extend((*min == 0).then_some(at + 1));
            }
            Step::Fork { first, second } => reached.extend([first, second]),
            Step::Jump(to) | Step::Look { exit: to, .. } => reached.push(*to),
            Step::Accept | Step::Backreference(_) => return None,
            Step::Assert(_) | Step::Save(_) | Step::Restore(_) => reached.push(at + 1),
        }
    }
    Some(firsts)
}

/// The literal text with which every match begins.
pub fn prefix(steps: &[Step]) -> Vec<u8> {
    let mut prefix = Vec::new();
    for step in steps {
        match step {
            Step::Take { set, min: 1.., max } => {
                let &[(first, last)] = set.ranges() else { break };
                let (bytes, len) = utf8::encode(first);
                prefix.extend(&bytes[..if first == last { len } else { 0 }]);
                if first != last || *max > 1 {
                    break;
                }
            }
            Step::Assert(_) | Step::Save(_) | Step::Restore(_) => {}
            _ => break,
        }
    }
    prefix
}

#[derive(Clone, Copy, Default)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

struct Program(Vec<Step>);

impl Program {
    fn next(&self) -> usize {
        self.0.len()
    }

    fn push(&mut self, step: Step) -> Result<()> {
        self.0.push(step);
        if self.next() > MAX_STEPS { Err(Error::PatternTooLarge) } else { Ok(()) }
    }

    /// Adds a placeholder for a step whose target is not yet known.
    fn reserve(&mut self) -> Result<usize> {
        self.push(Step::Jump(0)).map(|()| self.next() - 1)
    }

    fn add(&mut self, pattern: &Pattern) -> Result<()> {
        if let Some((set, min, max)) = repeat_of_set(pattern) {
            return self.push(Step::Take { set: set.clone(), min, max });
        }
        match pattern {
            Pattern::Set(_) => unreachable!("a set is a repeat of one"),
            Pattern::Sequence(parts) => parts.iter().try_for_each(|part| self.add(part)),
            Pattern::Either(choices) => self.add_choices(choices),
            Pattern::Repeat { body, min, max, greedy } => {
                self.add_repeat(body, *min, *max, *greedy)
            }
            Pattern::Group(group, body) => {
                self.add_save(2 * group - 2)?;
                self.add(body)?;
                self.add_save(2 * group - 1)
            }
            &Pattern::Backreference { group, .. } => self.push(Step::Backreference(group)),
            Pattern::Assert(assertion) => self.push(Step::Assert(assertion.clone())),
            &Pattern::Look { ref body, back, negated } => {
                let look = self.reserve()?;
                self.add(body)?;
                self.push(Step::Accept)?;
                let first_bytes = first_bytes(&self.0, look + 1);
                self.0[look] = Step::Look { back, negated, exit: self.next(), first_bytes };
                Ok(())
            }
        }
    }

    fn add_save(&mut self, slot: usize) -> Result<()> {
        self.push(Step::Save(slot))?;
        self.push(Step::Restore(slot))
    }

    fn add_choices(&mut self, choices: &[Pattern]) -> Result<()> {
        let Some((last, others)) = choices.split_last() else { return Ok(()) };
        let mut exits = Vec::new();
        for choice in others {
            let fork = self.reserve()?;
            self.add(choice)?;
            exits.push(self.reserve()?);
            self.0[fork] = Step::Fork { first: fork + 1, second: self.next() };
        }
        self.add(last)?;
        for exit in exits {
            self.0[exit] = Step::Jump(self.next());
        }
        Ok(())
    }

    fn add_repeat(
        &mut self,
        body: &Pattern,
        min: u32,
        max: Option<u32>,
        greedy: bool,
    ) -> Result<()> {
        if body.may_be_empty() {
            return Err(Error::Invalid("the body of a repeat must not match the empty string"));
        }
        (0..min).try_for_each(|_| self.add(body))?;
        let mut forks = Vec::new();
        for _ in 0..max.map_or(1, |max| max.saturating_sub(min)) {
            forks.push(self.reserve()?);
            self.add(body)?;
        }
        if max.is_none() {
            self.push(Step::Jump(forks[0]))?;
        }
        let exit = self.next();
        for fork in forks {
            let (first, second) = if greedy { (fork + 1, exit) } else { (exit, fork + 1) };
            self.0[fork] = Step::Fork { first, second };
        }
        Ok(())
    }
}
