//! Finds the columns that the user has named, in any format.

use caseless::default_caseless_match_str;

use super::bad_record;
use crate::runtime::error::Result;

const MOST_LISTED: usize = 12;
const LONGEST_NAME: usize = 40;

#[derive(Clone)]
pub struct Column {
    /// The flag that names it, for messages.
    pub flag: String,
    pub name: String,
    /// Whether it is part of the document, and not an id or a key.
    pub is_text: bool,
}

impl Column {
    /// Its places: by its exact name, else without regard to case and spaces. Only a column of
    /// text may be repeated.
    pub fn find(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let places = |is_same: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&at| is_same(names[at].as_ref(), &self.name)).collect()
        };
        let exact = places(|name, wanted| name == wanted);
        let found = if exact.is_empty() { places(is_alike) } else { exact };
        let spellings: Vec<_> = found.iter().map(|&at| names[at].as_ref()).collect();
        if spellings.windows(2).any(|pair| pair[0] != pair[1] || !self.is_text) {
            let Self { flag, name, .. } = self;
            return Err(bad_record(format!(
                "{flag} {name} could be any of {}",
                listed(&spellings)
            )));
        }
        Ok(found)
    }

    /// As [`Self::find`], but it must be there.
    pub fn places_among(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let (Self { flag, name, .. }, found) = (self, self.find(names)?);
        if found.is_empty() {
            return Err(bad_record(format!("no column '{name}'; {flag} can be {}", listed(names))));
        }
        Ok(found)
    }
}

/// Whether two names differ only in case, and in the spaces round them.
pub fn is_alike(one: &str, other: &str) -> bool {
    default_caseless_match_str(one.trim(), other.trim())
}

/// The first names, quoted and cut short, for a message.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let quoted = |name: &str| match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("'{}...'", &name[..end]),
        None => format!("'{name}'"),
    };
    let first: Vec<_> = names.iter().take(MOST_LISTED).map(|name| quoted(name.as_ref())).collect();
    first.join(", ") + if names.len() > MOST_LISTED { ", ..." } else { "" }
}
