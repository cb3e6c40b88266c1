//! Script-aware word segmentation, with bigrams for Chinese, Japanese, Thai and the like.
//!
//! A unit is a word character with the marks that follow it, and a run of units is a word. Units of
//! scripts that are written without spaces form runs of their own, which give overlapping bigrams,
//! and optionally Han unigrams too.

use super::charset::CharSet;
use super::ngrams::is_ascii;
use super::normalize::Blanking;
use super::pattern::Runs;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::text::batch::{Batch, Emitter, Pending, Sink, Span};
use crate::text::unicode::{self, MARK, WORD};
use crate::text::utf8;

/// Thai and Lao, Myanmar, Khmer, and then kana and Han.
const UNSPACED: &[(u32, u32)] = &[
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x2_0000, 0x3_FFFF),
];

const HAN: &[(u32, u32)] =
    &[(0x3005, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x2_0000, 0x3_FFFF)];

/// Joiners and variation selectors, which change only how a word looks.
const SKIPPED: &[(u32, u32)] = &[(0x200C, 0x200D), (0xFE00, 0xFE0F)];

const SPACED: u8 = 0;
const NO_SPACES: u8 = 1;
const A_MARK: u8 = 2;

/// The kind of each word character or mark in the basic plane.
static KINDS: [u8; 0x1_0000] = {
    const fn paint(kinds: &mut [u8], mut ranges: &[(u32, u32)], kind: u8) {
        while let [(first, last), rest @ ..] = ranges {
            let mut c = *first as usize;
            while c <= *last as usize && c < kinds.len() {
                kinds[c] = kind;
                c += 1;
            }
            ranges = rest;
        }
    }
    let mut kinds = [SPACED; _];
    paint(&mut kinds, UNSPACED, NO_SPACES);
    paint(&mut kinds, MARK, A_MARK);
    kinds
};

/// The options of the segmenter.
#[derive(Clone, Copy)]
pub struct Segmenter {
    /// Whether each Han character is also a token by itself.
    pub has_unigrams: bool,
    /// Whether one character is a word in scripts that have spaces.
    pub has_single_letters: bool,
}

/// The runs of word characters and marks, which [`segment`] cuts further.
pub fn runs(segmenter: Segmenter) -> (Runs, Blanking) {
    let class = CharSet::new(&[WORD, MARK].concat());
    let (runs, blanking) = Runs::new(&class, 1..=usize::MAX, &class).expect("a space is blank");
    let runs = if segmenter.has_single_letters { runs } else { runs.without_ascii_singles() };
    (runs, Blanking { skip: SKIPPED, ..blanking })
}

/// Splits runs of word characters where the script changes, and into bigrams where it has no
/// spaces.
pub fn segment(
    runs: Batch<'_>,
    segmenter: Segmenter,
    pending: &mut Pending,
    sink: Sink<'_>,
    job: &Job<'_>,
) -> Result<()> {
    let (Some(first), Some(last)) = (runs.spans.first(), runs.spans.last()) else {
        return sink(runs);
    };
    if runs.text[first.start as usize..last.end as usize].is_ascii() {
        return sink(runs);
    }
    let mut out = Emitter::new(runs.text, pending, sink, job);
    for (spans, ended) in runs.documents() {
        for &run in &runs.spans[spans] {
            if is_ascii(runs.text, run) { out.push(run) } else { cut(run, segmenter, &mut out) }?;
        }
        if ended {
            out.end_document()?;
        }
    }
    out.flush()
}

fn cut(run: Span, segmenter: Segmenter, out: &mut Emitter<'_, '_>) -> Result<()> {
    // Where the current token starts, where its last unit does, and their kind.
    let (mut start, mut last_unit, mut current) = (0, 0, A_MARK);
    let mut next = run.start as usize;
    while next < run.end as usize {
        let (at, c);
        (at, (c, next)) = (next, utf8::decode(out.text(), next));
        match kind(c) {
            A_MARK => continue,
            SPACED if current == SPACED => {}
            NO_SPACES if current == NO_SPACES => {
                if start < last_unit {
                    push([start, last_unit, at], segmenter.has_unigrams, false, out)?;
                }
                start = last_unit;
            }
            kind => {
                if current != A_MARK {
                    push_last([start, last_unit, at], current, segmenter, out)?;
                }
                (start, current) = (at, kind);
            }
        }
        last_unit = at;
    }
    if current == A_MARK {
        return Ok(());
    }
    push_last([start, last_unit, next], current, segmenter, out)
}

/// Pushes the token that ends a run of units of one kind.
#[inline]
fn push_last(
    token @ [start, _, end]: [usize; 3],
    kind: u8,
    segmenter: Segmenter,
    out: &mut Emitter<'_, '_>,
) -> Result<()> {
    match kind {
        NO_SPACES => push(token, segmenter.has_unigrams, true, out),
        _ if !segmenter.has_single_letters && utf8::decode(out.text(), start).1 == end => Ok(()),
        _ => out.push(Span::new(start..end)),
    }
}

/// With `has_unigrams`, a pair comes after its first unit and, if it is the last, before its
/// second.
#[inline]
fn push(
    [start, last_unit, end]: [usize; 3],
    has_unigrams: bool,
    is_last: bool,
    out: &mut Emitter<'_, '_>,
) -> Result<()> {
    let text = out.text();
    let is_alone_too = |at| has_unigrams && start < last_unit && is_han(utf8::decode(text, at).0);
    if is_alone_too(start) {
        out.push(Span::new(start..last_unit))?;
    }
    out.push(Span::new(start..end))?;
    if is_last && is_alone_too(last_unit) { out.push(Span::new(last_unit..end)) } else { Ok(()) }
}

#[inline]
pub fn is_han(c: u32) -> bool {
    unicode::in_ranges(HAN, c)
}

/// Whether the segmenter can take it as part of a word.
pub fn is_in_words(c: u32) -> bool {
    [WORD, MARK, SKIPPED].iter().any(|ranges| unicode::in_ranges(ranges, c))
}

#[inline]
fn kind(c: u32) -> u8 {
    match KINDS.get(c as usize) {
        Some(&kind) => kind,
        None if unicode::in_ranges(MARK, c) => A_MARK,
        None if unicode::in_ranges(UNSPACED, c) => NO_SPACES,
        None => SPACED,
    }
}
