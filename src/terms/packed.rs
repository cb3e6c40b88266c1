//! Terms as they are stored: their text end to end, and the length of each in bytes.

use super::{LookupScratch, TermTable, Terms};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::text::batch::{BATCH_LEN, Span, Text};
use crate::text::utf8;

pub fn pack(terms: &Terms, job: &Job<'_>) -> Result<(Vec<u8>, Vec<u32>)> {
    let (mut text, mut lengths) = (Vec::new(), Vec::new());
    for (nth, term) in terms.iter().enumerate() {
        job.check_at(nth)?;
        term.with_bytes(|bytes| text.try_append(bytes).and(lengths.try_push(bytes.len() as u32)))?;
    }
    Ok((text, lengths))
}

/// Rebuilds a table from stored arrays, which it validates.
pub fn unpack(text: &[u8], lengths: &[u32], job: &Job<'_>) -> Result<TermTable> {
    const NOT_TEXT: Error = Error::Invalid("the stored terms are not UTF-8 text");
    const REPEATED: Error = Error::Invalid("a stored term is there twice");

    if lengths.iter().map(|&len| u64::from(len)).sum::<u64>() != text.len() as u64 {
        return Err(Error::Invalid("the stored terms do not have their stored lengths"));
    }
    // Only the empty term takes no text, so this also bounds what is allocated.
    if lengths.len() > text.len() + 1 {
        return Err(REPEATED);
    }
    if !utf8::is_valid(text) {
        return Err(NOT_TEXT);
    }
    let (mut table, mut probes) = (TermTable::default(), LookupScratch::default());
    let (mut rest, mut padded, mut spans) = (text, Text::default(), Vec::new());
    table.reserve(lengths.len())?;
    for lengths in lengths.chunks(BATCH_LEN) {
        job.check()?;
        let mut end = 0;
        spans.clear();
        spans.extend(lengths.iter().map(|&len| {
            end += len as usize;
            Span::new(end - len as usize..end)
        }));
        padded.clear();
        padded.append(&rest[..end])?;
        if !spans.iter().all(|span| rest.get(span.start as usize).is_none_or(|&b| utf8::is_lead(b)))
        {
            return Err(NOT_TEXT);
        }
        table.intern_all(padded.padded(), &spans, &mut probes)?;
        rest = &rest[end..];
    }
    if table.terms().len() == lengths.len() { Ok(table) } else { Err(REPEATED) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(2000))]

        #[test]
        fn any_input_is_refused_or_packs_to_itself(
            terms in prop::collection::vec(
                prop_oneof![
                    9 => "(a{15})?[\0aé😀]{0,3}".prop_map(String::into_bytes),
                    1 => prop::collection::vec(prop::sample::select(&[0xED, 0xA0, 0xC3, 0xFF][..]), 0..4),
                ],
                0..6,
            ),
        ) {
            let (text, lengths) = (terms.concat(), terms.iter().map(|term| term.len() as u32).collect::<Vec<_>>());
            let is_sound = terms.iter().enumerate().all(|(at, term)| utf8::is_valid(term) && !terms[..at].contains(term));
            let job = &Job::uninterrupted(1);
            let repacked = unpack(&text, &lengths, job).and_then(|table| pack(table.terms(), job)).ok();
            prop_assert_eq!(repacked, is_sound.then_some((text, lengths)));
        }
    }
}
