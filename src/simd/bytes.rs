//! Blocks of bytes, and the operations on them that need no particular instruction.

use bytemuck::Pod;

pub const BLOCK: usize = 64;

pub type Block = [u8; BLOCK];

/// Room for a position for each byte of a block, and for a vector's worth more.
pub type Positions = [u32; BLOCK + 16];

/// What a string is made of, in one of Python's three layouts.
pub trait Unit: Pod + Ord + From<u8> + Into<u32> {}

impl Unit for u8 {}
impl Unit for u16 {}
impl Unit for u32 {}

/// Some ASCII bytes, and all the bytes above them.
pub struct ByteSet {
    members: [bool; 256],
    /// Bit `h` of entry `l` is set if the ASCII byte `16 * h + l` is not a member.
    pub(super) outsiders: [u8; 16],
}

impl ByteSet {
    /// The bit of `outsiders` that each high nibble selects: none, above ASCII.
    pub(super) const NIBBLE_BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

    pub fn new(is_member: impl Fn(u8) -> bool) -> Self {
        let members: [bool; 256] = std::array::from_fn(|at| at >= 0x80 || is_member(at as u8));
        let column = |low: usize| (0..8).map(|h| u8::from(!members[16 * h + low]) << h).sum();
        Self { members, outsiders: std::array::from_fn(column) }
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.members[usize::from(byte)]
    }
}

#[inline(always)]
pub(super) fn narrow<U: Unit>(units: &[U]) -> Block {
    let mut padded;
    let units: &[U; BLOCK] = if let Some(whole) = units.first_chunk() {
        whole
    } else {
        padded = [0.into(); BLOCK];
        padded[..units.len()].copy_from_slice(units);
        &padded
    };
    let mut block = [0; BLOCK];
    for (byte, &unit) in block.iter_mut().zip(units) {
        *byte = unit.min(u8::MAX.into()).into() as u8;
    }
    block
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

/// Eight positions are written for every eight bits, needed or not: there is no branch.
#[inline(always)]
pub(super) fn list_bits(bits: u64, base: u32, out: &mut Positions) {
    let mut written = 0;
    for (first, byte) in (0..).step_by(8).zip(bits.to_le_bytes()) {
        for (position, bit) in out[written..written + 8].iter_mut().zip(SET_BITS[byte as usize]) {
            *position = base + first + bit;
        }
        written += byte.count_ones() as usize;
    }
}

/// Gives the position of each set bit, ascending.
pub struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let at = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % BLOCK)?;
        self.0 &= self.0 - 1;
        Some(at)
    }
}
