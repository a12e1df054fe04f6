//! What a name means. Tools pick an [`entity::Entity`] with `select`, and ask `occurrences` whose each mention is.

pub mod analyzer;
mod calls;
pub mod clashes;
mod compiler;
mod dependencies;
pub mod entity;
mod evaluate;
pub mod files;
mod globals;
mod hierarchy;
pub mod importers;
mod imports;
pub mod installed;
mod libraries;
mod members;
pub mod modules;
pub mod occurrences;
mod overrides;
mod references;
mod reflection;
pub mod related;
mod scopes;
pub mod select;
mod standard_library;
pub mod value;
mod verdict;
