//! What may call a function without a call that the resolver sees: a template, a config, a built name or a decorator,
//! which may also pass arguments of its own.

use base::error::Result;
use base::text::lines::Lines;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::value::Def;

use crate::check::doubt::{Concern, Doubt};
use crate::languages::refactoring_of;
use crate::rename::plan::RenameRequest;

pub fn unseen_callers(analyzer: &Analyzer, entity: &Entity, function: Def) -> Result<Vec<Doubt>> {
    // Whatever a rename would have to change outside the language's own code is such a caller.
    let mut draft = RenameRequest::whole(&format!("{}_unused_name", entity.name)).plan(analyzer, entity)?.draft;
    draft.doubts.retain(|it| matches!(it.concern, Concern::Template | Concern::OtherLanguage | Concern::BuiltName));
    for (path, file) in draft.edits.iter().filter(|(path, _)| analyzer.load(path.real()).is_none()) {
        let lines = Lines::new(&file.text);
        draft.doubts.extend(file.splices.iter().map(|it| Doubt::new(Concern::NotACall, path, &lines, it.span.start)));
    }
    let (file, name) = (analyzer.file(function.file), analyzer.declaration(function).span());
    if let Some(syntax) = refactoring_of(file.language).modules() {
        let registering = file.decorators_of(&name).filter(|span| !syntax.is_plain_decorator(&file.text[span.clone()]));
        draft.doubts.extend(registering.map(|span| Doubt::at(Concern::LibraryMember, file, span.start)));
    }
    Ok(draft.doubts)
}
