//! Reads the tree of tuples that Python makes of a token pattern.

use std::cell::Cell;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::analyze::charset::CharSet;
use crate::analyze::pattern::{Assertion, MAX_STEPS, Matcher, Pattern};
use crate::error::Error;
use crate::unicode;

/// Patterns are walked by recursion, so their depth must not be the user's to choose.
const MAX_DEPTH: usize = 200;

#[pyfunction]
pub fn pattern_fits(tree: &Bound<'_, PyAny>) -> bool {
    extract(tree).is_ok_and(|pattern| Matcher::new(&pattern).is_ok())
}

pub fn extract(tree: &Bound<'_, PyAny>) -> PyResult<Pattern> {
    extract_at(tree, 0, &Cell::new(0))
}

/// A set takes kilobytes and is at least a step, so sets are counted as they are made.
fn extract_at(node: &Bound<'_, PyAny>, depth: usize, sets: &Cell<usize>) -> PyResult<Pattern> {
    if depth > MAX_DEPTH || sets.get() > MAX_STEPS {
        return Err(Error::PatternTooLarge.into());
    }
    let field = |nth: usize| node.get_item(nth);
    let child = || extract_at(&field(1)?, depth + 1, sets).map(Box::new);
    let children = || -> PyResult<_> {
        field(1)?.try_iter()?.map(|child| extract_at(&child?, depth + 1, sets)).collect()
    };
    let set = || {
        sets.update(|count| count + 1);
        char_set(&field(1)?)
    };
    Ok(match field(0)?.extract()? {
        "set" => Pattern::Set(set()?),
        "sequence" => Pattern::Sequence(children()?),
        "either" => Pattern::Either(children()?),
        "repeat" => Pattern::Repeat {
            body: child()?,
            min: field(2)?.extract()?,
            max: field(3)?.extract()?,
            greedy: field(4)?.extract()?,
        },
        "group" => Pattern::Group(child()?),
        "boundary" => Pattern::Assert(Assertion::Boundary(set()?)),
        "peek" => Pattern::Assert(Assertion::Peek {
            set: set()?,
            behind: field(2)?.extract()?,
            negated: field(3)?.extract()?,
        }),
        "line_end" => Pattern::Assert(Assertion::LineEnd),
        other => return Err(PyValueError::new_err(format!("unknown pattern node {other:?}"))),
    })
}

fn char_set(description: &Bound<'_, PyAny>) -> PyResult<CharSet> {
    let (negated, mut ranges, categories): (bool, Vec<(u32, u32)>, Vec<String>) =
        description.extract()?;
    for category in categories {
        let opposite = category.strip_prefix("not_");
        let members = match opposite.unwrap_or(&category) {
            "word" => unicode::WORD,
            "space" => unicode::SPACE,
            "digit" => unicode::DIGIT,
            other => return Err(PyValueError::new_err(format!("unknown category {other:?}"))),
        };
        match opposite {
            Some(_) => ranges.extend(CharSet::new(members).complement().ranges()),
            None => ranges.extend(members),
        }
    }
    let set = CharSet::new(&ranges);
    Ok(if negated { set.complement() } else { set })
}
