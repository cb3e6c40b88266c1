//! The global allocator.

#[cfg(not(target_os = "linux"))]
use std::alloc::System as Native;

#[cfg(target_os = "linux")]
use super::huge_pages::HugePages as Native;
use crate::runtime::emergency::WithEmergencyPool;

#[global_allocator]
static ALLOCATOR: WithEmergencyPool<Native> = WithEmergencyPool::new(Native);
