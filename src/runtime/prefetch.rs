//! Hints that let cache misses overlap. They have an effect only on x86-64.

/// How many items ahead of its use something is fetched.
pub const LOOKAHEAD: usize = 16;

/// Starts loading `items[at]` into the cache. Any index is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    prefetch_address(items.as_ptr().wrapping_add(at).cast());
}

#[inline(always)]
pub fn prefetch_address(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever its address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
