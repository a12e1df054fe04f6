//! The description of a language. Each has one, in its place under `languages`.

use base::text::Span;

use super::builder::Builder;
use super::names::rules::NameRules;
use super::outline::{Outline, SyntaxError};
use super::tree::{Grammar, Rules};

/// Languages whose files can use each other's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    JavaScript,
    Python,
    Rust,
    Go,
    Jvm,
    C,
    CSharp,
    Php,
    Ruby,
    Swift,
    Shell,
    Dart,
    Scala,
    Lua,
    Elixir,
    Zig,
    PowerShell,
    Sql,
    Terraform,
    Make,
    Docker,
    Stylesheet,
    GraphQl,
    Prisma,
    Protobuf,
    /// Data and prose, which refer to no symbol.
    Document,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) enum Outliner {
    Tree(&'static Rules),
    Own(fn(&str, &mut Builder)),
}

/// How a code pattern is parsed.
pub(super) struct PatternRules {
    pub grammar: Grammar,
    /// Most grammars take an expression or a member only inside something else. Each is tried in turn.
    pub surroundings: &'static [(&'static str, &'static str)],
    /// The grammar takes `$A` for an identifier.
    pub allows_dollar: bool,
}

impl PatternRules {
    pub const fn new(grammar: Grammar) -> Self {
        Self { grammar, surroundings: &[("", "\n")], allows_dollar: false }
    }
}

/// What stands before and after a name on its line, without the spaces next to it.
pub(super) struct Line<'a> {
    pub before: &'a [u8],
    pub after: &'a [u8],
    pub is_indented: bool,
}

/// What stands around a name that may be called.
pub(super) struct CallSite<'a> {
    pub name: &'a str,
    pub before: &'a str,
    /// `before`, without the spaces at its end.
    pub lead: &'a str,
    pub after: &'a str,
    /// `after`, without spaces and type arguments.
    pub rest: &'a str,
    /// A bracket follows, or `new` comes before.
    pub is_usual_call: bool,
}

impl CallSite<'_> {
    pub fn is_capitalised(&self) -> bool {
        self.name.starts_with(char::is_uppercase)
    }

    pub fn is_decorator(&self) -> bool {
        self.lead.trim_end_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | '.')).ends_with('@')
    }
}

pub(super) type HasHit<'a> = &'a dyn Fn(&Span) -> bool;
type Sections = fn(&[u8], HasHit) -> Vec<Span>;

/// Lists are separated by spaces.
pub struct Spec {
    /// For people to read. No code compares it.
    pub name: &'static str,
    pub family: Family,
    /// An entry with a leading dot is an extension; any other is a whole file name.
    pub(super) files: &'static str,
    /// The programs that a `#!` line names.
    pub(super) interpreters: &'static str,
    pub line_comment: &'static str,
    /// Words that cannot be a name.
    pub(super) keywords: &'static str,
    /// What a name may hold besides letters, digits and `_`.
    pub(super) name_characters: &'static str,
    /// The blank lines that its usual style puts between top-level definitions.
    pub top_level_gap: usize,
    /// Its definitions are always separated by commas.
    pub has_commas_between_symbols: bool,
    /// Valid code often has parse errors, since macros are not expanded.
    pub has_preprocessor: bool,
    /// Such as `#if`, which no edit may part from its `#endif`.
    pub has_conditionals: bool,
    pub(super) has_docstrings: bool,
    /// Roughly what a byte costs to parse, with 1 for the fastest parsers.
    pub parse_cost: usize,
    pub(super) outliner: Outliner,
    pub(super) patterns: Option<PatternRules>,
    /// Whether the outliner could not take a name on this line for a definition. It must never be wrong.
    pub(super) never_defines: fn(&Line) -> bool,
    /// The top-level parts that hold a hit, which can be parsed without the rest.
    pub(super) sections: Option<Sections>,
    /// Its outline can be had without parsing most functions' bodies.
    pub can_skim: bool,
    pub(super) is_call: fn(&CallSite) -> bool,
    /// The further ways to call a name that is known to be a function's.
    pub(super) is_function_call: fn(&CallSite) -> bool,
    /// Whether a mention can be of the name with this qualifier, where the language always writes one.
    pub(super) fits_qualifier: fn(&str, &Outline, &Span, &str) -> bool,
    /// In a language whose scopes are not read: whether a name after this text is a variable's, and so no function's.
    pub is_variable: fn(&str) -> bool,
    /// Whether a name with this qualifier is known only to the files of its own folder.
    pub is_private_to_folder: fn(&str) -> bool,
    /// Whether a literal's leading spaces are content, so that it must not be indented differently.
    pub(super) is_verbatim: fn(&str, &Span) -> bool,
    /// Verbatim lines that the outline has as no literal.
    pub(super) other_verbatim: fn(&str, &Outline) -> Vec<Span>,
    /// An error that the grammar accepts, and that is not worth looking for in every file.
    pub(super) hidden_error: fn(&str, &Outline) -> Option<SyntaxError>,
    pub names: &'static NameRules,
}

