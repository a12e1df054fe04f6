//! What must hold for any input to the parsers that we wrote ourselves. `fuzz/` runs these under libFuzzer, and the
//! test below runs them on seeded mutations of `fuzz/seeds/`. An input's parts are separated by the byte 0x1f.

use std::io::Write;

use base::deadline::Deadline;
use base::text::encoding::TextEncoding;
use base::text::lines::Lines;
use edit::document::Document;
use edit::replace::{Several, TextReplacement, replace};
use edit::strings::StringFinder;
use edit::{Splice, blocks};
use process::output::log::Log;
use process::output::{Output, digest};
use process::parsers::pool::ParserPool;
use store::commit::content;
use store::commit::record::Record;
use store::commit::step::Step;
use syntax::parser::Parser;

fn texts<const COUNT: usize>(input: &[u8]) -> [String; COUNT] {
    let mut parts = input.splitn(COUNT, |&byte| byte == 0x1f);
    std::array::from_fn(|_| String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned())
}

/// Splices that the engine planned always apply: they never overlap, and UTF-8 holds any text.
fn applied(text: &str, splices: Vec<Splice>) -> String {
    let after = Document::new(text, TextEncoding::UTF8).unwrap().apply(splices).unwrap();
    assert_eq!(after.bytes, after.text.as_bytes());
    after.text
}

/// A file, then blocks: their order does not matter.
pub fn edit_blocks(input: &[u8]) {
    let [text, sent] = texts(input);
    let Ok(parsed) = blocks::parse(&sent) else { return };
    let result = |order: Vec<_>| {
        let edit = blocks::plan(&Lines::new(&text), &order, StringFinder::default(), &Deadline::default());
        edit.ok().map(|edit| applied(&text, edit.splices))
    };
    assert_eq!(result(parsed.iter().collect()), result(parsed.iter().rev().collect()));
}

/// A file, the old text and the new: lines outside the match stay, and an exact match is replaced exactly.
pub fn matching(input: &[u8]) {
    let [text, old, new] = texts(input);
    let lines = Lines::new(&text);
    let Ok((edit, spans)) = replace(
        &lines,
        "file",
        TextReplacement { old: &old, new: &new, several: Several::Refuse, line: None, advice: "" },
        StringFinder::default(),
    ) else {
        return;
    };
    let is_forgiven = !edit.remarks.is_empty();
    let after = applied(&text, edit.splices);
    let (first, last) = (lines.number_at(spans[0].start), lines.number_at(spans[0].end));
    assert!(
        after.starts_with(&text[..lines.start(first)]) && after.ends_with(&text[lines.end(last).max(spans[0].end)..]),
        "{after:?}"
    );
    if !is_forgiven && !input.contains(&b'\r') {
        assert_eq!(text[spans[0].clone()], old);
        assert_eq!(after, [&text[..spans[0].start], &new, &text[spans[0].end..]].concat());
    }
}

/// Any file: an insertion at any character keeps every other byte, and reads back as that insertion.
pub fn decoding(input: &[u8]) {
    let Some((&place, bytes)) = input.split_last() else { return };
    let Some(before) = Document::decode("a.py".as_ref(), bytes.to_vec()) else { return };
    let at = before.text.floor_char_boundary(before.text.len() * usize::from(place) / 255);
    let Ok(after) = before.apply(vec![Splice { span: at..at, text: "x".into() }]) else { return };
    let kept = bytes.iter().zip(&after.bytes).take_while(|(old, new)| old == new).count();
    assert!(after.bytes.len() > bytes.len() && after.bytes.ends_with(&bytes[kept..]));
    assert_eq!(before.encoding.decode(&after.bytes), after.text);
}

/// A command's output, in chunks of any size: no escape code reaches a reply.
pub fn terminal(input: &[u8]) {
    let Some((&size, bytes)) = input.split_first() else { return };
    let mut output = Output::new(Log::new(Default::default()), size % 2 == 1);
    for chunk in bytes.chunks(usize::from(size / 2) + 1) {
        let mark = output.mark();
        output.feed(chunk);
        output.first_new(&mark, &output.log.with(&output.live().join("\n")));
    }
    output.finish();
    assert!(!digest::digest(&output.log.with(""), 1, 1000).0.contains('\x1b'));
}

/// A command line: whatever follows it, a blocked command on the first line is seen.
pub fn block_list(input: &[u8]) {
    let [rest] = texts(input);
    for is_posix in [true, false] {
        let parser = Parser { runner: &ParserPool::new(vec![]), deadline: &Deadline::default() };
        let commands = parser.commands(&format!("sudo x\n{rest}"), is_posix).unwrap();
        assert!(commands.iter().any(|words| words.first().is_some_and(|program| program == "sudo")), "{commands:?}");
    }
}

/// A record of the journal: bytes come out of it only if they are those that it describes, and a step that is turned
/// around twice has the same paths.
pub fn journal(input: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    for step in Record::read(file.path(), true).map(|record| record.steps).unwrap_or_default() {
        let stored = match &step {
            Step::Set { before, after, delta, .. } => vec![before.content(), after.content(), delta.as_ref()],
            Step::Append(tail) | Step::Truncate(tail) => vec![Some(&tail.text)],
            Step::Move { .. } | Step::Discard { .. } => vec![],
        };
        for content in stored.into_iter().flatten() {
            if let Ok(bytes) = content.bytes(&Deadline::default()) {
                assert_eq!((bytes.len() as u64, content::digest(&bytes)), (content.length, content.digest.clone()));
            }
        }
        if let Some(again) = step.clone().reversed().and_then(Step::reversed) {
            assert!(again.paths().eq(step.paths()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seeds_and_their_mutations_pass() {
        let names = ["edit_blocks", "matching", "decoding", "terminal", "block_list", "journal"];
        for (name, check) in names.into_iter().zip([edit_blocks, matching, decoding, terminal, block_list, journal]) {
            let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
            for file in folder.read_dir().unwrap() {
                let (seed, mut random) = (std::fs::read(file.unwrap().path()).unwrap(), fastrand::Rng::with_seed(9));
                for round in 0..300 {
                    let mut input = seed.clone();
                    for _ in 0..round % 4 {
                        let [at, from] = [(); 2].map(|()| random.usize(..seed.len()));
                        let [cut, copied] = [(); 2].map(|()| random.usize(..6));
                        input.splice(
                            at.min(input.len())..(at + cut).min(input.len()),
                            seed[from..].iter().copied().take(copied),
                        );
                    }
                    assert!(std::panic::catch_unwind(|| check(&input)).is_ok(), "{name}: {}", input.escape_ascii());
                }
            }
        }
    }
}
