//! The list of tools, and the one way to run one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use base::debug;
use base::error::{Code, Error, Result, fail};
use serde_json::{Value, json};

use super::definition::{Answer, Effect, Tool};
use super::{client_hook, code, desktop, edit, files, lines, near_paths, notes, notify, process, schema};
use crate::reply::{Reply, render};
use crate::session::call::Call;
use crate::session::own_keys::OwnKeys;

static TOOLSETS: &[(&str, &[&dyn Tool])] = &[
    ("code", code::TOOLS),
    ("edit", edit::TOOLS),
    ("files", files::TOOLS),
    ("process", process::TOOLS),
    ("notify", notify::TOOLS),
    ("lines", lines::TOOLS),
    ("notes", notes::TOOLS),
    ("desktop", desktop::TOOLS),
];

/// What a client's own tools cannot do.
const CORE: [&str; 10] = [
    "find_code",
    "read_symbol",
    "find_references",
    "rename_symbol",
    "change_signature",
    "move_file",
    "edit_symbol",
    "check_changes",
    "list_changes",
    "undo_edit",
];

/// Each with its toolset.
pub(super) fn all() -> impl Iterator<Item = (&'static str, &'static dyn Tool)> {
    TOOLSETS.iter().flat_map(|(toolset, tools)| tools.iter().map(move |tool| (*toolset, *tool)))
}

pub fn find(name: &str) -> Result<&'static dyn Tool> {
    let tool = all().map(|(_, tool)| tool).find(|tool| tool.about().name == name);
    tool.ok_or_else(|| Error::new(Code::InvalidArgument, format!("Unknown tool: {name}")))
}

/// The tool that takes a call, which may be another than the one named.
pub fn for_call(name: &str, arguments: &str) -> Result<&'static dyn Tool> {
    let named = if name == client_hook::TOOL.about.name { &client_hook::TOOL } else { find(name)? };
    let other = named.about().hand_over.and_then(|hand_over| hand_over(&serde_json::from_str(arguments).ok()?));
    Ok(other.unwrap_or(named))
}

pub fn catalog(with_outputs: bool) -> Value {
    let describe = |(toolset, tool): (&str, &dyn Tool)| {
        json!({
            "name": tool.about().name,
            "toolset": toolset,
            "effect": tool.about().effect,
            "description": tool.about().description,
            "isLean": tool.about().is_lean,
        "isCore": CORE.contains(&tool.about().name),
        "inputSchema": schema::published(tool.input_schema()),
            "outputSchema": with_outputs.then(|| tool.output_schema()),
        })
    };
    all().map(describe).collect()
}

/// Runs a tool. Whatever happens in it, the outcome is a value within the reply limit.
pub fn run(tool: &dyn Tool, call: &Call, arguments: &str) -> Result<Answer> {
    let limit = call.workspace().reply_limit();
    if call.deadline.is_cancelled() {
        return Err(Error::cancelled());
    }
    if call.deadline.is_over() {
        fail!(TimedOut, "The call waited behind others until its time ran out, and did nothing. Send fewer at once.");
    }
    let _timer = debug::Timer::start(|| format!("all of {}", tool.about().name));
    call.recover();
    call.beware_of_checkouts();
    let outcome = catch_unwind(AssertUnwindSafe(|| tool.call(call, arguments))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("{} hit a bug in mcp-files-rs: {}", tool.about().name, cause.unwrap_or("no detail"));
        Err(Error::new(Code::Internal, message))
    });
    let (keys, notices) = (OwnKeys::new(&call.workspace().config), call.take_notices());
    match outcome {
        // What a cancelled search found so far must not pass for its answer.
        _ if call.deadline.is_cancelled() && tool.about().effect == Effect::Read => Err(Error::cancelled()),
        Ok(mut reply) => {
            let text = keys.hide(render(&reply, &notices, limit));
            reply.shown.into_iter().for_each(|shown| call.note_shown(shown));
            keys.hide_in(&mut reply.data);
            Ok(Answer { text, data: reply.data, images: reply.images })
        }
        Err(error) => {
            let error = near_paths::add_to(error, call);
            Err(Error::new(error.code, keys.hide(render(&Reply::of(error.to_string()), &notices, limit))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::ToolDefinition;
    use crate::tools::testing::Project;

    #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
    struct Nothing {}

    #[test]
    fn a_panic_becomes_an_error() {
        let tool: ToolDefinition<Nothing, Nothing> = ToolDefinition {
            about: crate::tools::About::new("boom", Effect::Read, ""),
            run: |_, _| panic!("on purpose"),
        };
        let error = run(&tool, &Project::new(&[]).new_call(), "{}").err().unwrap();
        assert_eq!((error.code, &*error.to_string()), (Code::Internal, "boom hit a bug in mcp-files-rs: on purpose"));
    }
}
