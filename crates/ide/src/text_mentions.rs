//! Every place where a text stands in the workspace, in any kind of file, with the kind of place that it is.

use std::path::Path;

use base::error::Result;
use base::text::Span;
use base::text::lines::Lines;
use base::text::words::Needle;
use index::search::scan::FileFilter;
use project::paths::{extension, file_name};
use semantics::analyzer::Analyzer;
use semantics::strings::StringAt;
use semantics::value::FileId;
use store::fs::paths::Resolved;
use store::fs::read::{MAX_PARSED_BYTES, read_found};
use syntax::language::{Language, may_be_source};
use syntax::references::mentions;

use crate::check::doubt::{Concern, Doubt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Code,
    String,
    Comment,
    /// A manifest, a script, a style sheet or markup: text that a program reads, in which names and paths stand bare.
    Config,
    Prose,
}

/// One file's mentions.
pub struct Mentions {
    pub path: Resolved,
    pub text: String,
    /// If it is source.
    pub file: Option<FileId>,
    pub spans: Vec<Span>,
}

fn is_config(path: &Path) -> bool {
    let name = file_name(path);
    let is_generated = name.contains("-lock.") || matches!(extension(path), "snap" | "golden");
    name.starts_with("requirements")
        || may_be_source(path) && !is_generated && !matches!(extension(path), "md" | "markdown" | "tex" | "org")
}

impl Mentions {
    pub fn read(analyzer: &Analyzer, path: &Resolved) -> Option<Self> {
        let file = analyzer.load(path.real());
        let text = file.map(|id| analyzer.file(id).text.clone()).or_else(|| read_found(path.real()))?;
        Some(Self { path: path.clone(), text, file, spans: vec![] })
    }

    pub fn context(&self, analyzer: &Analyzer, offset: usize) -> Context {
        let Some(file) = self.file.map(|id| analyzer.file(id)) else {
            let is_comment = self.line(offset).trim_start().starts_with("# ");
            return if !is_config(self.path.real()) {
                Context::Prose
            } else if is_comment {
                Context::Comment
            } else {
                Context::Config
            };
        };
        match &file.outline {
            outline if outline.comments.contains(offset) => Context::Comment,
            _ if file.language.has_bare_paths() => Context::Config,
            outline if outline.markup.contains(offset) => {
                if file.language.is_component() {
                    Context::Config
                } else {
                    Context::Prose
                }
            }
            outline if outline.literals.contains(offset) => {
                let string = StringAt::new(file, &(offset..offset));
                if string.is_docstring() && !string.is_doctest() { Context::Comment } else { Context::String }
            }
            _ => Context::Code,
        }
    }

    /// The whole line at `offset`.
    pub fn line(&self, offset: usize) -> &str {
        let start = self.text[..offset].rfind('\n').map_or(0, |at| at + 1);
        self.text[start..].lines().next().unwrap_or("")
    }

    pub fn doubt(&self, concern: Concern, offset: usize) -> Doubt {
        Doubt::new(concern, &self.path, &Lines::new(&self.text), offset)
    }
}

/// The files in which `sought` stands with no letter or digit next to it, other than those that `is_known`.
pub fn find(analyzer: &Analyzer, sought: &str, is_known: impl Fn(&Resolved) -> bool) -> Result<Vec<Mentions>> {
    let (needle, finder) = (Needle::for_name(sought), memchr::memmem::Finder::new(sought));
    let filter = FileFilter { languages: None, needles: &[&needle], ascii_suffices: sought.is_ascii() };
    let holds = |text: &[u8]| finder.find(text).is_some() && needle.hits(text).next().is_some();
    let mut hits = analyzer.search.scan(filter, |found: &mut bool, _, text| *found |= holds(text));
    analyzer.search.require_complete()?;
    hits.retain(|hit| !is_known(&hit.path) && hit.length as u64 <= MAX_PARSED_BYTES);
    analyzer.load_all(&hits.iter().filter(|hit| hit.language.is_some()).map(|hit| hit.path.real()).collect::<Vec<_>>());
    let with_spans =
        |file: Mentions| Mentions { spans: mentions(Language::default(), &file.text, sought).collect(), ..file };
    Ok(hits.iter().filter_map(|hit| Mentions::read(analyzer, &hit.path)).map(with_spans).collect())
}

/// Whether a mention is the start of a dotted path, and no later part of one or of a file's path.
pub fn starts_path(text: &str, span: &Span) -> bool {
    !text[..span.start].ends_with(['.', '/', '\\', '-', '@']) && !text[span.end..].starts_with(['/', '-'])
}
