//! Takes names out of a file's imports and puts others in, in the file's own style.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use base::error::Result;
use base::text::Span;
use base::text::lines::{Lines, indentation, indentation_before};
use edit::Splice;
use edit::lines::span_to_delete;
use edit::rewrite::rewrite;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::FileId;
use syntax::import_statements::{Form, Item, Statement, statements};
use syntax::language::Language;
use syntax::outline::Outline;

#[derive(Clone, Copy)]
pub struct Style {
    pub is_python: bool,
    quote: char,
    pub semicolon: &'static str,
}

/// One name to import or pass on.
#[derive(Clone)]
pub struct Import {
    pub specifier: String,
    pub item: Item,
    pub is_export: bool,
}

impl Import {
    pub fn named(specifier: &str, imported: &str, local: &str, is_type: bool) -> Self {
        let item =
            Item { span: 0..0, form: Form::Named, imported: imported.to_owned(), local: local.to_owned(), is_type };
        Self { specifier: specifier.to_owned(), item, is_export: false }
    }

    /// Python's `import a.b`.
    pub fn whole(module: &str) -> Self {
        let named = Self::named("", module, module.split('.').next().unwrap_or(module), false);
        Self { item: Item { form: Form::Whole, ..named.item }, ..named }
    }

    fn listed(&self) -> String {
        let Item { imported, local, .. } = &self.item;
        if imported.split('.').next() == Some(local) { imported.clone() } else { format!("{imported} as {local}") }
    }
}

impl Style {
    /// A statement for each module, with the names of one kind together.
    pub fn write(self, imports: &[Import]) -> Vec<String> {
        let (Self { quote, semicolon, .. }, mut written, mut done) = (self, vec![], BTreeSet::new());
        for (index, first) in imports.iter().enumerate() {
            if done.contains(&index) {
                continue;
            }
            let is_like = |other: &Import| {
                [other.item.form, first.item.form] == [Form::Named; 2]
                    && (&other.specifier, other.is_export, other.item.is_type)
                        == (&first.specifier, first.is_export, first.item.is_type)
            };
            let like: Vec<_> = imports.iter().enumerate().filter(|(_, other)| is_like(other)).collect();
            done.extend(like.iter().map(|(index, _)| *index));
            let (names, Import { specifier, item, .. }) =
                (like.iter().map(|(_, it)| it.listed()).collect::<Vec<_>>().join(", "), first);
            let clause = match item.form {
                Form::Named if self.is_python => names,
                Form::Named => format!("{{ {names} }}"),
                Form::Default => item.local.clone(),
                Form::Whole => format!("* as {}", item.local),
                Form::Star => "*".to_owned(),
            };
            let (verb, kind) =
                (if first.is_export { "export" } else { "import" }, if item.is_type { " type" } else { "" });
            written.push(match (self.is_python, item.form) {
                (true, Form::Whole) => format!("import {}", first.listed()),
                (true, _) => format!("from {specifier} import {clause}"),
                (false, _) => format!("{verb}{kind} {clause} from {quote}{specifier}{quote}{semicolon}"),
            });
        }
        written
    }
}

pub struct ImportEdits<'a> {
    pub id: FileId,
    pub file: &'a File,
    pub outline: Arc<Outline>,
    pub statements: Vec<Statement>,
    /// By the index of their statement and their own.
    removed: BTreeSet<(usize, usize)>,
    /// Each after a statement, or else with the file's leading imports.
    added: Vec<(Option<usize>, Import)>,
    /// The file's other changes.
    pub splices: Vec<Splice>,
    lent_style: Option<Style>,
}

impl<'a> ImportEdits<'a> {
    pub fn new(analyzer: &'a Analyzer, id: FileId) -> Result<Self> {
        let file = analyzer.file(id);
        let outline = analyzer
            .files
            .search
            .outline(file.language, &file.text, None)
            .map_err(|failure| failure.to_error(&file.path))?;
        let statements = statements(file.language.family, &file.text, &outline, &file.names);
        Ok(Self {
            id,
            file,
            outline,
            statements,
            removed: BTreeSet::new(),
            added: vec![],
            splices: vec![],
            lent_style: None,
        })
    }

    /// For a file that has no import to take a style from.
    pub fn lend_style(&mut self, style: Style) {
        self.lent_style = Some(style).filter(|_| self.statements.is_empty());
    }

    pub fn style(&self) -> Style {
        if let Some(lent) = self.lent_style {
            return lent;
        }
        let text = &self.file.text;
        let first = self.statements.first();
        let quote =
            first.and_then(|it| text[..self.file.names.specifiers[it.specifier].span.start].chars().next_back());
        let has_semicolon = first.map_or_else(
            || text.lines().any(|line| line.trim_end().ends_with(';')),
            |it| text[it.span.clone()].ends_with(';'),
        );
        Style {
            is_python: self.file.language == Language::Python,
            quote: quote.unwrap_or(if text.matches('"').count() > text.matches('\'').count() { '"' } else { '\'' }),
            semicolon: if has_semicolon { ";" } else { "" },
        }
    }

