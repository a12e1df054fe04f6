//! Moves a top-level definition of JavaScript, TypeScript or Python to another file.

use std::path::Path;

use super::import_edits::{Import, ImportEdits};
use super::mover::{Mover, refusal};
use super::needs::needs;
use super::users::Moved;
use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::{Lines, indentation};
use base::text::reply::listed;
use edit::Splice;
use edit::rewrite::rewrite;
use edit::symbol::{Action, Place};
use semantics::analyzer::Analyzer;
use semantics::value::FileId;
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit};
use store::fs::paths::Resolved;
use store::fs::read::read_found;
use syntax::import_statements::{Form, Item};
use syntax::language::Language;
use syntax::names::model::{Expr, FILE_SCOPE, Role, Space};
use syntax::outline::Symbol;
use syntax::parser::Parser;

pub fn move_definition(
    analyzer: &Analyzer,
    parser: Parser,
    from: &Resolved,
    name: &str,
    to: &Resolved,
    remarks: &mut Vec<String>,
) -> Result<WorkspaceEdit> {
    let load = |path: &Resolved| {
        let id = analyzer.files.load(path.real()).filter(|&id| analyzer.names(id).is_read());
        ImportEdits::new(analyzer, id.ok_or_else(|| refusal(format!("{path} has syntax errors, or cannot be read")))?)
    };
    let source = load(from)?;
    check_languages(source.file.language, from, to)?;
    let (id, outline) = (source.id, source.outline.clone());
    let symbols: Vec<_> =
        outline.symbols.iter().filter(|it| it.name == name && it.parent.is_none() && it.owner.is_none()).collect();
    let symbols: Vec<_> = symbols.into_iter().map(|symbol| without_file_header(&source, symbol)).collect();
    let symbols: Vec<_> = symbols.iter().collect();
    let spans = spans_of(&source, &symbols, name)?;
    let is_inside = |offset: usize| spans.iter().any(|span| span.contains(&offset));
    let (inside, outside) = (needs(analyzer, id, is_inside), needs(analyzer, id, |offset| !is_inside(offset)));
    let moved = Moved { name, from: from.real(), to: to.real(), is_type: is_only_a_type(analyzer, id, name) };
    let destination = to.real().exists().then(|| load(to)).transpose()?;
    let mut mover = Mover {
        analyzer,
        moved,
        source,
        destination,
        spans,
        inside,
        outside,
        brought: vec![],
        guarded: vec![],
        left_behind: vec![],
        new_edges: vec![],
        dropped_edges: vec![],
    };

    let (mut rewrites, stayers) = mover.update_users()?;
    mover.bring_needs()?;
    mover.check_state()?;
    mover.check_destination()?;
    let is_still_imported = mover.keep_in_reach(&stayers, remarks)?;
    mover.check_cycle(is_still_imported, remarks)?;
    mover.drop_unused_imports();
    mover.check_wider_cycles(is_still_imported)?;
    let code = mover.code(is_still_imported);
    if (code.contains("/>") || code.contains("</"))
        && mover.source.file.language == Language::Tsx
        && Language::for_path(to.real()) == Some(Language::TypeScript)
    {
        return Err(refusal(format!("'{name}' has JSX, which {to} cannot hold; name a .tsx file")));
    }
    remarks.extend(mover.doubts(&code, is_still_imported));
    mover.stay_a_module(is_still_imported);
    let lines = Lines::new(&mover.source.file.text);
    for symbol in symbols {
        let place = Place { language: mover.source.file.language, outline: &outline, lines: &lines, symbol, parser };
        mover.source.splices.extend(place.edit(Action::Move, "")?.splices);
    }
    rewrites.insert(0, mover.write_destination(to, &code)?);
    let file = mover.source.file;
    rewrites.insert(0, Rewrite::of_reading(&file.path, &file.text, mover.source.finish())?);
    analyzer.files.search.require_complete()?;
    Ok(rewrites.into())
}

