use std::ffi::OsStr;
use std::time::Duration;

use base::error::{Result, fail};
use base::text::reply::{counted, listed};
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

const DESCRIPTION: &str = "Find files and folders by name, skipping ignored ones. For their contents use search_code.";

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
    pattern: String,
    /// Matches to skip, to read on after a cut
    offset: Option<i64>,
    limit: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// A folder's ends in a slash
    paths: Vec<String>,
    total: usize,
    /// What was skipped or left out
    remarks: Vec<String>,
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

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (root, offset) = (call.resolve(input.path.as_deref().unwrap_or("."))?, at_least("offset", input.offset, 0, 0)?);
    if !root.real().metadata().map_err(|error| root.error("search", &error))?.is_dir() {
        fail!(InvalidArgument, "{root} is not a folder.");
    }
    // Brackets are as likely to be part of a name, as in `[id].tsx`.
    let has_wildcard = input.pattern.contains(['*', '?']);
    let glob = is_glob(&input.pattern)
        .then(|| Glob::new(&input.pattern))
        .filter(|glob| glob.is_ok() || has_wildcard)
        .transpose()?;
    let (part, found, skipped) = (plain(&with_slashes(input.pattern.as_ref())), Mutex::new(vec![]), Skipped::default());
    // A folder that the pattern starts with is named, and so searched even if it is ignored.
    let leading = || Glob::new(&input.pattern).ok()?.leading_folder(root.real());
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
                let slash = if matches!(kind, EntryKind::Folder | EntryKind::UnreadableFolder) { "/" } else { "" };
                found.lock().push(format!("{}{slash}", call.resolver().show(path)));
            }
        });
    }
    let mut found = found.into_inner();
    found.sort();
    found.dedup();

    let (mut reply, total) = (Reply::new(call), found.len());
    let limit = at_least("limit", input.limit, 1, usize::MAX)?;
    let summary = |more: usize| format!("{}; {} shown.", counted(total, "match"), total - offset - more);
    let paths = reply.page(found, (offset, limit), String::clone, summary);
    if total == 0 {
        reply.note(format!(
            "No name in {root} matches '{}'. An ignored folder is searched only if it is the path, or starts the pattern.",
            input.pattern
        ));
        reply.notes(near_names(call, &root, &input.pattern));
    } else if paths.is_empty() {
        reply.note(format!("There are only {}.", counted(total, "match")));
    }
    if call.deadline.is_over() {
        reply.note("Time ran out, so this list is not complete. Name a narrower path.");
    }
    reply.notes(skipped.remarks(call.told()));
    let remarks = reply.remarks();
    Ok(reply.with(Output { paths, total, remarks }))
}
