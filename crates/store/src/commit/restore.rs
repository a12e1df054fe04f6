//! Plans one change that puts many paths back as they were. No path is written twice, so it rolls back as any other.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use base::error::{Error, Result};

use super::append::Tail;
use super::content::{Content, Storage};
use super::path_state::PathState;
use super::plan::{Plan, is_on_same_device};
use super::rewind::Earlier;
use super::step::Step;
use super::verify::is_respelling;
use crate::fs::spelling::real_path;

fn is_same_kind(one: &PathState, other: &PathState) -> bool {
    std::mem::discriminant(one) == std::mem::discriminant(other)
}

/// A folder that a change made stays if something else has been put in it since.
pub fn holds_more_than(folder: &Path, gone: &HashSet<PathBuf>) -> bool {
    std::fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| !gone.contains(&entry.path()))
}

/// On a disk that ignores case, `dir` cannot be made beside `DIR`. So its files are put back under `DIR`, and the
/// returned steps rename that last.
fn under_stored_spellings(earlier: &mut BTreeMap<PathBuf, Earlier>) -> Vec<Step> {
    let mut renames = vec![];
    loop {
        let mut folders = earlier.iter().filter(|(_, it)| matches!(it.state, PathState::Folder { .. }));
        let respelled = folders.find_map(|(to, _)| {
            let from = real_path(to, false).ok().filter(|from| from != to && from.is_dir())?;
            matches!(earlier.get(&from)?.state, PathState::Missing).then(|| (from, to.clone()))
        });
        let Some((from, to)) = respelled else { return renames };
        for (path, state) in earlier.extract_if(to.clone().., |path, _| path.starts_with(&to)).collect::<Vec<_>>() {
            earlier.insert(from.iter().chain(path.iter().skip(to.iter().count())).collect(), state);
        }
        renames.insert(0, Step::Move { from, to, digest: None });
    }
}

pub fn plan(mut earlier: BTreeMap<PathBuf, Earlier>, plan: &mut Plan) -> Result<()> {
    let renames = under_stored_spellings(&mut earlier);
    let (resolver, deadline) = (plan.resolver, plan.deadline);
    let failed = |path: &Path, error: io::Error| Error::io("restore", resolver.show(path), &error);
    let mut now = BTreeMap::new();
    for path in earlier.keys() {
        now.insert(path, PathState::at_spelling(path, deadline).map_err(|error| failed(path, error))?);
    }
    // A file goes back by a rename, and so keeps its identity, if its place is free and it stands in no folder's way.
    let is_free = |path: &Path| path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
    let can_move = |from: &PathBuf, to: &PathBuf| {
        !matches!(now[from], PathState::Folder { .. })
            && !matches!(earlier[from].state, PathState::Folder { .. })
            && (is_free(to) || is_respelling(from, to))
            && is_on_same_device(from, to)
    };
    let sources = earlier
        .iter()
        .filter_map(|(to, it)| Some((to, it.now_at.as_ref().filter(|from| *from != to && can_move(from, to))?)));
    let sources: BTreeMap<_, _> = sources.collect();
    let mut gone: HashSet<PathBuf> = sources.values().map(|from| (*from).clone()).collect();

    // In the order in which they can be made.
    let (mut removals, mut folders, mut writes, mut folder_removals, mut creations) =
        (vec![], vec![], vec![], vec![], vec![]);
    for (path, wanted) in earlier.iter().rev() {
        let from = sources.get(path).copied();
        let has_left = from.is_none() && gone.contains(path);
        let found = if has_left { PathState::Missing } else { now[from.unwrap_or(path)].clone() };
        let mut state = wanted.state.clone();
        if !found.is_like(&state) {
            keep_in_memory(&mut state, &earlier, plan).map_err(|error| failed(path, error))?;
        }
        // Another file has taken its place, and one of the two has other names.
        let must_link = wanted.now_at.is_none() && state.identity() != found.identity();
        if is_same_kind(&found, &state) && (found.is_like(&state) || found.content().is_some()) && !must_link {
            let current = from.unwrap_or(path);
            let digest = state.content().map(|content| content.digest.clone());
            if found.access().zip(state.access()).is_some_and(|(found, wanted)| !found.grants_as(wanted)) {
                writes.push(Step::set_with_access(current.clone(), found, state));
            } else if !found.is_like(&state) {
                plan.check_restorable(current)?;
                writes.push(edit(current, found, state, wanted.appended, plan).map_err(|error| failed(path, error))?);
            }
            writes.extend(from.map(|from| Step::Move { from: from.clone(), to: path.clone(), digest }));
            continue;
        }
        match found {
            PathState::Missing => {}
            PathState::Folder { .. } if matches!(state, PathState::Missing) && holds_more_than(path, &gone) => continue,
            PathState::Folder { .. } => folder_removals.push(Step::set(path.clone(), found, PathState::Missing)),
            _ => removals.push(Step::set(path.clone(), found, PathState::Missing)),
        }
        gone.insert(path.clone());
        match state {
            PathState::Missing => {}
            PathState::Folder { .. } => folders.push(Step::set(path.clone(), PathState::Missing, state)),
            _ => creations.push(Step::set(path.clone(), PathState::Missing, state)),
        }
    }
    // Another program may have removed a folder that no change touched.
    for (path, _) in earlier.iter().filter(|(_, it)| !matches!(it.state, PathState::Missing)) {
        if let Some(folder) = path.parent().filter(|folder| !earlier.contains_key(*folder)) {
            plan.make_folder(folder)?;
        }
    }
    folders.reverse();
    plan.steps.extend([removals, folders, writes, folder_removals, creations, renames].into_iter().flatten());
    Ok(())
}

/// Bytes that are only in a file which this same change rewrites or removes must be read first.
fn keep_in_memory(state: &mut PathState, earlier: &BTreeMap<PathBuf, Earlier>, plan: &Plan) -> io::Result<()> {
    if let Some(content) = state.content_mut()
        && matches!(&content.storage, Storage::Disk { path, .. } if earlier.contains_key(path))
    {
        *content = Content::of(&content.bytes(plan.deadline)?);
    }
    Ok(())
}

/// Appends are taken off in place, as they were made.
fn edit(path: &Path, found: PathState, wanted: PathState, appended: Option<u64>, plan: &Plan) -> io::Result<Step> {
    match (found.content(), appended) {
        (Some(content), Some(added)) if added <= content.length => {
            let bytes = content.bytes(plan.deadline)?;
            let (kept, text) = bytes.split_at(bytes.len() - added as usize);
            Ok(Step::Truncate(Tail::new(path, kept, text)))
        }
        _ => Ok(Step::set(path.to_owned(), found, wanted)),
    }
}
