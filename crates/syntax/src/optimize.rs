//! Shrinks code for reading: no comments, no blank lines, tabs for indentation. Strings stay as they are,
//! except that a docstring moves with its definition.

use base::text::lines::{Lines, indentation, is_blank};

use super::outline::Outline;

const TAB_WIDTH: usize = 4;

struct Row {
    code: String,
    /// It starts inside a string, so its leading space is content.
    is_verbatim: bool,
    /// It starts inside a string that is the first statement of a body.
    is_in_docstring: bool,
}

fn width(code: &str) -> usize {
    indentation(code).bytes().map(|byte| if byte == b'\t' { TAB_WIDTH } else { 1 }).sum()
}

pub fn optimize(outline: &Outline, lines: &Lines, first: usize, last: usize) -> String {
    let text = lines.text();
    let is_in_literal = |offset: usize| outline.literals.contains(offset);
    let is_docstring = |offset: usize| {
        let (number, body) = (lines.number_at(offset), outline.around(offset).next().and_then(|it| it.body.as_ref()));
        let opening = lines.line(number).trim_start().trim_start_matches(['r', 'u']);
        (opening.starts_with("\"\"\"") || opening.starts_with("'''"))
            && body.is_some_and(|body| lines.number_at(body.start) == number)
    };
    let rows: Vec<Row> = (first..=last)
        .filter_map(|number| {
            let (start, end) = (lines.start(number), lines.end(number));
            let (mut code, mut copied) = (String::new(), start);
            for comment in outline.comments.from(start).take_while(|comment| comment.start < end) {
                code.push_str(&text[copied..comment.start.max(copied)]);
                copied = comment.end.min(end);
                if is_blank(&code) || code.ends_with(' ') {
                    copied += indentation(&text[copied..end]).len();
                } else if text[copied..end].starts_with(char::is_alphanumeric) {
                    code.push(' ');
                }
            }
            code.push_str(&text[copied..end]);
            if !is_in_literal(end) {
                code.truncate(code.trim_ascii_end().len());
            }
            let is_verbatim = start > 0 && is_in_literal(start - 1);
            let is_in_docstring =
                is_verbatim && outline.literals.at(start - 1).is_some_and(|it| is_docstring(it.start));
            (is_verbatim || !is_blank(&code)).then_some(Row { code, is_verbatim, is_in_docstring })
        })
        .collect();

    // A line is one tab deeper than the last line that was shallower, whatever the file's step.
    let mut levels: Vec<usize> =
        rows.iter().filter(|row| !row.is_verbatim).map(|row| width(&row.code)).min().into_iter().collect();
    let reindent = |row: &Row| {
        if let Some(&margin) = levels.last().filter(|_| row.is_in_docstring) {
            let (deeper, text) = (width(&row.code).saturating_sub(margin), row.code.trim_start_matches([' ', '\t']));
            return if text.is_empty() {
                String::new()
            } else {
                "\t".repeat(levels.len() - 1) + &" ".repeat(deeper) + text
            };
        }
        if row.is_verbatim {
            return row.code.clone();
        }
        let own = width(&row.code);
        levels.truncate(levels.partition_point(|&level| level < own));
        levels.push(own);
        "\t".repeat(levels.len() - 1) + row.code.trim_start_matches([' ', '\t'])
    };
    rows.iter().map(reindent).collect::<Vec<_>>().join("\n")
}
