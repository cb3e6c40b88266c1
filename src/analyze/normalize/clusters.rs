//! Finds the few places where a normal form needs more than one code point at a time.
//!
//! A cluster begins with a code point that nothing before it can affect. Most texts have no cluster
//! that needs work, and pass on untouched to the table of single code points.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::form::{Case, Form, Stripping, is_accent};
use super::{PLACES, place_of};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, STRETCH};
use crate::runtime::memory::{self, Grow};
use crate::text::document::Document;

/// No writing has so many marks on one letter, and the work on a cluster cannot be interrupted.
const LONGEST: usize = 1 << 12;

/// Below these flags is a combining class: a mark of a lower one may not follow without work.
const KNOWN: u16 = 1 << 8;
const BEGINS: u16 = 1 << 9;
const NEEDS_WORK: u16 = 1 << 10;

pub struct Clusters {
    pub form: Form,
    /// By [`place_of`]. Threads that race to fill a place write the same value.
    traits: Vec<AtomicU16>,
}

impl Clusters {
    pub fn new(form: Form) -> Result<Self> {
        Ok(Self { form, traits: memory::zeroed(if form == Form::AsItIs { 0 } else { PLACES })? })
    }

    pub fn forgetful(form: Form) -> Self {
        Self { form, traits: Vec::new() }
    }

    /// Text that is not valid needs none: a later stage refuses it.
    #[inline]
    pub fn need_work(&self, document: Document<'_>, job: &Job<'_>) -> Result<bool> {
        let has_dotless_i = |bytes: &[u8]| {
            matches!(self.form, Form::Folded(Case::Turkish, _)) && bytes.contains(&b'I')
        };
        match document {
            _ if self.form == Form::AsItIs => Ok(false),
            Document::Tokens(_) => Ok(false),
            Document::Latin1(bytes) => Ok(has_dotless_i(bytes)),
            Document::Utf8(bytes) if bytes.is_ascii() => Ok(has_dotless_i(bytes)),
            Document::Utf8(bytes) => simdutf8::basic::from_utf8(bytes)
                .map_or(Ok(false), |text| self.scan(text.chars().map(u32::from), job)),
            Document::Ucs2(units) => self.scan(units.iter().map(|&c| c.into()), job),
            Document::Ucs4(units) => self.scan(units.iter().copied(), job),
        }
    }

    #[inline(never)]
    fn scan(&self, text: impl Iterator<Item = u32>, job: &Job<'_>) -> Result<bool> {
        let mut previous = 0;
        for (nth, c) in text.enumerate() {
            let traits = self.traits_of(c)?;
            if traits & (BEGINS | NEEDS_WORK) != BEGINS && needs_work(previous, traits) {
                return Ok(true);
            }
            previous = traits;
            if (nth + 1).is_multiple_of(STRETCH) {
                job.check()?;
            }
        }
        Ok(false)
    }

    /// Rewrites the clusters that need it. `trace` is told which of `text` the newest of `out` are from.
    pub fn rewrite(
        &self,
        text: &[u32],
        out: &mut Vec<u32>,
        job: &Job<'_>,
        mut trace: impl FnMut(Range<usize>, &[u32]) -> Result<()>,
    ) -> Result<()> {
        out.clear();
        let (mut start, mut previous, mut is_due, mut pace) = (0, 0, false, job.pace());
        for end in 0..=text.len() {
            let traits = text.get(end).map_or(Ok(BEGINS), |&c| self.traits_of(c))?;
            if traits & BEGINS != 0 || end - start == LONGEST {
                if is_due {
                    self.form.apply(&text[start..end], out)?;
                    trace(start..end, out)?;
                } else {
                    for at in start..end {
                        out.try_push(text[at])?;
                        trace(at..at + 1, out)?;
                    }
                }
                pace.reach(end)?;
                (start, is_due) = (end, false);
            }
            is_due |= needs_work(previous, traits);
            previous = traits;
        }
        Ok(())
    }

