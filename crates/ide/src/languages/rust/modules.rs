//! Moves a Rust module: its `mod` item, and the paths that lead through it.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::lines::Lines;
use edit::lines::span_to_delete;
use project::paths::{extension, file_name};
use project::rust::{place_of, usual_parents};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::languages::rust::{crates, declaration_of};
use semantics::occurrences::{Occurrence, Verdict};
use semantics::value::{Def, FileId};
use syntax::language::Language;
use syntax::names::constructs::Mark;
use syntax::names::model::{FILE_SCOPE, Role};
use syntax::outline::Kind;

use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::moves::mover::refusal;
use crate::rename::new_name::checked_name;
use crate::rename::plan::RenameRequest;
use base::text::lines::indentation;
use std::collections::BTreeSet;

/// A `#[path]` can make a circle of modules.
const MAX_DEPTH: usize = 64;

/// The `mod` item that declares a file or folder, unless that has a `#[path]`.
fn item_of(analyzer: &Analyzer, path: &Path) -> Option<Def> {
    let files =
        if path.is_dir() { vec![path.join("mod.rs"), path.with_extension("rs")] } else { vec![path.to_owned()] };
    let item = declaration_of(
        analyzer,
        files.iter().filter(|file| extension(file) == "rs").find_map(|file| analyzer.load(file))?,
    )?;
    let file = analyzer.file(item.file);
    (!file.decorators_of(&analyzer.declaration(item).span()).any(|span| file.text[span].starts_with("#[path")))
        .then_some(item)
}

/// A module is a file and a folder of its name, and the two move together.
pub fn rest_of_module(analyzer: &Analyzer, from: &Path, to: &Path) -> Vec<(PathBuf, PathBuf)> {
    let Some(((old_name, old_place), (name, place))) =
        place_of(from).zip(place_of(to)).filter(|_| item_of(analyzer, from).is_some())
    else {
        return vec![];
    };
    let (old_folder, folder) = (old_place.join(old_name), place.join(name));
    let mut pairs = match from.is_dir() {
        _ if old_folder == folder => vec![],
        true => vec![(old_folder.with_extension("rs"), folder.with_extension("rs"))],
        false if from.ends_with("mod.rs") || to.ends_with("mod.rs") => analyzer
            .vfs
            .entries(&old_folder)
            .into_iter()
            .map(|entry| (entry.clone(), folder.join(file_name(&entry))))
            .collect(),
        false => vec![(old_folder, folder)],
    };
    pairs.retain(|(path, _)| path != from && path.exists());
    pairs
}

/// The file at the top of a module's crate, and the names of the modules from there down to it.
fn module_path<'a>(analyzer: &'a Analyzer, file: FileId) -> (FileId, Vec<&'a str>) {
    let items: Vec<_> = items_above(analyzer, file).collect();
    (items.last().map_or(file, |item| item.file), items.iter().rev().map(|&item| analyzer.name_of(item)).collect())
}

/// The `mod` items that lead down to a file, the innermost first.
fn items_above<'a>(analyzer: &'a Analyzer, file: FileId) -> impl Iterator<Item = Def> + 'a {
    std::iter::successors(declaration_of(analyzer, file), |item| declaration_of(analyzer, item.file)).take(MAX_DEPTH)
}

/// The `#[cfg]`s that decide whether a file is compiled.
fn conditions_above<'a>(analyzer: &'a Analyzer, file: FileId) -> BTreeSet<&'a str> {
    let attributes = items_above(analyzer, file).flat_map(|item| {
        let home = analyzer.file(item.file);
        home.decorators_of(&analyzer.declaration(item).span()).map(|span| &home.text[span]).collect::<Vec<_>>()
    });
    attributes.filter(|it| it.starts_with("#[cfg(")).collect()
}

/// Whether a private module on the way to `module` keeps a file of its crate out, or with none, another crate.
fn hides_from(analyzer: &Analyzer, module: FileId, user: Option<FileId>) -> bool {
    items_above(analyzer, module).any(|item| {
        let home = analyzer.file(item.file);
        let head = home
            .symbol_named_at(&analyzer.declaration(item).span())
            .map_or("", |it| &home.text[it.declaration.start..it.name_span.start]);
        let is_inside =
            |user: FileId| user == item.file || items_above(analyzer, user).any(|above| above.file == item.file);
        !head.starts_with("pub ") && user.is_none_or(|user| !head.starts_with("pub(crate)") && !is_inside(user))
    })
}

