//! Everything that can go wrong in the engine.

use std::fmt;
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Error {
    OutOfMemory,
    Interrupted,
    DocumentTooLong,
    NgramsTooLarge,
    TooManyDocuments,
    TooManyTerms,
    PatternTooLarge,
    /// The term, which murmur3 cannot take because it has no UTF-8 form.
    Surrogate(Vec<u8>),
    NotUtf8,
    NotFinite,
    /// An argument that breaks the engine's contract, and how.
    Invalid(&'static str),
    /// A term occurs so often in one document that the type of this name cannot hold its count.
    CountOverflow(u32, Arc<str>),
    /// Why a file cannot be read, and where.
    BadRecord(Arc<str>),
    Caller(CallerError),
}

/// An error from one of the caller's callbacks, passed back unchanged.
#[derive(Debug, Clone)]
pub struct CallerError(pub Arc<dyn std::error::Error + Send + Sync>);

impl PartialEq for CallerError {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CallerError {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfMemory => "not enough memory to vectorize these documents",
            Self::Interrupted => "interrupted",
            Self::DocumentTooLong => {
                "a document may hold at most 2 GiB of text and 2**31 - 1 terms"
            }
            Self::NgramsTooLarge => {
                "a document's n-grams may hold at most 2 GiB of text, or 256 times its own if that \
                 is more: lower the upper end of ngram_range"
            }
            Self::TooManyDocuments => "a model may be fitted on at most 2**32 - 1 documents",
            Self::TooManyTerms => "a vocabulary may hold at most 2**30 terms",
            Self::PatternTooLarge => "the token pattern is too large",
            Self::Surrogate(_) => "a term with a lone surrogate cannot be hashed",
            Self::NotUtf8 => "a document is not valid UTF-8",
            Self::NotFinite => {
                "cannot normalise a row that contains infinity or NaN: idf_ has such a value, or a \
                 count times its idf overflows"
            }
            Self::Invalid(reason) => reason,
            Self::BadRecord(problem) => problem,
            Self::CountOverflow(count, dtype) => {
                return write!(
                    f,
                    "a term occurs {count} times in one document, which {dtype} cannot hold; \
                     use a wider dtype"
                );
            }
            Self::Caller(error) => return error.0.fmt(f),
        })
    }
}

impl std::error::Error for Error {}
