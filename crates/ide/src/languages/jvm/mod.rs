//! Java and Kotlin.

use std::path::PathBuf;

use base::error::{Result, fail};
use base::text::lines::indentation_before;
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId, Value};
use syntax::names::model::{Role, ScopeKind, Traits};

use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::language::{LanguageRefactoring, SignatureSyntax};
use std::path::Path;

mod packages;

pub struct Jvm {
    pub is_kotlin: bool,
}

/// The annotations that give a field its stored name, with the start of their library's package.
const STORED_NAMES: [(&str, &str); 3] = [
    ("com.fasterxml.jackson", "com.fasterxml.jackson.annotation.JsonProperty"),
    ("com.google.gson", "com.google.gson.annotations.SerializedName"),
    ("kotlinx.serialization", "kotlinx.serialization.SerialName"),
];

/// Java lets no local or lambda's parameter have the name of a local that is in scope, except inside a class.
fn hides_local(analyzer: &Analyzer, inner: Def, outer: Def) -> bool {
    let is_variable =
        |def: Def| matches!(analyzer.role(def), Role::Variable | Role::Parameter) && analyzer.is_local(def);
    let (names, own, other) = (analyzer.names(inner.file), analyzer.declaration(inner), analyzer.declaration(outer));
    let mut scopes = names.lineage(own.scope).take_while(|&scope| names[scope].kind != ScopeKind::Type);
    is_variable(inner) && is_variable(outer) && other.start < own.start && scopes.any(|scope| scope == other.scope)
}

impl LanguageRefactoring for Jvm {
    fn paths_named_after(&self, analyzer: &Analyzer, def: Def) -> Result<Vec<PathBuf>> {
        let (path, name) = (analyzer.file(def.file).path.real(), analyzer.name_of(def));
        if analyzer.role(def) == Role::Namespace {
            fail!(
                Unsupported,
                "'{name}' is part of a package's name, which its folders spell too. Rename the folder with move_file."
            );
        }
        let is_its_file = !self.is_kotlin
            && analyzer.role(def) == Role::Type
            && !analyzer.is_member(def)
            && path.file_stem().is_some_and(|stem| stem == name);
        Ok(Vec::from_iter(is_its_file.then(|| path.to_owned())))
    }

    fn finish_rename(&self, analyzer: &Analyzer, def: Def, new: &str, draft: &mut Draft) {
        let (file, declaration) = (analyzer.file(def.file), analyzer.declaration(def));
        for rival in file.names.named(new).iter().map(|&id| Def { id, ..def }).filter(|_| !self.is_kotlin) {
            if hides_local(analyzer, rival, def) || hides_local(analyzer, def, rival) {
                draft.doubt(Concern::ChangedMeaning, file, analyzer.declaration(rival).start as usize);
            }
        }
        let (Some(owner), Role::Field, false) =
            (analyzer.owner_of(def), declaration.role, declaration.is(Traits::STATIC))
        else {
            return;
        };
        let annotations = |def: Def| {
            file.decorators_of(&analyzer.declaration(def).span()).map(|span| &file.text[span]).collect::<String>()
        };
        let is_transient = file
            .symbol_named_at(&declaration.span())
            .is_some_and(|it| file.text[it.declaration.start..it.name_span.start].contains("transient "));
        let is_named = ["JsonProperty(\"", "SerializedName", "SerialName", "JsonIgnore", "name ="]
            .iter()
            .any(|word| annotations(def).contains(word));
        if is_transient || is_named {
            return;
        }
        let imports = |package: &str| file.outline.imports.iter().any(|span| file.text[span].contains(package));
        let is_serializable = analyzer
            .ancestry(&analyzer.own_instance(owner))
            .iter()
            .any(|it| matches!(it, Value::Library(name, _) if &**name == "Serializable"));
        match (STORED_NAMES.iter().find(|(package, _)| imports(package)), file.symbol_named_at(&declaration.span())) {
            (Some((_, annotation)), Some(symbol)) if symbol.declaration.start < symbol.name_span.start => {
                let written =
                    if imports(annotation) { annotation.rsplit('.').next().unwrap_or(annotation) } else { annotation };
                let gap = indentation_before(&file.text, symbol.declaration.start)
                    .map_or(" ".to_owned(), |indent| format!("\n{indent}"));
                draft.insert(
                    file,
                    symbol.declaration.start,
                    &format!("@{written}(\"{}\"){gap}", analyzer.name_of(def)),
                );
                draft.notes.push(format!("An annotation keeps the stored name of {}.", analyzer.name_of(def)));
            }
            (library, _)
                if library.is_some()
                    || is_serializable
                    || ["@Entity", "@Document", "@XmlRoot"].iter().any(|word| annotations(owner).contains(word)) =>
            {
                draft.doubt(Concern::StoredName, file, declaration.start as usize)
            }
            _ => {}
        }
    }

    fn foreign_users(&self) -> &'static str {
        "scala groovy gradle clj aj"
    }

    /// In Maven's layout, a package's tests are in the same package under another source root.
    fn moves_with(&self, _: &Analyzer, from: &Path, to: &Path) -> Vec<(PathBuf, PathBuf)> {
        let under_tests = |path: &Path| {
            let main = path.ancestors().find(|it| it.ends_with("src/main"))?;
            Some(main.with_file_name("test").join(path.strip_prefix(main).ok()?))
        };
        under_tests(from)
            .zip(under_tests(to))
            .filter(|(tests, _)| tests.is_dir() && !tests.ends_with("java") && !tests.ends_with("kotlin"))
            .into_iter()
            .collect()
    }

    fn mend_modules(&self, analyzer: &Analyzer, moved: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
        packages::mend(analyzer, moved, moves, draft)
    }

    fn signatures(&self) -> Option<SignatureSyntax> {
        (!self.is_kotlin).then_some(SignatureSyntax::new("class A { void f(", "\n) {} }"))
    }
}
