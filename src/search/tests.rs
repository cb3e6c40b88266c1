//! Every method, at every level, against the plain twin: all the products, sorted.

use proptest::prelude::*;

use super::plan::Method;
use super::worker::Search;
use super::*;
use crate::matrix::Csr;
use crate::simd::Level;

const COLUMNS: usize = 400;

type Row = Vec<(i32, f64)>;

fn csr_of<V: Score>(rows: &[Row], is_unit: bool) -> Csr<V, i32> {
    let mut csr = Csr { data: Vec::new(), indices: Vec::new(), indptr: vec![0] };
    for row in rows {
        let norm = if is_unit { row.iter().map(|(_, x)| x * x).sum::<f64>().sqrt() } else { 1.0 };
        csr.indices.extend(row.iter().map(|(column, _)| column));
        csr.data.extend(row.iter().map(|(_, value)| V::round(value / norm)));
        csr.indptr.push(csr.data.len() as i32);
    }
    csr
}

/// For each row, the others that score above zero, best first.
fn brute_force<V: Score>(matrix: Matrix<'_, V>, keys: &[u32]) -> Vec<Vec<(i64, f64)>> {
    let mut by_column = vec![Vec::new(); COLUMNS];
    for row in 0..matrix.rows() {
        matrix.row(row).for_each(|at| by_column[matrix.indices[at] as usize].push((row, at)));
    }
    let hits = |query: usize| {
        let mut sums = vec![V::default(); matrix.rows()];
        for at in matrix.row(query) {
            for &(row, theirs) in &by_column[matrix.indices[at] as usize] {
                sums[row] = sums[row] + matrix.data[at] * matrix.data[theirs];
            }
        }
        let mut hits: Vec<_> = (0..).zip(sums.iter().map(|sum| sum.widen())).collect();
        hits.retain(|&(row, sum)| {
            sum > 0.0 && row != query as i64 && keys[row as usize] == keys[query]
        });
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        hits
    };
    (0..matrix.rows()).map(hits).collect()
}

fn check<V: Score>(
    rows: &[Row],
    is_unit: bool,
    (k, edge, shelves): (usize, usize, u32),
) -> Result<()> {
    let (csr, job) = (csr_of::<V>(rows, is_unit), &Job::uninterrupted(3));
    let keys: Vec<_> = (0..rows.len() as u32).map(|row| row / 3 % shelves).collect();
    let matrix = Matrix::of(&csr, COLUMNS);
    let (searcher, all) = (Searcher::new(matrix, Some(&keys), job)?, brute_force(matrix, &keys));
    // It is exactly some score, so every bound meets its edge.
    let threshold = all[edge % all.len()].get(edge % 7).map_or(0.0, |hit| hit.1);
    let reaching = |row: usize| all[row].iter().copied().filter(|hit| hit.1 >= threshold);

    let (ask, mut lists) = (Ask { k, threshold, mask: None }, Lists::default());
    let mut plan = searcher.plan(Queries::Own, ask, false, job)?;
    for (method, level) in Level::available().flat_map(|level| {
        [Method::Filter, Method::SumRare, Method::SumAll].map(|method| (method, level))
    }) {
        plan.force(method, threshold / searcher.longest.powi(2) * 0.999);
        searcher.prepare(&plan, &mut lists, job)?;
        let (searcher, plan, lists) = (&searcher, &plan, &lists);
        let search =
            Search { searcher, queries: Queries::Own, ask, plan, lists, level, looks_ahead: false };
        let found = search.all(job)?;
        for (row, ends) in found.indptr.windows(2).enumerate() {
            let hits = (ends[0] as usize..ends[1] as usize)
                .map(|at| (found.indices[at], found.data[at].widen()));
            assert!(hits.eq(reaching(row).take(k)), "{method:?} at {}, row {row}", level.name());
        }
    }

    // Scores are symmetric, as the rows are sorted.
    let mut expected = Vec::new();
    for row in 0..rows.len() {
        let mut earlier = reaching(row).map(|hit| hit.0);
        let joined = earlier.find(|&other| expected.get(other as usize) == Some(&other));
        expected.push(joined.unwrap_or(row as i64));
    }
    let ask = Ask { k: usize::MAX, ..ask };
    let plan = searcher.plan(Queries::Own, ask, false, job)?;
    assert_eq!(searcher.duplicates(ask, (&plan, &lists), |_| Ok(()), job)?.rows, expected);
    Ok(())
}

/// Some rows come many times, each time with or without a rare term of its own.
fn rows() -> impl Strategy<Value = Vec<Row>> {
    let column = prop_oneof![0..4, 0..30, 0..200];
    let value = prop_oneof![Just(1.0), Just(2.0), 0.001..4.0];
    let row = prop::collection::btree_map(column, value, 0..14);
    let copies = prop_oneof![60 => Just(1), 6 => 2..5, 1 => 130..200];
    prop::collection::vec((row, copies, any::<bool>()), 1..120).prop_map(|rows| {
        let mut all = Vec::new();
        for (row, copies, differ) in rows {
            let own = |nth: i32| differ.then_some((200 + nth, 1.0));
            all.extend((0..copies).map(|nth| row.clone().into_iter().chain(own(nth)).collect()));
        }
        all
    })
}

proptest! {
    #![proptest_config(crate::seeded::cases(30))]

    #[test]
    fn every_level_and_method_finds_what_brute_force_finds(
        rows in rows(),
        is_unit: bool,
        is_single: bool,
        asked in (prop_oneof![1..12_usize, Just(usize::MAX)], 0..9999_usize, 1..3_u32),
    ) {
        if is_single { check::<f32>(&rows, is_unit, asked)? } else { check::<f64>(&rows, is_unit, asked)? }
    }
}
