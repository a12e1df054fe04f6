//! The list of tools, and the one way to run one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use super::definition::{Answer, Effect, Tool};
use super::{code, desktop, edit, files, lines, near_paths, notes, notify, process, schema};
use crate::session::call::Call;
use crate::session::own_keys::OwnKeys;
use base::debug;
use base::error::{Code, Error, Result, fail};
use base::text::reply::{enforce_limit, length};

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

fn all() -> impl Iterator<Item = (&'static str, &'static dyn Tool)> {
    TOOLSETS.iter().flat_map(|(toolset, tools)| tools.iter().map(move |tool| (*toolset, *tool)))
}

pub fn find(name: &str) -> Result<&'static dyn Tool> {
    let tool = all().map(|(_, tool)| tool).find(|tool| tool.name() == name);
    tool.ok_or_else(|| Error::new(Code::InvalidArgument, format!("Unknown tool: {name}")))
}

pub fn catalog(with_outputs: bool) -> Value {
    let describe = |(toolset, tool): (&str, &dyn Tool)| {
        json!({
            "name": tool.name(),
            "toolset": toolset,
            "effect": tool.effect(),
            "description": tool.description(),
            "inputSchema": schema::published(tool.input_schema()),
            "outputSchema": with_outputs.then(|| tool.output_schema()),
        })
    };
    all().map(describe).collect()
}

/// Runs a tool. Whatever happens in it, the outcome is a value within the reply limit.
pub fn run(tool: &dyn Tool, call: &Call, arguments: &str, wants_data: bool) -> Result<Answer> {
    let limit = call.workspace().reply_limit();
    if call.deadline.is_cancelled() {
        return Err(Error::cancelled());
    }
    if call.deadline.is_over() {
        fail!(TimedOut, "The call waited behind others until its time ran out, and did nothing. Send fewer at once.");
    }
    let _timer = debug::Timer::start(|| format!("all of {}", tool.name()));
    call.recover();
    let outcome = catch_unwind(AssertUnwindSafe(|| tool.call(call, arguments, wants_data))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = format!("{} hit a bug in mcp-files-rs: {}", tool.name(), cause.unwrap_or("no detail"));
        Err(Error::new(Code::Internal, message))
    });
    let notices: String = call.take_notices().iter().map(|notice| format!("\n--- {notice}")).collect();
    let keys = OwnKeys::new(&call.workspace().config);
    let finish = |text: String| {
        let text = keys.hide(text);
        enforce_limit(enforce_limit(text, limit.saturating_sub(length(&notices)).max(limit / 2)) + &notices, limit)
    };
    match outcome {
        // What a cancelled search found so far must not pass for its answer.
        _ if call.deadline.is_cancelled() && tool.effect() == Effect::Read => Err(Error::cancelled()),
        Ok(mut answer) => {
            keys.hide_in(&mut answer.data);
            Ok(Answer { text: finish(answer.text), ..answer })
        }
        Err(error) => {
            let error = near_paths::add_to(error, call);
            Err(Error::new(error.code, finish(error.to_string())))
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
        let tool: ToolDefinition<Nothing, Nothing> =
            ToolDefinition { name: "boom", effect: Effect::Read, description: "", run: |_, _| panic!("on purpose") };
        let error = run(&tool, &Project::new(&[]).new_call(), "{}", false).err().unwrap();
        assert_eq!((error.code, &*error.to_string()), (Code::Internal, "boom hit a bug in mcp-files-rs: on purpose"));
    }
}
