//! Takes names out of a file's imports and puts others in, in the file's own style.

use std::collections::BTreeSet;
use std::path::PathBuf;

use base::text::Span;
use base::text::lines::{Lines, indentation, indentation_before};
use edit::Splice;
use edit::lines::span_to_delete;
use edit::rewrite::rewrite;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::FileId;
use syntax::names::constructs::{ImportForm, ImportItem, ImportStatement, Placement, StatementKind};

use super::syntax::{Import, ModuleSyntax, Style, write};
use crate::languages::refactoring_of;

pub struct ImportEdits<'a> {
    pub id: FileId,
    pub file: &'a File,
    pub statements: &'a [ImportStatement],
    pub syntax: &'static dyn ModuleSyntax,
    pub style: Style,
    /// By the index of their statement and their own.
    removed: BTreeSet<(usize, usize)>,
    /// Each after a statement, or else with the file's leading imports.
    added: Vec<(Option<usize>, Import)>,
    /// The file's other changes.
    pub splices: Vec<Splice>,
}

impl<'a> ImportEdits<'a> {
    /// `None` in a language whose imports are not rewritten name by name.
    pub fn new(analyzer: &'a Analyzer, id: FileId) -> Option<Self> {
        let file = analyzer.file(id);
        let (syntax, statements) = (refactoring_of(file.language).modules()?, &file.names.constructs.imports);
        Some(Self {
            id,
            file,
            statements,
            syntax,
            style: syntax.style_of(file),
            removed: BTreeSet::new(),
            added: vec![],
            splices: vec![],
        })
    }

    pub fn write(&self, imports: &[Import]) -> Vec<String> {
        write(self.syntax, self.style, imports)
    }

    /// An item as it is imported now.
    pub fn import_of(&self, statement: usize, index: usize) -> Import {
        let ImportStatement { items, is_export, attributes, .. } = &self.statements[statement];
        let attributes = attributes.clone().map_or("", |span| &self.file.text[span]).to_owned();
        Import {
            specifier: self.specifier(statement, index).to_owned(),
            item: items[index].clone(),
            is_export: *is_export,
            attributes,
        }
    }

    /// For a file that has no import to take a style from.
    pub fn lend_style(&mut self, style: Style) {
        if self.statements.is_empty() {
            self.style = style;
        }
    }

