//! Turns an edit of a notebook's cells into one of its JSON.

use base::error::{Result, fail};
use base::text::Span;
use serde_json::json;
use syntax::notebook::{PYTHON_CELL, is_broken_marker, marked_kind, marker};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::read::{Cell, Notebook};
use crate::Splice;
use crate::diff;

/// A cell's kind and source.
type Written<'a> = (&'a str, &'a str);

/// The splice of the JSON that gives it these cells. Of their old text, only the span `edited` has changed.
pub fn to_json(notebook: &Notebook, text: &str, edited: &Span) -> Result<Splice> {
    let new = split(notebook, text)?;
    let (json, cells, list) = (&notebook.json, &notebook.cells, &notebook.cells_span);
    // What stands before a cell: the list's bracket or a comma, and white space.
    let before = |index: usize| {
        &json[index.checked_sub(1).map_or(list.start, |last| cells[last].span.end)..cells[index].span.start]
    };
    let (margin, mut parts) = (&before(0)[1..], vec![]);
    for (position, (old, (kind, source))) in pair(notebook, &new, edited).into_iter().zip(&new).enumerate() {
        parts.push(match old.filter(|old| *old > 0) {
            _ if position == 0 => before(0).to_owned(),
            Some(old) => before(old).to_owned(),
            None => format!(",{margin}"),
        });
        parts.push(match old.map(|old| &cells[old]) {
            // The blank line beside a cell that came or went is no change to its neighbour.
            Some(cell)
                if cell.source == *source
                    || new.len() != cells.len() && cell.source.trim_end() == source.trim_end() =>
            {
                json[cell.span.clone()].to_owned()
            }
            Some(cell) => [
                &json[cell.span.start..cell.source_span.start],
                &source_json(json, cell, source),
                &json[cell.source_span.end..cell.span.end],
            ]
            .concat(),
            None => new_cell(notebook, (kind, source.trim_end_matches('\n')), position, margin),
        });
    }
    parts.push(if new.is_empty() { "[]" } else { &json[cells[cells.len() - 1].span.end..list.end] }.to_owned());
    Ok(Splice { span: list.clone(), text: parts.concat() })
}

fn split<'a>(notebook: &'a Notebook, text: &'a str) -> Result<Vec<Written<'a>>> {
    let (mut cells, mut end) = (Vec::<(&str, usize, usize)>::new(), 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        match (marked_kind(line), cells.last_mut()) {
            (Some(kind @ ("markdown" | "raw")), _) => cells.push((kind, end, end)),
            (Some(kind), _) if kind == PYTHON_CELL || kind == notebook.code_kind => {
                cells.push((&notebook.code_kind, end, end))
            }
            (Some(kind), _) => fail!(
                InvalidArgument,
                "This notebook has no {kind} cells. Use {}, markdown or raw.",
                notebook.code_kind
            ),
            (None, _) if is_broken_marker(line) && !notebook.text().contains(line) => fail!(
                InvalidArgument,
                "This edit would turn a line that starts a cell into `{}`, and so join two cells. To join them, delete that line.",
                line.trim_end()
            ),
            (None, Some((.., source_end))) => *source_end = end,
            (None, None) if line.trim().is_empty() => {}
            (None, None) => fail!(
                InvalidArgument,
                "A notebook's text must be in a cell. Start one with the line {}",
                marker(&notebook.code_kind)
            ),
        }
    }
    Ok(cells
        .into_iter()
        .map(|(kind, start, end)| (kind, text[start..end].strip_suffix('\n').unwrap_or(&text[start..end])))
        .collect())
}

