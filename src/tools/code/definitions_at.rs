//! Go to definition, for `read_symbol(at)`.

use std::sync::Arc;

use base::error::Result;
use base::text::lines::Lines;
use base::text::reply::counted;
use ide::select::{self, Pointed};
use index::search::definitions::{Definition, Definitions};
use index::source::{NoGrammar, Source};
use semantics::analyzer::Analyzer;
use semantics::value::Def;
use syntax::names::model::Role;
use syntax::outline::{Kind, Symbol};
use syntax::query::Query;

use crate::session::call::Call;
use crate::tools::place::{context_of, line_in_file};

/// The definitions of each name as it is used at `at`, and remarks.
pub fn definitions_at(
    call: &Call,
    at: &str,
    queries: &[Query],
    limit: usize,
) -> Result<(Vec<Definitions>, Vec<String>)> {
    let (path, line) = line_in_file(call, "at", at)?;
    let search = context_of(call, &call.search(&[path.real().display().to_string()], None)?.scope)?;
    let mut analyzer = call.analyzer(&search, call.deadline.clone());
    analyzer.follows_libraries = true;
    let (mut found, mut remarks) = (vec![], vec![]);
    for query in queries {
        // Where the trail ends inside a library, as at a C module, it is still known that the name is not the workspace's.
        let in_workspace = |error| {
            select::definitions_at(&call.analyzer(&search, call.deadline.clone()), &path, line, query)
                .err()
                .unwrap_or(error)
        };
        match select::definitions_at(&analyzer, &path, line, query).map_err(in_workspace)? {
            Pointed::Module(file) => {
                remarks.push(format!("'{}' is the module {}.", query.written, analyzer.file(file).path))
            }
            Pointed::Declarations(all) => {
                let best =
                    all.iter().take(limit).map(|&def| definition(call, &analyzer, def)).collect::<Result<_>>()?;
                if all.len() > limit {
                    remarks.push(format!(
                        "{} of '{}'. Raise limit.",
                        counted(all.len() - limit, "more definition"),
                        query.written
                    ));
                }
                found.push(Definitions { best, total: all.len() });
            }
        }
    }
    Ok((found, remarks))
}

/// A local or a parameter is in no outline, so its line stands for it.
pub fn definition(call: &Call, analyzer: &Analyzer, def: Def) -> Result<Definition> {
    let (file, name_span) = (analyzer.file(def.file), analyzer.declaration(def).span());
    let mut source: Source =
        call.workspace().index.parse(&file.path, file.text.clone(), NoGrammar::Refuse, &call.deadline)?;
    let symbols = &source.outline.symbols;
    let is_it = |symbol: &Symbol| {
        symbol.name_span.end == name_span.end || symbol.name == "default" && symbol.declaration.start == name_span.start
    };
    if let Some(index) = symbols.iter().position(is_it) {
        return Ok(Definition::exact(source, index));
    }
    let (lines, index) = (Lines::new(&file.text), symbols.len());
    let (first, last) = lines.numbers_of(&name_span);
    let start = lines.start(first);
    let symbol = Symbol {
        selector_rest: Box::default(),
        name: analyzer.name_of(def).to_owned(),
        kind: match analyzer.role(def) {
            Role::Field => Kind::Field,
            Role::Function => Kind::Function,
            _ => Kind::Variable,
        },
        parent: symbols.iter().rposition(|symbol| symbol.declaration.contains(&name_span.start)),
        owner: None,
        name_span,
        body: None,
        declaration: start..lines.start(last) + lines.line(last).len(),
        decorators_start: start,
        full_start: start,
        is_prototype: false,
        is_minor: true,
        is_doubtful: false,
    };
    Arc::make_mut(&mut source.outline).symbols.push(symbol);
    Ok(Definition::exact(source, index))
}
