//! A replacement with a code pattern's captures in it. It adds the parentheses that keep each capture, and each
//! replacement, one expression.

use std::collections::HashSet;

use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::{Lines, indentation};
use syntax::structural::{CodeMatch, VARIABLE};

use super::code_layout::fitted;
use super::rewrite::rewrite;
use super::{MAX_EDITED_BYTES, Splice};

/// Refuses a variable that the pattern does not capture.
pub fn check_variables(pattern: &str, template: &str) -> Result<()> {
    let name = |variable: regex::Match| variable.as_str().trim_start_matches('$').to_owned();
    let captured: Vec<String> =
        VARIABLE.find_iter(pattern).map(name).filter(|name| !name.is_empty() && !name.starts_with('_')).collect();
    match VARIABLE.find_iter(template).find(|variable| !captured.contains(&name(*variable))) {
        Some(unknown) => fail!(
            InvalidArgument,
            "The replacement uses {}, which the pattern does not capture by name.",
            unknown.as_str()
        ),
        None => Ok(()),
    }
}

/// A part of the new text that should be one node: a match's whole replacement, or a capture pasted into it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operand {
    match_index: usize,
    /// Where the capture's variable is in the template.
    variable: Option<usize>,
}

/// New text, with where its operands are.
#[derive(Default)]
struct Rendered {
    text: String,
    operands: Vec<(Operand, Span)>,
}

impl Rendered {
    fn append(&mut self, other: &Self) {
        let shift = self.text.len();
        self.operands
            .extend(other.operands.iter().map(|(operand, span)| (*operand, span.start + shift..span.end + shift)));
        self.text += &other.text;
    }

    /// Adds `span` of `source`, with the replacements that lie in it.
    fn copy<'a>(&mut self, source: &str, span: Span, replacements: impl Iterator<Item = &'a (Span, Self)>) {
        let mut copied = span.start;
        for (inner, replacement) in replacements.filter(|(inner, _)| span.start <= inner.start && inner.end <= span.end)
        {
            self.text += &source[std::mem::replace(&mut copied, inner.end)..inner.start];
            self.append(replacement);
        }
        self.text += &source[copied..span.end];
    }

    /// Makes what was added from `start` on an operand.
    fn close_operand(&mut self, operand: Operand, start: usize, is_grouped: bool) {
        if is_grouped {
            self.text.insert(start, '(');
            self.text.push(')');
            for (_, span) in self.operands.iter_mut().filter(|(_, span)| span.start >= start) {
                *span = span.start + 1..span.end + 1;
            }
        }
        self.operands.push((operand, start..self.text.len()));
    }
}

/// Tells which of these spans of a text are each one node.
pub type Judge<'a> = &'a dyn Fn(&str, Vec<Span>) -> Result<Vec<bool>>;

/// Rewrites the matches. One inside another's capture, as in `pad(pad(a, b), c)`, is rewritten there too. A match whose
/// replacement would change the code around it is not, and is returned.
pub fn rewrite_code<'a>(
    lines: &Lines,
    mut matches: Vec<&'a CodeMatch>,
    template: &str,
    are_nodes: Judge,
) -> Result<(Vec<Splice>, Vec<&'a CodeMatch>)> {
    let mut left = vec![];
    loop {
        let replacements = with_parentheses(lines, &matches, template, are_nodes)?;
        let harmful = harmful_spans(lines, &matches, &replacements, are_nodes)?;
        if harmful.is_empty() {
            let splices = replacements.into_iter().flat_map(|(span, new)| rewrite(lines, span, &new.text));
            return Ok((splices.collect(), left));
        }
        left.extend(matches.extract_if(.., |found| harmful.contains(&found.span)));
    }
}

