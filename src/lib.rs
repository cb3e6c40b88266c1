//! The engine of rapidtfidf. Data moves one way:
//!
//! [`document`] → [`analyze`] → [`count`] → [`vocabulary`] → [`weight`] → [`csr`]
//!
//! No result depends on the number of threads, the cut of the input, the hash seed or the
//! instruction set.

pub mod analyze;
pub mod count;
pub mod csr;
pub mod document;
pub mod error;
#[cfg(target_os = "linux")]
mod huge_pages;
pub mod job;
mod memory;
mod prefetch;
#[cfg(feature = "python")]
mod python;
#[cfg(test)]
mod seeded;
pub mod terms;
pub mod unicode;
pub mod utf8;
pub mod vocabulary;
pub mod weight;
