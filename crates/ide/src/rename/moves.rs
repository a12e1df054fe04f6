//! The files and folders that are named after a symbol, and so move with its rename.

use std::collections::BTreeSet;
use std::path::PathBuf;

use base::error::{Result, fail};
use project::paths::extension;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use store::fs::paths::Resolved;
use store::fs::spelling::canonical;

use crate::languages::refactoring_of;

pub fn moves(analyzer: &Analyzer, entity: &Entity, new_name: &str) -> Result<Vec<(Resolved, Resolved)>> {
    let mut paths = BTreeSet::new();
    for &def in &entity.declarations {
        paths.extend(refactoring_of(analyzer.file(def.file).language).paths_named_after(analyzer, def)?);
    }
    let as_move = |from: PathBuf| {
        let to = from.with_file_name(new_name).with_extension(extension(&from));
        // Where case does not count, the new name of `Url.java` → `URL.java` seems to exist.
        let is_taken = canonical(&to).is_some_and(|found| found != from);
        let (from, to) = (analyzer.paths().found(from), analyzer.paths().found(to));
        if is_taken {
            fail!(AlreadyExists, "Nothing was renamed: {from} would have to become {to}, which exists.");
        }
        Ok((from, to))
    };
    paths.into_iter().map(as_move).collect()
}
