//! Eight lanes, on x86-64 processors since about 2013.

#[allow(clippy::wildcard_imports)]
use std::arch::x86_64::*;

use bytemuck::cast;

use super::Simd;
use super::bytes::{Block, ByteSet};

/// Only [`Self::detect`] makes one.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }
}

impl Simd for Avx2 {
    type Vector = __m256i;
    const LANES: usize = 8;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn min_max(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { [_mm256_min_epu32(a, b), _mm256_max_epu32(a, b)] }
    }

    #[inline(always)]
    fn permute(self, vector: __m256i, from: __m256i) -> __m256i {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm256_permutevar8x32_epi32(vector, from) }
    }

    #[inline(always)]
    fn choose(self, [a, b]: [__m256i; 2], mask: __m256i) -> __m256i {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm256_blendv_epi8(a, b, mask) }
    }

    #[inline(always)]
    fn members(self, set: &ByteSet, block: &Block) -> u64 {
        let mut vectors: [__m256i; 2] = cast(*block);
        for bytes in &mut vectors {
            // SAFETY: `self` proves that the processor has these instructions.
            unsafe {
                let high = _mm256_and_si256(_mm256_srli_epi16::<4>(*bytes), _mm256_set1_epi8(0x0F));
                let outside = _mm256_and_si256(
                    _mm256_shuffle_epi8(cast([set.outsiders; 2]), *bytes),
                    _mm256_shuffle_epi8(cast([ByteSet::NIBBLE_BITS; 2]), high),
                );
                *bytes = _mm256_cmpeq_epi8(outside, _mm256_setzero_si256());
            }
        }
        self.high_bits(&cast(vectors))
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16], nibbles: &Block) -> Block {
        let mut vectors: [__m256i; 2] = cast(*nibbles);
        for bytes in &mut vectors {
            // SAFETY: `self` proves that the processor has these instructions.
            *bytes = unsafe { _mm256_shuffle_epi8(cast([table; 2]), *bytes) };
        }
        cast(vectors)
    }

    #[inline(always)]
    fn high_bits(self, block: &Block) -> u64 {
        let [low, high]: [__m256i; 2] = cast(*block);
        // SAFETY: `self` proves that the processor has these instructions.
        let halves = unsafe { [_mm256_movemask_epi8(low), _mm256_movemask_epi8(high)] };
        u64::from(halves[0] as u32) | u64::from(halves[1] as u32) << 32
    }
}
