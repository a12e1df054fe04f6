//! Lets a pattern match across the ends of lines that a typesetter made.

use regex_syntax::hir::{Capture, Class, Hir, HirKind, Repetition};

/// From here on, scripts are set with no spaces, and a line may end after any character.
const UNSPACED_SCRIPTS: char = '\u{2e80}';

fn fixed(source: &str) -> Hir {
    regex_syntax::parse(source).expect("the pattern is valid")
}

fn holds(class: &Class, character: char) -> bool {
    matches!(class, Class::Unicode(class) if class.iter().any(|range| (range.start()..=range.end()).contains(&character)))
}

/// A space may be a line's end, and a word may be broken by a hyphen there. `.` still stays within a line.
pub fn across_wraps(hir: &Hir) -> Hir {
    let inner = |sub: &Hir| Box::new(across_wraps(sub));
    match hir.kind() {
        HirKind::Literal(_) => join(std::slice::from_ref(hir)),
        HirKind::Concat(parts) => join(parts),
        HirKind::Class(class) if holds(class, ' ') && !holds(class, 'e') => {
            Hir::alternation(vec![hir.clone(), Hir::literal(*b"\n")])
        }
        HirKind::Repetition(repetition) => {
            Hir::repetition(Repetition { sub: inner(&repetition.sub), ..repetition.clone() })
        }
        HirKind::Capture(capture) => Hir::capture(Capture { sub: inner(&capture.sub), ..capture.clone() }),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(across_wraps).collect()),
        HirKind::Class(_) | HirKind::Empty | HirKind::Look(_) => hir.clone(),
    }
}

fn join(parts: &[Hir]) -> Hir {
    // Each with its character, or one of its cases.
    let mut pieces: Vec<(Option<char>, Hir)> = vec![];
    for part in parts {
        match part.kind() {
            HirKind::Literal(literal) => {
                let piece = |it: char| {
                    (Some(it), if it == ' ' { fixed("[ \n]+") } else { Hir::literal(it.to_string().into_bytes()) })
                };
                pieces.extend(String::from_utf8_lossy(&literal.0).chars().map(piece))
            }
            HirKind::Class(Class::Unicode(cases)) => {
                pieces.push((cases.iter().next().map(|it| it.start()), across_wraps(part)))
            }
            _ => pieces.push((None, across_wraps(part))),
        }
    }
    let (mut joined, mut last) = (vec![], None::<char>);
    for (character, piece) in pieces {
        match last.zip(character) {
            Some((last, next)) if matches!(last, '-' | '/' | '–' | '—') || last.max(next) >= UNSPACED_SCRIPTS => {
                joined.push(fixed("\n?"))
            }
            Some((last, next)) if last.is_alphabetic() && next.is_alphabetic() => joined.push(fixed("(?:[-‐]\n)?")),
            _ => {}
        }
        joined.push(piece);
        last = character;
    }
    Hir::concat(joined)
}

#[test]
fn a_phrase_is_found_wherever_its_line_ends() {
    let finds = |source, text: &str| {
        let hir = across_wraps(&fixed(&format!("(?i){source}")));
        regex_automata::meta::Regex::builder().build_from_hir(&hir).unwrap().is_match(text)
    };
    assert!(finds("early leaving fee", "an Early\nleav-\ning fee"));
    assert!(finds(r"well-known\s+fact", "well-\nknown\nfact"));
    assert!(finds("契約書", "契\n約書"));
    assert!(!finds("early.*fee", "early\nfee") && !finds("1250", "12\n50") && !finds("therapist", "the\nrapist"));
}
