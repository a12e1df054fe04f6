//! What is remembered between calls, and between processes: which files there are, what each may hold, and the facts of
//! those parsed.

pub mod cache;
pub mod catalog;
pub mod changes;
pub mod extracts;
mod facts;
pub mod filter;
pub mod follower;
mod listing;
mod parsing;
mod rule_check;
pub mod search;
mod segment;
mod sized_cache;
pub mod source;
pub mod store;
mod stored;
pub mod survey;
pub mod tree;
mod triples;
mod upkeep;
pub mod watcher;
