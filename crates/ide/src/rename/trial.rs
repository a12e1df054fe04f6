//! Tries a rename on the language server before it is written. Where types are structural, only a compiler can tell
//! which members of other types must change too.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use super::plan::Planned;
use base::error::Result;
use lsp::diagnostics::{Caused, Problem, Revision};
use lsp::pool::Need;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::value::Def;
use store::commit::workspace_edit::Rewrite;
use syntax::language::Language;
use syntax::names::model::Traits;
use syntax::names::rules::Conformance;
use syntax::references::mentions;

const TRIAL_TIME: Duration = Duration::from_secs(8);
/// For a trial that only confirms what is already known.
const CONFIRMATION_TIME: Duration = Duration::from_secs(2);
/// Members that join may bring doubts of their own.
const MAX_ROUNDS: usize = 5;
const MAX_DROP_TRIALS: usize = 12;

pub struct Tried {
    pub entity: Entity,
    pub planned: Planned,
    /// The members that were taken in because the compiler needs them.
    pub joined: Vec<Def>,
    /// The errors that the plan causes.
    pub problems: Vec<Problem>,
}

pub fn revision(rewrite: &Rewrite) -> Revision<'_> {
    Revision {
        path: rewrite.path.real(),
        before: rewrite.before.as_ref().map(|it| &*it.text),
        after: &rewrite.after.text,
    }
}

/// `None` with no server. A move cannot be tried, since a server only takes other texts for its files.
fn trial(analyzer: &Analyzer, entity: &Entity, planned: &Planned, is_decisive: bool) -> Option<Caused> {
    planned.edit.moves.is_empty().then_some(())?;
    analyzer.with_server(entity.file, if is_decisive { Need::Any } else { Need::Warm }, |server, deadline| {
        let revisions: Vec<_> =
            planned.edit.rewrites.iter().map(revision).filter(|it| server.row.serves(it.path)).collect();
        let owners =
            entity.declarations.iter().filter_map(|&def| analyzer.owner_of(def)).map(|owner| analyzer.name_of(owner));
        let words: BTreeSet<_> =
            owners.filter(|owner| is_decisive && !owner.is_empty()).chain([&*entity.name]).collect();
        let holders: Vec<_> = words.into_iter().map(|word| analyzer.files.holding(word)).collect();
        let others = holders.iter().flat_map(|holders| holders.iter()).map(|hit| hit.path.real());
        let others: BTreeSet<&Path> = others
            .filter(|path| server.pulls() && server.row.serves(path) && revisions.iter().all(|it| it.path != *path))
            .collect();
        let until = deadline.within(if is_decisive { TRIAL_TIME } else { CONFIRMATION_TIME });
        let caused = server.caused(&revisions, &Vec::from_iter(others), &until);
        server.drop_overlays();
        Ok(caused)
    })
}

/// Whether a rename that left this member behind could compile, and yet be wrong.
fn may_hide_from_compiler(analyzer: &Analyzer, def: Def) -> bool {
    let owner = analyzer.owner_of(def);
    let is_made_optional = |name: &str| {
        let holders = analyzer.files.all_holding(name, analyzer.family(def.file));
        holders.into_iter().any(|file| analyzer.file(file).text.contains(&format!("Partial<{name}")))
    };
    !matches!(analyzer.file(def.file).language, Language::TypeScript | Language::Tsx)
        || analyzer.declaration(def).is(Traits::OPTIONAL)
        || owner.map(|owner| analyzer.name_of(owner)).is_some_and(|name| !name.is_empty() && is_made_optional(name))
}

/// The members that may mend a plan's errors, one of each group: those whose types the errors name, or else the doubtful.
fn suspects(analyzer: &Analyzer, tried: &Tried) -> Vec<Def> {
    let is_named = |&def: &Def| {
        let owner = analyzer.owner_of(def).map_or("", |owner| analyzer.name_of(owner));
        let names_it = |problem: &Problem| mentions(Language::default(), &problem.message, owner).next().is_some();
        !owner.is_empty() && tried.problems.iter().any(names_it)
    };
    let is_structural = analyzer.rules(tried.entity.file).conformance == Conformance::Structure;
    let mut all: Vec<_> =
        analyzer.namesakes(&tried.entity).iter().copied().filter(|def| is_structural && is_named(def)).collect();
    if all.is_empty() && !tried.problems.is_empty() {
        all.extend(analyzer.doubtful(&tried.entity));
    }
    let mut group = analyzer.joined(&tried.entity, &[]);
    all.retain(|def| {
        let is_new = !group.declarations.contains(def);
        group = analyzer.joined(&group, &[*def]);
        is_new
    });
    all
}

pub fn try_on_compiler(
    analyzer: &Analyzer,
    entity: Entity,
    plan: impl Fn(&Entity) -> Result<Planned>,
) -> Result<Tried> {
    let base = analyzer.widen_by_server(entity).checked_throughout();
    let attempt = |joined: &[Def], is_decisive: bool| -> Result<(Tried, bool)> {
        let entity = analyzer.widen_by_server(analyzer.joined(&base, joined));
        let planned = plan(&entity)?;
        let caused = trial(analyzer, &entity, &planned, is_decisive);
        let is_checked = caused.as_ref().is_some_and(|caused| caused.failure.is_none());
        Ok((
            Tried { entity, planned, joined: joined.to_vec(), problems: caused.unwrap_or_default().problems },
            is_checked,
        ))
    };
    let has_doubts = !analyzer.doubtful(&base).is_empty();
    let (mut best, mut is_checked) = attempt(&[], has_doubts)?;
    if !has_doubts && best.problems.is_empty() {
        return Ok(best);
    }
    // A step may cause more errors than it mends, on the way to none.
    let mut latest: Option<Tried> = None;
    for _ in 0..MAX_ROUNDS {
        let current = latest.as_ref().unwrap_or(&best);
        let more = suspects(analyzer, current);
        let Some(Ok((wider, true))) = (!more.is_empty()).then(|| attempt(&[&current.joined[..], &more].concat(), true))
        else {
            break;
        };
        if wider.problems.len() < best.problems.len() {
            (best, is_checked, latest) = (wider, true, None);
        } else {
            latest = Some(wider);
        }
    }
    // No member is taken in that the compiler does not ask for.
    let taken = best.joined.clone();
    if taken.len() > MAX_DROP_TRIALS {
        return attempt(&[], true).map(|(tried, _)| tried);
    }
    for def in taken.iter().rev().filter(|_| taken.len() > 1) {
        let without: Vec<_> = best.joined.iter().copied().filter(|other| other != def).collect();
        if let Ok((narrower, true)) = attempt(&without, true)
            && narrower.problems.len() <= best.problems.len()
        {
            best = narrower;
        }
    }
    if is_checked && best.problems.is_empty() {
        let is_any_hidden = best.entity.declarations.iter().any(|&def| may_hide_from_compiler(analyzer, def));
        let doubtful = analyzer
            .doubtful(&best.entity)
            .iter()
            .copied()
            .filter(|&def| is_any_hidden || may_hide_from_compiler(analyzer, def))
            .collect();
        best.entity = best.entity.with_doubts(doubtful);
        best.planned = plan(&best.entity)?;
    }
    Ok(best)
}
