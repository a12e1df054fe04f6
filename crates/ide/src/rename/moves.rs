//! The files and folders that are named after a symbol, and so move with its rename.

use std::path::PathBuf;

use base::error::{Result, fail};
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::modules::rust::{child_file, place_of};
use semantics::value::Def;
use store::commit::workspace_edit::{Move, MoveMethod};
use store::fs::spelling::canonical;
use syntax::language::Language;
use syntax::names::model::{Expr, Role};
use syntax::spec::Family;

fn named_after(analyzer: &Analyzer, def: Def, name: &str) -> Vec<PathBuf> {
    let (file, declaration) = (analyzer.file(def.file), analyzer.declaration(def));
    let path = file.path.real();
    match (file.language, declaration.role, declaration.values.first().map(|&value| &file.names[value])) {
        // Composer loads a class from the file of its name.
        (Language::Php, Role::Type, _) if !path.ancestors().any(|folder| folder.join("composer.json").exists()) => {
            vec![]
        }
        (Language::Java | Language::Php, Role::Type, _)
            if !analyzer.is_member(def) && path.file_stem().is_some_and(|stem| stem == name) =>
        {
            vec![path.to_owned()]
        }
        // A module with a `#[path]` keeps its file.
        (Language::Rust, Role::Module, Some(Expr::Module(specifier))) if !file.names[*specifier].ends_with(".rs") => {
            let module = child_file(path, file.names[*specifier].trim_start_matches("./"));
            let folder = module.as_deref().and_then(place_of).map(|(_, folder)| folder);
            let both = folder.into_iter().flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(name)]);
            both.filter(|path| path.exists()).collect()
        }
        _ => vec![],
    }
}

pub fn moves(analyzer: &Analyzer, entity: &Entity, new_name: &str) -> Result<Vec<Move>> {
    if entity
        .declarations
        .iter()
        .any(|&def| analyzer.role(def) == Role::Namespace && analyzer.family(def.file) == Family::Jvm)
    {
        fail!(
            Unsupported,
            "'{}' is part of a package's name, which its folders spell too. Use move_file and replace_in_files.",
            entity.name
        );
    }
    let resolver = analyzer.files.search.scope.resolver;
    let mut paths: Vec<_> =
        entity.declarations.iter().flat_map(|&def| named_after(analyzer, def, &entity.name)).collect();
    paths.sort();
    paths.dedup();
    let as_move = |from: PathBuf| {
        let to = from.with_file_name(new_name).with_extension(from.extension().unwrap_or_default());
        // Where case does not count, the new name of `Url.java` → `URL.java` seems to exist.
        let is_taken = canonical(&to).is_some_and(|found| found != from);
        let (from, to) = (resolver.found(from), resolver.found(to));
        if is_taken {
            fail!(AlreadyExists, "Nothing was renamed: {from} would have to become {to}, which exists.");
        }
        Ok(Move { from, to, method: MoveMethod::Rename })
    };
    paths.into_iter().map(as_move).collect()
}
