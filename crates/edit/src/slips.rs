//! Text that a model sends by mistake: a note in the place of code that it did not copy, or parts of our own reply.

use std::sync::LazyLock;

use base::text::lines::is_blank;
use base::text::secrets::{HIDDEN, is_credential_file};
use regex::Regex;

use super::diff::{Diff, Run};

#[derive(Debug, PartialEq, Eq)]
pub enum Slip {
    /// It stands for this many removed lines.
    Placeholder(usize),
    Header,
    Remark,
    LineNumbers,
    /// A line as we shortened it, or with its value hidden.
    Abridged,
}

/// `\w` stands for all that is not ASCII too, since Unicode's own class compiles to megabytes.
fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace(r"\w", "[[:word:][:^ascii:]]")).expect("a valid pattern")
}

/// The words of a line that is only a comment.
fn comment_in(line: &str) -> Option<&str> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*(?:\{?/\*+|//+|#+|--|;+|%+|<!--|\(\*|'\s|\*\s)\s*(.*?)\s*(?:\*/\}?|-->|\*\))?\s*$")
    });
    Some(COMMENT.captures(line)?.get(1)?.as_str())
}

/// `removed` is the number of lines that go where it comes.
fn is_placeholder(line: &str, removed: usize) -> bool {
    const THINGS: &str = "code|file|content|contents|implementation|logic|lines|text|class|function|method|module|component|\
        document|config|configuration|imports|functions|methods|classes|fields|properties|tests|cases|styles|routes|sections?";
    // After or before an ellipsis. A spread, as in `...rest`, has no space.
    static WITH_DOTS: LazyLock<Regex> = LazyLock::new(|| {
        let hint = r"\b(?:rest|remain\w*|existing|unchanged|same|previous|original|other|omitted|truncated|more|continues?d?)\b";
        pattern(&format!(
            r"(?i)^[(\[]?(?:(?:\.\.\.|…) [\w ,'()-]*{hint}[\w ,'()-]*(?:\.\.\.|…)?|[\w ,'()-]*{hint}[\w ,'()-]* (?:\.\.\.|…))[)\]]?$"
        ))
    });
    static IN_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        let stays = r"(?:(?:remains?|stays?|is|are|goes|go|kept) )?(?:unchanged|the same|same as before|as before|as is|here|omitted(?: for brevity)?)";
        let forms = [
            format!(
                r"(?:keep )?(?:the )?(?:rest|remainder) of (?:the |your )?(?:\w+ ){{0,2}}(?:{THINGS})(?: {stays})?"
            ),
            format!(
                r"(?:keep )?(?:your |all )?(?:existing|previous|original|other|remaining) (?:\w+ ){{0,2}}(?:{THINGS}) {stays}"
            ),
            r"(?:keep )?(?:existing|previous|original|remaining) (?:code|implementation|content|logic)".to_owned(),
            format!(r"(?:(?:the )?rest|everything else|{THINGS}) {stays}"),
            r"unchanged|same as before|omitted for brevity".to_owned(),
        ];
        pattern(&format!(r"(?i)^(?:{})$", forms.join("|")))
    });
    // Python's stand-ins for a body, with the note after or inside them.
    let line = line.trim();
    let note = ["pass", "..."].iter().find_map(|start| comment_in(line.strip_prefix(start)?));
    let in_string = || ["\"\"\"", "'''"].iter().find_map(|quote| line.strip_prefix(quote)?.strip_suffix(quote));
    let Some(comment) = note.or(comment_in(line)).or_else(in_string) else { return WITH_DOTS.is_match(line) };
    let comment = comment.replace('…', "...").replace("...", " ... ");
    let comment = &comment.split_whitespace().collect::<Vec<_>>().join(" ");
    let words = comment.trim_matches(['.', '…', '(', ')', '[', ']', '<', '>', ' ']);
    let has_dots = comment.contains("...");
    WITH_DOTS.is_match(comment) || IN_COMMENT.is_match(words) || words.is_empty() && has_dots && removed >= 3
}

fn is_our_remark(line: &str) -> bool {
    static REMARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^--- (?:Cut at the reply limit\.|.*Read on with read_file |In \S+ \d+-\d+$|Its other members: |Undo id: u\w{8}\. |Out: )",
        )
    });
    REMARK.is_match(line)
}

