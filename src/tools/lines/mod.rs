//! TermPipe's names for the edit engine. Unlike TermPipe's, their lines count from 1.

use base::error::Result;
use edit::lines::{Target, put};
use edit::replace::{Several, TextReplacement};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::line_number;
use super::change::{Change, Changed};
use super::{About, Effect, Tool, ToolDefinition};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::common::{NEW, OLD};
use crate::tools::habits::{Habit, habit};

pub static TOOLS: &[&dyn Tool] = &[&INSERT_LINES, &REPLACE_LINES, &DELETE_LINES, &REPLACE_AT_LINE, &SMART_REPLACE];

fn put_lines(call: &Call, tool: &'static str, path: &str, target: Target, text: &str) -> Result<Reply<Changed>> {
    Change::of_sent_text(call, tool).edit_lines(path, target, |_, lines| put(lines, target, text))
}

fn range(start_line: i64, end_line: i64) -> Result<Target> {
    Ok(Target { first: line_number("start_line", start_line)?, last: Some(line_number("end_line", end_line)?) })
}

#[derive(Deserialize, JsonSchema)]
struct InsertLines {
    path: String,
    line_number: i64,
    content: String,
}

static INSERT_LINES: ToolDefinition<InsertLines, Changed> = ToolDefinition {
    about: About::new("insert_lines", Effect::Change, "Insert lines before a line. Lines count from 1."),

    run: |call, input| {
        let target = Target { first: line_number("line_number", input.line_number)?, last: None };
        put_lines(call, INSERT_LINES.about.name, &input.path, target, &input.content)
    },
};

#[derive(Deserialize, JsonSchema)]
struct ReplaceLines {
    path: String,
    start_line: i64,
    end_line: i64,
    content: String,
}

static REPLACE_LINES: ToolDefinition<ReplaceLines, Changed> = ToolDefinition {
    about: About::new(
        "replace_lines",
        Effect::Change,
        "Replace a range of lines. Lines count from 1, and both ends are included.",
    ),

    run: |call, input| {
        put_lines(call, REPLACE_LINES.about.name, &input.path, range(input.start_line, input.end_line)?, &input.content)
    },
};

#[derive(Deserialize, JsonSchema)]
struct DeleteLines {
    path: String,
    start_line: i64,
    end_line: i64,
}

static DELETE_LINES: ToolDefinition<DeleteLines, Changed> = ToolDefinition {
    about: About::new(
        "delete_lines",
        Effect::Change,
        "Delete a range of lines. Lines count from 1, and both ends are included.",
    ),

    run: |call, input| {
        put_lines(call, DELETE_LINES.about.name, &input.path, range(input.start_line, input.end_line)?, "")
    },
};

#[derive(Deserialize, JsonSchema)]
struct ReplaceAtLine {
    path: String,
    line_number: i64,
    old_text: String,
    new_text: String,
    /// Replace every match on that line
    replace_all: Option<bool>,
}

static REPLACE_AT_LINE: ToolDefinition<ReplaceAtLine, Changed> = ToolDefinition {
    about: About {
        habits: &[REPLACE_AT_LINE_HABITS],
        ..About::new("replace_at_line", Effect::Change, "Replace the first match on one line. Lines count from 1.")
    },

    run: |call, input| {
        let line = Some(line_number("line_number", input.line_number)?);
        let request = TextReplacement {
            old: &input.old_text,
            new: &input.new_text,
            several: if input.replace_all == Some(true) { Several::All } else { Several::First },
            line,
            advice: "",
        };
        Change::of_sent_text(call, REPLACE_AT_LINE.about.name).replace(&input.path, request)
    },
};

#[derive(Deserialize, JsonSchema)]
struct SmartReplace {
    path: String,
    old_text: String,
    new_text: String,
    /// Picks the match at this line
    expected_line: Option<i64>,
}

static SMART_REPLACE: ToolDefinition<SmartReplace, Changed> = ToolDefinition {
    about: About {
        habits: &[SMART_REPLACE_HABITS],
        ..About::new(
            "smart_replace",
            Effect::Change,
            "Replace text that occurs once in a file, or once at expected_line.",
        )
    },

    run: |call, input| {
        let line = input.expected_line.map(|line| line_number("expected_line", line)).transpose()?;
        let request = TextReplacement {
            old: &input.old_text,
            new: &input.new_text,
            several: Several::Refuse,
            line,
            advice: "Add neighbouring text, or pick one with expected_line.",
        };
        Change::of_sent_text(call, SMART_REPLACE.about.name).replace(&input.path, request)
    },
};

#[rustfmt::skip]
const REPLACE_AT_LINE_HABITS: &[Habit] = &[
    habit(OLD, Same(&["old_text"])),
    habit(NEW, Same(&["new_text"])),
];

#[rustfmt::skip]
const SMART_REPLACE_HABITS: &[Habit] = &[
    habit(OLD, Same(&["old_text"])),
    habit(NEW, Same(&["new_text"])),
];
