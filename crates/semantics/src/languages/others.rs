//! The languages that need only a rule or two of their own.

use base::text::Span;
use project::installed::nearest;

use crate::files::File;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId};

pub struct Plain;

impl LanguageSemantics for Plain {}

pub struct Ruby;

impl LanguageSemantics for Ruby {
    fn features(&self) -> Features {
        Features::REOPENS_TYPES | Features::LOCALS_HIDE_METHODS
    }

    fn standard_names(&self) -> StandardNames {
        StandardNames(Some(include_bytes!("standard_names/ruby.bin")))
    }

    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], file: FileId, span: &Span) -> bool {
        StringAt::new(r.file(file), span).is_whole() && declarations.iter().any(|&def| !r.is_local(def))
    }

    fn has_unread_dependencies(&self, file: &File) -> bool {
        nearest(file.path.real(), "Gemfile").is_some()
    }
}

pub struct Swift;

impl LanguageSemantics for Swift {
    fn features(&self) -> Features {
        Features::CONFORMS_ANYWHERE
    }

    /// Coding keys name the members of the type around them.
    fn may_be_one(&self, r: &NameResolver, def: Def, other: Def) -> bool {
        let is_key = |def: Def| r.owner_of(def).is_some_and(|owner| r.name_of(owner) == "CodingKeys");
        def.file == other.file && r.is_member(def) && r.is_member(other) && (is_key(def) || is_key(other))
    }

    fn known_bases(&self) -> &'static str {
        "Equatable Hashable Comparable Sendable Codable Decodable Encodable"
    }
}

pub struct Shell;

impl LanguageSemantics for Shell {
    fn features(&self) -> Features {
        Features::SEPARATE_PROGRAMS
    }

    /// A string in single quotes may be run later, by `trap` or `eval`.
    fn string_may_name(&self, r: &NameResolver, _: &[Def], file: FileId, span: &Span) -> bool {
        let string = StringAt::new(r.file(file), span);
        string.before.trim_end_matches('{').ends_with('$') || string.line.trim_start().starts_with("trap ")
    }
}
