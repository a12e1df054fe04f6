//! The parts of the import statements of JavaScript and Python, for the refactorings that rewrite them.

use std::sync::LazyLock;

use regex::Regex;

use super::names::model::Names;
use super::outline::Outline;
use super::spec::Family;
use base::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One name of the module's.
    Named,
    Default,
    /// The module itself: `* as a`, or Python's `import a`.
    Whole,
    /// All its names.
    Star,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub span: Span,
    pub form: Form,
    /// As the module calls it. For Python's `import a.b`, the module's dotted name.
    pub imported: String,
    pub local: String,
    pub is_type: bool,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    /// Its index among the file's specifiers. Python's `import a, b` has one for each item, and this is the first.
    pub specifier: usize,
    pub is_export: bool,
    pub is_type: bool,
    pub items: Vec<Item>,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// The text of a span, with spaces for its comments.
fn without_comments(text: &str, outline: &Outline, span: &Span) -> String {
    let mut plain = text[span.clone()].to_owned();
    for comment in outline.comments.from(span.start).take_while(|comment| comment.start < span.end) {
        let inside = comment.start.max(span.start) - span.start..comment.end.min(span.end) - span.start;
        plain.replace_range(inside.clone(), &" ".repeat(inside.len()));
    }
    plain
}

/// The items of a list that stands at `start`.
fn items(list: &str, start: usize, form_at: impl Fn(usize) -> Form) -> Vec<Item> {
    static ITEM: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(type\s+)?(\*|[\w$.]+|"[^"]*"|'[^']*')(?:\s+as\s+([\w$]+))?"#));
    let item = |found: regex::Captures| {
        let (whole, alias) = (found.get_match(), found.get(3).map(|alias| alias.as_str()));
        let form = match (&found[2], alias) {
            ("*", None) => Form::Star,
            ("*", Some(_)) => Form::Whole,
            _ => form_at(whole.start()),
        };
        Item {
            span: start + whole.start()..start + whole.end(),
            form,
            imported: if form == Form::Default { "default" } else { &found[2] }.to_owned(),
            local: alias.unwrap_or(found[2].split('.').next().unwrap_or("")).to_owned(),
            is_type: found.get(1).is_some(),
        }
    };
    ITEM.captures_iter(list).map(item).collect()
}

fn javascript(plain: &str, span: &Span, specifier: usize) -> Option<Statement> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)^(import|export)\s*([^'"=(]*?)\s*from\s*['"]"#));
    static TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^type\b\s*([{*]|[\w$])"));
    let found = HEAD.captures(plain)?;
    let clause = found.get(2)?;
    let skipped = TYPE.captures(clause.as_str()).and_then(|it| it.get(1)).map(|first| first.start());
    let (list, start) = (&clause.as_str()[skipped.unwrap_or(0)..], span.start + clause.start() + skipped.unwrap_or(0));
    let items = items(list, start, |at| if list[..at].contains('{') { Form::Named } else { Form::Default });
    Some(Statement {
        span: span.clone(),
        specifier,
        is_export: &found[1] == "export",
        is_type: skipped.is_some(),
        items,
    })
}

fn python(plain: &str, span: &Span, specifier: usize) -> Option<Statement> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(from[\s.][\w.\s\\]*?\b|from\s*\.+\s*)?import\b"));
    let head = HEAD.captures(plain)?;
    let (end, form) = (head.get_match().end(), if head.get(1).is_some() { Form::Named } else { Form::Whole });
    let items = items(&plain[end..], span.start + end, |_| form);
    Some(Statement { span: span.clone(), specifier, is_export: false, is_type: false, items })
}

/// The statements that bind or pass on names. `require` and `import()` are expressions, and not among them.
pub fn statements(family: Family, text: &str, outline: &Outline, names: &Names) -> Vec<Statement> {
    let statement = |span: Span| {
        let specifier = names.specifiers.iter().position(|it| span.contains(&it.span.start))?;
        let plain = without_comments(text, outline, &span);
        if family == Family::Python { python(&plain, &span, specifier) } else { javascript(&plain, &span, specifier) }
    };
    outline.imports.iter().filter_map(statement).collect()
}
