//! Asks the language servers about many files, and tells the errors that some changes caused from the others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::Result;
use base::text::reply::{counted, listed};
use ide::affected::{FileChange, with_dependents};
use lsp::diagnostics::{NewAndOld, Problem, Revision};
use lsp::pool::{Absence, Lease, Need};
use lsp::server::Failure;
use project::paths::{file_name, folder_of, import_word};
use syntax::language::Language;

use crate::session::call::Call;
use crate::tools::place::context_of;

#[derive(Default)]
pub struct TypeCheck {
    /// Those that the changes caused, or all if no changes were given.
    pub problems: Vec<Problem>,
    /// Those that were there before.
    pub old: Vec<Problem>,
    pub checked: usize,
    /// By the reason.
    pub unchecked: BTreeMap<String, Vec<PathBuf>>,
    pub caveats: BTreeSet<String>,
}

pub fn is_source(call: &Call) -> Result<impl Fn(&Path) -> bool + Sync + use<>> {
    let rows = call.workspace().servers.rows()?;
    Ok(move |path: &Path| {
        Language::for_path(path).is_some_and(|it| it.is_code()) || rows.iter().any(|row| row.serves(path))
    })
}

/// Checks the changed source files, and those that import them.
pub fn of_changes(call: &Call, changes: &[FileChange], need: Need, deadline: &Deadline) -> Result<TypeCheck> {
    let is_source = is_source(call)?;
    let mut own: Vec<_> = changes.iter().map(|change| change.path.clone()).filter(|path| is_source(path)).collect();
    // The checker's options bear on every file that they are for.
    let rows = call.workspace().servers.rows()?;
    let options = changes.iter().filter(|it| it.after.is_some() && file_name(&it.path).starts_with("tsconfig"));
    for config in options.map(|it| &it.path) {
        let is_governed = |file: &Path| rows.iter().any(|row| row.reads(config) && row.serves(file));
        own.extend(call.search(&[folder_of(config).display().to_string()], None)?.files_where(is_governed));
    }
    own.sort();
    own.dedup();
    let folders = own.iter().filter_map(|path| path.ancestors().find(|it| it.exists()));
    let places = Vec::from_iter(folders.map(|it| it.display().to_string()).collect::<BTreeSet<_>>());
    if places.is_empty() {
        return Ok(TypeCheck::default());
    }
    let context = context_of(call, &call.search(&places, None)?.scope)?;
    let (files, is_whole) = with_dependents(&call.analyzer(&context, deadline.share(0.3)), own);
    let mut check = of_files(call, &files, Some(changes), need, deadline)?;
    if !is_whole {
        check.caveats.insert(
            "Not every file that imports a changed one through others was checked. Name a folder to check all."
                .to_owned(),
        );
    }
    Ok(check)
}

pub fn of_files(
    call: &Call,
    files: &[PathBuf],
    changes: Option<&[FileChange]>,
    need: Need,
    deadline: &Deadline,
) -> Result<TypeCheck> {
    let (pool, resolver) = (&call.workspace().servers, call.resolver());
    let (rows, mut check) = (pool.rows()?, TypeCheck::default());
    pool.distrust_disk();
    let mut projects = BTreeMap::<_, Vec<&Path>>::new();
    for file in files {
        // Each `tsconfig.json` is accepted or rejected on its own.
        let config = file.ancestors().map(|folder| folder.join("tsconfig.json")).find(|config| config.is_file());
        projects.entry((pool.project_of(&rows, resolver, file), config)).or_default().push(file);
    }
    for paths in projects.into_values() {
        call.progress.tick(|| format!("Checking {}", counted(paths.len(), "file")));
        let ask = || {
            let mut server = pool.lease(resolver, paths[0], need, deadline)?;
            let found = errors(&mut server, &paths, changes, deadline);
            Result::<_, Absence>::Ok((server, found))
        };
        let has_ended = |found: &[NewAndOld]| found.iter().any(|it| matches!(it, Err(Failure::Ended(_))));
        // A server that has hung or crashed is replaced, and asked once more.
        let answered = ask().and_then(|(server, found)| match has_ended(&found) {
            true => {
                drop(server);
                ask()
            }
            false => Ok((server, found)),
        });
        let (server, found) = match answered {
            Ok(answered) => answered,
            Err(absence) => {
                check
                    .unchecked
                    .entry(absence.words().to_owned())
                    .or_default()
                    .extend(paths.iter().map(|it| it.to_path_buf()));
                continue;
            }
        };
        for (path, found) in paths.iter().zip(found) {
            check.add(path, found.map_err(|failure| Absence::of(&server.row, &failure)));
        }
        check.caveats.extend(server.row.caveat.clone().into_iter().chain(server.caveat.map(str::to_owned)));
        if let Some((config, fault)) = server.rejected_config(paths[0]) {
            let next = rows.iter().find(|row| row.serves(paths[0]) && **row != server.row);
            let next = next.map_or(String::new(), |row| format!(" For another server: {}", row.install));
            let (name, config) = (&server.row.name, resolver.show(&config));
            check.caveats.insert(format!("{name} rejects {config}, so errors may be false or missing: {fault}{next}"));
        }
        check.caveats.extend(paths.iter().filter_map(|path| server.row.caveat(path)).map(str::to_owned));
    }
    for problems in [&mut check.problems, &mut check.old] {
        problems.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    }
    Ok(check)
}

fn errors(server: &mut Lease, paths: &[&Path], changes: Option<&[FileChange]>, deadline: &Deadline) -> Vec<NewAndOld> {
    // A server cannot be shown its config as it was, so after a change to that every error counts.
    let is_config = |change: &FileChange| server.row.reads(&change.path) && !server.row.serves(&change.path);
    let Some(changes) = changes.filter(|changes| !changes.iter().any(is_config)) else {
        return server.errors(paths, &[], deadline).into_iter().map(|found| Ok((found?, vec![]))).collect();
    };
    let served: Vec<_> = changes.iter().filter(|change| server.row.serves(&change.path)).collect();
    let revisions: Vec<_> = (served.iter())
        .map(|it| Revision { path: &it.path, before: it.before.as_deref(), after: it.after.as_deref().unwrap_or("") })
        .collect();
    // Nor a file that is gone, so an error on a line that names one is new.
    let gone: Vec<_> = served.iter().filter(|it| it.after.is_none()).map(|it| import_word(&it.path)).collect();
    let mut found = server.new_errors(paths, &revisions, deadline);
    for (new, old) in found.iter_mut().flatten() {
        new.extend(old.extract_if(.., |problem| gone.iter().any(|word| problem.code.contains(word))));
    }
    found
}

impl TypeCheck {
    fn add(&mut self, path: &Path, found: Result<(Vec<Problem>, Vec<Problem>), Absence>) {
        match found {
            Ok((new, old)) => {
                self.checked += 1;
                self.problems.extend(new);
                self.old.extend(old);
            }
            Err(absence) => self.unchecked.entry(absence.words().to_owned()).or_default().push(path.to_owned()),
        }
    }

    pub fn unchecked_remarks(&self, call: &Call) -> Vec<String> {
        let paths = |files: &[PathBuf]| listed(files.iter().map(|it| call.resolver().show(it)), 4);
        self.unchecked.iter().map(|(why, files)| format!("Not checked: {}, because {why}", paths(files))).collect()
    }
}
