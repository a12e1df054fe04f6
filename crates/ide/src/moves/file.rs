//! The edits that keep imports right when a file or folder moves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cycles::{Edge, closing_edge, imported_by, packages_between};
use super::python_file;
pub use super::specifiers::Relocation;
use super::specifiers::{self, joined, place_dependence, relative};
use crate::rename::left::of_unknown;
use crate::rename::new_name::checked_name;
use crate::rename::plan::Rename;
use base::error::{Result, fail};
use base::text::reply::listed;
use base::text::words::{Needle, is_word_byte};
use edit::Splice;
use index::search::scan::FileFilter;
use semantics::analyzer::Analyzer;
use semantics::importers::import_word;
use semantics::modules::go::GoModule;
use semantics::modules::rust::place_of;
use semantics::value::{Def, FileId};
use store::commit::workspace_edit::{Rewrite, WorkspaceEdit};
use store::fs::paths::with_slashes;
use syntax::language::Language;
use syntax::spec::Family;

/// The families whose imports name files or folders.
const FAMILIES: [Family; 4] = [Family::JavaScript, Family::Python, Family::Go, Family::C];

/// The files outside `path` whose imports lead into it.
pub fn importers(analyzer: &Analyzer, path: &Path) -> Vec<FileId> {
    let family = Language::for_path(path).map(|language| language.family).filter(|family| FAMILIES.contains(family));
    let families = match family {
        _ if path.is_dir() => &FAMILIES[..],
        // The rest of its package stays, and so imports of that still work.
        Some(Family::Go) => return vec![],
        Some(_) => family.as_slice(),
        None if Language::for_path(path) == Some(Language::Rust) => {
            return module_item(analyzer, path).map(|item| item.file).into_iter().collect();
        }
        None => &[Family::JavaScript],
    };
    let mut files = analyzer.possible_importers(path, families);
    files.retain(|&file| !analyzer.file(file).path.real().starts_with(path) && analyzer.imports(file, path));
    files
}

/// The `mod` item that declares a Rust file or folder.
fn module_item(analyzer: &Analyzer, path: &Path) -> Option<Def> {
    let files =
        if path.is_dir() { vec![path.join("mod.rs"), path.with_extension("rs")] } else { vec![path.to_owned()] };
    analyzer.rust_parent(
        files
            .iter()
            .filter(|file| Language::for_path(file) == Some(Language::Rust))
            .find_map(|file| analyzer.files.load(file))?,
    )
}

/// The rewrites, and for a Rust module the moves too. `remarks` gets what is left to do.
pub fn with_imports(analyzer: &Analyzer, relocation: &Relocation, remarks: &mut Vec<String>) -> Result<WorkspaceEdit> {
    let Relocation { from, to } = *relocation;
    if let Some(item) = module_item(analyzer, from) {
        return rust_module(analyzer, item, relocation, remarks);
    }
    let language = Language::for_path(from).filter(|_| from.is_file());
    if language == Some(Language::Go) && from.parent() != to.parent() {
        fail!(
            Unsupported,
            "Nothing was moved: in another folder a Go file is part of another package, so its names would have to be imported. Move the whole package, or leave out update_imports."
        );
    }
    if let Some(language) =
        language.filter(|it| it.is_code() && !FAMILIES.contains(&it.family) && it.family != Family::Stylesheet)
    {
        remarks.push(format!("Imports in {} are not rewritten.", language.name));
    }
    let moved = if from.is_dir() { analyzer.files.search.files_under(from) } else { vec![from.to_owned()] };
    let mut files: BTreeSet<_> = analyzer.possible_importers(from, &FAMILIES).into_iter().collect();
    files.extend(analyzer.files.load_all(&moved.iter().map(PathBuf::as_path).collect::<Vec<_>>()));
    let (mut rewrites, mut unread, mut stuck) = (vec![], vec![], vec![]);
    let mut edges = vec![];
    for id in files {
        let file = analyzer.file(id);
        let splices = match file.language.family {
            family if !FAMILIES.contains(&family) => continue,
            _ if !file.names.is_read() => {
                unread.push(&file.path);
                continue;
            }
            Family::Python => python_file::rewritten(analyzer, id, relocation)?,
            _ => by_paths(analyzer, id, relocation, &mut stuck),
        };
        let new_path = relocation.apply(file.path.real());
        if file.language == Language::Go && !splices.is_empty() && !may_import(&new_path, to) {
            fail!(
                Unsupported,
                "Nothing was moved: {} could not import a package under that internal folder.",
                file.path
            );
        }
        if file.language == Language::Python {
            edges.extend(new_package_edges(analyzer, file.path.real(), relocation));
        }
        if let Some(word) = place_dependence(&file.text).filter(|_| {
            new_path.iter().count() != file.path.real().iter().count()
                || from.is_file() && new_path.parent() != file.path.real().parent()
        }) {
            remarks.push(format!("{} uses {word}, whose paths were not rewritten.", file.path));
        }
        if !splices.is_empty() {
            rewrites.push(Rewrite::of_reading(&file.path, &file.text, splices)?);
        }
    }
    analyzer.files.search.require_complete()?;
    if let Some((importer, package)) = closing_edge(analyzer, &edges, &[]) {
        let show = |path| analyzer.files.search.scope.resolver.show(path);
        remarks.push(format!(
            "{} will now load {}, whose own imports lead back to it. That may fail.",
            show(importer),
            show(package)
        ));
    }
    rewrites.sort_by(|one, other| one.path.cmp(&other.path));
    if !unread.is_empty() {
        remarks.push(format!("Not updated, because of syntax errors: {}", listed(unread, 8)));
    }
    if !stuck.is_empty() {
        remarks.push(format!(
            "Not updated, because a config or a package.json ties the import to the old path: {}",
            listed(stuck, 8)
        ));
    }
    remarks.extend(other_mentions(analyzer, from, &rewrites));
    Ok(rewrites.into())
}

