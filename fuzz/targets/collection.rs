//! Fuzzes a live index against its twin, and the checks of an index file's counts and postings.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::count::corpus::Corpus;
use rapidtfidf::index::bm25::Search;
use rapidtfidf::index::documents::Documents;
use rapidtfidf::index::impacts::{Impacts, Stored};
use rapidtfidf::index::{Collection, Layout, Segment, twin};
use rapidtfidf::runtime::error::Result;
use rapidtfidf::runtime::job::Job;
use rapidtfidf::runtime::memory::BufferPool;
use rapidtfidf::search::SearchOptions;
use rapidtfidf::weight::Bm25;

/// Each entry's id and count, the large counts, each row's end and size, and the postings.
type Arrays = (Vec<(u8, u8)>, Vec<u32>, Vec<(u8, u8)>, ([u8; 3], Vec<u32>, Vec<u8>, u8));

/// Whatever passes the checks can be searched and merged.
fn open((entries, large, rows, (df, postings, common, byte)): Arrays) -> Result<()> {
    let job = &Job::uninterrupted(1);
    let widened = |bytes: &[u8]| bytes.iter().map(|&byte| u32::from(byte)).collect::<Vec<_>>();
    let ((ids, counts), (ends, sizes)): ((Vec<_>, _), (Vec<_>, Vec<_>)) =
        (entries.into_iter().unzip(), rows.into_iter().unzip());
    let corpus =
        Corpus::of_stored(widened(&ids), (counts, &large), widened(&ends), widened(&sizes))?;
    corpus.check(df.len(), false, job)?;
    let rows = (0..corpus.rows() as u32).collect();
    let bm25 = Some(Bm25 { k1: 1.5, b: 0.75, mean_length: 3.0, factor: 1.0 });
    let layout = Layout { columns: Some(df.len()), bm25, ..Layout::default() };
    let mut segment = Segment::new(Documents { corpus, rows, ..Documents::default() });
    let (df, columns, common) = (widened(&df), vec![byte; 256 * common.len()], widened(&common));
    let extremes = vec![[byte.into(); 2]; common.len()];
    let stored = Stored { mean_length: byte.into(), df, postings, common, columns, extremes };
    segment.impacts = Some(Impacts::checked(stored, &segment.documents, layout)?.into());
    let queries = &segment.documents.clone();
    let collection = &Collection { layout, segments: vec![segment], ..Collection::default() };
    let options = SearchOptions { k: 2, threshold: 0.0, mask: None };
    Search { collection, queries, idf: &vec![1.0; ids.len()], options }
        .run::<f32>(&BufferPool::default(), job)?;
    collection.compacted(job).map(drop)
}

fuzz_target!(|input: (bool, u8, Vec<twin::Change>, Arrays)| {
    let (is_keyed, k, changes, arrays) = input;
    twin::check(&changes[..changes.len().min(12)], is_keyed, usize::from(k) + 1);
    drop(open(arrays));
});
