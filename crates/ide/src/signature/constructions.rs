//! Finds what calls a constructor, which is seldom by the constructor's own name.

use std::collections::{BTreeMap, BTreeSet};

use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use semantics::value::{Def, FileId, Sought, Value};
use syntax::names::constructs::{Call, Mark};
use syntax::names::model::{ANY, Expr, Role};

use super::parameters::Signature;
use crate::check::doubt::Concern;
use crate::check::draft::Draft;
use crate::language::SignatureSyntax;
use crate::references::{Subject, each_use};
use semantics::hierarchy::type_def;

/// Whether a class is used as a value that may be called later: in a table or a list, raised, or given type arguments.
fn is_kept_for_later(file: &File, name: &Span) -> bool {
    let (before, after) = (file.text[..name.start].trim_end(), &file.text[name.end..]);
    let is_item = after.trim_start().starts_with([',', ']', '}']);
    let is_in_table = before.strip_suffix(':').is_some_and(|key| key.ends_with(['"', '\'']));
    // A bracket right after a name holds type arguments.
    let is_in_list = before
        .rfind(['[', ']', '(', ')', '{', '}'])
        .is_some_and(|at| before[at..].starts_with('[') && before[..at].ends_with([' ', '=', '(']));
    let is_raised = before.ends_with("raise") && !after.starts_with(['(', '.']);
    let is_specialised = after.starts_with('[') && after.lines().next().is_some_and(|line| line.contains("]("));
    is_item && (is_in_table || is_in_list) || is_raised || is_specialised
}

