//! What becomes of the file that definitions leave: its exports, its imports, and the gap.

use std::collections::BTreeMap;

use base::error::Result;
use base::text::Span;
use base::text::lines::{Lines, indentation_before};
use base::text::reply::listed;
use edit::Splice;
use edit::rewrite::rewrite;
use edit::symbol::{self, Action};
use project::paths::import_word;
use semantics::files::File;
use semantics::value::FileId;
use syntax::names::constructs::{Placement, StatementKind};
use syntax::names::model::FILE_SCOPE;
use syntax::references::mentions;

use super::mover::Mover;
use super::needs::needs;
use super::syntax::Moved;
use crate::check::draft::Draft;
use crate::importers::possible_importers;
use crate::moves::syntax::{Import, Style};

/// The properties of `module.exports = { … }`, if the file has that statement.
pub fn export_object(file: &File) -> Option<&[Span]> {
    file.names
        .constructs
        .statements
        .iter()
        .find_map(|it| if let StatementKind::ExportObject(entries) = &it.kind { Some(&entries[..]) } else { None })
}

/// Adds a name to what a CommonJS file exports.
pub fn exported_by_assignment(file: &File, style: Style, name: &str) -> Vec<Splice> {
    let lines = Lines::new(&file.text);
    match export_object(file).and_then(<[Span]>::first) {
        Some(first) => {
            let gap =
                indentation_before(&file.text, first.start).map_or(" ".to_owned(), |indent| format!("\n{indent}"));
            rewrite(&lines, first.start..first.start, &format!("{name},{gap}"))
        }
        None => at_end(file, style, &format!("module.exports.{name} = {name}")),
    }
}

fn at_end(file: &File, style: Style, statement: &str) -> Vec<Splice> {
    let (text, lead) = (&file.text, if file.text.ends_with(['\n', '\r']) { "" } else { "\n" });
    rewrite(&Lines::new(text), text.len()..text.len(), &format!("{lead}{statement}{}\n", style.semicolon))
}

