//! Collapses each run of two or more whitespace characters to one space, for character n-grams.

use super::normalize::Group;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::text::unicode::{self, SPACE};
use crate::text::utf8;

/// How many pairs of bytes are tested at a time.
const WINDOW: usize = 32;

pub fn collapse(group: &mut Group, job: &Job<'_>) -> Result<()> {
    group.text.rewrite(0, |text| {
        let (mut start, mut written) = (0, 0);
        for end in &mut group.ends {
            let document = std::mem::replace(&mut start, *end as usize + 1)..*end as usize;
            let len = collapsed_len(&mut text[document.clone()], job)?;
            if written < document.start {
                text.copy_within(document.start..document.start + len, written);
            }
            *end = (written + len) as u32;
            written += len + 1;
        }
        Ok(written)
    })
}

fn collapsed_len(text: &mut [u8], job: &Job<'_>) -> Result<usize> {
    // Text before `read` has been rewritten, and no run that is left lies before `at`.
    let (mut read, mut written, mut at, mut poller) = (0, 0, 0, job.poller());
    while at + 1 < text.len() {
        poller.advance_to(at)?;
        let Some(distance) = first_candidate(&text[at..text.len().min(at + WINDOW + 1)]) else {
            at += WINDOW;
            continue;
        };
        let boundary = at + distance;
        let start = utf8::previous(text, boundary);
        let mut end = start;
        while let Some(next) = after_space(text, end) {
            poller.advance_to(end)?;
            end = next;
        }
        if end > boundary {
            text.copy_within(read..start, written);
            written += start - read;
            text[written] = b' ';
            (read, written) = (end, written + 1);
        }
        at = end.max(boundary);
    }
    if written < read {
        text.copy_within(read.., written);
    }
    Ok(written + text.len() - read)
}

/// The first offset where one whitespace character could end and another begin.
#[inline]
fn first_candidate(bytes: &[u8]) -> Option<usize> {
    let may_end = |byte: u8| (byte <= b' ') | (byte >= 0x80);
    let may_start = |byte: u8| (byte <= b' ') | (byte == 0xC2) | (byte.wrapping_sub(0xE1) < 3);
    let mut boundaries = bytes.iter().zip(&bytes[1..]).map(|(&a, &b)| may_end(a) & may_start(b));
    // Most windows have none, which a loop with no early exit shows soonest.
    let has_any = boundaries.clone().fold(false, |found, is_candidate| found | is_candidate);
    has_any
        .then(|| boundaries.position(|is_candidate| is_candidate))
        .flatten()
        .map(|before| before + 1)
}

/// Where the character at `at` ends, if it is whitespace.
#[inline]
fn after_space(text: &[u8], at: usize) -> Option<usize> {
    let (c, end) = (at < text.len()).then(|| utf8::decode(text, at))?;
    (c == u32::from(b' ') || unicode::in_ranges(SPACE, c)).then_some(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn collapsed(text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        let len = collapsed_len(&mut bytes, &Job::uninterrupted(1)).unwrap();
        String::from_utf8(bytes[..len].to_vec()).unwrap()
    }

    fn plain_twin(text: &str) -> String {
        let is_space = |c: &char| unicode::in_ranges(SPACE, u32::from(*c));
        let characters: Vec<char> = text.chars().collect();
        let runs = characters.chunk_by(|a, b| is_space(a) && is_space(b));
        runs.map(|run| if let [only] = run { *only } else { ' ' }).collect()
    }

    #[test]
    fn no_pair_of_whitespace_characters_is_overlooked_at_any_place() {
        let spaces =
            || SPACE.iter().flat_map(|&(first, last)| first..=last).filter_map(char::from_u32);
        for (a, b) in spaces().flat_map(|a| spaces().map(move |b| (a, b))) {
            for before in (0..=WINDOW + 1).map(|len| "x".repeat(len)) {
                assert_eq!(collapsed(&format!("{before}{a}{b}")), format!("{before} "));
            }
        }
        assert_eq!(first_candidate("x y\né".as_bytes()), None);
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(500))]

        #[test]
        fn runs_collapse_as_they_do_a_character_at_a_time(
            text in "(x{0,40}[ \n\0\u{1c}\u{85}\u{a0}©é\u{2003}\u{200b}\u{3000}あ😀]{0,5}){0,8}",
        ) {
            prop_assert_eq!(collapsed(&text), plain_twin(&text));
        }
    }
}
