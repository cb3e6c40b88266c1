//! Masks of members by SSE2, which every x86-64 processor has, and by AVX2.

#[allow(clippy::wildcard_imports)]
use std::arch::x86_64::*;
use std::ops::Range;

use bytemuck::cast;

use super::{BLOCK, ByteClass, NIBBLE_BITS, find_edges};

/// SSE2 has no table look-up, so it compares with each inclusive range of outsiders.
pub struct Sse2 {
    outsiders: Vec<(i8, i8)>,
}

impl Sse2 {
    pub fn new(class: &ByteClass) -> Self {
        let bytes: Vec<i8> = (0..=127).filter(|&byte| !class.contains(byte as u8)).collect();
        let ranges = bytes.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1]));
        Self { outsiders: ranges.collect() }
    }

    pub fn find_edges(
        &self,
        class: &ByteClass,
        text: &[u8],
        range: Range<usize>,
        edges: &mut [u32],
    ) -> usize {
        // SAFETY: SSE2 is part of x86-64.
        find_edges(class, text, range, edges, |block| unsafe { self.mask(block) })
    }

    #[inline]
    #[target_feature(enable = "sse2")]
    fn mask(&self, block: &[u8; BLOCK]) -> u64 {
        let vectors: [__m128i; 4] = cast(*block);
        let mut members = [_mm_set1_epi8(-1); 4];
        for &(first, last) in &self.outsiders {
            let (first, last) = (_mm_set1_epi8(first), _mm_set1_epi8(last));
            for (member, bytes) in members.iter_mut().zip(vectors) {
                // Bytes above 0x7F are negative, and so lie below every range.
                let beside =
                    _mm_or_si128(_mm_cmplt_epi8(bytes, first), _mm_cmpgt_epi8(bytes, last));
                *member = _mm_and_si128(*member, beside);
            }
        }
        members.iter().rev().fold(0, |mask, &member| mask << 16 | _mm_movemask_epi8(member) as u64)
    }
}

/// Proof that the processor has AVX2 and POPCNT.
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")).then_some(Self(()))
    }

    #[inline]
    #[allow(clippy::unused_self)]
    pub fn find_edges(
        &self,
        class: &ByteClass,
        text: &[u8],
        range: Range<usize>,
        edges: &mut [u32],
    ) -> usize {
        // SAFETY: `self` exists only if `detect` saw both features.
        unsafe { find_edges_avx2(class, text, range, edges) }
    }
}

#[target_feature(enable = "avx2,popcnt")]
fn find_edges_avx2(
    class: &ByteClass,
    text: &[u8],
    range: Range<usize>,
    edges: &mut [u32],
) -> usize {
    let (outsiders, nibble_bits) = (cast([class.outsiders; 2]), cast([NIBBLE_BITS; 2]));
    let half_mask = |bytes: __m256i| {
        let high_nibbles = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(0x0F));
        let outside = _mm256_and_si256(
            _mm256_shuffle_epi8(outsiders, bytes),
            _mm256_shuffle_epi8(nibble_bits, high_nibbles),
        );
        u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(outside, _mm256_setzero_si256())) as u32)
    };
    find_edges(class, text, range, edges, |block| {
        let [low, high]: [__m256i; 2] = cast(*block);
        half_mask(low) | half_mask(high) << 32
    })
}
