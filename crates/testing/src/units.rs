//! A source file as the units that a test can run: its outermost functions, and the rest, which runs when it loads.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::text::Span;
use base::text::lines::Lines;
use index::store::Index;
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::outline::{Kind, Outline, Symbol};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The name of the unit that is all outside the functions, but for imports.
pub const REST: &str = "";

pub struct Function {
    /// Qualified. A getter and its setter share one, and are one unit.
    pub name: String,
    pub own_name: String,
    pub lines: RangeInclusive<usize>,
    pub is_member: bool,
    /// In Python. It exists once the file has loaded, though few programs read it.
    pub docstring: String,
    pub is_decorated: bool,
}

#[derive(Default)]
pub struct Units {
    pub functions: Vec<Function>,
    /// Of each unit's code, without its comments.
    pub hashes: BTreeMap<String, u64>,
    /// Of the signatures, where those are values that exist once the file has loaded.
    pub heads: BTreeMap<String, u64>,
    pub has_errors: bool,
}

/// Hashes `span` without the `holes` in it, which are in order, and without the blank space before each.
fn hash_code(hasher: &mut Xxh3, text: &str, span: Span, holes: impl Iterator<Item = Span>) {
    let mut copied = span.start;
    for hole in holes.take_while(|hole| hole.start < span.end).chain(std::iter::once(span.end..span.end)) {
        let piece = text.get(copied..hole.start).unwrap_or("");
        hasher.update(piece.trim_end().trim_start_matches(['\r', '\n', ';']).as_bytes());
        copied = copied.max(hole.end);
    }
}

fn docstring(body: &str) -> &str {
    let start = body.trim_start().trim_start_matches('r');
    let inside = |quote: &str| start.strip_prefix(quote)?.split(quote).next();
    ["\"\"\"", "'''", "\"", "'"].into_iter().find_map(inside).unwrap_or("")
}

impl Units {
    pub fn of(outline: &Outline, text: &str, language: Language) -> Self {
        let (lines, mut functions) = (Lines::new(text), vec![]);
        let (mut hashers, mut heads) = (BTreeMap::<String, Xxh3>::new(), BTreeMap::<String, u64>::new());
        let mut holes: Vec<Span> = outline.comments.iter().chain(outline.imports.iter()).collect();
        let is_function = |it: &&Symbol| it.kind.is_callable() && it.body.is_some() && !outline.is_local(it);
        for symbol in outline.symbols.iter().filter(is_function) {
            let (name, span) = (outline.qualified_name(symbol), symbol.declaration.clone());
            hash_code(hashers.entry(name.clone()).or_default(), text, span.clone(), outline.comments.from(span.start));
            let python_body = symbol.body.clone().filter(|_| language.is_python());
            if let Some(body) = &python_body {
                let signature = text.get(span.start..body.start).unwrap_or("").trim_end();
                *heads.entry(name.clone()).or_default() ^= xxh3_64(signature.as_bytes());
            }
            let (first, last) = lines.numbers_of(&(symbol.decorators_start..span.end));
            functions.push(Function {
                is_member: name != symbol.name,
                name,
                own_name: symbol.name.clone(),
                lines: first..=last,
                docstring: python_body.map_or("", |body| docstring(&text[body])).to_owned(),
                is_decorated: text[symbol.decorators_start..].starts_with('@'),
            });
            holes.push(span);
        }
        // TypeScript's types are gone before any test runs.
        let types = outline
            .symbols
            .iter()
            .filter(|it| language.is_javascript() && matches!(it.kind, Kind::Interface | Kind::Type));
        holes.extend(types.map(|it| it.declaration.clone()));
        holes.sort_by_key(|hole| hole.start);
        hash_code(hashers.entry(REST.to_owned()).or_default(), text, 0..text.len(), holes.into_iter());
        let hashes = hashers.into_iter().map(|(name, hasher)| (name, hasher.digest())).collect();
        Self { functions, hashes, heads, has_errors: !outline.errors.is_empty() }
    }

    /// A file that cannot be parsed is one unit.
    pub fn read(index: &Index, path: &Path, text: &str, deadline: &Deadline) -> Self {
        let parsed = Language::for_file(path, text).and_then(|language| {
            let outline = index.outline(language, text, None, deadline).ok()?;
            Some(Self::of(&outline, text, language))
        });
        parsed.unwrap_or_else(|| Self {
            hashes: [(REST.to_owned(), xxh3_64(text.as_bytes()))].into(),
            has_errors: true,
            ..Self::default()
        })
    }

    pub fn name_at(&self, line: usize) -> &str {
        self.functions.iter().find(|it| it.lines.contains(&line)).map_or(REST, |it| &it.name)
    }
}

/// The units of files as they are on disk, each read once.
pub struct UnitReader<'a> {
    index: &'a Index,
    deadline: &'a Deadline,
    known: HashMap<PathBuf, Units>,
}

impl<'a> UnitReader<'a> {
    pub fn new(index: &'a Index, deadline: &'a Deadline) -> Self {
        Self { index, deadline, known: HashMap::new() }
    }

    /// Has it take this text for the file's. With none, there is no such file.
    pub fn assume(&mut self, path: &Path, text: Option<&str>) {
        let units = text.map(|text| Units::read(self.index, path, text, self.deadline));
        self.known.insert(path.to_owned(), units.unwrap_or_default());
    }

    pub fn get(&mut self, path: &Path) -> &Units {
        if !self.known.contains_key(path) {
            self.assume(path, read_found(path).as_deref());
        }
        &self.known[path]
    }
}
