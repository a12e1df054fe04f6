//! Which of the functions of one name a call reaches, as far as the call's own text tells.

use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::{Def, FileId, Sought};
use syntax::names::model::Traits;
use syntax::outline::Symbol;

/// The items of a list in brackets, how many of those cannot be left out, and whether more may follow.
struct List {
    /// Without what they have in brackets.
    items: Vec<String>,
    needed: usize,
    is_open: bool,
}

/// The list at the start of `text`. `None` where angle brackets or a comment make the commas unclear.
fn read_list(text: &str, is_declaration: bool) -> Option<List> {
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
    Some(List { needed, is_open: has_lambda || items.iter().any(|item| is_rest(&item)), items })
}

/// Whether the function of `home` takes as many arguments as follow the name. It may, where that is unclear.
pub fn takes_as_many(home: &File, function: &Symbol, after_name: &str) -> bool {
    // C++ has a variable's name between a class and its constructor's arguments.
    let list = after_name.trim_start_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | ' '));
    read_list(list, false).zip(read_list(&home.text[function.name_span.end..], true)).is_none_or(|(given, taken)| {
        let count = given.items.len();
        count + usize::from(given.is_open) >= taken.needed && (count <= taken.items.len() || taken.is_open)
    })
}

/// Those of `overloads` that announce a C or C++ function. Of several with as many parameters, any one stands for it,
/// since calls are told apart only by their number of arguments.
pub fn prototypes_of(analyzer: &Analyzer, home: &File, function: &Symbol, overloads: &[Def]) -> Vec<Def> {
    let parameters = |text: &str| read_list(text, true).map(|list| list.items);
    let of_def = |def: Def| parameters(&analyzer.file(def.file).text[analyzer.declaration(def).span().end..]);
    let own = parameters(&home.text[function.name_span.end..]);
    let mut found: Vec<_> =
        overloads.iter().copied().filter(|&def| analyzer.declaration(def).is(Traits::PROTOTYPE)).collect();
    if own.is_none() || !overloads.iter().any(|def| analyzer.rules(def.file).has_overloads) {
        return found;
    }
    found.retain(|&def| of_def(def).is_none_or(|it| Some(it.len()) == own.as_ref().map(Vec::len)));
    let chosen = found.iter().find(|&&def| of_def(def) == own).or(found.first()).map(|&def| of_def(def));
    found.retain(|&def| Some(of_def(def)) == chosen);
    found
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
    let call = file.names.constructs.call_at(name.end);
    let arity = call.and_then(|it| it.arguments.len().try_into().ok());
    if analyzer.rules(id).has_overloads {
        prefer(&|def| analyzer.fits(def, Sought { arity, from: id, ..analyzer.as_sought(def) }));
        prefer(&|def| {
            symbol_of(analyzer, def).is_none_or(|it| takes_as_many(analyzer.file(def.file), it, &file.text[name.end..]))
        });
    }
    let call = call.filter(|_| functions.len() > 1);
    call.and_then(|call| language.pick_overload(analyzer, id, call, &functions)).map_or(functions, |def| vec![def])
}