/// The calls that reach a constructor through its class, a subclass, `super` or `this`.
pub fn constructions<'c>(
    analyzer: &'c Analyzer<'c>,
    is_taken: &dyn Fn(&File, usize) -> bool,
    constructor: Def,
    signature: &Signature,
    syntax: &SignatureSyntax,
    calls: &mut BTreeMap<(FileId, usize), &'c Call>,
    draft: &mut Draft,
) {
    let Some(class) = analyzer.owner_of(constructor) else { return };
    let classes: Vec<_> = std::iter::once(class).chain(analyzer.subtypes(class)).collect();
    // Where constructors are overloaded, a subclass inherits none, and calls its base's without a word.
    let inherits = !analyzer.rules(class.file).has_overloads;
    let reaches = |own: Def| {
        own == class || inherits && analyzer.constructors(&analyzer.own_instance(own)).contains(&constructor)
    };
    if !inherits && signature.old.is_empty() {
        for &subclass in classes.iter().filter(|&&it| {
            analyzer
                .bases(&analyzer.own_instance(it))
                .iter()
                .any(|base| matches!(base, Value::Instance(def, _) if *def == class))
        }) {
            let (file, own) = (analyzer.file(subclass.file), analyzer.own_constructors(subclass));
            let Some(symbol) = file.symbol_named_at(&analyzer.declaration(subclass).span()) else { continue };
            let is_explicit = |call: &&Call| {
                symbol.declaration.contains(&call.name_end)
                    && matches!(file.names[call.callee], Expr::Super(_) | Expr::This(_))
            };
            if file.names.constructs.calls.iter().filter(is_explicit).count() < own.count().max(1) {
                draft.doubt(Concern::Implicit, file, symbol.name_span.start);
            }
        }
    }
    // A mixin's `super()` leads to whatever follows it among a subclass's bases.
    for &subclass in classes.iter().filter(|_| inherits && !signature.only_adds_options()) {
        let ancestors = analyzer.ancestry(&analyzer.own_instance(subclass)).into_iter().filter_map(|it| type_def(&it));
        let mixins = ancestors
            .take_while(|&it| it != class)
            .filter(|it| !classes.contains(it) && !analyzer.inherits(class, *it));
        for own in mixins.flat_map(|it| analyzer.own_constructors(it)) {
            draft.doubt(Concern::Implicit, analyzer.file(own.file), analyzer.declaration(own).start as usize);
        }
    }
    for method in classes
        .iter()
        .filter(|&&it| reaches(it) && !signature.only_adds_options())
        .flat_map(|&it| analyzer.inside(it, Role::Function))
    {
        if syntax.rebuilders.contains(&analyzer.name_of(method)) {
            draft.doubt(Concern::Implicit, analyzer.file(method.file), analyzer.declaration(method).start as usize);
        }
    }
    let mut files: BTreeSet<_> = classes.iter().map(|class| class.file).collect();
    for &class in classes.iter().filter(|&&class| !analyzer.name_of(class).is_empty()) {
        each_use(
            analyzer,
            Subject::Symbol(&analyzer.entity(class)),
            |_| true,
            |id, found| {
                let file = analyzer.file(id);
                let is_referred_to = |name: &Span| {
                    file.names.constructs.marked(Mark::ConstructorReference).any(|it| it.contains(&name.start))
                };
                let is_kept = |name: &Span| {
                    analyzer.rules(id).is_dynamic
                        && !file.outline.literals.contains(name.start)
                        && is_kept_for_later(file, name)
                        && !signature.only_adds_options()
                };
                for name in found
                    .iter()
                    .map(|it| &it.span)
                    .filter(|name| reaches(class) && (is_referred_to(name) || is_kept(name)))
                {
                    draft.doubt(Concern::NotACall, file, name.start);
                }
                files.insert(id);
                true
            },
        );
    }
    for (id, call) in
        files.into_iter().flat_map(|id| analyzer.names(id).constructs.calls.iter().map(move |call| (id, call)))
    {
        let is_keyword = matches!(analyzer.names(id)[call.callee], Expr::Super(_) | Expr::This(_));
        let constructors_of = |value: &Value| match value {
            Value::Type(def) if classes.contains(def) && reaches(*def) => {
                analyzer.constructors(&analyzer.own_instance(*def))
            }
            Value::Instance(..) if is_keyword => analyzer.constructors(value),
            _ => vec![],
        };
        let mut reached: Vec<_> = analyzer.values(id, call.callee).iter().flat_map(constructors_of).collect();
        let arity = u8::try_from(call.arguments.len()).ok();
        reached.retain(|&def| analyzer.fits(def, Sought { word: "", space: ANY, arity, from: id }));
        let picked = if reached.len() > 1 {
            analyzer.language(id).pick_overload(analyzer, id, call, &reached)
        } else {
            reached.first().copied()
        };
        let file = analyzer.file(id);
        if picked == Some(constructor) || reached.contains(&constructor) && is_taken(file, call.name_end) {
            calls.insert((id, call.list_start()), call);
        } else if picked.is_none() && reached.contains(&constructor) {
            draft.doubt(Concern::UnknownUse, file, call.name_end);
        }
        if (syntax.is_class_of_instance)(&file.text[call.span.start..call.name_end])
            && reached.is_empty()
            && classes.iter().any(|it| it.file == id)
            && !signature.only_adds_options()
        {
            if is_taken(file, call.name_end) {
                calls.insert((id, call.list_start()), call);
            } else {
                draft.doubt(Concern::UnknownUse, file, call.name_end);
            }
        }
        // A class that is handed on may be called there.
        let callee = file.names.use_at(call.name_end.saturating_sub(1)).map_or("", |name| &file.text[name.span()]);
        let is_handed_on = |argument: &&syntax::names::constructs::Argument| {
            analyzer
                .values(id, argument.value)
                .iter()
                .any(|it| matches!(it, Value::Type(_)) && constructors_of(it).contains(&constructor))
        };
        if let Some(argument) = call.arguments.iter().find(is_handed_on).filter(|_| {
            !["instance", "subclass", "raises", "throw", "super"]
                .iter()
                .any(|word| callee.to_lowercase().contains(word))
        }) {
            draft.doubt(Concern::NotACall, file, argument.span.start);
        }
    }
}
