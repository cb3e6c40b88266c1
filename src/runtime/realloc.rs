//! Resizes a block that its allocator cannot resize where it lies.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;

/// Moves the contents to a new block of `size` bytes. If there is none, it returns null and leaves
/// the old block untouched.
///
/// # Safety
///
/// As for [`GlobalAlloc::realloc`] of this allocator.
pub unsafe fn by_copying(
    allocator: &impl GlobalAlloc,
    block: *mut u8,
    old: Layout,
    size: usize,
) -> *mut u8 {
    // SAFETY: the caller promises a live block of layout `old` and a size that is valid for its
    // alignment. Two live blocks do not overlap, and each holds the bytes that are copied.
    unsafe {
        let moved = allocator.alloc(Layout::from_size_align_unchecked(size, old.align()));
        if !moved.is_null() {
            ptr::copy_nonoverlapping(block, moved, old.size().min(size));
            allocator.dealloc(block, old);
        }
        moved
    }
}
