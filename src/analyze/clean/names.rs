//! The steps that only `match` and `dedupe` use: they find the numbers and the terms of a name.
//!
//! `_matching/names.py` has prepared the text. It is in lower case, a point or a slash is always
//! inside a number, and whatever is no letter, digit, hyphen, apostrophe or space is a sign.

use std::ops::Range;

use crate::analyze::normalize::Group;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::text::batch::Text;
use crate::text::unicode::{DIGIT, MARK, WORD, in_ranges};
use crate::text::utf8;

/// These begin the terms that are not n-grams. No name has them.
const WORD_TAG: &[u8] = b":";
const NUMBER_TAG: &[u8] = b";";
/// Stands before and after a word in its n-grams.
const EDGE: &[u8] = b"_";

const ROMAN_TENS: [&str; 9] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx"];
const ROMAN_UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

#[derive(Clone, Copy)]
pub enum NameStep {
    /// Spells the letters of every script in ASCII.
    Transliterate,
    /// Leaves only the numbers and signs, each in one spelling and followed by a space.
    Numbers,
    /// Writes terms, each followed by a space: the words, their 2-grams and 3-grams, and so many
    /// distinct terms for each number and sign.
    Terms { per_number: usize },
}

impl NameStep {
    /// Appends the input's documents, rewritten, to the output.
    pub fn apply(self, input: &Group, output: &mut Group, job: &Job<'_>) -> Result<()> {
        output.is_ascii = input.is_ascii;
        for document in input.spans() {
            let (text, out) = (&input.text.padded()[document.range()], &mut output.text);
            match self {
                Self::Transliterate => transliterate(text, out, job)?,
                Self::Numbers => write_numbers(text, 0, out, job)?,
                Self::Terms { per_number } => {
                    write_words(text, out, job)?;
                    (1..=per_number).try_for_each(|tags| write_numbers(text, tags, out, job))?;
                }
            }
            output.end_document()?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    /// Or the point or slash between two digits.
    Digit,
    Sign,
    Separator,
}

impl Kind {
    #[inline]
    fn of(c: u32) -> Self {
        match u8::try_from(c) {
            Ok(b'a'..=b'z') => Self::Letter,
            Ok(b'0'..=b'9' | b'.' | b'/') => Self::Digit,
            Ok(b' ' | b'-' | b'\'') => Self::Separator,
            _ if in_ranges(DIGIT, c) => Self::Digit,
            _ if in_ranges(WORD, c) || in_ranges(MARK, c) => Self::Letter,
            _ => Self::Sign,
        }
    }
}

/// Calls `visit` with each code point and its bytes.
fn for_each_character(
    text: &[u8],
    job: &Job<'_>,
    mut visit: impl FnMut(u32, Range<usize>) -> Result<()>,
) -> Result<()> {
    let (mut at, mut poller) = (0, job.poller());
    while at < text.len() {
        poller.advance_to(at)?;
        let (c, end) = utf8::decode(text, at);
        visit(c, at..end)?;
        at = end;
    }
    Ok(())
}

fn transliterate(text: &[u8], out: &mut Text, job: &Job<'_>) -> Result<()> {
    for_each_character(text, job, |c, bytes| {
        match char::from_u32(c).filter(|_| Kind::of(c) == Kind::Letter) {
            Some(letter) => out.append(any_ascii::any_ascii_char(letter).as_bytes()),
            None => out.append(&text[bytes]),
        }
    })
}

fn write_words(text: &[u8], out: &mut Text, job: &Job<'_>) -> Result<()> {
    let (mut done, mut poller) = (0, job.poller());
    for word in text.split(|&byte| byte == b' ').filter(|word| !word.is_empty()) {
        write(&[WORD_TAG, word, b" "], out)?;
        let (mut last, mut last_two) = (Gram::of(EDGE), None::<Gram>);
        for character in word.chunk_by(|_, &next| !utf8::is_lead(next)).chain([EDGE]) {
            done += character.len();
            poller.advance_to(done)?;
            let character = Gram::of(character);
            last_two.map_or(Ok(()), |gram| gram.then(character).write(out))?;
            last_two.insert(last.then(character)).write(out)?;
            last = character;
        }
    }
    Ok(())
}

/// The bytes of up to three characters, held in a number so that they are copied without a call.
#[derive(Clone, Copy)]
struct Gram {
    bytes: u128,
    len: usize,
}

impl Gram {
    fn of(character: &[u8]) -> Self {
        let bytes = character.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte));
        Self { bytes, len: character.len() }
    }

