//! Fuzzes the sorting network: every SIMD level must agree with the standard sort.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::simd::sort::check_every_level;

fuzz_target!(|input: (Vec<u16>, Vec<u32>)| {
    let (lengths, keys) = input;
    let mut keys = keys.into_iter().cycle();
    let row = |len: &u16| keys.by_ref().take(usize::from(len % 2048) >> (len >> 13)).collect();
    check_every_level(&lengths.iter().take(16).map(row).collect::<Vec<_>>());
});
