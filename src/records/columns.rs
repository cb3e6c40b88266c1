//! Finds the columns that the user has named, in any format.

use caseless::default_caseless_match_str;

use super::bad_record;
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

const MOST_LISTED: usize = 12;
const LONGEST_LISTED: usize = 40;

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
    pub fn find<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Result<Vec<usize>> {
        let Self { flag, name: wanted, is_text } = self;
        let is_exact = names.clone().any(|name| name == wanted);
        let matches = |name: &str| if is_exact { name == wanted } else { is_alike(name, wanted) };
        let spellings = names.clone().filter(|name| matches(name));
        if spellings.clone().zip(spellings.clone().skip(1)).any(|(a, b)| a != b || !is_text) {
            return Err(bad_record(format!(
                "{flag} {wanted} could be any of {}",
                listed(spellings)
            )));
        }
        let mut places = Vec::new();
        for (at, _) in names.enumerate().filter(|(_, name)| matches(name)) {
            places.try_push(at)?;
        }
        Ok(places)
    }

    /// As [`Self::find`], but it must be there.
    pub fn places_among<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<Vec<usize>> {
        let (Self { flag, name, .. }, found) = (self, self.find(names.clone())?);
        if found.is_empty() {
            return Err(bad_record(format!("no column '{name}'; {flag} can be {}", listed(names))));
        }
        Ok(found)
    }

    /// Its number, if it is named by one.
    pub fn number(&self) -> Option<usize> {
        self.name.parse().ok().filter(|_| !self.name.starts_with('+'))
    }
}

/// Whether two names differ only in case, and in the spaces round them.
pub fn is_alike(one: &str, other: &str) -> bool {
    let (one, other) = (one.trim(), other.trim());
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(other);
    }
    default_caseless_match_str(one, other)
}

/// The first names, quoted and cut short, for a message.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let quoted = |name: &str| match name.char_indices().nth(LONGEST_LISTED) {
        Some((end, _)) => format!("'{}...'", &name[..end]),
        None => format!("'{name}'"),
    };
    let first: Vec<_> = names.by_ref().take(MOST_LISTED).map(quoted).collect();
    first.join(", ") + if names.next().is_some() { ", ..." } else { "" }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(2000))]

        #[test]
        fn names_are_alike_as_case_folding_has_them(
            one in "[ kKsS@`ßé\u{212a}]{0,2}", other in "[ kKsS@`ßÉ\u{212a}]{0,2}",
        ) {
            assert_eq!(is_alike(&one, &other), default_caseless_match_str(one.trim(), other.trim()));
        }
    }
}
