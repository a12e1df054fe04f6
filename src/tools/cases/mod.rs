//! Cases of meaning and refactoring, as data. Each `.txt` file here holds several:
//!
//! ```text
//! === Its title
//! tool_name {"its": "arguments"}
//! refused: words of the error (only if the call must be refused)
//! --- a/file.ts => where/it/moves.ts
//! «old|new» must change so, «old» must become the new name, and a line with ‹this› must be in doubt.
//! --- => a/file/that/is/made.ts
//! ```
//!
//! `␍` is a carriage return. With `CASE=words`, only the cases whose title has those words run.

mod self_replacement;

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::testing::Project;

struct Case<'a> {
    tool: &'a str,
    arguments: Value,
    refusal: Option<&'a str>,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    /// Each as `path:line`.
    doubts: BTreeSet<String>,
}

impl<'a> Case<'a> {
    fn parse(text: &'a str) -> Self {
        let text = text.strip_suffix("\n\n").map_or(text, |_| &text[..text.len() - 1]);
        let mut head = text.lines().skip(1);
        let (tool, arguments) = head.next().unwrap().split_once(' ').unwrap();
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        let refusal = head.next().unwrap().strip_prefix("refused: ");
        let (mut before, mut after, mut doubts) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        let change = Regex::new("(?s)«(.*?)(?:\\|(.*?))?»").unwrap();
        for file in Regex::new("(?m)^--- ").unwrap().split(text).skip(1) {
            let (names, marked) = file.split_once('\n').unwrap();
            let (old, new) = names.split_once("=> ").map_or((names, names), |(old, new)| (old.trim(), new));
            let old_text = change.replace_all(marked, "$1");
            let doubtful = old_text.lines().enumerate().filter(|(_, line)| line.contains('‹'));
            doubts.extend(doubtful.map(|(index, _)| format!("{old}:{}", index + 1)));
            let becomes = |found: &Captures| {
                found.get(2).map_or_else(|| arguments["new_name"].as_str().unwrap(), |it| it.as_str()).to_owned()
            };
            before.extend((!old.is_empty()).then(|| (old.to_owned(), old_text.replace(['‹', '›'], ""))));
            after.insert(new.to_owned(), change.replace_all(marked, becomes).replace(['‹', '›'], ""));
        }
        Self { tool, arguments, refusal, before, after, doubts }
    }

    fn check(mut self) -> Result<(), String> {
        let project = Project::new(&self.before.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
        let expect = |wanted: &BTreeMap<String, String>| {
            let names: BTreeSet<_> = self.before.keys().chain(self.after.keys()).collect();
            let wrong = names.into_iter().filter(|name| project.read(name).as_ref() != wanted.get(*name));
            let shown: Vec<_> =
                wrong.map(|name| format!("{name} is:\n{}", project.read(name).unwrap_or("missing".into()))).collect();
            if shown.is_empty() { Ok(()) } else { Err(shown.join("\n")) }
        };
        if self.refusal.is_some() || !self.doubts.is_empty() {
            let error = project
                .call(self.tool, self.arguments.clone())
                .map_or_else(Ok, |reply| Err(format!("Not refused: {reply}")))?;
            expect(&self.before)?;
            if let Some(words) = self.refusal {
                return if error.contains(words) { Ok(()) } else { Err(error) };
            }
            let places = Regex::new(r"(?m)^([^-\s][^:\n]*:\d+): ").unwrap();
            if places.captures_iter(&error).map(|found| found[1].to_owned()).collect::<BTreeSet<_>>() != self.doubts {
                return Err(format!("The doubts should be {:?}: {error}", self.doubts));
            }
            self.arguments["leave_rest"] = true.into();
        }
        project.call(self.tool, self.arguments)?;
        expect(&self.after)?;
        project.call("undo_edit", json!({}))?;
        expect(&self.before)
    }
}

fn check_all(cases: &str) {
    let cases = &cases.replace('␍', "\r");
    let wanted = std::env::var("CASE").unwrap_or_default();
    let failure = |text: &str| {
        let title = text.lines().next().filter(|title| title.contains(&wanted))?;
        Case::parse(text).check().err().map(|why| format!("=== {title}\n{why}"))
    };
    let failures: Vec<_> = Regex::new("(?m)^=== ").unwrap().split(cases).filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! case_files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check_all(&std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tools/cases/", stringify!($name), ".txt")).unwrap());
        }
    )*};
}

case_files!(members renames moves signatures replacements);
