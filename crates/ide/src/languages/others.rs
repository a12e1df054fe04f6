//! The languages that need only a rule or two of their own.

use std::path::{Path, PathBuf};

use base::error::Result;
use project::paths::{file_name, folder_of, import_word, joined, relative};
use project::stylesheet;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId};
use syntax::names::model::Role;

use crate::check::draft::Draft;
use crate::language::{LanguageRefactoring, TemplateAccess};

pub struct Plain;

impl LanguageRefactoring for Plain {}

pub struct C;

impl LanguageRefactoring for C {
    fn template_access(&self) -> TemplateAccess {
        TemplateAccess::Never
    }

    fn foreign_users(&self) -> &'static str {
        "s S asm def map ld lds pyx pxd swift i"
    }

    fn mend_imports(&self, analyzer: &Analyzer, id: FileId, moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let file = analyzer.file(id);
        let importer = moves.moved(file.path.real());
        for specifier in &file.names.specifiers {
            let (written, Some(old)) = (&file.text[specifier.span.clone()], analyzer.target_of(id, specifier)) else {
                continue;
            };
            let (new, is_beside) = (moves.moved(&old), old == joined(folder_of(file.path.real()), written));
            // An include that is not beside its file starts at a folder which the compiler is told of.
            let base =
                old.ancestors().nth(written.split('/').count()).filter(|base| !is_beside && new.starts_with(base));
            if old != new || is_beside && joined(folder_of(&importer), written) != new {
                draft.replace(
                    file,
                    specifier.span.clone(),
                    relative(base.unwrap_or(folder_of(&importer)), &new).trim_start_matches("./"),
                );
            }
        }
        Ok(())
    }
}

pub struct Php;

impl LanguageRefactoring for Php {
    /// Composer loads a class from the file of its name.
    fn paths_named_after(&self, analyzer: &Analyzer, def: Def) -> Result<Vec<PathBuf>> {
        let path = analyzer.file(def.file).path.real();
        let is_its_file =
            analyzer.role(def) == Role::Type && path.file_stem().is_some_and(|stem| stem == analyzer.name_of(def));
        Ok(Vec::from_iter(
            (is_its_file && path.ancestors().any(|folder| folder.join("composer.json").exists()))
                .then(|| path.to_owned()),
        ))
    }
}

pub struct Ruby;

impl LanguageRefactoring for Ruby {
    fn identifier_of<'n>(&self, name: &'n str) -> &'n str {
        name.strip_suffix(['?', '!']).unwrap_or(name)
    }

    fn forbids(&self, old: &str, new: &str) -> Option<&'static str> {
        (old.starts_with(char::is_uppercase) != new.starts_with(char::is_uppercase))
            .then_some("in Ruby, a capital first letter is what makes a constant")
    }
}

pub struct Stylesheet;

impl LanguageRefactoring for Stylesheet {
    /// `url()` is a path like any other. An import may leave out a partial's `_` and its ending.
    fn mend_imports(&self, analyzer: &Analyzer, id: FileId, moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let (file, importer) = (analyzer.file(id), moves.moved(analyzer.file(id).path.real()));
        for quoted in file.outline.literals.iter().filter(|it| it.len() > 2 && file.outline.imports.contains(it.start))
        {
            let (span, written) = (quoted.start + 1..quoted.end - 1, &file.text[quoted.start + 1..quoted.end - 1]);
            let Some(old) = stylesheet::resolve(&analyzer.vfs, file.path.real(), written) else { continue };
            let (new, last) = (moves.moved(&old), file_name(Path::new(written)));
            if stylesheet::resolve(moves, &importer, written).as_ref() == Some(&new) {
                continue;
            }
            let stem = file_name(&new).split('.').next().unwrap_or("");
            let spelled = match stem.trim_start_matches('_') {
                _ if last == file_name(&old) => new.clone(),
                "index" if !last.contains("index") => folder_of(&new).to_owned(),
                bare => new.with_file_name(if last.starts_with('_') { stem } else { bare }),
            };
            let path = relative(folder_of(&importer), &spelled);
            draft.replace(file, span, if written.starts_with("./") { &path } else { path.trim_start_matches("./") });
            // `@use` names its namespace after the file.
            let (statement, namespace) = (
                file.outline.imports.at(quoted.start).map_or("", |it| &file.text[it]),
                import_word(Path::new(last)).trim_start_matches('_'),
            );
            if statement.starts_with("@use")
                && !statement.contains(" as ")
                && import_word(&spelled).trim_start_matches('_') != namespace
            {
                draft.insert(file, quoted.end, &format!(" as {namespace}"));
            }
        }
        Ok(())
    }
}