    fn then(self, next: Self) -> Self {
        Self { bytes: self.bytes | next.bytes << (8 * self.len), len: self.len + next.len }
    }

    #[inline]
    fn write(self, out: &mut Text) -> Result<()> {
        let room = out.room(self.len + 1)?;
        room[..16].copy_from_slice(&self.bytes.to_le_bytes());
        room[self.len] = b' ';
        out.advance(self.len + 1);
        Ok(())
    }
}

/// Each number and sign begins with so many tags.
fn write_numbers(text: &[u8], tags: usize, out: &mut Text, job: &Job<'_>) -> Result<()> {
    let begin = |out: &mut Text| (0..tags).try_for_each(|_| out.append(NUMBER_TAG));
    // The run of one kind that is being read, and the one before it. Each has a kind and a start.
    let (mut before, mut run) = ((Kind::Separator, 0), (Kind::Separator, 0));
    let mut end_run = |next: Kind, end: usize| {
        if next == run.0 {
            return Ok(());
        }
        let (previous, (kind, start)) = (before, run);
        (before, run) = (run, (next, end));
        let (piece, is_whole) =
            (&text[start..end], previous.0 != Kind::Digit && next != Kind::Digit);
        match kind {
            Kind::Digit => begin(out).and_then(|()| write_arabic(piece, out, job)),
            Kind::Letter if is_whole && is_roman(piece) => {
                begin(out).and_then(|()| write_roman(piece, out))
            }
            Kind::Sign => {
                // As in A+ or C#, it is part of its word.
                let is_suffix = previous.0 == Kind::Letter
                    && ["+", "#", "−"].iter().any(|sign| piece.starts_with(sign.as_bytes()));
                let sign = if is_suffix { &text[previous.1..end] } else { piece };
                begin(out).and_then(|()| write(&[sign, b" "], out))
            }
            _ => Ok(()),
        }
    };
    for_each_character(text, job, |c, bytes| end_run(Kind::of(c), bytes.start))?;
    end_run(Kind::Separator, text.len())
}

/// In ASCII digits, and without leading zeros.
fn write_arabic(number: &[u8], out: &mut Text, job: &Job<'_>) -> Result<()> {
    let mut is_leading = true;
    for_each_character(number, job, |c, _| {
        // Each script's digits are in order, from zero.
        let digits = DIGIT.iter().find(|&&(first, last)| (first..=last).contains(&c));
        let byte = digits.map_or(c as u8, |(zero, _)| b'0' + ((c - zero) % 10) as u8);
        is_leading &= byte == b'0';
        if is_leading { Ok(()) } else { out.append(&[byte]) }
    })?;
    out.append(if is_leading { b"0 " } else { b" " })
}

/// Any word of I, V and X is, and a numeral that has an L and more.
fn is_roman(word: &[u8]) -> bool {
    let is_of = |letters: &[u8]| word.iter().all(|letter| letters.contains(letter));
    is_of(b"ivx") || word.len() > 1 && is_of(b"ivxl") && roman_value(word).is_some()
}

fn roman_value(numeral: &[u8]) -> Option<usize> {
    ROMAN_TENS.iter().enumerate().find_map(|(tens, start)| {
        let rest = numeral.strip_prefix(start.as_bytes())?;
        Some(10 * tens + ROMAN_UNITS.iter().position(|units| units.as_bytes() == rest)?)
    })
}

/// As its value, if it has one.
fn write_roman(numeral: &[u8], out: &mut Text) -> Result<()> {
    match roman_value(numeral) {
        Some(value) => out.append(format!("{value} ").as_bytes()),
        None => write(&[numeral, b" "], out),
    }
}

#[inline]
fn write(pieces: &[&[u8]], out: &mut Text) -> Result<()> {
    pieces.iter().try_for_each(|piece| out.append(piece))
}
