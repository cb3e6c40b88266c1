//! Cuts a row of CSV into cells.
//!
//! The `csv-core` crate is the twin of this, for what both can read. It cannot do the job itself: it
//! lets a stray or unclosed quote pass, and knows neither an escape outside quotes, spaces before a
//! quote, nor a delimiter beyond ASCII.

use memchr::memchr3;

use super::Texts;
use crate::runtime::error::Result;

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub delimiter: char,
    pub quote: Option<char>,
    /// It escapes the other two, a line feed and itself. Before anything else it is text.
    pub escape: Option<char>,
    /// Whether a space after a delimiter is part of that. Spaces before a quote always are.
    pub is_padded: bool,
}

/// How a row ends.
#[derive(Debug, PartialEq, Eq)]
pub enum RowEnd<'a> {
    /// With a line feed, and this text after it.
    Before(&'a str),
    /// The text ends first, within quotes or after an escape.
    Open,
    /// A quoted cell goes on after its closing quote.
    StrayQuote,
}

impl Dialect {
    pub const USUAL: Self =
        Self { delimiter: ',', quote: Some('"'), escape: None, is_padded: false };

    /// Whether the character is the quote or the escape.
    pub fn is_special(&self, character: char) -> bool {
        [self.quote, self.escape].contains(&Some(character))
    }

    /// Replaces `cells` by those of the first row of `text`, which must end with a line feed.
    pub fn split<'a>(&self, mut text: &'a str, cells: &mut Texts) -> Result<RowEnd<'a>> {
        cells.clear();
        loop {
            let Some(rest) = self.cell(text, cells)? else { return Ok(RowEnd::Open) };
            cells.end_cell()?;
            let mut characters = rest.chars();
            match characters.next() {
                Some('\n') => return Ok(RowEnd::Before(characters.as_str())),
                Some(c) if c == self.delimiter => text = characters.as_str(),
                _ => return Ok(RowEnd::StrayQuote),
            }
            if self.is_padded {
                text = text.strip_prefix(' ').unwrap_or(text);
            }
        }
    }

    /// Appends the cell with which the text begins, and returns what follows it.
    #[inline]
    fn cell<'a>(&self, text: &'a str, cells: &mut Texts) -> Result<Option<&'a str>> {
        let spaces = text.bytes().take_while(|&b| b == b' ' && self.delimiter != ' ').count();
        let mut characters = text[spaces..].chars();
        let Some(quote) = characters.next().filter(|&first| Some(first) == self.quote) else {
            let ends = [self.delimiter, '\n'];
            // So MySQL and Hive write a null.
            if self.escape == Some('\\')
                && let Some(rest) = text.strip_prefix(r"\N").filter(|rest| rest.starts_with(ends))
            {
                return Ok(Some(rest));
            }
            return self.copy_until(ends, text, cells);
        };
        loop {
            let Some(rest) = self.copy_until([quote; 2], characters.as_str(), cells)? else {
                return Ok(None);
            };
            let (mark, rest) = rest.split_at(quote.len_utf8());
            characters = rest.chars();
            if characters.next() != Some(quote) {
                return Ok(Some(rest));
            }
            cells.append(mark.as_bytes())?;
        }
    }

    /// Appends the text before the first of `stops` that is not escaped, and returns the rest.
    #[inline]
    fn copy_until<'a>(
        &self,
        stops: [char; 2],
        mut text: &'a str,
        cells: &mut Texts,
    ) -> Result<Option<&'a str>> {
        let lead = |c: char| c.encode_utf8(&mut [0; 4]).as_bytes()[0];
        let [a, b, c] = [stops[0], stops[1], self.escape.unwrap_or(stops[0])].map(lead);
        // No stop comes before this offset.
        let mut from = 0;
        while let Some(at) = memchr3(a, b, c, &text.as_bytes()[from..]) {
            let (before, rest) = text.split_at(from + at);
            let mut characters = rest.chars();
            let found = characters.next().unwrap_or_default();
            if stops.contains(&found) {
                return cells.append(before.as_bytes()).map(|()| Some(rest));
            }
            let after = characters.as_str();
            match characters.next().filter(|&next| self.is_escape(found, next)) {
                Some(escaped) => {
                    cells.append(before.as_bytes())?;
                    (text, from) = (after, escaped.len_utf8());
                }
                None => from = before.len() + found.len_utf8(),
            }
        }
        Ok(None)
    }

    fn is_escape(&self, first: char, second: char) -> bool {
        Some(first) == self.escape
            && [Some(self.delimiter), self.quote, self.escape, Some('\n')].contains(&Some(second))
    }
}
