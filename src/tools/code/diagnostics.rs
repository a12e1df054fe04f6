use std::collections::BTreeSet;
use std::path::Path;

use base::error::Result;
use base::text::reply::counted;
use lsp::pool::Need;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::read::open_file;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::net::net_changes;
use crate::tools::change::type_check;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "diagnostics",
        Effect::Read,
        "Get type errors from the language server, with no build. By default only those that your changes caused.",
    ),

    run,
};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Files, folders or globs: all their errors
    paths: Option<Vec<String>>,
    /// Older errors too
    all: Option<bool>,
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

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let (paths, deadline) = (input.paths.unwrap_or_default(), call.deadline.share(0.9));
    let is_of_changes = paths.is_empty() && !call.connection.is_one_call;
    let (mut check, mut remarks) = if is_of_changes {
        (type_check::of_changes(call, &net_changes(call, None)?.files, Need::Any, &deadline)?, vec![])
    } else {
        let search = call.search(&paths, None)?;
        search.scope.files.iter().try_for_each(|file| open_file(file).map(drop))?;
        let mut files: BTreeSet<_> = search.files_where(type_check::is_source(call)?).into_iter().collect();
        files.extend(search.scope.files.iter().map(|file| file.real().to_owned()));
        (type_check::of_files(call, &Vec::from_iter(files), None, Need::Any, &deadline)?, search.remarks())
    };
    let (new_count, old_count) = (check.problems.len(), check.old.len());
    let mut problems = std::mem::take(&mut check.problems);
    if input.all == Some(true) {
        problems.append(&mut check.old);
    }
    let show = |path: &Path| call.resolver().show(path);
    let errors: Vec<_> = problems
        .into_iter()
        .map(|it| TypeError { path: show(&it.path), line: it.line, message: it.message, code: it.code })
        .collect();
    let mut reply = Reply::new(call);
    let shown = reply.fill(&errors, |it| format!("{}:{}: {}\n    {}", it.path, it.line, it.message, it.code)).len();
    let files = counted(check.checked, "file");
    let mut summary = vec![match check.checked {
        0 if is_of_changes && check.unchecked.is_empty() => {
            "You have changed no source file, so none was checked. Name paths to check.".to_owned()
        }
        0 => "No file was checked.".to_owned(),
        _ if old_count == 0 => format!("{} in the {files} checked.", counted(new_count, "error")),
        _ => {
            let where_they_are = if input.all == Some(true) { "they come last" } else { "all lists them" };
            format!(
                "{} in the {files} checked. {old_count} more were there before your changes; {where_they_are}.",
                counted(new_count, "new error")
            )
        }
    }];
    if shown < errors.len() {
        summary.push(format!("Cut at the reply limit, after {shown}. Name fewer paths."));
    }
    summary.extend(check.unchecked_remarks(call).into_iter().chain(check.caveats));
    remarks.splice(0..0, summary);
    reply.notes(&remarks);
    let not_checked = check.unchecked.values().flatten().map(|path| show(path)).collect();
    Ok(reply.with(Output { errors, checked: check.checked, not_checked, remarks }))
}
