//! What a user asks of code: which symbol is meant, where it is used, and refactorings. A refactoring writes nothing.
//! It returns a [`check::draft::Plan`]: an edit, and the doubts that its check has left.

pub mod affected;
pub mod callers;
pub mod check;
pub mod importers;
mod language;
mod languages;
pub mod libraries;
pub mod moves;
pub mod office_text;
mod overloads;
pub mod references;
pub mod related;
pub mod rename;
pub mod replace;
pub mod select;
pub mod signature;
mod target;
pub mod text_mentions;
