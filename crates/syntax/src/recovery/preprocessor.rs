//! Hides from a grammar what a preprocessor would have taken away.

use base::text::Span;

use super::items::Item;
use super::tokens::{Class, Tokens, directive_name};
use crate::masking::blank;

const MAX_MACROS_TRIED: usize = 6;
/// Parts of the names of macros that belong to the declaration below them.
const ATTACHING: &str = "API ATTR ATTRIBUTE AVAILABLE CONSTEXPR DECLSPEC DEPRECATED EXPORT EXTERN INLINE NODISCARD NOINLINE \
    NORETURN PUBLIC STATIC TEMPLATE UNUSED VISIBILITY SANITIZE INVOKABLE USE RESULT FORCEINLINE VIRTUAL CONST";
const UNREAL_DECORATORS: &str = "UCLASS USTRUCT UENUM UINTERFACE UFUNCTION UPROPERTY UDELEGATE";

fn is_conditional(name: &[u8]) -> bool {
    name.starts_with(b"if") || name.starts_with(b"el") || name == b"endif"
}

/// Blanks the lines of each `#if`. Its branches all stay if they are whole statements, and otherwise only one does.
pub fn flatten_conditionals(tokens: &Tokens, source: &mut [u8]) {
    // The directives of each `#if` that is open.
    let mut open: Vec<Vec<usize>> = vec![];
    for index in (0..tokens.all.len()).filter(|index| tokens.all[*index].class == Class::Directive) {
        match directive_name(tokens.text(index).as_bytes()) {
            name if !is_conditional(name) => {}
            [b'i', b'f', ..] => open.push(vec![index]),
            [b'e', b'l', ..] => open.last_mut().into_iter().for_each(|directives| directives.push(index)),
            _ => {
                let Some(mut directives) = open.pop() else { continue };
                directives.push(index);
                flatten(tokens, &directives, source);
            }
        }
    }
}

fn flatten(tokens: &Tokens, directives: &[usize], source: &mut [u8]) {
    let branches: Vec<_> = directives.windows(2).map(|pair| pair[0] + 1..pair[1]).collect();
    // What an inner `#if` has blanked no longer counts.
    let is_left =
        |index: &usize| tokens.all[*index].class != Class::Directive && source[tokens.all[*index].span.start] != b' ';
    let is_whole = |branch: &std::ops::Range<usize>| {
        let marks = || branch.clone().filter(is_left).map(|index| tokens.mark(index));
        let depth: isize =
            marks().map(|mark| isize::from(b"([{".contains(&mark)) - isize::from(b")]}".contains(&mark))).sum();
        depth == 0 && marks().next() != Some(b':') && marks().next_back().is_none_or(|last| b";},".contains(&last))
    };
    let is_dead = tokens.text(directives[0]).split_ascii_whitespace().nth(1) == Some("0");
    if !branches.iter().all(is_whole) {
        for (_, branch) in
            branches.iter().enumerate().filter(|(at, branch)| *at != usize::from(is_dead) && !branch.is_empty())
        {
            // Its macros are definitions all the same.
            branch
                .clone()
                .filter(|index| tokens.all[*index].class != Class::Directive)
                .for_each(|index| blank(&mut source[tokens.all[index].span.clone()]));
        }
    }
    directives.iter().for_each(|index| blank(&mut source[tokens.all[*index].span.clone()]));
}

/// Whether a text holds part of an `#if` without the rest.
pub fn splits_conditional(text: &str) -> bool {
    let names = text.split(['\n', '\r']).map(str::trim_start).filter(|line| line.starts_with('#'));
    let mut conditionals = names.map(|line| directive_name(line.as_bytes())).filter(|name| is_conditional(name));
    let depth = conditionals.try_fold(0_usize, |depth, name| match name {
        [b'i', b'f', ..] => Some(depth + 1),
        b"endif" => depth.checked_sub(1),
        _ => (depth > 0).then_some(depth),
    });
    depth != Some(0)
}

