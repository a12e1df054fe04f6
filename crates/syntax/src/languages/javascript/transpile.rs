//! Turns TypeScript and JSX into JavaScript that Node can run, for `import_symbol`.

use std::path::Path;

use base::error::{Result, fail};
use oxc_allocator::Allocator;
use oxc_codegen::Codegen;
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use oxc_transformer::{HelperLoaderMode, TransformOptions, Transformer};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Transpiled {
    code: String,
    is_module: bool,
}

pub fn transpile(path: &Path, text: &str) -> Result<Transpiled> {
    let source_type = SourceType::from_path(path).unwrap_or_else(|_| SourceType::tsx());
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, source_type).parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        fail!(Unsupported, "{} has a syntax error: {}", path.display(), error.message);
    }
    let mut program = parsed.program;
    let mut options = TransformOptions::default();
    options.decorator.legacy = true;
    // The helpers are then expected on a global, which the child process provides.
    options.helper_loader.mode = HelperLoaderMode::External;
    let scoping = SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
    Transformer::new(&allocator, path, &options).build_with_scoping(scoping, &mut program);
    let is_module = program.body.iter().any(|statement| statement.is_module_declaration());
    Ok(Transpiled { code: Codegen::new().build(&program).code, is_module })
}
