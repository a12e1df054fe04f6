//! Spells the way from one file to another, in the style of a specifier that was already written.

use std::path::{Component, Path, PathBuf};

use store::fs::paths::with_slashes;

/// A file or folder that goes to another path.
pub struct Relocation<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
}

impl Relocation<'_> {
    pub fn apply(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.from).map_or(path.to_owned(), |inside| self.to.iter().chain(inside).collect())
    }
}

/// How many folders up from `folder` the way to `target` goes, and the names that it then goes down.
fn way(folder: &Path, target: &Path) -> (usize, Vec<String>) {
    let shared = folder.iter().zip(target).take_while(|(one, other)| one == other).count();
    (
        folder.iter().count() - shared,
        target.iter().skip(shared).map(|name| name.to_string_lossy().into_owned()).collect(),
    )
}

pub fn relative(folder: &Path, target: &Path) -> String {
    let (ups, names) = way(folder, target);
    let start = if ups == 0 { vec![".".to_owned()] } else { vec!["..".to_owned(); ups] };
    [start, names].concat().join("/")
}

/// Where a relative specifier leads, with no look at the disk.
pub fn joined(folder: &Path, written: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for part in Path::new(written).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    path
}

/// What in some code leads to other files from its own place, by a way that is not rewritten.
pub fn place_dependence(code: &str) -> Option<&'static str> {
    ["__file__", "__dirname", "import.meta.dirname", "import.meta.glob", "import(`.", "require(`.", "{import("]
        .into_iter()
        .find(|word| code.contains(word))
}

/// A script's name without `.ts` or `.d.ts`. Any other file's whole name.
fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    let endings = [".d.ts", ".d.mts", ".d.cts", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
    endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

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
    let with = |path: &Path, ending: &str| path.with_file_name(format!("{}{ending}", stem(path)));
    let is_script = |path: &Path| path.file_name().is_some_and(|name| name != stem(path));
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
    Some(match last.strip_prefix(stem(old)) {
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
        _ if old.file_stem()? == "index" || stem(old) == "index" => (
            old.parent()?.to_owned(),
            if new.file_stem()? == "index" || stem(new) == "index" { new.parent()?.to_owned() } else { bare(new) },
        ),
        _ => return None,
    })
}

/// `written` led to `old`, and must lead from `importer` to `new`. `None` if only a config ties it to its file.
pub fn javascript(written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String> {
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
        None => from_importer(),
    }
}

/// A Python module's path without `.py` or `__init__.py`.
pub fn python_stem(module: &Path) -> PathBuf {
    let stem = if module.extension().is_some_and(|ending| ending == "py" || ending == "pyi") {
        module.with_extension("")
    } else {
        module.to_owned()
    };
    if stem.ends_with("__init__") { stem.parent().unwrap_or(&stem).to_owned() } else { stem }
}

/// The folder from which a module is imported by its whole name: the one above its outermost package.
pub fn python_root(module: &Path) -> PathBuf {
    let stem = python_stem(module);
    let is_package = |folder: &Path| folder.join("__init__.py").exists();
    let top = stem.ancestors().skip(1).skip_while(|folder| !folder.exists()).find(|folder| !is_package(folder));
    top.unwrap_or(&stem).to_owned()
}

/// As [`javascript`], for a Python module. `None` if no import can name it.
pub fn python(written: &str, old: &Path, importer: &Path, new: &Path) -> Option<String> {
    let (stem, folder) = (python_stem(new), importer.parent()?);
    let (ups, names) = way(folder, &stem);
    let shared = folder.ancestors().nth(ups)?;
    let is_name =
        |name: &String| name.chars().all(|it| it.is_alphanumeric() || it == '_') && !name.starts_with(char::is_numeric);
    // A relative import cannot leave its outermost package.
    let is_in_package = shared.join("__init__.py").exists()
        || !shared.exists()
        || ups == 0 && written.starts_with('.') && old.parent().is_some_and(|it| !it.join("__init__.py").exists());
    if written.starts_with('.') && is_in_package {
        return names.iter().all(is_name).then(|| format!("{}{}", ".".repeat(ups + 1), names.join(".")));
    }
    let old_stem = python_stem(old);
    let known = old_stem
        .ancestors()
        .nth(written.split('.').count())
        .filter(|root| !written.starts_with('.') && stem.starts_with(root));
    let own = python_root(new);
    let names = known
        .map(|root| way(root, &stem).1)
        .filter(|names| names.iter().all(is_name) && !(own.ends_with("src") && names.contains(&"src".to_owned())));
    let names = names.unwrap_or_else(|| way(&own, &stem).1);
    (!names.is_empty() && names.iter().all(is_name)).then(|| names.join("."))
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
            ("@config", "/s/settings.ts", "/s/y/a.ts", None),
        ];
        for (written, old, new, expected) in cases {
            assert_eq!(
                javascript(written, Path::new(old), Path::new("/s/i.ts"), Path::new(new)).as_deref(),
                expected,
                "{written}"
            );
        }
    }
}
