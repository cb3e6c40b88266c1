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

/// Whether one row is a multiple of the other.
fn are_parallel(a: &Row, b: &Row) -> bool {
    let is_in_ratio = |(x, y): (&(i32, f64), &(i32, f64))| {
        x.0 == y.0 && (x.1 * b[0].1 / (y.1 * a[0].1) - 1.0).abs() < 1e-14
    };
    !a.is_empty() && a.len() == b.len() && a.iter().zip(b).all(is_in_ratio)
}

/// For each row, the others that score above zero, best first. For cosines, `unscaled` has the
/// rows.
fn brute_force<V: Score>(
    matrix: Matrix<'_, V>,
    keys: &[u32],
    unscaled: Option<&[Row]>,
) -> Vec<Vec<(i64, f64)>> {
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
        for ((_, sum), row) in hits.iter_mut().zip(unscaled.unwrap_or_default()) {
            let is_equal = unscaled.is_some_and(|rows| are_parallel(&rows[query], row));
            *sum = if is_equal { 1.0 } else { sum.min(1.0 - V::EPSILON / 2.0) };
        }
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
    (is_unit, is_cosine): (bool, bool),
    (k, edge, partitions, allowed_one_in): (usize, usize, u32, usize),
) -> Result<()> {
    let (csr, job) = (csr_of::<V>(rows, is_unit), &Job::uninterrupted(3));
    let keys: Vec<_> = (0..rows.len() as u32).map(|row| row / 3 % partitions).collect();
    let matrix = Matrix::of(&csr, COLUMNS);
    let searcher = Searcher::new(matrix, Some(&keys), job)?;
    let searcher = if is_cosine { searcher.with_cosine_scores() } else { searcher };
    let all = brute_force(matrix, &keys, is_cosine.then_some(rows));
    // It is exactly some score, so every bound meets its edge.
    let threshold = all[edge % all.len()].get(edge % 7).map_or(0.0, |hit| hit.1);
    let reaching = |row: usize| all[row].iter().copied().filter(|hit| hit.1 >= threshold);

    let mask: Vec<_> = (1..=rows.len()).map(|nth| u8::from(nth % allowed_one_in == 0)).collect();
    let allows = |row: u32| mask[row as usize] != 0;
    let options = SearchOptions { k, threshold, mask: (allowed_one_in > 1).then_some(&allows) };
    let mut index = InvertedIndex::default();
    let mut plan = searcher.plan(Queries::Indexed, options, false, job)?;
    for (method, level) in Level::available().flat_map(|level| {
        [Method::Filter, Method::SumRare, Method::SumAll].map(|method| (method, level))
    }) {
        plan.force(method, threshold / searcher.max_norm.powi(2) * 0.999);
        searcher.prepare(&plan, &mut index, job)?;
        let search =
            Search { level, ..Search::new(&searcher, Queries::Indexed, options, (&plan, &index)) };
        let found = search.all(job)?;
        for (row, ends) in found.indptr.windows(2).enumerate() {
            let hits = (ends[0] as usize..ends[1] as usize)
                .map(|at| (found.indices[at], found.data[at].widen()));
            let allowed = reaching(row).filter(|hit| mask[hit.0 as usize] != 0);
            assert!(hits.eq(allowed.take(k)), "{method:?} at {}, row {row}", level.name());
        }
    }

    // Scores are symmetric, as the rows are sorted.
    let mut expected = Vec::new();
    for row in 0..rows.len() {
        let mut earlier = reaching(row).map(|hit| hit.0);
        let joined = earlier.find(|&other| expected.get(other as usize) == Some(&other));
        expected.push(joined.unwrap_or(row as i64));
    }
    let options = SearchOptions { k: usize::MAX, threshold, mask: None };
    let plan = searcher.plan(Queries::Indexed, options, false, job)?;
    searcher.prepare(&plan, &mut index, job)?;
    assert_eq!(searcher.duplicates(options, (&plan, &index), |_| Ok(()), job)?.rows, expected);
    Ok(())
}

#[derive(Debug, Clone, Copy)]
enum Variation {
    Same,
    Multiples,
    /// Each but the last has a rare term of its own, with this value.
    OwnTerm(f64),
}

/// Some rows come many times.
fn rows() -> impl Strategy<Value = Vec<Row>> {
    let column = prop_oneof![0..4, 0..30, 0..200];
    let value = prop_oneof![Just(1.0), Just(2.0), 0.001..4.0];
    let row = prop::collection::btree_map(column, value, 0..14);
    let copies = prop_oneof![60 => Just(1), 6 => 2..5, 1 => 130..200];
    let variations =
        &[Variation::Same, Variation::Multiples, Variation::OwnTerm(1.0), Variation::OwnTerm(1e-9)];
    let groups = prop::collection::vec((row, copies, prop::sample::select(variations)), 1..120);
    groups.prop_map(|groups| {
        let mut all = Vec::new();
        for (row, copies, variation) in groups {
            for nth in 0..copies {
                let mut row: Row = row.clone().into_iter().collect();
                match variation {
                    Variation::Multiples => row.iter_mut().for_each(|x| x.1 *= f64::from(nth + 1)),
                    Variation::OwnTerm(value) if nth + 1 < copies => row.push((200 + nth, value)),
                    _ => {}
                }
                all.push(row);
            }
        }
        all
    })
}

#[test]
fn templated_rows_of_any_length_are_filtered_in_one_run_for_each_term() -> Result<()> {
    for (words, k) in [(3, 100), (48, 1), (300, 10)] {
        let row = |id| (0..words).chain([words + id]).map(|column| (column, 1.0)).collect();
        let rows: Vec<Row> = (0..400).map(row).collect();
        let (csr, job) = (csr_of::<f64>(&rows, true), &Job::uninterrupted(2));
        let searcher = Searcher::new(Matrix::of(&csr, 1000), None, job)?;
        let plan = searcher.plan(
            Queries::Indexed,
            SearchOptions { k, threshold: 0.0, mask: None },
            false,
            job,
        )?;
        assert!(plan.methods.iter().all(|&method| method == Method::Filter));
        let lists = signatures::Signatures::new(&searcher.partitions[0], 0.0, job)?;
        assert!(
            lists.runs_from(0).iter().cloned().eq((0..words as u32).map(|term| lists.of(term)))
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded::cases(45))]

    #[test]
    fn every_level_and_method_finds_what_brute_force_finds(
        rows in rows(),
        scaling in prop_oneof![Just((false, false)), Just((true, false)), Just((true, true))],
        is_single: bool,
        settings in (prop_oneof![1..12_usize, Just(usize::MAX)], 0..9999_usize, 1..3_u32, prop_oneof![Just(1), 1..90_usize]),
    ) {
        if is_single { check::<f32>(&rows, scaling, settings)? } else { check::<f64>(&rows, scaling, settings)? }
    }
}
