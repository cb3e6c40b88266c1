//! The 16 bytes that stand for a term.
//!
//! A short term is its own key. One is added to each byte, which UTF-8 leaves room for, and the
//! rest is zero: so NUL differs from padding, and keys compare as their terms do. The key of a
//! long term has its first eight bytes in that form, and then where the whole term is kept.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use foldhash::fast::RandomState;

pub const MAX_SHORT: usize = 16;

const ONES: u64 = 0x0101_0101_0101_0101;
const LONG: u64 = 0xFF << 56;

/// For each length, the bits that a term of that length fills.
static MASKS: [[u8; MAX_SHORT]; MAX_SHORT + 1] = {
    let mut masks = [[0; MAX_SHORT]; MAX_SHORT + 1];
    let mut len = 1;
    while len <= MAX_SHORT {
        masks[len] = (u128::MAX >> (128 - 8 * len)).to_le_bytes();
        len += 1;
    }
    masks
};

/// A short term itself, or a long term's prefix and offset.
#[derive(Debug, Clone, Copy, Eq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Key {
    low: u64,
    high: u64,
}

impl PartialEq for Key {
    /// Has no branch, unlike the derived comparison.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

impl Key {
    /// Equals no stored key.
    pub const NONE: Self = Self { low: u64::MAX, high: u64::MAX };

    /// The key of the first `len` of these bytes, or of all 16 if `len` is more.
    #[inline(always)]
    pub fn load(bytes: &[u8; MAX_SHORT], len: usize) -> Self {
        // By words, since the compiler may take a loop over the bytes one byte at a time.
        let [words, masks]: [[u64; 2]; 2] = bytemuck::cast([*bytes, MASKS[len.min(MAX_SHORT)]]);
        let half = |nth: usize| {
            u64::from_le(words[nth] & masks[nth]).wrapping_add(u64::from_le(ONES & masks[nth]))
        };
        Self { low: half(0), high: half(1) }
    }

    /// As [`Self::load`], for bytes that have no padding after them.
    #[inline]
    pub fn of(bytes: &[u8]) -> Self {
        if let Some(first) = bytes.first_chunk() {
            return Self::load(first, MAX_SHORT);
        }
        let mut padded = [0; MAX_SHORT];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self::load(&padded, bytes.len())
    }

    /// The key of words joined by spaces, which must come to a short term.
    #[inline]
    pub fn of_words<'a>(words: impl DoubleEndedIterator<Item = Term<'a>>) -> Self {
        let mut words = words.rev().map(|word| match word {
            Term::Short(key) => (key.bits(), word.size()),
            Term::Long(_) => unreachable!("the whole is short"),
        });
        let last = words.next().map_or(0, |(bits, _)| bits);
        let space = u128::from(b' ' + 1);
        let bits = words.fold(last, |later, (bits, len)| (later << 8 | space) << (8 * len) | bits);
        Self { low: bits as u64, high: (bits >> 64) as u64 }
    }

    /// The key of a long term that begins like this one and is kept at `offset`.
    #[inline]
    pub fn kept_at(self, offset: usize) -> Self {
        Self { low: self.low, high: LONG | offset as u64 }
    }

    /// Where the term is kept, if it is long.
    #[inline(always)]
    pub fn offset(self) -> Option<usize> {
        (self.high >= LONG).then_some(self.offset_unchecked())
    }

    /// Like [`Self::offset`], but meaningless for a short term.
    #[inline(always)]
    pub(super) fn offset_unchecked(self) -> usize {
        (self.high & !LONG) as usize
    }

    /// The bytes of a short term, followed by unspecified ones.
    #[inline]
    pub fn padded(self) -> [u8; MAX_SHORT] {
        // Borrows go upwards, from the bytes beyond the term.
        self.bits().wrapping_sub(u128::from(ONES) << 64 | u128::from(ONES)).to_le_bytes()
    }

    #[inline]
    fn bits(self) -> u128 {
        u128::from(self.high) << 64 | u128::from(self.low)
    }

    /// The first eight bytes, as a number that orders as they do.
    #[inline]
    pub fn prefix(self) -> u64 {
        self.low.swap_bytes()
    }

    #[inline(always)]
    pub fn hash(self, seed: &Seed) -> u64 {
        let product = u128::from(self.low ^ seed.low) * u128::from(self.high ^ seed.high);
        product as u64 ^ (product >> 64) as u64
    }
}

/// A borrowed term, which is short if it fits in a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Term<'a> {
    Short(Key),
    Long(&'a [u8]),
}

impl<'a> Term<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        if bytes.len() <= MAX_SHORT { Self::Short(Key::of(bytes)) } else { Self::Long(bytes) }
    }

    #[inline]
    pub fn hash(self, seed: &Seed) -> u64 {
        match self {
            Self::Short(key) => key.hash(seed),
            Self::Long(bytes) => {
                let mut hasher = seed.long.build_hasher();
                hasher.write(bytes);
                hasher.finish()
            }
        }
    }

    /// The `nth` group of eight bytes, as a number that orders as they do; zero past the end.
    #[inline]
    pub fn word(self, nth: usize) -> u64 {
        match (self, nth) {
            (Self::Short(key), 0) => key.prefix(),
            (Self::Short(key), 1) => key.high.swap_bytes(),
            (Self::Short(_), _) => 0,
            (Self::Long(bytes), _) => {
                // A last group that is not full is read with the bytes before it.
                let end = bytes.len().min(8 * nth + 8);
                let group = u64::from_be_bytes(*bytes[..end].last_chunk().expect("it is long"));
                group.wrapping_add(ONES).unbounded_shl(8 * (8 * nth + 8 - end).min(8) as u32)
            }
        }
    }

    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Short(key) => MAX_SHORT - key.bits().leading_zeros() as usize / 8,
            Self::Long(bytes) => bytes.len(),
        }
    }

    #[inline]
    pub fn with_bytes<R>(self, read: impl FnOnce(&[u8]) -> R) -> R {
        match self {
            Self::Short(key) => read(&key.padded()[..self.size()]),
            Self::Long(bytes) => read(bytes),
        }
    }
}

/// The hash seed. It is random for each process, so that no text can be crafted to collide.
pub struct Seed {
    low: u64,
    high: u64,
    long: RandomState,
    pub(super) strong: std::hash::RandomState,
}

pub fn seed() -> &'static Seed {
    static SEED: LazyLock<Seed> = LazyLock::new(|| {
        let random = std::hash::RandomState::new();
        // No short key has these high bytes, so none can make a factor of its hash zero.
        let draw = |n: u8| random.hash_one(n) | 0xFC << 56;
        Seed {
            low: draw(0),
            high: draw(1),
            long: RandomState::default(),
            strong: std::hash::RandomState::new(),
        }
    });
    &SEED
}
