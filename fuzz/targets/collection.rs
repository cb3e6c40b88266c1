//! Fuzzes the arrays of an index file: they are rejected, or else can be purged and weighted.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::count::corpus::Corpus;
use rapidtfidf::count::rows::CountedRows;
use rapidtfidf::count::{Columns, Hasher};
use rapidtfidf::matrix::CsrBuilder;
use rapidtfidf::runtime::error::Result;
use rapidtfidf::runtime::job::Job;
use rapidtfidf::search::collection::Collection;
use rapidtfidf::weight::{Idf, Norm, Tf, Weigher};

/// Each entry's id and count, the large counts, and each row's end, size and whether it is live.
type Input = (Vec<(u8, u8)>, Vec<u32>, Vec<(u8, u32, u8)>);

const COLUMNS: usize = 200;

fn stored((entries, large, rows): Input, job: &Job<'_>) -> Result<Collection> {
    let corpus = Corpus {
        ids: entries.iter().map(|entry| entry.0.into()).collect(),
        counts: Corpus::widen_counts(&entries.iter().map(|e| e.1).collect::<Vec<_>>(), &large)?,
        ends: rows.iter().map(|row| row.0.into()).collect(),
        sizes: rows.iter().map(|row| row.1).collect(),
    };
    let live: Vec<_> = rows.iter().map(|row| row.2).collect();
    let columns = Columns::Hashed(Hasher::new(COLUMNS as u32, true)?);
    Collection::new(corpus, None, None)?.checked(&live, Some(&columns), job)
}

fuzz_target!(|input: Input| {
    let job = &Job::uninterrupted(1);
    let Ok(collection) = stored(input, job) else { return };
    let matrix = |Collection { corpus, is_live, .. }: &Collection| {
        let by_thread = vec![corpus.packed(is_live, COLUMNS, job)?];
        let weigher =
            Weigher { tf: Tf::Count, idf: Idf::None, norm: Norm::None, drop_zeros: false };
        CsrBuilder::new(CountedRows { by_thread, columns: COLUMNS }, job)?
            .assemble::<i64, i32>(weigher, job)
    };
    let purged = collection.purged(job).expect("there is memory");
    let rows = matrix(&collection).expect("it was checked");
    assert_eq!(rows.data.len(), purged.corpus.ids.len());
    assert_eq!(Ok(rows), matrix(&purged));
});
