//! Rust.

use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::lines::indentation_before;
use project::rust::{child_file, place_of};
use project::vfs::Vfs;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::{Def, FileId, Sought, defs_of};
use syntax::names::model::{Expr, Role, ScopeKind};
use syntax::names::rules::{lists_word, with_initial};
use syntax::references::mentions;

use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::language::{LanguageRefactoring, SignatureSyntax};

mod modules;

pub struct Rust;

/// A name as serde's `rename_all` spells it.
fn in_case(name: &str, case: &str) -> String {
    let mut words = vec![String::new()];
    for letter in name.trim_start_matches("r#").chars() {
        if (letter == '_' || letter.is_uppercase()) && words.last().is_some_and(|word| !word.is_empty()) {
            words.push(String::new());
        }
        words.last_mut().into_iter().filter(|_| letter != '_').for_each(|word| word.extend(letter.to_lowercase()));
    }
    let pascal: String = words.iter().map(|word| with_initial(word, true)).collect();
    match case {
        "lowercase" => name.to_lowercase(),
        "UPPERCASE" => name.to_uppercase(),
        "PascalCase" => pascal,
        "camelCase" => with_initial(&pascal, false),
        "snake_case" => words.join("_"),
        "kebab-case" => words.join("-"),
        "SCREAMING_SNAKE_CASE" => words.join("_").to_uppercase(),
        "SCREAMING-KEBAB-CASE" => words.join("-").to_uppercase(),
        _ => name.trim_start_matches("r#").to_owned(),
    }
}

/// A result that borrows, and names no lifetime, takes that of `&self` or else of the only parameter that has one.
fn can_elide_lifetime(receiver: Option<&str>, types: &[&str], result: &str) -> bool {
    let elided = |written: &str| {
        written.match_indices('&').filter(|(at, _)| !written[at + 1..].starts_with('\'')).count()
            + written.matches("'_").count()
    };
    let lifetimes = |written: &&str| elided(written) + written.matches('\'').count() - written.matches("'_").count();
    // The references in a function's type have lifetimes of their own.
    let own = types.iter().filter(|written| !written.contains("Fn") && !written.contains("fn("));
    elided(result) == 0
        || result.contains("Fn")
        || receiver.is_some_and(|it| it.contains('&'))
        || own.map(lifetimes).sum::<usize>() == 1
}

