//! One number at a time, for any processor.

use super::Simd;
use super::bytes::{Block, ByteSet};

#[derive(Clone, Copy)]
pub struct Scalar;

impl Simd for Scalar {
    type Vector = u32;
    const LANES: usize = 1;

    #[inline(never)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    fn min_max(self, a: u32, b: u32) -> [u32; 2] {
        [a.min(b), a.max(b)]
    }

    fn permute(self, vector: u32, _: u32) -> u32 {
        vector
    }

    fn choose(self, pair: [u32; 2], mask: u32) -> u32 {
        pair[usize::from(mask != 0)]
    }

    fn members(self, set: &ByteSet, block: &Block) -> u64 {
        block.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(set.contains(byte)))
    }

    fn look_up(self, table: [u8; 16], nibbles: &Block) -> Block {
        nibbles.map(|nibble| table[usize::from(nibble & 15)])
    }

    fn high_bits(self, block: &Block) -> u64 {
        block.as_chunks().0.iter().rev().fold(0, |mask, &word| {
            let bits = u64::from_le_bytes(word) >> 7 & 0x0101_0101_0101_0101;
            // The product gathers the low bit of each byte in its top byte.
            mask << 8 | bits.wrapping_mul(0x0102_0408_1020_4080) >> 56
        })
    }
}
