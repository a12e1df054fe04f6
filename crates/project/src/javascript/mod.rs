//! Where JavaScript's and TypeScript's imports lead.

pub mod config;
pub mod package;
pub mod resolver;