/// The matches after whose replacement their statement, or failing any such, a neighbour of it, is no longer one node.
fn harmful_spans(
    lines: &Lines,
    matches: &[&CodeMatch],
    replacements: &[(Span, Rendered)],
    are_nodes: Judge,
) -> Result<HashSet<Span>> {
    // Each replaced span in order, with where its replacement is in the new text.
    let (mut text, mut moves, mut copied) = (String::new(), vec![], 0);
    for (span, new) in replacements.iter().rev() {
        text += &lines.text()[std::mem::replace(&mut copied, span.end)..span.start];
        moves.push((span, text.len()..text.len() + new.text.len()));
        text += &new.text;
    }
    text += &lines.text()[copied..];
    let moved = |offset: usize| match moves.partition_point(|(old, _)| old.end <= offset).checked_sub(1) {
        Some(last) => offset - moves[last].0.end + moves[last].1.end,
        None => offset,
    };
    let replaced_at =
        |start: usize| moves.binary_search_by_key(&start, |(old, _)| old.start).ok().map(|at| moves[at].0);
    // It may rightly have become several statements, or none.
    let is_replaced = |span: &Span| {
        replaced_at(span.start)
            .is_some_and(|old| old.end >= span.start + lines.text()[span.clone()].trim_end_matches(';').len())
    };
    let (mut own, mut near) = (vec![], vec![]);
    for found in matches.iter().filter(|found| replaced_at(found.span.start) == Some(&found.span)) {
        let with_semicolon =
            found.span.start..found.span.end + usize::from(lines.text()[found.span.end..].starts_with(';'));
        let body = Some(with_semicolon).filter(|_| found.is_whole_body && !found.is_operand);
        own.extend(found.statement.iter().cloned().chain(body).map(|span| (&found.span, span)));
        near.extend(found.neighbours.iter().filter(|it| !is_replaced(it)).map(|span| (&found.span, span.clone())));
    }
    let spans: Vec<_> = own.iter().chain(&near).map(|(_, span)| moved(span.start)..moved(span.end)).collect();
    let verdicts = if spans.is_empty() { vec![] } else { are_nodes(&text, spans)? };
    let broken = |guards: &[(&Span, Span)], verdicts: &[bool]| -> HashSet<Span> {
        guards.iter().zip(verdicts).filter(|(_, is_node)| !**is_node).map(|(guard, _)| guard.0.clone()).collect()
    };
    let (of_own, of_near) = verdicts.split_at(own.len());
    Ok(Some(broken(&own, of_own)).filter(|spans| !spans.is_empty()).unwrap_or_else(|| broken(&near, of_near)))
}

/// The replacements of the outermost matches, the last first, with the parentheses that they need.
fn with_parentheses(
    lines: &Lines,
    matches: &[&CodeMatch],
    template: &str,
    are_nodes: Judge,
) -> Result<Vec<(Span, Rendered)>> {
    let split_operands = |grouped: &HashSet<Operand>| -> Result<HashSet<Operand>> {
        let mut whole = Rendered::default();
        whole.copy(lines.text(), 0..lines.text().len(), render(lines, matches, template, grouped)?.iter().rev());
        if whole.operands.is_empty() {
            return Ok(HashSet::new());
        }
        let (operands, spans): (Vec<_>, Vec<_>) = whole.operands.into_iter().unzip();
        let is_split = |((operand, span), is_node): &((Operand, &Span), bool)| {
            let may_be_block = operand.variable.is_none() && matches[operand.match_index].follows_arrow;
            !is_node || may_be_block && whole.text[span.start..].starts_with('{')
        };
        let verdicts = operands.into_iter().zip(&spans).zip(are_nodes(&whole.text, spans.clone())?);
        Ok(verdicts.filter(is_split).map(|((operand, _), _)| operand).collect())
    };
    let mut grouped = HashSet::new();
    let mut split = split_operands(&grouped)?;
    // Captures come first, since a replacement may only have been split along with one of them.
    for is_capture in [true, false] {
        let count = grouped.len();
        grouped.extend(split.iter().filter(|operand| operand.variable.is_some() == is_capture));
        if grouped.len() > count {
            split = split_operands(&grouped)?;
        }
    }
    // Parentheses that make no node are in a string, or around what is no expression.
    grouped.retain(|operand| !split.contains(operand));
    render(lines, matches, template, &grouped)
}

