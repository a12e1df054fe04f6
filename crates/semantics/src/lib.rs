//! What a name means. A [`resolver::NameResolver`] works that out from the files alone, and asks [`language`] for what
//! is particular to one. An [`analyzer::Analyzer`] adds language servers, and tells whose each mention of a name is.

pub mod analyzer;
mod calls;
pub mod compiler;
mod dependencies;
pub mod entity;
mod evaluate;
pub mod files;
mod globals;
pub mod hierarchy;
mod imports;
pub mod language;
pub mod languages;
mod members;
pub mod occurrences;
mod overrides;
pub mod resolver;
mod scopes;
pub mod servers;
pub mod standard_library;
pub mod strings;
pub mod value;
mod verdict;
