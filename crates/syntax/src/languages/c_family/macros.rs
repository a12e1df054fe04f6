//! Macros that stand where C's grammar allows nothing.

use std::borrow::Cow;
use std::sync::LazyLock;

use base::text::Span;
use regex::bytes::Regex;

use crate::builder::Builder;
use crate::masking::blank;
use crate::recovery::layout::Layout;
use crate::recovery::preprocessor::hide_macro_lines;
use crate::recovery::tokens::{Class, Known, Tokens};

/// GoogleTest's and Boost's.
const NAMED_TESTS: &str = "TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P BOOST_AUTO_TEST_CASE";
/// Catch2's and doctest's.
const TITLED_TESTS: &str = "TEST_CASE TEST_CASE_METHOD TEST_CASE_FIXTURE TEMPLATE_TEST_CASE SCENARIO";

/// Whether the line that has `offset`, with the lines that it continues, starts with `#`.
fn is_in_directive(text: &[u8], offset: usize) -> bool {
    let is_continued = |end: &usize| text[..*end].ends_with(b"\\") || text[..*end].ends_with(b"\\\r");
    let start = memchr::memrchr_iter(b'\n', &text[..offset]).find(|end| !is_continued(end)).map_or(0, |end| end + 1);
    text[start..].trim_ascii_start().starts_with(b"#")
}

/// Blanks macros that can only be annotations. Each pattern captures the macro in its one group.
pub fn hide<'a>(text: &'a str, _: &mut Builder) -> Cow<'a, [u8]> {
    static ANNOTATIONS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        [
            // class API_EXPORT Widget : Base {
            r"\b(?:class|struct) ([A-Z][A-Z0-9_]+(?:\([^()\n]*\))?) \w+(?: final)?\s*[:{]",
            // BEGIN_NAMESPACE or Q_OBJECT on a line of its own
            r"\n[ \t]*(_*[A-Z][A-Z0-9_]*_(?:BEGIN|END|NAMESPACE|OBJECT|DECLS|VERSION)[A-Z0-9_]*)[ \t]*\r?\n",
            // static int __init start(char __user *name)
            r"\b(__(?:init|exit|initdata|initconst|user|iomem|rcu|percpu|force|weak|packed|cold|sched|always_inline|(?:maybe|always)_unused|must_check|read_mostly|ro_after_init|(?:printf|aligned)\([\w, ]+\))|asmlinkage|noinline|notrace)[ \t\r\n;*]",
            // void printflike(1, 2) report(const char *format, ...)
            r"\b(\w+\(\d+, ?\d+\))[\s*]+\w+\(",
            // typedef int (WINAPI *Handler)(void)
            r"\(([A-Z][A-Z_]+|__[a-z]+call|__cdecl) ?\*\s*\w+\)\s*\(",
            // void f(void) __acquires(lock) {
            r"\)((?:\s+__[a-z_]+(?:\([^\n;{]*\))?)+)\s*\{",
        ]
        .map(|pattern| Regex::new(&format!("(?-u){pattern}")).expect("a valid pattern"))
        .into()
    });
    let mut source = Cow::Borrowed(text.as_bytes());
    for pattern in ANNOTATIONS.iter() {
        for annotation in pattern.captures_iter(text.as_bytes()).filter_map(|found| found.get(1)) {
            // In a directive it is the macro's own name or body.
            if !is_in_directive(text.as_bytes(), annotation.end()) {
                blank(&mut source.to_mut()[annotation.range()]);
            }
        }
    }
    // After a macro's name and spaces, the grammar takes the next line for its body.
    static EMPTY_MACRO: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)define[ \t]+\w+(?:\([\w, .]*\))?([ \t])[ \t]*\r?\n").expect("a valid pattern")
    });
    for space in EMPTY_MACRO.captures_iter(text.as_bytes()).filter_map(|found| found.get(1)) {
        source.to_mut()[space.start()] = b'\n';
    }
    // The grammar continues a string after a backslash and LF, but not CRLF.
    for at in memchr::memmem::find_iter(text.as_bytes(), b"\\\r\n") {
        source.to_mut()[at..at + 3].copy_from_slice(b" \\\n");
    }
    source
}

/// Macros on lines of their own, Qt's labels, Unreal's marks on members, and the titles of test cases.
pub fn disguise_cpp(text: &str, source: &mut Cow<[u8]>, builder: &mut Builder) {
    let (tokens, source) = (Tokens::new(text, source, &Layout::C, &Known::default()), source.to_mut());
    builder.decorators.extend(hide_macro_lines(&tokens, text, source));
    for index in (0..tokens.all.len()).filter(|index| tokens.is_word(*index)) {
        let (is_label, end) =
            (tokens.mark(index + 1) == b':' && tokens.mark(index + 2) != b':', tokens.call_end(index));
        let hidden = match tokens.text(index) {
            "signals" | "Q_SIGNALS" if is_label && tokens.all[index].starts_line => index..index + 2,
            "slots" | "Q_SLOTS" if is_label && tokens.is_among(index.saturating_sub(1), "public protected private") => {
                index..index + 1
            }
            "emit" | "Q_EMIT" if tokens.all[index].starts_line && tokens.is_word(index + 1) => index..index + 1,
            "UMETA" | "UPARAM" => index..end + 1,
            _ if tokens.is_among(index, TITLED_TESTS) && tokens.mark(end + 1) == b'{' && end > index + 2 => {
                index + 2..end
            }
            _ => continue,
        };
        let strings = tokens.all[hidden.clone()].iter().filter(|token| token.class == Class::Literal);
        builder.literals.extend(strings.map(|token| token.span.clone()));
        blank(&mut source[tokens.span(&hidden)]);
    }
}

/// For a function that a test framework's macro defines: its own name, and its suite's.
pub fn test_case(text: &str, declarator: Span) -> Option<(Span, Option<&str>)> {
    let (name, arguments) = text.get(declarator.clone())?.strip_suffix(')')?.split_once('(')?;
    let is_among = |names: &str| names.split_ascii_whitespace().any(|listed| listed == name.trim_end());
    let parts: Vec<_> = match () {
        () if is_among(TITLED_TESTS) => vec![arguments.split('"').nth(1)?],
        () if is_among(NAMED_TESTS) => arguments.split(',').map(str::trim).take(2).collect(),
        () => return None,
    };
    let start = parts.last()?.as_ptr().addr() - text.as_ptr().addr();
    Some((start..start + parts.last()?.len(), parts.first().copied().filter(|_| parts.len() == 2)))
}