impl Mover<'_> {
    /// Takes out CommonJS's exports of the names that no importer takes from here any more, and notes what the rest of
    /// the file uses.
    pub(super) fn drop_export_entries(&mut self, stayers: &BTreeMap<String, Vec<String>>) {
        let (file, lines) = (self.source.file, Lines::new(&self.source.file.text));
        let is_gone = |key: &str| self.moved.iter().any(|it| it.name == key) && !stayers.contains_key(key);
        let (entries, mut gone) = (export_object(file).unwrap_or_default(), vec![]);
        let is_dropped = |entry: &Span| is_gone(&file.text[entry.clone()]);
        let last_kept = entries.iter().rposition(|entry| !is_dropped(entry));
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| is_dropped(entry)) {
            gone.push(match (entries.get(index + 1), last_kept) {
                (Some(next), kept) if kept.is_none_or(|kept| index < kept) => entry.start..next.start,
                (_, Some(_)) => entries[index - 1].end..entry.end,
                _ => entry.start..entry.end + usize::from(file.text[entry.end..].starts_with(',')),
            });
        }
        for statement in file.names.constructs.statements.iter().filter(|it| !self.is_inside(it.span.start)) {
            let StatementKind::ExportAssignment(value) = &statement.kind else { continue };
            let key = file.names.uses_in(&statement.span).first().map_or("", |key| &file.text[key.span()]);
            if is_gone(key)
                && file.text[value.clone()] == *key
                && indentation_before(&file.text, statement.span.start).is_some()
            {
                let (first, last) = lines.numbers_of(&statement.span);
                gone.push(lines.start(first)..lines.start(last + 1));
            }
        }
        self.outside = needs(self.analyzer, self.source.id, |offset| {
            !self.is_inside(offset) && gone.iter().all(|span| !span.contains(&offset))
        });
        self.source.splices.extend(gone.into_iter().map(|span| Splice { span, text: String::new() }));
    }

    /// Makes a name of the old file importable.
    pub(super) fn export(&mut self, word: &str) {
        let (file, style) = (self.source.file, self.source.style);
        if !file.names.named_in(file.names.exports, word).is_empty() {
            return;
        }
        let starts = file.names.named_in(FILE_SCOPE, word).iter().map(|&id| file.names[id].start as usize);
        let statements: Vec<_> = starts.filter_map(|start| file.names.constructs.statement_at(start)).collect();
        let splices = match statements.iter().all(|it| it.kind == StatementKind::Definition) {
            _ if style.requires => exported_by_assignment(file, style, word),
            true => statements
                .iter()
                .map(|it| Splice { span: it.span.start..it.span.start, text: "export ".to_owned() })
                .collect(),
            false => at_end(file, style, &format!("export {{ {word} }}")),
        };
        self.source.splices.extend(splices);
    }

    /// Has the old file import or pass on each definition of which anything needs that.
    pub(super) fn keep_in_reach(&mut self, stayers: &BTreeMap<String, Vec<String>>) -> Result<()> {
        let (file, style, specifier) =
            (self.source.file, self.source.style, self.specifier(self.from, self.to.real())?);
        for Moved { name, is_type, .. } in &self.moved {
            let own = || self.pieces.iter().filter(|piece| piece.name == *name);
            let is_default = own().any(|piece| matches!(piece.statement.kind, StatementKind::ExportedAsDefault(_)));
            let is_assigned = own().any(|piece| matches!(piece.statement.kind, StatementKind::ExportAssignment(_)));
            // Its decorator may register it, as a route or a fixture, and does so only if its file is loaded.
            let mut decorators = own().flat_map(|piece| file.decorators_of(&piece.symbol.name_span));
            let registers = decorators.any(|span| !self.source.syntax.is_plain_decorator(&file.text[span]));
            let is_listed = file.names.named_in(file.names.exports, name).iter().any(|&id| file.names[id].start > 0);
            let stays = stayers.contains_key(name)
                || is_assigned && mentions(file.language, &file.text, name).any(|it| !self.is_inside(it.start));
            let is_used = self.outside.contains_key(name)
                || is_default
                || (stays || registers) && (!self.has_exports() || is_assigned);
            let import = Import::named(&specifier, name, name, *is_type);
            if is_used {
                self.source.add(None, import.clone());
            }
            if is_default {
                self.source.splices.extend(at_end(file, style, &format!("export default {name}")));
            } else if is_assigned && is_used {
                self.source.splices.extend(exported_by_assignment(file, style, name));
            } else if self.has_exports() && !style.requires && !is_listed && (stays || registers && !is_used) {
                self.source.add(None, Import { is_export: true, ..import });
            }
            if let Some(users) = stayers.get(name) {
                self.draft.notes.push(format!(
                    "{} passes {name} on, for those that take it from there: {}",
                    file.path,
                    listed(users, 5)
                ));
            } else if registers && !self.outside.contains_key(name) {
                self.draft
                    .notes
                    .push(format!("{} still imports {name}, since its decorator may register it.", file.path));
            }
            if is_used || stays || registers {
                self.taken_back.push(name.clone());
            }
        }
        Ok(())
    }

    /// Whether another module takes a name from the old file that this only imports.
    fn is_passed_on(&self, word: &str) -> bool {
        let analyzer = self.analyzer;
        let takes_it = |id: FileId| {
            let mut uses = analyzer.names(id).uses.iter().filter(|it| analyzer.file(id).text[it.span()] == *word);
            id != self.source.id
                && uses.any(|it| {
                    analyzer.declarations_at(id, it.start as usize).iter().any(|def| def.file == self.source.id)
                })
        };
        // A test may patch it there by its dotted path.
        let is_patched = |id: FileId| analyzer.file(id).text.contains(&format!("{}.{word}", import_word(self.from)));
        self.source.syntax.is_entry(analyzer, self.from)
            || possible_importers(analyzer, self.from).into_iter().any(|id| takes_it(id) || is_patched(id))
    }

    pub(super) fn drop_unused_imports(&mut self) {
        let file = self.source.file;
        let whole = 0..file.text.len();
        for (statement, index, item) in self.source.items() {
            let (own, specifier) = (&self.source.statements[statement], self.source.specifier(statement, index));
            let is_unused = self.inside.contains_key(&item.local)
                && !self.outside.contains_key(&item.local)
                && !self.source.syntax.is_implied(self.analyzer, file, std::slice::from_ref(&whole), specifier, &item);
            let is_removable = !own.is_export && matches!(own.placement, Placement::TopLevel | Placement::TypeChecking);
            if is_unused && is_removable && (self.has_exports() || !self.is_passed_on(&item.local)) {
                self.source.remove(statement, index);
            }
        }
    }

    /// A script with no import or export is no module, and cannot be imported.
    fn stay_a_module(&mut self) {
        let (file, names) = (self.source.file, &self.source.file.names);
        let has_export = names[names.exports].declarations.iter().any(|&id| !self.carries(names.name_of(id)));
        let has_import =
            self.source.items().iter().any(|(statement, index, _)| self.source.is_kept(*statement, *index));
        let is_tied = !self.taken_back.is_empty() || !self.left_behind.is_empty();
        if self.has_exports() && !(self.source.style.requires || is_tied || has_export || has_import || names.is_script)
        {
            self.source.splices.extend(at_end(file, self.source.style, "export {}"));
        }
    }

    pub(super) fn finish_source(mut self) -> Result<Draft> {
        self.stay_a_module();
        let (file, lines) = (self.source.file, Lines::new(&self.source.file.text));
        let parser = self.analyzer.search.index.parser(&self.analyzer.deadline);
        // Neighbours are cut as one, so that the gap which they leave is that of a single definition.
        for run in self.pieces.chunk_by(|one, next| file.text[one.span.end..next.span.start].trim().is_empty()) {
            let (first, last) = (run[0].symbol, run[run.len() - 1].symbol);
            let symbol = &::syntax::outline::Symbol {
                declaration: first.declaration.start..last.declaration.end,
                ..first.clone()
            };
            let place =
                symbol::Place { language: file.language, outline: &file.outline, lines: &lines, symbol, parser };
            self.source.splices.extend(place.edit(Action::Move, "")?.splices);
        }
        self.draft.edit(&file.path, &file.text, self.source.finish());
        Ok(self.draft)
    }
}
