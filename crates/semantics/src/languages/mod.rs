//! Each language's own rules of modules, visibility and names. No other part of this crate names a language.

mod c;
mod csharp;
mod go;
pub mod javascript;
pub mod jvm;
mod others;
mod php;
mod python;
pub mod rust;

use syntax::language::Language;
use syntax::spec::Family;

use super::files::Files;
use super::language::{Features, LanguageSemantics};
use super::value::FileId;

pub fn semantics_of(language: Language) -> &'static dyn LanguageSemantics {
    match language.family {
        Family::JavaScript => &javascript::JavaScript,
        Family::Python => &python::Python,
        Family::Rust => &rust::Rust,
        Family::Go => &go::Go,
        Family::Jvm if language == Language::Kotlin => &jvm::Jvm { is_kotlin: true },
        Family::Jvm => &jvm::Jvm { is_kotlin: false },
        Family::C => &c::C,
        Family::CSharp => &csharp::CSharp,
        Family::Php => &php::Php,
        Family::Ruby => &others::Ruby,
        Family::Swift => &others::Swift,
        Family::Shell => &others::Shell,
        _ => &others::Plain,
    }
}

impl Files<'_> {
    pub fn language(&self, file: FileId) -> &'static dyn LanguageSemantics {
        semantics_of(self.file(file).language)
    }

    pub fn has_feature(&self, file: FileId, feature: Features) -> bool {
        self.language(file).features().contains(feature)
    }
}
