//! Source text in, symbols out. Pure, and parser nodes never leave this module.

mod braces;
mod builder;
pub mod facts;
mod file_header;
pub mod hints;

pub mod language;
pub mod languages;
mod masking;
pub mod names;
pub mod notebook;
pub mod optimize;
pub mod outline;
pub mod outliner;
pub mod parser;
mod plain_shell;
pub mod query;
pub mod recovery;
pub mod references;
mod scanner;
mod sections;
pub mod shell;
pub mod skeleton;
pub mod spec;
pub mod structural;
pub mod task;
mod tree;
pub mod verbatim;
