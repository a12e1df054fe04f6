mod many;
mod request;
mod template;

use std::path::Path;
use std::time::Duration;

use base::error::{Code, Result, fail};
use base::text::reply::listed;
use ide::moves::file::{importers, move_file};
use index::search::scan::Search;
use store::commit::plan::{Plan, check_writable, is_on_same_device};
use store::commit::workspace_edit::{Move, MoveMethod, WorkspaceEdit};
use store::fs::paths::Resolved;
use store::fs::spelling::canonical;

use self::many::Batch;
use self::request::{Input, project_of, verb};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::change::{Change, Changed, Refactoring};
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::place::context_of;
use crate::tools::{About, Effect, ToolDefinition};

const IMPORTERS_TIME: Duration = Duration::from_secs(2);

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About { aliases: ALIASES, habits: &[HABITS], ..About::new("move_file", Effect::Change, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str =
    "Move, rename or copy a file, folder or glob, and mend imports; or unpack an archive. It never overwrites unasked.";

const ALIASES: &[Alias] = &[alias("rename_file")];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["from", "src", "path", "file_path", "source_path", "old_path"], Same(&["source"])),
    habit(&["moves"], Same(&["pairs"])),
    habit(&["extract", "unzip"], Same(&["unpack"])),
    habit(&["to", "dest", "dst", "target", "destination_path", "new_path"], Same(&["destination"])),
];

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let change = Change::new(call, TOOL.about.name).force(input.force).dry_run(input.dry_run);
    // Some clients fill in every text and list that they do not use.
    let [source, destination] =
        [&input.source, &input.destination].map(|path| path.as_deref().filter(|it| !it.is_empty()));
    let (source, destination) = match (source, destination, input.pairs.as_deref().unwrap_or_default()) {
        (Some(source), Some(destination), []) => (source, destination),
        (None, None, pairs @ [_, ..]) if input.unpack != Some(true) => {
            return Batch::of_pairs(call, pairs)?.run(call, &change, &input);
        }
        (.., [_, ..]) => fail!(InvalidArgument, "With pairs, leave out source, destination and unpack."),
        _ => {
            let missing = if source.is_none() { "source" } else { "destination" };
            fail!(InvalidArgument, "Missing argument '{missing}'. Give source and destination, or pairs.")
        }
    };
    if input.unpack == Some(true) {
        return many::unpack(call, &change, source, destination, &input);
    }
    let exists = |path: &str| call.resolver().resolve_entry(path).is_ok_and(|it| it.real().symlink_metadata().is_ok());
    if !exists(source) {
        // A name with brackets, such as a route's, is more likely missing than a glob.
        match source.contains(['*', '?', '{']).then(|| Batch::of_glob(call, source, destination)) {
            Some(Ok(batch)) => return batch.run(call, &change, &input),
            Some(Err(error)) if source.contains(['*', '?']) => return Err(error),
            _ => return move_one(call, &change, source, destination, &input),
        }
    }
    // Templates and routes have such names themselves.
    let is_literal = |word: String| {
        let folder_end =
            destination.find(&word).and_then(|at| Some(at + destination[at..].find(std::path::is_separator)?));
        source.contains(&word)
            || destination.contains(&format!("{{{word}}}"))
            || folder_end.is_some_and(|end| exists(&destination[..end]))
    };
    match template::placeholders(destination).next().is_some_and(|word| !is_literal(word)) {
        true => move_one(
            call,
            &change,
            source,
            &template::fill(destination, call.resolver().resolve_entry(source)?.real(), 1, 1)?,
            &input,
        ),
        false => move_one(call, &change, source, destination, &input),
    }
}

