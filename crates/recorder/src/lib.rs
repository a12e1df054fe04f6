//! Records what changes in a workspace while a command runs, as ordinary changes in the history.
//!
//! A watcher only reports a write once it has happened. So a baseline holds what is at each path and where its bytes
//! can be had, and is compared with the disk before and after each command.

mod arrivals;
mod baseline;
mod copies;
mod coverage;
mod entry;
mod git;
mod keeper;
pub mod reach;
pub mod recorder;
mod scope;
pub mod steps;
mod tree;
pub mod window;
