//! The markup of HTML and Astro, which has no grammar here: it is prose, but for Astro's expressions and components.

use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;

/// The code between an Astro file's two `---` lines.
pub fn frontmatter(text: &str) -> Option<Span> {
    static FENCED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?ms)\A\s*---[ \t\r]*\n(.*?)(?:^---[ \t\r]*$|\z)").expect("a valid pattern"));
    Some(FENCED.captures(text)?.get(1)?.range())
}

/// Each `{…}` and each component's name, in a text whose scripts are blanked.
pub fn astro_code(markup: &str) -> Vec<Span> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)<style\b.*?</style>|<!--.*?-->|</?([A-Z][\w.]*)|[{}]").expect("a valid pattern")
    });
    let (mut code, mut open) = (vec![], vec![]);
    for found in CODE.captures_iter(markup) {
        let whole = found.get_match();
        match whole.as_str() {
            "{" => open.push(whole.start()),
            "}" => code.extend(open.pop().map(|start| start..whole.end())),
            _ => code.extend(found.get(1).map(|name| name.range())),
        }
    }
    code
}

/// The code in attributes such as `onclick`.
pub fn event_handlers(markup: &str) -> Vec<Span> {
    static HANDLER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?is)<!--.*?-->|\son[a-z]+\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)|("javascript:[^"]*")"#)
            .expect("a valid pattern")
    });
    HANDLER.captures_iter(markup).filter_map(|found| Some(found.get(1).or(found.get(2))?.range())).collect()
}

/// A server fills these in, so the script around them need not be valid as it stands.
pub fn is_template(script: &str) -> bool {
    ["{{", "{%", "<%", "<?"].iter().any(|mark| script.contains(mark))
}
