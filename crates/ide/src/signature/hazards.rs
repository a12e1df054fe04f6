//! What a new list of parameters could break besides the calls.

use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::value::{Def, FileId, Value};
use syntax::names::constructs::Mark;
use syntax::names::model::{Expr, Role, ScopeKind, Traits};
use syntax::references::mentions;

use super::parameters::Signature;
use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::language::SignatureSyntax;

/// A new parameter's name may be taken in the function, and its body may read the arguments as a whole.
pub fn in_body(analyzer: &Analyzer, function: Def, signature: &Signature, syntax: &SignatureSyntax, draft: &mut Draft) {
    let (file, Some(inner)) = (analyzer.file(function.file), analyzer.declaration(function).inner) else { return };
    let names = &file.names;
    let is_inside = |scope| names.lineage(scope).find(|&it| names[it].kind != ScopeKind::Block) == Some(inner);
    // Go's receiver stands in a block between its method and its type.
    let is_receivers = |scope| {
        names.lineage(inner).nth(1) == Some(scope)
            && names.lineage(inner).nth(2).is_some_and(|it| names[it].kind == ScopeKind::Extension)
    };
    for new in signature.new.iter().filter(|new| new.old.is_none()) {
        let list = names.constructs.parameters_of(function.id);
        let taken = names.named(&new.slot.name).iter().map(|&id| &names[id]);
        for rival in taken.filter(|it| {
            (is_inside(it.scope) || is_receivers(it.scope))
                && list.is_none_or(|list| !list.span.contains(&(it.start as usize)))
        }) {
            draft.doubt(Concern::ChangedMeaning, file, rival.start as usize);
        }
    }
    for found in names
        .uses
        .iter()
        .filter(|it| syntax.whole_arguments.contains(&&file.text[it.span()]) && !signature.only_adds_options())
    {
        if matches!(names[found.value], Expr::Name { word, scope, .. } if is_inside(scope) && names.named(&names[word]).is_empty())
        {
            draft.doubt(Concern::ChangedMeaning, file, found.start as usize);
        }
    }
}

/// Where functions are overloaded, the new list may be another's, and a lambda may implement the function.
pub fn beside(
    analyzer: &Analyzer,
    entity: &Entity,
    main: Def,
    functions: &[Def],
    signature: &Signature,
    draft: &mut Draft,
) {
    let Some(owner) = analyzer.owner_of(main).filter(|_| analyzer.rules(main.file).has_overloads) else { return };
    let is_constructor = |def: Def| analyzer.declaration(def).is(Traits::CONSTRUCTOR);
    let others: Vec<_> = match is_constructor(main) {
        true => analyzer.own_constructors(owner).collect(),
        false => analyzer.namesakes(entity).to_vec(),
    };
    let is_related = |other: Def| other == owner || analyzer.inherits(other, owner) || analyzer.inherits(owner, other);
    for other in others.into_iter().filter(|it| !functions.contains(it) && analyzer.role(*it) == Role::Function) {
        // One that had as many parameters all along is told apart by its types, as before.
        let is_written = |written: &&str| {
            signature.new.iter().any(|new| new.slot.written_type.as_ref().is_some_and(|it| it.contains(written)))
        };
        let is_apart =
            signature.new.len() == signature.old.len() && !analyzer.parameter_types(other).iter().all(is_written);
        if analyzer.owner_of(other).is_some_and(is_related)
            && analyzer.inside(other, Role::Parameter).count() == signature.new.len()
            && !is_apart
        {
            draft.doubt(Concern::ChangedMeaning, analyzer.file(other.file), analyzer.declaration(other).start as usize);
        }
    }
    // A record's own constructor must list its components.
    let components = || analyzer.inside(owner, Role::Field).filter(|&it| analyzer.declaration(it).is(Traits::PROPERTY));
    if is_constructor(main) && components().count() == signature.old.len() {
        components().take(1).for_each(|it| {
            draft.doubt(Concern::OtherShape, analyzer.file(it.file), analyzer.declaration(it).start as usize)
        });
    }
    let interfaces = functions.iter().filter_map(|&def| analyzer.owner_of(def));
    interfaces
        .filter(|&it| analyzer.declaration(it).is(Traits::INTERFACE))
        .for_each(|it| doubt_lambdas(analyzer, it, draft));
}

