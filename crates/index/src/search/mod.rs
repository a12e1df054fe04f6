//! Questions of a tree of files, answered without parsing all of it.

pub mod definitions;
pub mod documents;
pub mod entries;
mod files;
pub mod grep;
pub mod map;
pub mod near_matches;
mod pass;
pub mod ranking;
pub mod relevance;
pub mod scan;
mod sources;
pub mod structural;
pub mod suggest;
