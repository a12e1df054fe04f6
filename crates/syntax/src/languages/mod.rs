//! All that is particular to each language: its [`Spec`](super::spec::Spec), its outline rules and its scoping.

pub(super) mod build_files;
pub(super) mod c_family;
pub(super) mod component;
pub(super) mod csharp;
pub(super) mod dart;
pub(super) mod data;
pub(super) mod elixir;
pub(super) mod go;
pub(super) mod java;
pub mod javascript;
pub(super) mod kotlin;
pub(super) mod lua;
pub(super) mod markdown;
pub(super) mod php;
pub(super) mod powershell;
pub(super) mod python;
pub(super) mod ruby;
pub(super) mod rust;
pub(super) mod scala;
pub(super) mod schemas;
pub(super) mod shell;
pub(super) mod sql;
pub(super) mod stylesheet;
pub(super) mod swift;
pub(super) mod terraform;
pub(super) mod zig;