/// For each new cell, the old one whose outputs, id and metadata it keeps.
fn pair(notebook: &Notebook, new: &[Written], edited: &Span) -> Vec<Option<usize>> {
    let old: Vec<_> = notebook.cells.iter().map(|cell| (cell.kind.as_str(), cell.source.trim_end())).collect();
    let new: Vec<_> = new.iter().map(|(kind, source)| (*kind, source.trim_end())).collect();
    // Of two cells with one source, only the edit's place tells which has gone.
    let spans: Vec<_> = notebook
        .cells
        .iter()
        .scan(0, |end, cell| Some(std::mem::replace(end, *end + cell.text().len())..*end))
        .collect();
    let fixed = spans.iter().take_while(|span| span.end <= edited.start).count().min(new.len());
    let (old, new) = (&old[fixed..], &new[fixed..]);
    let from_end = old.iter().rev().zip(new.iter().rev()).zip(spans.iter().rev());
    let below = from_end.take_while(|((old, new), span)| old == new && span.start >= edited.end).count();
    let (mut pairs, old, new): (Vec<_>, _, _) =
        ((0..fixed).map(Some).collect(), &old[..old.len() - below], &new[..new.len() - below]);
    for run in diff::runs(old, new) {
        let (mut free, wanted) = (run.old, run.new);
        for at in wanted.clone() {
            let likeness = |index: usize, at: usize| diff::likeness(old[index].1, new[at].1);
            let (spare, lacking) =
                (free.len().saturating_sub(wanted.end - at), (wanted.end - at).saturating_sub(free.len()));
            let choices = free.clone().take(spare + 1).filter(|index| old[*index].0 == new[at].0);
            let best = choices.rev().max_by_key(|index| if spare > 0 { likeness(*index, at) } else { 0 });
            // Where cells were added, a later one may be more like it.
            let best = best.filter(|&index| {
                (at + 1..=at + lacking)
                    .all(|later| new[later].0 != old[index].0 || likeness(index, later) <= likeness(index, at))
            });
            free.start = best.map_or(free.start + usize::from(lacking == 0), |index| index + 1).min(free.end);
            pairs.push(best.map(|index| fixed + index));
        }
    }
    pairs.extend((spans.len() - below..spans.len()).map(Some));
    pairs
}

/// In the form and layout that the cell has. A line that stays keeps its own escapes.
fn source_json(json: &str, cell: &Cell, source: &str) -> String {
    let written = &json[cell.source_span.clone()];
    if !written.starts_with('[') {
        return json!(source).to_string();
    }
    let spelling = |line: &str| {
        cell.pieces
            .iter()
            .find(|(text, _)| text == line)
            .map_or_else(|| json!(line).to_string(), |(_, span)| json[span.clone()].to_owned())
    };
    let lines: Vec<_> = source.split_inclusive('\n').map(spelling).collect();
    let margin_before = |offset: usize| &json[json[..offset].trim_end().len()..offset];
    let (first, closing) = match cell.pieces.first() {
        Some((_, span)) => (margin_before(span.start).to_owned(), margin_before(cell.source_span.end - 1)),
        None => {
            let key_margin = &json[cell.span.start + 1..][..json[cell.span.start + 1..].find('"').unwrap_or(0)];
            (
                format!("{key_margin}{}", key_margin.strip_prefix(margin_before(cell.span.start)).unwrap_or("")),
                key_margin,
            )
        }
    };
    let between = cell.pieces.get(1).map_or(first.as_str(), |(_, span)| margin_before(span.start));
    if lines.is_empty() { "[]".to_owned() } else { format!("[{first}{}{closing}]", lines.join(&format!(",{between}"))) }
}

/// As Jupyter writes one. `margin` is the white space before a cell, which is two levels deep.
fn new_cell(notebook: &Notebook, (kind, source): Written, position: usize, margin: &str) -> String {
    let is_code = kind == notebook.code_kind;
    let id = format!("{:08x}", xxh3_64_with_seed(notebook.json.as_bytes(), position as u64) as u32);
    let fields = [
        Some(("cell_type", json!(if is_code { "code" } else { kind }))),
        is_code.then_some(("execution_count", json!(null))),
        notebook.has_ids.then(|| ("id", json!(id))),
        Some(("metadata", json!({}))),
        is_code.then(|| ("outputs", json!([]))),
        Some(("source", json!(source.split_inclusive('\n').collect::<Vec<_>>()))),
    ];
    let cell = serde_json::Value::from_iter(fields.into_iter().flatten());
    let Some((_, indentation)) = margin.rsplit_once('\n') else { return cell.to_string() };
    let level = |line: &str| {
        indentation[..indentation.len() / 2].repeat((line.len() - line.trim_start().len()) / 2) + line.trim_start()
    };
    format!("{cell:#}").lines().map(level).collect::<Vec<_>>().join(margin)
}
