//! The `path:line` by which an argument points at code, and the search that gives that code its context.

use std::path::Path;

use base::error::{Result, fail};
use index::search::scan::Search;
use project::installed::{is_installed, package_of};
use project::root::root_of;
use store::fs::paths::Resolved;
use store::fs::scope::SearchScope;

use crate::session::call::Call;

/// A column after the line is allowed, as compilers print one, and ignored.
pub fn line_in_file(call: &Call, argument: &str, written: &str) -> Result<(Resolved, usize)> {
    fn split(text: &str) -> Option<(&str, usize)> {
        let (path, line) = text.trim().rsplit_once(':')?;
        Some((path, line.parse().ok().filter(|line| *line > 0)?))
    }
    let Some(last) = split(written) else {
        fail!(InvalidArgument, "{argument} takes path:line, such as src/a.ts:12, and was given {written:?}.");
    };
    let (path, line) = split(last.0).unwrap_or(last);
    Ok((call.resolve(path)?, line))
}

/// A path that ends in `:10-20`, `:10` or `#L10-L20`, unless a file has that very name: the file, the first line, and
/// how many lines if it says.
pub fn with_line_range<'a>(call: &Call, written: &'a str) -> Option<(&'a str, i64, Option<usize>)> {
    let (path, range) = written.rsplit_once([':', '#'])?;
    let line = |text: &str| text.strip_prefix('L').unwrap_or(text).parse::<u32>().ok().filter(|line| *line > 0);
    let (first, count) = match range.split_once('-') {
        Some((first, last)) => (line(first)?, Some(line(last)?.checked_sub(line(first)?)? as usize + 1)),
        None => (line(range)?, None),
    };
    let exists = call.resolve(written).is_ok_and(|file| file.real().exists());
    // Compilers add a column.
    let with_column = || with_line_range(call, path).filter(|_| count.is_none());
    (!exists).then(|| with_column().unwrap_or((path, first.into(), count)))
}

pub fn is_project(call: &Call, folder: &Path) -> bool {
    call.resolver().allows(folder) && !call.resolver().folders.home.starts_with(folder)
}

/// A refactoring never writes to an installed package, unless the workspace is itself inside one.
pub fn refuse_installed(call: &Call, path: &Resolved) -> Result<()> {
    let inside = path.real().strip_prefix(call.resolver().workspace());
    match inside.map_or_else(|_| package_of(path.real()).is_some(), is_installed) {
        true => fail!(PermissionDenied, "{path} belongs to an installed package, which a refactoring does not change."),
        false => Ok(()),
    }
}

/// The repository that holds a file or folder. With none, it is the workspace if that holds it and is no home folder,
/// and otherwise the outermost folder that has a manifest.
pub fn project_around(call: &Call, path: &Path) -> Option<String> {
    let (root, workspace) = (root_of(path, |folder| is_project(call, folder)), call.resolver().workspace());
    let is_workspace = path.starts_with(workspace)
        && is_project(call, workspace)
        && root.is_none_or(|root| !root.join(".git").exists());
    if is_workspace { Some(workspace) } else { root }.map(|folder| folder.display().to_string())
}

/// What a name in `scope` means may be declared anywhere in its repository, or else in the workspace.
pub fn context_of<'a>(call: &'a Call, scope: &SearchScope) -> Result<Search<'a>> {
    let workspace = call.resolver().workspace();
    let around = |top: &Resolved| match top.real() {
        own if own == workspace => None,
        own if own.starts_with(workspace) && is_project(call, workspace) => project_around(call, own)
            .filter(|it| Path::new(it).starts_with(workspace))
            .or(Some(workspace.display().to_string())),
        own => project_around(call, own),
    };
    let mut paths: Vec<_> = scope.tops().map(|top| around(top).unwrap_or(top.real().display().to_string())).collect();
    paths.dedup();
    // A file or folder that was named counts, even if it is ignored.
    let named =
        scope.tops().map(|top| top.real().display().to_string()).filter(|top| !paths.contains(top)).collect::<Vec<_>>();
    call.search(&[paths, named].concat(), None)
}
