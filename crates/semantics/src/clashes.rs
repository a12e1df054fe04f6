//! Whether a new name for a symbol is already taken where the old one is used.

use super::analyzer::{Analyzer, defs};
use super::entity::Entity;
use super::value::{Def, FileId, Meaning, Sought, Value, defs_of};
use base::text::Span;
use index::search::scan::FileFilter;
use syntax::names::model::{ANY, Expr, ExprId, Role, ScopeKind, Space, Traits};
use syntax::names::rules::Sharing;
use syntax::spec::Family;

pub struct Clash {
    /// As `path:line`.
    pub place: String,
    /// It completes a sentence that starts with the new name.
    pub why: &'static str,
}

impl Analyzer<'_> {
    fn clash(&self, def: Def, why: &'static str) -> Clash {
        Clash { place: self.place_of(def), why }
    }

    /// A declaration of the new name beside one of the symbol's, or in a type that it is related to.
    pub fn clash_of_declarations(&self, entity: &Entity, new_name: &str) -> Option<Clash> {
        let beside = entity.declarations.iter().find_map(|&def| self.taken_beside(def, new_name));
        beside
            .map(|def| self.clash(def, "is already defined there"))
            .or_else(|| self.clash_in_barrels(entity, new_name))
    }

    fn taken_beside(&self, def: Def, new_name: &str) -> Option<Def> {
        let (own, sought) = (self.declaration(def), Sought { word: new_name, ..self.as_sought(def) });
        let is_rival = |it: &Def| {
            let other = self.declaration(*it);
            let is_apart = self.rules(def.file).separates_statics && other.is(Traits::STATIC) != own.is(Traits::STATIC);
            other.space.intersects(own.space) && !other.is(Traits::SHADOWS) && !own.is(Traits::SHADOWS) && !is_apart
        };
        if let Some(rival) = defs(def.file, self.names(def.file).named_in(own.scope, new_name)).find(is_rival) {
            return Some(rival);
        }
        if let Some(owner) = self.owner_of(def) {
            let receiver = if own.is(Traits::STATIC) { Value::Type(owner) } else { self.own_instance(owner) };
            let below = || {
                let all = self.named_in_files(&self.files.declaring(new_name, self.family(def.file)), new_name);
                all.into_iter()
                    .filter(is_rival)
                    .find(|&it| self.owner_of(it).is_some_and(|it| self.inherits(it, owner)))
            };
            return defs_of(&self.members(&receiver, sought)).next().or_else(below);
        }
        let shared = self.namespace_of(def).and_then(|_| self.shared_name(own.scope, sought));
        // Two scripts or programs of one repository may each have the name.
        let is_one_program = !matches!(self.family(def.file), Family::Shell | Family::JavaScript);
        defs_of(&shared.filter(|_| is_one_program)?).next()
    }

    /// A module that passes on both the symbol and something of the new name, with `export *`.
    fn clash_in_barrels(&self, entity: &Entity, new_name: &str) -> Option<Clash> {
        let is_top_level = entity.declarations.iter().any(|&def| self.scope_of(def).kind == ScopeKind::File);
        (self.family(entity.file) == Family::JavaScript && is_top_level && !self.files.holding(new_name).is_empty())
            .then_some(())?;
        let filter =
            FileFilter { languages: Some(|language| language.is_javascript()), needles: &[], ascii_suffices: true };
        let barrels = self.files.search.quiet(&self.files.deadline).scan(filter, |is_barrel: &mut bool, _, text| {
            *is_barrel |= memchr::memmem::find(text, b"export *").is_some();
        });
        let files = self.files.load_all(&barrels.iter().map(|hit| hit.path.real()).collect::<Vec<_>>());
        files.into_iter().filter(|&file| self.names(file).is_read()).find_map(|from| {
            let exported =
                |word| self.in_module(from, self.names(from).exports, Sought { word, space: ANY, arity: None, from });
            let is_taken = is_own(entity, &exported(&entity.name)) && defs_of(&exported(new_name)).next().is_some();
            is_taken.then(|| Clash {
                place: self.file(from).place(0),
                why: "is already exported from there, beside the old name",
            })
        })
    }

    /// A bare name that would come to mean something else, once the uses at `renamed` have the new name.
    pub fn clash_of_uses(&self, entity: &Entity, file: FileId, renamed: &[Span], new_name: &str) -> Option<Clash> {
        let names = self.names(file);
        let look_up = |expression: ExprId, word: &str| match (&names[expression], self.sought(file, expression)) {
            (Expr::Name { scope, offset, .. }, Some(sought)) => {
                {
                    // In Ruby, a local hides a method of its name.
                    let space = if self.family(file) == Family::Ruby && sought.space == Space::CALLABLE {
                        sought.space | Space::DATA
                    } else {
                        sought.space
                    };
                    Some(self.look_up(*scope, *offset, Sought { word, space, ..sought }))
                }
            }
            _ => None,
        };
        for found in renamed.iter().filter_map(|span| names.use_at(span.start)) {
            if let Expr::Declared(id) = names[found.value]
                && names[id].role == Role::Alias
                && let Some(rival) = self.taken_beside(Def { file, id }, new_name)
            {
                return Some(self.clash(rival, "is already defined there, where the old name is imported"));
            }
            let Some(((old_scope, old), (new_scope, new))) =
                look_up(found.value, &entity.name).zip(look_up(found.value, new_name))
            else {
                continue;
            };
            // Scopes are numbered from the outside in. In one scope, Rust's later `let` hides the earlier.
            let start = |meaning: &Meaning| defs_of(meaning).next().map(|def| self.declaration(def).start);
            let is_hidden = |def: &Def| {
                new_scope > old_scope || new_scope == old_scope && def.file == file && start(&new) > start(&old)
            };
            if let Some(rival) = defs_of(&new).next().filter(|def| is_own(entity, &old) && is_hidden(def)) {
                return Some(self.clash(rival, "is already defined there, in a scope where the old name is used"));
            }
        }
        let text = &self.file(file).text;
        names.uses.iter().filter(|found| text.get(found.span()) == Some(new_name)).find_map(|found| {
            let ((old_scope, old), (new_scope, new)) =
                look_up(found.value, &entity.name).zip(look_up(found.value, new_name))?;
            let start = |meaning: &Meaning| defs_of(meaning).next().map(|def| self.declaration(def).start);
            let is_nearer = old_scope > new_scope || old_scope == new_scope && start(&old) > start(&new);
            let why = "is used there for something else, which the renamed definition would hide";
            (is_nearer && is_own(entity, &old))
                .then(|| Clash { place: self.file(file).place(found.start as usize), why })
        })
    }

    /// The files that see the symbol with no import, and use the new name.
    pub fn neighbours_using(&self, entity: &Entity, new_name: &str) -> Vec<FileId> {
        if self.rules(entity.file).sharing != Sharing::Folder {
            return vec![];
        }
        let folder = self.file(entity.file).path.real().parent();
        let holders = self.files.holding(new_name);
        self.files.load_all(
            &holders.iter().map(|hit| hit.path.real()).filter(|path| path.parent() == folder).collect::<Vec<_>>(),
        )
    }
}

fn is_own(entity: &Entity, meaning: &Meaning) -> bool {
    defs_of(meaning).any(|def| entity.declarations.contains(&def))
}
