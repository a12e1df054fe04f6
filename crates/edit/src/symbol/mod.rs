//! Replaces, deletes or adds beside a definition.

mod place;
mod sent;

use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::{indentation, is_blank};
pub use place::Place;
use schemars::JsonSchema;
use sent::Sent;
use serde::Deserialize;
use syntax::outline::Symbol;
use syntax::recovery::preprocessor::splits_conditional;
use syntax::references::mentions;

use super::lines::span_to_delete;
use super::rewrite::rewrite;
use super::{Edit, Splice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Replace,
    Before,
    After,
    Delete,
    Move,
}

impl Place<'_> {
    pub fn edit(&self, action: Action, text: &str) -> Result<Edit> {
        match (action, is_blank(text)) {
            (Action::Delete | Action::Move, true) => {}
            (Action::Delete, false) => {
                fail!(InvalidArgument, "delete takes no text. To put text in the definition's place, use replace.")
            }
            (_, true) => fail!(InvalidArgument, "This action needs text. To remove the definition, use delete."),
            _ => {}
        }
        self.check_range(action, text)?;
        let shares_statement =
            |other: &&Symbol| other.declaration == self.symbol.declaration && other.name != self.symbol.name;
        let is_lost = |other: &&Symbol| mentions(self.language, text, &other.name).next().is_none();
        if let Some(other) = self.outline.symbols.iter().filter(shares_statement).find(is_lost)
            && matches!(action, Action::Replace | Action::Delete | Action::Move)
        {
            fail!(
                Ambiguous,
                "The same statement also defines {}, which this edit would remove. Use search_replace on it.",
                other.name
            );
        }
        Ok(Edit::from(match action {
            Action::Replace => self.replace(text)?,
            Action::Delete | Action::Move => self.delete(),
            Action::Before | Action::After => self.insert(action == Action::After, text)?,
        }))
    }

    fn check_range(&self, action: Action, text: &str) -> Result<()> {
        let ((first, last), Symbol { name, declaration, .. }) = (self.numbers(), self.symbol);
        let way_out = "so nothing was changed. Read the lines, and use search_replace or insert_text.";
        if self.symbol.is_doubtful {
            fail!(
                Unsupported,
                "The code at {name} does not parse, and its range ({first}-{last}) may be wrong, {way_out}"
            );
        }
        let unpairs = match action {
            Action::Replace => splits_conditional(&self.text()[declaration.clone()]) != splits_conditional(text),
            _ => splits_conditional(&self.text()[self.symbol.full()]),
        };
        if unpairs && self.language.has_conditionals {
            fail!(Unsupported, "This edit of {name} ({first}-{last}) would part an #if from its #endif, {way_out}");
        }
        Ok(())
    }

    fn replace(&self, text: &str) -> Result<Vec<Splice>> {
        let Symbol { full_start, decorators_start, declaration, .. } = self.symbol;
        let sent = Sent::new(self, text, true)?;
        let mut end = declaration.end;
        let mut code = sent.text.clone();
        if sent.ends_in_comment && !self.has_code_after(end) {
            end += self.suffix().trim_end().len();
        } else if sent.ends_in_comment && !sent.text.ends_with("*/") {
            code = format!("{code}\n{}", self.indent());
        }
        let (comments, rest) = code.split_at(sent.comments_length);
        let put = |span: Span, text: &str| rewrite(self.lines, span, text);
        Ok(match (!comments.is_empty(), sent.has_decorators) {
            (false, false) => put(declaration.start..end, rest),
            (false, true) => put(*decorators_start..end, rest),
            (true, false) if *decorators_start < declaration.start => {
                [put(*full_start..*decorators_start, comments), put(declaration.start..end, rest)].concat()
            }
            (true, _) => put(*full_start..end, &code),
        })
    }

    fn delete(&self) -> Vec<Splice> {
        let (Span { start, mut end }, (first, mut last)) = (self.symbol.full(), self.numbers());
        let (comma_after, comma_before) = self.commas();
        end = comma_after.map_or(end, |comma| comma + 1);
        let is_alone = self.prefix().is_empty() && !self.has_code_after(end);
        let mut spans = vec![];
        // The last of a list: its comma is the one before it.
        let stale_comma = comma_before.filter(|_| comma_after.is_none());
        spans.extend(stale_comma.map(|comma| comma..comma + 1));
        if is_alone {
            // Of the blank lines on its two sides, one side's are enough.
            let (above, below) = (self.blank_lines(false), self.blank_lines(true));
            let closes = last + below >= self.lines.count()
                || indentation(self.lines.line(last + below + 1)).len() < self.indent().len();
            let opens =
                first - above == 1 || indentation(self.lines.line(first - above - 1)).len() < self.indent().len();
            let drops_above = closes || above <= below && !opens;
            last += if drops_above { 0 } else { below };
            spans.push(span_to_delete(self.lines, first - if drops_above { above } else { 0 }, last));
        } else if self.has_code_after(end) && stale_comma.is_none() {
            spans.push(start..end + indentation(&self.text()[end..]).len());
        } else {
            let spaces =
                if self.prefix().is_empty() { 0 } else { self.prefix().len() - self.prefix().trim_end().len() };
            spans.push(start - spaces..end);
        }
        spans.into_iter().map(|span| Splice { span, text: String::new() }).collect()
    }

    fn blank_lines(&self, below: bool) -> usize {
        let (first, last) = self.numbers();
        let is_empty = |number: &usize| is_blank(self.lines.line(*number));
        if below {
            (last + 1..=self.lines.count()).take_while(is_empty).count()
        } else {
            (1..first).rev().take_while(is_empty).count()
        }
    }

    /// The blank lines between it and a new neighbour: as many as it has beside its present ones.
    fn gap(&self, below: bool) -> usize {
        let is_sibling =
            |other: &&Symbol| other.parent == self.symbol.parent && other.declaration != self.symbol.declaration;
        let has_neighbour = |below: bool| {
            self.outline
                .symbols
                .iter()
                .filter(is_sibling)
                .any(|other| (other.full_start > self.symbol.full_start) == below)
        };
        let is_block = self.symbol.body.is_some() && self.numbers().0 < self.numbers().1;
        let usual = if self.symbol.parent.is_none() { self.language.top_level_gap } else { 1 };
        [below, !below]
            .into_iter()
            .find(|&side| has_neighbour(side))
            .map_or(if is_block { usual } else { 0 }, |side| self.blank_lines(side).min(2))
    }

    fn insert(&self, is_after: bool, text: &str) -> Result<Vec<Splice>> {
        let sent = Sent::new(self, text, false)?;
        let (comma_after, comma_before) = self.commas();
        let is_listed = comma_after.or(comma_before).is_some() || self.language.has_commas_between_symbols;
        let needs_comma =
            is_listed && (!is_after || comma_after.is_some()) && !sent.text.ends_with(',') && !sent.ends_in_comment;
        let code = format!("{}{}", sent.text, if needs_comma { "," } else { "" });
        // Blank lines that the text brings are the caller's choice.
        let own_gap = if is_after { sent.blank_lines_before } else { sent.blank_lines_after };
        let gap = if own_gap > 0 || sent.is_only_comments { own_gap } else { self.gap(is_after) };
        let line_break = format!("{}{}", "\n".repeat(gap + 1), self.indent());
        let put = |at: usize, text: &str| rewrite(self.lines, at..at, text);
        if !is_after {
            // Before `b` in `a(); b()`, or in YAML's `- b: 1`, there is no line of its own to go above.
            let aligned = format!("\n{}{}", self.indent(), " ".repeat(self.prefix().chars().count()));
            let is_inline = !self.prefix().is_empty();
            let joint = if !is_inline {
                &line_break
            } else if code.ends_with([',', ';', '}']) && !sent.ends_in_comment {
                " "
            } else {
                &aligned
            };
            return Ok(put(self.symbol.full_start, &format!("{code}{joint}")));
        }
        let end = comma_after.map_or(self.symbol.declaration.end, |comma| comma + 1);
        let comma = put(end, if is_listed && comma_after.is_none() { "," } else { "" });
        let added = match self.has_code_after(end) {
            true => put(end, &format!(" {code}{}", if sent.ends_in_comment { "\n" } else { "" })),
            false => put(self.lines.end(self.numbers().1).max(end), &format!("{line_break}{code}")),
        };
        Ok([comma, added].concat())
    }
}
