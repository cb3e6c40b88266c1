//! The 32-bit x86 variant of murmur3, with seed 0.

use std::hint::select_unpredictable;

use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::text::batch::Span;

/// Replaces `hashes` by those of the spans of a padded text.
#[inline(never)]
pub fn hash_all(text: &[u8], spans: &[Span], hashes: &mut Vec<u32>) -> Result<()> {
    hashes.clear();
    hashes.try_extend(spans.iter().map(|span| {
        let (words, _) = text[span.start as usize..].as_chunks();
        let (whole, spare) = (span.size() / 4, span.size() % 4);
        // Two rounds, needed or not, cost less than a mispredicted loop.
        let one = mix(0, words[0]);
        let mut hash = select_unpredictable(
            whole < 2,
            select_unpredictable(whole < 1, 0, one),
            mix(one, words[1]),
        );
        if whole > 2 {
            hash = words[2..whole].iter().copied().fold(hash, mix);
        }
        let tail = u32::from_le_bytes(words[whole]) & [0, 0xFF, 0xFFFF, 0xFF_FFFF][spare];
        hash ^ scramble(tail) ^ span.size() as u32
    }))?;
    // In a loop of its own, this step is vectorised.
    for hash in hashes {
        *hash = finish(*hash);
    }
    Ok(())
}

fn scramble(word: u32) -> u32 {
    word.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593)
}

fn mix(hash: u32, word: [u8; 4]) -> u32 {
    (hash ^ scramble(u32::from_le_bytes(word)))
        .rotate_left(13)
        .wrapping_mul(5)
        .wrapping_add(0xE654_6B64)
}

fn finish(hash: u32) -> u32 {
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
    hash ^ hash >> 16
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(300))]

        #[test]
        fn every_length_agrees_with_the_plain_loop(text: [u8; 64]) {
            let (spans, mut hashes) = ((0..40).map(|len| Span::new(0..len)).collect::<Vec<_>>(), Vec::new());
            hash_all(&text, &spans, &mut hashes)?;
            for (len, hash) in hashes.into_iter().enumerate() {
                let (words, rest) = text[..len].as_chunks();
                let tail = rest.iter().rev().fold(0, |tail, &byte| tail << 8 | u32::from(byte));
                prop_assert_eq!(hash, finish(words.iter().copied().fold(0, mix) ^ scramble(tail) ^ len as u32));
            }
        }
    }
}
