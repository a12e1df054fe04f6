use base::error::{Result, fail};
use base::text::encoding::TextEncoding;
use base::text::lines::Lines;
use base::text::reply::size;
use edit::diff::Diff;
use edit::document::Document;
use edit::lines::Target;
use edit::symbol::{Action, Place};
use ide::moves::definition::move_definitions;
use index::search::suggest;
use index::source::{NoGrammar, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use store::fs::read::MAX_PARSED_BYTES;
use syntax::outline::Symbol;
use syntax::query::{Fit, Query};
use syntax::skeleton::signature;

use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::line_number;
use crate::tools::change::{Change, Changed, Refactoring, Replaced};
use crate::tools::code::not_found;
use crate::tools::habits::Meaning::Same;
use crate::tools::habits::{Habit, habit};
use crate::tools::place::{context_of, is_project, refuse_installed};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About { habits: &[HABITS], ..About::new("edit_symbol", Effect::Change, DESCRIPTION) },

    run,
};

const DESCRIPTION: &str = "Replace or delete a whole definition by name, add code before or after it, or move it to another file with its imports. \
    Include any export or pub; comments and decorators stay unless text has its own.";

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["name", "symbol", "symbol_name"], Same(&["name", "symbol", "symbols"])),
    habit(&["content", "new_text", "new_str", "new_string", "insert_text"], Same(&["text"])),
];

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    file_path: String,
    /// A name, or Class.method. For move, several with commas
    name: String,
    action: Action,
    text: Option<String>,
    /// Picks among definitions of that name
    line: Option<i64>,
    dry_run: Option<bool>,
    /// For move: the file, new or not
    to: Option<String>,
    /// For move: write what is certain, despite doubts
    leave_rest: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    let query = Query::new(&input.name)?;
    let line = input.line.map(|line| line_number("line", line)).transpose()?;
    let change = Change::of_sent_text(call, TOOL.about.name).dry_run(input.dry_run);
    match (input.action, input.to.as_deref().filter(|to| !to.is_empty())) {
        (Action::Move, Some(to)) if input.text.as_deref().is_none_or(str::is_empty) => {
            return move_to(call, &change.without_type_check(), &input, to);
        }
        (Action::Move, _) => {
            fail!(InvalidArgument, "move needs to, the file that gets the definition, and takes no text.")
        }
        (_, Some(_)) => fail!(InvalidArgument, "to is only for the action move."),
        _ => {}
    }
    change.edit(&input.file_path, |path, lines| {
        if lines.text().len() as u64 > MAX_PARSED_BYTES {
            fail!(TooLarge, "{path} is too large to parse (limit {}). Use search_replace.", size(MAX_PARSED_BYTES));
        }
        let source = call.workspace().index.parse(path, lines.text().to_owned(), NoGrammar::Refuse, &call.deadline)?;
        let candidates = candidates(&source, &query)?;
        if let Some(line) = line.filter(|_| candidates.len() > 1) {
            change.check_fresh(path, lines, Target { first: line, last: Some(line) })?;
        }
        let symbol = choose(&source, lines, &candidates, line)?;
        let place = Place { language: source.language, outline: &source.outline, lines, symbol, parser: call.parser() };
        let mut edit = place.edit(input.action, input.text.as_deref().unwrap_or(""))?;
        let (first, last) = lines.numbers_of(&symbol.full());
        if matches!(input.action, Action::Replace) {
            let after = Document::new(lines.text(), TextEncoding::UTF8)?.apply(edit.splices.clone())?;
            let declaration = lines.number_at(symbol.declaration.start)..=last;
            change.check_seen(path, &Diff::new(lines.text(), &after.text), Replaced::Definition(declaration))?;
        }
        edit.remarks.extend(
            source.caveat(lines, first, last).map(|caveat| format!("Check the diff. Before this edit, {caveat}")),
        );
        Ok(edit)
    })
}

fn move_to(call: &Call, change: &Change, input: &Input, to: &str) -> Result<Reply<Changed>> {
    let (from, to) = (call.resolve(&input.file_path)?, call.resolve(to)?);
    refuse_installed(call, &from).and(refuse_installed(call, &to))?;
    let folder = from.real().parent().filter(|folder| is_project(call, folder)).unwrap_or(from.real());
    let paths = [folder, from.real()].map(|path| path.display().to_string());
    let context = || context_of(call, &call.search(&paths, None)?.scope);
    change.wait_for(context()?.scope.tops().chain([&to]))?;
    change.apply(|remarks| {
        let (source, mut names) = (call.source(&from, NoGrammar::Refuse)?, vec![]);
        for name in input.name.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let found = candidates(&source, &Query::new(name)?)?;
            let Some(symbol) = found.iter().find(|symbol| symbol.parent.is_none()) else {
                fail!(
                    Unsupported,
                    "Only a top-level definition can move, and {} is inside another.",
                    source.outline.qualified_name(found[0])
                );
            };
            if !names.contains(&symbol.name) {
                names.push(symbol.name.clone());
            }
        }
        let search = context()?;
        let plan = move_definitions(&call.analyzer(&search, call.deadline.clone()), &from, &names, &to)?;
        Refactoring::new(TOOL.about.name, input).settle(plan, remarks)
    })
}

/// A wildcard never chooses what to overwrite.
fn candidates<'a>(source: &'a Source, query: &Query) -> Result<Vec<&'a Symbol>> {
    let found: Vec<_> = query.find(&source.outline).collect();
    let best = found.iter().map(|(_, fit)| *fit).min().filter(|fit| !query.has_wildcard() || *fit == Fit::Exact);
    if best.is_none() {
        return Err(not_found(query, &source.path, &suggest::among(query, [source])));
    }
    Ok(found
        .into_iter()
        .filter(|(_, fit)| Some(*fit) == best)
        .map(|(index, _)| &source.outline.symbols[index])
        .collect())
}

fn choose<'a>(source: &Source, lines: &Lines, candidates: &[&'a Symbol], line: Option<usize>) -> Result<&'a Symbol> {
    let range = |symbol: &Symbol| lines.numbers_of(&symbol.full());
    let mut fitting: Vec<_> = candidates
        .iter()
        .copied()
        .filter(|symbol| line.is_none_or(|line| (range(symbol).0..=range(symbol).1).contains(&line)))
        .collect();
    // A constructor is inside its class, and a line in it means the constructor.
    if let (Some(_), [.., outer, inner]) = (line, &fitting[..])
        && inner.declaration.end <= outer.declaration.end
        && range(inner).0 > range(outer).0
    {
        fitting = vec![inner];
    }
    if let [only] = fitting[..] {
        return Ok(only);
    }
    let describe = |symbol: &&Symbol| {
        let (name, head) = (source.outline.qualified_name(symbol), signature(&source.outline, &source.text, symbol));
        format!("\nline {}: {name}: {head}", lines.number_at(symbol.declaration.start))
    };
    let listing: String = candidates.iter().take(30).map(describe).collect();
    match (line, fitting.len()) {
        (Some(line), 0) => fail!(
            NoMatch,
            "No definition of that name is at line {line} of {}. Pass the line of one of:{listing}",
            source.path
        ),
        (Some(_), _) => fail!(
            Ambiguous,
            "Several definitions of that name share that line of {}. Use search_replace.{listing}",
            source.path
        ),
        (None, count) => fail!(
            Ambiguous,
            "{} has {count} definitions of that name, so nothing was changed. Pick one with line:{listing}",
            source.path
        ),
    }
}
