//! `re.sub`: replaces each match of a pattern by a template.

use std::ops::Range;

use super::class::ClassScanner;
use crate::analyze::normalize::Group;
use crate::analyze::pattern::{Match, Matcher, Pattern, repeat_of_set};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::text::batch::{MAX_TEXT, Span, Text};
use crate::text::utf8;

/// A part of a template.
pub enum Piece<L> {
    Literal(L),
    /// What the group with this number captured.
    Group(usize),
}

/// How the matches are found.
enum Finder {
    /// For one class of characters, with or without a `+`.
    Class {
        scanner: Box<ClassScanner>,
        is_repeated: bool,
    },
    Matcher(Matcher),
}

/// A pattern and its template.
pub struct Replacement {
    finder: Finder,
    template: Vec<Piece<Span>>,
    literals: Text,
}

impl Replacement {
    pub fn new(pattern: &Pattern, pieces: &[Piece<Vec<u8>>]) -> Result<Self> {
        let (mut template, mut literals) = (Vec::new(), Text::default());
        for piece in pieces {
            template.push(match piece {
                Piece::Literal(text) => {
                    literals.append(text)?;
                    Piece::Literal(Span::new(literals.end() - text.len()..literals.end()))
                }
                &Piece::Group(group) => Piece::Group(group),
            });
        }
        let finder = match repeat_of_set(pattern) {
            Some((set, 1, max @ (1 | usize::MAX))) => Finder::Class {
                scanner: ClassScanner::new(set.clone()).into(),
                // Deleting members one by one is deleting their run.
                is_repeated: max > 1 || template.is_empty(),
            },
            _ => Finder::Matcher(Matcher::new(pattern)?),
        };
        Ok(Self { finder, template, literals })
    }

    /// Appends the input's documents, rewritten, to the output.
    pub fn apply(&self, input: &Group, output: &mut Group, job: &Job<'_>) -> Result<()> {
        self.check_result_fits(input, job)?;
        output.is_ascii =
            input.is_ascii && self.literals.padded()[..self.literals.end()].is_ascii();
        for document in input.spans() {
            let text = &input.text.padded()[document.start as usize..];
            self.append(text, document.size(), &mut output.text, job)?;
            output.end_document()?;
        }
        Ok(())
    }

    #[inline]
    fn append(&self, text: &[u8], len: usize, output: &mut Text, job: &Job<'_>) -> Result<()> {
        let filler = &self.literals.padded()[..self.literals.end()];
        if let Finder::Class { scanner, is_repeated: true } = &self.finder
            && let ([] | [Piece::Literal(_)], [] | [_]) = (&self.template[..], filler)
        {
            return scanner.replace_runs((text, len), filler.first().copied(), output, job);
        }
        let mut poller = job.poller();
        self.rewrite(text, len, job, |source, span| {
            if span.size() > Group::SIZE {
                poller.advance_to(output.end())?;
            }
            output.append_span(source, span)
        })
    }

    /// Measures a result that might exceed the size limit, before any of it is written.
    fn check_result_fits(&self, input: &Group, job: &Job<'_>) -> Result<()> {
        // There may be an empty match, and another, at each byte.
        let growth = 1 + self.template.len() + 2 * self.literals.end();
        if input.text.end().saturating_mul(growth) <= MAX_TEXT {
            return Ok(());
        }
        let mut total = 0;
        input.spans().try_for_each(|document| {
            let text = &input.text.padded()[document.start as usize..];
            self.rewrite(text, document.size(), job, |_, span| {
                total += span.size();
                if total > MAX_TEXT { Err(Error::DocumentTooLong) } else { Ok(()) }
            })
        })
    }

    /// Gives `write` the result for the first `len` bytes of a padded text, as spans of padded
    /// texts.
    #[inline]
    fn rewrite(
        &self,
        text: &[u8],
        len: usize,
        job: &Job<'_>,
        mut write: impl FnMut(&[u8], Span) -> Result<()>,
    ) -> Result<()> {
        let mut copied = 0;
        self.finder.for_each_match(text, len, job, |found| {
            write(text, Span::new(copied..found.range.start))?;
            copied = found.range.end;
            self.template.iter().try_for_each(|piece| match *piece {
                Piece::Literal(span) => write(self.literals.padded(), span),
                Piece::Group(group) => write(text, Span::new(found.group(group))),
            })
        })?;
        write(text, Span::new(copied..len))
    }
}

impl Finder {
    #[inline]
    fn for_each_match(
        &self,
        text: &[u8],
        len: usize,
        job: &Job<'_>,
        mut emit: impl FnMut(Match<'_>) -> Result<()>,
    ) -> Result<()> {
        let (scanner, is_repeated) = match self {
            Self::Matcher(matcher) => return matcher.for_each_match(&text[..len], job, emit),
            Self::Class { scanner, is_repeated } => (scanner, *is_repeated),
        };
        let mut poller = job.poller();
        scanner.for_each_run(text, 0..len, job, |Range { mut start, end }| {
            while start < end {
                let next = if is_repeated { end } else { start + utf8::width(text[start]) };
                emit(Match { range: start..next, slots: &[] })?;
                poller.advance_to(next)?;
                start = next;
            }
            Ok(())
        })
    }
}
