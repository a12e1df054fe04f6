//! The type errors that an edit has caused, for its reply.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base::deadline::Deadline;
use ide::affected::by_rewrites;
use ide::check::server::revision;
use lsp::diagnostics::Caused;
use lsp::permits::MAX_SERVERS;
use lsp::pool::{Absence, Mode, Need};
use lsp::server::Failure;
use store::commit::workspace_edit::Rewrite;

use crate::session::call::Call;
use crate::tools::place::context_of;

pub const MAX_TYPE_ERRORS: usize = 5;
const CHECK_TIME: Duration = Duration::from_millis(900);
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

fn affected(call: &Call, rewrites: &[&Rewrite], deadline: &Deadline) -> Option<Vec<PathBuf>> {
    let first = call.search(&[rewrites[0].path.real().display().to_string()], None).ok()?;
    let context = context_of(call, &first.scope).ok()?;
    let search = context.quiet(deadline);
    let found = by_rewrites(&call.analyzer(&search, deadline.clone()), rewrites);
    (!deadline.is_over()).then_some(found)
}

/// Why an edit's types were not all checked.
pub fn unchecked_remark(failure: &Failure) -> String {
    match failure {
        Failure::Late => {
            "The language server did not check every affected file in time; diagnostics has any errors.".to_owned()
        }
        Failure::Ended(_) => {
            "Types were not checked, since the language server was not running; diagnostics has any errors.".to_owned()
        }
        Failure::Refused { message, .. } => format!("Types were not checked: {message}."),
    }
}

/// Asks the servers that are running. One that is not is started for the next edit, and is not waited for.
pub fn caused_by(call: &Call, rewrites: &[Rewrite], is_wanted: bool) -> Caused {
    let (pool, mut all) = (&call.workspace().servers, Caused::default());
    let rows = if pool.mode == Mode::Off { vec![] } else { pool.rows().unwrap_or_default() };
    let deadline = call.deadline.within(CHECK_TIME);
    let mut served: Vec<_> =
        rewrites.iter().filter_map(|it| Some((pool.project_of(&rows, call.resolver(), it.path.real())?, it))).collect();
    let mut started = 0;
    served.sort_by(|one, other| one.0.cmp(&other.0));
    for of_project in served.chunk_by(|one, other| one.0 == other.0) {
        let (rewrites, is_light) =
            (of_project.iter().map(|(_, rewrite)| *rewrite).collect::<Vec<_>>(), rows[of_project[0].0.0].is_light);
        let mut server = match pool.lease(call.resolver(), rewrites[0].path.real(), Need::Warm, &deadline) {
            Ok(server) if is_wanted => server,
            Err(Absence::Cold) => {
                let (row, file) = (&rows[of_project[0].0.0], rewrites[0].path.real());
                if is_light && started < MAX_SERVERS {
                    started += 1;
                    warm_up(call, file);
                }
                let is_news =
                    || call.is_from_model() && call.connection.advised.lock().insert(format!("{} is cold", row.name));
                if is_wanted && row.caveat(file).is_none() && is_news() && pool.is_installed(row, call.resolver(), file)
                {
                    all.failure = all.failure.or(Some(Failure::Ended(String::new())));
                }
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
