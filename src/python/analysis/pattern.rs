//! Translates a regular expression for the engine, from the tree that `re`'s own parser makes of it.
//!
//! Only what means the same in both is translated.

use pyo3::exceptions::PyNotImplementedError;
use pyo3::prelude::*;

use crate::analyze::charset::CharSet;
use crate::analyze::pattern::{Assertion, MAX_STEPS, Matcher, Pattern};
use crate::python::runtime::callbacks;
use crate::runtime::memory;
use crate::text::unicode::{self, MAX_CODE_POINT};

/// Patterns are walked by recursion, so their depth must be limited.
const MAX_DEPTH: usize = 40;

// The flags of `re`.
const IGNORECASE: u32 = 2;
const MULTILINE: u32 = 8;
const DOTALL: u32 = 16;
const UNICODE: u32 = 32;
const ASCII: u32 = 256;

type Node<'py> = Bound<'py, PyAny>;

/// A pattern, from `re`'s parse of it. A `NotImplementedError` names what only `re` runs.
#[pyclass(frozen, name = "Pattern", module = "rapidtfidf._core")]
pub struct PyPattern(pub Pattern);

#[pymethods]
impl PyPattern {
    #[new]
    fn new(parsed: &Node<'_>, flags: u32, no_limit: u64) -> PyResult<Self> {
        let context = Context { flags, depth: 0, is_in_look: false };
        let group_widths = parsed.getattr("state")?.getattr("groupwidths")?;
        let pattern = Translator { group_widths, no_limit, sets: 0 }.sequence(parsed, context)?;
        Matcher::new(&pattern).map_err(|_| too_large())?;
        Ok(Self(pattern))
    }
}

/// What applies at a node of the tree.
#[derive(Clone, Copy)]
struct Context {
    flags: u32,
    depth: usize,
    /// Whether the node is inside a look-around.
    is_in_look: bool,
}

impl Context {
    fn has(self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

struct Translator<'py> {
    /// The least and the greatest length of each group.
    group_widths: Node<'py>,
    /// What stands for the upper limit of a repeat that has none.
    no_limit: u64,
    /// A set takes kilobytes and is at least a step, so sets are counted as they are made.
    sets: usize,
}

impl Translator<'_> {
    fn sequence(&mut self, nodes: &Node<'_>, context: Context) -> PyResult<Pattern> {
        if context.depth > MAX_DEPTH {
            return Err(unsupported(&format!("nesting more than {MAX_DEPTH} deep")));
        }
        let context = Context { depth: context.depth + 1, ..context };
        let nodes = nodes.getattr("data")?.try_iter()?;
        let parts = nodes.map(|node| memory::unless_exhausted(|| self.node(&node?, context))?);
        parts.collect::<PyResult<_>>().map(Pattern::Sequence)
    }

