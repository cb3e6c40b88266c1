//! Sorts rows of numbers by Batcher's bitonic network, whose steps do not depend on the numbers.

use bytemuck::{Pod, Zeroable};

use super::{Level, Simd, vectorized};
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job};

/// This many numbers may be read and written after the last row.
pub const PADDING: usize = 64;

/// From the right offset on, a mask of the numbers that lie beyond a row.
static BEYOND: [[u32; PADDING]; 2] = [[0; PADDING], [u32::MAX; PADDING]];

/// Sorts each row of `keys` into the same range of `sorted`. Both must be padded.
pub fn sort_rows(
    level: Level,
    keys: &[u32],
    ends: &[u32],
    sorted: &mut [u32],
    job: &Job<'_>,
) -> Result<()> {
    vectorized!(level, |simd| {
        let mut start = 0;
        for &end in ends {
            sort_row(simd, &keys[start..], end as usize - start, &mut sorted[start..], job)?;
            start = end as usize;
        }
        Ok(())
    })
}

#[inline(always)]
fn sort_row<S: Simd>(
    simd: S,
    keys: &[u32],
    len: usize,
    sorted: &mut [u32],
    job: &Job<'_>,
) -> Result<()> {
    if S::LANES > 1 && len <= S::LANES {
        One::load_padded(simd, keys, len).sorted(simd).store(sorted);
    } else if S::LANES > 1 && len <= 2 * S::LANES {
        <[One<_>; 2]>::load_padded(simd, keys, len).sorted(simd).store(sorted);
    } else if S::LANES > 1 && len <= CHECK_INTERVAL {
        sort_in_memory::<S, [[One<_>; 2]; 2]>(simd, keys, len, sorted);
    } else {
        sorted[..len].copy_from_slice(&keys[..len]);
        job.sort_by_key(&mut sorted[..len], |&key| key)?;
    }
    Ok(())
}

/// Sorts groups in registers, and merges them by pairs. The groups that a power of two would add
/// could hold only the greatest number, so a step with one of those is left out.
#[inline(always)]
fn sort_in_memory<S: Simd, G: Group<S>>(simd: S, keys: &[u32], len: usize, sorted: &mut [u32]) {
    let groups = len.div_ceil(G::LEN);
    let sorted = &mut sorted[..groups * G::LEN];
    for (nth, room) in sorted.chunks_exact_mut(G::LEN).enumerate() {
        G::load_padded(simd, &keys[nth * G::LEN..], len - nth * G::LEN).sorted(simd).store(room);
    }
    let mut width = 1;
    while width < groups {
        // The upper of two sorted runs is met backwards, which leaves each of them bitonic.
        for upper in (0..groups).filter(|nth| nth & width != 0) {
            let (low, high) = ((upper ^ (2 * width - 1)) * G::LEN, upper * G::LEN);
            let mirror = G::load(&sorted[high..]).reversed(simd);
            let [least, most] = G::load(&sorted[low..]).min_max(mirror, simd);
            least.store(&mut sorted[low..]);
            most.reversed(simd).store(&mut sorted[high..]);
        }
        let mut distance = width / 2;
        while distance > 0 {
            for upper in (0..groups).filter(|nth| nth & distance != 0) {
                let (low, high) = ((upper - distance) * G::LEN, upper * G::LEN);
                let [least, most] = G::load(&sorted[low..]).min_max(G::load(&sorted[high..]), simd);
                least.store(&mut sorted[low..]);
                most.store(&mut sorted[high..]);
            }
            distance /= 2;
        }
        for group in sorted.chunks_exact_mut(G::LEN) {
            G::load(group).merged(simd).store(group);
        }
        width *= 2;
    }
}

/// Numbers that are sorted in registers: one vector, or a pair of smaller groups.
trait Group<S: Simd>: Pod {
    const LEN: usize = size_of::<Self>() / 4;

    fn min_max(self, other: Self, simd: S) -> [Self; 2];
    fn reversed(self, simd: S) -> Self;
    fn sorted(self, simd: S) -> Self;
    /// Sorts numbers that are bitonic: in a circle, they rise once and fall once.
    fn merged(self, simd: S) -> Self;

    #[inline(always)]
    fn load(numbers: &[u32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&numbers[..Self::LEN]))
    }

    /// All but the first `len` become the greatest number.
    #[inline(always)]
    fn load_padded(simd: S, numbers: &[u32], len: usize) -> Self {
        let beyond = Self::load(&BEYOND.as_flattened()[PADDING - len.min(Self::LEN)..]);
        Self::load(numbers).min_max(beyond, simd)[1]
    }
}

