//! An id and its count in 32 bits, which order as the ids do.
//!
//! The count gets the bits that the id leaves. The few that need more are kept aside.

use crate::simd::vectorized;

/// How the 32 bits are divided between id and count.
#[derive(Debug, Clone, Copy)]
pub struct Packing {
    id_bits: u32,
}

/// What packing found out about the counts.
pub struct Packed {
    packing: Packing,
    /// The greatest, without its sign.
    pub max_count: u32,
}

impl Packing {
    /// For ids below a limit of at most 2^31.
    pub fn new(id_limit: usize) -> Self {
        Self { id_bits: (id_limit.max(2) - 1).ilog2() + 1 }
    }

    #[inline(always)]
    pub fn pack(self, id: u32, count: i32) -> u32 {
        id << (32 - self.id_bits) | count.wrapping_sub(1) as u32 & u32::MAX >> self.id_bits
    }

    #[inline(always)]
    pub fn id(self, item: u32) -> u32 {
        item >> (32 - self.id_bits)
    }

    #[inline(always)]
    pub fn count(self, item: u32) -> i32 {
        ((item << self.id_bits) as i32 >> self.id_bits) + 1
    }

    /// The greatest count that fits.
    #[inline(always)]
    pub fn most(self) -> i32 {
        1 << (31 - self.id_bits)
    }

    #[inline(always)]
    fn holds(self, count: i32) -> bool {
        self.count(self.pack(0, count)) == count
    }

    pub fn pack_all(self, ids: &[u32], counts: &[i32], items: &mut [u32]) -> Packed {
        let max_count = vectorized!({
            let mut max_count = 0;
            for ((item, &id), &count) in items.iter_mut().zip(ids).zip(counts) {
                *item = self.pack(id, count);
                max_count = count.unsigned_abs().max(max_count);
            }
            max_count
        });
        Packed { packing: self, max_count }
    }

    pub fn unpack_all(self, items: &[u32], ids: &mut [u32], counts: &mut [i32]) {
        vectorized!(for ((&item, id), count) in items.iter().zip(ids).zip(counts) {
            (*id, *count) = (self.id(item), self.count(item));
        });
    }
}

impl Packed {
    /// The positions of the counts that did not fit.
    pub fn misfits(&self, counts: &[i32]) -> impl Iterator<Item = usize> {
        let all_fit = self.packing.holds((self.max_count as i32).wrapping_neg());
        (0..if all_fit { 0 } else { counts.len() }).filter(|&at| !self.packing.holds(counts[at]))
    }
}
