use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use std::time::Duration;

use base::error::{Result, fail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::paths::with_slashes;
use store::fs::walk::rules::{Child, Folder};

use super::sizes::{Details, Sizes};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{OnlyAs, Same};
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

/// For adding up the folders' sizes.
const MEASURING_TIME: Duration = Duration::from_secs(30);

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About { aliases: ALIASES, habits: &[HABITS], ..About::new("list_directory", Effect::Read, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "List a folder as [DIR] and [FILE] rows. Ignored folders are shown but not entered.";

const ALIASES: &[Alias] = &[
    alias("ls"),
    alias("list_dir"),
    alias("list_files"),
    alias("directory_tree").implying("depth", "10"),
    alias("list_directory_with_sizes").implying("details", "true"),
];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["respect_git_ignore"], OnlyAs("true", "Name an ignored folder to search it.")),
    habit(&["max_depth"], Same(&["depth"])),
    habit(&["sort_by"], Same(&["sort"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Default: the workspace
    path: Option<String>,
    /// Levels to show (default 1)
    depth: Option<i64>,
    /// Rows to skip, to read on after a cut
    offset: Option<i64>,
    /// Sizes and dates
    details: Option<bool>,
    sort: Option<Sort>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    Name,
    Size,
    Time,
}

#[derive(Serialize, JsonSchema)]
struct DirectoryRow {
    /// Relative to the folder listed
    path: String,
    is_directory: bool,
    /// Why a folder was not entered, or where a link leads
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<Details>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    entries: Vec<DirectoryRow>,
    /// What was skipped or left out
    remarks: Vec<String>,
}

/// Last first, to be taken from the end. The largest or the newest is the first.
fn children(folder: &Path, sort: Sort, sizes: &mut Sizes) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    match sort {
        Sort::Name => {}
        Sort::Size => paths.sort_by_cached_key(|path| Reverse(sizes.of(path).size)),
        Sort::Time => {
            paths.sort_by_cached_key(|path| Reverse(path.symlink_metadata().and_then(|it| it.modified()).ok()))
        }
    }
    paths.reverse();
    Ok(paths)
}

/// Notes the folders in `folder` that a search would go on to. False if a search would skip `folder` itself.
fn enter(folder: &Folder, searched: &mut HashMap<PathBuf, Folder>) -> bool {
    let Some(children) = folder.read().unwrap_or(Some(vec![])) else { return false };
    for child in children {
        if let Child::Folder(inner) = child {
            searched.insert(inner.path.clone(), inner);
        }
    }
    true
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let root = call.resolve(input.path.as_deref().unwrap_or("."))?;
    let (depth, offset) = (at_least("depth", input.depth, 1, 1)?, at_least("offset", input.offset, 0, 0)?);
    if root.real().is_file() {
        fail!(InvalidArgument, "{root} is a file. Use read_file or get_file_info.");
    }
    let (sort, mut sizes) = (input.sort.unwrap_or_default(), Sizes::new(call.deadline.within(MEASURING_TIME)));
    let has_details = input.details == Some(true) || sort != Sort::Name;
    let mut waiting = children(root.real(), sort, &mut sizes).map_err(|error| root.error("list", &error))?;
    // The folders that a search would enter, as their parents are listed.
    let mut searched = HashMap::new();
    enter(&Folder::named(call.resolver(), root.real()), &mut searched);

    let (mut reply, mut entries, mut position) = (Reply::new(call), vec![], 0);
    while let Some(path) = waiting.pop() {
        let inside = path.strip_prefix(root.real()).unwrap_or(&path);
        let mut entry =
            DirectoryRow { path: with_slashes(inside), is_directory: path.is_dir(), note: None, details: None };
        if let Ok(target) = path.read_link() {
            entry.note = Some(format!("link to {}", target.display()));
        } else if entry.is_directory && inside.iter().count() < depth {
            call.deadline.check()?;
            let is_entered = searched.remove(&path).is_some_and(|folder| enter(&folder, &mut searched));
            match is_entered.then(|| children(&path, sort, &mut sizes)) {
                None => entry.note = Some("ignored".into()),
                Some(Err(_)) => entry.note = Some("unreadable".into()),
                Some(Ok(children)) => waiting.extend(children),
            }
        } else if entry.is_directory && !searched.contains_key(&path) {
            entry.note = Some("ignored".into());
        }
        position += 1;
        if position <= offset {
            continue;
        }
        entry.details = has_details.then(|| sizes.of(&path));
        let notes = entry.details.iter().map(ToString::to_string).chain(entry.note.clone());
        let note: String = notes.map(|note| format!(" ({note})")).collect();
        if !reply.try_row(&format!("[{}] {}{note}", if entry.is_directory { "DIR" } else { "FILE" }, entry.path)) {
            reply.read_on("Cut at the reply limit.", format!("offset={}, or ask for less depth.", position - 1));
            break;
        }
        entries.push(entry);
    }
    if entries.is_empty() && !reply.has_next_page() {
        reply.note(if position == 0 {
            format!("{root} is empty.")
        } else {
            format!("{root} has only {position} rows.")
        });
    }
    let remarks = reply.remarks();
    Ok(reply.with(Output { entries, remarks }))
}