trait Store: Pod {
    #[inline(always)]
    fn store(self, numbers: &mut [u32]) {
        let room = bytemuck::cast_slice_mut(&mut numbers[..size_of::<Self>() / 4]);
        room.copy_from_slice(bytemuck::bytes_of(&self));
    }
}

impl<T: Pod> Store for T {}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct One<V>(V);

impl<V: Pod> One<V> {
    /// Orders each lane with the one whose number differs by the bits of `FLIP`, if there is one.
    #[inline(always)]
    fn exchanged<const FLIP: usize>(self, simd: impl Simd<Vector = V>) -> Self {
        if FLIP >= size_of::<V>() / 4 {
            return self;
        }
        let partners = simd.permute(self.0, simd.vector(|lane| (lane ^ FLIP) as u32));
        let is_upper = simd.vector(|lane| if lane > lane ^ FLIP { u32::MAX } else { 0 });
        Self(simd.choose(simd.min_max(self.0, partners), is_upper))
    }
}

impl<S: Simd> Group<S> for One<S::Vector> {
    #[inline(always)]
    fn min_max(self, other: Self, simd: S) -> [Self; 2] {
        let [least, most] = simd.min_max(self.0, other.0);
        [Self(least), Self(most)]
    }

    #[inline(always)]
    fn reversed(self, simd: S) -> Self {
        Self(simd.permute(self.0, simd.vector(|lane| (lane ^ (S::LANES - 1)) as u32)))
    }

    #[inline(always)]
    fn sorted(mut self, simd: S) -> Self {
        self = self.exchanged::<1>(simd).exchanged::<3>(simd).exchanged::<1>(simd);
        if S::LANES >= 8 {
            self = self.exchanged::<7>(simd).exchanged::<2>(simd).exchanged::<1>(simd);
        }
        if S::LANES >= 16 {
            self = self.exchanged::<15>(simd).exchanged::<4>(simd);
            self = self.exchanged::<2>(simd).exchanged::<1>(simd);
        }
        self
    }

    #[inline(always)]
    fn merged(self, simd: S) -> Self {
        self.exchanged::<8>(simd).exchanged::<4>(simd).exchanged::<2>(simd).exchanged::<1>(simd)
    }
}

impl<S: Simd, G: Group<S>> Group<S> for [G; 2] {
    #[inline(always)]
    fn min_max(self, other: Self, simd: S) -> [Self; 2] {
        let ([a, b], [c, d]) = (self[0].min_max(other[0], simd), self[1].min_max(other[1], simd));
        [[a, c], [b, d]]
    }

    #[inline(always)]
    fn reversed(self, simd: S) -> Self {
        [self[1].reversed(simd), self[0].reversed(simd)]
    }

    #[inline(always)]
    fn sorted(self, simd: S) -> Self {
        [self[0].sorted(simd), self[1].sorted(simd).reversed(simd)].merged(simd)
    }

    #[inline(always)]
    fn merged(self, simd: S) -> Self {
        let [least, most] = self[0].min_max(self[1], simd);
        [least.merged(simd), most.merged(simd)]
    }
}

/// Panics unless every level sorts rows of these lengths as the standard sort does.
#[cfg(any(test, feature = "twins"))]
pub fn check_every_level(rows: &[Vec<u32>]) {
    let keys = [rows.concat(), vec![7; PADDING]].concat().into_boxed_slice();
    let (mut ends, mut expected) = (Vec::new(), Vec::<u32>::new());
    for row in rows {
        let start = expected.len();
        expected.extend(row);
        expected[start..].sort_unstable();
        ends.push(expected.len() as u32);
    }
    for level in Level::available() {
        let mut sorted = vec![0; keys.len()];
        sort_rows(level, &keys, &ends, &mut sorted, &Job::uninterrupted(1)).unwrap();
        assert_eq!(sorted[..expected.len()], expected, "{}", level.name());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn rows_of_every_length_are_sorted() {
        let row = |len: usize| (0..len as u32).map(|n| n.wrapping_mul(0x9E37_79B9)).collect();
        check_every_level(
            &(0..600).chain([CHECK_INTERVAL, CHECK_INTERVAL + 1]).map(row).collect::<Vec<_>>(),
        );
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn every_level_agrees_with_the_standard_sort(
            rows in prop::collection::vec(prop_oneof![
                prop::collection::vec(any::<u32>(), 0..40),
                prop::collection::vec(any::<u32>(), 0..1500),
                prop::collection::vec(prop::sample::select(&[0, 1, u32::MAX][..]), 0..300),
            ], 0..8),
        ) {
            check_every_level(&rows);
        }
    }
}
