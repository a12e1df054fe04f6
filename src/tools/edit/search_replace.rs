use base::error::{Error, Result, fail};
use base::text::lines::Lines;
use edit::replace::{Several, TextReplacement, replace};
use ide::office_text;
use schemars::JsonSchema;
use serde::Deserialize;
use store::commit::workspace_edit::Rewrite;
use store::fs::paths::Resolved;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::{at_least, line_number};
use crate::tools::change::{Change, Changed};
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::common::{NEW, OLD};
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About {
        is_lean: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("search_replace", Effect::Change, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Replace literal text in one file, DOCX and PPTX too: the usual way to edit. It must match once; line endings and \
        indentation are forgiven. The reply has a diff, so there is no need to read the file again.";

const ALIASES: &[Alias] = &[
    alias("edit"),
    alias("edit_file"),
    alias("multi_edit"),
    alias("replace"),
    alias("str_replace"),
    alias("str_replace_editor").advising(OTHER_EDITOR_COMMANDS),
    alias("str_replace_based_edit_tool").advising(OTHER_EDITOR_COMMANDS),
    alias("better_search_replace"),
];

const OTHER_EDITOR_COMMANDS: &str = "To view, create or insert, call read_file, write_file or insert_text.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(OLD, Same(&["old_string"])),
    habit(NEW, Same(&["new_string"])),
    habit(&["replace_all", "allow_multiple"], Same(&["allow_multiple_matches"])),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    file_path: String,
    old_string: Option<String>,
    new_string: Option<String>,
    /// Replace every match
    allow_multiple_matches: Option<bool>,
    /// Picks the match at this line
    line: Option<i64>,
    dry_run: Option<bool>,
    /// Several replacements instead, made in order, all or nothing
    edits: Option<Vec<Replacement>>,
    /// Replace every match, if there are this many
    expected_count: Option<i64>,
    encoding: Option<String>,
    /// A notebook's JSON
    raw: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Replacement {
    old_string: String,
    new_string: String,
    allow_multiple_matches: Option<bool>,
}

fn several(allow_multiple_matches: Option<bool>) -> Several {
    if allow_multiple_matches == Some(true) { Several::All } else { Several::Refuse }
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let change = Change::of_sent_text(call, TOOL.about.name)
        .dry_run(input.dry_run)
        .raw(input.raw)
        .encoding(input.encoding.as_deref())?;
    let edits = input.edits.as_deref().filter(|edits| !edits.is_empty());
    // Some clients fill in every text that they do not use.
    let has_single = [&input.old_string, &input.new_string].into_iter().flatten().any(|text| !text.is_empty());
    match (&input.old_string, &input.new_string, edits) {
        (Some(old), Some(new), None) => {
            let exactly = input.expected_count.map(|_| at_least("expected_count", input.expected_count, 1, 1));
            let request = TextReplacement {
                old,
                new,
                several: exactly.transpose()?.map_or(several(input.allow_multiple_matches), Several::Exactly),
                line: input.line.map(|line| line_number("line", line)).transpose()?,
                advice: "Add neighbouring text, pick one with line, or pass allow_multiple_matches.",
            };
            change.replace(&input.file_path, request)
        }
        (.., Some(edits)) if !has_single && input.line.or(input.expected_count).is_none() => {
            in_order(call, &change, &call.resolve(&input.file_path)?, edits, input.allow_multiple_matches)
        }
        (.., Some(_)) => {
            fail!(InvalidArgument, "With edits, leave out old_string, new_string, line and expected_count.")
        }
        (old, ..) => {
            let missing = if old.is_none() { "old_string" } else { "new_string" };
            fail!(InvalidArgument, "Missing argument '{missing}'. Give old_string and new_string, or edits.")
        }
    }
}

/// Each replacement is made in the text that the one before it leaves.
fn in_order(
    call: &Call,
    change: &Change,
    path: &Resolved,
    edits: &[Replacement],
    all: Option<bool>,
) -> Result<Reply<Changed>> {
    change.wait_for([path])?;
    change.apply(|remarks| {
        let before = change.read_to_replace(path)?;
        let mut after = before.clone();
        for (number, edit) in (1..).zip(edits) {
            let request = TextReplacement {
                old: &edit.old_string,
                new: &edit.new_string,
                several: several(edit.allow_multiple_matches.or(all)),
                line: None,
                advice: "Add neighbouring text, or give that edit allow_multiple_matches.",
            };
            let blame = |error: Error| error.prefixed(format!("Edit {number} of {}: ", edits.len()));
            let strings = change.strings_in(path, &after.text);
            let (planned, matches) = replace(&Lines::new(&after.text), path.shown(), request, strings)
                .map_err(|error| blame(change.with_advice(error, path, request.old)))?;
            remarks.extend(planned.remarks.iter().map(|remark| format!("Edit {number}: {remark}")));
            after = office_text::apply(path, &after, planned.splices, &matches, call.parser()).map_err(blame)?;
        }
        Ok(vec![Rewrite::new(path, Some(before), after)].into())
    })
}
