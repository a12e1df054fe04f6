//! What must be known of a language to find its definitions' bounds with no grammar.

/// What ends a top-level statement or a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// A semicolon, or a closing brace.
    Semicolon,
    /// A line break outside brackets, too.
    Line,
    /// A line that is indented no deeper.
    Dedent,
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub ending: Ending,
    /// With `//`, it has `/* */` as well.
    pub line_comment: &'static str,
    /// Otherwise a single quote may be a lifetime's, and starts at most one character.
    pub has_single_quoted_strings: bool,
    /// Such as `#if`.
    pub has_directives: bool,
    /// A word in capitals may stand for anything.
    pub has_macros: bool,
    /// A valid head for a type, which takes the place of one that does not parse.
    pub stand_in: &'static str,
    /// A valid body, where an empty one is not.
    pub filler: &'static str,
    /// What code must come after.
    pub opening: &'static str,
}

impl Layout {
    pub const SEMICOLONS: Self = Self {
        ending: Ending::Semicolon,
        line_comment: "//",
        has_single_quoted_strings: false,
        has_directives: false,
        has_macros: false,
        stand_in: "class X",
        filler: "",
        opening: "",
    };
    pub const LINES: Self = Self { ending: Ending::Line, ..Self::SEMICOLONS };
    pub const INDENTED: Self = Self {
        ending: Ending::Dedent,
        line_comment: "#",
        has_single_quoted_strings: true,
        stand_in: "",
        ..Self::SEMICOLONS
    };
    pub const C: Self = Self { has_directives: true, has_macros: true, stand_in: "struct X", ..Self::SEMICOLONS };
}
