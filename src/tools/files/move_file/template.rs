//! A destination such as `Papers/{year}/{name}`, filled in for each file.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::LazyLock;

use base::error::{Result, fail};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use regex::{Captures, Regex};
use store::fs::image::date_taken;

const PLACEHOLDERS: [&str; 7] = ["name", "stem", "ext", "year", "month", "day", "n"];
/// The dot before `{ext}` goes with it, for a name that has no ending.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\.?)\{(\w+)\}").expect("the pattern is valid"));

/// Those of ours that it has, as written.
pub fn placeholders(destination: &str) -> impl Iterator<Item = String> {
    PLACEHOLDERS.iter().map(|word| format!("{{{word}}}")).filter(|written| destination.contains(written))
}

pub fn check(template: &str) -> Result<()> {
    if let Some(unknown) = PLACEHOLDER.captures_iter(template).find(|found| !PLACEHOLDERS.contains(&&found[2])) {
        fail!(
            InvalidArgument,
            "{{{}}} is not known. A destination takes {{{}}}.",
            &unknown[2],
            PLACEHOLDERS.join("}, {")
        );
    }
    Ok(())
}

/// A photo's is when it was taken, and any other file's when it was last modified.
fn date_of(path: &Path) -> Option<Date> {
    date_taken(path)
        .or_else(|| Some(ZonedDateTime::try_from(path.symlink_metadata().ok()?.modified().ok()?).ok()?.date()))
}

/// `number` is the file's among `count`, and is padded so that the names sort.
pub fn fill(template: &str, file: &Path, number: usize, count: usize) -> Result<String> {
    let Some(name) = file.file_name().unwrap_or_default().to_str() else {
        fail!(Unsupported, "The name of {} is not Unicode, so no new one can be made from it.", file.display());
    };
    // A folder has no ending, and `.tar.gz` is one.
    let dot = name
        .rfind('.')
        .filter(|at| *at > 0 && !file.is_dir())
        .map(|at| if name[..at].ends_with(".tar") && at > 4 { at - 4 } else { at });
    let (stem, ending) = dot.map_or((name, ""), |at| (&name[..at], &name[at + 1..]));
    let date = LazyCell::new(|| date_of(file).unwrap_or_default());
    let filled = PLACEHOLDER.replace_all(template, |found: &Captures| {
        let value = match &found[2] {
            "name" => name.to_owned(),
            "stem" => stem.to_owned(),
            "ext" if ending.is_empty() => return String::new(),
            // As a folder, `PDF` and `pdf` are one kind.
            "ext" if found[1].is_empty() => ending.to_lowercase(),
            "ext" => ending.to_owned(),
            "year" => format!("{:04}", date.year()),
            "month" => format!("{:02}", date.month()),
            "day" => format!("{:02}", date.day()),
            "n" => format!("{number:0width$}", width = count.to_string().len()),
            _ => return found[0].to_owned(),
        };
        format!("{}{value}", &found[1])
    });
    // What a name brings must not make the path start at the root or at the home folder.
    Ok(if template.starts_with('{') { format!("./{filled}") } else { filled.into_owned() })
}

/// For sorting, so that `2` comes before `10`.
pub fn natural_key(path: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new("[0-9]+").expect("the pattern is valid"));
    NUMBER.replace_all(&path.to_lowercase(), |found: &Captures| format!("{:0>20}", &found[0])).into_owned()
}
