//! The edits that keep a project working when a file or folder moves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::error::{Result, fail};
use base::text::Span;
use project::paths::{extension, folder_of, import_word};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::value::FileId;
use syntax::language::{Language, may_be_source};
use syntax::references::mentions;

use super::path_mentions::{follow_paths_from, follow_paths_to};
use crate::check::compare::checked;
use crate::check::doubt::{Concern, unread};
use crate::check::draft::{Draft, Plan};
use crate::importers::{imports, possible_importers};
use crate::languages::refactoring_of;
use crate::text_mentions::Mentions;

/// The files outside `path` whose imports lead into it.
pub fn importers(analyzer: &Analyzer, path: &Path) -> Vec<FileId> {
    let mut files = possible_importers(analyzer, path);
    files.retain(|&file| !analyzer.file(file).path.real().starts_with(path) && imports(analyzer, file, path));
    files
}

/// What moves: `from`, and the files that belong with it, such as its typings.
fn relocations(analyzer: &Analyzer, from: &Path, to: &Path, moved: &[FileId]) -> Result<Vfs> {
    let mut moves = vec![(from.to_owned(), to.to_owned())];
    let of_families: BTreeMap<_, _> = moved.iter().map(|&id| (analyzer.family(id), id)).collect();
    for &id in of_families.values() {
        let language = analyzer.language(id);
        if from.is_file() && extension(from) == extension(to) {
            moves.extend(
                language
                    .companions(from)
                    .into_iter()
                    .zip(language.companions(to))
                    .filter(|(companion, _)| companion.is_file()),
            );
        }
        moves.extend(refactoring_of(analyzer.file(id).language).moves_with(analyzer, from, to));
    }
    if let Some((companion, taken)) = moves[1..].iter().find(|(_, to)| to.exists()) {
        fail!(
            AlreadyExists,
            "Nothing was moved: {} would have to become {}, which exists.",
            analyzer.show(companion),
            analyzer.show(taken)
        );
    }
    Ok(Vfs { moves, texts: BTreeMap::new() })
}

/// The first of the plan's moves is the one that was asked for.
pub fn move_file(analyzer: &Analyzer, from: &Path, to: &Path) -> Result<Plan> {
    let under = |path: &Path| {
        if path.is_dir() { analyzer.files_where(|file| file.starts_with(path)) } else { vec![path.to_owned()] }
    };
    let load = |paths: &[PathBuf]| {
        let sources = paths.iter().filter(|path| Language::for_path(path).is_some_and(|it| it.is_code()));
        analyzer.load_all(&sources.map(PathBuf::as_path).collect::<Vec<_>>())
    };
    let mut candidates = BTreeSet::from_iter(possible_importers(analyzer, from));
    let moves = relocations(analyzer, from, to, &load(&under(from)))?;
    let paths: Vec<_> = moves.moves.iter().flat_map(|(from, _)| under(from)).collect();
    let (moved, mut draft) = (load(&paths), Draft::default());
    draft.moves = moves
        .moves
        .iter()
        .map(|(from, to)| (analyzer.paths().found(from.clone()), analyzer.paths().found(to.clone())))
        .collect();
    candidates.extend(&moved);
    // A partial of a style sheet is named without its `_`.
    let words = BTreeSet::from([import_word(from), import_word(from).trim_start_matches('_')]);
    for &id in moved.iter().filter(|&&id| analyzer.file(id).language.has_only_global_names()).take(1) {
        candidates.extend(words.iter().flat_map(|word| analyzer.load_containing(word, analyzer.family(id))));
    }
    // What the move replaces needs no mending.
    candidates.retain(|&id| {
        !analyzer.file(id).path.real().starts_with(to) || analyzer.file(id).path.real().starts_with(from)
    });
    for &id in &candidates {
        refactoring_of(analyzer.file(id).language).mend_imports(analyzer, id, &moves, &mut draft)?;
    }
    let mut by_family = BTreeMap::<_, Vec<_>>::new();
    moved.iter().for_each(|&id| by_family.entry(analyzer.family(id)).or_default().push(id));
    for files in by_family.values() {
        refactoring_of(analyzer.file(files[0]).language).mend_modules(analyzer, files, &moves, &mut draft)?;
    }
    for (from, _) in &moves.moves {
        follow_paths_to(analyzer, from, &moves, &mut draft)?;
    }
    let has_paths = |path: &&PathBuf| may_be_source(path) && folder_of(&moves.moved(path)) != folder_of(path);
    for file in paths
        .iter()
        .filter(has_paths)
        .filter_map(|path| Mentions::read(analyzer, &analyzer.paths().found(path.clone())))
    {
        follow_paths_from(analyzer, &file, &moves, &mut draft);
    }
    draft.edits.retain(|path, _| !path.real().starts_with(to) || path.real().starts_with(from));
    let unparsed = candidates
        .iter()
        .map(|&id| analyzer.file(id))
        .filter(|file| file.language.names.reads_names() && !file.names.is_read());
    for file in unparsed.filter(|file| !draft.edits.contains_key(&file.path)).collect::<Vec<_>>() {
        let is_named = |span: &Span| {
            file.outline.imports.contains(span.start) || moves.moved(file.path.real()) != file.path.real()
        };
        if let Some(span) = mentions(file.language, &file.text, import_word(from)).find(is_named) {
            draft.doubt(Concern::OldPath, file, span.start);
        }
    }
    draft.doubts.extend(unread(analyzer.skipped_for(import_word(from)), |it| by_family.contains_key(&it.family)));
    checked(analyzer, &draft, candidates.into_iter().filter(|&id| moved.contains(&id) || imports(analyzer, id, from)))
}
