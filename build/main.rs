//! Generates the Unicode tables from the target interpreter, and the wheel's licence notices.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-env-changed=PYO3_PYTHON");
    println!("cargo::rerun-if-env-changed=PYO3_CONFIG_FILE");
    println!("cargo::rerun-if-env-changed=PYO3_ENVIRONMENT_SIGNATURE");

    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let tables = run("build/unicode_tables.py", &[]);
    fs::write(folder.join("unicode.rs"), tables).expect("OUT_DIR is writable");

    if env::var_os("CARGO_FEATURE_PYTHON").is_some() {
        println!("cargo::rerun-if-changed=Cargo.lock");
        // pyproject.toml has maturin take it from there.
        run("build/notices.py", &[&folder.join("THIRD-PARTY-NOTICES.txt")]);
    }
}

/// Runs a Python script, and returns what it prints.
fn run(script: &str, arguments: &[&Path]) -> Vec<u8> {
    println!("cargo::rerun-if-changed={script}");
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let python = env::var("PYO3_PYTHON").unwrap_or_else(|_| usual.into());
    let output = Command::new(&python)
        .arg(script)
        .args(arguments)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {python} (set PYO3_PYTHON): {error}"));
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{script} failed: {stderr}");
    output.stdout
}
