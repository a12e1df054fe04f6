//! PowerShell, read by its braces. Its tree-sitter grammar rejects much valid code.

use base::text::Span;
use base::text::words::is_word_byte;

use crate::builder::Builder;
use crate::names::rules::NameRules;
use crate::outline::{Kind, Spans};
use crate::recovery::layout::Layout;
use crate::recovery::tokens::{Known, Tokens};
use crate::spec::{Family, Outliner, Spec};

const MAX_STRING_DEPTH: usize = 32;

pub static SPEC: Spec = Spec {
    interpreters: "pwsh",
    line_comment: "#",
    name_characters: "-",
    is_variable,
    names: &NameRules::CASELESS,
    ..Spec::new("PowerShell", Family::PowerShell, ".ps1 .psm1 .psd1", Outliner::Own(outline))
};

/// As in `$a`, `${a}` and `$script:a`.
fn is_variable(before: &str) -> bool {
    let before_scope = before.strip_suffix(':').map_or(before, |it| it.trim_end_matches(char::is_alphabetic));
    before_scope.trim_end_matches('{').ends_with('$')
}

/// Notes comments and strings from `at` on. In a string's `$(…)` it stops at the closing bracket.
fn lex(text: &str, mut at: usize, depth: usize, builder: &mut Builder) -> usize {
    let (bytes, mut brackets) = (text.as_bytes(), 0);
    let up_to = |from: usize, end: &str| {
        memchr::memmem::find(&bytes[from..], end.as_bytes()).map_or(text.len(), |found| from + found + end.len())
    };
    while at < bytes.len() {
        let start = at;
        let starts_token = || start == 0 || b" \t\r\n;(){}[],|'\"=".contains(&bytes[start - 1]);
        match bytes[at..] {
            [b'`', ..] => at += 2,
            [b'<', b'#', ..] => at = builder.comments.push_mut(start..up_to(at + 2, "#>")).end,
            [b'#', ..] if starts_token() => at = builder.comments.push_mut(start..up_to(at, "\n")).end,
            [b'$', b'{', ..] => at = up_to(at, "}"),
            [b'@', quote @ (b'"' | b'\''), ref rest @ ..]
                if rest.iter().find(|it| !b" \t\r".contains(it)) == Some(&b'\n') =>
            {
                at = match quote {
                    b'"' => lex_string(text, at, b"\n\"@", depth, builder),
                    _ => builder.literals.push_mut(start..up_to(at, "\n'@")).end,
                };
            }
            [b'\'', ..] => at = builder.literals.push_mut(start..up_to(at + 1, "'")).end,
            [b'"', ..] => at = lex_string(text, at, b"\"", depth, builder),
            [b')', ..] if brackets == 0 && depth > 0 => return at + 1,
            _ => {
                brackets += i32::from(bytes[at] == b'(') - i32::from(bytes[at] == b')');
                at += 1;
            }
        }
    }
    text.len()
}

fn lex_string(text: &str, mut start: usize, closer: &[u8], depth: usize, builder: &mut Builder) -> usize {
    let mut at = start + 1;
    loop {
        match text.as_bytes().get(at..).unwrap_or_default() {
            rest if rest.is_empty() || rest.starts_with(closer) => {
                return builder.literals.push_mut(start..text.len().min(at + closer.len())).end;
            }
            [b'`', b'\n', ..] => at += 1,
            [b'`', ..] => at += 2,
            [b'$', b'(', ..] if depth < MAX_STRING_DEPTH => {
                builder.literals.push(start..at);
                at = lex(text, at + 2, depth + 1, builder);
                start = at;
            }
            // A variable's name is code, with its scope if it has one.
            [b'$', rest @ ..] => {
                let name_start = at + 1 + usize::from(rest.starts_with(b"{"));
                let is_part = |byte: &&u8| is_word_byte(**byte) || **byte == b':';
                at = name_start + text.as_bytes()[name_start..].iter().take_while(is_part).count();
                let code_start = if rest.starts_with(b"{") { name_start } else { name_start - 1 };
                if at > name_start {
                    builder.literals.push(std::mem::replace(&mut start, at)..code_start);
                }
            }
            _ => at += 1,
        }
    }
}

