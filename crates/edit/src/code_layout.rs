//! Fits a replacement's template to one match: the match's type arguments, and its lists' line breaks.

use base::text::Span;
use base::text::lines::{Lines, indentation};
use syntax::structural::{CodeMatch, VARIABLE};

/// The brackets around `offset`, and the commas that stand directly in them.
fn list_around(template: &str, offset: usize) -> Option<(Span, Vec<usize>)> {
    let (mut open, mut quote) = (Vec::<(usize, Vec<usize>)>::new(), None);
    for (at, character) in template.char_indices() {
        match character {
            _ if quote.is_some() => quote = quote.filter(|open| *open != character),
            '"' | '\'' | '`' => quote = Some(character),
            '(' | '[' | '{' => open.push((at, vec![])),
            ',' => open.last_mut().into_iter().for_each(|(_, commas)| commas.push(at)),
            ')' | ']' | '}'
                if let Some((start, commas)) = open.pop()
                    && (start..at).contains(&offset) =>
            {
                return Some((start..at, commas));
            }
            _ => {}
        }
    }
    None
}

/// A template that was written on one line gets each item on a line of its own, where the match had that.
pub fn fitted(lines: &Lines, found: &CodeMatch, template: &str) -> String {
    let indent_at = |offset: usize| indentation(lines.line(lines.number_at(offset)));
    let deeper = |offset: usize| indent_at(offset).strip_prefix(indent_at(found.span.start)).unwrap_or("");
    let mut changes: Vec<(Span, String)> = vec![];
    for variable in VARIABLE.find_iter(template).filter(|_| !template.contains('\n')) {
        let list =
            found.captures.get(variable.as_str().trim_start_matches('$')).and_then(|capture| capture.list.as_ref());
        let Some((list, (brackets, commas))) = list.zip(list_around(template, variable.start())) else { continue };
        let spaces_after = |at: usize| at + 1..at + 1 + indentation(&template[at + 1..]).len();
        // Brackets that hold one item and no comma may be a group, which a comma would turn into a tuple.
        let is_call = template[..brackets.start].ends_with(|it: char| it.is_alphanumeric() || it == '_');
        let is_list = is_call || !template[brackets.start..].starts_with('(') || !commas.is_empty();
        let is_same_kind = template.as_bytes()[brackets.start] == lines.text().as_bytes()[list.opening];
        if !is_list || !is_same_kind || changes.iter().any(|(span, _)| *span == spaces_after(brackets.start)) {
            continue;
        }
        let inside = template[..brackets.end].trim_end();
        let separators = std::iter::once(brackets.start).chain(commas).filter(|at| at + 1 < inside.len());
        changes.extend(separators.map(|at| (spaces_after(at), format!("\n{}", deeper(list.first_item)))));
        let comma = if list.has_trailing_comma && !inside.ends_with(',') { "," } else { "" };
        changes.push((inside.len()..brackets.end, format!("{comma}\n{}", deeper(list.opening))));
    }
    if let Some((arguments, at)) = found.type_arguments.clone().zip(template.find('(')) {
        changes.push((at..at, lines.text()[arguments].to_owned()));
    }
    changes.sort_by_key(|(span, _)| span.start);
    let mut fitted = template.to_owned();
    changes.into_iter().rev().for_each(|(span, text)| fitted.replace_range(span, &text));
    fitted
}
