//! The settings of text analysis, parsed at the border.

pub mod analyzer;
pub mod pattern;
pub mod spelling;
