//! Moves top-level definitions to another file.

use std::collections::BTreeMap;

use base::error::{Result, fail};
use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::strings::StringAt;
use semantics::value::FileId;
use store::fs::paths::Resolved;
use syntax::language::Language;
use syntax::names::constructs::{ImportForm, Placement, StatementKind};
use syntax::names::model::{Expr, ExprId, FILE_SCOPE, Role, Space};
use syntax::references::mentions;

use super::carried::{add_helpers, pieces_of};
use super::mover::{Mover, refusal};
use super::needs::needs;
use super::syntax::Moved;
use crate::check::compare::checked;
use crate::check::draft::{Draft, Plan};
use crate::importers::{imports, possible_importers};
use crate::moves::import_edits::ImportEdits;
use crate::moves::syntax::Import;

pub fn move_definitions(analyzer: &Analyzer, from: &Resolved, names: &[String], to: &Resolved) -> Result<Plan> {
    let load = |path: &Resolved| {
        let id = analyzer
            .load(path.real())
            .ok_or_else(|| refusal(format!("{path} is no source file, or cannot be read")))?;
        let file = analyzer.file(id);
        let Some(edits) = ImportEdits::new(analyzer, id).filter(|_| !file.language.is_component()) else {
            fail!(
                Unsupported,
                "Definitions can be moved in JavaScript, TypeScript and Python, and {path} is {}.",
                file.language.name
            );
        };
        if file.names.is_read() && file.outline.errors.is_empty() {
            Ok(edits)
        } else {
            Err(refusal(format!("{path} has syntax errors")))
        }
    };
    let source = load(from)?;
    let (id, file) = (source.id, source.file);
    if from == to
        || !Language::for_path(to.real()).is_some_and(|it| it.family == file.language.family && !it.is_component())
    {
        fail!(InvalidArgument, "to must be another {} file, and is {to}.", file.language.name);
    }
    let mut pieces = vec![];
    for name in names {
        pieces.extend(pieces_of(file, name).map_err(refusal)?);
    }
    let is_private = |word: &str| source.syntax.is_private(file, word) && !is_used_elsewhere(analyzer, id, word);
    add_helpers(analyzer, id, file, is_private, &mut pieces);
    let destination = to.real().exists().then(|| load(to)).transpose()?;
    let spans: Vec<_> = pieces.iter().map(|piece| piece.span.clone()).collect();
    if let Some(why) = source.syntax.forbids_move(file, &spans, to, destination.as_ref().map(|it| it.file)) {
        return Err(refusal(why));
    }
    let moved = |name: &String| Moved {
        name: name.clone(),
        from: from.real(),
        to: to.real(),
        is_type: is_only_a_type(file, name),
        is_starred: source.syntax.is_starred(file, name),
    };
    let mut mover = Mover {
        analyzer,
        from: from.real(),
        to,
        moved: names.iter().map(moved).collect(),
        examples: source.examples(analyzer),
        source,
        destination,
        pieces,
        copied: vec![],
        inside: BTreeMap::new(),
        outside: BTreeMap::new(),
        brought: vec![],
        guarded: vec![],
        left_behind: vec![],
        taken_back: vec![],
        new_edges: vec![],
        dropped_edges: vec![],
        draft: Draft::default(),
    };
    let stayers = mover.update_users();
    mover.drop_export_entries(&stayers);
    mover.bring_needs()?;
    mover.check_state()?;
    mover.check_destination()?;
    mover.keep_in_reach(&stayers)?;
    mover.check_cycle()?;
    mover.drop_unused_imports();
    mover.check_wider_cycles()?;
    mover.note_wider_loading();
    mover.note_lost_loading();
    mover.note_doubts()?;
    mover.write_destination()?;
    let mut draft = mover.finish_source()?;
    draft.focus.words.extend(names.iter().cloned());
    draft.focus.files.extend([from.real().to_owned(), to.real().to_owned()]);
    Ok(checked(analyzer, &draft, [])?.confirmed(analyzer, id, &names.iter().map(String::as_str).collect::<Vec<_>>()))
}

