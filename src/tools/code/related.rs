//! The lines that `read_symbol(related)` adds to a definition.

use std::time::Duration;

use base::error::Result;
use base::text::lines::Lines;
use base::text::reply::{listed, shorten_around};
use ide::callers::Caller;
use ide::related::{self, Related};
use index::search::definitions::Definition;
use schemars::JsonSchema;
use semantics::analyzer::Analyzer;
use semantics::value::Def;
use serde::Serialize;
use syntax::outline::Symbol;

use super::in_dependencies;
use crate::session::call::Call;
use crate::tools::place::{context_of, is_project};

const TIME: Duration = Duration::from_secs(12);
const MAX_ROWS: usize = 12;
const BY_NAME: &str = " [by name only]";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Relation {
    Caller,
    Callee,
    /// An override, an implementation or a subtype
    Override,
    Test,
    /// It names the function without calling it there, as when it passes it on
    Use,
}

#[derive(Serialize, JsonSchema)]
pub struct Edge {
    /// The qualified name of the definition that was read
    of: String,
    relation: Relation,
    path: String,
    line: usize,
    name: String,
    /// Only its spelling ties it to the definition
    by_name: bool,
}

/// The rows for one definition, and the same as data. Unless it `is_alone` in the reply, its overloads count as part of it.
pub fn related(call: &Call, definition: &Definition, is_alone: bool) -> Result<(Vec<String>, Vec<Edge>)> {
    let (source, symbol) = (&definition.source, definition.symbol());
    let of = source.outline.qualified_name(symbol);
    let (own, workspace) = (source.path.real(), call.resolver().workspace());
    let mut paths = vec![own.display().to_string()];
    // A dependency's callers include the workspace's own.
    let is_dependency = in_dependencies::is_one(call, own) && is_project(call, workspace);
    paths.extend(is_dependency.then(|| workspace.display().to_string()));
    let context = context_of(call, &call.search(&paths, None)?.scope)?;
    let mut analyzer = call.analyzer(&context, call.deadline.within(TIME));
    analyzer.follows_libraries = is_dependency;
    let analyzer = &analyzer;
    let is_overload = |other: &&Symbol| {
        other.name == symbol.name
            && other.parent == symbol.parent
            && other.owner == symbol.owner
            && (!is_alone || *other == symbol)
    };
    let overloads: Vec<_> = source.outline.symbols.iter().filter(is_overload).collect();
    let Some(Related { callers, uses, callees, overrides, tests, is_partial, is_called_implicitly }) =
        analyzer.load(source.path.real()).and_then(|file| related::related(analyzer, file, symbol, &overloads))
    else {
        return Ok((
            vec![format!("--- What is related to {of} is not known: the scopes of {} are not read.", source.path)],
            vec![],
        ));
    };
    let of_uses =
        |all: &[Caller], relation| all.iter().map(|it| of_use(analyzer, &of, relation, it)).collect::<Vec<_>>();
    let callees = callees.iter().map(|&(def, by_name)| of_def(analyzer, &of, Relation::Callee, def, by_name)).collect();
    let overrides = overrides.iter().map(|&def| of_def(analyzer, &of, Relation::Override, def, false)).collect();
    let groups = [
        (format!("Callers of {of}"), of_uses(&callers, Relation::Caller)),
        ("It calls".to_owned(), callees),
        (if symbol.kind.is_type() { "Subtypes" } else { "Overrides, or is overridden by" }.to_owned(), overrides),
        ("Tests within three calls".to_owned(), of_uses(&tests, Relation::Test)),
        ("Named without a call".to_owned(), of_uses(&uses, Relation::Use)),
    ];
    let (mut rows, mut edges) = (vec![], vec![]);
    for (index, (title, found)) in groups.into_iter().enumerate() {
        match found.len() {
            0 if (index == 0 || index == 3) && !is_called_implicitly => rows.push(format!("--- {title}: none found.")),
            0 => {}
            count if count > MAX_ROWS => rows.push(format!("--- {title}, {MAX_ROWS} of {count}:")),
            _ => rows.push(format!("--- {title}:")),
        }
        let (texts, found): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        rows.extend(texts.into_iter().take(MAX_ROWS));
        edges.extend(found);
    }
    if is_called_implicitly {
        rows.push(format!("--- {of} may be called without its name, as an operator is. Such callers are not known."));
    }
    if is_partial || analyzer.deadline.is_over() {
        rows.push("--- Not every file that may use it was read. find_references goes on.".to_owned());
    }
    Ok((rows, edges))
}

fn mark_of(caller: &Caller, relation: Relation) -> &'static str {
    match relation {
        _ if caller.is_by_name => BY_NAME,
        Relation::Test if !caller.calls => " [not by calls alone]",
        _ => "",
    }
}

fn of_use(analyzer: &Analyzer, of: &str, relation: Relation, caller: &Caller) -> (String, Edge) {
    let (file, name) = (analyzer.file(caller.file), &caller.name);
    let lines = Lines::new(&file.text);
    let line = lines.number_at(caller.offset);
    let detail = match (&caller.through, relation) {
        (Some(through), _) => format!(", through {through}"),
        (None, Relation::Test) => String::new(),
        _ => format!(": {}", shorten_around(lines.line(line), caller.offset - lines.start(line), 110).trim()),
    };
    let (lead, mark) = (if name.is_empty() { "" } else { " " }, mark_of(caller, relation));
    let mut more: Vec<_> =
        caller.more_offsets.iter().map(|&offset| lines.number_at(offset)).filter(|it| *it != line).collect();
    more.dedup();
    let more = if more.is_empty() || relation == Relation::Test {
        String::new()
    } else {
        format!(" (and at {})", listed(more, 8))
    };
    let edge = Edge {
        of: of.to_owned(),
        relation,
        path: file.path.to_string(),
        line,
        name: name.clone(),
        by_name: caller.is_by_name,
    };
    (format!("{}:{line}{lead}{name}{mark}{more}{detail}", file.path), edge)
}

fn of_def(analyzer: &Analyzer, of: &str, relation: Relation, def: Def, by_name: bool) -> (String, Edge) {
    let (file, name) = (analyzer.file(def.file), analyzer.qualified_name(def));
    let line = Lines::new(&file.text).number_at(analyzer.declaration(def).start as usize);
    (
        format!("{}:{line} {name}{}", file.path, if by_name { BY_NAME } else { "" }),
        Edge { of: of.to_owned(), relation, path: file.path.to_string(), line, name, by_name },
    )
}
