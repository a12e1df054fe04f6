//! Which of the functions of one name a call reaches, as far as the call's own text tells.

use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::value::{Def, FileId};

/// How many items a list in brackets has, how many of those cannot be left out, and whether more may follow.
struct Count {
    all: usize,
    needed: usize,
    is_open: bool,
}

/// The list at the start of `text`. `None` where angle brackets or a comment make the commas unclear.
fn count_list(text: &str, is_declaration: bool) -> Option<Count> {
    let (mut depth, mut quote, mut items) = (0, None, vec![String::new()]);
    let mut letters = text.trim_start().strip_prefix('(')?.chars();
    loop {
        match (letters.next()?, quote) {
            ('\\', Some(_)) => _ = letters.next(),
            (letter, Some(open)) => quote = Some(open).filter(|open| *open != letter),
            (letter @ ('"' | '\''), _) => {
                quote = Some(letter);
                items.last_mut()?.push(letter);
            }
            ('/', _) => return None,
            ('<', _) if !is_declaration && depth == 0 => return None,
            ('(' | '[' | '{', _) => {
                depth += 1;
                items.last_mut()?.push('(');
            }
            ('<', _) if is_declaration => depth += 1,
            (')', _) if depth == 0 => break,
            (')' | ']' | '}', _) => depth -= 1,
            ('>', _) if is_declaration && depth > 0 => depth -= 1,
            (',', _) if depth == 0 => items.push(String::new()),
            (letter, _) => items.last_mut()?.extend((depth == 0).then_some(letter)),
        }
    }
    items.retain(|item| !matches!(item.trim(), "" | "void"));
    let is_rest = |item: &&String| item.contains("...") || ["params ", "vararg "].iter().any(|it| item.contains(it));
    // A C# extension's receiver is listed only if it is called as a static method.
    let is_optional = |item: &&String| item.contains('=') || item.trim_start().starts_with("this ") || is_rest(item);
    let needed = items.len() - items.iter().filter(is_optional).count();
    // A lambda may follow the brackets.
    let has_lambda = !is_declaration && letters.as_str().trim_start_matches(' ').starts_with('{');
    Some(Count { all: items.len(), needed, is_open: has_lambda || items.iter().any(|item| is_rest(&item)) })
}

fn takes_as_many(analyzer: &Analyzer, function: Def, given: &Count) -> bool {
    let (file, start) = (analyzer.file(function.file), analyzer.declaration(function).start as usize);
    // A constructor's declaration starts before its name.
    let symbol = file
        .outline
        .symbols
        .iter()
        .find(|it| it.name_span.end > start && it.full_start <= start && it.kind.is_callable());
    symbol.and_then(|it| count_list(&file.text[it.name_span.end..], true)).is_none_or(|taken| {
        given.all + usize::from(given.is_open) >= taken.needed && (given.all <= taken.all || taken.is_open)
    })
}

/// Those of `functions` that the call whose name is at `name` may mean. It is never none of them.
pub fn reached(analyzer: &Analyzer, id: FileId, name: &Span, mut functions: Vec<Def>) -> Vec<Def> {
    let (file, language) = (analyzer.file(id), analyzer.language(id));
    let mut prefer = |fits: &dyn Fn(Def) -> bool| {
        if functions.len() > 1 && functions.iter().any(|&def| fits(def)) {
            functions.retain(|&def| fits(def));
        }
    };
    prefer(&|def| language.may_call(analyzer, id, name, def));
    if let Some(given) = count_list(&file.text[name.end..], false).filter(|_| analyzer.rules(id).has_overloads) {
        prefer(&|def| takes_as_many(analyzer, def, &given));
    }
    let call = file.names.constructs.call_at(name.end).filter(|_| functions.len() > 1);
    call.and_then(|call| language.pick_overload(analyzer, id, call, &functions)).map_or(functions, |def| vec![def])
}
