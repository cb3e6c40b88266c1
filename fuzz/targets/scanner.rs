//! Fuzzes the scanner: every SIMD level must find the same runs as the scalar twin.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::analyze::scan::twin::check_every_level;
use rapidtfidf::text::batch::PADDING;

fuzz_target!(|input: (u128, bool, u8, u8, &[u8])| {
    let (members, singles, skipped, filler, text) = input;
    // No more padding than is promised, so that the sanitizer sees any read beyond it.
    let padded = [text, &[filler; PADDING]].concat().into_boxed_slice();
    let cut = usize::from(skipped).min(text.len());
    check_every_level(members, singles, &padded, [0..cut, cut..text.len()]);
});
