//! Everything that can go wrong in the engine.

use std::collections::TryReserveError;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    OutOfMemory,
    Interrupted,
    DocumentTooLong,
    TooManyDocuments,
    TooManyTerms,
    PatternTooLarge,
    /// The term, which murmur3 cannot take because it has no UTF-8 form.
    Surrogate(Vec<u8>),
    NotUtf8,
    NotFinite,
    /// An argument that breaks the engine's contract, and how.
    Invalid(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfMemory => "not enough memory to vectorize these documents",
            Self::Interrupted => "interrupted",
            Self::DocumentTooLong => {
                "a document may hold at most 2 GiB of text and 2**31 - 1 terms"
            }
            Self::TooManyDocuments => "a model may be fitted on at most 2**32 - 1 documents",
            Self::TooManyTerms => "a vocabulary may hold at most 2**30 terms",
            Self::PatternTooLarge => "the token pattern is too large",
            Self::Surrogate(_) => "a term with a lone surrogate cannot be hashed",
            Self::NotUtf8 => "a document is not valid UTF-8",
            Self::NotFinite => "cannot normalise a row that contains infinity or NaN; check idf_",
            Self::Invalid(reason) => reason,
        })
    }
}

impl std::error::Error for Error {}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