/// The methods of std's traits that take `self` by value, and so are found before a type's own that takes `&self`.
/// Each trait is known by the method that it requires.
const BY_VALUE_METHODS: [(&str, &str); 3] = [
    ("next", "count last step_by chain zip map for_each filter filter_map enumerate peekable skip_while take_while skip take scan
        flat_map flatten fuse inspect collect partition fold reduce max min rev unzip copied cloned cycle sum product cmp eq ne lt le gt ge"),
    ("cmp", "max min clamp"),
    ("read", "bytes chain take"),
];

fn loses_to_trait(analyzer: &Analyzer, method: Def, new: &str) -> bool {
    let Some(owner) = analyzer.owner_of(method).filter(|_| analyzer.role(method) == Role::Function) else {
        return false;
    };
    let implements = |word| {
        let found = analyzer.members(&analyzer.own_instance(owner), Sought { word, ..analyzer.as_sought(method) });
        defs_of(&found).any(|def| analyzer.may_override_library(def))
    };
    matches!(new, "into" | "try_into")
        || BY_VALUE_METHODS.iter().any(|(name, methods)| lists_word(methods, new) && implements(name))
}

impl LanguageRefactoring for Rust {
    fn identifier_of<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix("r#").unwrap_or(name)
    }

    fn paths_named_after(&self, analyzer: &Analyzer, def: Def) -> Result<Vec<PathBuf>> {
        let (file, declaration, name) = (analyzer.file(def.file), analyzer.declaration(def), analyzer.name_of(def));
        let specifier = match declaration.values.first().map(|&value| &file.names[value]) {
            Some(Expr::Module(word)) if declaration.role == Role::Module => &file.names[*word],
            _ => return Ok(vec![]),
        };
        // A module with a `#[path]` keeps its file.
        let module = child_file(&analyzer.vfs, file.path.real(), specifier.trim_start_matches("./"))
            .filter(|_| !specifier.ends_with(".rs"));
        let both = module
            .as_deref()
            .and_then(place_of)
            .into_iter()
            .flat_map(|(_, folder)| [folder.join(format!("{name}.rs")), folder.join(name)]);
        Ok(both.filter(|path| path.exists()).collect())
    }

    /// A field or a variant of a type that derives serde's traits keeps its stored name by `#[serde(rename)]`.
    fn finish_rename(&self, analyzer: &Analyzer, def: Def, new: &str, draft: &mut Draft) {
        let (file, name) = (analyzer.file(def.file), analyzer.name_of(def));
        if loses_to_trait(analyzer, def, new) {
            draft.doubt(Concern::ChangedMeaning, file, analyzer.declaration(def).start as usize);
        }
        let is_stored =
            analyzer.scope_of(def).kind == ScopeKind::Type && matches!(analyzer.role(def), Role::Field | Role::Type);
        let (Some(symbol), Some(owner)) =
            (file.symbol_named_at(&analyzer.declaration(def).span()), analyzer.owner_of(def).filter(|_| is_stored))
        else {
            return;
        };
        let attributes = |def: Def| {
            file.decorators_of(&analyzer.declaration(def).span()).map(|span| &file.text[span]).collect::<Vec<_>>()
        };
        let around =
            [Some(owner), analyzer.owner_of(owner)].into_iter().flatten().flat_map(attributes).collect::<Vec<_>>();
        let has = |attributes: &[&str], word: &str| {
            attributes.iter().any(|it| mentions(file.language, it, word).next().is_some())
        };
        // A command line's options are named after the fields too, and no attribute keeps all that depends on them.
        if ["Parser", "Args", "Subcommand", "ValueEnum", "FromRow", "Queryable"].iter().any(|word| has(&around, word)) {
            return draft.doubt(Concern::StoredName, file, symbol.name_span.start);
        }
        let Some(derive) =
            around.iter().find(|it| it.contains("derive") && (has(&[it], "Serialize") || has(&[it], "Deserialize")))
        else {
            return;
        };
        if ["rename", "skip", "flatten"].iter().any(|word| has(&attributes(def), word)) || has(&around, "transparent") {
            return;
        }
        let case =
            attributes(owner).into_iter().find_map(|it| it.split_once("rename_all")?.1.split('"').nth(1)).unwrap_or("");
        let setting = format!("serde(rename = \"{}\")", in_case(name, case));
        let condition = derive
            .strip_prefix("#[cfg_attr(")
            .and_then(|rest| rest.split_once("derive"))
            .map(|(condition, _)| condition);
        let attribute =
            condition.map_or_else(|| format!("#[{setting}]"), |condition| format!("#[cfg_attr({condition}{setting})]"));
        let gap = indentation_before(&file.text, symbol.declaration.start)
            .map_or(" ".to_owned(), |indent| format!("\n{indent}"));
        draft.insert(file, symbol.declaration.start, &format!("{attribute}{gap}"));
        draft.notes.push(format!("An attribute keeps the stored name of {name}."));
    }

    fn moves_with(&self, analyzer: &Analyzer, from: &Path, to: &Path) -> Vec<(PathBuf, PathBuf)> {
        modules::rest_of_module(analyzer, from, to)
    }

    fn mend_modules(&self, analyzer: &Analyzer, moved: &[FileId], moves: &Vfs, draft: &mut Draft) -> Result<()> {
        modules::mend(analyzer, moved, moves, draft)
    }

    fn is_relative_to_file(&self, file: &File, offset: usize) -> bool {
        ["include_str!(\"", "include_bytes!(\"", "include!(\"", "path = \""]
            .iter()
            .any(|lead| file.text[..offset].ends_with(lead))
    }

    fn signatures(&self) -> Option<SignatureSyntax> {
        Some(SignatureSyntax {
            moves_values: true,
            through_type: "::",
            attribute_start: Some("#["),
            allows_types: can_elide_lifetime,
            ..SignatureSyntax::new("fn f(", "\n) {}")
        })
    }
}