    fn node(&mut self, node: &Node<'_>, context: Context) -> PyResult<Pattern> {
        let (op, argument) = (name(&node.get_item(0)?)?, node.get_item(1)?);
        self.sets +=
            usize::from(matches!(&op[..], "LITERAL" | "NOT_LITERAL" | "ANY" | "IN" | "AT"));
        let one_of = |set| {
            if context.has(IGNORECASE) { in_any_case(&set, node, context) } else { Ok(set) }
                .map(Pattern::Set)
        };
        Ok(match &op[..] {
            _ if self.sets > MAX_STEPS => return Err(too_large()),
            "LITERAL" => one_of(single_char(argument.extract()?))?,
            "NOT_LITERAL" => one_of(single_char(argument.extract()?).complement())?,
            "ANY" => Pattern::Set(if context.has(DOTALL) { anything() } else { not_newline() }),
            "IN" => one_of(class(&argument, context)?)?,
            "AT" => Pattern::Assert(anchor(&argument, context)?),
            "BRANCH" => {
                let choices = argument.get_item(1)?.try_iter()?;
                Pattern::Either(
                    choices.map(|each| self.sequence(&each?, context)).collect::<PyResult<_>>()?,
                )
            }
            "MAX_REPEAT" | "MIN_REPEAT" => {
                let (min, max, body): (u32, u64, Node<'_>) = argument.extract()?;
                if may_be_empty(&body)? {
                    return Err(unsupported("a repeat of something that may be empty"));
                }
                let (body, max) =
                    (self.sequence(&body, context)?, (max != self.no_limit).then_some(max as u32));
                Pattern::Repeat { body: body.into(), min, max, greedy: op == "MAX_REPEAT" }
            }
            "SUBPATTERN" => self.part(&argument, context)?,
            "ASSERT" | "ASSERT_NOT" => self.look(&argument, op == "ASSERT_NOT", context)?,
            "GROUPREF" if context.has(IGNORECASE) => {
                return Err(unsupported("a back-reference under (?i)"));
            }
            "GROUPREF" => {
                let group = argument.extract()?;
                let least: u128 = self.group_widths.get_item(group)?.get_item(0)?.extract()?;
                Pattern::Backreference { group, may_be_empty: least == 0 }
            }
            "GROUPREF_EXISTS" => return Err(unsupported("a conditional")),
            "POSSESSIVE_REPEAT" => return Err(unsupported("a possessive repeat")),
            "ATOMIC_GROUP" => return Err(unsupported("an atomic group")),
            other => return Err(unsupported(other)),
        })
    }

    /// `re` has made sure that whatever looks behind has one width.
    fn look(&mut self, argument: &Node<'_>, negated: bool, context: Context) -> PyResult<Pattern> {
        let (direction, nodes): (i32, Node<'_>) = argument.extract()?;
        let (body, behind) =
            (self.sequence(&nodes, Context { is_in_look: true, ..context })?, direction < 0);
        if let Pattern::Sequence(parts) = &body
            && let [Pattern::Set(set)] = &parts[..]
        {
            return Ok(Pattern::Assert(Assertion::Peek { set: set.clone(), behind, negated }));
        }
        let back = if behind { least_width(&nodes)? as usize } else { 0 };
        Ok(Pattern::Look { body: body.into(), back, negated })
    }

    /// A subpattern that captures, or that changes the flags.
    fn part(&mut self, argument: &Node<'_>, context: Context) -> PyResult<Pattern> {
        let (group, added, removed, body): (Option<usize>, u32, u32, Node<'_>) =
            argument.extract()?;
        if group.is_some() && context.is_in_look {
            return Err(unsupported("a group inside a look-around"));
        }
        if added & (ASCII | UNICODE) != 0 {
            return Err(unsupported("the flag (?a) or (?u) on a part"));
        }
        let inner =
            self.sequence(&body, Context { flags: (context.flags | added) & !removed, ..context })?;
        Ok(match group {
            Some(group) => Pattern::Group(group, inner.into()),
            None => inner,
        })
    }
}

fn anchor(kind: &Node<'_>, context: Context) -> PyResult<Assertion> {
    let name = &name(kind)?[..];
    let none_of = |set, behind| Assertion::Peek { set, behind, negated: true };
    Ok(match name {
        "AT_BOUNDARY" => Assertion::Boundary(category("CATEGORY_WORD", context)?),
        "AT_BEGINNING" | "AT_END" if context.has(MULTILINE) => {
            none_of(not_newline(), name != "AT_END")
        }
        "AT_BEGINNING" | "AT_BEGINNING_STRING" => none_of(anything(), true),
        "AT_END_STRING" => none_of(anything(), false),
        "AT_END" => Assertion::LineEnd,
        "AT_NON_BOUNDARY" => {
            let search = kind.py().import("re")?.getattr("search")?;
            let in_empty_text = callbacks::call(&search, (r"\B", ""))?.is_truthy()?;
            Assertion::NoBoundary { word: category("CATEGORY_WORD", context)?, in_empty_text }
        }
        other => return Err(unsupported(other)),
    })
}

/// What a node of one character matches under `(?i)`, given what it matches without.
///
/// The rules have many exceptions, so `re` itself is asked about each character that has a case.
fn in_any_case(set: &CharSet, node: &Node<'_>, context: Context) -> PyResult<CharSet> {
    let (parser, compiler) = (node.py().import("re._parser")?, node.py().import("re._compiler")?);
    let cased = unicode::HAS_CASE.iter().flat_map(|&(first, last)| first..=last);
    let cased: String = cased.filter_map(char::from_u32).collect();
    let matched: Vec<char> = callbacks::guarded(|| {
        let alone = parser.call_method1("SubPattern", (parser.call_method0("State")?, [node]))?;
        let regex = compiler.call_method1("compile", (alone, context.flags))?;
        regex.call_method1("findall", (cased,))?.extract()
    })?;
    let caseless =
        CharSet::new(&[set.complement().ranges(), unicode::HAS_CASE].concat()).complement();
    let matched: Vec<_> = matched.into_iter().map(|c| (c.into(), c.into())).collect();
    Ok(CharSet::new(&[caseless.ranges(), &matched].concat()))
}

fn class(members: &Node<'_>, context: Context) -> PyResult<CharSet> {
    let (mut is_negated, mut ranges) = (false, Vec::new());
    for member in members.try_iter()? {
        let (kind, value): (Node<'_>, Node<'_>) = member?.extract()?;
        match &name(&kind)?[..] {
            "NEGATE" => is_negated = true,
            "LITERAL" => ranges.push((value.extract()?, value.extract()?)),
            "RANGE" => ranges.push(value.extract()?),
            "CATEGORY" => ranges.extend(category(&name(&value)?, context)?.ranges()),
            other => return Err(unsupported(other)),
        }
    }
    let set = CharSet::new(&ranges);
    Ok(if is_negated { set.complement() } else { set })
}

fn category(name: &str, context: Context) -> PyResult<CharSet> {
    let name = name.trim_start_matches("CATEGORY_");
    let set = CharSet::new(match (name.trim_start_matches("NOT_"), context.has(ASCII)) {
        ("WORD", false) => unicode::WORD,
        ("SPACE", false) => unicode::SPACE,
        ("DIGIT", false) => unicode::DIGIT,
        ("WORD", true) => &[(48, 57), (65, 90), (95, 95), (97, 122)],
        ("SPACE", true) => &[(9, 13), (32, 32)],
        ("DIGIT", true) => &[(48, 57)],
        _ => return Err(unsupported(&format!("the class {}", name.to_ascii_lowercase()))),
    });
    Ok(if name.starts_with("NOT_") { set.complement() } else { set })
}

fn single_char(c: u32) -> CharSet {
    CharSet::new(&[(c, c)])
}

fn anything() -> CharSet {
    CharSet::new(&[(0, MAX_CODE_POINT)])
}

fn not_newline() -> CharSet {
    single_char('\n'.into()).complement()
}

fn name(constant: &Node<'_>) -> PyResult<String> {
    constant.getattr("name")?.extract()
}

fn may_be_empty(nodes: &Node<'_>) -> PyResult<bool> {
    Ok(least_width(nodes)? == 0)
}

fn least_width(nodes: &Node<'_>) -> PyResult<u128> {
    callbacks::guarded(|| nodes.call_method0("getwidth"))?.get_item(0)?.extract()
}

fn unsupported(feature: &str) -> PyErr {
    PyNotImplementedError::new_err(feature.to_owned())
}

fn too_large() -> PyErr {
    unsupported("more than 4,096 steps")
}