/// The specifiers of JavaScript, Go and C, which are paths.
fn by_paths(analyzer: &Analyzer, id: FileId, relocation: &Relocation, stuck: &mut Vec<String>) -> Vec<Splice> {
    let file = analyzer.file(id);
    let (old_importer, importer) = (file.path.real(), relocation.apply(file.path.real()));
    let (Some(old_folder), Some(folder)) = (old_importer.parent(), importer.parent()) else { return vec![] };
    let mut splices = vec![];
    for specifier in &file.names.specifiers {
        let written = &file.text[specifier.span.clone()];
        let old = analyzer.target_of(id, specifier);
        let is_relative = written.starts_with('.')
            || file.language.family == Family::C && old.as_ref() == Some(&joined(old_folder, written));
        // The path as it is spelled: it may lead to a folder, or to a file that is yet to be built.
        let spelled = joined(old_folder, written);
        let by_spelling =
            || Some(relative(folder, &relocation.apply(&spelled)) + if written.ends_with('/') { "/" } else { "" });
        let new = old.as_ref().map(|old| relocation.apply(old));
        let text = match (file.language.family, old.as_deref().zip(new.as_deref())) {
            (_, Some((old, new))) if old == new && (!is_relative || folder == old_folder) => continue,
            (_, Some((old, new))) if is_relative && relative(old_folder, old) == relative(folder, new) => continue,
            (Family::Go, Some((_, new))) => go_import(new),
            (Family::C, Some((old, new))) => {
                let base = if is_relative {
                    Some(folder)
                } else {
                    old.ancestors().nth(written.split('/').count()).filter(|base| new.starts_with(base))
                };
                Some(relative(base.unwrap_or(folder), new).trim_start_matches("./").to_owned())
            }
            (_, Some((old, new))) => {
                specifiers::javascript(written, old, &importer, new).or_else(|| by_spelling().filter(|_| is_relative))
            }
            (_, None) if is_relative && (folder != old_folder || relocation.apply(&spelled) != spelled) => {
                by_spelling()
            }
            (_, None) => continue,
        };
        match text {
            Some(text) => splices.extend((text != written).then(|| Splice { span: specifier.span.clone(), text })),
            None => stuck.push(file.place(specifier.span.start)),
        }
    }
    splices
}

/// Go lets only the code beside an `internal` folder import what is under it.
fn may_import(importer: &Path, package: &Path) -> bool {
    let inside_module = package.ancestors().take_while(|folder| !folder.join("go.mod").exists());
    inside_module
        .filter(|folder| folder.ends_with("internal"))
        .all(|internal| internal.parent().is_some_and(|top| importer.starts_with(top)))
}

