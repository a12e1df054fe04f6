use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::error::Result;
use base::text::reply::{counted, listed};
use ide::affected::with_dependents;
use lsp::diagnostics::Problem;
use lsp::pool::{Absence, Need};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::read::open_file;
use syntax::language::Language;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::place::context_of;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "diagnostics",
        Effect::Read,
        "Get type errors from the language server, with no build. By default for the files that you changed and \
        those that import them.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Files, folders or globs
    paths: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct TypeError {
    path: String,
    line: usize,
    message: String,
    /// The line's text
    code: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    errors: Vec<TypeError>,
    /// How many files a server checked
    checked: usize,
    /// The files that none did, of which nothing is known
    not_checked: Vec<String>,
    remarks: Vec<String>,
}

#[derive(Default)]
struct Report {
    problems: Vec<Problem>,
    checked: usize,
    /// By the reason.
    unchecked: BTreeMap<String, Vec<PathBuf>>,
    caveats: BTreeSet<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let paths = input.paths.unwrap_or_default();
    let (files, mut remarks) = if paths.is_empty() && !call.connection.is_one_call {
        changed_and_dependents(call)?
    } else {
        named(call, &paths)?
    };
    let Report { mut problems, checked, unchecked, caveats } = check(call, &files)?;
    problems.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    let show = |path: &Path| call.resolver().show(path);
    let errors: Vec<_> = problems
        .into_iter()
        .map(|it| TypeError { path: show(&it.path), line: it.line, message: it.message, code: it.code })
        .collect();

    let mut reply = Reply::new(call);
    let shown = reply.fill(&errors, |it| format!("{}:{}: {}\n    {}", it.path, it.line, it.message, it.code)).len();
    let mut summary = vec![match checked {
        _ if files.is_empty() && paths.is_empty() => {
            "You have changed no source file, so none was checked. Name paths to check.".to_owned()
        }
        0 => "No file was checked.".to_owned(),
        _ => format!("{} in the {} checked.", counted(errors.len(), "error"), counted(checked, "file")),
    }];
    if shown < errors.len() {
        summary.push(format!("Cut at the reply limit, after {shown}. Name fewer paths."));
    }
    summary.extend(
        unchecked
            .iter()
            .map(|(why, files)| format!("Not checked: {}, because {why}", listed(files.iter().map(|it| show(it)), 4))),
    );
    summary.extend(caveats);
    remarks.splice(0..0, summary);
    reply.notes(&remarks);
    let not_checked = unchecked.values().flatten().map(|path| show(path)).collect();
    Ok(reply.with(Output { errors, checked, not_checked, remarks }))
}

fn is_source(call: &Call, path: &Path) -> bool {
    Language::for_path(path).is_some_and(|language| language.is_code())
        || call.workspace().servers.rows().is_ok_and(|rows| rows.iter().any(|row| row.serves(path)))
}

fn named(call: &Call, paths: &[String]) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let (search, rows) = (call.search(paths, None)?, call.workspace().servers.rows()?);
    search.scope.files.iter().try_for_each(|file| open_file(file).map(drop))?;
    let is_source = |path: &Path| {
        Language::for_path(path).is_some_and(|it| it.is_code()) || rows.iter().any(|row| row.serves(path))
    };
    let mut files: BTreeSet<_> = search.files_where(is_source).into_iter().collect();
    files.extend(search.scope.files.iter().map(|file| file.real().to_owned()));
    Ok((files.into_iter().collect(), search.remarks()))
}

fn changed_and_dependents(call: &Call) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let changed = call.connection.changed.lock().clone();
    let mut places: Vec<_> = changed
        .iter()
        .filter_map(|path| Some(path.ancestors().find(|it| it.exists())?.display().to_string()))
        .collect();
    places.dedup();
    if places.is_empty() {
        return Ok(Default::default());
    }
    let context = context_of(call, &call.search(&places, None)?.scope)?;
    let analyzer = call.analyzer(&context, call.deadline.share(0.3));
    let inside = |path: &PathBuf| if path.is_dir() { context.files_under(path) } else { vec![path.clone()] };
    let own: Vec<_> = changed.iter().flat_map(inside).filter(|path| is_source(call, path)).collect();
    let (all, is_whole) = with_dependents(&analyzer, own);
    Ok((
        all,
        Vec::from_iter((!is_whole).then(|| {
            "Not every file that imports a changed one through others was checked. Name a folder to check all."
                .to_owned()
        })),
    ))
}

fn check(call: &Call, files: &[PathBuf]) -> Result<Report> {
    let (pool, resolver, deadline) = (&call.workspace().servers, call.resolver(), call.deadline.share(0.9));
    let (rows, mut report) = (pool.rows()?, Report::default());
    let mut projects = BTreeMap::<_, Vec<&Path>>::new();
    for file in files {
        // Each `tsconfig.json` is accepted or rejected on its own.
        let config = file.ancestors().map(|folder| folder.join("tsconfig.json")).find(|config| config.is_file());
        projects.entry((pool.project_of(&rows, resolver, file), config)).or_default().push(file);
    }
    for paths in projects.into_values() {
        call.progress.tick(|| format!("Checking {}", counted(paths.len(), "file")));
        let mut server = match pool.lease(resolver, paths[0], Need::Any, &deadline) {
            Ok(server) => server,
            Err(absence) => {
                report
                    .unchecked
                    .entry(absence.words().to_owned())
                    .or_default()
                    .extend(paths.iter().map(|it| it.to_path_buf()));
                continue;
            }
        };
        for (path, found) in paths.iter().zip(server.errors(&paths, &[], &deadline)) {
            match found {
                Ok(found) => {
                    report.checked += 1;
                    report.problems.extend(found);
                }
                Err(failure) => report
                    .unchecked
                    .entry(Absence::of(&server.row, &failure).words().to_owned())
                    .or_default()
                    .push(path.to_path_buf()),
            }
        }
        report.caveats.extend(server.row.caveat.clone().into_iter().chain(server.caveat.map(str::to_owned)));
        if let Some((config, fault)) = server.rejected_config(paths[0]) {
            let next = rows
                .iter()
                .filter(|row| row.serves(paths[0]) && **row != server.row)
                .map(|row| format!(" For another server: {}", row.install));
            report.caveats.insert(format!(
                "{} rejects {}, so errors may be false or missing: {fault}{}",
                server.row.name,
                resolver.show(&config),
                next.take(1).collect::<String>()
            ));
        }
        report.caveats.extend(paths.iter().filter_map(|path| server.row.caveat(path)).map(str::to_owned));
    }
    Ok(report)
}
