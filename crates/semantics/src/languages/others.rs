//! The languages that need only a rule or two of their own.

use base::text::Span;
use base::text::lines::indentation;
use base::text::words::{first_word, last_word};
use project::installed::nearest;
use syntax::names::model::Role;

use crate::files::File;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId};

pub struct Plain;

impl LanguageSemantics for Plain {}

pub struct Ruby;

/// Whether the method whose name is at `name` is its class's own: by `self.`, or inside `class << self`.
fn is_of_class(text: &str, name: &Span) -> bool {
    let mut lines = text[..name.start].lines().rev().filter(|line| !line.trim().is_empty());
    let own = lines.next().unwrap_or("");
    let outer = lines.find(|line| indentation(line).len() < indentation(own).len());
    own.ends_with("self.") || outer.into_iter().chain([own]).any(|line| line.trim_start().starts_with("class << self"))
}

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

    /// A reader, a writer and a method of the class may share a name.
    fn may_call(&self, r: &NameResolver, id: FileId, span: &Span, function: Def) -> bool {
        let (file, home, name) = (r.file(id), r.file(function.file), r.declaration(function).span());
        let (before, after) = (&file.text[..span.start], file.text[span.end..].trim_start_matches(' '));
        let assigns = before.ends_with('.') && after.starts_with('=') && !after[1..].starts_with(['=', '~', '>']);
        let updates = ["+=", "-=", "*=", "||=", "&&="].iter().any(|sign| after.starts_with(sign));
        let is_on_class = match before.strip_suffix('.').map(|it| last_word(it.as_bytes())) {
            Some(b"self") | None => (file.outline.around(span.start).next())
                .is_some_and(|it| !it.kind.is_callable() || is_of_class(&file.text, &it.name_span)),
            Some(receiver) => receiver == b"class" || receiver.first().is_some_and(u8::is_ascii_uppercase),
        };
        let is_accessor = r.role(function) != Role::Function;
        (updates || is_accessor || assigns == home.text[name.end..].starts_with('='))
            && is_on_class == is_of_class(&home.text, &name)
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

    /// The first argument's label is part of a function's name.
    fn may_call(&self, r: &NameResolver, file: FileId, span: &Span, function: Def) -> bool {
        let list =
            |file: FileId, end: usize| r.file(file).text[end..].strip_prefix('(').map(|it| it.trim_start().as_bytes());
        let (home, name) = (&r.file(function.file).text, r.declaration(function).span());
        // An initialiser is declared with no name, at its first modifier.
        let keyword =
            ["init(", "init?(", "init!("].iter().filter_map(|it| Some(home[name.end..].find(it)? + it.len() - 1));
        let end = name.end + if name.is_empty() { keyword.min().unwrap_or(0) } else { 0 };
        let Some((given, taken)) = list(file, span.end).zip(list(function.file, end)) else {
            return true;
        };
        let label = Some(first_word(given)).filter(|word| given[word.len()..].starts_with(b":"));
        label.unwrap_or(if given.starts_with(b")") { b"" } else { b"_" }) == first_word(taken)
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
