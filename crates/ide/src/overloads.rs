//! Which of the functions of one name a call reaches, as far as the call's own text tells.

use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::{Def, FileId};
use syntax::outline::Symbol;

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

/// Whether the function of `home` takes as many arguments as follow the name. It may, where that is unclear.
pub fn takes_as_many(home: &File, function: &Symbol, after_name: &str) -> bool {
    // C++ has a variable's name between a class and its constructor's arguments.
    let list = after_name.trim_start_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | ' '));
    count_list(list, false).zip(count_list(&home.text[function.name_span.end..], true)).is_none_or(|(given, taken)| {
        given.all + usize::from(given.is_open) >= taken.needed && (given.all <= taken.all || taken.is_open)
    })
}

/// Whether `def` is what `symbol` of the same file declares. A constructor's declaration starts before its name.
pub fn is_declared_by(analyzer: &Analyzer, def: Def, symbol: &Symbol) -> bool {
    (symbol.full_start..symbol.name_span.end).contains(&(analyzer.declaration(def).start as usize))
}

pub fn symbol_of<'a>(analyzer: &'a Analyzer, function: Def) -> Option<&'a Symbol> {
    let mut symbols = analyzer.file(function.file).outline.symbols.iter();
    symbols.find(|it| it.kind.is_callable() && is_declared_by(analyzer, function, it))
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
    if analyzer.rules(id).has_overloads {
        prefer(&|def| {
            symbol_of(analyzer, def).is_none_or(|it| takes_as_many(analyzer.file(def.file), it, &file.text[name.end..]))
        });
    }
    let call = file.names.constructs.call_at(name.end).filter(|_| functions.len() > 1);
    call.and_then(|call| language.pick_overload(analyzer, id, call, &functions)).map_or(functions, |def| vec![def])
}
