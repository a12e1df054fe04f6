//! Keyword arguments that reach a function through a dictionary, as in `f(**options)`.

use semantics::analyzer::Analyzer;
use semantics::strings::StringAt;
use semantics::value::{Def, FileId, defs_of, is_declared};
use syntax::names::constructs::{Argument, Call};
use syntax::names::model::{Expr, Role};
use syntax::references::mentions;

use crate::check::doubt::Concern;
use crate::check::draft::Draft;

/// Whether the argument unpacks a dictionary. The keywords of a `**kwargs` that is passed on are judged at their own calls.
fn unpacks_dictionary(analyzer: &Analyzer, file: FileId, argument: &Argument) -> bool {
    let is_parameter = |def: &Def| analyzer.role(*def) == Role::Parameter;
    analyzer.file(file).text[argument.span.clone()].starts_with("**")
        && !analyzer.declarations_at(file, argument.span.start + "**".len()).iter().any(is_parameter)
}

/// In each file that unpacks a dictionary into the parameter's function, doubts what may be that parameter's key.
pub fn doubt_unpacked(analyzer: &Analyzer, parameter: Def, draft: &mut Draft) {
    let word = analyzer.name_of(parameter);
    for id in analyzer.load_containing(word, analyzer.family(parameter.file)) {
        let file = analyzer.file(id);
        let reaches_it = |call: &Call| {
            call.arguments.iter().any(|argument| unpacks_dictionary(analyzer, id, argument))
                && defs_of(&analyzer.keyword(id, word, call.callee)).any(|def| def == parameter)
        };
        if !file.names.constructs.calls.iter().any(reaches_it) {
            continue;
        }
        for span in mentions(file.language, &file.text, word) {
            let may_be_key = match file.names.use_at(span.start) {
                Some(found) => {
                    matches!(file.names[found.value], Expr::Keyword { .. })
                        && !is_declared(&analyzer.meaning(id, found.value))
                }
                None => file.outline.literals.contains(span.start) && StringAt::new(file, &span).is_whole(),
            };
            if may_be_key && !draft.touches(&file.path, &span) {
                draft.doubt(Concern::UnknownUse, file, span.start);
            }
        }
    }
}
