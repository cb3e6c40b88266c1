//! The arrays of a model file are refused, or else give a model with exactly their terms.
//!
//! The header is Python's to read: `whole_file.py` fuzzes that.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::count::ledger::{Ledger, Summary};
use rapidtfidf::count::statistics::Extent;
use rapidtfidf::runtime::error::Result;
use rapidtfidf::runtime::job::Job;
use rapidtfidf::terms::{Terms, packed};
use rapidtfidf::vocabulary::Choice;

/// Bytes alone would seldom agree with their lengths, so a term is cut from the text by a separator.
/// `stray` then makes one length wrong. Figures are df and total, and repeat for as long as needed.
type Input<'a> = (Option<(u8, u32)>, (usize, u64), Vec<(u32, i64)>, &'a [u8]);

fuzz_target!(|input: Input<'_>| {
    let (stray, (documents, length), figures, listed) = input;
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

    let (df, totals): (Vec<_>, Vec<_>) = figures.into_iter().cycle().take(terms.len()).unzip();
    let stored = table.terms().try_clone().expect("there is memory");
    let Ok(summary) = Summary::stored(Extent { documents, length }, stored, &df, &totals) else {
        return;
    };
    if let Ok(columns) = columns_after_merging_twice(&summary, job) {
        terms.sort_unstable();
        let lengths = terms.iter().map(|term| term.len() as u32).collect();
        assert_eq!(packed::pack(&columns, job), Ok((terms.concat(), lengths)));
    }
});

fn columns_after_merging_twice(summary: &Summary, job: &Job<'_>) -> Result<Terms> {
    let mut ledger = Ledger::new(true);
    ledger.add(summary, None, job)?;
    ledger.add(summary, None, job)?;
    let mut choice = Choice::new(ledger.counts(None, job)?);
    choice.prune(&(0..=u64::MAX), job)?;
    choice.vocabulary(job)?.terms().try_clone()
}