fn outline(text: &str, builder: &mut Builder) {
    lex(text, 0, 0, builder);
    let known =
        Known { comments: Spans::new(builder.comments.clone()), literals: Spans::new(builder.literals.clone()) };
    // An escaped character is no bracket or quote, and a `#` that is left starts no comment.
    let mut source = text.as_bytes().to_vec();
    for at in memchr::memchr_iter(b'`', text.as_bytes())
        .filter(|at| !known.literals.contains(*at) && !known.comments.contains(*at))
    {
        source[at..].iter_mut().take(2).filter(|byte| byte.is_ascii_punctuation()).for_each(|byte| *byte = b' ');
    }
    let tokens = Tokens::new(text, &source, &Layout { line_comment: "\0", ..Layout::INDENTED }, &known);
    if let Some(unclosed) = tokens.all.iter().find(|token| b"([{".contains(&token.mark) && token.partner.is_none()) {
        builder.error(unclosed.span.start, "this bracket is never closed");
    } else if !tokens.is_balanced {
        builder.error(text.len(), "a bracket is closed that was never opened");
    }
    for index in (0..tokens.all.len()).filter(|&index| {
        tokens.is_word(index) && (tokens.all[index].starts_line || b";{}".contains(&tokens.mark(index - 1)))
    }) {
        match tokens.text(index).to_ascii_lowercase().as_str() {
            "function" | "filter" | "workflow" | "configuration" => define(&tokens, index, Kind::Function, builder),
            "class" => define(&tokens, index, Kind::Class, builder),
            "enum" => define(&tokens, index, Kind::Enum, builder),
            "import" if tokens.text(index + 2).eq_ignore_ascii_case("module") => {
                builder.imports.push(tokens.span(&(index..line_end(&tokens, index))))
            }
            "using" => builder.imports.push(tokens.span(&(index..line_end(&tokens, index)))),
            _ => {}
        }
    }
}

/// The token after the statement that starts at `start`.
fn line_end(tokens: &Tokens, start: usize) -> usize {
    let is_end = |index: &usize| {
        tokens.all[*index].starts_line && tokens.mark(index - 1) != b'=' || b";}".contains(&tokens.mark(*index))
    };
    tokens.outermost(start + 1..tokens.all.len()).find(is_end).unwrap_or(tokens.all.len())
}

fn define(tokens: &Tokens, keyword: usize, kind: Kind, builder: &mut Builder) {
    // A name may have dashes and dots, and a scope before a colon.
    let goes_on = |index: &usize| {
        tokens.all[index - 1].span.end == tokens.all[*index].span.start && !b"({".contains(&tokens.mark(*index))
    };
    let (first, count) = (keyword + 1, tokens.all.len());
    if !tokens.is_word(first) || goes_on(&first) || tokens.all[first].starts_line {
        return;
    }
    let end = if kind == Kind::Function {
        (first + 1..count).find(|index| !goes_on(index)).unwrap_or(count)
    } else {
        first + 1
    };
    let name = (first..end - 1).rfind(|index| tokens.mark(*index) == b':').map_or(first, |colon| colon + 1)..end;
    let mut rest = tokens.outermost(end..count).take(if kind == Kind::Function { 2 } else { 40 });
    let Some(open) = rest.find(|index| tokens.mark(*index) == b'{') else { return };
    let close = tokens.all[open].partner.unwrap_or(count - 1);
    let mut start = keyword;
    // The attributes above a type.
    while let Some(earlier) = (start.saturating_sub(40)..start).find(|at| {
        kind != Kind::Function
            && tokens.all[*at].starts_line
            && tokens.mark(*at) == b'['
            && tokens.group_end(*at) + 1 == start
    }) {
        builder.decorators.push(tokens.span(&(earlier..start)));
        start = earlier;
    }
    let draft = builder.define(kind, tokens.span(&name), tokens.span(&(keyword..close + 1)));
    draft.body(Some(tokens.span(&(open..close + 1)))).symbol.is_doubtful = !tokens.is_balanced;
    let mut member = open + 1;
    while kind != Kind::Function && member < close {
        member = define_member(tokens, member..close, builder);
    }
}

/// Returns where the next member starts.
fn define_member(tokens: &Tokens, range: Span, builder: &mut Builder) -> usize {
    let is_modifier =
        |index: usize| ["static", "hidden"].iter().any(|word| tokens.text(index).eq_ignore_ascii_case(word));
    let name = tokens.outermost(range.clone()).find(|&index| tokens.mark(index) != b'[' && !is_modifier(index));
    let Some(name) = name.filter(|name| tokens.is_word(*name)) else { return name.unwrap_or(range.start) + 1 };
    let body = tokens
        .outermost(name..range.end)
        .find(|index| tokens.mark(*index) == b'{')
        .filter(|_| tokens.mark(name + 1) == b'(');
    let end = body.map_or_else(|| line_end(tokens, name), |open| tokens.group_end(open) + 1);
    let draft = builder.define(
        if body.is_some() { Kind::Method } else { Kind::Field },
        tokens.all[name].span.clone(),
        tokens.span(&(range.start..end)),
    );
    draft.body(body.map(|open| tokens.span(&(open..end)))).symbol.is_doubtful = !tokens.is_balanced;
    end
}
