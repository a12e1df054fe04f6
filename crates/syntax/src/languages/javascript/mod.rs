//! JavaScript and TypeScript. oxc outlines valid code; tree-sitter takes over when oxc rejects it.
//! What counts as a definition is decided once, in `shapes`.

pub(crate) mod aliases;
mod fallback;
pub(super) mod names;
mod nesting;
mod shapes;
pub(crate) mod specs;
pub mod transpile;
mod visitor;

use base::text::reply::prefix;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use crate::builder::Builder;
use crate::names::model::Names;
use crate::outline::SyntaxError;
use crate::recovery;
use crate::recovery::Mended;
use crate::tree::Rules;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
}

impl Dialect {
    /// The ways to read a file, likeliest first. Its name does not settle which one it needs.
    fn source_types(self) -> Vec<SourceType> {
        match self {
            Self::JavaScript => vec![SourceType::jsx().with_unambiguous(true), SourceType::jsx().with_module(true)],
            Self::TypeScript => {
                vec![SourceType::ts().with_module(true), SourceType::d_ts(), SourceType::ts().with_script(true)]
            }
            Self::Tsx => vec![SourceType::tsx().with_module(true)],
        }
    }

    const fn rules(self) -> &'static Rules {
        match self {
            Self::JavaScript => &fallback::JAVASCRIPT,
            Self::TypeScript => &fallback::TYPESCRIPT,
            Self::Tsx => &fallback::TSX,
        }
    }
}

pub enum Rejection {
    Errors(Vec<SyntaxError>),
    TooDeep,
}

/// Parses with oxc, on a stack that is deep enough, and hands the program to `use_program`.
pub fn with_program<Output: Send>(
    dialect: Dialect,
    text: &str,
    use_program: impl FnOnce(&Program) -> Output + Send,
) -> Result<Output, Rejection> {
    nesting::on_sufficient_stack(text, || {
        let options =
            ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..Default::default() };
        let mut first_errors = None;
        for source_type in dialect.source_types() {
            let allocator = Allocator::default();
            let parsed = Parser::new(&allocator, text, source_type).with_options(options).parse();
            if !parsed.panicked && !parsed.diagnostics.has_errors() {
                return Ok(use_program(&parsed.program));
            }
            let errors = parsed.diagnostics.errors().map(|error| SyntaxError {
                offset: error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0),
                message: error.message.to_string(),
            });
            first_errors.get_or_insert_with(|| errors.collect());
        }
        Err(Rejection::Errors(first_errors.unwrap_or_default()))
    })
    .unwrap_or(Err(Rejection::TooDeep))
}

/// Flow's annotations are close enough to TypeScript's.
fn dialect_of(named: Dialect, text: &str) -> Dialect {
    if named == Dialect::JavaScript && prefix(text, 1000).contains("@flow") { Dialect::Tsx } else { named }
}

pub(super) fn outline(dialect: Dialect, text: &str, builder: &mut Builder) {
    let dialect = dialect_of(dialect, text);
    if let Err(rejection) = with_program(dialect, text, |program| visitor::outline(program, builder)) {
        recover(dialect, text, rejection, builder);
    }
}

/// As [`outline`], with the names.
pub(super) fn facts(dialect: Dialect, text: &str, builder: &mut Builder) -> Option<Names> {
    let dialect = dialect_of(dialect, text);
    let both = |program: &Program| {
        visitor::outline(program, builder);
        names::read(dialect, text, program)
    };
    with_program(dialect, text, both).map(Some).unwrap_or_else(|rejection| {
        let mended = recover(dialect, text, rejection, builder)?;
        let source = str::from_utf8(&mended.source).ok()?;
        Some(mended.without_holes(with_program(dialect, source, |program| names::read(dialect, text, program)).ok()?))
    })
}

fn recover(dialect: Dialect, text: &str, rejection: Rejection, builder: &mut Builder) -> Option<Mended> {
    let mended = recovery::outline(dialect.rules(), text, builder).mended;
    // tree-sitter rejects much valid TypeScript, so only oxc's errors are reported.
    builder.clear_errors();
    if let Rejection::Errors(errors) = rejection {
        errors.into_iter().for_each(|error| builder.error(error.offset, error.message));
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outline::Symbol;

    #[test]
    fn both_outliners_agree_on_the_fixtures() {
        for (dialect, name) in [
            (Dialect::TypeScript, "sample.ts"),
            (Dialect::Tsx, "sample.tsx"),
            (Dialect::JavaScript, "sample.js"),
            (Dialect::JavaScript, "sample.jsx"),
        ] {
            let text =
                std::fs::read_to_string(format!("{}/../../__test__/fixtures/{name}", env!("CARGO_MANIFEST_DIR")))
                    .unwrap();
            let (mut by_oxc, mut by_tree) = (Builder::new(&text), Builder::new(&text));
            assert!(with_program(dialect, &text, |program| visitor::outline(program, &mut by_oxc)).is_ok(), "{name}");
            recovery::outline(dialect.rules(), &text, &mut by_tree);
            let (by_oxc, by_tree) = (by_oxc.finish(), by_tree.finish());
            for (left, right) in by_oxc.symbols.iter().zip(&by_tree.symbols) {
                // The grammar fails between two members of the sample's class, which is then flagged, with its right range.
                assert_eq!(*left, Symbol { is_doubtful: false, ..right.clone() }, "{name}");
            }
            assert_eq!(by_oxc.symbols.len(), by_tree.symbols.len(), "{name}");
            assert_eq!(by_oxc.imports, by_tree.imports, "{name}");
            assert_eq!(by_oxc.comments, by_tree.comments, "{name}");
            for (offset, _) in text.char_indices().filter(|(_, character)| character.is_alphabetic()) {
                assert_eq!(by_oxc.is_code(offset), by_tree.is_code(offset), "{name} at {offset}");
            }
        }
    }
}
