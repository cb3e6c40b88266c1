//! Fuzzes n-gram counting: sorting must agree with the hash table.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::model::twin::check_against_the_table;

fuzz_target!(|input: (u8, u8, bool, u8, u8, &str)| {
    let (least, more, prunes, threads, copies, text) = input;
    let least = 1 + usize::from(least % 4);
    // Copies fill the buckets enough for the radix sort.
    let documents: Vec<_> =
        text.repeat(1 + usize::from(copies % 32)).split('.').map(String::from).collect();
    let sizes = least..=(least + usize::from(more % 5)).max(2);
    check_against_the_table(&documents, sizes, 1 + u64::from(prunes), 1 + usize::from(threads % 4));
});
