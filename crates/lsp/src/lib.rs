//! Language servers: which there are, how they are started and kept current, and the questions that they answer.

mod connection;
pub mod diagnostics;
mod disk;
mod documents;
mod false_errors;
mod last_check;
pub mod launch;
pub mod locations;
mod outskirts;
pub mod permits;
pub mod pool;
pub mod positions;
mod rust_project;
pub mod server;
mod survey;
pub mod table;
mod toolchain;
