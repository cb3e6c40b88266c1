//! Counts the distinct n-grams of a sequence with a suffix array, without generating them.

use crate::analyze::{NgramRange, count_ngrams};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::weight::CountGroup;

/// No n-gram has this symbol in it.
pub const BREAK: u32 = u32::MAX;

/// Appends the counts of the distinct n-grams, of which there must be fewer than 2³¹ with repeats.
pub fn group_ngrams(
    symbols: &[u32],
    sizes: &NgramRange,
    groups: &mut Vec<CountGroup>,
    job: &Job<'_>,
) -> Result<()> {
    let runs = symbols.split(|&symbol| symbol == BREAK);
    let mut singles: usize = runs.map(|run| count_ngrams(run.len(), sizes)).sum();
    if singles == 0 {
        return Ok(());
    }
    // Consecutive suffixes that share a prefix: its length, and the first of them.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (rank, shared) in shared_prefixes(symbols, job)?.into_iter().enumerate() {
        job.check_at(rank)?;
        let (shared, mut first) = (shared as usize, rank);
        while let Some((length, start)) = open.pop_if(|last| last.0 > shared) {
            // Any shorter prefix is shared by more suffixes than these.
            let shortest = 1 + shared.max(open.last().map_or(0, |outer| outer.0));
            let terms = (length.min(*sizes.end()) + 1).saturating_sub(shortest.max(*sizes.start()));
            let count = rank + 1 - start;
            if terms > 0 {
                groups.try_push(CountGroup { count: count as i32, terms: terms as u32 })?;
                singles -= count * terms;
            }
            first = start;
        }
        if shared > open.last().map_or(0, |last| last.0) {
            open.try_push((shared, first))?;
        }
    }
    groups.try_extend(
        (singles > 0).then_some(CountGroup { count: 1, terms: singles as u32 }).into_iter(),
    )
}

/// For each suffix in sorted order, how many symbols it shares with the next (Kasai's algorithm).
fn shared_prefixes(symbols: &[u32], job: &Job<'_>) -> Result<Vec<u32>> {
    let (suffixes, ranks) = sorted_suffixes(symbols, job)?;
    let (mut prefixes, mut shared) = (memory::zeroed(symbols.len())?, 0_usize);
    for (at, &rank) in ranks.iter().enumerate() {
        job.check_at(at)?;
        shared = suffixes.get(rank as usize + 1).map_or(0, |&(_, next)| {
            let known = shared.saturating_sub(1);
            let pairs = symbols[at + known..].iter().zip(&symbols[next as usize + known..]);
            known + pairs.take_while(|&(a, b)| a == b && *a != BREAK).count()
        });
        prefixes[rank as usize] = shared as u32;
    }
    Ok(prefixes)
}

/// A sort key, and where the suffix starts.
type Suffix = (u64, u32);

/// The suffixes in order and the rank of each, by prefix doubling.
fn sorted_suffixes(symbols: &[u32], job: &Job<'_>) -> Result<(Vec<Suffix>, Vec<u32>)> {
    let firsts = symbols.iter().enumerate().map(|(at, &symbol)| (u64::from(symbol), at as u32));
    let (mut suffixes, mut ranks) = (memory::collect(firsts)?, memory::zeroed(symbols.len())?);
    let mut compared = 1;
    loop {
        job.check()?;
        job.sort_by_key(&mut suffixes, |&(key, _)| key)?;
        let mut distinct = 0_u32;
        for equals in suffixes.chunk_by(|a, b| a.0 == b.0) {
            for &(_, at) in equals {
                ranks[at as usize] = distinct;
            }
            distinct += 1;
        }
        if distinct as usize == symbols.len() {
            return Ok((suffixes, ranks));
        }
        for (key, at) in &mut suffixes {
            let later = ranks.get(*at as usize + compared).map_or(0, |rank| rank + 1);
            *key = u64::from(ranks[*at as usize]) << 32 | u64::from(later);
        }
        compared *= 2;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(500))]

        #[test]
        fn counts_equal_those_of_a_map_of_the_ngrams(
            symbols in prop::collection::vec(prop_oneof![9 => Just(0), 4 => 1..3_u32, 1 => Just(BREAK)], 0..60),
            least in 1..6_usize,
            most in 1..70_usize,
        ) {
            let (mut plain, mut groups) = (HashMap::<_, i32>::new(), Vec::new());
            for ngram in (least..=most).flat_map(|n| symbols.windows(n)).filter(|w| !w.contains(&BREAK)) {
                *plain.entry(ngram).or_default() += 1;
            }
            group_ngrams(&symbols, &(least..=most), &mut groups, &Job::uninterrupted(1))?;
            let mut found: Vec<_> = groups.iter().flat_map(|g| vec![g.count; g.terms as usize]).collect();
            let mut expected: Vec<_> = plain.into_values().collect();
            found.sort_unstable();
            expected.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
