//! Cuts a text that comes in pieces only where no match that spans lines is cut.

use memchr::{memchr, memchr_iter};
use regex_automata::Input;

use super::pattern::Pattern;

/// How much of `text`, which ends a line, has the same matches whatever follows it.
pub fn settled_length(pattern: &Pattern, text: &[u8]) -> usize {
    let open_lines = pattern.line_breaks.and_then(|count| memchr_iter(b'\n', text).nth_back(count));
    let (settled, mut next) = (open_lines.map_or(0, |at| at + 1), 0);
    while next < settled
        && let Some(found) = pattern.regex.search(&Input::new(text).range(next..)).filter(|it| it.start() < settled)
    {
        let last = found.end().saturating_sub(1).max(found.start());
        next = memchr(b'\n', &text[last..]).map_or(text.len(), |at| last + at + 1);
    }
    settled.max(next)
}

#[test]
fn pieces_have_the_matches_of_the_whole() {
    let mut random = fastrand::Rng::with_seed(23);
    for source in [r"^a\nb$", r"^a\n(b\n)?a$", r"^(a\n){1,3}b$", r"^a[\s\S]*?b$"] {
        let pattern = Pattern::regex(source, false).unwrap();
        let count = |text: &[u8]| pattern.regex.find_iter(text).count();
        for _ in 0..100 {
            let lines: Vec<_> = (0..40).map(|_| ["a\n", "b\n"][random.usize(..2)]).collect();
            let (mut waiting, mut found) = (vec![], 0);
            for piece in lines.chunks(random.usize(1..9)) {
                waiting.extend(piece.concat().bytes());
                let settled: Vec<_> = waiting.drain(..settled_length(&pattern, &waiting)).collect();
                found += count(&settled);
            }
            assert_eq!(found + count(&waiting), count(lines.concat().as_bytes()), "{source} in {lines:?}");
        }
    }
}
