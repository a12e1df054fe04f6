//! Whether a word stands in the code of a template, whose values have no types to go by.

use std::path::Path;

use base::text::Span;
use project::paths::extension;
use syntax::names::rules::lists_word;

use crate::language::TemplateAccess;

/// A tag is seldom longer, and a lone opening mark must not claim the rest of a file.
const MAX_TAG_BYTES: usize = 400;
const TAGS: [(&str, &str); 2] = [("{{", "}}"), ("{%", "%}")];
/// In a string of a program's own, these mean something else.
const TAGS_IN_FILES: [(&str, &str); 5] = [("<%", "%>"), ("<?", "?>"), ("${", "}"), ("#{", "}"), ("*{", "}")];
const ENDINGS: &str =
    "html htm xhtml j2 jinja jinja2 njk twig liquid hbs handlebars mustache ejs erb haml slim pug tmpl tpl gohtml
    gotmpl tera mako jsp ftl ftlh vm cshtml razor fxml xaml";

pub fn is_template(path: &Path) -> bool {
    lists_word(ENDINGS, extension(path)) || path.iter().rev().skip(1).take(4).any(|folder| folder == "templates")
}

/// As in Angular's `(click)="save()"`, Alpine's `@click` and Thymeleaf's `th:text`.
fn is_in_binding(before: &str) -> bool {
    let attribute =
        before.rsplit_once('"').and_then(|(head, _)| head.strip_suffix('=')?.rsplit(char::is_whitespace).next());
    attribute.is_some_and(|name| {
        ["(", "[", "*", "@", ":", "x-", "v-", "ng-", "th:"].iter().any(|mark| name.starts_with(mark))
    })
}

pub fn is_in_template(path: &Path, text: &str, span: &Span, access: TemplateAccess) -> bool {
    let before = &text[text.floor_char_boundary(span.start.saturating_sub(MAX_TAG_BYTES))..span.start];
    let is_open = |(opening, closing): &(&str, &str)| {
        before.rsplit_once(opening).is_some_and(|(_, inside)| !inside.contains(closing))
    };
    let is_code =
        TAGS.iter().any(is_open) || is_template(path) && (TAGS_IN_FILES.iter().any(is_open) || is_in_binding(before));
    is_code && (access == TemplateAccess::Anywhere || access == TemplateAccess::AfterDot && before.ends_with('.'))
}
