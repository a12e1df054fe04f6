//! Fits a moved definition into the file that gets it.

use super::mover::{Mover, refusal};

use super::import_edits::{Import, ImportEdits};
use super::needs::needs;
use base::error::Result;
use base::text::lines::Lines;
use edit::Splice;
use edit::document::Document;
use edit::rewrite::rewrite;
use store::commit::workspace_edit::{Rewrite, read_for_edit};
use store::fs::paths::Resolved;
use syntax::import_statements::Form;
use syntax::names::model::{FILE_SCOPE, Role};

impl Mover<'_> {
    /// Refuses a name that means something else in the destination, and leaves out the imports that it has.
    pub fn check_destination(&mut self) -> Result<()> {
        let Some(destination) = &self.destination else { return Ok(()) };
        let (analyzer, file, name) = (self.analyzer, destination.file, self.moved.name);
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
            let module = if item.form == Form::Whole && item.imported.split('.').next() == Some(word) {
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
        for word in
            self.inside.keys().map(String::as_str).chain([name]).chain(self.brought.iter().map(|it| &*it.item.local))
        {
            let is_arriving = word == name || self.brought.iter().chain(&self.guarded).any(|it| it.item.local == word);
            let Some(&taken) = file.names.named_in(FILE_SCOPE, word).first() else {
                match own_needs.get(word).filter(|_| is_arriving && word != name) {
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
            match theirs.filter(|theirs| word == name || theirs.2 && needs_value) {
                Some((.., place)) => weaker.push(place),
                None => present.push(word.to_owned()),
            }
        }
        // The definition takes the place of its own re-export.
        let exports = destination.items().into_iter().filter(|(at, _, item)| {
            destination.statements[*at].is_export && item.local == name && item.imported == name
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

    /// The definition's text as the destination will have it.
    pub fn code(&self, must_be_exported: bool) -> String {
        let (file, mut pieces) = (self.source.file, vec![]);
        let symbols = self
            .source
            .outline
            .symbols
            .iter()
            .filter(|it| it.name == self.moved.name && it.parent.is_none() && it.owner.is_none());
        for (index, (symbol, span)) in symbols.zip(&self.spans).enumerate() {
            let mut splices = vec![];
            let head = &file.text[symbol.declaration.start..];
            if let Some(rest) = head.strip_prefix("export default") {
                splices.push((symbol.declaration.start..file.text.len() - rest.len(), "export".to_owned()));
            } else if must_be_exported && !self.is_python() && !head.starts_with("export") {
                splices.push((symbol.declaration.start..symbol.declaration.start, "export ".to_owned()));
            }
            for specifier in file.names.specifiers.iter().filter(|it| span.contains(&it.span.start)) {
                let target = self.analyzer.target_of(self.source.id, specifier);
                splices.extend(
                    self.respelled(&file.text[specifier.span.clone()], target.as_deref())
                        .map(|text| (specifier.span.clone(), text)),
                );
            }
            splices.sort_by_key(|(span, _)| span.start);
            let mut text = file.text[span.clone()].to_owned();
            splices
                .iter()
                .rev()
                .for_each(|(at, new)| text.replace_range(at.start - span.start..at.end - span.start, new));
            let between = index.checked_sub(1).map_or("", |before| &file.text[self.spans[before].end..span.start]);
            pieces.extend([if between.trim().is_empty() { between } else { "\n\n" }.to_owned(), text]);
        }
        pieces.concat().replace("\r\n", "\n").replace(Lines::new(&file.text).terminator(), "\n")
    }

    pub fn write_destination(&mut self, to: &Resolved, code: &str) -> Result<Rewrite> {
        let (style, gap) = (self.source.style(), "\n".repeat(self.source.file.language.top_level_gap + 1));
        let mut guard = String::new();
        if !self.guarded.is_empty() {
            let has_it = self
                .destination
                .as_ref()
                .is_some_and(|it| !it.file.names.named_in(FILE_SCOPE, "TYPE_CHECKING").is_empty());
            self.brought.extend((!has_it).then(|| Import::named("typing", "TYPE_CHECKING", "TYPE_CHECKING", false)));
            guard = format!("if TYPE_CHECKING:\n    {}{gap}", style.write(&self.guarded).join("\n    "));
        }
        let Some(mut destination) = self.destination.take() else {
            let imports = style.write(&self.brought).join("\n");
            let source = &self.source.file.text;
            let directive = source
                .lines()
                .next()
                .filter(|line| ["'use ", "\"use "].iter().any(|start| line.starts_with(start)))
                .map(|line| format!("{line}\n\n"))
                .unwrap_or_default();
            let text = format!(
                "{directive}{imports}{}{guard}{code}\n",
                if imports.is_empty() {
                    ""
                } else if guard.is_empty() {
                    &gap
                } else {
                    "\n\n"
                }
            );
            let ending = Lines::new(&self.source.file.text).ending_near(1).unwrap_or("\n");
            return Ok(Rewrite::new(
                to,
                None,
                Document::new(&text.replace('\n', ending), read_for_edit(&self.source.file.path)?.encoding)?,
            ));
        };
        let (file, lines) = (destination.file, Lines::new(&destination.file.text));
        destination.lend_style(style);
        for import in std::mem::take(&mut self.brought) {
            if import.specifier == "__future__" {
                destination.add_first(&lines, import)
            } else {
                destination.add(None, import)
            }
        }
        // It goes last, unless the file uses it while it loads.
        let first_use =
            needs(self.analyzer, destination.id, |_| true).get(self.moved.name).and_then(|need| need.at_load);
        let before = first_use.map(|offset| {
            let start = destination.outline.around(offset).last().map_or(offset, |symbol| symbol.full_start);
            let starts_statement = |&number: &usize| {
                lines.line(number).starts_with(|first: char| !first.is_whitespace() && !")]}".contains(first))
            };
            lines.start((1..=lines.number_at(start)).rfind(starts_statement).unwrap_or(1))
        });
        let before = before.or_else(|| file.text.find("\nif __name__ ==").map(|at| at + 1));
        let own_names = self
            .inside
            .iter()
            .filter(|(_, need)| need.at_load.is_some())
            .flat_map(|(word, _)| file.names.named_in(FILE_SCOPE, word));
        if let Some(&late) = own_names.into_iter().find(|&&id| {
            file.names[id].role != Role::Alias && before.is_some_and(|before| file.names[id].start as usize >= before)
        }) {
            return Err(refusal(format!(
                "{to} uses '{}' before it defines '{}', which that needs",
                self.moved.name,
                file.names.name_of(late)
            )));
        }
        let end = file.text.trim_end().len();
        destination.splices.extend(match before {
            Some(at) => rewrite(&lines, at..at, &format!("{guard}{code}{gap}")),
            None => {
                rewrite(&lines, end..file.text.len(), &format!("{}{guard}{code}\n", if end == 0 { "" } else { &gap }))
            }
        });
        let mut written = Rewrite::of_reading(&file.path, &file.text, destination.finish())?;
        // All that stood above the definition may have been its own re-export.
        if !file.text.starts_with(['\r', '\n']) {
            let blank = written.after.text.len() - written.after.text.trim_start_matches(['\r', '\n']).len();
            written.after = written.after.apply(vec![Splice { span: 0..blank, text: String::new() }])?;
        }
        Ok(written)
    }
}
