//! Finds the temporary files of a change whose folder another program moved while they were in it.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::deadline::Deadline;

const SEARCH_TIME: Duration = Duration::from_secs(5);

/// Removes the files with the names of `lost`, looking first near where they were and then in all the workspace.
/// Returns whether it found them all.
pub fn remove(lost: &[PathBuf], workspace: &Path) -> bool {
    let mut names: HashSet<OsString> = lost.iter().filter_map(|path| path.file_name()).map(Into::into).collect();
    let nearest = lost.iter().filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()));
    let mut waiting: VecDeque<PathBuf> = nearest.chain([workspace]).map(Path::to_owned).collect();
    let (mut visited, deadline) = (HashSet::new(), Deadline::default().within(SEARCH_TIME));
    while !names.is_empty() && !deadline.is_over() {
        let Some(folder) = waiting.pop_front() else { break };
        if !visited.insert(folder.clone()) {
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push_back(entry.path());
            } else if names.contains(&entry.file_name()) && fs::remove_file(entry.path()).is_ok() {
                names.remove(&entry.file_name());
            }
        }
    }
    names.is_empty()
}
