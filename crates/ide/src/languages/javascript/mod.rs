//! JavaScript and TypeScript.

use base::error::Result;
use base::text::Span;
use project::javascript::package::{Package, split_package};
use project::paths::{folder_of, joined, relative};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::{Def, FileId};
use syntax::language::Language;
use syntax::names::constructs::Mark;
use syntax::names::model::{Expr, Role, Traits};

use crate::check::doubt::Concern;
use crate::check::doubt::Doubt;
use crate::check::draft::Draft;
use crate::language::{LanguageRefactoring, SignatureSyntax};
use crate::moves::syntax::ModuleSyntax;
use edit::Splice;
use project::paths::extension;
use std::path::Path;

mod modules;
mod specifiers;

pub struct JavaScript;

impl LanguageRefactoring for JavaScript {
    /// `$` is a letter like any other.
    fn sigils(&self) -> &'static [char] {
        &['#']
    }

    fn forbids(&self, old: &str, _: &str) -> Option<&'static str> {
        (old == "default").then_some("both must be identifiers, and no keywords")
    }

    fn misfit(&self, _: &File, file: &File, span: &Span, new: &str) -> Option<&'static str> {
        let is_tag = file
            .names
            .constructs
            .call_at(span.end)
            .is_some_and(|call| call.list.is_none() && matches!(file.names[call.callee], Expr::Name { .. }));
        (is_tag && new.starts_with(char::is_lowercase))
            .then_some("starts in lower case, so as a JSX tag it would mean an HTML element")
    }

    /// A decorator such as `@Column()` or `@Input()` takes its member's name for a column or an attribute.
    fn finish_rename(&self, analyzer: &Analyzer, def: Def, _: &str, draft: &mut Draft) {
        let (file, span) = (analyzer.file(def.file), analyzer.declaration(def).span());
        let takes_name = |decorator: Span| {
            ["Column", "Field", "Expose", "Prop"].iter().any(|word| file.text[decorator.clone()].contains(word))
        };
        if analyzer.role(def) == Role::Field && file.decorators_of(&span).any(takes_name) {
            draft.doubt(Concern::StoredName, file, span.start);
        }
    }

    fn foreign_users(&self) -> &'static str {
        "coffee marko"
    }

    fn may_hide_from_compiler(&self, analyzer: &Analyzer, def: Def) -> bool {
        let is_made_optional = |name: &str| {
            let mut files =
                analyzer.load_containing(name, analyzer.family(def.file)).into_iter().map(|id| analyzer.file(id));
            files.any(|file| {
                file.names.constructs.marked(Mark::MadeOptional).any(|span| file.text[span.clone()].starts_with(name))
            })
        };
        !matches!(analyzer.file(def.file).language, Language::TypeScript | Language::Tsx)
            || analyzer.declaration(def).is(Traits::OPTIONAL)
            || analyzer
                .owner_of(def)
                .map(|owner| analyzer.name_of(owner))
                .is_some_and(|name| !name.is_empty() && is_made_optional(name))
    }

    fn tripwire(&self, analyzer: &Analyzer, def: Def, new_name: &str) -> Option<Splice> {
        let (file, owner) = (analyzer.file(def.file), analyzer.declaration(analyzer.owner_of(def)?));
        matches!(file.language, Language::TypeScript | Language::Tsx).then_some(())?;
        let name = analyzer.declaration(def).span();
        if owner.is(Traits::LITERAL) {
            let starts_entry = file.text[..name.start].trim_end().ends_with(['{', ',']);
            return starts_entry
                .then(|| Splice { span: name.start..name.start, text: format!("{new_name}: Symbol(), ") });
        }
        let start = file.symbol_named_at(&name)?.decorators_start;
        Some(Splice { span: start..start, text: format!("{new_name}?: symbol; ") })
    }

    fn mend_imports(&self, analyzer: &Analyzer, id: FileId, moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let file = analyzer.file(id);
        let importer = moves.moved(file.path.real());
        let (old_folder, folder) = (folder_of(file.path.real()), folder_of(&importer));
        for specifier in &file.names.specifiers {
            let written = &file.text[specifier.span.clone()];
            let is_url = file.names.constructs.marked(Mark::RelativeUrl).any(|url| *url == specifier.span);
            // The path as it is spelled: it may lead to a folder, or to a file that is yet to be built.
            let (is_relative, spelled) = (is_url || written.starts_with('.'), joined(old_folder, written));
            let by_spelling =
                || relative(folder, &moves.moved(&spelled)) + if written.ends_with('/') { "/" } else { "" };
            let text = match analyzer.target_of(id, specifier).map(|old| (moves.moved(&old), old)) {
                Some((new, old)) if old == new && (!is_relative || folder == old_folder) => continue,
                Some((new, old)) if is_relative && relative(old_folder, &old) == relative(folder, &new) => continue,
                Some((new, old)) if !is_url && let Some(text) = specifiers::respell(written, &old, &importer, &new) => {
                    text
                }
                // Otherwise a config ties it to its file. The check tells whether that has been mended.
                _ if is_relative && (folder != old_folder || moves.moved(&spelled) != spelled) => by_spelling(),
                _ => continue,
            };
            // A workspace package's name is no alias of a folder.
            let (name, _) = split_package(written);
            let is_package = || Package::around(&analyzer.vfs, &moves.moves[0].0).any(|it| it.name() == Some(name));
            if is_relative || !(text.starts_with('.') && is_package()) {
                draft.replace(file, specifier.span.clone(), text);
            }
        }
        Ok(())
    }

    /// The nearest `package.json` decides whether a `.js` file is an ES module.
    fn mend_modules(&self, analyzer: &Analyzer, moved: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let is_module = |vfs: &Vfs, path: &Path| Package::around(vfs, path).next().is_some_and(|it| it.is_es_module());
        for file in moved.iter().map(|&id| analyzer.file(id)) {
            let (from, to) = (file.path.real(), moves.moved(file.path.real()));
            if extension(&to) == "js"
                && extension(from) == "js"
                && is_module(&analyzer.vfs, from) != is_module(moves, &to)
            {
                draft.doubts.push(Doubt::of_file(Concern::ChangedMeaning, file.path.to_string()));
            }
        }
        Ok(())
    }

    fn modules(&self) -> Option<&'static dyn ModuleSyntax> {
        Some(&modules::Modules)
    }

    fn signatures(&self) -> Option<SignatureSyntax> {
        let syntax = SignatureSyntax::new("class A { constructor(", "\n) {} }");
        Some(SignatureSyntax {
            placeholder: Some("undefined"),
            ignores_extra_arguments: true,
            whole_arguments: &["arguments"],
            field_modifiers: &["public", "private", "protected", "readonly"],
            is_class_of_instance: |callee| callee.ends_with(".constructor"),
            ..syntax
        })
    }
}