fn check_languages(language: Language, from: &Resolved, to: &Resolved) -> Result<()> {
    let is_movable =
        |language: Language| language == Language::Python || language.is_javascript() && !language.is_component();
    let target = Language::for_path(to.real());
    if !is_movable(language) {
        fail!(
            Unsupported,
            "Definitions can be moved in JavaScript, TypeScript and Python, and {from} is {}.",
            language.name
        );
    }
    let loses_types = language != Language::JavaScript && target == Some(Language::JavaScript);
    if from == to || loses_types || !target.is_some_and(|target| is_movable(target) && target.family == language.family)
    {
        fail!(InvalidArgument, "to must be another {} file, and is {to}.", language.name);
    }
    Ok(())
}

/// A licence or a directive that opens the file is the file's, though no blank line parts it from the definition.
fn without_file_header(source: &ImportEdits, symbol: &Symbol) -> Symbol {
    let (text, marks) = (
        &source.file.text,
        ["Copyright", "SPDX-", "@license", "@ts-nocheck", "@ts-check", "eslint-disable ", "@flow", "coding:"],
    );
    let leading = source
        .outline
        .comments
        .iter()
        .take_while(|comment| symbol.full_start == 0 && comment.end <= symbol.decorators_start);
    let end = leading
        .filter(|comment| marks.iter().any(|mark| text[comment.clone()].contains(mark)))
        .last()
        .map(|comment| comment.end);
    Symbol {
        full_start: end.map_or(symbol.full_start, |end| text.len() - text[end..].trim_start().len()),
        ..symbol.clone()
    }
}

fn spans_of(source: &ImportEdits, symbols: &[&Symbol], name: &str) -> Result<Vec<Span>> {
    let (file, lines) = (source.file, Lines::new(&source.file.text));
    let declarations = file.names.named_in(FILE_SCOPE, name);
    if symbols.is_empty()
        || declarations.is_empty()
        || symbols.iter().any(|it| {
            file.language == Language::Python
                && !indentation(lines.line(lines.number_at(it.declaration.start))).is_empty()
        })
    {
        return Err(refusal(format!("only a named definition at the top level can move, and '{name}' is none")));
    }
    let is_common_js = file.language.is_javascript()
        && source.statements.is_empty()
        && (file.text.contains("module.exports") || file.text.contains("require("));
    if file.names.is_script && file.language == Language::JavaScript || is_common_js && !file.text.contains("export ") {
        return Err(refusal(format!("{} is no ES module", file.path)));
    }
    if symbols.iter().any(|symbol| file.language.is_javascript() && !is_whole_statement(&file.text, symbol)) {
        return Err(refusal(format!("one statement defines '{name}' and other names; split it first")));
    }
    let shares_line = |symbol: &&Symbol| {
        let (Span { start, end }, (first, last)) = (symbol.full(), lines.numbers_of(&symbol.full()));
        let after = end + indentation(&file.text[end..]).len();
        !file.text[lines.start(first)..start].trim().is_empty()
            || after < lines.end(last) && !source.outline.comments.contains(after)
    };
    if symbols.iter().any(shares_line) {
        return Err(refusal(format!("'{name}' shares a line with other code; give it its own first")));
    }
    // A comment at the end of its last line goes with it.
    let with_comment = |symbol: &&Symbol| {
        let (Span { start, end }, line_end) = (symbol.full(), lines.end(lines.number_at(symbol.declaration.end - 1)));
        let rest = file.text.get(end..line_end).unwrap_or("");
        start..if source.outline.comments.contains(end + indentation(rest).len()) { line_end } else { end }
    };
    let spans: Vec<_> = symbols.iter().map(with_comment).collect();
    match declarations
        .iter()
        .map(|&id| file.names[id].start as usize)
        .find(|start| !spans.iter().any(|span| span.contains(start)))
    {
        Some(start) => Err(refusal(format!("'{name}' is also given a value at {}", file.place(start)))),
        None => Ok(spans),
    }
}

