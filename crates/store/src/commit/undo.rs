//! Undo is one more change, with a record's steps turned around. So it is all or nothing, and can be undone.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use base::error::{Error, Result, fail};

use super::delta;
use super::history::History;
use super::path_state::{PathState, is_behind_link};
use super::plan::Plan;
use super::record::Record;
use super::restore::{self, holds_more_than};
use super::rewind::{Earlier, OthersChanges, Rewind};
use super::step::{Moves, Step};
use super::verify::first_mismatch;
use crate::fs::paths::Resolver;

/// The records of `ids`, each `None` if the history does not have it.
pub fn load(history: &History, ids: &[&str], resolver: &Resolver) -> Result<Vec<Option<Record>>> {
    let files = history.find(&resolver.workspace().display().to_string(), ids);
    let read = |id: &str, file: &PathBuf| {
        let record =
            Record::read(file, false).map_err(|error| Error::io("read", format!("the record of {id}"), &error))?;
        if !record.steps.iter().flat_map(Step::paths).all(|path| resolver.allows(path)) {
            fail!(OutsideRoots, "Access denied: {id} changed files outside the allowed folders.");
        }
        Ok(record)
    };
    ids.iter().map(|id| files.get(id).map(|file| read(id, file)).transpose()).collect()
}

/// The paths that keep an undo from being whole, each with why.
pub type Blocked = BTreeMap<PathBuf, String>;

/// Takes back `records`, which are newest first, as one change. If any path is blocked, it plans nothing, or with
/// `leave_rest` the other paths.
pub fn plan(records: &[Record], others: OthersChanges, leave_rest: bool, plan: &mut Plan) -> Result<Blocked> {
    records.iter().try_for_each(check_workspace)?;
    // Undoing a large copy removes more than the limit, and undo has no argument with which to insist.
    (plan.undoes, plan.force) = (records.iter().rev().map(|record| record.summary.clone()).collect(), true);
    if let ([only], OthersChanges::Refuse) = (records, others)
        && !only.steps.iter().flat_map(Step::paths).any(is_behind_link)
    {
        let reversed: Vec<Step> = only.steps.iter().rev().cloned().filter_map(Step::reversed).collect();
        let is_writable = |step: &Step| !leave_rest || !step.is_edit() || plan.check_restorable(step.path()).is_ok();
        if is_unchanged(only, &reversed, plan)? && reversed.iter().all(is_writable) {
            return reverse(only, reversed, plan).map(|()| Blocked::new());
        }
    }
    // A path that is left can block others, such as the one that it was moved from.
    let mut left = Blocked::new();
    loop {
        let Rewind { earlier, mut blocked, .. } = Rewind::through(records, others, &left, plan.deadline)?;
        blocked.extend(behind_links(&earlier));
        if leave_rest {
            let edited = records.iter().flat_map(|record| &record.steps).filter(|step| step.is_edit()).map(Step::path);
            let read_only = edited.filter(|path| !left.contains_key(*path) && plan.check_restorable(path).is_err());
            blocked.extend(read_only.map(|path| (path.to_owned(), "is read-only".to_owned())));
        }
        if blocked.is_empty() {
            plan.is_partial_undo = !left.is_empty();
            return restore::plan(earlier, plan).map(|()| left);
        }
        let count = left.len();
        left.extend(blocked);
        if !leave_rest || left.len() == count {
            return Ok(left);
        }
    }
}

/// One change is undone by its own steps, so a large folder goes back by one rename.
fn reverse(record: &Record, steps: Vec<Step>, plan: &mut Plan) -> Result<()> {
    let moves = Moves::of(&steps);
    let (mut gone, mut made) = (HashSet::<PathBuf>::new(), HashSet::<PathBuf>::new());
    for (index, mut step) in steps.into_iter().enumerate() {
        let origin = moves.origin(index, step.path());
        if step.is_edit() {
            plan.check_restorable(&origin)?;
        }
        load_contents(&mut step, &origin, plan).map_err(|error| Error::io("undo", &record.summary.id, &error))?;
        let (removes, makes) = match &step {
            Step::Set { sets_access: true, .. } => (None, None),
            Step::Set { path, before: PathState::Folder { .. }, .. } if holds_more_than(path, &gone) => continue,
            Step::Set { path, after: PathState::Missing, .. } => (Some(path), None),
            Step::Set { path, .. } if !step.is_edit() => (None, Some(path)),
            Step::Move { from, to, .. } => (Some(from), Some(to)),
            _ => (None, None),
        };
        gone.extend(removes.cloned());
        if let Some(folder) =
            makes.and_then(|path| path.parent()).filter(|folder| !folder.ancestors().any(|above| made.contains(above)))
        {
            plan.make_folder(folder)?;
        }
        made.extend(makes.cloned());
        plan.steps.push(step);
    }
    Ok(())
}

/// The paths that would come back behind a link, which has taken their folder's place and could lead anywhere.
fn behind_links(earlier: &BTreeMap<PathBuf, Earlier>) -> Blocked {
    let is_link = |path: &Path| {
        earlier.get(path).map_or_else(|| path.is_symlink(), |it| matches!(it.state, PathState::Link { .. }))
    };
    let wanted = earlier.iter().filter(|(_, it)| !matches!(it.state, PathState::Missing));
    let links = wanted.filter_map(|(path, _)| path.ancestors().skip(1).find(|above| is_link(above)));
    links.map(|link| (link.to_owned(), "has been replaced by a link".to_owned())).collect()
}

fn check_workspace(record: &Record) -> Result<()> {
    let id = &record.summary.id;
    let workspace = Path::new(&record.summary.workspace);
    if !workspace.exists() && record.steps.iter().flat_map(Step::paths).any(|path| path.starts_with(workspace)) {
        let gone = workspace.display();
        fail!(
            Conflict,
            "{id} was made in {gone}, which has been moved or removed, so nothing was undone. Move it back first."
        );
    }

    Ok(())
}

/// Whether the files are as the change left them.
fn is_unchanged(record: &Record, reversed: &[Step], plan: &Plan) -> Result<bool> {
    let id = &record.summary.id;
    let failed = |error| Error::io("undo", id, &error);
    if first_mismatch(reversed, plan.deadline).map_err(failed)?.is_none() {
        return Ok(true);
    }
    let has_grown = |step: &Step| matches!(step, Step::Append(tail) if !tail.is_absent().unwrap_or(false));
    if first_mismatch(&record.steps, plan.deadline).map_err(failed)?.is_none() && !record.steps.iter().any(has_grown) {
        fail!(Conflict, "{id} is already undone: its files are as they were before it.");
    }
    Ok(false)
}

/// A record holds only what was there before its change. What the undo replaces is read from `origin`.
fn load_contents(step: &mut Step, origin: &Path, plan: &Plan) -> std::io::Result<()> {
    let Step::Set { before, after, delta, .. } = step else { return Ok(()) };
    if !matches!(before, PathState::Missing)
        && let Ok(now) = PathState::at(origin, plan.deadline)
        && now.is_like(before)
    {
        *before = now;
    }
    match (delta.take(), after.content_mut(), before.content()) {
        (Some(delta), Some(wanted), Some(base)) => delta::restore(wanted, &delta, base, plan.deadline),
        _ => Ok(()),
    }
}
