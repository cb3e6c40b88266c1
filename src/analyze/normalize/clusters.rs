//! Applies a Unicode normal form to the few clusters that cannot be mapped one code point at a
//! time.
//!
//! A cluster begins with a code point that nothing before it can affect. Most texts have no cluster
//! that needs work, and go straight to the cache of single code points.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::form::{Case, Form, Stripping, is_accent};
use super::{CACHE_SLOTS, cache_slot};
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory;
use crate::text::document::{Document, append_units};

/// The longest cluster. No script puts so many marks on a letter, and normalising a cluster cannot
/// be interrupted.
const MAX_CLUSTER_LEN: usize = 1 << 12;

/// A code point's properties are these flags and, in the low byte, its combining class. A mark that
/// follows one of a higher class must be reordered.
const CACHED: u16 = 1 << 8;
const BEGINS: u16 = 1 << 9;
const NEEDS_WORK: u16 = 1 << 10;
/// The form may do more to the code point than compose it.
const CHANGES: u16 = 1 << 11;

/// Finds and rewrites the clusters that a normal form changes.
pub struct Clusters {
    pub form: Form,
    /// A cache, indexed by [`cache_slot`]. Threads that race to fill a slot write the same value.
    properties: Vec<AtomicU16>,
}

impl Clusters {
    pub fn new(form: Form) -> Result<Self> {
        Ok(Self {
            form,
            properties: memory::zeroed(if form == Form::Unchanged { 0 } else { CACHE_SLOTS })?,
        })
    }

    pub fn uncached(form: Form) -> Self {
        Self { form, properties: Vec::new() }
    }

    /// Whether any cluster must be rewritten. Invalid text has none: a later stage rejects it.
    #[inline]
    pub fn need_work(&self, document: Document<'_>, job: &Job<'_>) -> Result<bool> {
        let has_dotless_i = |bytes: &[u8]| {
            matches!(self.form, Form::Folded(Case::Turkish, ..)) && bytes.contains(&b'I')
        };
        match document {
            _ if self.form == Form::Unchanged => Ok(false),
            Document::Tokens(_) => Ok(false),
            Document::Latin1(bytes) => Ok(has_dotless_i(bytes)),
            Document::Utf8(bytes) if bytes.is_ascii() => Ok(has_dotless_i(bytes)),
            Document::Utf8(bytes) => simdutf8::basic::from_utf8(bytes)
                .map_or(Ok(false), |text| self.scan(text.chars().map(u32::from), job)),
            Document::Ucs2(units) => self.scan(units.iter().map(|&c| c.into()), job),
            Document::Ucs4(units) => self.scan(units.iter().copied(), job),
        }
    }

    fn scan(&self, text: impl Iterator<Item = u32>, job: &Job<'_>) -> Result<bool> {
        self.first_needing_work(text, job).map(|found| found.is_some())
    }

    /// The position of the first code point that needs work.
    #[inline(never)]
    fn first_needing_work(
        &self,
        text: impl Iterator<Item = u32>,
        job: &Job<'_>,
    ) -> Result<Option<usize>> {
        let (known, mut previous) = (&self.properties[..], 0);
        for (nth, c) in text.enumerate() {
            let mut properties =
                known.get(cache_slot(c)).map_or(0, |properties| properties.load(Relaxed));
            if (properties & (BEGINS | NEEDS_WORK) != BEGINS)
                | (nth + 1).is_multiple_of(CHECK_INTERVAL)
            {
                properties = self.properties_of(c)?;
                if needs_work(previous, properties) {
                    return Ok(Some(nth));
                }
                job.check_at(nth)?;
            }
            previous = properties;
        }
        Ok(None)
    }

