use base::error::{Result, fail};
use edit::lines::{Target, put};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::line_number;
use crate::tools::change::{Change, Changed};
use crate::tools::habits::Meaning::{Converted, Same};
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About { habits: &[HABITS], ..About::new("insert_text", Effect::Change, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "Insert text before a line, or replace a range of lines. Lines that another program has moved are refused. \
        After your own edit use the new numbers, or pass expect.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["content", "new_text", "new_str", "new_string", "insert_text"], Same(&["text"])),
    habit(&["start_line"], Same(&["from_line"])),
    habit(&["end_line"], Same(&["to_line"])),
    habit(&["insert_line"], Converted(convert::line_to_insert_after)),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    file_path: String,
    /// From 1; one past the last line appends
    from_line: i64,
    /// Empty, with to_line, deletes the lines
    text: String,
    /// Replace through this line
    to_line: Option<i64>,
    /// Text that from_line must contain
    expect: Option<String>,
    dry_run: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let last = input.to_line.map(|line| line_number("to_line", line)).transpose()?;
    let target = Target { first: line_number("from_line", input.from_line)?, last };
    Change::of_sent_text(call, TOOL.about.name).dry_run(input.dry_run).edit_lines(
        &input.file_path,
        target,
        |path, lines| {
            let expected = input.expect.as_deref().unwrap_or("").trim_end_matches(['\r', '\n']);
            if !lines.line(target.first).contains(expected) {
                fail!(
                    Conflict,
                    "Line {} of {path} does not contain {expected:?}, so nothing was changed. It reads:\n{}",
                    target.first,
                    target.show(lines)
                );
            }
            put(lines, target, &input.text)
        },
    )
}
