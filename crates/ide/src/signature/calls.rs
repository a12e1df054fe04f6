//! Writes a call's arguments for the new parameters.

use base::error::Result;
use base::text::Span;
use semantics::files::File;
use syntax::names::constructs::{Argument, ArgumentKind, Call, ParameterKind};

use super::list::{self, with_label};
use super::parameters::{NewParameter, Signature};
use crate::check::doubt::Concern;
use crate::language::SignatureSyntax;
use syntax::names::model::Use;

/// Why a call was not rewritten.
pub enum Obstacle {
    Doubt(Concern),
    /// The name of a parameter that it must be given, and that has no value.
    NoValue(String),
}

pub struct CallSite<'a> {
    pub file: &'a File,
    pub call: &'a Call,
    /// Its first argument is the instance, as in `Door.open(door)`.
    pub passes_instance: bool,
    /// The user has said that the order of its arguments' effects does not matter.
    pub is_vouched: bool,
}

/// Which arguments each of the old parameters is given.
fn assigned<'c>(file: &File, arguments: &'c [Argument], signature: &Signature) -> Option<Vec<Vec<&'c Argument>>> {
    let (old, mut next) = (&signature.old, 0);
    let mut given = vec![vec![]; old.len()];
    let of_kind = |kind| old.iter().position(|slot| slot.kind == kind);
    for argument in arguments {
        while old.get(next).is_some_and(|slot| slot.text == "/") {
            next += 1;
        }
        let is_rest = old.get(next).is_some_and(|slot| slot.kind == ParameterKind::Rest);
        let index = match &argument.kind {
            ArgumentKind::Keyword(name, _) => old
                .iter()
                .position(|slot| slot.is_single() && slot.name == file.text[name.clone()])
                .or(of_kind(ParameterKind::KeywordRest))?,
            _ if is_rest && !file.text[argument.span.clone()].starts_with("**") => next,
            ArgumentKind::Spread => return None,
            ArgumentKind::Positional if !old.get(next)?.is_single() => return None,
            ArgumentKind::Positional => {
                next += 1;
                next - 1
            }
        };
        given[index].push(argument);
    }
    Some(given)
}

