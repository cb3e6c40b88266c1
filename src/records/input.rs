//! Turns blocks of bytes into checked text, in which every line ends with a line feed.

use std::mem;
use std::sync::OnceLock;

use memchr::{memchr_iter, memchr2, memrchr};

use super::{Batch, Parser, bad_record};
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::{self, Grow, MakeRoom};
use crate::text::batch::MAX_TEXT;

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The most room that a batch gets in advance, to save it from growing.
const MAX_RESERVED: usize = 4 << 20;

/// What a carriage return does, unless it is part of `\r\n` or of the doubled `\r\r\n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnds {
    /// It ends a line, but records must all end alike: else it may as well be text.
    Uniform,
    Any,
    /// Only line feeds end lines. A carriage return is text, unless it begins a line.
    LineFeed,
}

/// The text that has been read and not yet parsed.
pub struct Input {
    text: String,
    /// How much of `text` has been parsed.
    start: usize,
    /// The number of the line at `start`, from 1.
    line: usize,
    /// The last bytes, whose meaning depends on the next: carriage returns, or part of a character.
    undecided: Vec<u8>,
    line_ends: LineEnds,
    lines_to_skip: usize,
    is_at_line_start: bool,
    is_ended: bool,
    /// The offsets in `text` of the line feeds that stand for a lone carriage return.
    returns: Vec<usize>,
    /// Whether the last line feed was added.
    is_completed: bool,
    /// Whether the first record ended with a lone carriage return.
    first_end: OnceLock<bool>,
}

impl Input {
    pub fn new(line_ends: LineEnds, lines_to_skip: usize) -> Self {
        Self {
            text: String::new(),
            start: 0,
            line: 1,
            undecided: Vec::new(),
            line_ends,
            lines_to_skip,
            is_at_line_start: true,
            is_ended: false,
            returns: Vec::new(),
            is_completed: false,
            first_end: OnceLock::new(),
        }
    }

    /// Adds the next block, or with `None` ends the input. Its last line may have no line end.
    pub fn push(&mut self, block: Option<&[u8]>) -> Result<()> {
        let parsed = mem::take(&mut self.start);
        self.text.drain(..parsed);
        self.returns.retain_mut(|at| at.checked_sub(parsed).map(|moved| *at = moved).is_some());
        if self.text.len() > MAX_TEXT {
            return Err(bad_record(format!(
                "the record at line {} is longer than 2 GiB, the limit of a document; it may have \
                 an unclosed quote, or be of another --input-format",
                self.line
            )));
        }
        self.is_ended = block.is_none();
        let (mut bytes, mut joined) = (block.unwrap_or_default(), mem::take(&mut self.undecided));
        if !joined.is_empty() {
            joined.try_append(bytes)?;
            bytes = &joined;
        }
        let (mut text, is_bad) = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => (text, false),
            Err(error) => (
                simdutf8::basic::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default(),
                self.is_ended || error.error_len().is_some(),
            ),
        };
        if !(self.is_ended || is_bad) {
            text = text.strip_suffix("\r\r").or_else(|| text.strip_suffix('\r')).unwrap_or(text);
        }
        let appended = self.text.len();
        self.append(text)?;
        if is_bad {
            return Err(bad_record(format!(
                "line {} cannot be decoded; if it is text, give its --encoding, such as cp1252, \
                 latin-1 or utf-16",
                self.line_at(self.text.len())
            )));
        }
        self.undecided.try_append(&bytes[text.len()..])?;
        self.skip_lines(appended);
        Ok(())
    }

    /// Ends the last line, if the input has not. For those who read it by lines.
    pub fn end_last_line(&mut self) -> Result<()> {
        if self.is_ended && !self.text().is_empty() && !self.text.ends_with('\n') {
            memory::push_last(&mut self.text, '\n')?;
            self.is_completed = true;
        }
        Ok(())
    }

    pub fn text(&self) -> &str {
        &self.text[self.start..self.end()]
    }

    /// The first lines of the text, or as much of them as has come.
    pub fn head(&self, lines: usize) -> &str {
        let text = self.text();
        memchr_iter(b'\n', text.as_bytes()).nth(lines.max(1) - 1).map_or(text, |end| &text[..=end])
    }

    /// The text as far as its last line end.
    pub fn whole_lines(&self) -> &str {
        let text = self.text();
        &text[..memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1)]
    }

    pub fn is_ended(&self) -> bool {
        self.is_ended
    }

    /// Moves the whole records into the batch.
    pub fn parse(&mut self, parser: &mut dyn Parser, batch: &mut Batch) -> Result<()> {
        self.end_last_line()?;
        batch.texts.reserve(self.text().len().min(MAX_RESERVED))?;
        let len = parser.parse(self, batch)?;
        self.line = self.line_at(len);
        self.start += len;
        Ok(())
    }

    /// The number of the line at this offset in [`Self::text`]. It takes a pass over the text.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line + memchr_iter(b'\n', &self.text.as_bytes()[self.start..][..offset]).count()
    }

    /// Refuses the line end at this offset, which ends a record, if it is not like the first.
    #[inline]
    pub(super) fn check_record_end(&self, offset: usize) -> Result<()> {
        let is_return = self.returns.binary_search(&(self.start + offset)).is_ok();
        if *self.first_end.get_or_init(|| is_return) == is_return
            || self.line_ends != LineEnds::Uniform
            || self.is_completed && self.start + offset + 1 == self.text.len()
        {
            return Ok(());
        }
        let problem = "does not end as the lines before it do; pass --line-ends any if a lone \
            carriage return ends a record, or --line-ends lf if only a line feed does";
        Err(self.error_at(offset, problem))
    }

    pub(super) fn error_at(&self, offset: usize, problem: &str) -> Error {
        bad_record(format!("line {} {problem}", self.line_at(offset)))
    }

    /// A line that is to be skipped is hidden until its end has come.
    fn end(&self) -> usize {
        if self.lines_to_skip > 0 { self.start } else { self.text.len() }
    }

    /// Files that were joined by `cat` have a byte order mark at the start of a later line.
    fn append(&mut self, mut text: &str) -> Result<()> {
        self.text.make_room(text.len())?;
        while let Some(at) = memchr2(b'\r', BYTE_ORDER_MARK.as_bytes()[0], text.as_bytes()) {
            self.copy(&text[..at]);
            text = &text[at..];
            let len = if text.starts_with('\r') { 1 } else { BYTE_ORDER_MARK.len() };
            let (character, rest) = text.split_at(len);
            match (character, self.line_ends) {
                ("\r", _) if rest.starts_with('\n') || rest.starts_with("\r\n") => {}
                ("\r", LineEnds::Uniform | LineEnds::Any) => {
                    self.returns.try_push(self.text.len())?;
                    self.copy("\n");
                }
                ("\r" | BYTE_ORDER_MARK, _) if self.is_at_line_start => {}
                _ => self.copy(character),
            }
            text = rest;
        }
        self.copy(text);
        Ok(())
    }

    #[inline]
    fn copy(&mut self, text: &str) {
        self.text.push_str(text);
        self.is_at_line_start = text.bytes().last().map_or(self.is_at_line_start, |b| b == b'\n');
    }

    /// The text before `from` has no line end, if any line is still to be skipped.
    fn skip_lines(&mut self, from: usize) {
        for at in memchr_iter(b'\n', &self.text.as_bytes()[from..]).take(self.lines_to_skip) {
            self.start = from + at + 1;
            self.line += 1;
            self.lines_to_skip -= 1;
        }
    }
}
