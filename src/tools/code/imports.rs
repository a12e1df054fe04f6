use base::error::Result;
use base::text::lines::Lines;
use index::source::NoGrammar;
use schemars::JsonSchema;
use serde::Serialize;

use super::overview::{Input, Overview};
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Output> = ToolDefinition {
    about: About::new(
        "imports",
        Effect::Read,
        "List a file's import, require, use or include statements, with their lines.",
    ),

    run,
};

#[derive(Serialize, JsonSchema)]
struct Import {
    start_line: usize,
    end_line: usize,
    code: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    path: String,
    imports: Vec<Import>,
    /// What was skipped or left out
    remarks: Vec<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Output>> {
    let source = &call.source(&call.resolve(&input.path)?, NoGrammar::Refuse)?;
    let lines = &Lines::new(&source.text);
    let spans: Vec<_> = source.outline.imports.iter().collect();
    let reply = Overview { call, source, lines, offset: input.offset }.page(
        "imports",
        &spans,
        vec![],
        Clone::clone,
        |span| {
            let (start_line, end_line) = lines.numbers_of(span);
            let own = Lines::new(&source.text[span.clone()]);
            let code = own.joined(1, own.count());
            (format!("{start_line}: {code}"), Import { start_line, end_line, code })
        },
    )?;
    let remarks = reply.remarks();
    Ok(reply.map(|items| Output { path: source.path.to_string(), imports: items, remarks }))
}