    /// Rewrites the clusters that need it. `trace` is told where each was in `text`, and is in
    /// `out`.
    pub fn rewrite(
        &self,
        text: &[u32],
        out: &mut Vec<u32>,
        job: &Job<'_>,
        mut trace: impl FnMut(Range<usize>, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let begins = |at: usize| {
            text.get(at).map_or(Ok(true), |&c| self.properties_of(c).map(|t| t & BEGINS != 0))
        };
        let (mut done, mut poller) = (0, job.poller());
        out.clear();
        while let Some(found) = self.first_needing_work(text[done..].iter().copied(), job)? {
            let (mut start, mut end) = (done + found, done + found + 1);
            while start > done && end - start < MAX_CLUSTER_LEN && !begins(start)? {
                start -= 1;
            }
            while end - start < MAX_CLUSTER_LEN && !begins(end)? {
                end += 1;
            }
            append_units(&text[done..start], out, job)?;
            let before = out.len();
            self.apply(&text[start..end], out)?;
            trace(start..end, before..out.len())?;
            poller.advance_to(end)?;
            done = end;
        }
        append_units(&text[done..], out, job)
    }

    /// Most clusters are a letter and a mark that folding leaves alone, and need only composing.
    fn apply(&self, cluster: &[u32], out: &mut Vec<u32>) -> Result<()> {
        let mut all = 0;
        for &c in cluster {
            all |= self.properties_of(c)?;
        }
        if all & CHANGES == 0 { Form::Composed } else { self.form }.apply(cluster, out)
    }

    #[inline]
    fn properties_of(&self, c: u32) -> Result<u16> {
        match self.properties.get(cache_slot(c)).map_or(0, |properties| properties.load(Relaxed)) {
            0 => self.compute_properties(c),
            known => Ok(known),
        }
    }

    #[cold]
    fn compute_properties(&self, c: u32) -> Result<u16> {
        let Some(character) = char::from_u32(c).filter(|_| self.form != Form::Unchanged) else {
            return Ok(BEGINS);
        };
        let mut result = Vec::new();
        self.form.apply(&[c], &mut result)?;
        let (is_changed, is_stable) =
            (result != [c], is_nfc_quick(iter::once(character)) == IsNormalized::Yes);
        let begins = is_starter(c) && result.first().is_some_and(|&first| is_starter(first));
        let is_stripped =
            matches!(self.form, Form::Folded(_, Stripping::Loose | Stripping::All, _))
                && is_accent(c);
        let needs_work = match self.form {
            // The table has the result of any single code point, but ASCII never looks there.
            Form::Folded(case, ..) if begins => case == Case::Turkish && character == 'I',
            Form::Folded(..) if result.is_empty() => false,
            Form::Folded(..) => is_changed || !is_stable || is_stripped,
            _ => !is_stable,
        };
        let class = if is_changed { u8::MAX } else { canonical_combining_class(character) };
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        let properties = CACHED
            | flag(is_changed || is_stripped, CHANGES)
            | flag(begins, BEGINS)
            | flag(needs_work, NEEDS_WORK)
            | u16::from(class);
        self.properties.get(cache_slot(c)).inspect(|slot| slot.store(properties, Relaxed));
        Ok(properties)
    }
}

#[inline]
fn needs_work(previous: u16, properties: u16) -> bool {
    properties & NEEDS_WORK != 0 || properties & BEGINS == 0 && previous as u8 > properties as u8
}

/// Whether the code point neither composes nor reorders with what precedes it.
fn is_starter(c: u32) -> bool {
    let first = char::from_u32(c).and_then(|c| iter::once(c).nfd().next()).unwrap_or_default();
    canonical_combining_class(first) == 0 && is_nfc_quick(iter::once(first)) == IsNormalized::Yes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::analyze::normalize::form::Folding;
    use crate::analyze::normalize::{Accents, Group, Normalizer};
    use crate::simd::Level;

    const TRICKY: &str = "[aIİiJ łØǿæ™½№Ａ´éÅΩᾳͺαΣßﬁǰẹйиかｶﾞ가ᄀ\u{1161}\u{11A8}কো\u{9BE}\u{9C7}क\u{93C}\u{94D}\u{F73}\u{F71}\u{5B0}\u{5BC}\u{E48}\u{E38}\u{300}\u{301}\u{307}\u{30C}\u{316}\u{323}\u{344}\u{345}\u{34F}\u{AD}\u{200D}\u{3099}\u{1D160}😀]";

    fn forms() -> impl Strategy<Value = Form> {
        let cases = prop::sample::select(&[Case::Keep, Case::Fold, Case::Turkish][..]);
        let strippings =
            prop::sample::select(&[Stripping::None, Stripping::Loose, Stripping::All][..]);
        let foldings = prop::sample::select(&[Folding::Standard, Folding::Corrected][..]);
        prop_oneof![1 => Just(Form::Composed), 4 => (cases, strippings, foldings).prop_map(|(c, s, f)| Form::Folded(c, s, f))]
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
            let lowercase = matches!(form, Form::Folded(Case::Fold | Case::Turkish, ..));
            let (normalizer, mut group) = (Normalizer::uncached(lowercase, Accents::Keep).in_form(form), Group::default());
            for layout in [Document::Ucs4(&units), Document::Utf8(document.as_bytes())] {
                normalizer.fill(Level::current(), &mut group, &[layout], &Job::uninterrupted(1))?;
                prop_assert_eq!(str::from_utf8(&group.text.padded()[..group.ends[0] as usize])?, &expected);
            }
        }
    }
}
