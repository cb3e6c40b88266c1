//! Rejects a document that normalising would grow past the size limit, before any of it is written.

use std::iter;

use super::form::Form;
use super::{Accents, Normalizer};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory;
use crate::text::batch::{MAX_TEXT, Text};
use crate::text::document::Document;
use crate::text::unicode::MAX_CODE_POINT;
use crate::text::utf8;

impl Normalizer {
    pub(super) fn check_result_fits(&self, document: Document<'_>, job: &Job<'_>) -> Result<()> {
        if document.size() <= self.longest_sure_to_fit() {
            return Ok(());
        }
        match document {
            Document::Latin1(bytes) | Document::Utf8(bytes) if bytes.is_ascii() => Ok(()),
            Document::Latin1(units) => self.measure(units.iter().map(|&c| c.into()), job),
            Document::Ucs2(units) => self.measure(units.iter().map(|&c| c.into()), job),
            Document::Ucs4(units) => self.measure(units.iter().copied(), job),
            Document::Utf8(bytes) => {
                simdutf8::basic::from_utf8(bytes).map_err(|_| Error::NotUtf8)?;
                self.measure(utf8::code_points(bytes), job)
            }
            Document::Tokens(_) => Ok(()),
        }
    }

    /// The size of the longest document that cannot grow past the limit.
    pub fn longest_sure_to_fit(&self) -> usize {
        MAX_TEXT / self.longest_result()
    }

    /// The most bytes that one code point becomes.
    fn longest_result(&self) -> usize {
        if (self.accents, self.clusters.form) == (Accents::Keep, Form::Unchanged) { 4 } else { 33 }
    }

    fn measure(&self, code_points: impl Iterator<Item = u32>, job: &Job<'_>) -> Result<()> {
        // One more than the size of each result, once that is known.
        let mut sizes: Vec<u8> = memory::zeroed(MAX_CODE_POINT as usize + 1)?;
        let mut total = 0;
        for (nth, c) in code_points.enumerate() {
            let size = &mut sizes[c as usize];
            if *size == 0 {
                *size = self.size_of_result(c)? as u8 + 1;
            }
            total += usize::from(*size - 1);
            if total > MAX_TEXT {
                return Err(Error::DocumentTooLong);
            }
            if nth % CHECK_INTERVAL == 0 {
                job.check()?;
            }
        }
        Ok(())
    }

    fn size_of_result(&self, c: u32) -> Result<usize> {
        let mut result = Text::default();
        result.room(0)?;
        self.compute(c, iter::empty(), iter::empty(), &mut result).map(|()| result.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::normalize::form::{Case, Folding, Stripping};

    #[test]
    fn no_code_point_grows_more_than_is_allowed_for() {
        let folded = Form::Folded(Case::Fold, Stripping::None, Folding::Corrected);
        for (accents, form) in [
            (Accents::Keep, Form::Unchanged),
            (Accents::Unicode, Form::Unchanged),
            (Accents::Keep, folded),
        ] {
            let normalizer = Normalizer::uncached(true, accents).in_form(form);
            let sizes = (0..=MAX_CODE_POINT).map(|c| normalizer.size_of_result(c).unwrap());
            assert_eq!(sizes.max(), Some(normalizer.longest_result()));
        }
    }
}
