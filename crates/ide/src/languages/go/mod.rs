//! Go.

use std::path::{Path, PathBuf};

use base::error::{Result, fail};
use base::text::Span;
use project::go::GoModule;
use project::paths::{file_name, folder_of};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::hierarchy::type_def;
use semantics::value::{Def, FileId, Value};
use store::fs::paths::with_slashes;
use syntax::names::model::{Role, Traits};
use syntax::names::rules::lists_word;

use crate::check::doubt::{Concern, Doubt};
use crate::check::draft::Draft;
use crate::language::{LanguageRefactoring, SignatureSyntax, TemplateAccess};

mod stored_names;

pub struct Go;

fn package(file: &File) -> (&Path, Option<&str>) {
    (folder_of(file.path.real()), file.names.package.map(|word| &file.names[word]))
}

/// Only the code beside an `internal` folder can import what is under it.
fn may_import(moves: &Vfs, importer: &Path, package: &Path) -> bool {
    let inside_module = package.ancestors().take_while(|folder| !moves.is_file(&folder.join("go.mod")));
    inside_module
        .filter(|folder| folder.ends_with("internal"))
        .all(|internal| importer.starts_with(folder_of(internal)))
}

/// `go vet` holds `ExampleDoor_Open` to the names of what it shows.
fn rename_examples(analyzer: &Analyzer, def: Def, new: &str, draft: &mut Draft) {
    let (old, owner) = (analyzer.name_of(def), analyzer.owner_of(def).map(|owner| analyzer.name_of(owner)));
    let lead = owner.map_or("Example".to_owned(), |owner| format!("Example{owner}_"));
    let entries = analyzer.vfs.entries(folder_of(analyzer.file(def.file).path.real()));
    let has_one = |path: &&PathBuf| {
        file_name(path).ends_with("_test.go")
            && analyzer.vfs.read(path).is_some_and(|text| text.contains(&format!("{lead}{old}")))
    };
    for file in entries.iter().filter(has_one).filter_map(|path| analyzer.load(path)).map(|id| analyzer.file(id)) {
        for symbol in file.outline.symbols.iter().filter(|it| it.parent.is_none()) {
            let span = symbol.name_span.start + lead.len()..symbol.name_span.start + lead.len() + old.len();
            let rest = symbol.name.strip_prefix(&lead).and_then(|rest| rest.strip_prefix(old));
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_')) && !draft.touches(&file.path, &span) {
                draft.replace(file, span, new);
            }
        }
    }
}

/// One struct converts to another only while their fields have the same names.
fn doubt_conversions(analyzer: &Analyzer, owner: Def, draft: &mut Draft) {
    let is_it = |other: Def| other == owner || analyzer.inherits(other, owner);
    for id in analyzer.load_containing(analyzer.name_of(owner), analyzer.family(owner.file)) {
        for call in &analyzer.names(id).constructs.calls {
            let ([Value::Type(to)], [argument]) = (&analyzer.values(id, call.callee)[..], &call.arguments[..]) else {
                continue;
            };
            let has_fields = |def: Def| analyzer.inside(def, Role::Field).next().is_some();
            let from = analyzer.values(id, argument.value).iter().find_map(type_def);
            if from.is_some_and(|from| is_it(from) != is_it(*to) && has_fields(from) && has_fields(*to)) {
                draft.doubt(Concern::ChangedMeaning, analyzer.file(id), call.name_end);
            }
        }
    }
}

impl LanguageRefactoring for Go {
    fn misfit(&self, home: &File, file: &File, _: &Span, new: &str) -> Option<&'static str> {
        (!new.starts_with(char::is_uppercase) && package(home) != package(file))
            .then_some("would not be exported, and another package uses it there")
    }

    fn finish_rename(&self, analyzer: &Analyzer, def: Def, new: &str, draft: &mut Draft) {
        if let Some(owner) = analyzer.owner_of(def).filter(|_| analyzer.role(def) == Role::Field) {
            doubt_conversions(analyzer, owner, draft);
        }
        if !analyzer.is_local(def) && !analyzer.declaration(def).is(Traits::FOLDER_PRIVATE) {
            stored_names::keep(analyzer, def, new, draft);
            rename_examples(analyzer, def, new, draft);
        }
    }

    fn template_access(&self) -> TemplateAccess {
        TemplateAccess::AfterDot
    }

    fn foreign_users(&self) -> &'static str {
        "s templ"
    }

    fn mend_imports(&self, analyzer: &Analyzer, id: FileId, moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let file = analyzer.file(id);
        for specifier in &file.names.specifiers {
            let Some(old) = analyzer.target_of(id, specifier) else { continue };
            let (importer, new) = (moves.moved(file.path.real()), moves.moved(&old));
            if !may_import(moves, &importer, &new) && may_import(&analyzer.vfs, file.path.real(), &old) {
                fail!(
                    Unsupported,
                    "Nothing was moved: {} could not import a package under that internal folder.",
                    file.path
                );
            }
            if let Some(module) = GoModule::around(moves, &new).filter(|_| new != old) {
                let inside = with_slashes(new.strip_prefix(&module.folder).unwrap_or(&new));
                draft.replace(file, specifier.span.clone(), format!("{}/{inside}", module.path).trim_end_matches('/'));
            }
        }
        Ok(())
    }

    fn mend_modules(&self, analyzer: &Analyzer, moved: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
        let (from, to) = &moves.moves[0];
        if from.is_file() && from.parent() != to.parent() {
            fail!(
                Unsupported,
                "Nothing was moved: in another folder a Go file is part of another package, so its names would have to be imported. Move the whole package, or pass update_imports: false."
            );
        }
        // The end of a file's name decides when it is built.
        let conditions = |path: &Path| {
            let words = file_name(path).trim_end_matches(".go").split('_').skip(1);
            words
                .filter(|word| {
                    lists_word(
                        "test linux darwin windows freebsd openbsd netbsd js wasm android ios amd64 arm64 arm 386",
                        word,
                    )
                })
                .collect::<String>()
        };
        // A package's `init` functions run in the order of their files' names.
        let has_init = |path: &Path| {
            analyzer.load(path).is_some_and(|id| analyzer.file(id).outline.symbols.iter().any(|it| it.name == "init"))
        };
        let is_passed = |other: &PathBuf| other != from && (other < from) != (other < to) && has_init(other);
        let reorders = from.is_file() && has_init(from) && analyzer.vfs.entries(folder_of(from)).iter().any(is_passed);
        if reorders || from.is_file() && conditions(from) != conditions(to) {
            draft.doubts.push(Doubt::of_file(Concern::ChangedMeaning, analyzer.file(moved[0]).path.to_string()));
        }
        Ok(())
    }

    fn signatures(&self) -> Option<SignatureSyntax> {
        Some(SignatureSyntax {
            groups_types: true,
            forbids_unused: true,
            spreads_results: true,
            ..SignatureSyntax::new("package a\nfunc f(", ") {}\n")
        })
    }
}
