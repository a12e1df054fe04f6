//! Habitual arguments whose unit, sense or shape differs from ours.

use base::error::{Result, fail};
use process::invocation::{Dialect, quoted_line};
use process::system::default_shell;
use serde_json::Value;

use super::translation::Arguments;

/// `timeout` is milliseconds to some tools and seconds to others. Nobody waits for less than a second.
const LEAST_MILLISECONDS: f64 = 1000.0;
/// Long enough to learn that a command was not found.
const BACKGROUND_WAIT_MILLISECONDS: i64 = 200;
const CHARACTERS_PER_TOKEN: f64 = 4.0;

fn number(arguments: &Arguments, value: &Value) -> Result<f64> {
    match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
        Some(number) => Ok(number),
        None => fail!(InvalidArgument, "{} must be a number, not {value}.", arguments.current),
    }
}

fn integer(arguments: &Arguments, value: &Value) -> Result<i64> {
    Ok(number(arguments, value)? as i64)
}

fn flag(arguments: &Arguments, value: &Value) -> Result<bool> {
    match value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok()) {
        Some(flag) => Ok(flag),
        None => fail!(InvalidArgument, "{} must be a boolean, not {value}.", arguments.current),
    }
}

/// One text, or each of a list.
fn texts<'a>(arguments: &Arguments, value: &'a Value) -> Result<Vec<&'a str>> {
    match value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(Value::as_str).collect() {
        Some(texts) => Ok(texts),
        None => fail!(InvalidArgument, "{} must be a string, not {value}.", arguments.current),
    }
}

/// Taken for the scope, a file would leave the other files' uses behind. So only what must be a folder is.
pub fn defining_file_or_folder(arguments: &mut Arguments, value: Value) -> Result<()> {
    let is_folder = value.as_str().is_some_and(|path| path.ends_with(['/', '\\', '.']));
    arguments.set(&[if is_folder { "root_dir" } else { "file_path" }], value)
}

fn any_of(globs: &[&str]) -> String {
    if let [only] = globs { (*only).to_owned() } else { format!("{{{}}}", globs.join(",")) }
}

/// Each line of `glob` must admit a file.
fn narrow(arguments: &mut Arguments, glob: String) {
    let earlier = arguments.ours.get("glob").and_then(Value::as_str).unwrap_or("");
    arguments.ours.insert("glob".to_owned(), format!("{earlier}\n{glob}").trim().into());
}

/// Claude Code parts a list with commas and spaces, and Desktop Commander with bars. A space may be a name's too.
fn listed_globs(list: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |sign: char| {
        depth = (depth + usize::from("{[".contains(sign))).saturating_sub("}]".contains(sign).into());
        depth == 0 && ",|\n".contains(sign)
    };
    let split = |part| match Vec::from_iter(str::split_whitespace(part)) {
        words if words.iter().all(|word| word.contains('*') && word.contains('{') == word.contains('}')) => words,
        _ => vec![part.trim()],
    };
    list.split(is_separator).flat_map(split).collect()
}

pub fn included_globs(arguments: &mut Arguments, value: Value) -> Result<()> {
    let globs = texts(arguments, &value)?.into_iter().flat_map(listed_globs);
    let (excluded, included): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.starts_with('!'));
    // Alone, one with no slash matches at any depth. It must among others too.
    let at_any_depth = |glob: &&str| match glob.contains('/') || included.iter().all(|it| !it.contains('/')) {
        true => glob.trim_start_matches("./").to_owned(),
        false => format!("**/{glob}"),
    };
    let included: Vec<_> = included.iter().map(at_any_depth).collect();
    let any = (!included.is_empty()).then(|| any_of(&included.iter().map(String::as_str).collect::<Vec<_>>()));
    let all: Vec<_> = any.into_iter().chain(excluded.into_iter().map(str::to_owned)).collect();
    if all.is_empty() { Ok(()) } else { arguments.set(&["glob"], all.join("\n")) }
}

