//! The type errors that an edit has caused, for its reply.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::session::call::Call;
use crate::tools::place::context_of;
use base::deadline::Deadline;
use base::text::lines::Lines;
use edit::diff::runs;
use ide::rename::trial::revision;
use lsp::diagnostics::Caused;
use lsp::pool::{Absence, Mode, Need};
use lsp::server::Failure;
use store::commit::workspace_edit::Rewrite;
use syntax::language::Language;
use syntax::outline::Kind;

const CHECK_TIME: Duration = Duration::from_millis(900);
const MAX_RARE_HOLDERS: usize = 8;
const WARM_UP_TIME: Duration = Duration::from_secs(60);

/// Starts a light server in the background, and has it load the project of `file`.
fn warm_up(call: &Call, file: &Path) {
    let (connection, file) = (call.connection.clone(), file.to_owned());
    let load = move || {
        let deadline = Deadline::default().within(WARM_UP_TIME);
        if let Ok(mut server) = connection.workspace.servers.lease(&connection.resolver, &file, Need::Light, &deadline)
        {
            server.errors(&[&file], &[], &deadline);
        }
    };
    if !call.connection.is_one_call && !call.workspace().options.one_shot {
        let _ = std::thread::Builder::new().spawn(load);
    }
}

/// The names of the definitions that a rewrite touches. `None` if it touches code outside all, such as an import.
fn touched_names(call: &Call, rewrite: &Rewrite, deadline: &Deadline) -> Option<BTreeSet<String>> {
    let language = Language::for_path(rewrite.path.real())?;
    let texts = [rewrite.before.as_ref().map_or("", |it| &it.text), &rewrite.after.text];
    let lines = texts.map(Lines::new);
    let [old, new] = [0, 1].map(|side| lines[side].range(1, lines[side].count()).collect::<Vec<_>>());
    let changed: Vec<_> = runs(&old, &new).into_iter().filter(|run| !run.is_equal).collect();
    let mut names = BTreeSet::new();
    for side in [0, 1] {
        let outline = call.workspace().index.outline(language, texts[side], None, deadline).ok()?;
        for number in changed
            .iter()
            .flat_map(|run| if side == 0 { run.old.clone() } else { run.new.clone() })
            .map(|index| index + 1)
        {
            let line = lines[side].line(number);
            let offset = lines[side].start(number) + line.len() - line.trim_start().len();
            let is_plain_import = outline.imports.contains(offset) && line.starts_with("import");
            if line.trim().is_empty() || outline.comments.contains(offset) || is_plain_import {
                continue;
            }
            let around: Vec<_> =
                outline.around(offset).filter(|it| !outline.is_local(it) && it.kind != Kind::Module).collect();
            around.first().filter(|it| it.name != "default")?;
            names.extend(around.into_iter().map(|symbol| symbol.name.clone()));
        }
    }
    Some(names)
}

/// The files that import the rewritten ones and name something that changed.
fn affected(call: &Call, rewrites: &[&Rewrite], deadline: &Deadline) -> Option<Vec<PathBuf>> {
    let first = call.search(&[rewrites[0].path.real().display().to_string()], None).ok()?;
    let context = context_of(call, &first.scope).ok()?;
    let search = context.quiet(deadline);
    let analyzer = call.analyzer(&search, deadline.clone());
    let (mut found, mut by_name) = (vec![], vec![]);
    for rewrite in rewrites.iter().filter(|rewrite| rewrite.before.is_some()) {
        let names = touched_names(call, rewrite, deadline);
        let holders = names.as_ref().map(|names| {
            names
                .iter()
                .flat_map(|name| {
                    analyzer.files.holding(name).iter().map(|hit| hit.path.real().to_owned()).collect::<Vec<_>>()
                })
                .collect::<HashSet<_>>()
        });
        // A rare name is worth checking wherever it is: a type may reach a file that never imports it.
        let rare = names
            .iter()
            .flatten()
            .map(|name| analyzer.files.holding(name))
            .filter(|holders| holders.len() <= MAX_RARE_HOLDERS);
        by_name
            .extend(rare.flat_map(|holders| holders.iter().map(|hit| hit.path.real().to_owned()).collect::<Vec<_>>()));
        if holders.as_ref().is_none_or(|holders| holders.len() > 1) {
            found.extend(
                analyzer.dependents(rewrite.path.real(), |path| {
                    holders.as_ref().is_none_or(|holders| holders.contains(path))
                }),
            );
        }
    }
    let mut seen: HashSet<_> = rewrites.iter().map(|rewrite| rewrite.path.real().to_owned()).collect();
    found.append(&mut by_name);
    found.retain(|path| seen.insert(path.clone()));
    (!deadline.is_over()).then_some(found)
}

/// Asks the servers that are running. One that is not is started for the next edit, and is not waited for.
pub fn caused_by(call: &Call, rewrites: &[Rewrite], is_wanted: bool) -> Caused {
    let (pool, mut all) = (&call.workspace().servers, Caused::default());
    let rows = if pool.mode == Mode::Off { vec![] } else { pool.rows().unwrap_or_default() };
    let deadline = call.deadline.within(CHECK_TIME);
    let mut served: Vec<_> =
        rewrites.iter().filter_map(|it| Some((pool.project_of(&rows, call.resolver(), it.path.real())?, it))).collect();
    served.sort_by(|one, other| one.0.cmp(&other.0));
    for of_project in served.chunk_by(|one, other| one.0 == other.0) {
        let (rewrites, is_light) =
            (of_project.iter().map(|(_, rewrite)| *rewrite).collect::<Vec<_>>(), rows[of_project[0].0.0].is_light);
        let mut server = match pool.lease(call.resolver(), rewrites[0].path.real(), Need::Warm, &deadline) {
            Ok(server) if is_wanted => server,
            Err(Absence::Cold) if is_light => {
                warm_up(call, rewrites[0].path.real());
                continue;
            }
            Err(Absence::Failed(_)) if is_wanted => {
                all.failure = Some(Failure::Late);
                if is_light {
                    warm_up(call, rewrites[0].path.real());
                }
                continue;
            }
            _ => continue,
        };
        let dependents = affected(call, &rewrites, &deadline.share(0.3));
        let paths: Vec<_> =
            dependents.iter().flatten().map(PathBuf::as_path).filter(|path| server.row.serves(path)).collect();
        let caused = server.caused(&rewrites.iter().map(|it| revision(it)).collect::<Vec<_>>(), &paths, &deadline);
        all.problems.extend(caused.problems);
        all.clean.extend(caused.clean);
        all.failure = all.failure.or(caused.failure).or(dependents.is_none().then_some(Failure::Late));
    }
    all
}
