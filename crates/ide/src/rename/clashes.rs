//! Whether a new name for a symbol is already taken where the old one is used.

use std::path::Path;

use base::text::Span;
use index::search::scan::FileFilter;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::defs;
use semantics::language::Features;
use semantics::value::{Def, FileId, Meaning, Sought, Value, defs_of};
use syntax::names::model::{ANY, Expr, ExprId, FILE_SCOPE, Role, ScopeKind, Space, Traits};
use syntax::names::rules::Sharing;

pub struct Clash {
    /// As `path:line`.
    pub place: String,
    /// It completes a sentence that starts with the new name.
    pub why: &'static str,
}

fn clash(analyzer: &Analyzer, def: Def, why: &'static str) -> Clash {
    Clash { place: analyzer.place_of(def), why }
}

/// A declaration of the new name beside one of the symbol's, or in a type that it is related to.
pub fn clash_of_declarations(analyzer: &Analyzer, entity: &Entity, new_name: &str) -> Option<Clash> {
    let beside = entity.declarations.iter().find_map(|&def| taken_beside(analyzer, def, new_name));
    beside
        .map(|def| clash(analyzer, def, "is already defined there"))
        .or_else(|| clash_in_barrels(analyzer, entity, new_name))
}

fn taken_beside(analyzer: &Analyzer, def: Def, new_name: &str) -> Option<Def> {
    let (own, sought) = (analyzer.declaration(def), Sought { word: new_name, ..analyzer.as_sought(def) });
    let is_rival = |it: &Def| {
        let other = analyzer.declaration(*it);
        let is_apart = analyzer.rules(def.file).separates_statics && other.is(Traits::STATIC) != own.is(Traits::STATIC);
        other.space.intersects(own.space) && !other.is(Traits::SHADOWS) && !own.is(Traits::SHADOWS) && !is_apart
    };
    if let Some(rival) = defs(def.file, analyzer.names(def.file).named_in(own.scope, new_name)).find(is_rival) {
        return Some(rival);
    }
    if let Some(owner) = analyzer.owner_of(def) {
        let receiver = if own.is(Traits::STATIC) { Value::Type(owner) } else { analyzer.own_instance(owner) };
        let below = || {
            let all = analyzer.named_in_files(&analyzer.declaring(new_name, analyzer.family(def.file)), new_name);
            all.into_iter()
                .filter(is_rival)
                .find(|&it| analyzer.owner_of(it).is_some_and(|it| analyzer.inherits(it, owner)))
        };
        return defs_of(&analyzer.members(&receiver, sought)).next().or_else(below);
    }
    let shared = analyzer.namespace_of(def).and_then(|_| analyzer.shared_name(own.scope, sought));
    // Two scripts or programs of one repository may each have the name.
    let is_one_program = !analyzer.has_feature(def.file, Features::SEPARATE_PROGRAMS);
    defs_of(&shared.filter(|_| is_one_program)?).next()
}

/// A module that passes on both the symbol and something of the new name, with `export *`.
fn clash_in_barrels(analyzer: &Analyzer, entity: &Entity, new_name: &str) -> Option<Clash> {
    let is_top_level = entity.declarations.iter().any(|&def| analyzer.scope_of(def).kind == ScopeKind::File);
    (is_top_level
        && !analyzer.files_containing(new_name).is_empty()
        && analyzer.names(entity.file).exports != FILE_SCOPE)
        .then_some(())?;
    let (language, family) = (analyzer.language(entity.file), analyzer.family(entity.file));
    let filter = FileFilter { languages: Some(|language| language.is_code()), needles: &[], ascii_suffices: true };
    let barrels = analyzer.search.quiet(&analyzer.deadline).scan(filter, |is_barrel: &mut bool, own, text| {
        *is_barrel |= own.is_some_and(|own| own.family == family)
            && language.may_pass_on(Path::new(""), &String::from_utf8_lossy(text));
    });
    let files = analyzer.load_all(&barrels.iter().map(|hit| hit.path.real()).collect::<Vec<_>>());
    files.into_iter().filter(|&file| analyzer.names(file).is_read()).find_map(|from| {
        let exported = |word| {
            analyzer.in_module(from, analyzer.names(from).exports, Sought { word, space: ANY, arity: None, from })
        };
        let is_taken = is_own(entity, &exported(&entity.name)) && defs_of(&exported(new_name)).next().is_some();
        is_taken.then(|| Clash {
            place: analyzer.file(from).place(0),
            why: "is already exported from there, beside the old name",
        })
    })
}

