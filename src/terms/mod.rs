//! Terms as the engine stores them: numbered, findable by their text, and sortable.

mod joining;
mod key;
mod list;
mod numbering;
pub mod packed;
pub mod sort;
mod table;

pub use joining::join;
pub use key::{Term, seed};
pub use list::{Terms, gather};
pub use numbering::Numbering;
pub use table::{ABSENT, LookupScratch, TermTable};