/// The Python packages that a module's imports will load on their way, and did not before.
fn new_package_edges(analyzer: &Analyzer, importer: &Path, relocation: &Relocation) -> Vec<Edge> {
    let of_module = |module: PathBuf| {
        let before = packages_between(importer, &module);
        packages_between(&relocation.apply(importer), &relocation.apply(&module))
            .into_iter()
            .filter(move |package| !before.contains(package))
    };
    imported_by(analyzer, importer)
        .into_iter()
        .flat_map(of_module)
        .map(|package| (importer.to_owned(), package))
        .collect()
}

fn go_import(package: &Path) -> Option<String> {
    let (top, module) =
        package.ancestors().find_map(|folder| Some((folder, GoModule::read(&folder.join("go.mod"))?)))?;
    Some(format!("{}/{}", module.path, with_slashes(package.strip_prefix(top).ok()?)).trim_end_matches('/').to_owned())
}

/// A Rust module's file is named after it, so the move is its rename.
fn rust_module(
    analyzer: &Analyzer,
    item: Def,
    relocation: &Relocation,
    remarks: &mut Vec<String>,
) -> Result<WorkspaceEdit> {
    let is_same_kind = relocation.from.extension() == relocation.to.extension();
    let (old_place, new_place) = (place_of(relocation.from), place_of(relocation.to));
    if old_place == new_place && relocation.from.is_file() {
        return Ok(WorkspaceEdit::default());
    }
    let Some((name, _)) =
        new_place.filter(|(_, folder)| is_same_kind && old_place.is_some_and(|(_, old)| old == *folder))
    else {
        fail!(
            Unsupported,
            "Nothing was moved: a Rust module can be renamed where it is, but not put under another parent. Leave out update_imports, and mend the paths with diagnostics."
        );
    };
    let entity = &analyzer.entity(item);
    let new_name = &checked_name(Language::Rust, &entity.name, name)?;
    let planned = Rename {
        analyzer,
        entity,
        new_name,
        also: &BTreeSet::new(),
        continues_earlier_rename: false,
        admits: &|_| true,
    }
    .plan()?;
    if !planned.edit.moves.iter().any(|it| relocation.to.starts_with(it.to.real())) {
        fail!(
            Unsupported,
            "Nothing was moved: the module's file is set by #[path], or would change between name.rs and name/mod.rs."
        );
    }
    if let Some(warning) = of_unknown(&planned.left, &entity.name) {
        remarks.push(format!("Incomplete: {}", warning.text));
        remarks.extend(warning.rows);
    }
    Ok(planned.edit)
}

/// Configs, scripts, prose and strings that spell the old path.
fn other_mentions(analyzer: &Analyzer, from: &Path, rewrites: &[Rewrite]) -> Option<String> {
    let (search, word) = (analyzer.files.search.quiet(&analyzer.files.deadline), import_word(from));
    let outer =
        from.ancestors().filter_map(|it| it.file_name()?.to_str()).skip_while(|name| !name.starts_with(word)).nth(1)?;
    let spellings = [
        format!("{outer}/{word}"),
        format!("{outer}.{word}"),
        from.file_name()?
            .to_str()
            .filter(|name| name.contains('.') && name.starts_with(word))
            .unwrap_or("\0")
            .to_owned(),
    ];
    let has_one = |text: &[u8]| {
        let is_whole = |spelling: &String| {
            memchr::memmem::find_iter(text, spelling).any(|at| {
                !text.get(at + spelling.len()).copied().is_some_and(is_word_byte)
                    && !text[..at].last().copied().is_some_and(is_word_byte)
            })
        };
        spellings.iter().any(is_whole)
    };
    let filter = FileFilter { languages: None, needles: &[&Needle::for_name(word)], ascii_suffices: word.is_ascii() };
    let mut hits = search.scan(filter, |holds: &mut bool, _, text| *holds |= has_one(text));
    hits.retain(|hit| {
        rewrites.iter().find(|it| it.path == hit.path).is_none_or(|it| has_one(it.after.text.as_bytes()))
    });
    (!hits.is_empty()).then(|| {
        format!(
            "These may still name the old path, in a config, a string or prose: {}",
            listed(hits.iter().map(|hit| &hit.path), 6)
        )
    })
}
