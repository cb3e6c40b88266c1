//! The bindings of text analysis: analyzers, token patterns, normalising and stemming.

pub mod analyzer;
pub mod pattern;
pub mod spelling;
pub mod stop_words;
