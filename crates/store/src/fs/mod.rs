//! What touches the disk: resolving paths, reading and walking.

pub mod cargo;
mod checkouts;
pub mod chunks;
pub mod config;
pub mod durable;
pub mod expand;
pub mod folders;
pub mod glob;
pub mod image;
pub mod lock;
pub mod pager;
pub mod paths;
pub mod read;
pub mod scope;
pub mod spelling;
pub mod stamps;
pub mod syncs;
pub mod walk;
pub mod writers;
