//! Recognises the lines of a command's output that tell of a failure.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::text::{Line, Text};

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?m-u){source}")).expect("a valid pattern")
}

/// A test that passed, or a count of none, may have a frightening word in it.
fn is_harmless(line: &str) -> bool {
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\bPASS(ED)?\b|\.\.\. ok\s*$|^\s*(ok \d|✔|✓|# Subtest|=== RUN)|\b0 (failed|failures|errors)\b|\bfail 0\b",
        )
    });
    HARMLESS.is_match(line)
}

/// Lines that test runners and compilers print for a failure.
pub fn failures<'a>(text: &'a Text, from: usize) -> impl Iterator<Item = Line<'a>> {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(FAIL(ED|URES?)?|ERROR|FATAL)\b|^\s*not ok\b|✖|✗|✕|●|panic(ked at|:)|^Traceback|^E  |\b(error|fatal)(\[\w+\]| \w+\d)?:|(Error|Exception)(:| \[)|ERR!|Segmentation fault",
        )
    });
    text.matching(&FAILURE, from).filter(|(_, line)| !is_harmless(line))
}

/// Lines with a word that may mean a failure.
pub fn suspects<'a>(text: &'a Text, from: usize) -> impl Iterator<Item = Line<'a>> {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(errors?|fail(ed|ing|ures?|s)?|exception|fatal|denied|not found|assert\w*)\b")
    });
    text.matching(&SUSPECT, from).filter(|(_, line)| !is_harmless(line))
}