/// To Gemini CLI it is a regex for lines, and to Cursor a glob for files.
pub fn excluded_lines_or_globs(arguments: &mut Arguments, value: Value) -> Result<()> {
    let is_glob = |text: &str| {
        let is_regex = text.contains(['^', '$', '\\', '(', '+', '|']) || text.contains(".*") && !text.contains("*.");
        text.is_empty() || !is_regex && (text.contains('*') || text.len() > 2 && text.ends_with('/'))
    };
    match value.as_str().filter(|text| !is_glob(text)) {
        None => excluded_globs(arguments, value),
        Some(_) if arguments.properties.contains_key("exclude_lines") => arguments.set(&["exclude_lines"], value),
        Some(_) => fail!(
            InvalidArgument,
            "{} excludes no lines. To leave files out, give a glob such as !*.test.js.",
            arguments.tool
        ),
    }
}

pub fn excluded_globs(arguments: &mut Arguments, value: Value) -> Result<()> {
    for glob in texts(arguments, &value)?.into_iter().filter(|glob| !glob.is_empty()) {
        let glob = glob.trim_end_matches('/');
        // It may name a folder, at any depth if it has no slash.
        narrow(arguments, format!("!{glob}\n!{}{glob}/**", if glob.contains('/') { "" } else { "**/" }));
    }
    Ok(())
}

/// One of ripgrep's file types, such as `rust`.
pub fn file_type(arguments: &mut Arguments, value: Value) -> Result<()> {
    let types = ignore::types::TypesBuilder::new().add_defaults().definitions();
    let Some(found) = types.iter().find(|it| value == it.name()) else {
        fail!(InvalidArgument, "No file type is called {value}. Give a glob, such as *.ts.");
    };
    narrow(arguments, any_of(&found.globs().iter().map(String::as_str).collect::<Vec<_>>()));
    Ok(())
}

pub fn is_regex(arguments: &mut Arguments, value: Value) -> Result<()> {
    if value.is_string() && flag(arguments, &value).is_err() {
        arguments.set(&["pattern"], value)?;
        return arguments.set(&["mode"], "regex");
    }
    arguments.set(&["mode"], if flag(arguments, &value)? { "regex" } else { "text" })
}

pub fn is_literal(arguments: &mut Arguments, value: Value) -> Result<()> {
    is_regex(arguments, (!flag(arguments, &value)?).into())
}

pub fn case_sensitive(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["ignore_case"], !flag(arguments, &value)?)
}

/// Our context is on both sides, and so holds what was asked for.
pub fn context_on_one_side(arguments: &mut Arguments, value: Value) -> Result<()> {
    let earlier = arguments.ours.get("context").map_or(Ok(0), |earlier| integer(arguments, earlier))?;
    arguments.ours.insert("context".to_owned(), integer(arguments, &value)?.max(earlier).into());
    Ok(())
}

pub fn output_mode(arguments: &mut Arguments, value: Value) -> Result<()> {
    match value.as_str() {
        Some("content") => arguments.set(&["output"], "lines"),
        Some("files_with_matches") => arguments.set(&["output"], "files"),
        _ => arguments.set(&["output"], value),
    }
}

pub fn names_only(arguments: &mut Arguments, value: Value) -> Result<()> {
    if flag(arguments, &value)? { arguments.set(&["output"], "files") } else { Ok(()) }
}

/// 0 asks for no limit.
pub fn head_limit(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["limit"], Some(integer(arguments, &value)?).filter(|limit| *limit != 0).unwrap_or(i32::MAX.into()))
}

/// -1 stands for the file's end.
pub fn last_line(arguments: &mut Arguments, value: Value) -> Result<()> {
    let first = arguments.ours.get("offset").map_or(Ok(1), |first| integer(arguments, first))?;
    match integer(arguments, &value)? {
        -1 => Ok(()),
        last if first >= 0 && last >= first.max(1) => arguments.set(&["length"], last - first.max(1) + 1),
        last => fail!(InvalidArgument, "Lines {first} to {last} are no range. Lines count from 1."),
    }
}