/// The replacements of the outermost matches, the last first.
fn render(
    lines: &Lines,
    matches: &[&CodeMatch],
    template: &str,
    grouped: &HashSet<Operand>,
) -> Result<Vec<(Span, Rendered)>> {
    // From the last to the first, so that what is inside a match is done before it. The nearest is on top.
    let mut done: Vec<(Span, Rendered)> = vec![];
    for (match_index, found) in matches.iter().enumerate().rev() {
        let inside = done.split_off(done.partition_point(|(span, _)| span.start >= found.span.end));
        let line_break = format!("\n{}", indentation(lines.line(lines.number_at(found.span.start))));
        let (mut new, mut copied, template) = (Rendered::default(), 0, &*fitted(lines, found, template));
        for variable in VARIABLE.find_iter(template) {
            let literal = &template[std::mem::replace(&mut copied, variable.end())..variable.start()];
            new.text += &literal.replace('\n', &line_break);
            let capture = found.captures.get(variable.as_str().trim_start_matches('$'));
            let Some(capture) = capture.filter(|capture| !capture.span.is_empty()) else {
                // An empty list takes its comma with it.
                if new.text.trim_end().ends_with(',') {
                    new.text.truncate(new.text.trim_end().len() - 1);
                } else if template[copied..].starts_with(',') {
                    copied += 1 + indentation(&template[copied + 1..]).len();
                }
                continue;
            };
            new.text += &lines.text()[capture.label_start..capture.span.start];
            let start = new.text.len();
            new.copy(lines.text(), capture.span.clone(), inside.iter().rev());
            let is_exposed = !is_delimited(template, variable.range());
            if (capture.is_compound || capture.needs_brackets_before_dot) && is_exposed || capture.is_bare_list {
                let is_due = capture.needs_brackets && is_exposed
                    || capture.needs_brackets_before_dot && template[copied..].starts_with('.');
                let operand = Operand { match_index, variable: Some(variable.start()) };
                new.close_operand(operand, start, is_due || grouped.contains(&operand));
            }
            if capture.ends_in_line_comment && !template[copied..].trim_start_matches(' ').starts_with('\n') {
                new.text += &line_break;
            }
        }
        new.text += &template[copied..].replace('\n', &line_break);
        if new.text.len() as u64 > MAX_EDITED_BYTES {
            fail!(TooLarge, "Nested matches would make the replacement grow without bound.");
        }
        if found.is_operand && is_one_part(template) {
            let operand = Operand { match_index, variable: None };
            new.close_operand(operand, 0, grouped.contains(&operand));
        }
        // Two signs must not join into another, as `/` and `*` do.
        let junction: String =
            lines.text()[..found.span.start].chars().next_back().into_iter().chain(new.text.chars().next()).collect();
        if ["/*", "//", "--", "++", "&&"].contains(&junction.as_str())
            && !lines.text()[found.span.start..].starts_with(&junction[1..])
        {
            let mut spaced = Rendered { text: " ".to_owned(), operands: vec![] };
            spaced.append(&new);
            new = spaced;
        }
        done.push((found.span.clone(), new));
    }
    Ok(done)
}

/// Whether brackets or commas stand on both sides of a variable, so that no operator can reach into it.
fn is_delimited(template: &str, variable: Span) -> bool {
    template[..variable.start].trim_end().ends_with(['(', '[', '{', ','])
        && template[variable.end..].trim_start().starts_with([')', ']', '}', ','])
}

/// False for nothing, and for several items or statements, which parentheses would turn into one.
fn is_one_part(template: &str) -> bool {
    !template.is_empty() && template == template.trim() && !template.starts_with("$$$") && !has_outer(template, ",;\n")
}

/// Whether one of `signs` stands outside all brackets.
fn has_outer(template: &str, signs: &str) -> bool {
    let mut depth = 0;
    template.contains(|character: char| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth == 0 && signs.contains(character)
    })
}

/// Whether the template puts a capture that needs its place before one that stood before it.
pub fn misplaces_argument(found: &CodeMatch, template: &str) -> bool {
    let capture = |variable: regex::Match| found.captures.get(variable.as_str().trim_start_matches('$'));
    let captures: Vec<_> = VARIABLE.find_iter(template).filter_map(capture).collect();
    captures
        .windows(2)
        .any(|pair| pair[0].needs_its_place && !pair[1].needs_its_place && pair[1].span.start < pair[0].span.start)
}

/// Whether the template has a capture with a call in it more often than the pattern has.
pub fn repeats_call(found: &CodeMatch, text: &str, pattern: &str, template: &str) -> bool {
    let count = |code: &str, name: &str| {
        VARIABLE.find_iter(code).filter(|it| it.as_str().trim_start_matches('$') == name).count()
    };
    let has_call = |code: &str| code.match_indices('(').any(|(at, _)| code[..at].ends_with(char::is_alphanumeric));
    found
        .captures
        .iter()
        .any(|(name, capture)| count(template, name) > count(pattern, name) && has_call(&text[capture.span.clone()]))
}

/// Whether the template ends with a capture such as `a?.b`, and the match is followed by a member or a call.
pub fn extends_optional_chain(found: &CodeMatch, text: &str, template: &str) -> bool {
    let last = VARIABLE.find_iter(template).last().filter(|it| it.end() == template.trim_end().len());
    let capture = last.and_then(|it| found.captures.get(it.as_str().trim_start_matches('$')));
    capture.is_some_and(|it| it.span.end < found.span.end && text[it.span.clone()].contains("?."))
        && text[found.span.end..].starts_with(['.', '[', '('])
}

/// Whether the template drops one of the pattern's variables, or has them in another order.
pub fn rearranges(pattern: &str, template: &str) -> bool {
    let mut in_template = VARIABLE.find_iter(template).map(|variable| variable.as_str());
    !VARIABLE.find_iter(pattern).all(|variable| in_template.any(|other| other == variable.as_str()))
}

/// Whether the template is a call of what the pattern calls, so that it can take that call's type arguments.
pub fn keeps_callee(pattern: &str, template: &str) -> bool {
    let [old, new] = [pattern, template].map(|call| call.split_once('(').map(|(callee, _)| callee.trim()));
    old.is_some() && old == new && template.matches(")(").count() + template.matches(").").count() == 0
}
