//! Whether new imports would close a circle of modules, which may then fail to load.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use project::installed::is_installed;
use semantics::analyzer::Analyzer;
use syntax::language::Language;
use syntax::names::constructs::ImportForm;

use super::import_edits::ImportEdits;
use crate::languages::refactoring_of;

pub const MAX_MODULES: usize = 400;

/// An importer and what it imports.
pub type Edge = (PathBuf, PathBuf);

impl ImportEdits<'_> {
    /// The module that an item loads.
    pub fn loaded_by(&self, analyzer: &Analyzer, statement: usize, index: usize) -> Option<PathBuf> {
        let (target, item) = (self.target(analyzer, statement, index)?, &self.statements[statement].items[index]);
        analyzer
            .language(self.id)
            .submodule(analyzer, &target, &item.imported)
            .filter(|_| item.form == ImportForm::Named)
            .or(Some(target))
    }

    /// To the modules of which no import is left.
    pub fn dropped_edges(&self, analyzer: &Analyzer) -> Vec<Edge> {
        let modules = |is_kept: bool| {
            let items =
                self.items().into_iter().filter(|(statement, index, _)| self.is_kept(*statement, *index) == is_kept);
            items
                .filter_map(|(statement, index, _)| self.loaded_by(analyzer, statement, index))
                .collect::<BTreeSet<_>>()
        };
        modules(false)
            .difference(&modules(true))
            .map(|module| (self.file.path.real().to_owned(), module.clone()))
            .collect()
    }
}

/// The modules that load on the way from `importer` to `module`.
pub fn packages_between(importer: &Path, module: &Path) -> Vec<PathBuf> {
    let syntax = Language::for_path(importer).and_then(|language| refactoring_of(language).modules());
    syntax.map(|syntax| syntax.loaded_on_the_way(importer, module)).unwrap_or_default()
}

/// The modules that a module's imports name, as it loads.
pub fn imported_by(analyzer: &Analyzer, module: &Path) -> Vec<PathBuf> {
    let Some(edits) = analyzer.load(module).and_then(|id| ImportEdits::new(analyzer, id)) else { return vec![] };
    let at_load =
        edits.items().into_iter().filter(|(statement, _, item)| edits.is_top_level(*statement) && !item.is_type);
    at_load
        .filter_map(|(statement, index, _)| edits.loaded_by(analyzer, statement, index))
        .filter(|it| !is_installed(it))
        .collect()
}

/// Every module that loading `start` loads, once the edges have changed.
pub fn loaded_from(analyzer: &Analyzer, start: &Path, new: &[Edge], dropped: &[Edge]) -> BTreeSet<PathBuf> {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![start.to_owned()]);
    while let Some(current) = waiting.pop().filter(|_| seen.len() < MAX_MODULES) {
        let added = new.iter().filter(|(from, _)| *from == current).map(|(_, to)| to.clone());
        let kept = imported_by(analyzer, &current)
            .into_iter()
            .filter(|to| !dropped.iter().any(|edge| edge.0 == current && edge.1 == *to));
        let all = kept.chain(added).flat_map(|next| [packages_between(&current, &next), vec![next]].concat());
        waiting.extend(all.filter(|next| seen.insert(next.clone())));
    }
    seen
}

/// The first of the new edges that lies on a circle.
pub fn closing_edge<'a>(analyzer: &Analyzer, new: &'a [Edge], dropped: &[Edge]) -> Option<&'a Edge> {
    let is_new = |(importer, module): &&Edge| importer != module && !imported_by(analyzer, importer).contains(module);
    new.iter().filter(is_new).find(|(importer, module)| {
        let mut starts = packages_between(importer, module).into_iter().chain([module.clone()]);
        starts.any(|start| loaded_from(analyzer, &start, new, dropped).contains(importer))
    })
}
