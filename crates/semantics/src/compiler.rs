//! What a language server adds: it places the uses that written types do not, and knows more members that share a symbol's name.

use lsp::locations::{DEFINITION, IMPLEMENTATION, REFERENCES};
use lsp::pool::Need;
use lsp::positions::Positions;
use lsp::server::Site;
use syntax::names::model::{Expr, ExprId, Role, Traits};
use syntax::names::rules::Conformance;

use super::analyzer::Analyzer;
use super::entity::Entity;
use super::value::{Def, FileId};
use super::verdict::Verdict;

const MAX_ASKED_DECLARATIONS: usize = 12;

/// Where a server says that a name is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// At a use of that word in the workspace.
    At(FileId, ExprId),
    Library,
    /// In the workspace, but not at that word, or in typings that may be built from the symbol's source.
    Unclear,
}

impl Analyzer<'_> {
    fn locate(&self, method: &'static str, id: FileId, offsets: &[usize], need: Need) -> Option<Vec<Vec<Site>>> {
        let file = self.file(id);
        self.servers
            .ask(file, need, |server, deadline| server.locate(method, file.path.real(), &file.text, offsets, deadline))
    }

    /// The server's word is checked against the text that is at the site.
    fn placement(&self, site: &Site, word: &str, is_member: bool) -> Placement {
        if self.is_foreign(&site.path) && !(self.follows_libraries && self.load(&site.path).is_some()) {
            return Placement::Library;
        }
        let Some(id) = self.load(&site.path) else { return Placement::Unclear };
        let file = self.file(id);
        let offset = Positions::new(&file.text).offset(site.position);
        // On the first line of a closed file, a server may count the byte order mark.
        let slack = if site.position.line == 0 { 3 } else { 1 };
        let near = file.names.uses_in(&(offset.saturating_sub(slack)..offset + 2));
        match near.iter().find(|found| &file.text[found.span()] == word) {
            Some(found) => Placement::At(id, found.shorthand.filter(|_| is_member).map_or(found.value, |it| it.key)),
            None => Placement::Unclear,
        }
    }

    /// The definitions of the word at each offset. With no server, there are none.
    pub fn placements(&self, id: FileId, word: &str, offsets: &[usize], need: Need) -> Vec<Vec<Placement>> {
        let answers = self.locate(DEFINITION, id, offsets, need).unwrap_or_else(|| vec![vec![]; offsets.len()]);
        let place = |(sites, &offset): (Vec<Site>, &usize)| {
            let found = self.names(id).use_at(offset);
            let is_member = found
                .is_some_and(|it| it.shorthand.is_some() || !matches!(self.names(id)[it.value], Expr::Name { .. }));
            // A declaration is its own definition, which tells nothing.
            let is_itself = |placed: &Placement| {
                found.is_some_and(|it| {
                    [it.value, it.shorthand.map_or(it.value, |it| it.key)]
                        .map(|own| Placement::At(id, own))
                        .contains(placed)
                })
            };
            sites.iter().map(|site| self.placement(site, word, is_member)).filter(|placed| !is_itself(placed)).collect()
        };
        answers.into_iter().zip(offsets).map(place).collect()
    }

    /// `None` if the definitions do not agree, or are not clear.
    pub fn verdict_by_placement(&self, entity: &Entity, placements: &[Placement]) -> Option<Verdict> {
        let is_typings = |file: FileId| self.file(file).path.shown().contains(".d.") && file != entity.file;
        let verdict = |placed: &Placement| match *placed {
            Placement::At(file, expression) => match self.verdict(entity, file, expression) {
                Verdict::Other if is_typings(file) => Verdict::Unknown,
                verdict => verdict,
            },
            Placement::Library => Verdict::Other,
            Placement::Unclear => Verdict::Unknown,
        };
        let mut all = placements.iter().map(verdict);
        let first = all.next().filter(|first| *first != Verdict::Unknown)?;
        all.all(|other| other == first).then_some(first)
    }

    pub fn placed_def(&self, placed: &Placement) -> Option<Def> {
        let Placement::At(file, expression) = *placed else { return None };
        if let Expr::Declared(id) = self.names(file)[expression] { Some(Def { file, id }) } else { None }
    }

    /// For a listing of uses. A member of a type that merely fits is another symbol, though a rename might need it.
    pub fn without_lookalikes(&self, entity: Entity) -> Entity {
        let is_literal =
            |def: &Def| self.owner_of(*def).is_some_and(|owner| self.declaration(owner).is(Traits::LITERAL));
        let is_open = |def: &Def| is_literal(def) || self.rules(def.file).conformance != Conformance::Structure;
        let entity = if self.doubtful(&entity).iter().any(is_open) { self.widen_by_server(entity) } else { entity };
        let doubtful = self.doubtful(&entity).iter().copied().filter(is_open).collect();
        entity.with_doubts(doubtful)
    }

    /// Adds the members that the server relates to the symbol: overrides through a mixin, or a literal's keys.
    pub fn widen_by_server(&self, entity: Entity) -> Entity {
        let is_open = || self.namesakes(&entity).iter().any(|&def| self.is_member(def));
        if !entity.declarations.iter().any(|&def| self.is_member(def)) || !is_open() {
            return entity;
        }
        let need = if self.doubtful(&entity).is_empty() { Need::Light } else { Need::Any };
        // The server relates a literal's key to its type's member, so literals need not be asked about.
        let is_of_named_type =
            |&&def: &&Def| self.owner_of(def).is_some_and(|owner| !self.declaration(owner).is(Traits::LITERAL));
        let others = entity.declarations.iter().filter(is_of_named_type).take(MAX_ASKED_DECLARATIONS);
        let places = others
            .map(|&def| (def.file, self.declaration(def).start as usize))
            .chain([(entity.file, entity.span.start)]);
        let questions = places.flat_map(|place| [(REFERENCES, place), (IMPLEMENTATION, place)]);
        let sites: Vec<_> = questions
            .filter_map(|(method, (file, offset))| self.locate(method, file, &[offset], need))
            .flatten()
            .flatten()
            .collect();
        let related = sites.iter().filter_map(|site| self.placed_def(&self.placement(site, &entity.name, true)));
        let related: Vec<_> = related.filter(|&def| self.is_member(def) && self.role(def) != Role::Alias).collect();
        self.joined(&entity, &related)
    }
}
