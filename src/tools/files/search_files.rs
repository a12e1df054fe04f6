use std::ffi::OsStr;
use std::fs::Metadata;
use std::path::PathBuf;
use std::time::Duration;

use base::error::{Result, fail};
use base::text::reply::{counted, listed, size};
use index::search::entries;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::glob::{Glob, is_glob};
use store::fs::paths::{Resolved, with_slashes};
use store::fs::walk::rules::Folder;
use store::fs::walk::skipped::{SkipReason, Skipped};
use store::fs::walk::{self, EntryKind};
use syntax::query::distance;
use unicode_normalization::UnicodeNormalization;

use super::filters::{Filters, duplicates};
use super::sizes::Sizes;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{OnlyAs, Same};
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

const NEAR_TIME: Duration = Duration::from_millis(300);

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        searches_folders: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("search_files", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Find files and folders by name, size or age, or duplicates, skipping ignored ones.";

const ALIASES: &[Alias] =
    &[alias("glob"), alias("file_search"), alias("glob_file_search"), alias("find_file"), alias("find_files")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["query", "name", "glob", "glob_pattern", "file_pattern"], Same(&["pattern"])),
    habit(&["exclude_patterns"], OnlyAs("[]", "Narrow path or pattern instead.")),
    habit(&["respect_git_ignore"], OnlyAs("true", "Name an ignored folder to search it.")),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Default: the workspace
    path: Option<String>,
    /// A glob, or else part of a name in any case
    pattern: Option<String>,
    /// Matches to skip, to read on after a cut
    offset: Option<i64>,
    limit: Option<i64>,
    /// Such as >10MB
    size: Option<String>,
    /// Such as <7d
    age: Option<String>,
    duplicates: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// A folder's ends in a slash
    paths: Vec<String>,
    total: usize,
    /// What was skipped or left out
    remarks: Vec<String>,
    /// The paths again, in groups with the same bytes
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    duplicates: Vec<Vec<String>>,
}

fn plain(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// The names that differ from the pattern by a slip, by case, or by their ending.
fn near_names(call: &Call, root: &Resolved, pattern: &str) -> Option<String> {
    let wanted = pattern.rsplit('/').next()?.trim_matches('*');
    let stem = |name: &'_ str| name.split('.').next().unwrap_or("").to_owned();
    let found = Mutex::new(vec![]);
    walk::entries(Folder::named(call.resolver(), root.real()), &call.deadline.within(NEAR_TIME), |(), path, _| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let by_stem =
            || distance(&stem(wanted), &stem(&name)).filter(|_| stem(wanted).len() > 2).map(|edits| edits + 1);
        found.lock().extend(distance(wanted, &name).or_else(by_stem).map(|edits| (edits, call.resolver().show(path))));
    });
    let mut found = found.into_inner();
    found.sort();
    (!found.is_empty()).then(|| format!("Near names: {}", listed(found.iter().take(5).map(|(_, path)| path), 5)))
}