pub fn line_range(arguments: &mut Arguments, value: Value) -> Result<()> {
    let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value);
    let Some([first, last]) = parsed.as_array().map(Vec::as_slice) else {
        fail!(InvalidArgument, "{} must be [first line, last line], not {parsed}.", arguments.current);
    };
    arguments.set(&["offset"], first.clone())?;
    last_line(arguments, last.clone())
}

pub fn tail(arguments: &mut Arguments, value: Value) -> Result<()> {
    match integer(arguments, &value)? {
        count if count > 0 && !arguments.ours.contains_key("length") => arguments.set(&["offset"], -count),
        _ => fail!(InvalidArgument, "tail takes a number of lines, 1 or more, and no head or length beside it."),
    }
}

/// Cursor's tool requires a range even then, and disregards it.
pub fn entire_file(arguments: &mut Arguments, value: Value) -> Result<()> {
    if flag(arguments, &value)? {
        arguments.ours.retain(|name, _| name != "offset" && name != "length");
    }
    Ok(())
}

pub fn write_mode(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["mode"], if value == "rewrite" { "overwrite".into() } else { value })
}

pub fn append(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["mode"], if flag(arguments, &value)? { "append" } else { "overwrite" })
}

pub fn line_to_insert_after(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["from_line"], integer(arguments, &value)?.saturating_add(1))
}

/// Codex sends a program with its arguments, most often a shell with a script.
pub fn command(arguments: &mut Arguments, value: Value) -> Result<()> {
    if !value.is_array() {
        return arguments.set(&["command"], value);
    }
    match texts(arguments, &value)?[..] {
        [shell @ ("sh" | "bash" | "zsh" | "/bin/sh" | "/bin/bash" | "/bin/zsh"), "-c" | "-lc", script]
        | [shell @ ("pwsh" | "powershell" | "powershell.exe"), "-Command", script] => {
            arguments.set(&["shell"], shell)?;
            arguments.set(&["command"], script)
        }
        ref words => {
            let shell = if cfg!(windows) { default_shell() } else { "/bin/sh".to_owned() };
            arguments.set(&["command"], quoted_line(words, Dialect::of(&shell)))?;
            arguments.set(&["shell"], shell)
        }
    }
}

pub fn timeout(arguments: &mut Arguments, value: Value) -> Result<()> {
    match number(arguments, &value)? {
        time if time < LEAST_MILLISECONDS => seconds(arguments, value),
        time => arguments.set(&["timeout_ms"], time as i64),
    }
}

pub fn seconds(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["timeout_ms"], (number(arguments, &value)? * 1000.0) as i64)
}

/// A time-out beside it limits the command's life in other tools, and ours never does. `wait_for` still waits.
pub fn background(arguments: &mut Arguments, value: Value) -> Result<()> {
    if flag(arguments, &value)? && !arguments.ours.contains_key("wait_for") {
        arguments.ours.insert("timeout_ms".to_owned(), BACKGROUND_WAIT_MILLISECONDS.into());
    }
    Ok(())
}

pub fn tokens(arguments: &mut Arguments, value: Value) -> Result<()> {
    arguments.set(&["max_chars"], (number(arguments, &value)? * CHARACTERS_PER_TOKEN) as i64)
}

/// Codex writes characters as they are, with no Enter after them.
pub fn typed_characters(arguments: &mut Arguments, value: Value) -> Result<()> {
    match texts(arguments, &value)?.concat().as_str() {
        "\u{3}" => arguments.set(&["keys"], vec!["ctrl-c"]),
        "\u{4}" => arguments.set(&["keys"], vec!["ctrl-d"]),
        text => match text.strip_suffix('\n') {
            Some(line) => arguments.set(&["input"], line),
            None => arguments.set(&["keys"], text.chars().map(String::from).collect::<Vec<_>>()),
        },
    }
}
