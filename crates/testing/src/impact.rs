//! What a change to one file can alter while a program runs.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use base::text::terms::identifiers;
use ide::affected::FileChange;
use project::paths::{extension, file_name, import_word};
use semantics::analyzer::Analyzer;
use store::fs::read::read_found;
use syntax::language::Language;
use syntax::names::rules::lists_word;

use super::docstrings;
use super::runner::Suite;
use super::units::{Function, REST, Units};

/// No program reads such a file unless it names it.
const INERT_ENDINGS: &str = "md mdx rst txt adoc log out tmp bak orig patch diff png jpg jpeg gif svg ico pdf";
const INERT_NAMES: &str = "LICENSE COPYING AUTHORS CHANGELOG NOTICE CODEOWNERS .gitignore .gitattributes .editorconfig .mailmap .prettierignore";
const DATA_FOLDERS: &str =
    "test tests _test __tests__ __test__ spec testdata fixtures data templates resources __snapshots__";

/// Of the functions that Python or pytest call by their names.
const HOOK_STARTS: [&str; 2] = ["__", "pytest_"];

pub struct Impact {
    pub path: PathBuf,
    /// Those that were changed or added.
    pub functions: Vec<String>,
    /// It changes what happens when the file loads, or what a class has, so any user of the file may be affected.
    pub is_wide: bool,
    pub adds_imports: bool,
}

/// Each import of a text, as what it binds and from where.
fn imports(analyzer: &Analyzer, path: &Path, text: &str) -> Option<BTreeSet<String>> {
    let facts = analyzer.search.index.facts(Language::for_file(path, text)?, text, &analyzer.deadline).ok()?;
    let specifier = |index: usize| &text[facts.names.specifiers[index].span.clone()];
    let items = facts
        .names
        .constructs
        .import_items()
        .map(|(_, it)| format!("{} {} {} {}", it.local, it.imported, it.is_type, specifier(it.specifier)));
    let has_items =
        |span: &base::text::Span| facts.names.constructs.import_items().any(|(_, it)| span.contains(&it.span.start));
    Some(
        facts
            .outline
            .imports
            .iter()
            .filter(|span| !has_items(span))
            .map(|span| text[span].to_owned())
            .chain(items)
            .collect(),
    )
}

impl Impact {
    pub fn of(analyzer: &Analyzer, FileChange { path, before, after }: &FileChange) -> Self {
        let units = |text: &Option<String>| {
            text.as_ref().map(|text| Units::read(analyzer.search.index, path, text, &analyzer.deadline))
        };
        let (old, new) = (units(before).unwrap_or_default(), units(after).unwrap_or_default());
        let differs = |name: &&String| *name != REST && old.hashes.get(*name) != new.hashes.get(*name);
        let [old_imports, new_imports] = [before, after].map(|text| imports(analyzer, path, text.as_ref()?));
        let keeps_imports = old_imports.as_ref().zip(new_imports.as_ref()).is_some_and(|(old, new)| old.is_subset(new));
        // With no change to any caller, a new function may override a method, hide a name, or be a hook.
        let old_words: HashSet<_> = identifiers(before.as_deref().unwrap_or("")).map(|(_, word)| word).collect();
        let takes_over = |it: &Function| {
            it.is_member || old_words.contains(&*it.name) || HOOK_STARTS.iter().any(|start| it.name.starts_with(start))
        };
        let takes_calls = new.functions.iter().any(|it| !old.hashes.contains_key(&it.name) && takes_over(it));
        let keeps_heads = old.heads.iter().all(|(name, hash)| new.heads.get(name) == Some(hash))
            && !docstrings::may_matter(analyzer, path, &old, &new);
        let keeps_shape =
            old.hashes.get(REST) == new.hashes.get(REST) && old.hashes.keys().all(|name| new.hashes.contains_key(name));
        Self {
            path: path.clone(),
            functions: new.hashes.keys().filter(differs).cloned().collect(),
            is_wide: !keeps_imports || !keeps_shape || !keeps_heads || takes_calls || old.has_errors || new.has_errors,
            adds_imports: old_imports != new_imports,
        }
    }

    /// False for a change to comments or types alone.
    pub fn is_real(&self) -> bool {
        self.is_wide || self.adds_imports || !self.functions.is_empty()
    }
}

/// Whether some other file, of source or not, holds the name by which this one would be loaded.
pub fn is_named_elsewhere(analyzer: &Analyzer, path: &Path, word: &str) -> bool {
    let mentions = ide::text_mentions::find(analyzer, word, |other| other.real() == path || is_prose(other.real()));
    mentions.map_or(true, |files| !files.is_empty())
}

fn is_prose(path: &Path) -> bool {
    lists_word(INERT_ENDINGS, extension(path)) || lists_word(INERT_NAMES, file_name(path))
}

/// Whether a file that no import leads to, such as a config or some data, may be read by a suite's tests.
pub fn may_be_read(analyzer: &Analyzer, path: &Path, suite: &Suite) -> bool {
    let inside = path.strip_prefix(&suite.root).unwrap_or(path);
    let is_in_folder = |names: &str| inside.iter().any(|part| lists_word(names, &part.to_string_lossy()));
    let is_inert = is_prose(path) && !import_word(path).starts_with("requirements")
        || is_in_folder(".github .vscode .idea .claude");
    let is_written = |word: &str, forms: &[String]| {
        let hits = analyzer.files_containing(word);
        hits.iter()
            .filter_map(|hit| read_found(hit.path.real()))
            .any(|text| forms.iter().any(|form| text.contains(form)))
    };
    // As in `Path("posts")`, `'../posts/'` and Go's `embed posts`.
    let is_listed = |folder: &Path| {
        let name = file_name(folder);
        let forms = ["\"{}\"", "'{}'", "\"{}/", "'{}/", "./{}", "embed {}", "embed all:{}"]
            .map(|form| form.replace("{}", name));
        is_written(name, &forms)
    };
    !is_inert
        || suite.runner.reads_prose()
        || is_in_folder(DATA_FOLDERS)
        || !analyzer.files_containing(file_name(path)).is_empty()
        || is_prose(path) && inside.ancestors().skip(1).filter(|it| it.file_name().is_some()).any(is_listed)
        || is_prose(path) && is_written(extension(path), &[format!("*.{}", extension(path))])
}
