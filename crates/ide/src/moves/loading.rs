//! What a definition's move changes about which modules are loaded, and so about what has run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use syntax::names::constructs::StatementKind;
use syntax::names::model::{FILE_SCOPE, Role};

use super::cycles::{MAX_MODULES, loaded_from};
use super::import_edits::ImportEdits;
use super::mover::Mover;
use crate::check::doubt::{Concern, Doubt};
use crate::importers::possible_importers;

impl Mover<'_> {
    /// A module that a package's entry leaves unloaded may be slow, or need a platform or a library that is not there.
    pub(super) fn note_wider_loading(&mut self) {
        let (analyzer, to, syntax) = (self.analyzer, self.to.real(), self.source.syntax);
        let users =
            possible_importers(analyzer, self.from).into_iter().map(|id| analyzer.file(id).path.real().to_owned());
        let importers = users.filter(|it| syntax.is_entry(analyzer, it));
        let entries: BTreeSet<_> = importers.chain(syntax.loaded_on_the_way(Path::new(""), to)).collect();
        let brings_library = self.brought.iter().any(|import| {
            let is_there = |edits: &ImportEdits| {
                edits
                    .items()
                    .iter()
                    .any(|(statement, index, _)| edits.specifier(*statement, *index) == import.specifier)
            };
            !import.item.is_type
                && !import.specifier.starts_with('.')
                && !self.destination.as_ref().is_some_and(is_there)
        });
        for entry in entries.iter().filter(|entry| ![self.from, to].contains(&entry.as_path())) {
            let before = loaded_from(analyzer, entry, &[], &[]);
            let after = loaded_from(analyzer, entry, &self.new_edges, &self.dropped_edges);
            let mut added: Vec<_> = after
                .difference(&before)
                .map(PathBuf::as_path)
                .filter(|module| module.is_file() && before.len() < MAX_MODULES)
                .collect();
            added.retain(|module| analyzer.load(module).is_some_and(|id| !analyzer.names(id).specifiers.is_empty()));
            added.extend((brings_library && after.contains(to) && !before.contains(self.from)).then_some(self.from));
            self.draft
                .doubts
                .extend(added.into_iter().map(|module| Doubt::of_file(Concern::NewlyLoaded, analyzer.show(module))));
        }
    }

    /// Where the old file does something to other modules as it loads: a bare import, or a statement or a decorator
    /// that uses an imported name.
    fn effects_at_load(&self) -> Vec<usize> {
        let (file, names) = (self.source.file, &self.source.file.names);
        let is_imported = |word: &str| names.named_in(FILE_SCOPE, word).iter().any(|&id| names[id].role == Role::Alias);
        let starts_with_import =
            |span: &base::text::Span| names.uses_in(span).first().is_some_and(|it| is_imported(&file.text[it.span()]));
        let bare = file
            .outline
            .imports
            .iter()
            .filter(|span| names.uses_in(span).is_empty() && !file.text[span.clone()].contains("css"));
        let others = names
            .constructs
            .statements
            .iter()
            .filter(|it| it.kind == StatementKind::Other && !file.outline.imports.contains(it.span.start));
        let top_level = file.outline.symbols.iter().filter(|it| it.parent.is_none());
        let decorators = top_level.flat_map(|it| file.decorators_of(&it.name_span));
        let registering = decorators.filter(|span| !self.source.syntax.is_plain_decorator(&file.text[span.clone()]));
        let active = others.map(|it| it.span.clone()).chain(registering).filter(starts_with_import);
        bare.chain(active).map(|span| span.start).filter(|start| !self.is_inside(*start)).collect()
    }

    /// A user that imported only the moved names no longer loads the old file.
    pub(super) fn note_lost_loading(&mut self) {
        let effects = self.effects_at_load();
        let mut users = self.dropped_edges.iter().filter(|(_, module)| module == self.from && !effects.is_empty());
        if users.any(|(user, _)| {
            !loaded_from(self.analyzer, user, &self.new_edges, &self.dropped_edges).contains(self.from)
        }) {
            effects.into_iter().for_each(|offset| self.draft.doubt(Concern::NoLongerRun, self.source.file, offset));
        }
    }
}
