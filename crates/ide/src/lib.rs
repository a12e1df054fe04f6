//! Changes to many files. Each only returns a [`store::commit::workspace_edit::WorkspaceEdit`].

pub mod moves;
pub mod rename;
pub mod replace;
