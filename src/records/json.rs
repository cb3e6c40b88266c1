//! JSON objects: one on each line, or all in one array.
//!
//! An ordinary record is read here, at the keys where the record before had its cells. Any other
//! goes to the caller's reader, which knows how keys are matched and how to word an error.

use std::fmt;

use memchr::memchr2;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::columns::is_alike;
use super::{Batch, Blank, Input, Parser, is_blank, lines};
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::Grow;

/// What the caller makes of a record.
#[derive(Default)]
pub struct Record {
    /// The cells of text as they are, and then the others as JSON.
    pub cells: Vec<Vec<u8>>,
    /// The keys that lead to each cell. There are none if a null stood in the way.
    pub paths: Vec<Vec<String>>,
}

/// Where the text that is still to be parsed begins.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    BetweenLines,
    BeforeArray,
    FirstItem,
    LaterItem,
    AfterArray,
}

pub struct Json<R> {
    read_slowly: R,
    place: Place,
    /// How many cells are of text.
    texts: usize,
    record: Record,
    is_found: Vec<bool>,
}

impl<R: FnMut(&str) -> Result<Record>> Json<R> {
    pub fn new(is_array: bool, texts: usize, read_slowly: R) -> Self {
        let place = if is_array { Place::BeforeArray } else { Place::BetweenLines };
        Self { read_slowly, place, texts, record: Record::default(), is_found: Vec::new() }
    }

    fn push(&mut self, input: &Input, start: usize, object: &str, batch: &mut Batch) -> Result<()> {
        if !self.read_quickly(object) {
            self.record = (self.read_slowly)(object).map_err(|error| match error {
                Error::BadRecord(problem) => input.error_at(start, &problem),
                other => other,
            })?;
        }
        let cells = self.record.cells.iter().map(Vec::as_slice);
        if cells.clone().take(self.texts).all(is_blank)
            && serde_json::Deserializer::from_str(object).deserialize_map(AllBlank).is_ok()
        {
            return batch.push_blank(Blank::Null, cells.clone().next().unwrap_or_default());
        }
        batch.push(cells.clone().take(self.texts), cells.skip(self.texts))
    }

    /// Returns whether the record was valid, and had every cell.
    fn read_quickly(&mut self, object: &str) -> bool {
        let Record { cells, paths } = &mut self.record;
        self.is_found.clear();
        self.is_found.resize(cells.len(), false);
        let (mut parser, texts) = (serde_json::Deserializer::from_str(object), self.texts);
        let wanted = Object { paths, at: &[], texts, cells, is_found: &mut self.is_found };
        wanted.deserialize(&mut parser).and_then(|()| parser.end()).is_ok()
            && !self.is_found.contains(&false)
            && !cells.is_empty()
    }

    fn parse_array(&mut self, input: &Input, batch: &mut Batch) -> Result<usize> {
        let (text, mut start) = (input.text(), 0);
        loop {
            let rest = text[start..].trim_ascii_start();
            start = text.len() - rest.len();
            let (len, place) = match (self.place, rest.bytes().next()) {
                (Place::AfterArray, None) => return Ok(start),
                (Place::AfterArray, _) => {
                    return Err(input.error_at(start, "goes on after the end of the JSON array"));
                }
                (Place::BeforeArray, Some(b'[')) => (1, Place::FirstItem),
                (Place::FirstItem, Some(b']')) => (1, Place::AfterArray),
                _ => match item_end(rest.as_bytes()) {
                    Some(end) => {
                        self.push(input, start, &rest[..end], batch)?;
                        let is_last = rest.as_bytes()[end] == b']';
                        (end + 1, if is_last { Place::AfterArray } else { Place::LaterItem })
                    }
                    None if input.is_ended() => {
                        return Err(input.error_at(start, "is in a JSON array that never ends"));
                    }
                    None => return Ok(start),
                },
            };
            start += len;
            self.place = place;
        }
    }
}

impl<R: FnMut(&str) -> Result<Record>> Parser for Json<R> {
    fn parse(&mut self, input: &Input, batch: &mut Batch) -> Result<usize> {
        if self.place != Place::BetweenLines {
            return self.parse_array(input, batch);
        }
        lines::for_each(input, |start, line| {
            if is_blank(line.as_bytes()) {
                batch.push_blank(Blank::Spacing, &[])
            } else {
                self.push(input, start, line, batch)
            }
        })
    }
}

/// The offset of the comma or bracket that ends an item of an array.
fn item_end(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match text.get(at)? {
            b',' | b']' if depth == 0 => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => loop {
                at += 1 + memchr2(b'"', b'\\', text.get(at + 1..)?)?;
                if text[at] == b'"' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
        at += 1;
    }
}

/// Copies the wanted cells out of the object to which the keys `at` lead.
struct Object<'a> {
    paths: &'a [Vec<String>],
    at: &'a [String],
    texts: usize,
    cells: &'a mut [Vec<u8>],
    is_found: &'a mut [bool],
}

impl<'de> DeserializeSeed<'de> for Object<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<(), D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> std::result::Result<(), M::Error> {
        let Self { paths, at, texts, cells, is_found } = self;
        let column_of = |key: &str| {
            let leads = |path: &Vec<String>| path.get(at.len()).is_some_and(|next| next == key);
            paths.iter().position(|path| leads(path) && path.starts_with(at))
        };
        // Another spelling of a key, or a dotted name, may come before the one that is remembered.
        let is_rival = |key: &str| {
            let mut rests = paths.iter().filter_map(|path| path.strip_prefix(at)?.split_first());
            rests.any(|(next, more)| is_alike(next, key) || !more.is_empty() && key.contains('.'))
        };
        let read_key = |key: &str| match column_of(key) {
            None if is_rival(key) => Err(de::Error::custom("a key has a rival")),
            found => Ok(found),
        };
        while let Some(column) = map.next_key_seed(WithText(read_key))? {
            let Some(column) = column? else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            if paths[column].len() > at.len() + 1 {
                let at = &paths[column][..=at.len()];
                map.next_value_seed(Object { paths, at, texts, cells, is_found })?;
                continue;
            }
            let mut copy = |text: &str| {
                cells[column].clear();
                cells[column].try_append(text.as_bytes()).is_ok()
            };
            is_found[column] = if column < texts {
                map.next_value_seed(WithText(copy))?
            } else {
                let value = map.next_value::<&RawValue>()?.get();
                !value.starts_with(['[', '{']) && copy(value)
            };
        }
        Ok(())
    }
}

/// Fails at the first value of an object that is neither null nor blank text.
struct AllBlank;

impl<'de> Visitor<'de> for AllBlank {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a blank object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> std::result::Result<(), M::Error> {
        while map.next_key::<IgnoredAny>()?.is_some() {
            if !map.next_value_seed(WithText(|text: &str| is_blank(text.as_bytes())))? {
                return Err(de::Error::custom("it has text"));
            }
        }
        Ok(())
    }
}

/// Calls a function with a string, or with an empty one for a null.
struct WithText<F>(F);

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for WithText<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> std::result::Result<T, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for WithText<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<T, E> {
        Ok(self.0(text))
    }

    fn visit_unit<E: de::Error>(self) -> std::result::Result<T, E> {
        Ok(self.0(""))
    }
}
