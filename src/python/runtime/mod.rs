//! Running the engine inside Python: the GIL, callbacks, locks, threads and the allocator.

mod allocator;
pub mod callbacks;
pub mod calls;
mod cores;
pub mod dict_edits;
pub mod environment;
#[cfg(target_os = "linux")]
mod huge_pages;
pub mod lock;
pub mod threads;