/// Blanks each macro that has a line to itself and no semicolon. Returns those that decorate the next declaration.
pub fn hide_macro_lines(tokens: &Tokens, text: &str, source: &mut [u8]) -> Vec<Span> {
    let (mut decorators, mut index, mut starts_statement) = (vec![], 0, true);
    while index < tokens.all.len() {
        let (token, last) = (&tokens.all[index], tokens.call_end(index));
        let is_unreal = tokens.is_among(index, UNREAL_DECORATORS) && last > index;
        let is_alone = token.starts_line && tokens.all.get(last + 1).is_none_or(|next| next.starts_line);
        let is_candidate = starts_statement && (is_alone || is_unreal) && tokens.is_macro(index);
        if !is_candidate || !is_unreal && !is_a_statement(tokens, text, index, last) {
            starts_statement =
                if token.class == Class::Directive { starts_statement } else { b";{}:".contains(&token.mark) };
            index += 1;
            continue;
        }
        let span = tokens.span(&(index..last + 1));
        let mut parts = tokens.text(index).split('_');
        let attaches = parts.any(|part| ATTACHING.split_ascii_whitespace().any(|word| word == part))
            || tokens.text(index).starts_with("__attr");
        blank(&mut source[span.clone()]);
        decorators.extend((is_unreal || attaches && touches_next(tokens, text, last)).then_some(span));
        index = last + 1;
    }
    decorators
}

fn touches_next(tokens: &Tokens, text: &str, index: usize) -> bool {
    let next = tokens.all.get(index + 1).filter(|next| next.class != Class::Directive);
    next.is_some_and(|next| text[tokens.all[index].span.end..next.span.start].matches('\n').count() == 1)
}

/// A macro's line may instead be a function's head or its result type, or an enum's member.
fn is_a_statement(tokens: &Tokens, text: &str, first: usize, last: usize) -> bool {
    let next = last + 1;
    if !tokens.is_word(next) {
        let is_only_member = first > 0 && tokens.mark(first - 1) == b'{' && first == last;
        return matches!(tokens.mark(next), 0 | b'~' | b'[' | b'@' | b'-' | b'+')
            || tokens.mark(next) == b'}' && !is_only_member;
    }
    let mut name = next;
    while tokens.mark(name + 1) == b':' && tokens.mark(name + 2) == b':' {
        name += 3;
    }
    let is_constructor = name > next && (tokens.text(name) == tokens.text(name - 3) || tokens.mark(name) == b'~');
    let lacks_type = b"(;=[".contains(&tokens.mark(name + 1)) && !tokens.is_macro(name) && !is_constructor;
    !(lacks_type && first == last && tokens.all[first].indentation == 0 && touches_next(tokens, text, last))
}

/// Sets of spans, the likeliest first, of which one may be all that keeps an item's head from parsing.
pub fn macro_repairs(tokens: &Tokens, item: &Item) -> Vec<Vec<Span>> {
    // Each macro with its arguments, and those alone.
    let (mut macros, mut passed) = (Vec::<(Span, Span)>::new(), 0);
    for index in item.head().chain(item.tail()).filter(|index| tokens.is_macro(*index)) {
        if index >= passed {
            passed = tokens.call_end(index) + 1;
            let whole = tokens.span(&(index..passed));
            macros.push((whole.clone(), tokens.all[index].span.end..whole.end));
        }
    }
    let all_but =
        |kept: usize| macros.iter().enumerate().filter(move |(at, _)| *at != kept).map(|(_, (whole, _))| whole.clone());
    let tried = 0..macros.len().min(MAX_MACROS_TRIED);
    let mut repairs: Vec<Vec<_>> = vec![all_but(usize::MAX).collect()];
    repairs.extend(tried.clone().map(|kept| all_but(kept).collect()));
    // One that is a type.
    repairs.extend(
        tried
            .clone()
            .filter(|at| !macros[*at].1.is_empty())
            .map(|kept| all_but(kept).chain([macros[kept].1.clone()]).collect()),
    );
    repairs.extend(tried.filter(|_| macros.len() > 2).map(|at| vec![macros[at].0.clone()]));
    repairs.retain(|spans| !spans.is_empty());
    repairs
}
