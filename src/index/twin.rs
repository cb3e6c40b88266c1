//! The plain twin of a live index: a list of documents, all of which are scored for each query.

use super::bm25::{self, Search};
use super::documents::Documents;
use super::labels::Labels;
use super::{Collection, Layout};
use crate::count::corpus::Corpus;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::BufferPool;
use crate::search::SearchOptions;
use crate::terms::{Term, TermTable};
use crate::weight::Bm25;

const COLUMNS: u32 = 28;

/// Adds so many copies of a document with this count of each term, or removes every nth row.
pub type Change = (u8, [u8; COLUMNS as usize], u8);

/// Panics unless the top hits after each change are those of the twin.
pub fn check(changes: &[Change], is_keyed: bool, k: usize) {
    let job = &Job::uninterrupted(1);
    let bm25 = Some(Bm25 { k1: 1.5, b: 0.75, mean_length: 0.0, factor: 2.5 });
    let columns = Some(COLUMNS as usize);
    let layout = Layout { columns, is_keyed, keeps_order: false, bm25, fits_mean_length: true };
    let (mut collection, pool) =
        (Collection { layout, ..Collection::default() }, BufferPool::default());
    let mut plain: Vec<Option<Vec<i32>>> = Vec::new();
    for &(number, counts, kind) in changes {
        let row_of = |nth: usize| {
            let count = |at: usize| i32::from(counts[(at + nth % 5) % counts.len()]);
            (0..counts.len())
                .map(|at| (count(at) % 7 - 3).max(0).pow(1 + count(at) as u32 / 50))
                .collect()
        };
        let (first, mut removed) = (plain.len(), Vec::new());
        if kind % 4 == 0 {
            for row in (0..first).step_by(usize::from(number % 9) + 1) {
                let place = collection.place_of(row as i64);
                assert_eq!(place.is_some(), plain[row].take().is_some());
                removed.extend(place);
            }
        } else {
            plain.extend((0..usize::from(number >> (kind % 8))).map(row_of).map(Some));
        }
        let added = documents(plain[first..].iter().flatten(), first, is_keyed).expect("it fits");
        collection = collection.changed(&removed, added, job).expect("it fits");
        collection.tidy(job).expect("it fits");

        let query: Vec<i32> = row_of(1);
        let queries = &documents([&query].into_iter(), 0, is_keyed).expect("it fits");
        let df = bm25::df(&collection, queries, job).expect("it fits");
        let idf: Vec<f64> = df.into_iter().map(idf_of).collect();
        let options = SearchOptions { k, threshold: 0.0, mask: None };
        let search = Search { collection: &collection, queries, idf: &idf, options };
        let hits = search.run::<f64>(&pool, job).expect("it fits");
        let expected = ranking(&plain, &query, collection.layout).into_iter().take(k);
        assert_eq!(
            hits.indices.into_iter().zip(hits.data).collect::<Vec<_>>(),
            expected.collect::<Vec<_>>()
        );
    }
}

fn idf_of(df: u32) -> f64 {
    1.0 / f64::from(df + 1)
}

/// A row's key is its number modulo 3.
fn documents<'a>(
    rows: impl Iterator<Item = &'a Vec<i32>>,
    first: usize,
    is_keyed: bool,
) -> Result<Documents> {
    let (mut corpus, mut table, mut keys) = (Corpus::default(), TermTable::default(), Vec::new());
    for (row, counts) in (first..).zip(rows) {
        let (ids, counts): (Vec<u32>, Vec<i32>) = (0..).zip(counts).filter(|it| *it.1 > 0).unzip();
        corpus.extend(&ids, &counts, &[ids.len() as u32], &[counts.iter().sum::<i32>() as u32])?;
        keys.push(table.intern(Term::new(&[row as u8 % 3 + b'0']))?);
    }
    let keys = is_keyed.then(|| Labels::new(table, keys)).transpose()?;
    Ok(Documents { corpus, keys, ..Documents::default() })
}

fn ranking(plain: &[Option<Vec<i32>>], query: &[i32], layout: Layout) -> Vec<(i64, f64)> {
    let live = || (0..).zip(plain).filter_map(|(row, counts)| Some((row, counts.as_ref()?)));
    let length = |counts: &[i32]| f64::from(counts.iter().sum::<i32>());
    let mean_length = live().map(|it| length(it.1)).sum::<f64>() / live().count() as f64;
    let bm25 = Bm25 { mean_length, ..layout.bm25.expect("it is BM25") };
    let df = |at: usize| live().filter(|it| it.1[at] > 0).count() as u32;
    let idf: Vec<f64> = (0..query.len()).map(df).map(idf_of).collect();
    let score = |counts: &[i32]| {
        let tf = bm25.at_length(length(counts));
        (0..query.len()).map(|at| f64::from(query[at]) * (tf(counts[at]) * idf[at])).sum::<f64>()
    };
    let mut hits: Vec<_> = live().map(|(row, counts)| (row, score(counts))).collect();
    hits.retain(|&(row, score)| score > 0.0 && (!layout.is_keyed || (row as u8).is_multiple_of(3)));
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    hits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(60))]

        #[test]
        fn any_changes_give_the_hits_of_the_twin(
            changes in prop::collection::vec(any::<super::Change>(), 0..30), is_keyed: bool, k in 1..40_usize,
        ) {
            super::check(&changes, is_keyed, k);
        }
    }
}
