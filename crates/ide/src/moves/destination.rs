//! Fits a moved definition into the file that gets it.

use base::error::Result;
use base::text::Span;
use base::text::lines::Lines;
use edit::Splice;
use edit::rewrite::rewrite;
use project::paths::folder_of;
use syntax::names::constructs::{ImportForm, Mark, StatementKind};
use syntax::names::model::{FILE_SCOPE, Role};

use super::import_edits::ImportEdits;
use super::mover::{Mover, refusal};
use super::needs::needs;
use super::source::exported_by_assignment;
use super::syntax::Import;

impl Mover<'_> {
    /// Refuses a name that means something else in the destination, and leaves out the imports that it has.
    pub(super) fn check_destination(&mut self) -> Result<()> {
        let Some(destination) = &self.destination else { return Ok(()) };
        let (analyzer, file) = (self.analyzer, destination.file);
        let is_conditional =
            |word: &str| {
                self.source.file.names.named_in(FILE_SCOPE, word).iter().any(|&id| {
                    self.copied.iter().any(|span| span.contains(&(self.source.file.names[id].start as usize)))
                })
            };
        let own_needs = needs(analyzer, destination.id, |_| true);
        let origin = |edits: &ImportEdits, word: &str| {
            let (statement, index, item) = edits
                .items()
                .into_iter()
                .find(|(at, _, item)| item.local == word && !edits.statements[*at].is_export)?;
            let declaration = *edits.file.names.named_in(FILE_SCOPE, word).first()?;
            let root = analyzer
                .declarations_at(edits.id, edits.file.names[declaration].start as usize)
                .into_iter()
                .find(|&def| analyzer.role(def) != Role::Alias);
            let module = edits
                .target(analyzer, statement, index)
                .map_or(edits.specifier(statement, index).into(), |path| path.into_os_string());
            // `import a.b` and `import a.c` both bind `a`.
            let module = if item.form == ImportForm::Whole && item.imported.split('.').next() == Some(word) {
                word.into()
            } else {
                module
            };
            Some((
                root,
                (module, item.imported.split('.').next().map(str::to_owned)),
                item.is_type || !edits.is_top_level(statement),
                (statement, index),
            ))
        };
        let (mut present, mut weaker) = (vec![], vec![]);
        for word in self
            .inside
            .keys()
            .map(String::as_str)
            .chain(self.pieces.iter().map(|piece| &*piece.name))
            .chain(self.brought.iter().map(|it| &*it.item.local))
        {
            let is_arriving = self.carries(word)
                || is_conditional(word)
                || self.brought.iter().chain(&self.guarded).any(|it| it.item.local == word);
            let Some(&taken) = file.names.named_in(FILE_SCOPE, word).first() else {
                match own_needs.get(word).filter(|_| is_arriving && !self.carries(word)) {
                    Some(need) if analyzer.declarations_at(destination.id, need.offset).is_empty() => {
                        return Err(refusal(format!(
                            "{} uses a global '{word}', which an import of that name would hide",
                            file.place(need.offset)
                        )));
                    }
                    _ => continue,
                }
            };
            let (theirs, ours) = (origin(destination, word), origin(&self.source, word));
            let is_same = match (&theirs, &ours) {
                (Some(theirs), Some(ours)) => theirs.1 == ours.1 || theirs.0.is_some() && theirs.0 == ours.0,
                (Some(theirs), None) => {
                    theirs.0.is_some_and(|def| def.file == self.source.id && analyzer.name_of(def) == word)
                }
                (None, Some(ours)) => {
                    ours.0.is_some_and(|def| def.file == destination.id && analyzer.name_of(def) == word)
                }
                (None, None) => false,
            };
            if !is_same {
                return Err(refusal(format!(
                    "'{word}' means something else at {}",
                    file.place(file.names[taken].start as usize)
                )));
            }
            // An import for types only gives way to one of the value.
            let needs_value = self.brought.iter().any(|it| it.item.local == word && !it.item.is_type)
                && self.inside.get(word).is_some_and(|it| it.is_value);
            match theirs.filter(|theirs| self.carries(word) || theirs.2 && needs_value) {
                Some((.., place)) => weaker.push(place),
                None => present.push(word.to_owned()),
            }
        }
        // The definition takes the place of its own re-export.
        let exports = destination.items().into_iter().filter(|(at, _, item)| {
            destination.statements[*at].is_export && self.carries(&item.local) && item.imported == item.local
        });
        weaker.extend(exports.map(|(statement, index, _)| (statement, index)));
        let has = |import: &Import| destination.items().iter().any(|(.., item)| item.imported == import.item.imported);
        let is_new = |import: &Import| {
            !present.contains(&import.item.local) || import.item.imported.contains('.') && !has(import)
        };
        self.brought.retain(is_new);
        self.guarded.retain(is_new);
        if let Some(destination) = &mut self.destination {
            weaker.into_iter().for_each(|(statement, index)| destination.remove(statement, index));
        }
        Ok(())
    }

    /// A part of the old file as the destination must have it. `splices` are changes besides its specifiers'.
    fn rebased(&self, span: &Span, mut splices: Vec<(Span, String)>) -> Result<String> {
        let file = self.source.file;
        for specifier in file.names.specifiers.iter().filter(|it| span.contains(&it.span.start)) {
            let (written, target) =
                (&file.text[specifier.span.clone()], self.analyzer.target_of(self.source.id, specifier));
            let is_url = file.names.constructs.marked(Mark::RelativeUrl).any(|url| *url == specifier.span);
            let is_bare_url = is_url && !written.starts_with('.') && folder_of(self.from) != folder_of(self.to.real());
            let written = if is_bare_url { &format!("./{written}") } else { written };
            splices.push((specifier.span.clone(), self.respelled(written, target.as_deref())?));
        }
        splices.sort_by_key(|(span, _)| span.start);
        let mut text = file.text[span.clone()].to_owned();
        splices.iter().rev().for_each(|(at, new)| text.replace_range(at.start - span.start..at.end - span.start, new));
        Ok(text.replace("\r\n", "\n").replace(Lines::new(&file.text).terminator(), "\n"))
    }

    /// Whether the destination must export a piece's name.
    fn is_exported(&self, name: &str) -> bool {
        let names = &self.source.file.names;
        self.taken_back.iter().any(|it| it == name)
            || self.source.style.requires && !names.named_in(names.exports, name).is_empty()
    }

    /// The pieces, with the gaps that they had where they were neighbours.
    fn code(&self, gap: &str) -> Result<String> {
        let (file, mut code, mut previous) = (self.source.file, String::new(), None);
        for piece in &self.pieces {
            let start = piece.statement.span.start.max(piece.symbol.declaration.start);
            let keyword = match piece.statement.kind {
                StatementKind::ExportedAsDefault(end) => Some((start..end, "export")),
                StatementKind::Definition
                    if self.has_exports() && !self.source.style.requires && self.is_exported(&piece.name) =>
                {
                    Some((start..start, "export "))
                }
                StatementKind::ExportAssignment(_)
                    if file.text[start..].starts_with("exports") && self.destination.is_some() =>
                {
                    Some((start..start, "module."))
                }
                _ => None,
            };
            let between = previous.replace(piece.span.end).map(|end| &file.text[end..piece.span.start]);
            code += &between.map_or(String::new(), |it| {
                if it.trim().is_empty() { "\n".repeat(it.matches('\n').count().max(1)) } else { gap.to_owned() }
            });
            code += &self
                .rebased(&piece.span, keyword.map(|(span, text)| (span, text.to_owned())).into_iter().collect())?;
        }
        Ok(code)
    }

    /// The conditional imports, and those for a type checker, each followed by `gap`.
    fn guards(&mut self, gap: &str) -> Result<String> {
        let (mut guards, existing) = (String::new(), self.destination.as_ref().map(|it| it.file));
        for span in &self.copied {
            let text = self.rebased(span, vec![])?;
            if existing.is_none_or(|file| !file.text.replace("\r\n", "\n").contains(&text)) {
                guards += &format!("{text}{gap}");
            }
        }
        if let Some((block, import)) = self.source.syntax.type_checking_block(&self.source.write(&self.guarded)) {
            let is_there = existing.is_some_and(|file| !file.names.named_in(FILE_SCOPE, &import.item.local).is_empty());
            if !is_there && self.brought.iter().all(|it| it.item.local != import.item.local) {
                self.brought.push(import);
            }
            guards += &format!("{block}{gap}");
        }
        Ok(guards)
    }

    /// The names that a CommonJS destination must add to its exports.
    fn assigned_exports(&self) -> Vec<&str> {
        let declared = self
            .pieces
            .iter()
            .filter(|piece| self.source.style.requires && piece.statement.kind == StatementKind::Definition);
        declared.map(|piece| &*piece.name).filter(|name| self.is_exported(name)).collect()
    }

    pub(super) fn write_destination(&mut self) -> Result<()> {
        let (source, style) = (self.source.file, self.source.style);
        let gap = "\n".repeat(source.language.top_level_gap + 1);
        let (guards, code) = (self.guards(&gap)?, self.code(&gap)?);
        let exports: Vec<_> = self.assigned_exports().into_iter().map(str::to_owned).collect();
        let Some(mut destination) = self.destination.take() else {
            let imports = self.source.write(&self.brought).join("\n");
            let after_imports = if imports.is_empty() {
                ""
            } else if guards.is_empty() {
                &gap
            } else {
                "\n\n"
            };
            let mut text = format!("{}{imports}{after_imports}{guards}{code}\n", self.source.syntax.preamble(source));
            if self.pieces.iter().any(|piece| matches!(piece.statement.kind, StatementKind::ExportAssignment(_))) {
                text.extend(exports.iter().map(|name| format!("exports.{name} = {name}{}\n", style.semicolon)));
            } else if !exports.is_empty() {
                text += &format!("\nmodule.exports = {{ {} }}{}\n", exports.join(", "), style.semicolon);
            }
            let ending = Lines::new(&source.text).ending_near(1).unwrap_or("\n");
            self.draft.created.push((self.to.clone(), text.replace('\n', ending), source.path.clone()));
            return Ok(());
        };
        let (file, lines) = (destination.file, Lines::new(&destination.file.text));
        destination.lend_style(style);
        for import in std::mem::take(&mut self.brought) {
            if destination.syntax.comes_first(&import) {
                destination.add_first(&lines, import)
            } else {
                destination.add(None, import)
            }
        }
        let end = file.text.trim_end().len();
        destination.splices.extend(match self.place_in(&destination)? {
            Some(at) => rewrite(&lines, at..at, &format!("{guards}{code}{gap}")),
            None => {
                rewrite(&lines, end..file.text.len(), &format!("{}{guards}{code}\n", if end == 0 { "" } else { &gap }))
            }
        });
        destination.splices.extend(
            exports.iter().flat_map(|name| exported_by_assignment(file, destination.style, name)).collect::<Vec<_>>(),
        );
        self.draft.edit(&file.path, &file.text, without_leading_gap(&file.text, destination.finish()));
        Ok(())
    }

    /// Where the pieces go, if not last: before the first statement that uses one while the file loads.
    fn place_in(&self, destination: &ImportEdits) -> Result<Option<usize>> {
        let (file, own_needs) = (destination.file, needs(self.analyzer, destination.id, |_| true));
        // A function that uses one may be called by any statement that runs while the file loads.
        let first_call = || {
            let own_uses = own_needs.iter().filter(|(word, _)| {
                file.names.named_in(FILE_SCOPE, word).iter().any(|&id| file.names[id].role != Role::Alias)
            });
            let runs = |offset: &usize| {
                file.names.use_at(*offset).is_some_and(|it| {
                    file.names.constructs.call_at(it.end as usize).is_some()
                        || file.names.constructs.call_around(*offset).is_some()
                })
            };
            own_uses.filter_map(|(_, need)| need.at_load).filter(runs).min()
        };
        let first_use = self
            .pieces
            .iter()
            .filter_map(|piece| own_needs.get(&piece.name))
            .filter_map(|need| need.at_load.into_iter().chain(first_call()).min())
            .min();
        let is_assigned =
            self.pieces.iter().any(|piece| matches!(piece.statement.kind, StatementKind::ExportAssignment(_)));
        let is_closing = |kind: &StatementKind| {
            *kind == StatementKind::MainGuard || matches!(kind, StatementKind::ExportObject(_)) && !is_assigned
        };
        let statement = file
            .names
            .constructs
            .statements
            .iter()
            .find(|it| first_use.is_some_and(|offset| it.span.contains(&offset)) || is_closing(&it.kind));
        let Some(statement) = statement else { return Ok(None) };
        let start = file
            .outline
            .around(statement.span.end - 1)
            .last()
            .map_or(statement.span.start, |symbol| symbol.full_start.min(statement.span.start));
        let mut own_names = self
            .inside
            .iter()
            .filter(|(_, need)| need.at_load.is_some())
            .flat_map(|(word, _)| file.names.named_in(FILE_SCOPE, word));
        match own_names.find(|&&id| file.names[id].role != Role::Alias && file.names[id].start as usize >= start) {
            Some(&late) => Err(refusal(format!(
                "{} uses '{}' before it defines '{}', which that needs",
                self.to,
                self.moved[0].name,
                file.names.name_of(late)
            ))),
            None => Ok(Some(start)),
        }
    }
}

/// All that stood above the new code may have been its own re-export, and a file does not start with a blank line.
fn without_leading_gap(text: &str, mut splices: Vec<Splice>) -> Vec<Splice> {
    let mut end = 0;
    for splice in &mut splices {
        if text.starts_with(['\r', '\n']) || !text[end..splice.span.start].trim_matches(['\r', '\n']).is_empty() {
            break;
        }
        *splice = Splice { span: end..splice.span.end, text: splice.text.trim_start_matches(['\r', '\n']).to_owned() };
        if !splice.text.is_empty() {
            break;
        }
        end = splice.span.end;
    }
    splices
}
