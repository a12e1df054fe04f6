use base::error::Result;
use base::text::lines::Lines;
use index::source::NoGrammar;
use schemars::JsonSchema;
use serde::Serialize;
use syntax::skeleton::{doc_line, signature};

use super::overview::{Input, Overview, SymbolRow};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "skeleton",
        Effect::Read,
        "Show a file's signatures with the first line of each doc comment, and no bodies. Use it to learn a \
        module's API cheaply.",
    ),

    run,
};

#[derive(Serialize, JsonSchema)]
struct Signature {
    #[serde(flatten)]
    entry: SymbolRow,
    signature: String,
    /// The first line of its doc comment
    #[serde(skip_serializing_if = "Option::is_none")]
    doc: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: String,
    symbols: Vec<Signature>,
    /// What was skipped or left out
    remarks: Vec<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let source = &call.source(&call.resolve(&input.path)?, NoGrammar::Refuse)?;
    let (lines, outline) = (&Lines::new(&source.text), &source.outline);
    let mut symbols: Vec<_> =
        outline.symbols.iter().filter(|symbol| !symbol.is_minor && !outline.is_local(symbol)).collect();
    symbols.dedup_by_key(|symbol| symbol.declaration.clone());
    let reply = Overview { call, source, lines, offset: input.offset }.symbols(symbols, |symbol| {
        let entry = SymbolRow::new(source, lines, symbol);
        let (signature, doc) =
            (signature(outline, &source.text, symbol), doc_line(source.language, outline, &source.text, symbol));
        let comment = doc.as_ref().map(|doc| format!(" {} {doc}", source.language.line_comment)).unwrap_or_default();
        let row =
            format!("{}{}: {signature}{comment}", "  ".repeat(entry.depth), lines.number_at(symbol.declaration.start));
        (row, Signature { entry, signature, doc })
    })?;
    let remarks = reply.remarks();
    Ok(reply.map(|items| Output { path: source.path.to_string(), symbols: items, remarks }))
}
