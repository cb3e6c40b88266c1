//! Unicode's normal forms, by their definitions. This is the plain twin of `clusters`.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use super::corrections::{plain_letters, separate_signs};
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::text::unicode::in_ranges;

/// The Unicode version of the two crates that `Cargo.toml` pins.
pub const VERSION: &str = "16.0.0";

/// Unicode's `Default_Ignorable_Code_Point`.
const INVISIBLE: &[(u32, u32)] = &[
    (0x00AD, 0x00AD),
    (0x034F, 0x034F),
    (0x061C, 0x061C),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x200B, 0x200F),
    (0x202A, 0x202E),
    (0x2060, 0x206F),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFEFF, 0xFEFF),
    (0xFFA0, 0xFFA0),
    (0xFFF0, 0xFFF8),
    (0x1_BCA0, 0x1_BCA3),
    (0x1_D173, 0x1_D17A),
    (0xE_0000, 0xE_0FFF),
];

/// The letters of Latin, Greek and Cyrillic, with the unassigned code points among them.
const EUROPEAN: &[(u32, u32)] = &[
    (0x0041, 0x005A),
    (0x0061, 0x007A),
    (0x00AA, 0x00AA),
    (0x00B5, 0x00B5),
    (0x00BA, 0x00BA),
    (0x00C0, 0x00D6),
    (0x00D8, 0x00F6),
    (0x00F8, 0x02AF),
    (0x0370, 0x0374),
    (0x0376, 0x037D),
    (0x037F, 0x037F),
    (0x0386, 0x0386),
    (0x0388, 0x03F5),
    (0x03F7, 0x0481),
    (0x048A, 0x052F),
    (0x1C80, 0x1C8A),
    (0x1D00, 0x1DBF),
    (0x1E00, 0x1FBC),
    (0x1FBE, 0x1FBE),
    (0x1FC2, 0x1FCC),
    (0x1FD0, 0x1FDB),
    (0x1FE0, 0x1FEC),
    (0x1FF2, 0x1FFC),
    (0x2C60, 0x2C7F),
    (0xA640, 0xA66E),
    (0xA67F, 0xA69D),
    (0xA722, 0xA788),
    (0xA78B, 0xA7FF),
    (0xAB30, 0xAB5A),
    (0xAB5C, 0xAB69),
];

/// The combining marks that those scripts use.
const ACCENTS: &[(u32, u32)] =
    &[(0x0300, 0x036F), (0x0483, 0x0487), (0x1AB0, 0x1AFF), (0x1DC0, 0x1DFF), (0xFE20, 0xFE2F)];

/// The Unicode normal form that text is put in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Unchanged,
    /// NFC.
    Composed,
    /// `NFKC_Casefold`, which takes the place of lower-casing and of stripping accents.
    Folded(Case, Stripping, Folding),
}

/// Whether folding has the [corrections](super::corrections). Some stored models are without them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    Standard,
    Corrected,
}

/// How folding treats case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Keep,
    Fold,
    /// The capital of a dotless i is I, and that of i has a dot.
    Turkish,
}

/// Which accents of Latin, Greek and Cyrillic letters are deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stripping {
    None,
    /// Those that do not compose with their letter: no stemmer knows them, and they would cut
    /// words.
    Loose,
    All,
}

impl Form {
    /// Appends the text in this form. Surrogates stay as they are.
    pub fn apply(self, text: &[u32], out: &mut Vec<u32>) -> Result<()> {
        for run in text.split_inclusive(|&c| char::from_u32(c).is_none()) {
            let characters = run.iter().map_while(|&c| char::from_u32(c));
            let push = |c: char| out.try_push(c.into());
            match self {
                Self::Unchanged => characters.into_iter().try_for_each(push),
                Self::Composed => characters.nfc().try_for_each(push),
                Self::Folded(case, stripping, folding) => {
                    let folded = match folding {
                        Folding::Standard => case.fold(characters),
                        Folding::Corrected => case.fold(separate_signs(characters)),
                    };
                    stripping.apply(folded, folding).chars().try_for_each(push)
                }
            }?;
            out.try_append(
                run.last().filter(|&&c| char::from_u32(c).is_none()).copied().as_slice(),
            )?;
        }
        Ok(())
    }
}

impl Case {
    fn fold(self, text: impl Iterator<Item = char>) -> String {
        fn visible(text: impl Iterator<Item = char>) -> String {
            text.filter(|&c| !in_ranges(INVISIBLE, c.into())).nfkc().collect()
        }
        // A compatibility character can stand for a capital, and so it takes two rounds.
        fn folded(text: impl Iterator<Item = char>) -> String {
            visible(text.nfd().default_case_fold().nfkd().default_case_fold())
        }
        match self {
            Self::Keep => visible(text),
            Self::Fold => folded(text),
            Self::Turkish => folded(visible(text).replace('I', "ı").replace('İ', "i").chars()),
        }
    }
}

impl Stripping {
    /// Strips accents from text that is in NFC.
    pub fn apply<'a>(self, text: impl Into<Cow<'a, str>>, folding: Folding) -> Cow<'a, str> {
        let (text, mut is_european) = (text.into(), false);
        let is_kept = |&c: &char| {
            if canonical_combining_class(c) == 0 && !is_accent(c.into()) {
                is_european = in_ranges(EUROPEAN, c.into());
            }
            !(is_european && is_accent(c.into()))
        };
        match self {
            Self::Loose if text.chars().any(|c| is_accent(c.into())) => {
                text.chars().filter(is_kept).collect::<String>().into()
            }
            Self::All if !text.is_ascii() => {
                let stripped = text.nfd().filter(is_kept);
                match folding {
                    Folding::Standard => stripped.nfc().collect::<String>().into(),
                    Folding::Corrected => plain_letters(stripped).nfc().collect::<String>().into(),
                }
            }
            _ => text,
        }
    }
}

pub fn is_accent(c: u32) -> bool {
    in_ranges(ACCENTS, c)
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_crates_follow_the_stated_version_of_unicode() {
        let stated = format!("({})", super::VERSION.replace('.', ", "));
        assert_eq!(format!("{:?}", unicode_normalization::UNICODE_VERSION), stated);
        assert_eq!(format!("{:?}", caseless::UNICODE_VERSION), stated);
    }
}
