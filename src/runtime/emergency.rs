//! An emergency pool, for the allocations that abort the process if they fail.
//!
//! A `Box`, an `Arc` or an error's message cannot report that memory has run out, and a large
//! buffer that just fits may leave none for them. The pool serves them until the next allocation
//! that can fail ends the call. Fallible allocations run [`without_pool`], so they cannot drain it.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::runtime::realloc;

/// A block of the pool is a run of slots.
#[repr(align(256))]
struct Slot {
    _bytes: [u8; SLOT_SIZE],
}

const SLOT_SIZE: usize = 256;
const SLOTS: usize = (4 << 20) / SLOT_SIZE;

thread_local! {
    /// Whether the code that is allocating on this thread handles a failure.
    static MAY_FAIL: Cell<bool> = const { Cell::new(false) };
    static BLOCKS_TAKEN: Cell<u64> = const { Cell::new(0) };
}

/// Runs an allocation that reports its failure.
pub(super) fn without_pool<R>(allocate: impl FnOnce() -> R) -> R {
    let before = MAY_FAIL.replace(true);
    let outcome = allocate();
    MAY_FAIL.set(before);
    outcome
}

/// How many blocks this thread has ever taken from the pool.
pub(super) fn blocks_taken() -> u64 {
    BLOCKS_TAKEN.get()
}

/// The allocator `A`, with a pool behind it. As a static, the pool takes address space but no
/// memory until it is used. It has no lock, so a fork may copy it at any time.
pub struct WithEmergencyPool<A> {
    allocator: A,
    is_taken: [AtomicBool; SLOTS],
    slots: UnsafeCell<MaybeUninit<[Slot; SLOTS]>>,
}

// SAFETY: only the owner of a slot touches it, and `is_taken` passes it from one owner to the next.
unsafe impl<A: Sync> Sync for WithEmergencyPool<A> {}

