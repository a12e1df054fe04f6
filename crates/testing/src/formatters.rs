//! Finds the formatter that a project has chosen for a file. None is used that the project has not chosen.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use project::paths::extension;
use store::fs::read::read_found;
use syntax::names::rules::lists_word;

use super::runners::pytest::environment_program;
use super::step::{Step, text};

const WEB_ENDINGS: &str = "js jsx mjs cjs ts tsx mts cts json css scss less vue svelte html md yaml yml";
/// Windows limits a command line to 32,767 characters.
const FILES_AT_ONCE: usize = 100;

/// A formatter's programs, its arguments before the files, and its folder.
type Formatter = (Vec<String>, Vec<String>, PathBuf);

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

fn for_web(folder: &Path) -> Option<Formatter> {
    let is_chosen = |name: &str| {
        read_found(&folder.join("package.json")).is_some_and(|manifest| manifest.contains(&format!("\"{name}\"")))
    };
    let installed = |script: &str| {
        folder.ancestors().map(|above| above.join("node_modules").join(script)).find(|file| file.is_file())
    };
    let known = [
        ("@biomejs/biome", "@biomejs/biome/bin/biome", &["format", "--write", "--no-errors-on-unmatched"][..]),
        ("prettier", "prettier/bin/prettier.cjs", &["--write", "--ignore-unknown"]),
        ("prettier", "prettier/bin-prettier.js", &["--write", "--ignore-unknown"]),
    ];
    let (script, options) = known
        .iter()
        .filter(|(name, ..)| is_chosen(name))
        .find_map(|(_, script, options)| Some((installed(script)?, options)))?;
    Some((words(&["node"]), [vec![text(&script)], words(options)].concat(), folder.to_owned()))
}

fn for_python(folder: &Path, top: &Path) -> Option<Formatter> {
    let configs: String = ["pyproject.toml", ".pre-commit-config.yaml"]
        .iter()
        .filter_map(|name| read_found(&folder.join(name)))
        .collect();
    let has_ruff =
        configs.contains("[tool.ruff") || ["ruff.toml", ".ruff.toml"].iter().any(|name| folder.join(name).is_file());
    let (name, options) = match () {
        _ if configs.contains("[tool.black") || configs.contains("id: black") => ("black", &["--quiet"][..]),
        _ if has_ruff || configs.contains("ruff-format") => ("ruff", &["format", "--force-exclude", "--no-cache"][..]),
        _ => return None,
    };
    Some((
        environment_program(folder, top, name).into_iter().chain([name.to_owned()]).collect(),
        words(options),
        folder.to_owned(),
    ))
}

fn for_rust(folder: &Path) -> Option<Formatter> {
    let edition =
        |line: &str| Some(line.strip_prefix("edition")?.trim_start().strip_prefix('=')?.split('"').nth(1)?.to_owned());
    let edition = read_found(&folder.join("Cargo.toml"))?.lines().find_map(edition)?;
    Some((words(&["rustfmt"]), words(&["--edition", &edition]), folder.to_owned()))
}

/// The steps that format these files, and the files for which the project has no formatter.
pub fn steps<'f>(files: &[&'f Path], top: &Path) -> (Vec<Step>, Vec<&'f Path>) {
    let (mut by_formatter, mut left) = (BTreeMap::<Formatter, Vec<String>>::new(), vec![]);
    for file in files {
        let in_folder = |folder: &Path| match extension(file) {
            "py" | "pyi" => for_python(folder, top),
            "rs" => for_rust(folder),
            "go" => Some((words(&["gofmt"]), words(&["-w"]), top.to_owned())),
            ending => lists_word(WEB_ENDINGS, ending).then(|| for_web(folder)).flatten(),
        };
        match file.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).find_map(in_folder) {
            Some(formatter) => by_formatter.entry(formatter).or_default().push(text(file)),
            None => left.push(*file),
        }
    }
    let mut steps = vec![];
    for ((programs, options, cwd), files) in by_formatter {
        let step = |some: &[String]| Step {
            programs: programs.clone(),
            arguments: [&options, some].concat(),
            cwd: cwd.clone(),
            ..Step::default()
        };
        steps.extend(files.chunks(FILES_AT_ONCE).map(step));
    }
    (steps, left)
}
