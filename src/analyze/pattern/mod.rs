//! Regular expressions, as Python's parser reads them and with Python's meaning.
//!
//! Most token patterns are [`Runs`] of one class of characters, which the vector scanner finds. The
//! rest go to a backtracking [`Matcher`], which is also the plain twin of the first.

mod matcher;
mod program;
mod runs;

pub use matcher::{Match, Matcher};
pub use program::MAX_STEPS;
pub use runs::{RunScratch, Runs, repeat_of_set};

use super::charset::CharSet;

/// The syntax tree of a regular expression.
///
/// The body of a repeat may not match the empty string, and no group lies in a look-around.
/// Python's rules for the other cases are peculiar to its matcher.
#[derive(Debug, Clone)]
pub enum Pattern {
    Set(CharSet),
    Sequence(Vec<Pattern>),
    Either(Vec<Pattern>),
    Repeat {
        body: Box<Pattern>,
        min: u32,
        max: Option<u32>,
        greedy: bool,
    },
    /// A capture group, and its number from 1.
    Group(usize, Box<Pattern>),
    /// The text that an earlier group has captured.
    Backreference {
        group: usize,
        may_be_empty: bool,
    },
    Assert(Assertion),
    /// The body matches from so many characters back, or, if `negated`, does not. It consumes
    /// nothing.
    Look {
        body: Box<Pattern>,
        back: usize,
        negated: bool,
    },
}

/// A condition on a position, which consumes no character.
#[derive(Debug, Clone)]
pub enum Assertion {
    /// A member of the set is on one side only.
    Boundary(CharSet),
    /// A member is on both sides or on neither. Versions of Python differ on the empty text.
    NoBoundary { word: CharSet, in_empty_text: bool },
    /// There is a neighbour on that side and it is in the set, or, if `negated`, not so.
    Peek { set: CharSet, behind: bool, negated: bool },
    /// The text ends here, or after one newline.
    LineEnd,
}

impl Pattern {
    /// `\b\w\w+\b`.
    pub fn words() -> Self {
        let word = CharSet::new(crate::text::unicode::WORD);
        let boundary = Self::Assert(Assertion::Boundary(word.clone()));
        let body = Box::new(Self::Set(word));
        let letters = Self::Repeat { body, min: 2, max: None, greedy: true };
        Self::Sequence(vec![boundary.clone(), letters, boundary])
    }

    /// Whether a match might have this character in it.
    pub fn may_take(&self, c: char) -> bool {
        match self {
            Self::Set(set) => set.contains(c.into()),
            Self::Sequence(parts) | Self::Either(parts) => {
                parts.iter().any(|part| part.may_take(c))
            }
            Self::Repeat { body, .. } | Self::Group(_, body) => body.may_take(c),
            Self::Assert(_) | Self::Look { .. } | Self::Backreference { .. } => false,
        }
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Self::Set(_) => false,
            Self::Sequence(parts) => parts.iter().all(Self::may_be_empty),
            Self::Either(choices) => choices.is_empty() || choices.iter().any(Self::may_be_empty),
            Self::Repeat { body, min, .. } => *min == 0 || body.may_be_empty(),
            Self::Group(_, body) => body.may_be_empty(),
            Self::Backreference { may_be_empty, .. } => *may_be_empty,
            Self::Assert(_) | Self::Look { .. } => true,
        }
    }
}