/// Not so for `a` or `b` in `const a = 1, b = 2`.
fn is_whole_statement(text: &str, symbol: &Symbol) -> bool {
    symbol.declaration.start < symbol.name_span.start && !text[symbol.declaration.end..].trim_start().starts_with(',')
}

/// Whether a file is what other projects import as the package.
fn is_entry(file: &Path) -> bool {
    let is_named = |folder: &Path| {
        let (manifest, stem) = (read_found(&folder.join("package.json"))?, file.file_stem()?.to_str()?);
        let is_at_top = [folder.to_owned(), folder.join("src")].iter().any(|top| file.parent() == Some(top));
        Some(is_at_top && (stem == "index" || manifest.contains(&format!("/{stem}."))))
    };
    file.ends_with("__init__.py")
        || file.extension().is_some_and(|it| it != "py") && file.ancestors().find_map(is_named) == Some(true)
}

fn is_only_a_type(analyzer: &Analyzer, file: FileId, name: &str) -> bool {
    let names = analyzer.names(file);
    names.named_in(FILE_SCOPE, name).iter().all(|&id| !names[id].space.contains(Space::DATA))
}

impl Mover<'_> {
    /// The rewrites of its importers, and those of them that go on taking it from its old file.
    fn update_users(&mut self) -> Result<(Vec<Rewrite>, Vec<String>)> {
        let (analyzer, names) = (self.analyzer, &self.source.file.names);
        let (mut rewrites, mut stayers) = (vec![], vec![]);
        let is_exported = self.is_python()
            || names.named_in(names.exports, self.moved.name).iter().any(|&id| {
                names[id].values.iter().any(|&it| {
                    matches!(names[it], Expr::Declared(_))
                        || matches!(names[it], Expr::Name { word, .. } if names[word] == *self.moved.name)
                })
            });
        for id in analyzer.possible_importers(self.moved.from, &[self.source.file.language.family]) {
            let file = analyzer.file(id);
            if !is_exported || id == self.source.id || file.names.is_read() && !analyzer.imports(id, self.moved.from) {
                continue;
            }
            let mut own = None;
            let edits = match self.destination.as_mut().filter(|it| it.id == id) {
                Some(destination) => destination,
                None => own.insert(ImportEdits::new(analyzer, id)?),
            };
            let is_done = if file.names.is_read() {
                edits.follow(analyzer, &self.moved)
            } else {
                !file.text.contains(self.moved.name)
            };
            if edits.adds_at_load() {
                self.new_edges.push((file.path.real().to_owned(), self.moved.to.to_owned()));
            }
            self.dropped_edges.extend(edits.dropped_edges(analyzer));
            stayers.extend((!is_done).then(|| file.path.to_string()));
            if let Some(splices) = own.map(ImportEdits::finish).filter(|splices| !splices.is_empty()) {
                rewrites.push(Rewrite::of_reading(&file.path, &file.text, splices)?);
            }
        }
        let is_public = is_exported && !self.moved.name.starts_with('_') && is_entry(self.moved.from);
        stayers.extend(is_public.then(|| "its package's users".to_owned()));
        Ok((rewrites, stayers))
    }

    /// Whether a Python import stands directly under `if TYPE_CHECKING:`.
    fn is_for_type_checker(&self, statement: usize) -> bool {
        let before = &self.source.file.text[..self.source.statements[statement].span.start];
        let head = before.lines().rfind(|line| line.starts_with(|first: char| !first.is_whitespace() && first != '#'));
        head.is_some_and(|head| head.starts_with("if ") && head.trim_end().ends_with("TYPE_CHECKING:"))
    }

    /// The same import, as the destination must spell it. `None` if it is of the destination's own name.
    fn rebased(&self, statement: usize, index: usize, item: Item) -> Result<Option<Import>> {
        let (written, target) =
            (self.source.specifier(statement, index), self.source.target(self.analyzer, statement, index));
        if target.as_deref() == Some(self.moved.to) && item.form == Form::Named && item.imported == item.local {
            return Ok(None);
        }
        Ok(Some(Import { specifier: self.respelled(written, target.as_deref())?, item, is_export: false }))
    }

    fn bring_needs(&mut self) -> Result<()> {
        let (file, name) = (self.source.file, self.moved.name);
        let has_jsx = self
            .spans
            .iter()
            .any(|span| file.text[span.clone()].contains("/>") || file.text[span.clone()].contains("</"));
        let has_stars = self
            .inside
            .iter()
            .any(|(word, need)| !need.is_declared && !self.analyzer.is_builtin(self.source.id, word) && word != name);
        let mut imported = vec![];
        for (statement, index, item) in self.source.items() {
            let is_implied = self.source.specifier(statement, index) == "__future__"
                || item.local == "React" && has_jsx
                || item.form == Form::Star && has_stars;
            let is_guarded = !self.source.is_top_level(statement) && self.is_for_type_checker(statement);
            let is_plain = self.source.is_top_level(statement) && !self.source.statements[statement].is_export;
            let is_only_source =
                file.names.named_in(FILE_SCOPE, &item.local).iter().all(|&id| file.names[id].role == Role::Alias);
            if (is_plain || is_guarded) && is_only_source && (is_implied || self.inside.contains_key(&item.local)) {
                imported.push(item.local.clone());
                let loaded = self.source.loaded_by(self.analyzer, statement, index).filter(|_| is_plain);
                self.new_edges.extend(loaded.map(|module| (self.moved.to.to_owned(), module)));
                let import = self.rebased(statement, index, item)?;
                if is_guarded { self.guarded.extend(import) } else { self.brought.extend(import) }
            }
        }
        for (word, need) in self
            .inside
            .iter()
            .filter(|(word, need)| (need.is_declared || need.is_assigned) && *word != name && !imported.contains(word))
        {
            if need.is_assigned {
                return Err(refusal(format!(
                    "'{name}' assigns to '{word}', which it could not do from another module"
                )));
            }
            self.left_behind.push(word.clone());
        }
        if let Some(need) = self.outside.get(name).filter(|need| need.is_assigned) {
            return Err(refusal(format!(
                "{} assigns to '{name}', which it could not do from another module",
                file.place(need.offset)
            )));
        }
        for word in self.left_behind.clone() {
            let specifier = self.specifier(self.moved.to, self.moved.from)?;
            let is_type = !self.is_python()
                && !self.inside[&word].is_value
                && is_only_a_type(self.analyzer, self.source.id, &word);
            self.brought.push(Import::named(&specifier, &word, &word, is_type));
            self.export(&word);
        }
        Ok(())
    }

    /// Makes a name of the old file importable.
    fn export(&mut self, word: &str) {
        let (file, names) = (self.source.file, &self.source.file.names);
        if self.is_python() || !names.named_in(names.exports, word).is_empty() {
            return;
        }
        let symbols = self.source.outline.symbols.iter().filter(|it| it.name == word && it.parent.is_none());
        let starts: Vec<_> = symbols.clone().map(|it| it.declaration.start).collect();
        let is_plain = !starts.is_empty()
            && symbols.clone().all(|it| is_whole_statement(&file.text, it))
            && starts.iter().all(|&start| !file.text[start..].starts_with("export"));
        let splices = match is_plain {
            true => starts.into_iter().map(|start| Splice { span: start..start, text: "export ".to_owned() }).collect(),
            false => self.at_end_of_source(&format!("export {{ {word} }}")),
        };
        let new: Vec<_> = splices.into_iter().filter(|splice| !self.source.splices.contains(splice)).collect();
        self.source.splices.extend(new);
    }

    fn at_end_of_source(&self, statement: &str) -> Vec<Splice> {
        let (text, lines) = (&self.source.file.text, Lines::new(&self.source.file.text));
        let lead = if text.ends_with(['\n', '\r']) { "" } else { "\n" };
        rewrite(&lines, text.len()..text.len(), &format!("{lead}{statement}{}\n", self.source.style().semicolon))
    }

    fn is_default_export(&self) -> bool {
        let text = &self.source.file.text;
        self.source.outline.symbols.iter().any(|it| {
            it.name == self.moved.name
                && it.parent.is_none()
                && text[it.declaration.start..].starts_with("export default")
        })
    }

    /// Has the old file import or pass on the definition, if anything needs that. Returns whether it does.
    fn keep_in_reach(&mut self, stayers: &[String], remarks: &mut Vec<String>) -> Result<bool> {
        let Moved { name, from, to, is_type } = self.moved;
        let names = &self.source.file.names;
        let is_listed = names.named_in(names.exports, name).iter().any(|&id| names[id].start > 0);
        let is_used =
            self.outside.contains_key(name) || self.is_default_export() || self.is_python() && !stayers.is_empty();
        let import = Import::named(&self.specifier(from, to)?, name, name, is_type);
        if is_used {
            self.source.add(None, import.clone());
        }
        if self.is_default_export() {
            let statement = self.at_end_of_source(&format!("export default {name}"));
            self.source.splices.extend(statement);
        }
        if !stayers.is_empty() {
            if !self.is_python() && !is_listed {
                self.source.add(None, Import { is_export: true, ..import });
            }
            remarks.push(format!(
                "{} passes {name} on, for those that take the module whole: {}",
                self.source.file.path,
                listed(stayers, 5)
            ));
        }
        Ok(is_used || !stayers.is_empty())
    }

    /// A script with no import or export is no module, and cannot be imported.
    fn stay_a_module(&mut self, is_still_imported: bool) {
        let names = &self.source.file.names;
        let has_export = names[names.exports].declarations.iter().any(|&id| names.name_of(id) != self.moved.name);
        let has_import =
            self.source.items().iter().any(|(statement, index, _)| self.source.is_kept(*statement, *index));
        if !(self.is_python()
            || is_still_imported
            || has_export
            || has_import
            || !self.left_behind.is_empty()
            || names.is_script)
        {
            let statement = self.at_end_of_source("export {}");
            self.source.splices.extend(statement);
        }
    }

    fn drop_unused_imports(&mut self) {
        let file = self.source.file;
        for (statement, index, item) in self.source.items() {
            let is_unused = self.inside.contains_key(&item.local)
                && !self.outside.contains_key(&item.local)
                && item.local != "React";
            let is_own = !self.source.statements[statement].is_export
                && !self.spans.iter().any(|span| span.contains(&item.span.start));
            // Any Python module may import a name from one that only imports it.
            let is_passed_on = || {
                let takes_it = |id: FileId| {
                    let mut uses = self
                        .analyzer
                        .names(id)
                        .uses
                        .iter()
                        .filter(|it| self.analyzer.file(id).text[it.span()] == item.local);
                    id != self.source.id
                        && uses.any(|it| {
                            self.analyzer
                                .declarations_at(id, it.start as usize)
                                .iter()
                                .any(|def| def.file == self.source.id && self.analyzer.role(*def) == Role::Alias)
                        })
                };
                file.path.real().ends_with("__init__.py")
                    || self
                        .analyzer
                        .possible_importers(self.moved.from, &[file.language.family])
                        .into_iter()
                        .any(takes_it)
            };
            let is_removable = self.source.is_top_level(statement) || self.is_for_type_checker(statement);
            if is_unused && is_own && is_removable && !(self.is_python() && is_passed_on()) {
                self.source.remove(statement, index);
            }
        }
    }
}
