//! Writes the new parameters into a definition, an override or an interface.

use semantics::files::File;
use syntax::names::constructs::{ParameterKind, ParameterList};

use super::list;
use super::parameters::{Signature, Slot, slots};
use crate::language::SignatureSyntax;

/// The parameters of another declaration of the function, which may name them in its own way. `None` if they cannot be
/// matched to the main one's.
fn adapted(signature: &Signature, own: &[Slot], syntax: &SignatureSyntax) -> Option<Vec<Slot>> {
    let old = &signature.old;
    let singles = own.iter().take_while(|slot| slot.is_single()).count();
    // It passes on whatever it is given.
    if singles == 0
        && own.iter().any(|slot| slot.kind == ParameterKind::Rest)
        && old.first().is_none_or(Slot::is_single)
        && syntax.ignores_extra_arguments | own.iter().any(|it| it.kind == ParameterKind::KeywordRest)
    {
        return Some(own.to_vec());
    }
    let is_alike = own.iter().zip(old).all(|(own, old)| own.is_single() == old.is_single());
    (is_alike && (own.len() >= old.len() || syntax.ignores_extra_arguments)).then_some(())?;
    let is_unnamed = own.first().is_some_and(|slot| slot.name.is_empty());
    let mut written = vec![];
    for new in &signature.new {
        let kept = new.old.and_then(|at| Some((&old[at], own.get(at)?)));
        written.push(match kept {
            Some((old, own)) if old.text == new.slot.text => own.clone(),
            _ if is_unnamed => Slot {
                text: new.slot.text[new.slot.name.len()..].trim().to_owned(),
                name: String::new(),
                ..new.slot.clone()
            },
            // Its own annotations or modifiers would be lost.
            Some((old, own)) if own.text.split_whitespace().count() > old.text.split_whitespace().count() => {
                return None;
            }
            Some((_, own)) => Slot {
                text: new.slot.text.replacen(&new.slot.name, &own.name, 1),
                name: own.name.clone(),
                ..new.slot.clone()
            },
            None => new.slot.clone(),
        });
    }
    // One that ignored the last arguments goes on doing so.
    if own.len() < old.len() {
        let used = signature.new.iter().rposition(|new| new.old.is_some_and(|at| at < own.len()));
        written.truncate(used.map_or(0, |last| last + 1));
    }
    written.extend(own.iter().skip(old.len()).cloned());
    Some(written)
}

/// The new text of a list. `None` if it has a shape that cannot be rewritten.
pub fn rewritten(file: &File, list: &ParameterList, signature: &Signature, syntax: &SignatureSyntax) -> Option<String> {
    let new = adapted(signature, &slots(file, list), syntax)?;
    let receiver = list.parameters.first().filter(|it| it.kind == ParameterKind::Receiver);
    let types: Vec<_> = new.iter().filter_map(|slot| slot.written_type.as_deref()).collect();
    let result =
        file.text[list.span.end..].split(['{', ';']).next().and_then(|head| head.split("where").next()).unwrap_or("");
    (syntax.allows_types)(receiver.map(|it| &file.text[it.span.clone()]), &types, result).then_some(())?;
    let was_grouped =
        list.parameters.iter().any(|it| it.written_type.as_ref().is_some_and(|written| written.start > it.span.end));
    let mut items = Vec::from_iter(receiver.map(|it| file.text[it.span.clone()].to_owned()));
    for (index, slot) in new.iter().enumerate() {
        let shares_type =
            new.get(index + 1).is_some_and(|next| next.is_single() && next.written_type == slot.written_type);
        items.push(if syntax.groups_types && was_grouped && shares_type { &slot.name } else { &slot.text }.clone());
    }
    list::rewritten(
        file,
        &list.span,
        &list.parameters.iter().map(|it| it.span.clone()).collect::<Vec<_>>(),
        &items,
        syntax,
    )
}
