use std::cell::RefCell;

use base::error::{Code, Error, Result, fail};
use base::text::reply::counted;
use ide::check::doubt::Concern;
use ide::rename::left::{Mention, counts};
use ide::rename::new_name::checked_name;
use ide::rename::plan::RenameRequest;
use ide::rename::trial::{Renamed, rename};
use ide::select::word_of;
use schemars::JsonSchema;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use serde::{Deserialize, Serialize};
use syntax::query::Query;

use super::target::Target;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed, Refactoring};
use crate::tools::habits::Meaning::{Converted, Same};
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::place::context_of;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        searches_folders: true,
        habits: &[HABITS],
        ..About::new("rename_symbol", Effect::Change, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Rename a definition, its overrides and its uses in every file. \
        If any use is in doubt, it writes nothing and lists those.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["path"], Converted(convert::defining_file_or_folder)),
    habit(&["old_name", "old", "from"], Same(&["name"])),
    habit(&["new", "to"], Same(&["new_name"])),
    habit(&["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
];

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    /// A name, or Class.method
    name: String,
    new_name: String,
    /// The defining file, if there are several
    file_path: Option<String>,
    /// Default: the repository
    root_dir: Option<String>,
    dry_run: Option<bool>,
    /// path:line where the name is used; reaches locals
    at: Option<String>,
    /// path:line of doubtful uses to rename too
    also: Option<Vec<String>>,
    /// Write what is certain, despite doubts
    leave_rest: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    changed: Changed,
    /// Every line that still has the old name
    left: Vec<Mention>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let change = Change::new(call, TOOL.about.name).dry_run(input.dry_run).without_type_check();
    let target = Target::new(call, &change, &input.name, [&input.file_path, &input.at, &input.root_dir], &input.also)?;
    let left = RefCell::new(vec![]);
    let reply = change.apply(|remarks| {
        let search = context_of(call, &target.scope)?;
        let analyzer = &call.analyzer(&search, call.deadline.clone());
        let (entity, name, continues_earlier_rename) = choose_either(analyzer, &target, &input.new_name)?;
        let home = analyzer.file(entity.file);
        let new_name = &checked_name(home.language, &entity.name, &input.new_name)?;
        let request = RenameRequest {
            new_name,
            also: &target.also,
            continues_earlier_rename,
            admits: &|path| target.scope.covers(path),
        };
        let Renamed { plan, left: mentions, places } = rename(analyzer, entity, &request)?;
        let advice =
            call.absence_remark(analyzer).filter(|_| plan.doubts.iter().any(|it| it.concern == Concern::UnknownUse));
        remarks.push(format!("Renamed {name} of {} to {new_name} in {}.", home.path, counted(places, "place")));
        let edit = Refactoring::new(TOOL.about.name, &input)
            .settle(plan, remarks)
            .map_err(|error| advice.iter().fold(error, Error::remark))?;
        remarks.extend(counts(&mentions));
        if mentions.is_empty() && search.remarks().is_empty() {
            remarks.push("No mention of the old name is left.".to_owned());
        }
        remarks.extend(search.remarks());
        left.replace(mentions);
        Ok(edit)
    })?;
    Ok(reply.map(|changed| Output { changed, left: left.into_inner() }))
}

/// The symbol under its old name, or with `also` the one that an earlier call has renamed, which the flag tells.
fn choose_either(analyzer: &Analyzer, target: &Target, new_name: &str) -> Result<(Entity, String, bool)> {
    let query = &target.query;
    let under_old_name = target.choose(analyzer, query);
    let renamed = query.written.strip_suffix(query.bare_name()).filter(|_| !target.also.is_empty());
    let renamed = renamed.and_then(|owner| Query::new(&format!("{owner}{new_name}")).ok());
    match (under_old_name, renamed.and_then(|renamed| target.choose(analyzer, &renamed).ok())) {
        (Ok(_), Some(_)) if query.parts().count() == 1 => fail!(
            Ambiguous,
            "Both '{}' and '{new_name}' are defined, so it is unclear whether this call goes on with a rename or starts one. \
            Give file_path, or the qualified name.",
            query.written
        ),
        (Err(error), Some((entity, _))) if matches!(error.code, Code::SymbolNotFound | Code::Ambiguous) => {
            analyzer.read_every_file_containing(word_of(query));
            Ok((entity.formerly(word_of(query)), query.written.clone(), true))
        }
        (found, _) => found.map(|(entity, name)| (entity, name, false)),
    }
}
