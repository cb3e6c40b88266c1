//! The scan of one byte at a time, to which tests and the fuzzer hold every back end.

use std::ops::Range;

use super::{ByteClass, Scanner};
use crate::text::batch::Span;

/// Panics if a back end finds other runs in one of these ranges of a padded text.
///
/// Bit `n` of `members` puts the ASCII byte `n` in the class.
pub fn check_every_backend(
    members: u128,
    singles: bool,
    text: &[u8],
    ranges: impl IntoIterator<Item = Range<usize>>,
) {
    let class = || ByteClass::new(|byte| members >> byte & 1 == 1, singles);
    let backends = Scanner::backends(&class()).into_iter();
    let scanners: Vec<_> = backends.map(|backend| Scanner { class: class(), backend }).collect();
    for range in ranges {
        let expected = plain_runs(scanners[0].class(), text, range.clone());
        for scanner in &scanners {
            let mut edges = vec![0; Scanner::room_for(range.len())];
            assert_eq!(scanner.runs(text, range.clone(), &mut edges), expected);
        }
    }
}

fn plain_runs(class: &ByteClass, text: &[u8], range: Range<usize>) -> Vec<Span> {
    let mut runs: Vec<Span> = Vec::new();
    for at in range.filter(|&at| class.contains(text[at])) {
        match runs.last_mut() {
            Some(run) if run.end as usize == at => run.end += 1,
            _ => runs.push(Span::new(at..at + 1)),
        }
    }
    runs.retain(|run| class.singles || run.size() > 1);
    runs
}
