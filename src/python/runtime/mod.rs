//! Running the engine inside Python: the GIL, callbacks, locks, threads and the allocator.

#[cfg(target_os = "linux")]
mod allocator;
pub mod callbacks;
pub mod calls;
mod cores;
pub mod dict_edits;
pub mod environment;
pub mod lock;
pub mod threads;
