//! Sixteen lanes, with the instructions that every processor with AVX-512 has had since 2017.

#[allow(clippy::wildcard_imports)]
use std::arch::x86_64::*;

use bytemuck::cast;

use super::Simd;
use super::bytes::{Block, ByteSet, Positions, Unit};

/// Only [`Self::detect`] makes one.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }
}

impl Simd for Avx512 {
    type Vector = __m512i;
    const LANES: usize = 16;

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn min_max(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { [_mm512_min_epu32(a, b), _mm512_max_epu32(a, b)] }
    }

    #[inline(always)]
    fn permute(self, vector: __m512i, from: __m512i) -> __m512i {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm512_permutexvar_epi32(from, vector) }
    }

    #[inline(always)]
    fn choose(self, [a, b]: [__m512i; 2], mask: __m512i) -> __m512i {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm512_mask_blend_epi32(_mm512_movepi32_mask(mask), a, b) }
    }

    #[inline(always)]
    fn members(self, set: &ByteSet, block: &Block) -> u64 {
        let bytes = cast(*block);
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe {
            let high = _mm512_and_si512(_mm512_srli_epi16::<4>(bytes), _mm512_set1_epi8(0x0F));
            _mm512_testn_epi8_mask(
                _mm512_shuffle_epi8(cast([set.outsiders; 4]), bytes),
                _mm512_shuffle_epi8(cast([ByteSet::NIBBLE_BITS; 4]), high),
            )
        }
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16], nibbles: &Block) -> Block {
        // SAFETY: `self` proves that the processor has these instructions.
        cast(unsafe { _mm512_shuffle_epi8(cast([table; 4]), cast(*nibbles)) })
    }

    #[inline(always)]
    fn high_bits(self, block: &Block) -> u64 {
        // SAFETY: `self` proves that the processor has these instructions.
        unsafe { _mm512_movepi8_mask(cast(*block)) }
    }

    #[inline(always)]
    fn narrow<U: Unit>(self, units: &[U]) -> Block {
        let from = |at: usize| units.as_ptr().wrapping_add(at);
        // SAFETY: `self` proves that the processor has these instructions. A masked load touches
        // only the units whose bits are set, and those lie within the slice.
        unsafe {
            let mask = _bzhi_u64(u64::MAX, units.len().min(64) as u32);
            match size_of::<U>() {
                1 => cast(_mm512_maskz_loadu_epi8(mask, from(0).cast())),
                2 => {
                    let low = _mm512_maskz_loadu_epi16(mask as u32, from(0).cast());
                    let high = _mm512_maskz_loadu_epi16((mask >> 32) as u32, from(32).cast());
                    cast([_mm512_cvtusepi16_epi8(low), _mm512_cvtusepi16_epi8(high)])
                }
                _ => {
                    let mut quarters = [_mm_setzero_si128(); 4];
                    for (nth, bytes) in quarters.iter_mut().enumerate() {
                        let (mask, from) = ((mask >> (16 * nth)) as u16, from(16 * nth).cast());
                        *bytes = _mm512_cvtusepi32_epi8(_mm512_maskz_loadu_epi32(mask, from));
                    }
                    cast(quarters)
                }
            }
        }
    }

    #[inline(always)]
    fn list_bits(self, bits: u64, base: u32, out: &mut Positions) {
        let mut written = 0;
        for first in [0, 16, 32, 48] {
            let (bits, offsets) = ((bits >> first) as u16, self.vector(|lane| first + lane as u32));
            // SAFETY: `self` proves that the processor has these instructions.
            let listed: [u32; 16] = cast(unsafe {
                _mm512_maskz_compress_epi32(
                    bits,
                    _mm512_add_epi32(offsets, _mm512_set1_epi32(base as i32)),
                )
            });
            out[written..written + 16].copy_from_slice(&listed);
            written += bits.count_ones() as usize;
        }
    }
}