/// Where the path that ends with the name at `offset` starts, and whether a `use` group gives it a further start.
fn path_start(file: &File, offset: usize) -> (usize, bool) {
    let mut start = offset;
    while let Some(before) = file.text[..start].strip_suffix("::") {
        start = before.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_' || it == '$').len();
    }
    let in_statement = file.outline.imports.at(offset).map_or("", |statement| &file.text[statement.start..start]);
    (start, in_statement.matches("::{").count() > in_statement.matches('}').count())
}

pub fn mend(analyzer: &Analyzer, moved: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
    let (from, to) = &moves.moves[0];
    let (Some(item), Some((_, old_place)), Some((name, place))) =
        (item_of(analyzer, from), place_of(from), place_of(to))
    else {
        return Ok(());
    };
    if from.is_file() && extension(to) != "rs" {
        return Err(refusal(format!("{} is a module, and its file must end in .rs", analyzer.show(from))));
    }
    // A `#[path]` starts from its own file's folder.
    for file in moved
        .iter()
        .map(|&id| analyzer.file(id))
        .filter(|it| from.is_file() && it.path.real() == from && from.parent() != to.parent())
    {
        let paths = file.outline.decorators.iter().filter(|span| file.text[span.clone()].starts_with("#[path"));
        paths.for_each(|span| draft.doubt(Concern::OwnLocation, file, span.start));
    }
    let entity = &analyzer.entity(item);
    if name != entity.name {
        let new_name = &checked_name(Language::Rust, &entity.name, name)?;
        draft.absorb(RenameRequest::whole(new_name).plan(analyzer, entity)?.draft);
    }
    if old_place == place { Ok(()) } else { reparent(analyzer, entity, (name, place), moved, draft) }
}

