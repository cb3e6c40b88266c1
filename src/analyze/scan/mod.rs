//! Finds the runs of a class of bytes, 64 bytes at a time.
//!
//! A back end only turns a block into a mask of its members; the rest is written once, here.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(test, feature = "twins"))]
pub mod twin;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::Range;

use crate::text::batch::Span;

const BLOCK: usize = 64;

/// Some ASCII bytes, and all the bytes above them.
pub struct ByteClass {
    members: [bool; 256],
    /// Bit `h` of entry `l` is set if the ASCII byte `16 * h + l` is not a member.
    outsiders: [u8; 16],
    /// Whether a member with no member beside it makes a run.
    singles: bool,
}

impl ByteClass {
    pub fn new(is_member: impl Fn(u8) -> bool, singles: bool) -> Self {
        let members: [bool; 256] = std::array::from_fn(|at| at >= 0x80 || is_member(at as u8));
        let column = |low: usize| (0..8).map(|h| u8::from(!members[16 * h + low]) << h).sum();
        Self { members, outsiders: std::array::from_fn(column), singles }
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.members[usize::from(byte)]
    }
}

/// The bit of [`ByteClass::outsiders`] that each high nibble selects: none, above ASCII.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const NIBBLE_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

enum Backend {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse2(x86::Sse2),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon,
}

pub struct Scanner {
    class: ByteClass,
    backend: Backend,
}

impl Scanner {
    pub fn new(class: ByteClass) -> Self {
        let backend = Self::backends(&class).pop().unwrap_or(Backend::Scalar);
        Self { class, backend }
    }

    /// Those that this processor can run, the fastest last.
    fn backends(class: &ByteClass) -> Vec<Backend> {
        let _ = class;
        let backends = [
            Some(Backend::Scalar),
            #[cfg(target_arch = "x86_64")]
            Some(Backend::Sse2(x86::Sse2::new(class))),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Backend::Avx2),
            #[cfg(target_arch = "aarch64")]
            Some(Backend::Neon),
        ];
        backends.into_iter().flatten().collect()
    }

    pub fn backend_name() -> &'static str {
        match Self::new(ByteClass::new(|_| false, true)).backend {
            Backend::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Backend::Sse2(_) => "sse2",
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Backend::Neon => "neon",
        }
    }

    pub fn class(&self) -> &ByteClass {
        &self.class
    }

    /// How long `edges` must be for a range that holds this many bytes, not counting the rest of
    /// a run that goes on past them.
    pub fn room_for(len: usize) -> usize {
        len + 2 * BLOCK
    }

    /// The longest runs of members within `range` of a padded text, written into `edges`.
    #[inline]
    pub fn runs<'e>(
        &self,
        text: &[u8],
        range: Range<usize>,
        edges: &'e mut [u32],
    ) -> &'e mut [Span] {
        let class = &self.class;
        let found = match &self.backend {
            Backend::Scalar => {
                find_edges(class, text, range, edges, |block| scalar_mask(class, block))
            }
            #[cfg(target_arch = "x86_64")]
            Backend::Sse2(sse2) => sse2.find_edges(class, text, range, edges),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(avx2) => avx2.find_edges(class, text, range, edges),
            #[cfg(target_arch = "aarch64")]
            Backend::Neon => neon::find_edges(class, text, range, edges),
        };
        bytemuck::cast_slice_mut(&mut edges[..found])
    }
}

fn scalar_mask(class: &ByteClass, block: &[u8; BLOCK]) -> u64 {
    block.iter().rev().fold(0, |mask, &byte| mask << 1 | u64::from(class.contains(byte)))
}

/// For each byte, the positions of its set bits.
static SET_BITS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut bits, mut found) = (byte as u8, 0);
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros();
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Writes the positions at which membership changes, and returns their number, which is even.
#[inline(always)]
fn find_edges(
    class: &ByteClass,
    text: &[u8],
    range: Range<usize>,
    edges: &mut [u32],
    mask_of: impl Fn(&[u8; BLOCK]) -> u64,
) -> usize {
    let (mut found, mut carry, mut at) = (0, 0, range.start);
    // The last block always has a byte beyond the range, which closes the last run.
    while at <= range.end {
        let block = text[at..].first_chunk().expect("the text is padded");
        let inside = if range.end - at < BLOCK { (1 << (range.end - at)) - 1 } else { u64::MAX };
        let mask = mask_of(block) & inside;
        let goes_on = at + BLOCK < range.end && class.contains(text[at + BLOCK]);
        let beside = mask << 1 | carry | mask >> 1 | u64::from(goes_on) << 63;
        let mask = if class.singles { mask } else { mask & beside };
        let changes = mask ^ (mask << 1 | carry);
        carry = mask >> 63;

        // Eight positions are written for every eight bits, needed or not: there is no branch.
        let out: &mut [u32; BLOCK + 8] = edges[found..].first_chunk_mut().expect("there is room");
        let mut written = 0;
        for eighth in 0..8 {
            let bits = (changes >> (8 * eighth)) as u8;
            let base = (at + 8 * eighth) as u32;
            for (edge, bit) in out[written..written + 8].iter_mut().zip(SET_BITS[bits as usize]) {
                *edge = base + bit;
            }
            written += bits.count_ones() as usize;
        }
        found += written;
        at += BLOCK;
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::batch::PADDING;

    fn check_every_range(members: u128, singles: bool, text: &[u8]) {
        let len = text.len() - PADDING;
        let ranges = (0..=BLOCK).flat_map(|start| (start..=len).map(move |end| start..end));
        twin::check_every_backend(members, singles, text, ranges);
    }

    #[test]
    fn every_backend_classifies_every_byte_and_takes_the_densest_edges() {
        let text: Vec<u8> = (0..=255).chain([0; PADDING]).collect();
        for members in [0, u128::MAX, u128::MAX / 3, 1, 1 << 127] {
            check_every_range(members, true, &text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(12))]

        #[test]
        fn every_backend_agrees_with_the_plain_scan_at_every_alignment_and_tail(
            members: u128,
            text in prop::collection::vec(prop_oneof![4 => 0..128_u8, 1 => any::<u8>()], 4 * BLOCK),
        ) {
            check_every_range(members, true, &text);
            check_every_range(members, false, &text);
        }
    }
}