impl Spec {
    /// With the defaults of a language that has a scanner of its own.
    pub(super) const fn new(name: &'static str, family: Family, files: &'static str, outliner: Outliner) -> Self {
        Self {
            name,
            family,
            files,
            interpreters: "",
            line_comment: "//",
            keywords: "",
            name_characters: "",
            top_level_gap: 1,
            has_commas_between_symbols: false,
            has_preprocessor: false,
            has_conditionals: false,
            has_docstrings: false,
            parse_cost: 1,
            outliner,
            patterns: None,
            never_defines: |_| false,
            sections: None,
            can_skim: false,
            is_call: |site| site.is_usual_call,
            is_function_call: |_| false,
            fits_qualifier: |_, _, _, _| true,
            is_variable: |_| false,
            is_private_to_folder: |_| false,
            is_verbatim: |_, _| true,
            other_verbatim: |_, _| vec![],
            hidden_error: |_, _| None,
            names: &NameRules::NONE,
        }
    }

    /// With the defaults of a language that tree-sitter parses.
    pub(super) const fn tree(name: &'static str, family: Family, files: &'static str, rules: &'static Rules) -> Self {
        let patterns = if matches!(family, Family::Document) { None } else { Some(PatternRules::new(rules.grammar)) };
        Self { parse_cost: 16, patterns, ..Self::new(name, family, files, Outliner::Tree(rules)) }
    }

    /// Names in it are identifiers, so it can refer to a symbol.
    pub fn is_code(&self) -> bool {
        self.family != Family::Document
    }

    /// It has no locals or members, so one name is one thing throughout.
    pub fn has_only_global_names(&self) -> bool {
        matches!(
            self.family,
            Family::Stylesheet | Family::GraphQl | Family::Prisma | Family::Protobuf | Family::Document
        )
    }

    /// It writes the paths of files with no quotes.
    pub fn has_bare_paths(&self) -> bool {
        matches!(self.family, Family::Stylesheet | Family::Shell | Family::PowerShell | Family::Make | Family::Docker)
    }

    pub fn is_keyword(&self, word: &str) -> bool {
        self.keywords.split_ascii_whitespace().any(|keyword| keyword == word)
    }

    pub fn is_name_part(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_' || self.name_characters.contains(character)
    }

    pub fn extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.files.split(' ').filter(|ending| ending.starts_with('.'))
    }
}

/// `Map` for `&mut std::Map<K, V>` or `*Map[K]`: the name by which users qualify a member.
pub(super) fn bare_type(written: &str) -> &str {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let before_arguments = written.split(['<', '[']).find(|part| part.contains(is_name)).unwrap_or(written);
    before_arguments.rsplit(|character| !is_name(character)).find(|word| !word.is_empty()).unwrap_or(written)
}
