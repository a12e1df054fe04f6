//! The rows of `find_references`: one for each line with a use, and only a page of them described.

use std::collections::HashSet;

use base::text::Span;
use base::text::lines::Lines;
use base::text::reply::{counted, length, shorten_around};
use index::source::Source;
use schemars::JsonSchema;
use serde::Serialize;
use store::fs::paths::Resolved;
use syntax::outline::Kind;
use syntax::references::{Usage, usage};

const MAX_LINE_CHARACTERS: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct Reference {
    pub path: String,
    pub line: usize,
    pub kind: Usage,
    /// The symbol that the use stands in
    #[serde(skip_serializing_if = "Option::is_none")]
    enclosing: Option<String>,
    /// Where its definition is, if that is another than the one asked for
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_definition: Option<String>,
    /// Nothing written tells whether it is this symbol's
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<bool>,
    /// The line's text
    code: String,
}

impl Reference {
    pub fn new(source: &Source, lines: &Lines, span: &Span) -> Self {
        let (outline, line) = (&source.outline, lines.number_at(span.start));
        let mut around = outline.around(span.start).filter(|it| it.name_span.end != span.end || it.kind == Kind::Impl);
        let text = lines.line(line);
        let focus = (span.start - lines.start(line)).saturating_sub(text.len() - text.trim_start().len());
        Self {
            path: source.path.to_string(),
            line,
            kind: usage(source.language, outline, &source.text, span),
            other_definition: None,
            unknown: None,
            enclosing: around.next().map(|symbol| outline.qualified_name(symbol)),
            code: shorten_around(text.trim(), focus, MAX_LINE_CHARACTERS).into_owned(),
        }
    }

    pub fn row(&self) -> String {
        let enclosing = self.enclosing.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let other = self.other_definition.as_ref().map(|place| format!(" [of {place}]")).unwrap_or_default();
        let unknown = if self.unknown.is_some() { " [unknown]" } else { "" };
        format!("{}:{} {}{enclosing}{other}{unknown}: {}", self.path, self.line, self.kind.word(), self.code)
    }
}

/// Counts every line that it is offered, and keeps those from `offset` on while there is room.
pub struct Rows {
    offset: usize,
    room: usize,
    seen: HashSet<(Resolved, usize)>,
    pub kept: Vec<Reference>,
    /// The files of the kept rows, with their text.
    pub texts: Vec<(Resolved, String)>,
}

impl Rows {
    pub fn new(offset: usize, room: usize) -> Self {
        Self { offset, room, seen: HashSet::new(), kept: vec![], texts: vec![] }
    }

    pub fn offer(&mut self, path: &Resolved, lines: &Lines, offset: usize, describe: impl FnOnce() -> Reference) {
        if self.seen.insert((path.clone(), lines.number_at(offset))) && self.total() > self.offset && self.has_room() {
            let reference = self.kept.push_mut(describe());
            self.room = self.room.saturating_sub(length(&reference.row()));
            if self.texts.iter().all(|(known, _)| known != path) {
                self.texts.push((path.clone(), lines.text().to_owned()));
            }
        }
    }

    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    pub fn total(&self) -> usize {
        self.seen.len()
    }

    /// As "3 uses of 'name' in 2 files".
    pub fn summary(&self, name: &str) -> String {
        let files = self.seen.iter().map(|(path, _)| path).collect::<HashSet<_>>().len();
        format!("{} of '{name}' in {}", counted(self.total(), "use"), counted(files, "file"))
    }
}