/// Whether `line` is `old` as a reply shows it when it may not, or cannot, show all of it.
fn abridges(line: &str, old: &str) -> bool {
    let cut = || line.strip_suffix('…').map(|start| start.trim_start_matches('…')).filter(|start| start.len() >= 100);
    let hidden = || {
        line.split_once(HIDDEN)
            .map(|(start, _)| start)
            .filter(|start| start.trim_end().ends_with(['=', ':', '"', '\'']))
    };
    cut().is_some_and(|start| old.len() > line.len() && old.contains(start))
        || hidden().is_some_and(|start| old.starts_with(start) && !old.contains(HIDDEN))
}

/// The first slip among the lines that `diff` adds to `path`, with its number in the new text.
pub fn find(diff: &Diff, path: &str) -> Option<(Slip, usize)> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^=== \d+:\d+:(.+) ===$"));
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[ +]?(\d+):(?: |$)(.*)"));
    let (old, new) = (&diff.old, &diff.new);
    // A diff pairs off blank lines, and so parts a note from the code that it stands for.
    let is_one_place = |above: &Run, below: &Run| old.range(above.old.end + 1, below.old.start).all(is_blank);
    for place in diff.changes.chunk_by(is_one_place) {
        let removed = || place.iter().flat_map(|run| run.old.clone()).map(|index| old.line(index + 1));
        let removed_code = removed().filter(|line| !is_blank(line) && comment_in(line).is_none()).count();
        let added: Vec<usize> = place.iter().flat_map(|run| run.new.clone()).map(|index| index + 1).collect();
        // Our number before the very line that has it.
        let is_numbered = |line: &str| {
            NUMBERED.captures(line).is_some_and(|found| {
                let number = found[1].parse::<usize>().unwrap_or(0);
                (1..=old.count()).contains(&number) && old.line(number) == &found[2] && !is_blank(&found[2])
            })
        };
        for &number in &added {
            let line = new.line(number);
            let is_last = Some(&number) == added.last();
            let slip = match HEADER.captures(line) {
                Some(header) if &header[1] == path || number == 1 => Slip::Header,
                _ if is_our_remark(line) && (is_last || line.contains(path)) => Slip::Remark,
                _ if line.contains(HIDDEN) && is_credential_file(path.as_ref()) => Slip::Abridged,
                _ if removed().next().is_none() => continue,
                _ if is_numbered(line) => Slip::LineNumbers,
                _ if removed_code > 0 && is_placeholder(line, removed_code) => Slip::Placeholder(removed_code),
                _ if (line.ends_with('…') || line.contains(HIDDEN)) && removed().any(|old| abridges(line, old)) => {
                    Slip::Abridged
                }
                _ => continue,
            };
            // A file that has such a line already may move it.
            if !removed().any(|old| old.trim() == line.trim()) {
                return Some((slip, number));
            }
        }
    }
    None
}

#[test]
fn a_note_for_removed_code_is_told_from_code() {
    let slip =
        |line: &str| find(&Diff::new("a\nb()\nc()\nd()\nz\n", &format!("a\n{line}\nz\n")), "f.js").map(|it| it.0);
    for note in [
        "// ... existing code ...",
        "    # ... rest of the file unchanged ...",
        "{/* … other props … */}",
        "<!-- rest of the document remains the same -->",
        "// Other methods remain unchanged",
        "/* (unchanged) */",
        "// ...",
        "// ...existing validation logic...",
        "pass  # ... existing code ...",
        "... # existing code",
        "\"\"\" ... existing code ... \"\"\"",
        "[... previous sections ...]",
    ] {
        assert_eq!(slip(note), Some(Slip::Placeholder(3)), "{note}");
    }
    for code in
        ["...rest,", "...", "// The rest of the work is in b.js", "# Other imports", "wait('more ...')", "7: b()"]
    {
        assert_eq!(slip(code), None, "{code}");
    }
    assert_eq!(slip("2: b()"), Some(Slip::LineNumbers));
    assert_eq!(slip("=== 2:4:f.js ==="), Some(Slip::Header));
    assert_eq!(
        slip("--- Cut at the reply limit. f.js has 9 lines. Read on with read_file offset=5"),
        Some(Slip::Remark)
    );
}