fn move_one(call: &Call, change: &Change, typed_source: &str, typed: &str, input: &Input) -> Result<Reply<Changed>> {
    let (resolver, is_copy) = (call.resolver(), input.copy.unwrap_or(false));
    // A copy is of what a link leads to; a move is of the link.
    let source = if is_copy { resolver.resolve(typed_source) } else { resolver.resolve_entry(typed_source) }?;
    let destination = resolver.resolve_entry(typed)?;
    let is_plain = is_copy || source.real().is_symlink();
    if input.update_imports == Some(true) && is_plain {
        fail!(InvalidArgument, "update_imports is for a move of a file or folder, and not for a copy or a link.");
    }
    let project = project_of(call, &source).filter(|_| !is_plain);
    let updates_imports = project.is_some() && input.update_imports != Some(false);
    let paths: Vec<_> = project.iter().cloned().chain([source.real().display().to_string()]).collect();
    let context = || context_of(call, &call.search(&paths, None)?.scope);
    let tops: Vec<_> = if updates_imports { context()?.scope.tops().cloned().collect() } else { vec![] };
    change.wait_for(tops.iter().chain([&source, &destination]))?;
    let broken = if updates_imports || project.is_none() {
        None
    } else {
        context().ok().and_then(|search| broken_importers(call, &search, &source))
    };

    let plan = |plan: &mut Plan, may_rename: bool| {
        let is_folder = source.real().symlink_metadata().map_err(|error| source.error("move", &error))?.is_dir();
        let (mut edit, mut remarks) = (WorkspaceEdit::default(), vec![]);
        let mut update = |to: &Path| {
            let search = context()?;
            let plan = move_file(&call.analyzer(&search, call.deadline.clone()), source.real(), to)?;
            Refactoring::new(TOOL.about.name, input).settle(plan, &mut remarks)
        };
        // On a disk that ignores case, the resolver finds the source under the new spelling.
        let respelled = Path::new(typed).file_name().map(|name| source.real().with_file_name(name));
        if let Some(respelled) =
            respelled.filter(|respelled| source == destination && respelled != source.real() && !is_copy)
        {
            if updates_imports {
                edit = update(&respelled)?;
            }
            if edit.moves.is_empty() {
                edit.moves.push(Move {
                    from: source.clone(),
                    to: resolver.found(respelled),
                    method: MoveMethod::Rename,
                });
            }
            return edit.lower(plan).map(|()| (edit, remarks));
        }
        if destination.real().starts_with(source.real()) {
            fail!(InvalidArgument, "{destination} is {source} itself, or inside it.");
        }
        match destination.real().symlink_metadata() {
            _ if !is_folder && (destination.real().is_dir() || typed.ends_with(std::path::is_separator)) => {
                let name = source.real().file_name().unwrap_or_default().display();
                fail!(
                    AlreadyExists,
                    "{destination} is a folder. To put the file in it, give the destination as {destination}/{name}"
                );
            }
            Err(_) => {}
            Ok(_) if input.overwrite != Some(true) => {
                fail!(AlreadyExists, "{destination} already exists. Pass overwrite to replace it.")
            }
            Ok(_) if source.real().starts_with(destination.real()) => {
                fail!(InvalidArgument, "{destination} holds {source}, so it cannot be replaced by it.")
            }
            Ok(_)
                if source.real().is_symlink()
                    && canonical(source.real()).is_some_and(|target| target.starts_with(destination.real())) =>
            {
                fail!(InvalidArgument, "{source} is a link to {destination}, so it cannot replace it.")
            }
            Ok(_) => {
                check_writable(destination.real(), destination.shown())?;
                edit.deletions.push(destination.clone());
            }
        }
        let method = match (is_copy, may_rename) {
            (true, _) => MoveMethod::Copy,
            (false, true) => MoveMethod::Rename,
            (false, false) => MoveMethod::CopyAndDelete,
        };
        if updates_imports {
            edit = WorkspaceEdit { deletions: edit.deletions, ..update(destination.real())? };
        } else {
            edit.moves.push(Move { from: source.clone(), to: destination.clone(), method });
        }
        if method != MoveMethod::Rename
            && let Some(mended) = edit.rewrites.iter().find(|it| it.path.real().starts_with(source.real()))
        {
            fail!(
                InvalidArgument,
                "The imports of {} cannot be mended in a move to another disk. Pass update_imports: false.",
                mended.path
            );
        }
        edit.moves.iter_mut().for_each(|moved| moved.method = method);
        edit.lower(plan).map(|()| (edit, remarks))
    };
    let may_rename = is_on_same_device(source.real(), destination.real());
    let (outcome, (edit, mut remarks)) = match change.commit(|steps| plan(steps, may_rename)) {
        // Two mounts of one device refuse a rename between them too.
        Err(error) if error.code == Code::Unsupported && may_rename && !is_copy => {
            change.commit(|steps| plan(steps, false))
        }
        outcome => outcome,
    }?;
    remarks.extend(edit.deletions.iter().map(|path| format!("This replaces all that was at {path}.")));
    if !edit.rewrites.is_empty() || edit.moves.len() > 1 {
        return Ok(outcome.of_edit(&edit, remarks));
    }
    let (verb, action) = verb(is_copy, input.dry_run == Some(true));
    let mut reply = outcome.of_paths(&format!("{verb} {source} to {destination}"), [(destination.to_string(), action)]);
    remarks.extend(broken);
    reply.notes(&remarks);
    Ok(reply.map(|changed| changed.with_remarks(remarks)))
}

/// A remark that names the files which import `source`, if any do.
fn broken_importers(call: &Call, search: &Search, source: &Resolved) -> Option<String> {
    let deadline = call.deadline.within(IMPORTERS_TIME);
    let search = search.quiet(&deadline);
    let analyzer = call.analyzer(&search, deadline.clone());
    let found = importers(&analyzer, source.real());
    let paths = listed(found.iter().map(|&file| &analyzer.file(file).path), 8);
    match found.is_empty() {
        true => deadline.is_over().then(|| "There was no time to look for files that import it.".to_owned()),
        false => {
            Some(format!("This breaks the imports of {paths}. Without update_imports: false, a move rewrites them."))
        }
    }
}
