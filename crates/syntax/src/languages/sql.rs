//! What SQL's `CREATE` statements define, in any dialect. No grammar knows them all, and an outline needs none.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::builder::Builder;
use crate::names::rules::NameRules;
use crate::outline::{Kind, Spans};
use crate::recovery::layout::Layout;
use crate::recovery::tokens::{Class, Known, Tokens};
use crate::spec::{Family, Outliner, Spec};

pub static SPEC: Spec = Spec {
    line_comment: "--",
    names: &NameRules::CASELESS,
    ..Spec::new("SQL", Family::Sql, ".sql .psql .pgsql .ddl", Outliner::Own(outline))
};

const OBJECTS: [(&str, Kind); 5] = [
    ("table view", Kind::Struct),
    ("function procedure proc trigger aggregate", Kind::Function),
    ("type domain", Kind::Type),
    ("schema package", Kind::Module),
    ("index sequence policy rule", Kind::Variable),
];
const NOT_COLUMNS: &str = "constraint primary foreign unique check exclude like fulltext spatial";
/// Where semicolons are optional, a line that starts with one of these starts a statement, unless one of `LEADS_ON`
/// comes before it.
const STATEMENTS: &str = "alter drop insert update delete merge truncate exec execute print declare set use grant revoke \
    begin commit if while else end";
const LEADS_ON: &str = "as instead also for on do or and union all except intersect table view index sequence schema \
    character select distinct where by";
const MAX_MODIFIERS: usize = 24;
const MAX_NESTING: usize = 16;

struct Script<'a> {
    tokens: Tokens<'a>,
    text: &'a str,
    /// Lines of `GO` or `/` end its routines, and semicolons do not.
    has_batches: bool,
    /// As MySQL's `DELIMITER` has set it.
    delimiter: &'a str,
    is_mysql: bool,
}

fn lex(text: &str, is_mysql: bool, builder: &mut Builder) {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)--|/\*|['"`]|\$\w*\$|^\\"#).expect("a valid pattern"));
    let mut at = 0;
    while let Some(found) = START.find_at(text, at) {
        let (opener, start) = (found.as_str(), found.start());
        let up_to =
            |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |length| from + length + end.len());
        at = match opener {
            "--" | "\\" => builder.comments.push_mut(start..up_to(start, "\n")).end,
            "/*" => builder.comments.push_mut(start..up_to(found.end(), "*/")).end,
            _ if is_mysql && opener.starts_with('$') => found.end(),
            _ => {
                let has_escapes = opener == "'" && (is_mysql || text[..start].ends_with(['E', 'e']));
                let mut end = up_to(found.end(), opener);
                while has_escapes
                    && end < text.len()
                    && text[..end - 1].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1
                {
                    end = up_to(end, opener);
                }
                builder.literals.push_mut(start..end).end
            }
        };
    }
}

fn outline(text: &str, builder: &mut Builder) {
    // MySQL, which quotes names with backticks, also escapes with backslashes, and may have `$$` as a delimiter.
    let is_mysql = ["` (", "ENGINE=", "\nDELIMITER ", "\ndelimiter "]
        .iter()
        .any(|sign| text.contains(sign) || text.starts_with(sign.trim_start()));
    lex(text, is_mysql, builder);
    let known =
        Known { comments: Spans::new(builder.comments.clone()), literals: Spans::new(builder.literals.clone()) };
    // A quoted name is code, and so is a routine's body between dollars.
    builder.literals.retain(|span| text[span.start..].starts_with('\''));
    let tokens = Tokens::new(text, text.as_bytes(), &Layout { line_comment: "\0", ..Layout::INDENTED }, &known);
    let mut script = Script { tokens, text, has_batches: false, delimiter: ";", is_mysql };
    let count = script.tokens.all.len();
    script.has_batches = (0..count).any(|index| script.ends_batch(index));
    let mut start = 0;
    while start < count {
        if script.is(start, "delimiter") {
            script.delimiter = text[script.tokens.all[start].span.end..].split_whitespace().next().unwrap_or(";");
            start = (start + 1..count).find(|index| script.tokens.all[*index].starts_line).unwrap_or(count);
            continue;
        }
        let object = script.object(start);
        let package = object.filter(|(keyword, _)| script.is(*keyword, "package") || script.is(keyword + 1, "body"));
        let end = match package {
            Some((keyword, _)) => script.block_end(keyword + 1, 0, builder),
            None => script
                .statement_end(start, object.is_some_and(|(_, kind)| matches!(kind, Kind::Function | Kind::Module))),
        };
        object.into_iter().for_each(|(keyword, kind)| script.define(start..end, keyword, kind, builder));
        start = end;
    }
}

