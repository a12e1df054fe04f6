use base::error::Result;
use base::text::lines::Lines;
use index::source::NoGrammar;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use syntax::outline::Kind;
use syntax::skeleton::signature;

use super::folder_map::{self, FileEntry};
use super::overview::{Overview, SymbolRow};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About {
        is_lean: true,
        searches_folders: true,
        aliases: ALIASES,
        ..About::new("structure", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "List a file's symbols with their line ranges, or map a folder: its files and their main symbols, the \
        most referenced first. Start with it in an unfamiliar repository or a long file. Every name works in read_symbol.";

const ALIASES: &[Alias] = &[alias("get_symbols_overview")];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Default: the workspace
    path: Option<String>,
    /// Entries to skip
    offset: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: String,
    /// A file's
    symbols: Vec<SymbolRow>,
    /// A folder's
    files: Vec<FileEntry>,
    /// What was skipped or left out
    remarks: Vec<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let typed = input.path.as_deref().unwrap_or(".");
    let path = call.resolve(typed)?;
    if path.real().is_dir() {
        let reply = folder_map::render(call, &path, typed, at_least("offset", input.offset, 0, 0)?)?;
        let remarks = reply.remarks();
        return Ok(reply.map(|files| Output { path: path.to_string(), symbols: vec![], files, remarks }));
    }
    let source = &call.source(&path, NoGrammar::Refuse)?;
    let lines = &Lines::new(&source.text);
    let symbols = source.outline.symbols.iter().filter(|symbol| !symbol.is_minor).collect();
    let reply = Overview { call, source, lines, offset: input.offset }.symbols(symbols, |symbol| {
        let entry = SymbolRow::new(source, lines, symbol);
        let mut row = format!("{}{} {}-{}", "  ".repeat(entry.depth), symbol.label(), entry.start_line, entry.end_line);
        // Several of these can share a type's name.
        if symbol.kind == Kind::Impl {
            row += &format!(" ({})", signature(&source.outline, &source.text, symbol));
        }
        (row, entry)
    })?;
    let remarks = reply.remarks();
    Ok(reply.map(|items| Output { path: source.path.to_string(), symbols: items, files: vec![], remarks }))
}