    fn specifier_index(&self, statement: usize, item: usize) -> usize {
        let it = &self.statements[statement];
        let has_own =
            self.file.language == Language::Python && it.items.get(item).is_some_and(|item| item.form == Form::Whole);
        it.specifier + if has_own { item } else { 0 }
    }

    /// An item's specifier, as it is written.
    pub fn specifier(&self, statement: usize, item: usize) -> &'a str {
        &self.file.text[self.file.names.specifiers[self.specifier_index(statement, item)].span.clone()]
    }

    pub fn target(&self, analyzer: &Analyzer, statement: usize, item: usize) -> Option<PathBuf> {
        analyzer.target_of(self.id, &self.file.names.specifiers[self.specifier_index(statement, item)])
    }

    /// Every item, with the index of its statement and its own.
    pub fn items(&self) -> Vec<(usize, usize, Item)> {
        let of = |(index, statement): (usize, &Statement)| {
            let typed = |(at, item): (usize, &Item)| {
                (index, at, Item { is_type: item.is_type || statement.is_type, ..item.clone() })
            };
            statement.items.iter().enumerate().map(typed).collect::<Vec<_>>()
        };
        self.statements.iter().enumerate().flat_map(of).collect()
    }

    pub fn is_top_level(&self, statement: usize) -> bool {
        self.file.language != Language::Python
            || indentation_before(&self.file.text, self.statements[statement].span.start) == Some("")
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

    /// For Python's `from __future__`, which must come before every other import.
    pub fn add_first(&mut self, lines: &Lines, import: Import) {
        match self.statements.first().map(|first| first.span.start).filter(|&start| start < self.end_of_head(lines)) {
            Some(start) => self.splices.extend(rewrite(
                lines,
                start..start,
                &format!("{}\n", self.style().write(&[import]).concat()),
            )),
            None => self.added.insert(0, (None, import)),
        }
    }

    /// Where the file's leading imports end, or would start: after its docstring, its directives and its licence.
    pub fn end_of_head(&self, lines: &Lines) -> usize {
        let (text, outline) = (&self.file.text, &self.outline);
        let (mut end, mut number) = (0, 1);
        while number <= lines.count() {
            let line = lines.line(number);
            let offset = lines.start(number) + indentation(line).len();
            let piece =
                outline.imports.at(offset).filter(|_| !line.starts_with("export")).or(outline.literals.at(offset));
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

    fn kept(&self, statement: usize) -> Vec<usize> {
        (0..self.statements[statement].items.len()).filter(|&item| self.is_kept(statement, item)).collect()
    }

    /// Adds a name to the list of a statement that already imports from its module.
    fn merged(&self, after: Option<usize>, import: &Import) -> Option<Splice> {
        let fits = |&index: &usize| {
            let (it, kept) = (&self.statements[index], self.kept(index));
            let is_whole_list =
                kept.len() == it.items.len() && it.items.last().is_some_and(|last| last.form == Form::Named);
            is_whole_list
                && self.specifier(index, 0) == import.specifier
                && (it.is_export, it.is_type) == (import.is_export, import.item.is_type)
                && self.is_top_level(index)
                && after.is_none_or(|after| self.is_top_level(after))
                && !self.file.text[it.span.clone()].contains(['\n', '\r'])
        };
        let index = (0..self.statements.len()).filter(|_| import.item.form == Form::Named).find(fits)?;
        let end = self.statements[index].items.last()?.span.end;
        Some(Splice { span: end..end, text: format!(", {}", import.listed()) })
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
        let (lines, style, mut splices) =
            (Lines::new(&self.file.text), self.style(), std::mem::take(&mut self.splices));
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
                let again = |&item: &usize| Import {
                    specifier: self.specifier(index, item).to_owned(),
                    item: Item {
                        is_type: statement.is_type || statement.items[item].is_type,
                        ..statement.items[item].clone()
                    },
                    is_export: statement.is_export,
                };
                new.splice(0..0, kept.iter().map(again));
            }
            let written = style.write(&new).join(&joint);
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
                // A Python block must keep a statement.
                let text = if written.is_empty() && style.is_python { "pass" } else { &written };
                splices.extend(rewrite(&lines, statement.span.clone(), text));
            } else {
                splices.extend(self.gaps(index, &kept).into_iter().map(|span| Splice { span, text: String::new() }));
                let ends_line = joint != "; " && (is_alone || self.outline.comments.contains(lines.end(last) - 1));
                let at = if ends_line { lines.end(last) } else { statement.span.end };
                if !written.is_empty() {
                    splices.extend(rewrite(&lines, at..at, &format!("{joint}{written}")));
                }
            }
        }
        let first_imports = style.write(&added_after(None).collect::<Vec<_>>()).join("\n");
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
