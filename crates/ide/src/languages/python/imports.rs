//! Rewrites one Python file's imports for a module or package that moves.

use std::collections::BTreeSet;
use std::path::Path;

use base::error::{Code, Error, Result};
use base::text::Span;
use edit::Splice;
use project::python::{resolve, stem as module_stem, submodule};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::value::{FileId, Sought, defs_of};
use syntax::names::constructs::{ImportForm, ImportStatement};
use syntax::names::model::{ANY, Expr, Names, Role};

use super::specifiers;
use crate::moves::import_edits::ImportEdits;
use crate::moves::syntax::Import;

fn unnameable(module: &Path) -> Error {
    Error::new(Code::InvalidArgument, format!("Nothing was moved: no Python import can name {}.", module.display()))
}

/// Each `a.b.c` in code, as its span and its text up to each of its names.
fn dotted_names<'a>(names: &'a Names, text: &'a str) -> impl Iterator<Item = Span> + 'a {
    names.uses.iter().filter_map(move |found| {
        let mut chain = std::iter::successors(Some(found.value), |&inner| {
            if let Expr::Member { owner, .. } = names[inner] { Some(owner) } else { None }
        });
        let start = chain
            .find_map(|it| if let Expr::Name { offset, .. } = names[it] { Some(offset as usize) } else { None })?;
        text.get(start..found.end as usize).map(|_| start..found.end as usize)
    })
}

/// Whether what a module offers under a name is a definition, and no other module.
fn offers_definition(analyzer: &Analyzer, module: FileId, word: &str) -> bool {
    let offered = analyzer.in_module(
        module,
        analyzer.names(module).exports,
        Sought { word, space: ANY, arity: None, from: module },
    );
    defs_of(&offered).any(|def| analyzer.role(def) != Role::Alias)
}

pub fn rewritten(analyzer: &Analyzer, id: FileId, moves: &Vfs) -> Result<Vec<Splice>> {
    let Some(mut edits) = ImportEdits::new(analyzer, id) else { return Ok(vec![]) };
    let origin = &moves.moves[0].0;
    let (file, importer) = (edits.file, moves.moved(edits.file.path.real()));
    let has_moved = |path: &Path| module_stem(&moves.moved(path)) != module_stem(path);
    let respell = |written: &str, old: &Path, new: &Path| {
        specifiers::respell(written, old, &importer, new).ok_or_else(|| unnameable(new))
    };
    let mut emptied = vec![];
    // `from package import module`, where the module leaves the package or changes its name.
    for (statement, index, item) in edits.items().into_iter().filter(|(.., item)| item.form == ImportForm::Named) {
        let Some(package) = edits.target(analyzer, statement, index).filter(|package| !has_moved(package)) else {
            continue;
        };
        let Some(old) = submodule(&analyzer.vfs, &package, &item.imported).filter(|module| has_moved(module)) else {
            continue;
        };
        // The package may define the same name itself, as after `from .run import run`.
        let defines_it = |own: FileId| own != id && offers_definition(analyzer, own, &item.imported);
        if analyzer.load(&package).is_some_and(defines_it) {
            continue;
        }
        let new = module_stem(&moves.moved(&old));
        let name = new.file_name().unwrap_or_default().to_string_lossy();
        let mut import = Import::named("", &name, &item.local, false);
        match new
            .parent()
            .and_then(|folder| respell(edits.specifier(statement, index), &package, &folder.join("__init__.py")).ok())
        {
            Some(specifier)
                if new.parent() != Some(&specifiers::import_root(&new))
                    || edits.specifier(statement, index).starts_with('.') =>
            {
                import.specifier = specifier
            }
            _ => import.item.form = ImportForm::Whole,
        }
        edits.remove(statement, index);
        edits.add(Some(statement), import);
        emptied.push(statement);
    }
    for (index, specifier) in file.names.specifiers.iter().enumerate() {
        let written = &file.text[specifier.span.clone()];
        let Some(old) = analyzer.target_of(id, specifier).filter(|old| has_moved(old) || written.starts_with('.'))
        else {
            continue;
        };
        let is_gone = |(at, it): (usize, &ImportStatement)| {
            it.items.iter().any(|item| item.specifier == index)
                && emptied.iter().filter(|other| **other == at).count() == it.items.len()
        };
        let new = moves.moved(&old);
        let is_still_right = written.starts_with('.') && importer == file.path.real() && !has_moved(&old);
        if !is_still_right && !edits.statements.iter().enumerate().any(is_gone) {
            let is_inside = file.path.real().starts_with(origin) && old.starts_with(origin) && origin.is_dir();
            let text =
                if is_inside && written.starts_with('.') { written.to_owned() } else { respell(written, &old, &new)? };
            edits.splices.extend((text != written).then(|| Splice { span: specifier.span.clone(), text }));
        }
    }
    // After `import a.b`, the code spells the module out.
    let whole: Vec<_> = edits
        .items()
        .into_iter()
        .filter(|(.., item)| item.form == ImportForm::Whole && item.imported.split('.').next() == Some(&item.local))
        .collect();
    let from = module_stem(origin);
    let (mut added, mut rewritten) = (BTreeSet::new(), vec![]);
    for span in dotted_names(&file.names, &file.text) {
        let written = &file.text[span.clone()];
        let is_imported = whole.iter().any(|(.., item)| written.split('.').next() == Some(&item.local));
        let names_it = is_imported
            && from.ends_with(written.replace('.', "/"))
            && analyzer.declarations_at(id, span.start).first().is_some_and(|&def| analyzer.role(def) == Role::Alias);
        if let Some(old) = names_it
            .then(|| resolve(&analyzer.vfs, file.path.real(), written))
            .flatten()
            .filter(|old| module_stem(old) == from)
        {
            let text = respell(written, &old, &moves.moved(&old))?;
            // Another import may have loaded the module under its old name, and nothing loads it under the new.
            if !whole.iter().any(|(.., item)| item.imported.starts_with(written)) && added.insert(text.clone()) {
                edits.add(Some(whole[0].0), Import::whole(&text));
            }
            rewritten.push(span.start);
            edits.splices.push(Splice { text, span });
        }
    }
    // `import a.b` also bound `a`, which the code may still use.
    for (statement, index, item) in &whole {
        let (top, old) = (&item.local, edits.target(analyzer, *statement, *index).filter(|old| has_moved(old)));
        let is_lost = old.is_some_and(|old| {
            respell(&item.imported, &old, &moves.moved(&old)).is_ok_and(|new| new.split('.').next() != Some(top))
        });
        let mut uses = dotted_names(&file.names, &file.text).filter(|span| file.text[span.clone()] == **top);
        if is_lost && uses.any(|span| !rewritten.contains(&span.start)) && added.insert(top.clone()) {
            edits.add(Some(*statement), Import::whole(top));
        }
    }
    Ok(edits.finish())
}
