//! The new list of parameters, matched to the old one by name.

use base::error::{Result, fail};
use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::files::File;
use syntax::language::Language;
use syntax::names::constructs::{Parameter, ParameterKind, ParameterList};

use crate::language::SignatureSyntax;
use syntax::references::mentions;

/// One parameter, with its parts as text.
#[derive(Clone)]
pub struct Slot {
    pub text: String,
    pub name: String,
    pub kind: ParameterKind,
    pub written_type: Option<String>,
    pub default: Option<String>,
}

impl Slot {
    pub fn of(text: &str, parameter: &Parameter) -> Self {
        let part = |span: &Option<Span>| span.clone().map(|span| text[span].to_owned());
        let (name, written_type) = (text[parameter.name.clone()].to_owned(), part(&parameter.written_type));
        // In `a, b int`, the type stands after a later name.
        let shared = written_type
            .as_ref()
            .filter(|_| parameter.written_type.as_ref().is_some_and(|it| it.start > parameter.span.end));
        let text = shared.map_or_else(|| text[parameter.span.clone()].to_owned(), |shared| format!("{name} {shared}"));
        Self { text, name, kind: parameter.kind, written_type, default: part(&parameter.default) }
    }

    pub fn is_optional(&self) -> bool {
        self.default.is_some() || self.kind != ParameterKind::Plain
    }

    /// A call gives it exactly one argument, or none.
    pub fn is_single(&self) -> bool {
        matches!(self.kind, ParameterKind::Plain | ParameterKind::Optional)
    }
}

/// Without a receiver, which always stays as it is.
pub fn slots(file: &File, list: &ParameterList) -> Vec<Slot> {
    list.parameters.iter().filter(|it| it.kind != ParameterKind::Receiver).map(|it| Slot::of(&file.text, it)).collect()
}

pub struct NewParameter {
    pub slot: Slot,
    /// Its index in the old list.
    pub old: Option<usize>,
    /// What the existing calls pass.
    pub value: Option<String>,
}

pub struct Signature {
    pub old: Vec<Slot>,
    pub new: Vec<NewParameter>,
}

impl Signature {
    /// Whether every call that worked still works as it is written.
    pub fn only_adds_options(&self) -> bool {
        let is_kept = |(index, new): (usize, &NewParameter)| match self.old.get(index) {
            Some(old) => new.old == Some(index) && (new.slot.is_optional() || !old.is_optional()),
            None => new.slot.is_optional() && new.value.is_none(),
        };
        self.new.len() >= self.old.len() && self.new.iter().enumerate().all(is_kept)
    }
}

fn parse(analyzer: &Analyzer, language: Language, syntax: &SignatureSyntax, declared: &[String]) -> Option<Vec<Slot>> {
    let text = [syntax.around_parameters[0], &declared.join(",\n"), syntax.around_parameters[1]].concat();
    let facts = analyzer
        .search
        .index
        .facts(language, &text, &analyzer.deadline)
        .ok()
        .filter(|it| it.outline.errors.is_empty())?;
    let list = facts.names.constructs.parameter_lists.iter().min_by_key(|list| list.span.start)?;
    Some(list.parameters.iter().map(|it| Slot::of(&text, it)).collect::<Vec<_>>())
        .filter(|slots| slots.len() == declared.len())
}

/// `declared` and `values` are as the user gave them.
pub fn read(
    analyzer: &Analyzer,
    file: &File,
    list: &ParameterList,
    syntax: &SignatureSyntax,
    declared: &[String],
    values: &[String],
) -> Result<Signature> {
    let old = slots(file, list);
    let receiver =
        list.parameters.first().filter(|it| it.kind == ParameterKind::Receiver).map(|it| Slot::of(&file.text, it));
    let mut declared: Vec<_> = declared.iter().map(|text| text.trim().to_owned()).collect();
    if let Some(receiver) = receiver
        && declared.first().is_some_and(|first| [&receiver.name, &receiver.text].contains(&first))
    {
        declared.remove(0);
    }
    // A bare name would drop a written type, which nobody means.
    for text in &mut declared {
        if let Some(typed) = old.iter().find(|slot| slot.name == *text && slot.written_type.is_some()) {
            text.clone_from(&typed.text);
        }
    }
    let Some(parsed) = parse(analyzer, file.language, syntax, &declared) else {
        fail!(
            InvalidArgument,
            "({}) is no list of parameters in {}. Give each parameter as it would be declared, as an item of its own.",
            declared.join(", "),
            file.language.name
        );
    };
    let mut new: Vec<_> = parsed
        .into_iter()
        .map(|slot| NewParameter {
            old: old.iter().position(|it| it.name == slot.name && !it.name.is_empty()),
            slot,
            value: None,
        })
        .collect();
    for (index, parameter) in new.iter().enumerate() {
        let (Slot { name, .. }, earlier) = (&parameter.slot, &new[..index]);
        let is_by_keyword = earlier.iter().any(|it| it.slot.kind == ParameterKind::Rest || it.slot.text == "*");
        if name.is_empty() || earlier.iter().any(|it| it.slot.name == *name) {
            fail!(InvalidArgument, "Each parameter needs a name of its own, and '{}' has none.", parameter.slot.text);
        }
        let reads = |later: &&NewParameter| {
            parameter
                .slot
                .default
                .as_ref()
                .is_some_and(|default| mentions(file.language, default, &later.slot.name).next().is_some())
        };
        if let Some(later) = new[index + 1..].iter().find(reads).filter(|_| syntax.placeholder.is_some()) {
            fail!(
                InvalidArgument,
                "The default of '{name}' reads '{}', which must therefore come before it.",
                later.slot.name
            );
        }
        let declares_field =
            |slot: &Slot| slot.text.split_once(' ').is_some_and(|(first, _)| syntax.field_modifiers.contains(&first));
        if let Some(field) =
            parameter.old.map(|at| &old[at]).filter(|old| declares_field(old) && !declares_field(&parameter.slot))
        {
            fail!(InvalidArgument, "'{}' also declares a field. Keep its modifier, or give only its name.", field.text);
        }
        if parameter.old.is_some_and(|at| old[at].is_single() != parameter.slot.is_single()) {
            fail!(Unsupported, "'{name}' cannot change between one argument and any number of them.");
        }
        let may_follow_default = is_by_keyword || syntax.placeholder.is_some() || parameter.slot.is_optional();
        if !may_follow_default && earlier.iter().any(|it| it.slot.default.is_some()) {
            fail!(InvalidArgument, "'{name}' has no default, so it cannot follow a parameter that has one.");
        }
        if earlier.iter().any(|it| it.slot.kind == ParameterKind::KeywordRest)
            || is_by_keyword && !file.language.names.has_named_arguments
        {
            fail!(InvalidArgument, "'{name}' cannot follow a parameter that takes the rest of the arguments.");
        }
    }
    for given in values {
        let (name, value) = given.split_once('=').unwrap_or((given, ""));
        match new
            .iter_mut()
            .find(|it| it.slot.name == name.trim() && it.slot.is_single())
            .filter(|_| !value.trim().is_empty())
        {
            Some(parameter) => parameter.value = Some(value.trim().to_owned()),
            None => fail!(
                InvalidArgument,
                "values takes name=expression for one of the parameters, and was given '{given}'."
            ),
        }
    }
    Ok(Signature { old, new })
}
