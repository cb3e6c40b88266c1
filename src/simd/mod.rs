//! SIMD, with run-time dispatch.
//!
//! An algorithm is written once, over [`Simd`], and [`vectorized!`] compiles it for each [`Level`].
//! Plain loops inside it get that level's instructions too. No level changes a result.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub mod bytes;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
pub mod sort;
#[cfg(target_arch = "x86_64")]
mod sse4;

use std::sync::OnceLock;

use bytemuck::Pod;
use bytes::{BLOCK, Block, ByteSet, Positions, Unit};

use crate::runtime::error::{Error, Result};

/// Proof that the processor has a set of instructions, and the few operations built on them.
pub trait Simd: Copy {
    /// [`Self::LANES`] of `u32`.
    type Vector: Pod;
    const LANES: usize;

    /// Whatever is inlined into `work` may use the instructions.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;

    /// The lesser of each pair of lanes, and the greater.
    fn min_max(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];
    /// Each lane takes the one that `from` names.
    fn permute(self, vector: Self::Vector, from: Self::Vector) -> Self::Vector;
    /// The second of each pair where all the lane's bits in `mask` are set, the first where none
    /// is.
    fn choose(self, pair: [Self::Vector; 2], mask: Self::Vector) -> Self::Vector;

    /// A bit for each byte that is in the set.
    fn members(self, set: &ByteSet, block: &Block) -> u64;
    /// A bit for each byte above ASCII.
    fn high_bits(self, block: &Block) -> u64;

    /// Replaces each byte, which is below 16, by its entry in the table.
    fn look_up(self, table: [u8; 16], nibbles: &Block) -> Block;

    /// At most a block of units, a byte each and then zeros. Those too large for a byte give 255.
    #[inline(always)]
    fn narrow<U: Unit>(self, units: &[U]) -> Block {
        bytes::narrow(units)
    }

    /// Writes `base` plus the position of each set bit, followed by unspecified values.
    #[inline(always)]
    fn list_bits(self, bits: u64, base: u32, out: &mut Positions) {
        bytes::list_bits(bits, base, out);
    }

    /// `lane` should be constant, so that the compiler can fold the vector to a constant.
    #[inline(always)]
    fn vector(self, lane: impl Fn(usize) -> u32) -> Self::Vector {
        let lanes: [u32; BLOCK / 4] = std::array::from_fn(lane);
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&lanes[..Self::LANES]))
    }
}

/// A set of instructions that this processor has.
#[derive(Clone, Copy)]
pub enum Level {
    Scalar(scalar::Scalar),
    #[cfg(target_arch = "x86_64")]
    Sse4(sse4::Sse4),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

/// Evaluates an expression with a level's [`Simd`]. What it calls should be `#[inline(always)]`.
macro_rules! vectorized {
    ($level:expr, |$simd:ident| $work:expr) => {{
        match $level {
            $crate::simd::Level::Scalar($simd) => $crate::simd::vectorized!(@ $simd, $work),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Sse4($simd) => $crate::simd::vectorized!(@ $simd, $work),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2($simd) => $crate::simd::vectorized!(@ $simd, $work),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512($simd) => $crate::simd::vectorized!(@ $simd, $work),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon($simd) => $crate::simd::vectorized!(@ $simd, $work),
        }
    }};
    // For plain loops, which only need compiling for the current level.
    ($work:expr) => {
        $crate::simd::vectorized!($crate::simd::Level::current(), |simd| $work)
    };
    (@ $simd:ident, $work:expr) => {
        $crate::simd::Simd::enable($simd, #[inline(always)] || $work)
    };
}
pub(crate) use vectorized;

static CURRENT: OnceLock<Level> = OnceLock::new();

/// The name of each level on any processor, and how many lanes it has.
const NAMES: [(&str, usize); 5] =
    [("scalar", 1), ("sse4", 4), ("neon", 4), ("avx2", 8), ("avx512", 16)];

impl Level {
    /// The narrowest comes first.
    pub fn available() -> impl Iterator<Item = Self> {
        let levels = [
            Some(Self::Scalar(scalar::Scalar)),
            #[cfg(target_arch = "x86_64")]
            sse4::Sse4::detect().map(Self::Sse4),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            Some(Self::Neon(neon::Neon)),
        ];
        levels.into_iter().flatten()
    }

    #[inline]
    pub fn current() -> Self {
        *CURRENT.get_or_init(|| Self::widest(usize::MAX))
    }

    /// Keeps the process to levels no wider than the named one. It must come before any work.
    pub fn limit_to(name: &str) -> Result<()> {
        let known = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let unknown = Error::Invalid("the levels are scalar, sse4, neon, avx2 and avx512");
        let &(_, lanes) = known.ok_or(unknown)?;
        CURRENT.get_or_init(|| Self::widest(lanes));
        Ok(())
    }

    fn widest(most_lanes: usize) -> Self {
        let allowed = Self::available().filter(|level| level.name_and_lanes().1 <= most_lanes);
        allowed.last().unwrap_or(Self::Scalar(scalar::Scalar))
    }

    pub fn name(self) -> &'static str {
        self.name_and_lanes().0
    }

    fn name_and_lanes(self) -> (&'static str, usize) {
        NAMES[match self {
            Self::Scalar(_) => 0,
            #[cfg(target_arch = "x86_64")]
            Self::Sse4(_) => 1,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => 2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 3,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 4,
        }]
    }
}
