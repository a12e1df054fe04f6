//! Looks for a name that the workspace does not define in what it depends on.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use ide::libraries::in_libraries;
use index::search::definitions::{self, Definitions};
use project::installed::{is_installed, package_of};
use syntax::query::Query;

use super::definitions_at::definition;
use crate::session::call::Call;

const TIME: Duration = Duration::from_secs(4);
const MAX_SEARCHED_PACKAGES: usize = 8;

pub fn find(call: &Call, query: &Query, limit: usize) -> Option<Definitions> {
    let parts: Vec<_> = query.parts().collect();
    (!query.has_wildcard() && parts.iter().all(|part| !part.is_empty() && !part.contains(' '))).then_some(())?;
    let (workspace, deadline) = (call.search(&[], None).ok()?, call.deadline.within(TIME));
    let search = workspace.quiet(&deadline);
    let mut analyzer = call.analyzer(&search, deadline.clone());
    analyzer.follows_libraries = true;
    let (exact, packages) = in_libraries(&analyzer, &parts);
    let best: Vec<_> = exact.iter().take(limit).filter_map(|&def| definition(call, &analyzer, def).ok()).collect();
    if !best.is_empty() {
        return Some(Definitions { best, total: exact.len() });
    }
    // What a package does not export, or exports in a way that is not followed, is still in its files.
    packages.into_iter().take(MAX_SEARCHED_PACKAGES).find_map(|(folder, used)| {
        let (package, rest) =
            (call.search(&[folder.display().to_string()], None).ok()?, Query::new(&parts[used..].join(".")).ok()?);
        let package = package.quiet(&deadline);
        let found =
            definitions::find(&package, std::slice::from_ref(&rest), limit).pop().filter(|found| found.total > 0);
        found.or_else(|| Some(definitions::in_module(&package, &rest, limit)).filter(|found| found.total > 0))
    })
}

pub fn is_one(call: &Call, file: &Path) -> bool {
    (is_installed(file) || !file.starts_with(call.resolver().workspace())) && package_of(file).is_some()
}

/// Names the packages of the definitions that are not the workspace's own.
pub fn remarks(call: &Call, found: &[Definitions]) -> Vec<String> {
    let paths = found.iter().flat_map(|it| &it.best).map(|it| it.source.path.real());
    let outside = paths.filter(|path| is_one(call, path));
    outside
        .filter_map(package_of)
        .map(|package| format!("From {package}, a dependency."))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}
