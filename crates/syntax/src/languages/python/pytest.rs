//! The names that pytest ties together: fixtures, the parameters that ask for them, and those of `parametrize`.

use tree_sitter::Node;

use super::annotations::quoted_name;
use crate::names::model::{ANY, DeclarationId, Role, Traits};
use crate::names::reader::{Reader, field};
use crate::tree::children;

/// The last name of what a decorator calls, and its arguments.
fn parts<'a, 't>(r: &Reader<'t>, decorator: Node<'a>) -> Option<(&'t str, Vec<Node<'a>>)> {
    let expression = decorator.named_child(0)?;
    let name = r.text(&field(expression, "function").unwrap_or(expression)).rsplit('.').next()?;
    Some((name, field(expression, "arguments").into_iter().flat_map(children).collect()))
}

/// Call it once the function has been read.
pub fn note_fixtures(r: &mut Reader, function: DeclarationId, decorators: &[Node]) {
    let Some(inner) = r[function].inner else { return };
    let (mut is_injected, mut given) = (r.names.name_of(function).starts_with("test"), vec![]);
    for (name, arguments) in decorators.iter().filter_map(|decorator| parts(r, *decorator)).collect::<Vec<_>>() {
        let has_keyword =
            |keyword| arguments.iter().any(|it| field(*it, "name").is_some_and(|it| r.text(&it) == keyword));
        let (has_own_name, is_indirect) = (has_keyword("name"), has_keyword("indirect"));
        match (name, arguments.first()) {
            ("fixture" | "yield_fixture", _) => {
                r[function].traits.set(Traits::FIXTURE, !has_own_name);
                is_injected = true;
            }
            ("parametrize", Some(&names)) => {
                // The names are one string with commas, or a list of strings.
                for string in std::iter::once(names).chain(children(names)).filter_map(quoted_name) {
                    let text = r.text(&string);
                    for name in text
                        .split(',')
                        .map(str::trim)
                        .filter(|name| r.declared_in(inner, name).is_some())
                        .collect::<Vec<_>>()
                    {
                        let start = string.start_byte() + name.as_ptr().addr() - text.as_ptr().addr();
                        r.in_scope(inner, |r| r.name(&(start..start + name.len()), ANY));
                        if !is_indirect {
                            given.push(name);
                        }
                    }
                }
            }
            // Hypothesis gives parameters values of its own.
            ("given", _) => return,
            _ => {}
        }
    }
    for id in r.names.inside(function, Role::Parameter).collect::<Vec<_>>() {
        let name = r.names.name_of(id);
        let is_asked_for =
            !given.contains(&name) && !matches!(name, "self" | "cls") && !r[id].is(Traits::OPTIONAL | Traits::REST);
        r[id].traits.set(Traits::INJECTED, is_injected && is_asked_for);
    }
}
