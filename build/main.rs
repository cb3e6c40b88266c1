//! Asks the interpreter we are built for to write out its Unicode data.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const SCRIPT: &str = "build/unicode_tables.py";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    println!("cargo::rerun-if-env-changed=PYO3_PYTHON");
    println!("cargo::rerun-if-env-changed=PYO3_ENVIRONMENT_SIGNATURE");

    let usual = if cfg!(windows) { "python" } else { "python3" };
    let python = env::var("PYO3_PYTHON").unwrap_or_else(|_| usual.into());
    let output = Command::new(&python)
        .arg(SCRIPT)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {python} (set PYO3_PYTHON): {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{SCRIPT} failed: {complaint}");

    let folder = env::var("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("unicode.rs"), output.stdout).expect("OUT_DIR is writable");
}