impl Script<'_> {
    fn is(&self, index: usize, words: &str) -> bool {
        self.tokens.is_word(index) && words.split(' ').any(|word| word.eq_ignore_ascii_case(self.tokens.text(index)))
    }

    fn ends_batch(&self, index: usize) -> bool {
        let is_alone =
            self.tokens.all[index].starts_line && self.tokens.all.get(index + 1).is_none_or(|next| next.starts_line);
        is_alone && (self.is(index, "go") || self.tokens.mark(index) == b'/' && self.tokens.all[index].indentation == 0)
    }

    /// For a `CREATE`: the word that says what it makes.
    fn object(&self, start: usize) -> Option<(usize, Kind)> {
        self.is(start, "create").then_some(())?;
        let mut words = (start + 1..start + MAX_MODIFIERS)
            .take_while(|&index| !b";(".contains(&self.tokens.mark(index)) && !self.is(index, "for on as with"));
        words.find_map(|index| OBJECTS.iter().find(|(words, _)| self.is(index, words)).map(|(_, kind)| (index, *kind)))
    }

    fn statement_end(&self, start: usize, is_routine: bool) -> usize {
        let (tokens, mut depth, mut awaits_query) = (&self.tokens, 0, self.is_mysql);
        for index in tokens.outermost(start..tokens.all.len()) {
            let token = &tokens.all[index];
            if self.ends_batch(index) {
                return index.max(start + 1);
            } else if self.delimiter != ";" {
                let is_here = self.text[token.span.start..].starts_with(self.delimiter)
                    || tokens.text(index).ends_with(self.delimiter);
                if is_here && token.class != Class::Literal {
                    return (index + 1..tokens.all.len())
                        .find(|at| tokens.all[*at].starts_line)
                        .unwrap_or(tokens.all.len());
                }
            } else if is_routine && self.has_batches {
            } else if token.mark == b';' && depth <= 0 {
                return index + 1;
            } else if !is_routine {
                let is_next = self.is(index, STATEMENTS) || self.is(index, "select") && !awaits_query;
                let is_next = is_next && depth == 0 && token.indentation <= tokens.all[start].indentation;
                let is_led_on = || self.is(index - 1, LEADS_ON) || b",=+".contains(&tokens.mark(index - 1));
                if index > start && token.starts_line && (self.is(index, "create") || is_next && !is_led_on()) {
                    return index;
                }
                depth = (depth + i32::from(self.is(index, "case")) - i32::from(self.is(index, "end"))).max(0);
                // A view's query may come after a `WITH`, and MySQL's table may be filled by one with no `AS`.
                awaits_query =
                    !self.is(index, "select") && (awaits_query || self.is(index, "as") && self.is(index + 1, "with"));
            } else if self.is(index, "begin case")
                && !self.is(index - 1, "end")
                && !self.is(index + 1, "tran transaction")
            {
                depth += 1;
            } else if self.is(index, "end") && !self.is(index + 1, "if loop while repeat") {
                depth -= 1;
            }
        }
        tokens.all.len()
    }

    /// The end of a package of Oracle's, or of one of its routines, whose name is at `start`. Defines the routines inside.
    fn block_end(&self, start: usize, nesting: usize, builder: &mut Builder) -> usize {
        let (tokens, mut at, mut has_body, mut depth, mut has_begun) = (&self.tokens, start, false, 0, false);
        while at < tokens.all.len() && !self.ends_batch(at) && !(tokens.all[at].starts_line && self.is(at, "create")) {
            if tokens.mark(at) == b';' && (!has_body || depth < 0 || has_begun && depth == 0) {
                return at + 1;
            } else if has_body && depth == 0 && nesting < MAX_NESTING && self.is(at, "procedure function") {
                let end = self.block_end(at + 1, nesting + 1, builder);
                self.define(at..end, at, Kind::Function, builder);
                at = end;
                continue;
            } else if self.is(at, "begin case") && !self.is(at - 1, "end") {
                (depth, has_begun) = (depth + 1, has_begun || self.is(at, "begin"));
            } else if self.is(at, "end") && !self.is(at + 1, "if loop") {
                depth -= 1;
            }
            has_body |= self.is(at, "is as");
            at = tokens.group_end(at).max(at) + 1;
        }
        at.min(tokens.all.len())
    }

    /// A name's bytes, without its quotes or brackets.
    fn name_at(&self, index: usize) -> Option<Range<usize>> {
        let (token, last) = (self.tokens.all.get(index)?, self.tokens.group_end(index));
        let is_quoted = token.class == Class::Literal && token.span.len() > 2 || token.mark == b'[' && last > index;
        if is_quoted {
            Some(token.span.start + 1..self.tokens.all[last].span.end - 1)
        } else {
            self.tokens.is_word(index).then(|| token.span.clone())
        }
    }

    fn define(&self, statement: Range<usize>, keyword: usize, kind: Kind, builder: &mut Builder) {
        let tokens = &self.tokens;
        let Some(mut at) =
            (keyword + 1..statement.end).find(|&index| !self.is(index, "if not exists concurrently body"))
        else {
            return;
        };
        // A schema may be a placeholder, as in `:schema.a`, `@schema@.a` and `${schema}.a`.
        let is_joined = |index: &usize| {
            tokens.all[index - 1].span.end == tokens.all[*index].span.start && tokens.mark(*index) != b'('
        };
        let dot = (at + 1..statement.end).take_while(is_joined).find(|index| tokens.mark(*index) == b'.');
        at = dot.filter(|dot| *dot != tokens.group_end(at) + 1).map_or(at, |dot| dot + 1);
        let mut owner = None;
        while tokens.mark(tokens.group_end(at) + 1) == b'.' {
            (owner, at) = (self.name_at(at).and_then(|span| self.text.get(span)), tokens.group_end(at) + 2);
        }
        let Some(name) = self.name_at(at).filter(|_| !self.is(at, "on authorization") && at < statement.end) else {
            return;
        };
        let after = tokens.group_end(at) + 1;
        let has_columns = self.is(keyword, "table") && tokens.mark(after) == b'(';
        let body = if has_columns {
            Some(after)
        } else {
            tokens.outermost(after..statement.end).find(|&index| self.is(index, "as is begin"))
        };
        let draft = builder.define(kind, name, tokens.span(&statement)).owner(owner);
        draft.body(body.map(|start| tokens.all[start].span.start..tokens.span(&statement).end));
        draft.symbol.is_doubtful = !tokens.is_balanced_within(&statement);
        let (mut start, close) = (after + 1, if has_columns { tokens.group_end(after) } else { 0 });
        while start < close {
            let end = tokens.outermost(start..close).find(|index| tokens.mark(*index) == b',').unwrap_or(close);
            // MySQL's `KEY name (a)`, and not a column of that name with a type such as `varchar(9)`.
            let list = (start + 1..end.min(start + 3)).find(|index| tokens.mark(*index) == b'(');
            let is_key = self.is(start, "key index")
                && list.is_some_and(|open| !tokens.text(open + 1).starts_with(|it: char| it.is_ascii_digit()));
            if let Some(name) = self.name_at(start).filter(|_| start < end && !is_key && !self.is(start, NOT_COLUMNS)) {
                builder.define(Kind::Field, name, tokens.span(&(start..end)));
            }
            start = end + 1;
        }
    }
}