/// A bare name that would come to mean something else, once the uses at `renamed` have the new name.
pub fn clash_of_uses(
    analyzer: &Analyzer,
    entity: &Entity,
    file: FileId,
    renamed: &[Span],
    new_name: &str,
) -> Option<Clash> {
    let names = analyzer.names(file);
    let look_up = |expression: ExprId, word: &str| match (&names[expression], analyzer.sought(file, expression)) {
        (Expr::Name { scope, offset, .. }, Some(sought)) => {
            let is_hidable =
                sought.space == Space::CALLABLE && analyzer.has_feature(file, Features::LOCALS_HIDE_METHODS);
            let space = if is_hidable { sought.space | Space::DATA } else { sought.space };
            Some(analyzer.look_up(*scope, *offset, Sought { word, space, ..sought }))
        }
        _ => None,
    };
    for found in renamed.iter().filter_map(|span| names.use_at(span.start)) {
        if let Expr::Declared(id) = names[found.value]
            && names[id].role == Role::Alias
            && let Some(rival) = taken_beside(analyzer, Def { file, id }, new_name)
        {
            return Some(clash(analyzer, rival, "is already defined there, where the old name is imported"));
        }
        let Some(((old_scope, old), (new_scope, new))) =
            look_up(found.value, &entity.name).zip(look_up(found.value, new_name))
        else {
            continue;
        };
        // Scopes are numbered from the outside in. In one scope, Rust's later `let` hides the earlier.
        let start = |meaning: &Meaning| defs_of(meaning).next().map(|def| analyzer.declaration(def).start);
        let is_hidden = |def: &Def| {
            new_scope > old_scope || new_scope == old_scope && def.file == file && start(&new) > start(&old)
        };
        if let Some(rival) = defs_of(&new).next().filter(|def| is_own(entity, &old) && is_hidden(def)) {
            return Some(clash(analyzer, rival, "is already defined there, in a scope where the old name is used"));
        }
    }
    let text = &analyzer.file(file).text;
    names.uses.iter().filter(|found| text.get(found.span()) == Some(new_name)).find_map(|found| {
        let ((old_scope, old), (new_scope, new)) =
            look_up(found.value, &entity.name).zip(look_up(found.value, new_name))?;
        let start = |meaning: &Meaning| defs_of(meaning).next().map(|def| analyzer.declaration(def).start);
        let is_nearer = old_scope > new_scope || old_scope == new_scope && start(&old) > start(&new);
        let why = "is used there for something else, which the renamed definition would hide";
        (is_nearer && is_own(entity, &old))
            .then(|| Clash { place: analyzer.file(file).place(found.start as usize), why })
    })
}

/// The files that see the symbol with no import, and use the new name.
pub fn neighbours_using(analyzer: &Analyzer, entity: &Entity, new_name: &str) -> Vec<FileId> {
    if analyzer.rules(entity.file).sharing != Sharing::Folder {
        return vec![];
    }
    let folder = analyzer.file(entity.file).path.real().parent();
    let containing = analyzer.files_containing(new_name);
    analyzer.load_all(
        &containing.iter().map(|hit| hit.path.real()).filter(|path| path.parent() == folder).collect::<Vec<_>>(),
    )
}

fn is_own(entity: &Entity, meaning: &Meaning) -> bool {
    defs_of(meaning).any(|def| entity.declarations.contains(&def))
}
