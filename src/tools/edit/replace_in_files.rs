use base::error::{Code, Error, Result};
use base::text::pattern::Pattern;
use base::text::reply::{counted, listed};
use edit::template::RegexTemplate;
use ide::replace::{Replacement, by_syntax, by_text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::change::{Change, Changed, Refactoring, refuse_everything};
use crate::tools::code::Mode;
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::common::{MATCHING, NEW, OLD};
use crate::tools::habits::{Habit, habit};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About {
        searches_folders: true,
        habits: &[HABITS, MATCHING],
        ..About::new("replace_in_files", Effect::Change, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Replace search_code's matches in many files, all or nothing. With mode ast, pad($A, $B) → \
        pad($B, $A) changes code of that shape, and no comment or string.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(OLD, Same(&["pattern"])),
    habit(NEW, Same(&["replacement"])),
];

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    pattern: String,
    /// May use $1 in regex mode, $NAME in ast mode
    replacement: String,
    path: Option<String>,
    mode: Option<Mode>,
    glob: Option<String>,
    /// Refuse unless it has this many matches
    expected_count: Option<i64>,
    dry_run: Option<bool>,
    /// Even past the undo history's limit
    force: Option<bool>,
    /// In ast mode: write what is certain, despite doubts
    leave_rest: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let expected = input.expected_count.map(|_| at_least("expected_count", input.expected_count, 0, 0)).transpose()?;
    let search = || call.search(input.path.as_slice(), input.glob.as_deref());
    let change = Change::new(call, TOOL.about.name).dry_run(input.dry_run).force(input.force);
    let scope = search()?.scope;
    refuse_everything(&scope)?;
    change.wait_for(scope.tops())?;
    change.apply(|remarks| {
        let search = search()?;
        let force = input.force == Some(true);
        let Replacement { plan, counts } = match input.mode.unwrap_or_default() {
            Mode::Ast => by_syntax(&search, &input.pattern, &input.replacement)?,
            Mode::Regex => {
                let pattern = Pattern::regex(&input.pattern, false)?;
                by_text(&search, &pattern, &RegexTemplate::new(&input.replacement, &pattern.regex)?, force)?
            }
            Mode::Text => by_text(
                &search,
                &Pattern::text(&input.pattern, false)?,
                &RegexTemplate::literal(&input.replacement),
                force,
            )?,
        };
        search.require_complete()?;
        let has_left_some = !plan.doubts.is_empty();
        let edit = Refactoring::new(TOOL.about.name, &input).settle(plan, remarks)?;
        let count: usize = counts.iter().sum();
        let refuse = |code, message| Err(search.remarks().iter().fold(Error::new(code, message), Error::remark));
        if let Some(expected) = expected.filter(|expected| *expected != count) {
            let places = listed(
                counts.iter().zip(&edit.rewrites).map(|(count, rewrite)| format!("{} ({count})", rewrite.path)),
                30,
            );
            let found = counted(count, "match");
            return refuse(Code::Conflict, format!("Found {found}, not {expected}, so nothing was changed. {places}"));
        }
        if count == 0 && expected.is_none() {
            let which = if has_left_some { " that can be replaced safely" } else { "" };
            return refuse(Code::NoMatch, format!("No matches{which} in {}, so nothing was changed.", search.scope));
        }
        remarks.push(format!("{} in {}.", counted(count, "match"), counted(counts.len(), "file")));
        remarks.extend(search.remarks());
        Ok(edit)
    })
}
