//! Four lanes, on every 64-bit Arm processor.

#[allow(clippy::wildcard_imports)]
use std::arch::aarch64::*;

use bytemuck::cast;

use super::Simd;
use super::bytes::{Block, ByteSet};

#[derive(Clone, Copy)]
pub struct Neon;

impl Simd for Neon {
    type Vector = uint32x4_t;
    const LANES: usize = 4;

    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn min_max(self, a: uint32x4_t, b: uint32x4_t) -> [uint32x4_t; 2] {
        // SAFETY: NEON is part of AArch64.
        unsafe { [vminq_u32(a, b), vmaxq_u32(a, b)] }
    }

    #[inline(always)]
    fn permute(self, vector: uint32x4_t, from: uint32x4_t) -> uint32x4_t {
        let from: [u32; 4] = cast(from);
        let bytes = self.vector(|lane| from[lane % 4] * 0x0404_0404 + 0x0302_0100);
        // SAFETY: NEON is part of AArch64.
        cast(unsafe { vqtbl1q_u8(cast(vector), cast(bytes)) })
    }

    #[inline(always)]
    fn choose(self, [a, b]: [uint32x4_t; 2], mask: uint32x4_t) -> uint32x4_t {
        // SAFETY: NEON is part of AArch64.
        unsafe { vbslq_u32(mask, b, a) }
    }

    #[inline(always)]
    fn members(self, set: &ByteSet, block: &Block) -> u64 {
        // SAFETY: NEON is part of AArch64.
        let is_outside = |bytes| unsafe {
            vtstq_u8(
                vqtbl1q_u8(cast(set.outsiders), vandq_u8(bytes, vdupq_n_u8(0x0F))),
                vqtbl1q_u8(cast(ByteSet::NIBBLE_BITS), vshrq_n_u8::<4>(bytes)),
            )
        };
        !bits_of(block, is_outside)
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16], nibbles: &Block) -> Block {
        let mut vectors: [uint8x16_t; 4] = cast(*nibbles);
        for bytes in &mut vectors {
            // SAFETY: NEON is part of AArch64.
            *bytes = unsafe { vqtbl1q_u8(cast(table), *bytes) };
        }
        cast(vectors)
    }

    #[inline(always)]
    fn high_bits(self, block: &Block) -> u64 {
        // SAFETY: NEON is part of AArch64.
        bits_of(block, |bytes| unsafe { vcgtq_u8(bytes, vdupq_n_u8(0x7F)) })
    }
}

/// `test` sets all the bits of a byte, or none.
#[inline(always)]
fn bits_of(block: &Block, test: impl Fn(uint8x16_t) -> uint8x16_t) -> u64 {
    const PLACES: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
    let vectors: [uint8x16_t; 4] = cast(*block);
    // SAFETY: NEON is part of AArch64.
    unsafe {
        let [a, b, c, d] = vectors.map(|bytes| vandq_u8(test(bytes), cast(PLACES)));
        // Three rounds of adding neighbours pack eight lanes into each byte.
        let sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)))
    }
}