    /// An item's specifier, as it is written.
    pub fn specifier(&self, statement: usize, item: usize) -> &'a str {
        &self.file.text[self.file.names.specifiers[self.statements[statement].items[item].specifier].span.clone()]
    }

    pub fn target(&self, analyzer: &Analyzer, statement: usize, item: usize) -> Option<PathBuf> {
        analyzer.target_of(self.id, &self.file.names.specifiers[self.statements[statement].items[item].specifier])
    }

    /// Every item, with the index of its statement and its own.
    pub fn items(&self) -> Vec<(usize, usize, ImportItem)> {
        let of = |(index, statement): (usize, &ImportStatement)| {
            statement.items.iter().cloned().enumerate().map(|(at, item)| (index, at, item)).collect::<Vec<_>>()
        };
        self.statements.iter().enumerate().flat_map(of).collect()
    }

    pub fn is_top_level(&self, statement: usize) -> bool {
        self.statements[statement].placement == Placement::TopLevel
    }

    pub fn remove(&mut self, statement: usize, item: usize) {
        self.removed.insert((statement, item));
    }

    pub fn add(&mut self, after: Option<usize>, import: Import) {
        self.added.push((after, import));
    }

    pub fn adds_at_load(&self) -> bool {
        self.added.iter().any(|(after, _)| after.is_none_or(|statement| self.is_top_level(statement)))
    }

    pub fn is_kept(&self, statement: usize, item: usize) -> bool {
        !self.removed.contains(&(statement, item))
    }

    /// For an import that must come before every other.
    pub fn add_first(&mut self, lines: &Lines, import: Import) {
        match self.statements.first().map(|first| first.span.start).filter(|&start| start < self.end_of_head(lines)) {
            Some(start) => {
                self.splices.extend(rewrite(lines, start..start, &format!("{}\n", self.write(&[import]).concat())))
            }
            None => self.added.insert(0, (None, import)),
        }
    }

    /// Where the file's leading imports end, or would start: after its docstring, its directives and its licence.
    pub fn end_of_head(&self, lines: &Lines) -> usize {
        let (text, outline) = (&self.file.text, &self.file.outline);
        let (mut end, mut number) = (0, 1);
        while number <= lines.count() {
            let line = lines.line(number);
            let offset = lines.start(number) + indentation(line).len();
            let piece = self.leading_statement(offset).or(outline.literals.at(offset));
            let is_comment = outline.comments.contains(offset) || line.starts_with("#!");
            if let Some(piece) = piece {
                (end, number) = (lines.end(lines.number_at(piece.end - 1)), lines.number_at(piece.end - 1));
            } else if !is_comment && !line.trim().is_empty() {
                break;
            } else if is_comment
                && (line.starts_with("#!")
                    || line.starts_with("///")
                    || lines.line((number + 1).min(lines.count())).trim().is_empty())
                && outline.imports.iter().next().is_none_or(|first| first.start > offset)
                && outline.comments.at(offset).is_none_or(|comment| comment.end <= lines.end(number))
            {
                end = lines.end(number);
            }
            number += 1;
        }
        end.min(text.len())
    }

    /// The import or directive that starts at `offset`.
    fn leading_statement(&self, offset: usize) -> Option<Span> {
        let directive =
            self.file.names.constructs.statement_at(offset).filter(|it| it.kind == StatementKind::Directive);
        match self.statements.iter().find(|it| it.span.start == offset) {
            Some(import) => (!import.is_export).then(|| import.span.clone()),
            None => self.file.outline.imports.at(offset).or(directive.map(|it| it.span.clone())),
        }
    }

    fn kept(&self, statement: usize) -> Vec<usize> {
        (0..self.statements[statement].items.len()).filter(|&item| self.is_kept(statement, item)).collect()
    }

    /// Not so for `const a = require('m').a`.
    fn is_list(&self, statement: usize) -> bool {
        let ImportStatement { items, is_require, .. } = &self.statements[statement];
        !is_require || items.iter().all(|item| item.span.end < self.file.names.specifiers[item.specifier].span.start)
    }

    /// Adds a name to the list of a statement that already imports from its module.
    fn merged(&self, after: Option<usize>, import: &Import) -> Option<Splice> {
        let fits = |&index: &usize| {
            let (it, kept) = (&self.statements[index], self.kept(index));
            let is_whole_list =
                kept.len() == it.items.len() && it.items.last().is_some_and(|last| last.form == ImportForm::Named);
            is_whole_list
                && self.specifier(index, 0) == import.specifier
                && self.is_list(index)
                && self.import_of(index, 0).attributes == import.attributes
                && (it.is_export, it.is_type) == (import.is_export, import.item.is_type)
                && self.is_top_level(index)
                && after.is_none_or(|after| self.is_top_level(after))
                && !self.file.text[it.span.clone()].contains(['\n', '\r'])
        };
        let index = (0..self.statements.len()).filter(|_| import.item.form == ImportForm::Named).find(fits)?;
        let end = self.statements[index].items.last()?.span.end;
        Some(Splice {
            span: end..end,
            text: format!(", {}", import.listed(Style { requires: self.statements[index].is_require, ..self.style })),
        })
    }

    /// The spans that go with the removed items of a list of which some stay.
    fn gaps(&self, statement: usize, kept: &[usize]) -> Vec<Span> {
        let items = &self.statements[statement].items;
        let last = kept.last().copied().unwrap_or(0);
        let gap = |index: usize| {
            if index < last {
                items[index].span.start..items[index + 1].span.start
            } else {
                items[index - 1].span.end..items[index].span.end
            }
        };
        (0..items.len()).filter(|index| !kept.contains(index)).map(gap).collect()
    }

    pub fn finish(mut self) -> Vec<Splice> {
        let (lines, mut splices) = (Lines::new(&self.file.text), std::mem::take(&mut self.splices));
        let mut added = std::mem::take(&mut self.added);
        added.retain(|(after, import)| self.merged(*after, import).map(|splice| splices.push(splice)).is_none());
        let head_end = self.end_of_head(&lines);
        let last_in_head = self.statements.iter().rposition(|it| it.span.end <= head_end);
        let added_after = |place: Option<usize>| {
            added.iter().filter(move |(after, _)| after.or(last_in_head) == place).map(|(_, import)| import.clone())
        };
        for (index, statement) in self.statements.iter().enumerate() {
            let (kept, mut new) = (self.kept(index), added_after(Some(index)).collect::<Vec<_>>());
            let is_one_list = statement.items.iter().all(|item| item.form == statement.items[0].form);
            let is_rewritten = kept.len() < statement.items.len() && (kept.is_empty() || !is_one_list);
            let (first, last) = lines.numbers_of(&statement.span);
            let joint = indentation_before(lines.text(), statement.span.start)
                .map_or("; ".to_owned(), |indent| format!("\n{indent}"));
            if is_rewritten {
                new.splice(0..0, kept.iter().map(|&item| self.import_of(index, item)));
            }
            let written = write(self.syntax, Style { requires: statement.is_require, ..self.style }, &new).join(&joint);
            let is_alone = joint != "; " && lines.text()[statement.span.end..lines.end(last)].trim().is_empty();
            if is_rewritten && written.is_empty() && is_alone && self.is_top_level(index) {
                // A file does not start with a blank line.
                let blank = (last + 1..=lines.count())
                    .take_while(|&next| first == 1 && self.statements.len() == 1 && lines.line(next).trim().is_empty());
                splices.push(Splice {
                    span: span_to_delete(&lines, first, blank.last().unwrap_or(last)),
                    text: String::new(),
                });
            } else if is_rewritten {
                let text = if written.is_empty() { self.syntax.empty_statement() } else { &written };
                splices.extend(rewrite(&lines, statement.span.clone(), text));
            } else {
                splices.extend(self.gaps(index, &kept).into_iter().map(|span| Splice { span, text: String::new() }));
                let ends_line = joint != "; " && (is_alone || self.file.outline.comments.contains(lines.end(last) - 1));
                let at = if ends_line { lines.end(last) } else { statement.span.end };
                if !written.is_empty() {
                    splices.extend(rewrite(&lines, at..at, &format!("{joint}{written}")));
                }
            }
        }
        let first_imports = self.write(&added_after(None).collect::<Vec<_>>()).join("\n");
        if !first_imports.is_empty() {
            let gap = if lines.text().starts_with(['\n', '\r']) || lines.text().is_empty() { "\n" } else { "\n\n" };
            let text = if head_end == 0 { format!("{first_imports}{gap}") } else { format!("\n\n{first_imports}") };
            splices.splice(0..0, rewrite(&lines, head_end..head_end, &text));
        }
        joined_deletions(splices)
    }
}

/// Two deletions of neighbouring lines may both claim the line break between them.
fn joined_deletions(mut splices: Vec<Splice>) -> Vec<Splice> {
    splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
    let mut end = 0;
    for splice in &mut splices {
        splice.span = splice.span.start.max(end)..splice.span.end.max(end);
        end = splice.span.end;
    }
    splices
}
