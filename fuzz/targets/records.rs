//! Fuzzes the parsers of plain text, CSV and JSON against their twins, in blocks of any size.

#![no_main]

use libfuzzer_sys::fuzz_target;
use rapidtfidf::records::twin::check;

fuzz_target!(|input: &[u8]| {
    if let [block, choice, bytes @ ..] = input {
        check(bytes, usize::from(*block), *choice);
    }
});
