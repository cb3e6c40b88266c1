//! Fuzzes the arrays of a model file: they are rejected, or else give a model with exactly their
//! terms.
//!
//! Python reads the header, which `whole_file.py` fuzzes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::count::statistics::{CorpusSize, Statistics, Summary};
use rapidtfidf::runtime::error::Result;
use rapidtfidf::runtime::job::Job;
use rapidtfidf::terms::{Terms, packed};
use rapidtfidf::vocabulary::VocabularyBuilder;

/// Bytes alone would seldom agree with their lengths, so a term is cut from the text by a
/// separator. `stray` then makes one length wrong. The pairs of df and total repeat as needed.
type Input<'a> = (Option<(u8, u32)>, (usize, u64), Vec<(u32, i64)>, &'a [u8]);

fuzz_target!(|input: Input<'_>| {
    let (stray, (documents, length), stats, listed) = input;
    let mut terms: Vec<&[u8]> = listed.split(|&byte| byte == b',').collect();
    let text = terms.concat();
    let mut lengths: Vec<u32> = terms.iter().map(|term| term.len() as u32).collect();
    if let Some((at, wrong)) = stray {
        lengths[usize::from(at) % terms.len()] = wrong;
    }

    let job = &Job::uninterrupted(1);
    let Ok(table) = packed::unpack(&text, &lengths, job) else { return };
    assert_eq!(packed::pack(table.terms(), job), Ok((text, lengths)));
    for (id, term) in (0..).zip(table.terms().iter()) {
        assert_eq!(table.find(term), Some(id));
    }

    let (df, totals): (Vec<_>, Vec<_>) = stats.into_iter().cycle().take(terms.len()).unzip();
    let stored = table.terms().try_clone().expect("there is memory");
    let Ok(summary) = Summary::stored(CorpusSize { documents, length }, stored, &df, &totals)
    else {
        return;
    };
    if let Ok(columns) = columns_after_merging_twice(&summary, job) {
        terms.sort_unstable();
        let lengths = terms.iter().map(|term| term.len() as u32).collect();
        assert_eq!(packed::pack(&columns, job), Ok((terms.concat(), lengths)));
    }
});

fn columns_after_merging_twice(summary: &Summary, job: &Job<'_>) -> Result<Terms> {
    let mut statistics = Statistics::new(true);
    statistics.add(summary, None, job)?;
    statistics.add(summary, None, job)?;
    let mut builder = VocabularyBuilder::new(statistics.counts(None, job)?);
    builder.prune(&(0..=u64::MAX), job)?;
    builder.vocabulary(job)?.terms().try_clone()
}
