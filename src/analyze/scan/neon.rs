//! Masks of members by NEON, which every 64-bit Arm processor has.

#[allow(clippy::wildcard_imports)]
use std::arch::aarch64::*;
use std::ops::Range;

use super::{BLOCK, ByteClass, NIBBLE_BITS};

pub fn find_edges(class: &ByteClass, text: &[u8], range: Range<usize>, edges: &mut [u32]) -> usize {
    super::find_edges(class, text, range, edges, |block| mask(class, block))
}

#[inline(always)]
fn mask(class: &ByteClass, block: &[u8; BLOCK]) -> u64 {
    const PLACES: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
    // SAFETY: NEON is part of AArch64, and each load reads 16 bytes of a slice of that length.
    unsafe {
        let load = |bytes: &[u8]| vld1q_u8(bytes[..16].as_ptr());
        let quarter = |at: usize| {
            let bytes = load(&block[at..]);
            let outside = vtstq_u8(
                vqtbl1q_u8(load(&class.outsiders), vandq_u8(bytes, vdupq_n_u8(0x0F))),
                vqtbl1q_u8(load(&NIBBLE_BITS), vshrq_n_u8::<4>(bytes)),
            );
            vbicq_u8(load(&PLACES), outside)
        };
        // Three rounds of adding neighbours pack eight lanes into each byte.
        let sums =
            vpaddq_u8(vpaddq_u8(quarter(0), quarter(16)), vpaddq_u8(quarter(32), quarter(48)));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)))
    }
}
