//! What a definition's move could break while the program runs, though it compiles.

use std::path::Path;

use base::error::Result;
use base::text::reply::listed;
use project::paths::folder_of;
use semantics::files::File;
use semantics::value::{FileId, Value};
use syntax::names::constructs::{Mark, StatementKind};

use super::carried::set_up_elsewhere;
use super::cycles::{closing_edge, loaded_from};
use super::mover::{Mover, refusal};
use super::needs::{Need, needs};
use crate::check::doubt::Concern;
use crate::moves::import_edits::ImportEdits;
use syntax::names::constructs::Statement;

impl Mover<'_> {
    /// The definitions whose values the old file takes from the new one.
    fn values_taken_back(&self) -> impl Iterator<Item = &str> {
        self.moved.iter().filter(|it| !it.is_type && self.taken_back.contains(&it.name)).map(|it| &*it.name)
    }

    /// Where two modules may import each other, neither may need the other's value while it loads.
    pub(super) fn check_cycle(&mut self) -> Result<()> {
        let imports_value = |edits: &ImportEdits, target: &Path| {
            edits.items().iter().any(|(statement, index, item)| {
                !item.is_type
                    && edits.is_top_level(*statement)
                    && edits.is_kept(*statement, *index)
                    && edits.target(self.analyzer, *statement, *index).as_deref() == Some(target)
            })
        };
        let taken: Vec<_> = self.left_behind.iter().filter(|word| self.inside[*word].is_value).collect();
        let (new_forth, new_back) = (self.values_taken_back().next().is_some(), !taken.is_empty());
        let goes_forth = new_forth || imports_value(&self.source, self.to.real());
        let comes_back = new_back || self.destination.as_ref().is_some_and(|it| imports_value(it, self.from));
        if !(goes_forth && comes_back && (new_forth || new_back)) {
            return Ok(());
        }
        let is_early = |need: Option<&Need>| need.is_some_and(|need| need.at_load.is_some());
        let why = match new_back {
            true => format!("'{}' needs {} from there", self.moved[0].name, listed(&taken, 5)),
            false => "the destination imports from there".to_owned(),
        };
        if !self.source.syntax.tolerates_cycles(self.source.style)
            || self.moved.iter().any(|it| is_early(self.outside.get(&it.name)))
            || taken.iter().any(|word| is_early(self.inside.get(*word)))
        {
            let path = &self.source.file.path;
            return Err(refusal(format!(
                "{path} would import the destination, and {why}, so one of the two would fail to load. Move those too, in the same call"
            )));
        }
        self.draft.notes.push(format!("The two files now import each other, since {why}."));
        Ok(())
    }

    /// Circles through other modules.
    pub(super) fn check_wider_cycles(&mut self) -> Result<()> {
        let (analyzer, from, to) = (self.analyzer, self.from.to_owned(), self.to.real().to_owned());
        if !self.taken_back.is_empty() {
            self.new_edges.push((from.clone(), to.clone()));
        }
        if !self.left_behind.is_empty() {
            self.new_edges.push((to.clone(), from.clone()));
        }
        self.dropped_edges.extend(self.source.dropped_edges(analyzer));
        if !self.source.syntax.tolerates_cycles(self.source.style) {
            let Some((importer, module)) = closing_edge(analyzer, &self.new_edges, &self.dropped_edges) else {
                return Ok(());
            };
            return Err(refusal(format!(
                "{} would import {}, whose own imports lead back to it",
                analyzer.show(importer),
                analyzer.show(module)
            )));
        }
        let (loaded, was_loaded) =
            (loaded_from(analyzer, &to, &self.new_edges, &self.dropped_edges), loaded_from(analyzer, &from, &[], &[]));
        for name in self.moved.iter().filter(|it| !it.is_type).map(|it| &it.name) {
            let uses_it_early = |&id: &FileId| {
                let path = analyzer.file(id).path.real();
                let is_it = |offset| analyzer.declarations_at(id, offset).iter().any(|def| def.file == self.source.id);
                // A new file that takes the old one's place in a circle loads right after it.
                let is_as_before = self.destination.is_none() && was_loaded.contains(path);
                loaded.contains(path)
                    && ![&*from, &*to].contains(&path)
                    && !is_as_before
                    && needs(analyzer, id, |_| true).get(name).and_then(|it| it.at_load).is_some_and(is_it)
            };
            if let Some(user) =
                analyzer.load_containing(name, self.source.file.language.family).into_iter().find(uses_it_early)
            {
                let user = &analyzer.file(user).path;
                return Err(refusal(format!(
                    "{user} needs '{name}' while it loads, and the destination's imports lead to {user}"
                )));
            }
        }
        Ok(())
    }

    /// Refuses to part a definition from the statements that change it, or from a variable that others change.
    pub(super) fn check_state(&self) -> Result<()> {
        let file = self.source.file;
        if let Some((name, offset)) =
            self.pieces.iter().find_map(|piece| Some((&piece.name, set_up_elsewhere(file, &piece.name)?)))
        {
            return Err(refusal(format!(
                "{} goes on to set '{name}' up, and would be left behind",
                file.place(offset)
            )));
        }
        for global in file.names.constructs.marked(Mark::Global) {
            let word = &file.text[global.clone()];
            let is_imported = |it: &super::syntax::Moved| it.name == word;
            if self.left_behind.iter().any(|it| it == word) || self.moved.iter().any(is_imported) {
                return Err(refusal(format!(
                    "{} assigns to '{word}', of which another module would only have a copy",
                    file.place(global.start)
                )));
            }
        }
        Ok(())
    }

    /// What the moved code may depend on besides names.
    pub(super) fn note_doubts(&mut self) -> Result<()> {
        let (analyzer, file) = (self.analyzer, self.source.file);
        let marked = |mark| {
            file.names
                .constructs
                .marked(mark)
                .filter(|span| self.is_inside(span.start))
                .map(|span| span.start)
                .collect::<Vec<_>>()
        };
        let (located, computed) = (marked(Mark::OwnLocation), marked(Mark::ComputedImport));
        if folder_of(self.from) != folder_of(self.to.real()) {
            located.into_iter().for_each(|offset| self.draft.doubt(Concern::OwnLocation, file, offset));
            let relative = computed.into_iter().filter(|&offset| file.text[offset..].starts_with('.'));
            relative.for_each(|offset| self.draft.doubt(Concern::ComputedImport, file, offset));
        }
        // A directive such as 'use server' decides where all of a file's code runs.
        let directives = |file: &File| -> Vec<(String, usize)> {
            let all = file.names.constructs.statements.iter().filter(|it| it.kind == StatementKind::Directive);
            all.map(|it| (file.text[it.span.clone()].replace(['"', '\'', ';'], ""), it.span.start))
                .filter(|(text, _)| text != "use strict" || self.source.style.requires)
                .collect()
        };
        if let Some(destination) =
            self.destination.as_ref().map(|it| it.file).filter(|_| self.moved.iter().any(|it| !it.is_type))
        {
            for (own, other) in [(file, destination), (destination, file)] {
                let unshared =
                    directives(own).into_iter().filter(|(text, _)| directives(other).iter().all(|it| it.0 != *text));
                unshared.for_each(|(_, offset)| self.draft.doubt(Concern::Directive, own, offset));
            }
        }
        // A polyfill gives globals, and a statement before an import may be what lets that import be found.
        let is_builtin = |word: &str| analyzer.language(self.source.id).standard_names().has_global(word);
        if self.has_exports()
            && self.inside.iter().any(|(word, need)| !need.is_declared && need.is_value && !is_builtin(word))
        {
            let bare = file
                .outline
                .imports
                .iter()
                .filter(|span| file.names.uses_in(span).is_empty() && !file.text[span.clone()].contains("css"));
            bare.for_each(|span| self.draft.doubt(Concern::LoadTimeSetup, file, span.start));
        }
        let last_brought = self
            .source
            .items()
            .into_iter()
            .filter(|(_, _, item)| self.inside.contains_key(&item.local))
            .map(|(_, _, item)| item.span.start)
            .max();
        let is_setup = |it: &&Statement| {
            it.kind == StatementKind::Other
                && Some(it.span.start) < last_brought
                && !file.outline.imports.contains(it.span.start)
                && file.names.constructs.calls.iter().any(|call| call.span.start == it.span.start)
        };
        for statement in file.names.constructs.statements.iter().filter(is_setup) {
            self.draft.doubt(Concern::LoadTimeSetup, file, statement.span.start);
        }
        let needed: Vec<_> = self.inside.iter().filter(|(_, need)| need.is_declared).map(|(word, _)| &**word).collect();
        for moved in &self.moved {
            self.source.syntax.follow_strings(analyzer, moved, &needed, &mut self.draft)?;
            // An import of the name from a module that was not found may be of this one, through an unknown alias.
            for id in analyzer.load_containing(&moved.name, file.language.family) {
                let user = analyzer.file(id);
                for (_, item) in user.names.constructs.import_items().filter(|(_, item)| item.imported == moved.name) {
                    let is_lost = analyzer.values(id, user.names.specifiers[item.specifier].module) == [Value::Unknown];
                    if is_lost && !self.taken_back.contains(&moved.name) {
                        self.draft.doubt(Concern::UnknownUse, user, item.span.start);
                    }
                }
            }
        }
        Ok(())
    }
}
