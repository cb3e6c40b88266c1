//! The rules for normalising one code point. This is the plain twin of the loops that use the
//! cache.

use super::form::Form;
use super::{Accents, Blanking, Normalizer};
use crate::runtime::error::Result;
use crate::text::batch::Text;
use crate::text::unicode::{self, CASE_IGNORABLE, CASED, LOWER, WITHOUT_MARKS};
use crate::text::utf8;

const CAPITAL_SIGMA: u32 = 0x3A3;
const FINAL_SIGMA: u32 = 0x3C2;

impl Normalizer {
    /// Appends and caches a code point's result. `before` and `after` iterate away from it.
    #[cold]
    pub(super) fn compute<U: Into<u32>>(
        &self,
        c: U,
        before: impl Iterator<Item = U>,
        after: impl Iterator<Item = U>,
        text: &mut Text,
    ) -> Result<()> {
        let c = c.into();
        let (is_folded, mut folded) = (matches!(self.clusters.form, Form::Folded(..)), Vec::new());
        let needs_context = self.lowercase && c == CAPITAL_SIGMA && !is_folded;
        let lowered: &[u32] = match c {
            _ if is_folded => {
                self.clusters.form.apply(&[c], &mut folded)?;
                &folded
            }
            // Unicode's `Final_Sigma` condition.
            _ if needs_context && meets_cased(before) && !meets_cased(after) => &[FINAL_SIGMA],
            _ if self.lowercase => LOWER.apply(&c),
            _ => &[c],
        };
        let start = text.end();
        for c in lowered {
            let stripped = match self.accents {
                Accents::Keep => &[*c],
                Accents::Unicode | Accents::Ascii => WITHOUT_MARKS.apply(c),
            };
            stripped.iter().try_for_each(|&c| self.append_result(c, text))?;
        }

        if !needs_context {
            self.store_cached(c, &text.padded()[start..text.end()]);
        }
        Ok(())
    }

    fn append_result(&self, c: u32, text: &mut Text) -> Result<()> {
        let (bytes, len) = utf8::encode(c);
        match &self.blanking {
            _ if len == 1 => text.append(&bytes[..1]),
            _ if self.accents == Accents::Ascii => Ok(()),
            Some(Blanking { skip, .. }) if unicode::in_ranges(skip, c) => Ok(()),
            Some(Blanking { keep, blank, .. }) if !keep.contains(c) => text.append(&[*blank]),
            _ => text.append(&bytes[..len]),
        }
    }
}

fn meets_cased(side: impl Iterator<Item = impl Into<u32>>) -> bool {
    let first = side.map(Into::into).find(|&c| !unicode::in_ranges(CASE_IGNORABLE, c));
    first.is_some_and(|c| unicode::in_ranges(CASED, c))
}
