//! The scanner's plain twin, which reads a byte at a time. Tests and the fuzzer compare with it.

use std::ops::Range;

use super::Scanner;
use crate::simd::Level;
use crate::simd::bytes::ByteSet;
use crate::text::batch::Span;

/// Panics if a level finds other runs in one of these ranges of a padded text.
///
/// Bit `n` of `members` puts the ASCII byte `n` in the set. Every other byte ends a document.
pub fn check_every_level(
    members: u128,
    singles: bool,
    text: &[u8],
    ranges: impl IntoIterator<Item = Range<usize>>,
) {
    let scanner = Scanner { members: ByteSet::new(|byte| members >> byte & 1 == 1), singles };
    for range in ranges {
        let runs = plain_runs(&scanner, text, range.clone());
        let outsiders = range.clone().filter(|&at| !scanner.members.contains(text[at]));
        let boundaries: Vec<_> = outsiders.chain([range.end]).map(|at| at as u32).collect();
        let runs_before = |&end: &u32| runs.partition_point(|run| run.end <= end) as u32;
        let counts: Vec<_> = boundaries.iter().map(runs_before).collect();
        for level in Level::available() {
            let (mut ends, mut edges) =
                (boundaries.clone(), vec![0; Scanner::room_for(range.len())]);
            assert_eq!(scanner.runs(level, text, range.clone(), &mut ends, &mut edges), runs);
            assert_eq!(ends, counts);
        }
    }
}

fn plain_runs(scanner: &Scanner, text: &[u8], range: Range<usize>) -> Vec<Span> {
    let mut runs: Vec<Span> = Vec::new();
    for at in range.filter(|&at| scanner.members.contains(text[at])) {
        match runs.last_mut() {
            Some(run) if run.end as usize == at => run.end += 1,
            _ => runs.push(Span::new(at..at + 1)),
        }
    }
    runs.retain(|run| scanner.singles || run.size() > 1);
    runs
}
