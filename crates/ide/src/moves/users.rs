//! Points the files that import a definition at the file to which it moves.

use std::path::{Path, PathBuf};

use edit::Splice;
use semantics::analyzer::Analyzer;
use syntax::names::constructs::{ImportForm, ImportItem};
use syntax::names::model::{Expr, FILE_SCOPE, Use};
use syntax::references::mentions;

use super::import_edits::ImportEdits;
use super::needs::needs;
use super::syntax::{Import, Moved};

impl<'a> ImportEdits<'a> {
    /// The specifiers of its imports, each with where it leads.
    pub fn examples(&self, analyzer: &Analyzer) -> Vec<(&'a str, PathBuf)> {
        let items = self.items().into_iter();
        items
            .filter_map(|(statement, item, _)| {
                Some((self.specifier(statement, item), self.target(analyzer, statement, item)?))
            })
            .collect()
    }

    /// A specifier for `target`, in the style of this file's own.
    fn specifier_for(&self, analyzer: &Analyzer, target: &Path) -> Option<String> {
        self.syntax.specifier(analyzer, &self.examples(analyzer), self.file.path.real(), target)
    }

    fn respelled(&self, analyzer: &Analyzer, statement: usize, item: usize, moved: &Moved) -> Option<String> {
        let (written, importer) = (self.specifier(statement, item), self.file.path.real());
        self.syntax
            .respell(written, moved.from, importer, moved.to)
            .or_else(|| self.specifier_for(analyzer, moved.to).filter(|_| written.starts_with('.')))
    }

    /// Returns false if the file goes on taking the definition from its old module, which must then pass it on.
    pub fn follow(&mut self, analyzer: &Analyzer, moved: &Moved) -> bool {
        let (is_destination, mut is_done) = (self.file.path.real() == moved.to, true);
        let mut covered = vec![];
        for (statement, index, item) in self.items() {
            let Some(target) = self.target(analyzer, statement, index) else { continue };
            let is_export = self.statements[statement].is_export;
            let is_module = item.form == ImportForm::Whole && target == moved.from
                || item.form == ImportForm::Named
                    && analyzer.language(self.id).submodule(analyzer, &target, &item.imported).as_deref()
                        == Some(moved.from)
                    && target != moved.from;
            if target != moved.from && !is_module {
                continue;
            }
            covered.push(self.statements[statement].span.clone());
            let specifier = if is_module {
                self.specifier_for(analyzer, moved.to)
            } else {
                self.respelled(analyzer, statement, index, moved)
            };
            let named = |specifier: &str, is_type: bool| Import {
                is_export,
                ..Import::named(specifier, &moved.name, &moved.name, is_type)
            };
            match (item.form, specifier) {
                _ if is_module && is_export => is_done = false,
                (_, specifier) if is_module => {
                    is_done &= self.follow_members(
                        analyzer,
                        statement,
                        index,
                        &item,
                        moved,
                        specifier.map(|it| named(&it, moved.is_type || item.is_type)),
                    )
                }
                (ImportForm::Named, _) if item.imported != moved.name => {}
                (ImportForm::Named, _) if is_destination && item.local == moved.name => self.remove(statement, index),
                (ImportForm::Named, Some(specifier)) => {
                    self.remove(statement, index);
                    self.add(Some(statement), Import { specifier, ..self.import_of(statement, index) });
                }
                (ImportForm::Star, _) if is_destination || !moved.is_starred => {}
                (ImportForm::Star, Some(specifier)) => {
                    let has_star_of_new = self.items().iter().any(|(other, at, it)| {
                        *other < statement
                            && it.form == ImportForm::Star
                            && self.target(analyzer, *other, *at).as_deref() == Some(moved.to)
                    });
                    let is_wanted = is_export
                        || self.syntax.is_entry(analyzer, self.file.path.real())
                            && self.file.names.exports == FILE_SCOPE
                        || needs(analyzer, self.id, |_| true).contains_key(&moved.name);
                    let names = &self.file.names;
                    if is_wanted && !has_star_of_new && names.named_in(names.exports, &moved.name).is_empty() {
                        self.add(Some(statement), named(&specifier, moved.is_type || item.is_type));
                    }
                }
                (ImportForm::Named | ImportForm::Star, None) => is_done = false,
                _ => {}
            }
        }
        // A `require` or an `import()` inside an expression is left as it is.
        let mut loose =
            self.file.names.specifiers.iter().filter(|it| !covered.iter().any(|span| span.contains(&it.span.start)));
        let is_mentioned = mentions(self.file.language, &self.file.text, &moved.name).next().is_some();
        is_done && !(is_mentioned && loose.any(|it| analyzer.target_of(self.id, it).as_deref() == Some(moved.from)))
    }

    /// Turns `module.name` into `name`, with an import of its own.
    fn follow_members(
        &mut self,
        analyzer: &Analyzer,
        statement: usize,
        index: usize,
        item: &ImportItem,
        moved: &Moved,
        import: Option<Import>,
    ) -> bool {
        let (names, text) = (&self.file.names, &self.file.text);
        let module = if item.form == ImportForm::Whole && item.imported.split('.').next() == Some(&item.local) {
            &item.imported
        } else {
            &item.local
        };
        let is_it = |found: &&Use| text[found.span()] == moved.name;
        let is_member = |found: &&Use| {
            let before = text[..found.start as usize].strip_suffix('.').and_then(|it| it.strip_suffix(module.as_str()));
            before.is_some_and(|before| {
                !before.ends_with(|last: char| self.file.language.is_name_part(last))
                    && (!before.ends_with('.') || before.ends_with("..."))
            })
        };
        let members: Vec<_> = names.uses.iter().filter(is_it).filter(is_member).collect();
        let module_uses = names
            .uses
            .iter()
            .filter(|it| matches!(names[it.value], Expr::Name { word, .. } if names[word] == item.local))
            .count();
        // The module may be handed on whole, or taken apart.
        let is_taken_otherwise = names.uses.iter().any(|it| {
            matches!(names[it.value], Expr::Name { word, .. } if names[word] == item.local)
                && !text[it.end as usize..].starts_with('.')
        });
        if members.is_empty() {
            return !is_taken_otherwise;
        }
        let is_destination = self.file.path.real() == moved.to;
        let is_bare = |found: &Use| matches!(names[found.value], Expr::Name { .. }) && !is_destination;
        let is_taken = names.named(&moved.name).iter().any(|&id| !names[names[id].scope].holds_members())
            || names.uses.iter().filter(is_it).any(is_bare);
        let is_shadowed = names.named(&item.local).iter().any(|&id| {
            names[id].scope != FILE_SCOPE
                && !names[names[id].scope].holds_members()
                && !item.span.contains(&(names[id].start as usize))
        });
        let Some(import) = import.filter(|_| !is_taken && !is_shadowed) else { return false };
        self.splices.extend(
            members.iter().map(|it| Splice {
                span: it.start as usize - module.len() - 1..it.start as usize,
                text: String::new(),
            }),
        );
        if module_uses == members.len()
            && !(names.exports == FILE_SCOPE && self.syntax.is_entry(analyzer, self.file.path.real()))
        {
            self.remove(statement, index);
        }
        if !is_destination {
            self.add(Some(statement), import);
        }
        !is_taken_otherwise
    }
}
