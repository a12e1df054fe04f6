//! Outlines a text with its language's parser, in this process.

use super::builder::Builder;
use super::facts::FileFacts;
use super::language::Language;
use super::masking::with_line_feeds;
use super::outline::{Outline, SyntaxError};
use super::spec::Outliner;
use super::{notebook, recovery, sections, tree};

pub(super) fn outline(language: Language, text: &str) -> Outline {
    let text = &*with_line_feeds(text);
    let mut builder = Builder::new(text);
    match language.outliner {
        Outliner::Tree(rules) => _ = recovery::outline(rules, text, &mut builder),
        Outliner::Own(outline) => outline(text, &mut builder),
    }
    builder.finish()
}

/// The outline of a language that `can_skim`, without the syntax errors inside its functions.
pub(super) fn skim(language: Language, text: &str) -> Outline {
    let Outliner::Tree(rules) = language.outliner else { return outline(language, text) };
    let text = &*with_line_feeds(text);
    let mut builder = Builder::new(text);
    let hollow = recovery::bodies::hide(text, &mut builder);
    recovery::outline(rules, hollow.as_deref().unwrap_or(text), &mut builder);
    builder.finish()
}

pub(super) fn facts(language: Language, text: &str) -> FileFacts {
    let Some(read) = language.names.read else {
        return FileFacts { outline: outline(language, text).into(), names: Default::default() };
    };
    let text = &*with_line_feeds(text);
    let mut builder = Builder::new(text);
    let names = read(text, &mut builder).unwrap_or_default().into();
    FileFacts { outline: builder.finish().into(), names }
}

/// The outline's errors, or else one that only a closer look finds, which is not worth taking for every file.
pub fn errors(language: Language, text: &str, outline: &Outline) -> Vec<SyntaxError> {
    if outline.errors.is_empty() {
        (language.hidden_error)(text, outline).into_iter().collect()
    } else {
        outline.errors.clone()
    }
}

/// An outline that is right around `hits` and lacks the rest. `None` if only the whole file's will do.
pub(super) fn outline_around(language: Language, text: &str, hits: &[usize]) -> Option<Outline> {
    let Outliner::Tree(rules) = language.outliner else { return None };
    let text = &*with_line_feeds(text);
    let parts = sections::around(&language, text, hits).filter(|_| !notebook::is_cells(text))?;
    if parts.iter().map(ExactSizeIterator::len).sum::<usize>() > text.len() * 3 / 4 {
        return None;
    }
    let mut builder = Builder::new(text);
    if !parts.is_empty() {
        tree::outline_parts(rules, text, &parts, &mut builder);
    }
    // The parse of a huge file takes more memory than its errors are worth.
    (!builder.has_errors() || text.len() > 1 << 20).then(|| builder.finish())
}

#[test]
fn skimming_finds_what_parsing_does() {
    let pieces = [
        "/** Doc. */\nstatic int f@(int a)\n{\n\t// why }\n\n\n\treturn g(\"}\", '{');\n}\n",
        "struct s@ *f@(void) { struct local@ { int a; } b; return 0; }\n",
        "void f@(void) {\n#define INNER@ 1\n}\n",
        "void f@(void) {\n#if A\n  a();\n#else\n  b();\n#endif\n}\n",
        "static const struct ops table@ = { .a = \"x\", /* b */ .b = { 1 } };\n",
        "typedef struct __attribute__((packed)) { int field@; } t@;\n",
        "#define M@(a) do { a; } \\\n  while (0)\n\n\n",
        "enum e@ { A@ = 1 }; // trailing\n",
    ];
    let classes = ["namespace n@ { class C@ : B { int m() const { return 1; } int a{0}; }; }\n"];
    let mut random = fastrand::Rng::with_seed(30);
    for round in 0..200 {
        let (language, more) = if round % 2 == 0 { (Language::C, &[][..]) } else { (Language::Cpp, &classes[..]) };
        let choices = [&pieces, more].concat();
        let text: String =
            (0..8).map(|at| choices[random.usize(..choices.len())].replace('@', &at.to_string())).collect();
        let text = text.replace('\n', ["\n", "\r\n"][random.usize(..2)]);
        let (skimmed, parsed) = (skim(language, &text), outline(language, &text));
        assert_eq!((skimmed.symbols, skimmed.comments), (parsed.symbols, parsed.comments), "{text}");
        assert_eq!(skimmed.literals, parsed.literals, "{text}");
    }
}
