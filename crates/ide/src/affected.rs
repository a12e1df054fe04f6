//! The definitions that a change touches, and the files whose types it may affect.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use base::text::lines::Lines;
use edit::diff::runs;
use semantics::analyzer::Analyzer;
use store::commit::workspace_edit::Rewrite;
use syntax::language::Language;
use syntax::outline::{Kind, Outline};

use crate::importers::{dependents, users_of_globals};

const MAX_RARE_FILES: usize = 8;
const MAX_INDIRECT_FILES: usize = 40;

/// A file's text before some changes and after them. `None` where there is no file.
#[derive(Clone)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Each definition's own lines, without its members', so that a class is not changed by a change to its method.
fn own_lines(outline: &Outline, text: &str) -> BTreeMap<String, String> {
    let is_listed = |index: &usize| !outline.symbols[*index].is_minor && !outline.is_local(&outline.symbols[*index]);
    let mut members = vec![vec![]; outline.symbols.len()];
    for symbol in (0..members.len()).filter(is_listed).map(|index| &outline.symbols[index]) {
        symbol.parent.into_iter().for_each(|parent| members[parent].push(symbol.full()));
    }
    let mut found = BTreeMap::<String, String>::new();
    for index in (0..members.len()).filter(is_listed) {
        let (symbol, mut own) = (&outline.symbols[index], String::new());
        let (mut copied, end) = (symbol.full().start, symbol.full().end);
        for member in members[index].iter().chain([&(end..end)]) {
            own += text.get(copied..member.start).unwrap_or("").trim();
            copied = copied.max(member.end);
        }
        found.entry(outline.qualified_name(symbol)).or_default().extend(own.lines());
    }
    found
}

/// The qualified names of the definitions that were added, changed and removed.
pub fn changed_definitions(versions: [(&Outline, &str); 2]) -> [Vec<String>; 3] {
    let [old, new] = versions.map(|(outline, text)| own_lines(outline, text));
    // The members of a new or removed class go without saying.
    let only_in = |one: &BTreeMap<String, String>, other: &BTreeMap<String, String>| {
        let is_only = |name: &str| one.contains_key(name) && !other.contains_key(name);
        let is_news = |name: &&String| is_only(name) && !name.rsplit_once('.').is_some_and(|(owner, _)| is_only(owner));
        one.keys().filter(is_news).cloned().collect()
    };
    let changed = new.iter().filter(|(name, text)| old.get(*name).is_some_and(|was| was != *text));
    [only_in(&new, &old), changed.map(|(name, _)| name.clone()).collect(), only_in(&old, &new)]
}

/// The names of the definitions that a rewrite touches. `None` if it touches code outside all, such as an import.
fn touched_names(analyzer: &Analyzer, rewrite: &Rewrite) -> Option<BTreeSet<String>> {
    let language = Language::for_path(rewrite.path.real())?;
    let texts = [rewrite.before.as_ref().map_or("", |it| &it.text), &rewrite.after.text];
    let lines = texts.map(Lines::new);
    let [old, new] = [0, 1].map(|side| lines[side].range(1, lines[side].count()).collect::<Vec<_>>());
    let changed: Vec<_> = runs(&old, &new).into_iter().filter(|run| !run.is_equal).collect();
    let mut names = BTreeSet::new();
    for side in [0, 1] {
        let outline = analyzer.search.index.outline(language, texts[side], None, &analyzer.deadline).ok()?;
        for number in changed
            .iter()
            .flat_map(|run| if side == 0 { run.old.clone() } else { run.new.clone() })
            .map(|index| index + 1)
        {
            let line = lines[side].line(number);
            let offset = lines[side].start(number) + line.len() - line.trim_start().len();
            let is_plain_import = outline.imports.contains(offset) && line.starts_with("import");
            if line.trim().is_empty() || outline.comments.contains(offset) || is_plain_import {
                continue;
            }
            let around: Vec<_> =
                outline.around(offset).filter(|it| !outline.is_local(it) && it.kind != Kind::Module).collect();
            around.first().filter(|it| it.name != "default")?;
            names.extend(around.into_iter().map(|symbol| symbol.name.clone()));
        }
    }
    Some(names)
}

/// The files that import the rewritten ones and name something that changed.
pub fn by_rewrites(analyzer: &Analyzer, rewrites: &[&Rewrite]) -> Vec<PathBuf> {
    let containing = |name: &String| {
        analyzer.files_containing(name).iter().map(|hit| hit.path.real().to_owned()).collect::<Vec<_>>()
    };
    let (mut found, mut by_name) = (vec![], vec![]);
    for rewrite in rewrites.iter().filter(|rewrite| rewrite.before.is_some()) {
        let names = touched_names(analyzer, rewrite);
        let naming = names.as_ref().map(|names| names.iter().flat_map(containing).collect::<HashSet<_>>());
        // A rare name is worth checking wherever it is: a type may reach a file that never imports it.
        by_name.extend(names.iter().flatten().map(containing).filter(|files| files.len() <= MAX_RARE_FILES).flatten());
        if naming.as_ref().is_none_or(|files| files.len() > 1) {
            found.extend(dependents(analyzer, rewrite.path.real(), |path| {
                naming.as_ref().is_none_or(|files| files.contains(path))
            }));
        }
    }
    let mut seen: HashSet<_> = rewrites.iter().map(|rewrite| rewrite.path.real().to_owned()).collect();
    found.append(&mut by_name);
    found.retain(|path| seen.insert(path.clone()));
    found
}

/// The files with their importers, and whether that is all of them. A type may pass through any number of files, so
/// importers' importers count too, as far as they are few.
pub fn with_dependents(analyzer: &Analyzer, mut all: Vec<PathBuf>) -> (Vec<PathBuf>, bool) {
    let (mut seen, own_count, mut next) = (all.iter().cloned().collect::<BTreeSet<_>>(), all.len(), 0);
    while next < own_count || next < all.len() && all.len() < MAX_INDIRECT_FILES {
        let found =
            dependents(analyzer, &all[next], |_| true).into_iter().chain(users_of_globals(analyzer, &all[next]));
        all.extend(found.filter(|path| seen.insert(path.clone())));
        next += 1;
    }
    let is_whole = next == all.len() && !analyzer.deadline.is_over();
    all.retain(|path| path.is_file());
    (all, is_whole)
}