    #[inline]
    fn traits_of(&self, c: u32) -> Result<u16> {
        match self.traits.get(place_of(c)).map_or(0, |traits| traits.load(Relaxed)) {
            0 => self.work_out(c),
            known => Ok(known),
        }
    }

    #[cold]
    fn work_out(&self, c: u32) -> Result<u16> {
        let Some(character) = char::from_u32(c).filter(|_| self.form != Form::AsItIs) else {
            return Ok(BEGINS);
        };
        let mut result = Vec::new();
        self.form.apply(&[c], &mut result)?;
        let (is_changed, is_stable) =
            (result != [c], is_nfc_quick(iter::once(character)) == IsNormalized::Yes);
        let begins = stands_apart(c) && result.first().is_some_and(|&first| stands_apart(first));
        let needs_work = match self.form {
            // The table has the result of any single code point, but ASCII never looks there.
            Form::Folded(case, _) if begins => case == Case::Turkish && character == 'I',
            Form::Folded(..) if result.is_empty() => false,
            Form::Folded(_, stripping) => {
                is_changed || !is_stable || stripping != Stripping::None && is_accent(c)
            }
            _ => !is_stable,
        };
        let class = if is_changed { u8::MAX } else { canonical_combining_class(character) };
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        let traits = KNOWN | flag(begins, BEGINS) | flag(needs_work, NEEDS_WORK) | u16::from(class);
        self.traits.get(place_of(c)).inspect(|place| place.store(traits, Relaxed));
        Ok(traits)
    }
}

#[inline]
fn needs_work(previous: u16, traits: u16) -> bool {
    traits & NEEDS_WORK != 0 || traits & BEGINS == 0 && previous as u8 > traits as u8
}

/// Whether it neither composes with what is before it, nor changes places with that.
fn stands_apart(c: u32) -> bool {
    let first = char::from_u32(c).and_then(|c| iter::once(c).nfd().next()).unwrap_or_default();
    canonical_combining_class(first) == 0 && is_nfc_quick(iter::once(first)) == IsNormalized::Yes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::analyze::normalize::{Accents, Group, Normalizer};
    use crate::simd::Level;

    const TRICKY: &str = "[aIİiJ Ａ´éÅΩᾳͺαΣßﬁǰẹйиかｶﾞ가ᄀ\u{1161}\u{11A8}কো\u{9BE}\u{9C7}क\u{93C}\u{94D}\u{F73}\u{F71}\u{5B0}\u{5BC}\u{E48}\u{E38}\u{300}\u{301}\u{307}\u{30C}\u{316}\u{323}\u{344}\u{345}\u{34F}\u{AD}\u{200D}\u{3099}\u{1D160}😀]";

    fn forms() -> impl Strategy<Value = Form> {
        let cases = prop::sample::select(&[Case::Keep, Case::Fold, Case::Turkish][..]);
        let strippings =
            prop::sample::select(&[Stripping::None, Stripping::Loose, Stripping::All][..]);
        prop_oneof![1 => Just(Form::Composed), 4 => (cases, strippings).prop_map(|(c, s)| Form::Folded(c, s))]
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(4000))]

        #[test]
        fn clusters_and_the_table_give_the_form_of_the_whole_text(
            document in prop::string::string_regex(&format!("({TRICKY}{{1,4}}\\PC?){{1,3}}")).unwrap(),
            form in forms(),
        ) {
            let (units, mut whole) = (document.chars().map(u32::from).collect::<Vec<_>>(), Vec::new());
            form.apply(&units, &mut whole)?;
            let expected: String = whole.into_iter().filter_map(char::from_u32).collect();
            let lowercase = matches!(form, Form::Folded(Case::Fold | Case::Turkish, _));
            let (normalizer, mut group) = (Normalizer::forgetful(lowercase, Accents::Keep).in_form(form), Group::default());
            for layout in [Document::Ucs4(&units), Document::Utf8(document.as_bytes())] {
                normalizer.fill(Level::current(), &mut group, &[layout], &Job::uninterrupted(1))?;
                prop_assert_eq!(str::from_utf8(&group.text.padded()[..group.ends[0] as usize])?, &expected);
            }
        }
    }
}
