//! The definitions that leave a file: those that were named, and the private helpers that only they use.

use ::syntax::names::constructs::Statement;
use ::syntax::outline::Symbol;
use base::error::Result;
use base::text::Span;
use base::text::lines::{Lines, indentation, indentation_before};
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::FileId;
use syntax::names::constructs::StatementKind;
use syntax::names::model::{FILE_SCOPE, Role};

use super::needs::needs;
use syntax::names::model::Expr;
use syntax::names::model::ScopeKind;
use syntax::names::model::Use;

/// One top-level statement that moves.
pub struct Piece<'a> {
    pub name: String,
    pub symbol: &'a Symbol,
    pub statement: &'a Statement,
    /// With its comments.
    pub span: Span,
}

/// The statements that define a name, which are several for overloads, or why they cannot move.
pub fn pieces_of<'a>(file: &'a File, name: &str) -> Result<Vec<Piece<'a>>, String> {
    let (lines, constructs, mut pieces) = (Lines::new(&file.text), &file.names.constructs, vec![]);
    let is_top_level = |it: &&Symbol| {
        it.name == name && it.parent.is_none() && it.owner.as_deref().is_none_or(|owner| owner.ends_with("exports"))
    };
    let declarations = file.names.named_in(FILE_SCOPE, name);
    for symbol in
        file.outline.symbols.iter().filter(is_top_level).filter(|it| it.owner.is_none() || declarations.is_empty())
    {
        let Some(statement) = constructs.statement_at(symbol.name_span.start) else { continue };
        if statement.span.start < symbol.full_start
            && indentation_before(&file.text, symbol.declaration.start).is_some_and(|it| !it.is_empty())
        {
            return Err(format!("only a named definition at the top level can move, and '{name}' is none"));
        }
        if matches!(statement.kind, StatementKind::Other | StatementKind::ConditionalImports | StatementKind::MainGuard)
        {
            return Err(format!("one statement defines '{name}' and other names; split it first"));
        }
        let (Span { start, end }, (first, last)) = (symbol.full(), lines.numbers_of(&symbol.full()));
        let after = end + indentation(&file.text[end..]).len();
        let has_comment = file.outline.comments.contains(after);
        if !file.text[lines.start(first)..start].trim().is_empty() || after < lines.end(last) && !has_comment {
            return Err(format!("'{name}' shares a line with other code; give it its own first"));
        }
        // A comment at the end of its last line goes with it.
        pieces.push(Piece {
            name: name.to_owned(),
            symbol,
            statement,
            span: start..if has_comment { lines.end(last) } else { end },
        });
    }
    let mut starts = declarations.iter().map(|&id| file.names[id].start as usize);
    match starts.find(|start| pieces.iter().all(|piece| !piece.span.contains(start))) {
        _ if pieces.is_empty() => {
            Err(format!("only a named definition at the top level can move, and '{name}' is none"))
        }
        Some(start) => Err(format!("'{name}' is also given a value at {}", file.place(start))),
        None => Ok(pieces),
    }
}

/// The top-level statements that go on to set a name up, as `table.key = 1` and `@app.route` do.
pub fn set_up_elsewhere(file: &File, name: &str) -> Option<usize> {
    let runs_at_load = |scope| file.names.lineage(scope).all(|outer| file.names[outer].kind != ScopeKind::Function);
    let sets_it_up = |found: &&Use| {
        let (start, before) = (found.start as usize, file.text[..found.start as usize].trim_end_matches(' '));
        let starts_statement = before.is_empty() || before.ends_with(['\n', ':', ')', '{', ';']);
        let is_in_other = file.names.constructs.statement_at(start).is_some_and(|it| it.kind == StatementKind::Other);
        file.text[found.span()] == *name
            && matches!(file.names[found.value], Expr::Name { scope, .. } if runs_at_load(scope))
            && file.text[found.end as usize..].starts_with(['.', '['])
            && (before.ends_with('@') || starts_statement && is_in_other)
    };
    file.names.uses.iter().find(sets_it_up).map(|found| found.start as usize)
}

/// Adds the private definitions that nothing but the pieces uses, and puts all in the file's order.
pub fn add_helpers<'a>(
    analyzer: &Analyzer,
    id: FileId,
    file: &'a File,
    is_private: impl Fn(&str) -> bool,
    pieces: &mut Vec<Piece<'a>>,
) {
    loop {
        let is_inside = |offset: usize| pieces.iter().any(|piece| piece.span.contains(&offset));
        let is_helper = |word: &String| {
            let is_defined = file.names.named_in(FILE_SCOPE, word).iter().any(|&it| file.names[it].role != Role::Alias);
            (is_defined && pieces.iter().all(|piece| piece.name != *word) && is_private(word)).then_some(())?;
            let own = pieces_of(file, word).ok()?;
            let is_elsewhere =
                |offset: usize| !is_inside(offset) && own.iter().all(|piece| !piece.span.contains(&offset));
            (!needs(analyzer, id, is_elsewhere).contains_key(word)).then_some(own)
        };
        let helpers: Vec<_> = needs(analyzer, id, is_inside).keys().filter_map(is_helper).flatten().collect();
        if helpers.is_empty() {
            return pieces.sort_by_key(|piece| piece.span.start);
        }
        pieces.extend(helpers);
    }
}