/// The paths under `root` that fit the pattern, in order, each with whether it is a folder.
fn named(call: &Call, root: &Resolved, pattern: &str, skipped: &Skipped) -> Result<Vec<(PathBuf, bool)>> {
    // Brackets are as likely to be part of a name, as in `[id].tsx`.
    let has_wildcard = pattern.contains(['*', '?']);
    let glob = is_glob(pattern).then(|| Glob::new(pattern)).filter(|glob| glob.is_ok() || has_wildcard).transpose()?;
    let (part, found) = (plain(&with_slashes(pattern.as_ref())), Mutex::new(vec![]));
    // A folder that the pattern starts with is named, and so searched even if it is ignored.
    let leading = || Glob::new(pattern).ok()?.leading_folder(root.real());
    let named = leading().map(|start| Folder::named(call.resolver(), &start));
    // Part of a path can match further down too.
    let whole = (named.is_none() || !has_wildcard).then(|| Folder::named(call.resolver(), root.real()));
    // A quick test of the name alone spares most paths from being put together.
    let last = part.rsplit('/').next().unwrap_or("");
    let fixed =
        last.split(['*', '?']).max_by_key(|piece| piece.len()).filter(|_| !part.contains(['[', '{', '!', '\\']));
    let fixed =
        fixed.filter(|piece| piece.is_ascii() && (has_wildcard || !part.contains('/'))).unwrap_or("").as_bytes();
    let may_fit = |name: &OsStr| {
        let name = name.as_encoded_bytes();
        let is_at = |at: &[u8]| at[0] | 0x20 == fixed[0] | 0x20 && at.eq_ignore_ascii_case(fixed);
        fixed.is_empty() || !name.is_ascii() || name.windows(fixed.len()).any(is_at)
    };
    for top in named.into_iter().chain(whole) {
        entries::named(&call.workspace().index, call.resolver(), top, &call.deadline, &may_fit, |path, kind| {
            if kind == EntryKind::UnreadableFolder {
                skipped.add(SkipReason::Unreadable, call.resolver().show(path));
            }
            let inside = path.strip_prefix(root.real()).unwrap_or(path);
            let name = || match part.contains('/') {
                true => with_slashes(inside),
                false => inside.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            };
            if glob.as_ref().is_some_and(|glob| glob.admits(path, [inside]))
                || !has_wildcard && plain(&name()).contains(&part)
            {
                found.lock().push((path.to_owned(), matches!(kind, EntryKind::Folder | EntryKind::UnreadableFolder)));
            }
        });
    }
    let mut found = found.into_inner();
    found.sort_by(|one, other| one.0.as_os_str().cmp(other.0.as_os_str()));
    found.dedup();
    Ok(found)
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (root, offset) = (call.resolve(input.path.as_deref().unwrap_or("."))?, at_least("offset", input.offset, 0, 0)?);
    if !root.real().metadata().map_err(|error| root.error("search", &error))?.is_dir() {
        fail!(InvalidArgument, "{root} is not a folder.");
    }
    let (filters, wants_duplicates) =
        (Filters::new(input.size.as_deref(), input.age.as_deref())?, input.duplicates == Some(true));
    let is_by_name = filters.is_empty() && !wants_duplicates;
    let Some(pattern) = input.pattern.as_deref().or((!is_by_name).then_some("")) else {
        fail!(InvalidArgument, "Missing argument 'pattern'. Give pattern, size, age or duplicates.");
    };
    let (skipped, page) = (Skipped::default(), (offset, at_least("limit", input.limit, 1, usize::MAX)?));
    let (found, mut reply) = (named(call, &root, pattern, &skipped)?, Reply::new(call));
    let mut output = Output { paths: vec![], total: found.len(), remarks: vec![], duplicates: vec![] };
    let summary =
        |total: usize| move |more: usize| format!("{}; {} shown.", counted(total, "match"), total - offset - more);
    let show = |(path, is_folder): &(PathBuf, bool)| {
        format!("{}{}", call.resolver().show(path), if *is_folder { "/" } else { "" })
    };
    let with_metadata = |(path, _): &(PathBuf, bool)| {
        Some((path.clone(), path.symlink_metadata().ok().filter(|it| filters.admit(it))?))
    };
    if is_by_name {
        output.paths = reply.page(found.iter().map(show), page, String::clone, summary(found.len()));
    } else if wants_duplicates {
        output = list_duplicates(call, &found.iter().filter_map(with_metadata).collect::<Vec<_>>(), page, &mut reply);
    } else {
        let mut files: Vec<_> = found.iter().filter_map(with_metadata).collect();
        files.sort_by_key(|(_, it)| std::cmp::Reverse((filters.has_size().then_some(it.len()), it.modified().ok())));
        let row = |path: &&PathBuf| {
            format!("{} ({})", call.resolver().show(path), Sizes::new(call.deadline.clone()).of(path))
        };
        let shown = reply.page(files.iter().map(|(path, _)| path), page, row, summary(files.len()));
        (output.paths, output.total) = (shown.iter().map(|path| call.resolver().show(path)).collect(), files.len());
    }
    if found.is_empty() {
        reply.note(format!("No name in {root} matches '{pattern}'. An ignored folder is searched only if it is the path, or starts the pattern."));
        reply.notes(near_names(call, &root, pattern));
    } else if output.total == 0 {
        reply.note(format!(
            "No such files in {root}. Ignored files are left out, and so is an ignored folder unless it is the path."
        ));
    } else if output.paths.is_empty() {
        reply.note(format!("There are only {}.", counted(output.total, "match")));
    } else if filters.has_size() {
        reply.note(
            "Ignored files and folders, such as node_modules, are not searched. list_directory with sort=size counts them.",
        );
    }
    if call.deadline.is_over() {
        reply.note("Time ran out, so this list is not complete. Name a narrower path.");
    }
    reply.notes(skipped.remarks(call.told()));
    let remarks = reply.remarks();
    Ok(reply.with(Output { remarks, ..output }))
}

/// A group is one match.
fn list_duplicates(call: &Call, files: &[(PathBuf, Metadata)], page: (usize, usize), reply: &mut Reply) -> Output {
    let (groups, unread) = duplicates(files, &call.deadline);
    let show = |paths: &[PathBuf]| paths.iter().map(|path| call.resolver().show(path)).collect::<Vec<_>>();
    let row = |(bytes, paths): &&(u64, Vec<PathBuf>)| {
        format!("{} copies of {}:\n  {}", paths.len(), size(*bytes), show(paths).join("\n  "))
    };
    let shown = reply.page(&groups, page, row, |more| format!("{} not shown.", counted(more, "group")));
    if !groups.is_empty() {
        let spare = groups.iter().map(|(bytes, paths)| bytes * (paths.len() as u64 - 1)).sum();
        reply.note(format!("{}. The spare copies take {}.", counted(groups.len(), "group"), size(spare)));
    }
    if !unread.is_empty() {
        reply.note(format!("Not compared, since they could not be read: {}", listed(show(&unread), 5)));
    }
    let duplicates: Vec<_> = shown.iter().map(|(_, paths)| show(paths)).collect();
    Output { paths: duplicates.concat(), total: groups.len(), remarks: vec![], duplicates }
}
