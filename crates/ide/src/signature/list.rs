//! Writes a list of parameters or arguments again, in the layout that it had.

use base::text::Span;
use base::text::lines::indentation_before;
use semantics::files::File;

use crate::language::SignatureSyntax;

/// `list` has its parentheses, if any, and `old` are its items. `None` if a comment between them could lose its place.
pub fn rewritten(file: &File, list: &Span, old: &[Span], new: &[String], syntax: &SignatureSyntax) -> Option<String> {
    let text = &file.text;
    let (Some(first), Some(last)) = (old.first(), old.last()) else {
        // TypeScript's `this` is no parameter, and stands among them.
        let inside = text[list.clone()].trim_start_matches('(').trim_end_matches(')').trim();
        let items = std::iter::once(inside).filter(|it| !it.is_empty()).chain(new.iter().map(String::as_str));
        return Some(format!("({})", items.collect::<Vec<_>>().join(", ")));
    };
    let (opening, closing) =
        if list == first { ("(", ")") } else { (&text[list.start..first.start], &text[last.end..list.end]) };
    let gaps: Vec<_> = old.windows(2).map(|pair| &text[pair[0].end..pair[1].start]).collect();
    let keeps_places = old.len() <= new.len() && old.iter().zip(new).all(|(old, new)| text[old.clone()] == *new);
    let has_comment = file
        .outline
        .comments
        .from(list.start)
        .take_while(|it| it.start < list.end)
        .any(|comment| old.iter().all(|item| !item.contains(&comment.start)));
    let has_attribute =
        gaps.iter().chain([&opening]).any(|gap| syntax.attribute_start.is_some_and(|start| gap.contains(start)));
    if (has_comment || has_attribute) && !keeps_places {
        return None;
    }
    // A comment after the last item stays on that item's line.
    if has_comment && new.len() > old.len() && !closing.trim_matches([',', ')', ' ', '\t', '\r', '\n']).is_empty() {
        let (end, indent) = (
            last.end + closing.find(['\r', '\n']).filter(|_| closing.starts_with(','))?,
            indentation_before(text, last.start)?,
        );
        let added: String = new[old.len()..].iter().map(|item| format!("\n{indent}{item},")).collect();
        return Some([&text[list.start..end], &added, &text[end..list.end]].concat());
    }
    if new.is_empty() {
        return Some(format!("{})", opening.trim_end().trim_end_matches(',')));
    }
    let line_start = indentation_before(text, last.start).filter(|_| gaps.last().unwrap_or(&opening).contains('\n'));
    let further = line_start.map_or(", ".to_owned(), |indent| format!(",\n{indent}"));
    let mut written = opening.to_owned();
    for (index, item) in new.iter().enumerate() {
        written += index.checked_sub(1).map_or("", |before| gaps.get(before).copied().unwrap_or(&further));
        written += item;
    }
    Some(written + closing)
}

/// An item with the comment that stands right before it on its line, as in `/* width */ 3`.
pub fn with_label(file: &File, list: &Span, item: &Span) -> Span {
    let end = file.text[..item.start].trim_end_matches(' ').len();
    let comment =
        end.checked_sub(1).and_then(|last| file.outline.comments.at(last)).filter(|comment| comment.start > list.start);
    comment.map_or(item.start, |comment| comment.start)..item.end
}
