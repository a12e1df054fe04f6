//! Spells the way from one script to another, in the style of a specifier that was already written.

use std::path::{Path, PathBuf};

use project::javascript::package::script_stem;
use project::paths::relative;
use store::fs::paths::with_slashes;

/// The ending of what a script compiles to, which is what an ES module's import has.
fn compiled_ending(path: &Path) -> &'static str {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("mts" | "mjs") => ".mjs",
        Some("cts" | "cjs") => ".cjs",
        _ => ".js",
    }
}

/// The paths that a specifier would spell for the old and the new target, if it treats both as `written` does.
fn as_spelled(written: &str, old: &Path, new: &Path) -> Option<(PathBuf, PathBuf)> {
    let last = written.rsplit('/').next().unwrap_or("");
    let with = |path: &Path, ending: &str| path.with_file_name(format!("{}{ending}", script_stem(path)));
    let is_script = |path: &Path| path.file_name().is_some_and(|name| name != script_stem(path));
    let may_drop_ending = is_script(new) && compiled_ending(new) == ".js";
    let bare = |path: &Path| {
        if may_drop_ending {
            with(path, "")
        } else if is_script(path) {
            with(path, compiled_ending(path))
        } else {
            path.to_owned()
        }
    };
    Some(match last.strip_prefix(script_stem(old)) {
        _ if old.file_name()? == last => (old.to_owned(), new.to_owned()),
        Some("") if old.extension() == new.extension() => (with(old, ""), with(new, "")),
        Some("") => (with(old, ""), bare(new)),
        Some(ending @ (".js" | ".jsx" | ".mjs" | ".cjs")) if old.extension() == new.extension() => {
            (with(old, ending), with(new, ending))
        }
        Some(ending @ (".js" | ".jsx" | ".mjs" | ".cjs")) => (with(old, ending), with(new, compiled_ending(new))),
        _ if old.file_stem()? == last && old.extension() == new.extension() => {
            (old.with_extension(""), new.with_extension(""))
        }
        _ if old.file_stem()? == "index" || script_stem(old) == "index" => (
            old.parent()?.to_owned(),
            if new.file_stem()? == "index" || script_stem(new) == "index" {
                new.parent()?.to_owned()
            } else {
                bare(new)
            },
        ),
        _ => return None,
    })
}

/// `written` led to `old`, and must lead from `importer` to `new`. `None` if only a config ties it to its file.
pub fn respell(written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String> {
    // A bundler's `?raw`, and a closing slash, stay.
    let (path, query) = written.split_at(written.find('?').unwrap_or(written.len()));
    let (old_spelled, new_spelled) = as_spelled(path, old, new)?;
    let slash = if path.ends_with('/') && new.parent() == Some(&new_spelled) { "/" } else { "" };
    let from_importer = || Some(format!("{}{slash}{query}", relative(importer.parent()?, &new_spelled)));
    if path.starts_with('.') {
        return from_importer();
    }
    if old_spelled == new_spelled {
        return Some(written.to_owned());
    }
    // An alias stands for a folder: the part of the path that the specifier does not spell out.
    let parts: Vec<_> = path.trim_end_matches('/').split('/').collect();
    let shared =
        parts[1..].iter().rev().zip(old_spelled.iter().rev()).take_while(|(part, name)| *name == **part).count();
    (shared > 0).then_some(())?;
    match new_spelled
        .strip_prefix(old_spelled.ancestors().nth(shared)?)
        .ok()
        .filter(|inside| !inside.as_os_str().is_empty())
    {
        Some(inside) => {
            Some(format!("{}/{}{slash}{query}", parts[..parts.len() - shared].join("/"), with_slashes(inside)))
        }
        // A package's `imports` add the ending, which a relative path must spell.
        None if path.starts_with('#') && new_spelled != new => Some(format!(
            "{}{query}",
            relative(importer.parent()?, &new.with_file_name(format!("{}{}", script_stem(new), compiled_ending(new))))
        )),
        None => from_importer(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_specifier_keeps_its_style() {
        let cases = [
            ("./a", "/s/a.ts", "/s/d/z.ts", Some("./d/z")),
            ("./a.js", "/s/a.ts", "/s/d/z.mts", Some("./d/z.mjs")),
            ("./a.ts", "/s/a.ts", "/z.tsx", Some("../z.tsx")),
            ("./a", "/s/a/index.ts", "/s/b/index.ts", Some("./b")),
            (".", "/s/index.ts", "/s/main.ts", Some("./main")),
            ("./a.svg?raw", "/s/a.svg", "/s/i/a.svg", Some("./i/a.svg?raw")),
            ("@/x/a", "/s/x/a.ts", "/s/y/a.ts", Some("@/y/a")),
            ("@x/a", "/s/x/a.ts", "/s/y/a.ts", Some("./y/a")),
            ("#x/a", "/s/x/a.js", "/s/y/a.js", Some("./y/a.js")),
            ("@config", "/s/settings.ts", "/s/y/a.ts", None),
        ];
        for (written, old, new, expected) in cases {
            assert_eq!(
                respell(written, Path::new(old), Path::new("/s/i.ts"), Path::new(new)).as_deref(),
                expected,
                "{written}"
            );
        }
    }
}