fn doubt_lambdas(analyzer: &Analyzer, interface: Def, draft: &mut Draft) {
    let (home, family) = (analyzer.file(interface.file), analyzer.family(interface.file));
    let has_no_body =
        |&def: &Def| home.symbol_named_at(&analyzer.declaration(def).span()).is_none_or(|it| it.body.is_none());
    if analyzer.inside(interface, Role::Function).filter(has_no_body).count() != 1 {
        return;
    }
    let is_it = |value: &Value| matches!(value, Value::Instance(def, _) if *def == interface || analyzer.inherits(*def, interface));
    let naming = analyzer.load_containing(analyzer.name_of(interface), family);
    // A lambda may be passed to a function that takes the interface, from a file that never names it.
    let takers = naming.iter().flat_map(|&file| {
        analyzer.names(file).constructs.parameter_lists.iter().map(move |list| Def { file, id: list.function })
    });
    let takers = takers
        .filter(|&def| analyzer.inside(def, Role::Parameter).any(|it| analyzer.declared_values(it).iter().any(is_it)));
    let names = takers.filter_map(|def| {
        Some(analyzer.name_of(if analyzer.name_of(def).is_empty() { analyzer.owner_of(def)? } else { def }))
    });
    let calling: Vec<FileId> = names.flat_map(|name| analyzer.load_containing(name, family)).collect();
    for &id in naming.iter().chain(&calling) {
        let file = analyzer.file(id);
        for lambda in file.names.constructs.marked(Mark::FunctionValue) {
            let passed = file
                .names
                .constructs
                .call_around(lambda.start)
                .filter(|(call, index)| call.arguments[*index].span == *lambda);
            let expected = passed.map(|(call, index)| {
                analyzer
                    .values(id, call.callee)
                    .iter()
                    .flat_map(|callee| analyzer.expected(id, callee, index))
                    .collect::<Vec<_>>()
            });
            let may_be = |expected: Vec<Value>| {
                expected.iter().any(is_it) || naming.contains(&id) && expected.contains(&Value::Unknown)
            };
            if expected.map_or(naming.contains(&id), may_be) {
                draft.doubt(Concern::Implicit, file, lambda.start);
            }
        }
    }
}

/// The imports and variables whose last use goes with a parameter or an argument.
pub fn left_unused(analyzer: &Analyzer, draft: &mut Draft) {
    let mut unused = vec![];
    for (path, edit) in &draft.edits {
        let Some(id) = analyzer.load(path.real()) else { continue };
        let file = analyzer.file(id);
        let is_dropped = |start: usize, word: &str| {
            edit.splices
                .iter()
                .any(|it| it.span.contains(&start) && mentions(file.language, &it.text, word).next().is_none())
        };
        for found in edit
            .splices
            .iter()
            .flat_map(|it| file.names.uses_in(&it.span))
            .filter(|it| matches!(file.names[it.value], Expr::Name { .. }))
        {
            let word = &file.text[found.span()];
            let source = analyzer.declarations_at(id, found.start as usize).first().copied();
            let is_other = |def: Def| {
                def.file != id
                    || analyzer.role(def) != Role::Alias
                        && !(analyzer.role(def) == Role::Variable && analyzer.is_local(def))
            };
            let mut uses = file
                .names
                .uses
                .iter()
                .filter(|it| file.text[it.span()] == *word && matches!(file.names[it.value], Expr::Name { .. }));
            let stays = |start: usize| {
                !is_dropped(start, word) && analyzer.declarations_at(id, start).first().copied() == source
            };
            if let Some(def) = source.filter(|&def| !is_other(def))
                && !uses.any(|it| stays(it.start as usize))
            {
                unused.push((file, analyzer.declaration(def).start as usize));
            }
        }
    }
    unused.into_iter().for_each(|(file, offset)| draft.doubt(Concern::Unused, file, offset));
}
