//! The native half of mcp-files-rs. `docs/architecture.md` is the map.

#![cfg_attr(fuzzing, allow(dead_code, unused_imports))]

#[cfg(any(test, fuzzing))]
pub mod fuzz;
#[cfg(not(fuzzing))]
mod node;
mod reply;
mod session;
mod tools;
