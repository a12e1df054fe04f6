//! A code pattern that is replaced by itself loses no token, whatever else it matches.

use std::path::Path;

use regex::Regex;
use serde_json::json;
use syntax::language::Language;
use syntax::structural::CodePattern;

use crate::tools::testing::Project;

const DRAWS_PER_FILE: usize = 60;

/// Some lines of `text`, with names and the contents of brackets turned into variables.
fn draw(text: &str, random: &mut fastrand::Rng, parts: &Regex) -> String {
    let lines: Vec<_> = text.lines().collect();
    let first = random.usize(..lines.len());
    let indent = &lines[first][..lines[first].len() - lines[first].trim_start().len()];
    let taken = lines[first..]
        .iter()
        .take([1, 1, 2, 3, 5][random.usize(..5)])
        .map(|line| line.strip_prefix(indent).unwrap_or(line));
    let mut count = 0;
    let variable = |found: &regex::Captures| {
        count += 1;
        match found.get(1) {
            _ if random.usize(..3) > 0 => found[0].to_owned(),
            Some(opening) => format!("{}$$$V{count}{}", opening.as_str(), &found[2]),
            None => format!("$V{count}"),
        }
    };
    parts.replace_all(taken.collect::<Vec<_>>().join("\n").trim(), variable).into_owned()
}

#[test]
fn no_token_is_lost_in_any_language() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files: Vec<_> = top.join("__test__/fixtures").read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    files.extend(["src/tools/change/doubts.rs", "js/toolbox.ts", "bench/corpora.mjs"].map(|file| top.join(file)));
    files.sort();
    let parts = Regex::new(r"([({\[])[^(){}\[\]]+([)}\]])|\b[a-z_]\w*\b").unwrap();
    // A pattern need not have a list's last comma, or a statement's optional semicolon.
    let layout = Regex::new(r"\s|;|,\s*([)}\]>])").unwrap();
    let mut random = fastrand::Rng::with_seed(25);
    for file in files.iter().filter(|file| Language::for_path(file).is_some_and(CodePattern::supports)) {
        let (name, text) = (file.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(file).unwrap());
        let (project, mut matched) = (Project::new(&[(name, &text)]), 0);
        for pattern in (0..DRAWS_PER_FILE).map(|_| draw(&text, &mut random, &parts)) {
            if !project
                .call("search_code", json!({ "pattern": pattern, "mode": "ast" }))
                .is_ok_and(|found| found.contains(&format!("{name}:")))
            {
                continue;
            }
            matched += 1;
            let _ = project.call(
                "replace_in_files",
                json!({ "pattern": pattern, "replacement": pattern, "mode": "ast", "leave_rest": true }),
            );
            let now = project.read(name).unwrap();
            assert_eq!(layout.replace_all(&now, "$1"), layout.replace_all(&text, "$1"), "{name}: {pattern}");
        }
        assert!(matched > 0, "No pattern matched in {name}.");
    }
}