fn is_only_a_type(file: &File, name: &str) -> bool {
    let declarations = file.names.named_in(FILE_SCOPE, name);
    !declarations.is_empty() && declarations.iter().all(|&id| !file.names[id].space.contains(Space::DATA))
}

/// Whether another file may use a top-level name, with no need of an export.
fn is_used_elsewhere(analyzer: &Analyzer, id: FileId, word: &str) -> bool {
    let file = analyzer.file(id);
    file.names.exports == FILE_SCOPE && analyzer.files_containing(word).iter().any(|hit| hit.path != file.path)
}

impl Mover<'_> {
    /// Points the importers at the destination. Returns, for each name, those that go on taking it from its old file.
    fn update_users(&mut self) -> BTreeMap<String, Vec<String>> {
        let (analyzer, source, mut stayers) = (self.analyzer, self.source.file, BTreeMap::<_, Vec<_>>::new());
        let names = &source.names;
        let is_exported = |moved: &&Moved| {
            let is_itself =
                |&value: &ExprId| !matches!(names[value], Expr::Name { word, .. } if names[word] != *moved.name);
            names
                .named_in(names.exports, &moved.name)
                .iter()
                .any(|&id| names.exports == FILE_SCOPE || names[id].values.iter().any(is_itself))
        };
        let exported: Vec<_> = self.moved.iter().filter(is_exported).collect();
        let mut importers_style = None;
        for id in possible_importers(analyzer, self.from)
            .into_iter()
            .filter(|&id| id != self.source.id && !exported.is_empty())
        {
            let (file, mut own) = (analyzer.file(id), None);
            if file.names.is_read() && !imports(analyzer, id, self.from) {
                continue;
            }
            let edits = match self.destination.as_mut().filter(|it| it.id == id) {
                Some(destination) => destination,
                None if let Some(edits) = ImportEdits::new(analyzer, id) => own.insert(edits),
                None => continue,
            };
            for moved in &exported {
                let is_done =
                    if file.names.is_read() { edits.follow(analyzer, moved) } else { !file.text.contains(&moved.name) };
                if !is_done {
                    stayers.entry(moved.name.clone()).or_default().push(file.path.to_string());
                }
            }
            if edits.adds_at_load() {
                self.new_edges.push((file.path.real().to_owned(), self.to.real().to_owned()));
            }
            self.dropped_edges.extend(edits.dropped_edges(analyzer));
            // A file with no import of its own takes its style from one that imports it.
            self.examples.extend(edits.examples(analyzer).into_iter().filter(|(_, target)| target == self.from));
            if edits.style.requires == self.source.style.requires && !edits.statements.is_empty() {
                importers_style = Some(edits.style);
            }
            self.draft.edit(&file.path, &file.text, own.map(ImportEdits::finish).unwrap_or_default());
        }
        // A table of names, from which code is generated or looked up, expects them in this file.
        for moved in &exported {
            let is_name = |span: &Span| {
                source.outline.literals.contains(span.start)
                    && !self.is_inside(span.start)
                    && names.use_at(span.start).is_none()
                    && StringAt::new(source, span).is_whole()
            };
            if let Some(span) = mentions(source.language, &source.text, &moved.name).find(is_name) {
                stayers
                    .entry(moved.name.clone())
                    .or_default()
                    .push(format!("the string at {}", source.place(span.start)));
            }
        }
        if let Some(style) = importers_style {
            self.source.lend_style(style);
        }
        for moved in
            exported.iter().filter(|it| !it.name.starts_with('_') && self.source.syntax.is_entry(analyzer, self.from))
        {
            stayers.entry(moved.name.clone()).or_default().push("its package's users".to_owned());
        }
        stayers
    }

    /// Copies the conditional imports that bind a name which the pieces use, with what those need in turn.
    fn copy_conditions(&mut self) {
        let file = self.source.file;
        loop {
            self.inside = needs(self.analyzer, self.source.id, |offset| {
                self.is_inside(offset) || self.copied.iter().any(|span| span.contains(&offset))
            });
            let declared = self
                .inside
                .keys()
                .flat_map(|word| file.names.named_in(FILE_SCOPE, word))
                .map(|&id| file.names[id].start as usize);
            let is_guarded = |start: &usize| {
                self.source
                    .statements
                    .iter()
                    .any(|it| it.span.contains(start) && it.placement == Placement::TypeChecking)
            };
            let mut statements = declared
                .filter(|start| !is_guarded(start))
                .filter_map(|start| file.names.constructs.statement_at(start));
            match statements.find(|it| it.kind == StatementKind::ConditionalImports && !self.copied.contains(&it.span))
            {
                Some(statement) => self.copied.push(statement.span.clone()),
                None => return self.copied.sort_by_key(|span| span.start),
            }
        }
    }

    fn bring_needs(&mut self) -> Result<()> {
        self.copy_conditions();
        let (analyzer, file, syntax) = (self.analyzer, self.source.file, self.source.syntax);
        let spans: Vec<_> = self.pieces.iter().map(|piece| piece.span.clone()).collect();
        let is_builtin = |word: &str| analyzer.language(self.source.id).standard_names().has_global(word);
        let needs_stars =
            self.inside.iter().any(|(word, need)| !need.is_declared && !is_builtin(word) && !self.carries(word));
        let is_copied = |start: usize| self.copied.iter().any(|span| span.contains(&start));
        let mut imported = vec![];
        for (statement, index, item) in self.source.items() {
            let (own, mut import) = (&self.source.statements[statement], self.source.import_of(statement, index));
            let is_wanted = self.inside.contains_key(&item.local)
                || item.form == ImportForm::Star && needs_stars
                || syntax.is_implied(analyzer, file, &spans, &import.specifier, &item);
            let is_only_source = file
                .names
                .named_in(FILE_SCOPE, &item.local)
                .iter()
                .all(|&id| file.names[id].role == Role::Alias || is_copied(file.names[id].start as usize));
            let is_guarded = own.placement == Placement::TypeChecking;
            if !is_wanted
                || !is_only_source
                || own.is_export
                || !is_guarded && own.placement != Placement::TopLevel
                || is_copied(own.span.start)
            {
                continue;
            }
            imported.push(item.local.clone());
            let loaded = self.source.loaded_by(analyzer, statement, index).filter(|_| !is_guarded && !item.is_type);
            self.new_edges.extend(loaded.map(|module| (self.to.real().to_owned(), module)));
            let target = self.source.target(analyzer, statement, index);
            // The destination has its own names already.
            if target.as_deref() != Some(self.to.real())
                || item.form != ImportForm::Named
                || item.imported != item.local
            {
                import.specifier = self.respelled(&import.specifier, target.as_deref())?;
                if is_guarded { self.guarded.push(import) } else { self.brought.push(import) }
            }
        }
        for (word, need) in &self.inside {
            let mut starts = file.names.named_in(FILE_SCOPE, word).iter().map(|&id| file.names[id].start as usize);
            if !(need.is_declared || need.is_assigned)
                || self.carries(word)
                || imported.contains(word)
                || need.is_declared && starts.all(is_copied)
            {
                continue;
            }
            if need.is_assigned {
                return Err(refusal(format!(
                    "{} assigns to '{word}', which it could not do from another module",
                    file.place(need.offset)
                )));
            }
            self.left_behind.push(word.clone());
        }
        if let Some((word, need)) = self.outside.iter().find(|(word, need)| need.is_assigned && self.carries(word)) {
            return Err(refusal(format!(
                "{} assigns to '{word}', which it could not do from another module",
                file.place(need.offset)
            )));
        }
        for word in self.left_behind.clone() {
            let is_type = self.has_exports() && !self.inside[&word].is_value && is_only_a_type(file, &word);
            self.brought.push(Import::named(&self.specifier(self.to.real(), self.from)?, &word, &word, is_type));
            self.export(&word);
        }
        Ok(())
    }
}