fn reparent(
    analyzer: &Analyzer,
    entity: &Entity,
    (name, place): (&str, &Path),
    moved: &[FileId],
    draft: &mut Draft,
) -> Result<()> {
    let (old_parent, (root, old_path)) = (analyzer.file(entity.file), module_path(analyzer, entity.file));
    let candidates = usual_parents(place).into_iter().filter_map(|path| analyzer.load(&path));
    let Some(parent) = candidates.into_iter().find(|&id| module_path(analyzer, id).0 == root && !moved.contains(&id))
    else {
        return Err(refusal(format!(
            "{} is no module of that crate. Give it a mod.rs and a mod item first",
            analyzer.show(place)
        )));
    };
    let (new_parent, new_path) = (analyzer.file(parent), module_path(analyzer, parent).1);
    let Some(symbol) = old_parent.symbol_named_at(&entity.span).filter(|symbol| symbol.parent.is_none()) else {
        return Err(refusal("the mod item stands inside another item"));
    };
    if !new_parent.names.named_in(FILE_SCOPE, name).is_empty() {
        return Err(refusal(format!("{} already has the name {name}", new_parent.path)));
    }
    let joined_path = |start: &str, names: &[&str]| [&[start], names].concat().join("::");
    let crate_name =
        crates(analyzer).iter().find(|it| it.root == analyzer.file(root).path.real()).map_or("crate", |it| &it.name);
    let (attributes, head) = (
        &old_parent.text[symbol.full_start..symbol.declaration.start],
        &old_parent.text[symbol.declaration.start..symbol.name_span.start],
    );
    if conditions_above(analyzer, entity.file) != conditions_above(analyzer, parent) || attributes.contains("macro_use")
    {
        draft.doubt(Concern::ChangedMeaning, old_parent, entity.span.start);
    }
    // A macro is in scope only below its definition, in the text of the file that has the `mod` item.
    for (&id, file) in moved.iter().map(|id| (id, analyzer.file(*id))) {
        let is_local_macro = |start: usize| {
            analyzer
                .declarations_at(id, start)
                .first()
                .is_some_and(|&def| analyzer.role(def) == Role::Macro && def.file == entity.file)
        };
        let calls = file.names.uses.iter().filter(|it| file.text[it.end as usize..].starts_with('!'));
        calls
            .filter(|it| is_local_macro(it.start as usize))
            .take(1)
            .for_each(|it| draft.doubt(Concern::LostName, file, it.start as usize));
    }
    let mut needs_use = false;
    for id in analyzer.load_containing(&entity.name, old_parent.language.family) {
        let file = analyzer.file(id);
        for Occurrence { span, .. } in
            analyzer.occurrences(entity, id, &entity.name).into_iter().filter(|it| it.verdict() == Verdict::Own)
        {
            let (start, is_grouped) = path_start(file, span.start);
            let is_outside = module_path(analyzer, id).0 != root || file.outline.comments.contains(span.start);
            let top = if is_outside {
                crate_name
            } else if file.text[start..].starts_with('$') {
                "$crate"
            } else {
                "crate"
            };
            if hides_from(analyzer, parent, (!is_outside).then_some(id)) && (span != entity.span || id != entity.file) {
                draft.doubt(Concern::LostAccess, file, span.start);
            }
            let is_direct = analyzer
                .declarations_at(id, span.start)
                .first()
                .is_some_and(|&def| analyzer.role(def) == Role::Module || file.outline.imports.contains(span.start));
            match new_path.strip_prefix(&old_path[..]) {
                _ if !is_direct || id == entity.file && span == entity.span => {}
                Some(further) if is_grouped && start == span.start => {
                    draft.replace(file, start..start, further.join("::") + "::")
                }
                _ if is_grouped => draft.doubt(Concern::OldPath, file, span.start),
                // A bare name in the old parent, or one that a star takes from there, goes on working through a `use`.
                _ if start == span.start && !file.outline.imports.contains(start) => needs_use = true,
                _ => draft.replace(file, start..span.start, joined_path(top, &new_path) + "::"),
            }
        }
    }
    let (lines, new_lines) = (Lines::new(&old_parent.text), Lines::new(&new_parent.text));
    let (first, last) = lines.numbers_of(&symbol.full());
    let conditions: String = old_parent
        .decorators_of(&entity.span)
        .map(|span| &old_parent.text[span])
        .filter(|it| it.starts_with("#[cfg"))
        .map(|it| format!("{it}\n"))
        .collect();
    draft
        .edits
        .entry(old_parent.path.clone())
        .and_modify(|file| file.splices.retain(|splice| splice.span != entity.span));
    match needs_use {
        true => {
            let item = format!("{conditions}use {}::{name};", joined_path("crate", &new_path));
            draft.replace(old_parent, symbol.full(), item.replace('\n', lines.ending_near(first).unwrap_or("\n")))
        }
        // Whatever else is on its lines stays.
        false if old_parent.text[lines.start(first)..lines.end(last)].trim() != &old_parent.text[symbol.full()] => {
            let gap = indentation(&old_parent.text[symbol.declaration.end..]).len();
            draft.replace(old_parent, symbol.full_start..symbol.declaration.end + gap, "")
        }
        false => draft.replace(old_parent, span_to_delete(&lines, first, last), ""),
    }
    let visibility = if head.starts_with("pub ") {
        "pub "
    } else if new_path.is_empty() {
        ""
    } else {
        "pub(crate) "
    };
    let mut modules = new_parent
        .outline
        .symbols
        .iter()
        .filter(|it| it.parent.is_none() && it.kind == Kind::Module && it.body.is_none());
    let first_item = new_parent
        .outline
        .symbols
        .first()
        .map(|it| it.full_start)
        .into_iter()
        .chain(new_parent.outline.imports.iter().map(|it| it.start))
        .min();
    let item = format!("{attributes}{visibility}mod {name};");
    match (modules.next_back(), first_item) {
        (Some(last), _)
            if !new_parent.text[last.declaration.end..new_lines.end(new_lines.number_at(last.declaration.end))]
                .trim_start()
                .starts_with(char::is_alphabetic) =>
        {
            draft.insert(new_parent, new_lines.end(new_lines.number_at(last.declaration.end)), &format!("\n{item}"))
        }
        (_, Some(start)) => draft.insert(new_parent, start, &format!("{item}\n\n")),
        (_, None) => draft.insert(new_parent, new_parent.text.len(), &format!("{item}\n")),
    }
    // `super` in the module's own file meant its old parent.
    for file in moved
        .iter()
        .filter(|&&id| declaration_of(analyzer, id).is_some_and(|it| entity.declarations.contains(&it)))
        .map(|&id| analyzer.file(id))
    {
        for parent in file.names.constructs.marked(Mark::ParentModule) {
            let levels = 1
                + (file.text[parent.end..].len() - file.text[parent.end..].trim_start_matches("::super").len())
                    / "::super".len();
            let above = joined_path("crate", &old_path[..old_path.len().saturating_sub(levels - 1)]);
            draft.replace(file, parent.start..parent.end + (levels - 1) * "::super".len(), above);
        }
        let top_level = file.names.constructs.marked(Mark::VisibleToParent).filter(|it| {
            file.outline.around(it.start).all(|outer| outer.kind != Kind::Module || outer.declaration.start == it.start)
        });
        top_level.for_each(|visibility| draft.replace(file, visibility.clone(), "pub(crate)"));
    }
    draft.focus.words.insert(entity.name.clone());
    draft.focus.files.extend(moved.iter().map(|&id| analyzer.file(id).path.real().to_owned()));
    draft.focus.has_members = true;
    Ok(())
}
