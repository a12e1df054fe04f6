//! Tries a rename on the language server before it is written. Where types are structural, only a compiler can tell
//! which members of other types must change too.

use std::collections::BTreeSet;
use std::time::Duration;

use base::error::Result;
use base::text::reply::listed;
use lsp::diagnostics::{Caused, Problem};
use lsp::pool::Need;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::value::Def;
use syntax::language::Language;
use syntax::names::rules::Conformance;
use syntax::references::mentions;

use super::left::Mention;
use super::plan::{Planned, RenameRequest};
use crate::check::compare::checked;
use crate::check::draft::Plan;
use crate::check::server::{TRIAL_TIME, trial};
use crate::languages::refactoring_of;

/// For a trial that only confirms what is already known.
const CONFIRMATION_TIME: Duration = Duration::from_secs(4);
/// Members that join may bring doubts of their own.
const MAX_ROUNDS: usize = 5;
const MAX_DROP_TRIALS: usize = 12;

struct Tried {
    entity: Entity,
    planned: Planned,
    /// The members that were taken in because the compiler needs them.
    joined: Vec<Def>,
    /// The errors that the plan causes.
    problems: Vec<Problem>,
}

/// `None` with no server. A decisive trial also covers the files that name the symbol's owners.
fn try_plan(analyzer: &Analyzer, entity: &Entity, planned: &Planned, is_decisive: bool) -> Result<Option<Caused>> {
    let owners =
        entity.declarations.iter().filter_map(|&def| analyzer.owner_of(def)).map(|owner| analyzer.name_of(owner));
    let words: BTreeSet<_> = owners.filter(|owner| is_decisive && !owner.is_empty()).chain([&*entity.name]).collect();
    let (need, time) = if is_decisive { (Need::Any, TRIAL_TIME) } else { (Need::Light, CONFIRMATION_TIME) };
    Ok(trial(analyzer, entity.file, &planned.draft.to_edit()?, &Vec::from_iter(words), need, time))
}

fn may_hide_from_compiler(analyzer: &Analyzer, def: Def) -> bool {
    refactoring_of(analyzer.file(def.file).language).may_hide_from_compiler(analyzer, def)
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

fn try_on_compiler(analyzer: &Analyzer, entity: Entity, request: &RenameRequest) -> Result<Tried> {
    let (plan, new_name) = (|entity: &Entity| request.plan(analyzer, entity), request.new_name);
    let base = analyzer.widen_by_server(entity).checked_throughout();
    let attempt = |joined: &[Def], is_decisive: bool| -> Result<(Tried, bool)> {
        let entity = analyzer.widen_by_server(analyzer.joined(&base, joined));
        let planned = plan(&entity)?;
        let caused = try_plan(analyzer, &entity, &planned, is_decisive)?;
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
    let until_clean = |mut joined: Vec<Def>| {
        for _ in 0..MAX_ROUNDS {
            let (tried, _) = attempt(&joined, true).ok().filter(|(_, is_checked)| *is_checked)?;
            if tried.problems.is_empty() {
                return Some(tried);
            }
            joined.extend(Some(suspects(analyzer, &tried)).filter(|more| !more.is_empty())?);
        }
        None
    };
    for _ in 0..MAX_ROUNDS {
        if !is_checked || !best.problems.is_empty() {
            break;
        }
        let is_any_hidden = best.entity.declarations.iter().any(|&def| may_hide_from_compiler(analyzer, def));
        let mut hidden = analyzer.doubtful(&best.entity).clone();
        hidden.retain(|&def| is_any_hidden || may_hide_from_compiler(analyzer, def));
        match reached_members(analyzer, &best, &hidden, new_name) {
            Some((wired, reached)) if reached.is_empty() => hidden.retain(|def| !wired.contains(def)),
            Some((_, reached)) if let Some(wider) = until_clean([&best.joined[..], &reached].concat()) => {
                best = wider;
                continue;
            }
            _ => {}
        }
        best.entity = best.entity.with_doubts(hidden);
        best.planned = plan(&best.entity)?;
        break;
    }
    Ok(best)
}

/// An optional member that is left behind compiles, and is then never given. So each of `hidden` gets a tripwire where
/// it can. Returns those, and the ones among them that the renamed member's values reach. `None` if that is not known.
fn reached_members(
    analyzer: &Analyzer,
    tried: &Tried,
    hidden: &BTreeSet<Def>,
    new_name: &str,
) -> Option<(Vec<Def>, Vec<Def>)> {
    let tripwire = |def: Def| refactoring_of(analyzer.file(def.file).language).tripwire(analyzer, def, new_name);
    let wired: Vec<_> = hidden.iter().copied().filter(|&def| tripwire(def).is_some()).collect();
    (1..=MAX_DROP_TRIALS).contains(&wired.len()).then_some(())?;
    let entity = analyzer.joined(&tried.entity, &wired);
    let errors_with = |defs: &[Def]| {
        let mut planned = Planned { draft: tried.planned.draft.clone(), ..Planned::default() };
        for &def in defs {
            planned.draft.edit(&analyzer.file(def.file).path, &analyzer.file(def.file).text, tripwire(def));
        }
        try_plan(analyzer, &entity, &planned, true)
            .ok()?
            .filter(|caused| caused.failure.is_none())
            .map(|caused| caused.problems.len())
    };
    let all = errors_with(&wired)?;
    let mut reached = if all == 0 { vec![] } else { wired.clone() };
    for def in wired.iter().filter(|_| all > 0 && wired.len() > 1) {
        let without: Vec<_> = reached.iter().copied().filter(|other| other != def).collect();
        if errors_with(&without)? >= all {
            reached = without;
        }
    }
    Some((wired, reached))
}

pub struct Renamed {
    pub plan: Plan,
    pub left: Vec<Mention>,
    pub places: usize,
}

pub fn rename(analyzer: &Analyzer, entity: Entity, request: &RenameRequest) -> Result<Renamed> {
    if request.continues_earlier_rename {
        // The earlier call was told to leave the rest, and this one changes only the lines that it names.
        let Planned { draft, left, places } = request.plan(analyzer, &entity)?;
        return Ok(Renamed { plan: Plan { edit: draft.to_edit()?, ..Plan::default() }, left, places });
    }
    let Tried { planned, joined, problems, .. } = try_on_compiler(analyzer, entity, request)?;
    let mut plan = checked(analyzer, &planned.draft, [])?.trusting(request.also);
    plan.add_problems(analyzer, problems);
    if !joined.is_empty() {
        let places = listed(joined.iter().map(|&def| analyzer.place_of(def)), 6);
        plan.notes.push(format!("The compiler also needs the members at {places} to change."));
    }
    Ok(Renamed { plan, left: planned.left, places: planned.places })
}
