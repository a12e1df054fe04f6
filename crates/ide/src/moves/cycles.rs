//! Whether new imports would close a circle of modules, which may then fail to load.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::import_edits::ImportEdits;
use semantics::analyzer::Analyzer;
use semantics::installed::is_installed;
use semantics::modules::python::submodule;
use syntax::import_statements::Form;
use syntax::language::Language;

const MAX_MODULES: usize = 400;

/// An importer and what it imports.
pub type Edge = (PathBuf, PathBuf);

impl ImportEdits<'_> {
    /// The module that an item loads.
    pub fn loaded_by(&self, analyzer: &Analyzer, statement: usize, index: usize) -> Option<PathBuf> {
        let (target, item) = (self.target(analyzer, statement, index)?, &self.statements[statement].items[index]);
        submodule(&target, &item.imported)
            .filter(|_| item.form == Form::Named && self.file.language == Language::Python)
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

/// The packages that Python loads on its way to `module`, without those that `importer` is in, which have begun.
pub fn packages_between(importer: &Path, module: &Path) -> Vec<PathBuf> {
    let folders = module.ancestors().skip(1).take_while(|folder| !importer.starts_with(folder));
    folders.map(|folder| folder.join("__init__.py")).filter(|package| package != module && package.exists()).collect()
}

/// The modules that a module's imports name, as it loads.
pub fn imported_by(analyzer: &Analyzer, module: &Path) -> Vec<PathBuf> {
    let Some(Ok(edits)) = analyzer.files.load(module).map(|id| ImportEdits::new(analyzer, id)) else { return vec![] };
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
