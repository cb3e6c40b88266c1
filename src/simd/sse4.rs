//! Four lanes, on x86-64 processors since about 2009.

#[allow(clippy::wildcard_imports)]
use std::arch::x86_64::*;

use bytemuck::cast;

use super::Simd;
use super::bytes::{Block, ByteSet};

/// Only [`Self::detect`] makes one.
#[derive(Clone, Copy)]
pub struct Sse4(());

impl Sse4 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("ssse3")
            && is_x86_feature_detected!("sse4.1")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }
}

impl Simd for Sse4 {
    type Vector = __m128i;
    const LANES: usize = 4;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "ssse3,sse4.1,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn min_max(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { [_mm_min_epu32(a, b), _mm_max_epu32(a, b)] }
    }

    #[inline(always)]
    fn permute(self, vector: __m128i, from: __m128i) -> __m128i {
        let from: [u32; 4] = cast(from);
        let bytes = self.vector(|lane| from[lane % 4] * 0x0404_0404 + 0x0302_0100);
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm_shuffle_epi8(vector, bytes) }
    }

    #[inline(always)]
    fn choose(self, [a, b]: [__m128i; 2], mask: __m128i) -> __m128i {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm_blendv_epi8(a, b, mask) }
    }

    #[inline(always)]
    fn members(self, set: &ByteSet, block: &Block) -> u64 {
        let mut vectors: [__m128i; 4] = cast(*block);
        for bytes in &mut vectors {
            // SAFETY: `self` proves that the processor has these instructions.
            unsafe {
                let high = _mm_and_si128(_mm_srli_epi16::<4>(*bytes), _mm_set1_epi8(0x0F));
                let outside = _mm_and_si128(
                    _mm_shuffle_epi8(cast(set.outsiders), *bytes),
                    _mm_shuffle_epi8(cast(ByteSet::NIBBLE_BITS), high),
                );
                *bytes = _mm_cmpeq_epi8(outside, _mm_setzero_si128());
            }
        }
        self.high_bits(&cast(vectors))
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16], nibbles: &Block) -> Block {
        let mut vectors: [__m128i; 4] = cast(*nibbles);
        for bytes in &mut vectors {
            // SAFETY: `self` proves that the processor has these instructions.
            *bytes = unsafe { _mm_shuffle_epi8(cast(table), *bytes) };
        }
        cast(vectors)
    }

    #[inline(always)]
    fn high_bits(self, block: &Block) -> u64 {
        let mut bits = 0;
        for (nth, bytes) in cast::<_, [__m128i; 4]>(*block).into_iter().enumerate() {
            // SAFETY: `self` proves that the processor has these instructions.
            bits |= (unsafe { _mm_movemask_epi8(bytes) } as u64) << (16 * nth);
        }
        bits
    }
}
