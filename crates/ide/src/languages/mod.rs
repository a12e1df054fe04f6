//! How each language writes names, imports and calls. No other part of this crate names a language.

mod go;
mod javascript;
mod jvm;
mod others;
mod python;
mod rust;

use syntax::language::Language;
use syntax::spec::Family;

use crate::language::LanguageRefactoring;

pub fn refactoring_of(language: Language) -> &'static dyn LanguageRefactoring {
    match language.family {
        Family::JavaScript => &javascript::JavaScript,
        Family::Python => &python::Python,
        Family::Rust => &rust::Rust,
        Family::Go => &go::Go,
        Family::Jvm if language == Language::Kotlin => &jvm::Jvm { is_kotlin: true },
        Family::Jvm => &jvm::Jvm { is_kotlin: false },
        Family::C => &others::C,
        Family::Php => &others::Php,
        Family::Ruby => &others::Ruby,
        Family::Stylesheet => &others::Stylesheet,
        _ => &others::Plain,
    }
}
