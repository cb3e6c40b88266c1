//! The bindings of text analysis: analyzers, cleaners, patterns, normalising and stemming.

pub mod analyzer;
pub mod cleaner;
pub mod pattern;
pub mod spelling;
mod stemmer;
pub mod stop_words;