impl<A> WithEmergencyPool<A> {
    pub const fn new(allocator: A) -> Self {
        Self {
            allocator,
            is_taken: [const { AtomicBool::new(false) }; SLOTS],
            slots: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    /// A zeroed block, or null.
    #[cold]
    fn take_block(&self, layout: Layout) -> *mut u8 {
        let is_allowed = !MAY_FAIL.get() && layout.align() <= align_of::<Slot>();
        let first = is_allowed.then(|| self.take_slots(layout.size().div_ceil(SLOT_SIZE)));
        let Some(first) = first.flatten() else { return ptr::null_mut() };
        BLOCKS_TAKEN.set(BLOCKS_TAKEN.get() + 1);
        // SAFETY: this thread has just taken these slots, and the layout fits in them.
        unsafe {
            let block = self.slots.get().cast::<Slot>().add(first).cast::<u8>();
            block.write_bytes(0, layout.size());
            block
        }
    }

    /// Takes the first run of so many free slots, and returns where it starts.
    fn take_slots(&self, count: usize) -> Option<usize> {
        let take = |slot: &AtomicBool| !slot.load(Relaxed) && !slot.swap(true, Acquire);
        let mut first = 0;
        loop {
            let run = self.is_taken.get(first..first + count)?;
            let Some(taken) = run.iter().position(|slot| !take(slot)) else { return Some(first) };
            self.free_slots(first..first + taken);
            first += taken + 1;
        }
    }

    #[cold]
    fn free_slots(&self, slots: Range<usize>) {
        self.is_taken[slots].iter().for_each(|is_taken| is_taken.store(false, Release));
    }

    fn slot_of(&self, block: *mut u8) -> Option<usize> {
        let slot = block.addr().wrapping_sub(self.slots.get().addr()) / SLOT_SIZE;
        (slot < SLOTS).then_some(slot)
    }
}

// SAFETY: a slot has one owner at a time, and a run of them is as long and as aligned as its
// layout. A block's address says whether it is the pool's, so each returns to where it came from.
unsafe impl<A: GlobalAlloc> GlobalAlloc for WithEmergencyPool<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `A` asks for.
        let block = unsafe { self.allocator.alloc(layout) };
        if block.is_null() { self.take_block(layout) } else { block }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `A` asks for.
        let block = unsafe { self.allocator.alloc_zeroed(layout) };
        if block.is_null() { self.take_block(layout) } else { block }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.slot_of(block) {
            Some(first) => self.free_slots(first..first + layout.size().div_ceil(SLOT_SIZE)),
            // SAFETY: the block is live, and `A` made it with this layout.
            None => unsafe { self.allocator.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a live block of layout `old` and a size that is valid for
        // its alignment. `A` gets only its own blocks, and leaves one untouched if it fails.
        unsafe {
            if self.slot_of(block).is_none() {
                let resized = self.allocator.realloc(block, old, size);
                if !resized.is_null() {
                    return resized;
                }
            }
            realloc::by_copying(self, block, old, size)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::System;
    use std::{iter, slice, thread};

    use super::*;
    use crate::runtime::error::Error;
    use crate::runtime::memory;

    const POOL_SIZE: usize = SLOTS * SLOT_SIZE;

    /// It has only blocks of fewer bytes than this.
    struct Below<const LIMIT: usize>;

    // SAFETY: each block is the system's.
    unsafe impl<const LIMIT: usize> GlobalAlloc for Below<LIMIT> {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller's promises are those that `System` asks for.
            if layout.size() < LIMIT { unsafe { System.alloc(layout) } } else { ptr::null_mut() }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            // SAFETY: as above.
            unsafe { System.dealloc(block, layout) }
        }
    }

    fn bytes(size: usize) -> Layout {
        Layout::array::<u8>(size).unwrap()
    }

    fn take_all(pool: &impl GlobalAlloc, layout: Layout) -> Vec<*mut u8> {
        // SAFETY: no test asks for zero bytes.
        iter::repeat_with(|| unsafe { pool.alloc(layout) }).take_while(|at| !at.is_null()).collect()
    }

    #[test]
    fn the_pool_serves_only_what_fits_and_must_not_fail() {
        static POOL: WithEmergencyPool<Below<0>> = WithEmergencyPool::new(Below);
        assert!(without_pool(|| take_all(&POOL, bytes(1))).is_empty());
        assert!(take_all(&POOL, bytes(POOL_SIZE + 1)).is_empty());
        assert!(take_all(&POOL, bytes(1).align_to(2 * SLOT_SIZE).unwrap()).is_empty());
        assert_eq!(take_all(&POOL, bytes(POOL_SIZE / 4 + 1)).len(), 3);
        assert_eq!(take_all(&POOL, bytes(SLOT_SIZE)).len(), SLOTS / 4 - 3);
    }

    #[test]
    fn code_that_needed_the_pool_is_out_of_memory() {
        static POOL: WithEmergencyPool<Below<0>> = WithEmergencyPool::new(Below);
        let take = || memory::unless_exhausted(|| take_all(&POOL, bytes(POOL_SIZE)).len());
        assert_eq!([take(), take()], [Err(Error::OutOfMemory), Ok(0)]);
    }

    #[test]
    fn contents_survive_moving_into_the_pool_and_out_of_it() {
        static POOL: WithEmergencyPool<Below<100>> = WithEmergencyPool::new(Below);
        // SAFETY: the block is always used with its present size, which is at least 10.
        unsafe {
            let (mut block, mut old) = (POOL.alloc(bytes(10)), bytes(10));
            block.write_bytes(7, 10);
            for size in [50, 100, 100_000, 200, 20] {
                assert!(POOL.realloc(block, old, POOL_SIZE + 1).is_null());
                (block, old) = (POOL.realloc(block, old, size), bytes(size));
                assert_eq!(POOL.slot_of(block).is_some(), size >= 100);
                assert_eq!(slice::from_raw_parts(block, 10), [7; 10]);
            }
            POOL.dealloc(block, old);
        }
        assert_eq!(take_all(&POOL, bytes(POOL_SIZE)).len(), 1);
    }

    #[test]
    fn threads_reuse_slots_and_never_share_one() {
        static POOL: WithEmergencyPool<Below<0>> = WithEmergencyPool::new(Below);
        let fill = |size: usize, mark: u8| {
            // SAFETY: the block is not null, has this size, and is freed last.
            unsafe {
                let block = POOL.alloc_zeroed(bytes(size));
                assert!(!block.is_null());
                assert_eq!(slice::from_raw_parts(block, size), vec![0; size]);
                block.write_bytes(mark, size);
                thread::yield_now();
                assert_eq!(slice::from_raw_parts(block, size), vec![mark; size]);
                POOL.dealloc(block, bytes(size));
            }
        };
        thread::scope(|scope| {
            for mark in 1..=4 {
                scope.spawn(move || (0..500).for_each(|nth| fill(1 + nth * 977 % 3000, mark)));
            }
        });
        assert_eq!(take_all(&POOL, bytes(POOL_SIZE)).len(), 1);
    }
}
