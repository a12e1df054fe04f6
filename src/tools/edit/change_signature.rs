use base::error::Result;
use base::text::reply::counted;
use ide::signature::plan::SignatureChange;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::target::Target;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed, Refactoring};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::place::context_of;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About {
        searches_folders: true,
        habits: &[HABITS],
        ..About::new("change_signature", Effect::Change, DESCRIPTION)
    },
    run,
};

const DESCRIPTION: &str = "Add, remove or reorder a function's parameters, in its definition, its overrides and every call. \
    For JS, TS, Python, Go, Rust and Java.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["symbol", "symbol_name", "function"], Same(&["name"])),
    habit(&["params", "new_parameters"], Same(&["parameters"])),
];

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// A name, or Class.method
    name: String,
    /// The whole new list, as declared; matched to the old by name
    parameters: Vec<String>,
    /// name=expression: what existing calls pass for a new parameter
    #[schemars(extend("x-pairs" = true))]
    values: Option<Vec<String>>,
    /// The defining file, if there are several
    file_path: Option<String>,
    /// path:line of its definition; picks an overload
    at: Option<String>,
    dry_run: Option<bool>,
    /// path:line of doubtful calls to change too
    also: Option<Vec<String>>,
    /// Write what is certain, despite doubts
    leave_rest: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let change = Change::new(call, TOOL.about.name).dry_run(input.dry_run).without_type_check();
    let target = Target::new(call, &change, &input.name, [&input.file_path, &input.at, &None], &input.also)?;
    change.apply(|remarks| {
        let search = context_of(call, &target.scope)?;
        let analyzer = &call.analyzer(&search, call.deadline.clone());
        let (entity, name) = target.choose(analyzer, &target.query)?;
        let values = input.values.as_deref().unwrap_or_default();
        let (plan, calls) = SignatureChange {
            analyzer,
            parameters: &input.parameters,
            values,
            also: &target.also,
            at: target.at.as_ref().map(|(_, line)| *line),
        }
        .plan(entity)?;
        remarks.push(format!("Changed the parameters of {name}, which has {}.", counted(calls, "call")));
        Refactoring::new(TOOL.about.name, &input).settle(plan, remarks)
    })
}
