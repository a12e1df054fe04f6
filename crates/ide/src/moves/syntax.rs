//! How a language whose files are its modules writes imports and exports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use store::fs::paths::Resolved;
use syntax::names::constructs::{ImportForm, ImportItem};

use crate::check::draft::Draft;

/// How one file writes its imports.
#[derive(Clone, Copy)]
pub struct Style {
    pub quote: char,
    pub semicolon: &'static str,
    /// It uses CommonJS.
    pub requires: bool,
}

/// One name to import or pass on.
#[derive(Clone)]
pub struct Import {
    pub specifier: String,
    pub item: ImportItem,
    pub is_export: bool,
    /// As they follow the specifier, such as ` with { type: 'json' }`.
    pub attributes: String,
}

impl Import {
    pub fn named(specifier: &str, imported: &str, local: &str, is_type: bool) -> Self {
        let (imported, local) = (imported.to_owned(), local.to_owned());
        let item = ImportItem { span: 0..0, form: ImportForm::Named, imported, local, is_type, specifier: 0 };
        Self { specifier: specifier.to_owned(), item, is_export: false, attributes: String::new() }
    }

    /// As in `import a.b`.
    pub fn whole(module: &str) -> Self {
        let named = Self::named("", module, module.split('.').next().unwrap_or(module), false);
        Self { item: ImportItem { form: ImportForm::Whole, ..named.item }, ..named }
    }

    /// As it stands in a list.
    pub fn listed(&self, style: Style) -> String {
        let (ImportItem { imported, local, .. }, joint) = (&self.item, if style.requires { ": " } else { " as " });
        if imported.split('.').next() == Some(local) { imported.clone() } else { format!("{imported}{joint}{local}") }
    }
}

/// A definition on its way.
pub struct Moved<'a> {
    pub name: String,
    pub from: &'a Path,
    pub to: &'a Path,
    /// It has no value, so TypeScript may need `type` in its imports.
    pub is_type: bool,
    /// A star import of its old file takes it.
    pub is_starred: bool,
}

pub trait ModuleSyntax: Sync {
    fn style_of(&self, file: &File) -> Style;

    /// One statement for `first`, or for all the `listed` names of its kind.
    fn statement(&self, style: Style, first: &Import, listed: &str) -> String;

    /// Whether a star import of the file takes this name.
    fn is_starred(&self, _: &File, _name: &str) -> bool {
        true
    }

    /// What stands in a block whose last statement has gone.
    fn empty_statement(&self) -> &'static str {
        ""
    }

    /// `written` led to `old`, and must lead from `importer` to `new`. `None` if its style cannot name that.
    fn respell(&self, written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String>;

    /// A new specifier, in the style of `examples`, each of which has where it leads.
    fn specifier(
        &self,
        analyzer: &Analyzer,
        examples: &[(&str, PathBuf)],
        importer: &Path,
        target: &Path,
    ) -> Option<String>;

    /// Why definitions cannot go from `source` to a file at `to`.
    fn forbids_move(&self, source: &File, spans: &[Span], to: &Resolved, destination: Option<&File>) -> Option<String>;

    /// Whether other projects import the file.
    fn is_entry(&self, analyzer: &Analyzer, file: &Path) -> bool;

    /// Whether a top-level name is meant for its own file alone.
    fn is_private(&self, file: &File, name: &str) -> bool;

    /// Whether two modules may import each other, as long as neither needs the other while it loads.
    fn tolerates_cycles(&self, style: Style) -> bool;

    /// The modules that loading `module` loads first, without those that have begun with `importer`.
    fn loaded_on_the_way(&self, _importer: &Path, _module: &Path) -> Vec<PathBuf> {
        vec![]
    }

    /// Whether code at `spans` needs an import whose name it never spells.
    fn is_implied(&self, analyzer: &Analyzer, file: &File, spans: &[Span], specifier: &str, item: &ImportItem) -> bool;

    /// Whether an import must come before all others.
    fn comes_first(&self, _: &Import) -> bool {
        false
    }

    /// The lines that a new file must start with to treat code as `source` does.
    fn preamble(&self, _source: &File) -> String {
        String::new()
    }

    /// The block that makes imports for a type checker alone, and the import that it needs.
    fn type_checking_block(&self, _statements: &[String]) -> Option<(String, Import)> {
        None
    }

    /// Whether a decorator only wraps, and so registers nothing when its file loads.
    fn is_plain_decorator(&self, _: &str) -> bool {
        false
    }

    /// Rewrites what names a moved definition without importing it, or doubts it. `needed` are the names that it uses.
    fn follow_strings(&self, analyzer: &Analyzer, moved: &Moved, needed: &[&str], draft: &mut Draft) -> Result<()>;
}

/// A statement for each module, with the names of one kind together.
pub fn write(syntax: &dyn ModuleSyntax, style: Style, imports: &[Import]) -> Vec<String> {
    let (mut written, mut done) = (vec![], BTreeSet::new());
    for (index, first) in imports.iter().enumerate() {
        if done.contains(&index) {
            continue;
        }
        let kind =
            |it: &Import| (it.specifier.clone(), it.is_export, it.item.is_type, it.attributes.clone(), it.item.form);
        let is_like = |other: &Import| first.item.form == ImportForm::Named && kind(other) == kind(first);
        let like: Vec<_> = imports.iter().enumerate().filter(|(_, other)| is_like(other)).collect();
        done.extend(like.iter().map(|(index, _)| *index));
        let mut names: Vec<_> = like.iter().map(|(_, it)| it.listed(style)).collect();
        names.dedup();
        written.push(syntax.statement(style, first, &names.join(", ")));
    }
    written
}