impl CallSite<'_> {
    /// Whether the arguments, worked out in this order, could give other values or effects than they did.
    fn changes_effects(&self, arguments: &[Argument], order: &[&Argument], syntax: &SignatureSyntax) -> bool {
        let names = &self.file.names;
        let is_dropped = |argument: &&Argument| order.iter().all(|kept| kept.span != argument.span);
        let takes_from = |one: &Argument, other: &Argument| {
            let is_it = |found: &Use| self.file.text[found.span()] == self.file.text[one.span.clone()];
            syntax.moves_values
                && self.file.text[one.span.clone()] != self.file.text[other.span.clone()]
                && names.uses_in(&other.span).iter().any(is_it)
        };
        let interfere = |one: &Argument, other: &Argument| {
            names.has_effects(one) && !names.is_constant(other) || takes_from(one, other)
        };
        let is_swapped = |(index, later): (usize, &&Argument)| {
            order[index + 1..].iter().any(|earlier| {
                earlier.span.start < later.span.start && (interfere(earlier, later) || interfere(later, earlier))
            })
        };
        arguments.iter().filter(is_dropped).any(|argument| names.has_effects(argument))
            || order.iter().enumerate().any(is_swapped)
    }

    /// The new text of its list. `text_of` gives a part of the file, with the calls inside it rewritten.
    pub fn rewritten(
        &self,
        signature: &Signature,
        syntax: &SignatureSyntax,
        text_of: &dyn Fn(Span) -> String,
    ) -> Result<String, Obstacle> {
        let Self { file, call, .. } = *self;
        let other_shape = || Obstacle::Doubt(Concern::OtherShape);
        let list = call.list.as_ref().ok_or(Obstacle::Doubt(Concern::NotACall))?;
        // A keyword that went to `**kwargs` would now go to a new parameter.
        let is_new =
            |name: &Span| signature.new.iter().any(|new| new.old.is_none() && new.slot.name == file.text[name.clone()]);
        if call.arguments.iter().any(|it| matches!(&it.kind, ArgumentKind::Keyword(name, _) if is_new(name)))
            && signature.old.iter().any(|it| it.kind == ParameterKind::KeywordRest)
        {
            return Err(Obstacle::Doubt(Concern::ChangedMeaning));
        }
        if signature.only_adds_options() && signature.new.iter().all(|new| new.value.is_none()) {
            return Ok(text_of(list.clone()));
        }
        let (instance, arguments) =
            call.arguments.split_at_checked(usize::from(self.passes_instance)).ok_or_else(other_shape)?;
        let given = assigned(file, arguments, signature).ok_or_else(other_shape)?;
        let is_call = |argument: &Argument| file.names.constructs.calls.iter().any(|inner| inner.span == argument.span);
        let has_rest = signature.old.iter().any(|slot| slot.kind == ParameterKind::Rest);
        if syntax.spreads_results && has_rest && matches!(arguments, [only] if is_call(only)) {
            return Err(other_shape());
        }
        let is_missing =
            |(slot, given): (&super::parameters::Slot, &Vec<&Argument>)| given.is_empty() && !slot.is_optional();
        if !syntax.ignores_extra_arguments && signature.old.iter().zip(&given).any(is_missing) {
            return Err(other_shape());
        }
        let labelled = |argument: &Argument| text_of(with_label(file, list, &argument.span));
        let given_to = |new: &NewParameter| new.old.map_or(&[][..], |at| &given[at]);
        let has_keywords = file.language.names.has_named_arguments;
        let (mut items, mut order): (Vec<_>, Vec<&Argument>) = (instance.iter().map(labelled).collect(), vec![]);
        // The parameters that were passed over, and need a stand-in if a later one is given by position.
        let (mut skipped, mut by_keyword): (Vec<&NewParameter>, bool) = (vec![], false);
        let mut keywords = vec![];
        for (index, new) in signature.new.iter().enumerate() {
            let later = &signature.new[index + 1..];
            let needs_position = later
                .iter()
                .any(|it| it.slot.text == "/" || it.slot.kind == ParameterKind::Rest && !given_to(it).is_empty());
            let old_default = new.old.and_then(|at| signature.old[at].default.as_ref());
            let (value, argument) = match (given_to(new), &new.value) {
                _ if !new.slot.is_single() => (None, None),
                ([argument], _) if let ArgumentKind::Keyword(_, start) = argument.kind => {
                    (Some(text_of(start..argument.span.end)), Some(*argument))
                }
                ([argument], _) => (Some(labelled(argument)), Some(*argument)),
                (_, Some(value)) => (Some(value.clone()), None),
                _ if new.slot.is_optional()
                    || new.old.is_some() && old_default.is_none() && syntax.placeholder.is_some() =>
                {
                    skipped.push(new);
                    continue;
                }
                _ => (Some(old_default.cloned().ok_or_else(|| Obstacle::NoValue(new.slot.name.clone()))?), None),
            };
            // `undefined` asks for the default, which is gone.
            let loses_default = syntax.placeholder.is_some() && old_default.is_some() && new.slot.default.is_none();
            if loses_default && !self.is_vouched && argument.is_some_and(|it| !file.names.is_constant(it)) {
                return Err(Obstacle::Doubt(Concern::LostDefault));
            }
            let was_keyword = argument.is_some_and(|it| it.kind != ArgumentKind::Positional);
            by_keyword |= has_keywords && !needs_position && value.is_some() && (was_keyword || !skipped.is_empty());
            let rest = if value.is_none() { given_to(new) } else { &[] };
            if by_keyword && let Some(value) = &value {
                let written =
                    argument.filter(|_| was_keyword).map_or_else(|| format!("{}={value}", new.slot.name), labelled);
                keywords.push((argument, written));
            } else if new.slot.kind == ParameterKind::KeywordRest {
                keywords.extend(rest.iter().map(|argument| (Some(*argument), labelled(argument))));
            } else if value.is_some() || !rest.is_empty() {
                for passed in skipped.drain(..) {
                    items.push(
                        syntax
                            .placeholder
                            .map(str::to_owned)
                            .or(passed.slot.default.clone())
                            .ok_or_else(other_shape)?,
                    );
                }
                items.extend(value.into_iter().chain(rest.iter().map(|argument| labelled(argument))));
                order.extend(argument.iter().chain(rest));
            }
            by_keyword |= new.slot.kind == ParameterKind::Rest || new.slot.text == "*";
        }
        // Keywords keep the order that they had, and new ones come last.
        keywords.sort_by_key(|(argument, _)| argument.map_or(usize::MAX, |it| it.span.start));
        order.extend(keywords.iter().filter_map(|(argument, _)| *argument));
        items.extend(keywords.into_iter().map(|(_, written)| written));
        if !self.is_vouched && self.changes_effects(arguments, &order, syntax) {
            return Err(Obstacle::Doubt(Concern::SideEffects));
        }
        let old: Vec<_> = call.arguments.iter().map(|argument| with_label(file, list, &argument.span)).collect();
        list::rewritten(file, list, &old, &items, syntax).ok_or_else(other_shape)
    }
}
