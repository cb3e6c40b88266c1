//! The system allocator, with large blocks mapped directly.
//!
//! Such a block can use huge pages, which saves hundreds of page faults a megabyte; it grows
//! without a copy; and it goes back to the system when freed, which keeps peak memory low.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

use crate::runtime::memory::LARGE_BLOCK;
use crate::runtime::realloc;

const HUGE_PAGE: usize = 2 << 20;
const SMALL_PAGE: usize = 4096;

pub struct HugePages;

fn is_mapped(layout: Layout) -> bool {
    layout.size() >= LARGE_BLOCK && layout.align() <= SMALL_PAGE
}

/// Linux aligns a mapping to huge pages when its length is a multiple of them.
fn mapped_len(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

fn map(size: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new anonymous mapping overlaps nothing, and the advice changes no contents.
    unsafe {
        let block = libc::mmap(ptr::null_mut(), mapped_len(size), access, flags, -1, 0);
        if block == libc::MAP_FAILED {
            return ptr::null_mut();
        }
        libc::madvise(block, mapped_len(size), libc::MADV_HUGEPAGE);
        block.cast()
    }
}

// SAFETY: a block's layout alone says whether it is mapped, and callers must give back the layout
// they asked with, so each block returns to where it came from. Mappings are zeroed, aligned to
// `SMALL_PAGE` and at least as long as asked.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        if is_mapped(layout) { map(layout.size()) } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        if is_mapped(layout) { map(layout.size()) } else { unsafe { System.alloc_zeroed(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block is live and was made, with this length, by the same branch.
        unsafe {
            if is_mapped(layout) {
                libc::munmap(block.cast(), mapped_len(layout.size()));
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a live block of layout `old` and a size that is valid for
        // its alignment. Each branch leaves the block untouched if it fails.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (is_mapped(old), is_mapped(new)) {
                (false, false) => System.realloc(block, old, size),
                (true, true) => {
                    let (from, to) = (mapped_len(old.size()), mapped_len(size));
                    let moved = libc::mremap(block.cast(), from, to, libc::MREMAP_MAYMOVE);
                    if moved == libc::MAP_FAILED { ptr::null_mut() } else { moved.cast() }
                }
                _ => realloc::by_copying(self, block, old, size),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn contents_survive_growing_and_shrinking_across_the_threshold() {
        let mut numbers = Vec::new();
        for len in [1000, 600_000, 3_000_000, 700_000, 1000] {
            numbers.extend(numbers.len()..len);
            numbers.truncate(len);
            numbers.shrink_to_fit();
            assert!(numbers.iter().copied().eq(0..len));
        }
    }
}
