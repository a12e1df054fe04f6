//! The symbol that a refactoring's `name`, `file_path` and `at` pick, and the files that it covers.

use std::collections::BTreeSet;

use base::error::{Result, fail};
use base::text::reply::listed;
use ide::select::{Candidate, Choice, candidates, choose, entity_at, word_of};
use index::search::suggest;
use index::source::NoGrammar;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use store::fs::paths::Resolved;
use store::fs::scope::SearchScope;
use syntax::query::Query;

use crate::session::call::Call;
use crate::tools::change::{Change, refuse_everything};
use crate::tools::code::not_found;
use crate::tools::place::{line_in_file, project_around, refuse_installed};

pub struct Target<'a> {
    call: &'a Call,
    pub query: Query,
    file: Option<Resolved>,
    pub at: Option<(Resolved, usize)>,
    pub also: BTreeSet<(Resolved, usize)>,
    pub scope: SearchScope<'a>,
}

impl<'a> Target<'a> {
    /// It waits for the earlier changes to the files that it covers.
    pub fn new(
        call: &'a Call,
        change: &Change,
        name: &str,
        [file_path, at, root_dir]: [&Option<String>; 3],
        also: &Option<Vec<String>>,
    ) -> Result<Self> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let query = Query::new(name)?;
        if query.has_wildcard() {
            fail!(InvalidArgument, "A refactoring takes one whole name, with no wildcard.");
        }
        let file = given(file_path).map(|path| call.resolve(&path)).transpose()?;
        let at = given(at).map(|place| line_in_file(call, "at", &place)).transpose()?;
        let also: BTreeSet<_> =
            also.iter().flatten().map(|place| line_in_file(call, "also", place)).collect::<Result<_>>()?;
        let home = at.as_ref().map(|(file, _)| file).or(file.as_ref());
        let paths: Vec<_> = given(root_dir).or_else(|| project_around(call, home?.real())).into_iter().collect();
        let mut scope = call.search(&paths, None)?.scope;
        refuse_everything(&scope)?;
        for named in home.into_iter().chain(also.iter().map(|(file, _)| file)) {
            if !scope.tops().any(|top| named.real().starts_with(top.real())) {
                fail!(InvalidArgument, "{named} is not under {scope}. Give a root_dir that holds it.");
            }
        }
        change.wait_for(scope.tops())?;
        let named = home.into_iter().chain(also.iter().map(|(file, _)| file));
        scope.files.extend(
            named.filter(|file| file.real().is_file() && !scope.files.contains(file)).cloned().collect::<BTreeSet<_>>(),
        );
        Ok(Self { call, query, file, at, also, scope })
    }

    /// The symbol that `query` names, and its qualified name.
    pub fn choose(&self, analyzer: &Analyzer, query: &Query) -> Result<(Entity, String)> {
        analyzer.read_every_file_containing(word_of(query));
        analyzer.files_containing(word_of(query));
        let (entity, name) = match &self.at {
            Some((path, line)) => (entity_at(analyzer, path, *line, query)?, query.written.clone()),
            None => self.by_name(analyzer, query)?,
        };
        analyzer.read_every_file_containing(&entity.name);
        refuse_installed(self.call, &analyzer.file(entity.file).path)?;
        Ok((entity, name))
    }

    fn by_name(&self, analyzer: &Analyzer, query: &Query) -> Result<(Entity, String)> {
        let mut found = candidates(analyzer, query, |path| {
            self.file.as_ref().map_or_else(|| self.scope.covers(path), |file| file == path)
        });
        if found.iter().any(|it| it.is_top_level) {
            found.retain(|it| it.is_top_level);
        }
        let Some(Choice { entity, main, others }) = choose(analyzer, found) else {
            return Err(match &self.file {
                Some(file) => {
                    not_found(query, file, &suggest::among(query, [&self.call.source(file, NoGrammar::Refuse)?]))
                }
                None => not_found(query, &analyzer.search.scope, &suggest::in_scope(analyzer.search, query)),
            });
        };
        if !others.is_empty() {
            let means = match others.iter().all(|it| it.path == main.path) {
                true if others.iter().all(|it| it.qualified_name == main.qualified_name) => "at",
                true => "its qualified name or at",
                false => "file_path or at",
            };
            let place = |it: &Candidate| format!("{} at {}:{}", it.qualified_name, it.path, it.line);
            let (count, places) = (others.len() + 1, listed(std::iter::once(&main).chain(&others).map(place), 20));
            fail!(
                Ambiguous,
                "'{}' has {count} definitions, so nothing was changed. Pick one with {means}: {places}",
                query.written
            );
        }
        if entity.declarations.is_empty()
            && analyzer.rules(entity.file).reads_names()
            && !analyzer.names(entity.file).is_read()
        {
            fail!(Unsupported, "{} has syntax errors, so its scopes cannot be followed. Fix them first.", main.path);
        }
        Ok((entity, main.qualified_name))
    }
}
