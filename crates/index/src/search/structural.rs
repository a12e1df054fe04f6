//! A code pattern over many files, each in its own language.

use std::collections::HashMap;
use std::sync::Arc;

use base::error::{Result, fail};
use base::parallel;
use base::text::lines::Lines;
use base::text::reply::{counted, listed};
use base::text::words::Needle;
use store::fs::paths::Resolved;
use store::fs::read::read_found;
use store::fs::walk::skipped::SkipReason;
use syntax::language::Language;
use syntax::parser::ParseFailure;
use syntax::structural::{CodeMatch, CodePattern, VARIABLE};

use super::definitions::batch_length;
use super::scan::{FileFilter, Search};

const MAX_PATTERN_BYTES: usize = 10_000;
const EXAMPLE: &str = "Write one whole expression or statement, with $NAME for one node and $$$NAME for several, such as: fetch($URL, $$$REST)";

pub struct FileMatches {
    pub path: Resolved,
    pub language: Language,
    pub text: String,
    pub found: Vec<CodeMatch>,
}

/// What a search for a pattern may have missed.
#[derive(Default)]
pub struct Gaps {
    /// The calls of the pattern's function that have another shape, each with its file's text and its offset there.
    pub other_calls: Vec<(Resolved, Arc<str>, usize)>,

    pub unsearched: Vec<Resolved>,
}

/// Hands `visit` the files with a match, by path. The gaps are also in the search's remarks.
pub fn each_file(search: &Search, source: &str, mut visit: impl FnMut(FileMatches) -> Result<()>) -> Result<Gaps> {
    if source.len() > MAX_PATTERN_BYTES {
        fail!(TooLarge, "A code pattern has at most {MAX_PATTERN_BYTES} bytes.");
    }
    let needle = Needle::for_name(&VARIABLE.replace_all(source, " ").replace('*', " "));
    let file_filter =
        FileFilter { languages: Some(CodePattern::supports), needles: &[&needle], ascii_suffices: source.is_ascii() };
    let hits = search.scan(file_filter, |holds: &mut bool, _, text| *holds |= needle.hits(text).next().is_some());

    // A `.h` file may turn out to be C++.
    let mut languages: Vec<Language> = hits.iter().filter_map(|hit| hit.language).collect();
    languages.extend(languages.contains(&Language::C).then_some(Language::Cpp));
    let is_needed = |language: &Language| languages.is_empty() || languages.contains(language);
    let parser = search.index.parser(search.deadline);
    let patterns: HashMap<_, _> = Language::ALL
        .iter()
        .copied()
        .filter(is_needed)
        .filter(|language| CodePattern::supports(*language))
        .map(|language| Ok((language, parser.is_pattern(language, source)?)))
        .collect::<Result<_, ParseFailure>>()
        .map_err(|failure| failure.to_error("The pattern"))?;
    let mut unparsed: Vec<_> =
        patterns.iter().filter(|(_, parses)| !**parses).map(|(language, _)| language.name).collect();
    unparsed.sort_unstable();
    if patterns.is_empty() {
        fail!(Unsupported, "Code patterns do not work in {}. Use mode=text or mode=regex.", search.scope);
    }
    if patterns.values().all(|parses| !parses) {
        fail!(
            InvalidArgument,
            "The pattern does not parse as {}. {EXAMPLE}",
            if languages.is_empty() { "code".to_owned() } else { listed(unparsed, 6) }
        );
    }
    if !unparsed.is_empty() && !languages.is_empty() {
        search.remark(format!(
            "The pattern does not parse as {}, so those files were not searched.",
            listed(unparsed, 6)
        ));
    }

    let (mut rest, mut broken, mut missed, mut other_calls) = (&hits[..], vec![], vec![], vec![]);
    let mut gaps = Gaps::default();
    while !rest.is_empty() && !search.deadline.is_over() {
        let batch;
        (batch, rest) = rest.split_at(batch_length(rest.iter()));
        let find = |path: &Resolved| {
            let text = read_found(path.real())?;
            let Some(language) = Language::for_file(path.real(), &text) else {
                search.skip(SkipReason::NoParser, path.real());
                return None;
            };
            patterns.get(&language).filter(|parses| **parses)?;
            let matches =
                parser.matches(language, source, &text).map_err(|failure| search.parse_failed(path, &failure));
            Some((matches.ok()?, language, text))
        };
        for (hit, outcome) in batch.iter().zip(parallel::map(batch, |hit| find(&hit.path))) {
            match outcome {
                Some((Some(matches), language, text)) => {
                    let lines = Lines::new(&text);
                    if !matches.other_calls.is_empty() {
                        let text = Arc::<str>::from(&*text);
                        gaps.other_calls
                            .extend(matches.other_calls.iter().map(|at| (hit.path.clone(), text.clone(), *at)));
                    }
                    other_calls.extend(matches.other_calls.iter().map(|at| (&hit.path, lines.number_at(*at))));
                    broken.extend(matches.has_errors.then_some(&hit.path));
                    (!matches.found.is_empty())
                        .then(|| visit(FileMatches { path: hit.path.clone(), language, text, found: matches.found }))
                        .transpose()?;
                }
                Some((None, ..)) => missed.push(&hit.path),
                None => {}
            }
        }
    }
    if !other_calls.is_empty() {
        let places = listed(other_calls.iter().map(|(path, line)| format!("{path}:{line}")), 12);
        search.remark(format!(
            "{} of that name did not fit the pattern: {places}",
            counted(other_calls.len(), "other call")
        ));
    }
    missed.extend(rest.iter().map(|hit| &hit.path));
    gaps.unsearched = missed.iter().copied().cloned().collect();
    for (files, why) in [
        (broken, "parsed with errors, so a match there may be missed"),
        (missed, "not searched, for lack of time or too deep a nesting"),
    ] {
        if !files.is_empty() {
            search.remark(format!("{} {why}: {}", counted(files.len(), "file"), listed(files, 12)));
        }
    }
    Ok(gaps)
}
