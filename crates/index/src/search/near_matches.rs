//! What a search that found nothing would have found, had it been asked a little differently.

use std::time::Duration;

use base::text::pattern::Pattern;
use base::text::reply::{counted, listed, shorten};
use syntax::query::Query;

use super::scan::Search;
use super::{grep, suggest};

const TIME: Duration = Duration::from_millis(400);

pub fn hint(search: &Search, typed: &str, is_regex: bool, ignores_case: bool) -> Option<String> {
    let deadline = search.deadline.within(TIME);
    let brief = search.quiet(&deadline);
    let compile = |as_regex: bool, ignores_case: bool| {
        if as_regex { Pattern::regex(typed, ignores_case) } else { Pattern::text(typed, ignores_case) }
    };
    let has_signs = regex::escape(typed) != typed;
    let other_mode = if is_regex { "mode=text" } else { "mode=regex" };
    let variants = [
        (!ignores_case && typed.contains(char::is_alphabetic)).then(|| ("ignore_case", compile(is_regex, true))),
        has_signs.then(|| (other_mode, compile(!is_regex, ignores_case))),
    ];
    let by_variant = variants.into_iter().flatten().find_map(|(option, pattern)| {
        let pattern = pattern.ok().filter(|pattern| !pattern.regex.is_match("") && !deadline.is_over())?;
        let hits = grep::count(&brief, &pattern, None);
        let first = grep::rows(search, &hits.first()?.path, &pattern, 0..1, 0, |_| {}).into_iter().next()?;
        let lines = counted(hits.iter().map(|hit| hit.found).sum(), "line");
        Some(format!(
            "With {option}, {lines} would match, such as {}:{}:{}",
            hits[0].path,
            first.line,
            shorten(first.text.trim(), 120)
        ))
    });
    by_variant.or_else(|| {
        let is_name =
            typed.len() >= 4 && typed.chars().all(|it| it.is_alphanumeric() || it == '_') && !deadline.is_over();
        let near = suggest::in_scope(&brief, &Query::new(typed).ok().filter(|_| is_name)?);
        (!near.is_empty()).then(|| format!("Near names: {}", listed(near, 5)))
    })
}
