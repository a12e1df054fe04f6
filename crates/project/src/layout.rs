//! The packages or top folders of a tree, and what each says it is for.

use std::collections::BTreeMap;
use std::path::Path;

use base::text::reply::shorten;
use store::fs::read::read_found;

const MAX_PURPOSE_CHARACTERS: usize = 90;
const MANIFESTS: [&str; 4] = ["package.json", "Cargo.toml", "pyproject.toml", "go.mod"];

fn from_manifest(folder: &Path) -> Option<String> {
    let of_json = || {
        Some(
            serde_json::from_str::<serde_json::Value>(&read_found(&folder.join("package.json"))?).ok()?["description"]
                .as_str()?
                .to_owned(),
        )
    };
    let of_toml = |(file, table): (&str, &str)| {
        let tables: toml_edit::DocumentMut = read_found(&folder.join(file))?.parse().ok()?;
        Some(tables.get(table)?.get("description")?.as_str()?.to_owned())
    };
    of_json().or_else(|| [("Cargo.toml", "package"), ("pyproject.toml", "project")].into_iter().find_map(of_toml))
}

/// The first paragraph of prose in a README, or in the comment that opens a package's main file.
fn from_prose(folder: &Path) -> Option<String> {
    let own = format!("{}.go", folder.file_name()?.to_string_lossy());
    ["README.md", "README.rst", "README", "__init__.py", "doc.go", &own, "mod.rs", "src/lib.rs"].iter().find_map(
        |name| {
            let text = read_found(&folder.join(name))?;
            let lines: Vec<&str> = match name.rsplit('.').next() {
                Some("py") => text.trim_start().strip_prefix("\"\"\"")?.split("\"\"\"").next()?.lines().collect(),
                Some("rs") => text.lines().map_while(|line| line.strip_prefix("//!")).collect(),
                Some("go") => text
                    .lines()
                    .skip_while(|line| !line.trim_start_matches("// ").starts_with("Package "))
                    .map(|line| line.trim_start_matches("//"))
                    .take(3)
                    .collect(),
                _ => text.lines().collect(),
            };
            let is_prose =
                |line: &&str| line.trim_start().starts_with(char::is_alphabetic) && line.split_whitespace().count() > 2;
            let paragraph: Vec<_> = lines
                .into_iter()
                .skip_while(|line| !is_prose(line))
                .take_while(|line| !line.trim().is_empty())
                .collect();
            (!paragraph.is_empty()).then(|| paragraph.join(" "))
        },
    )
}

/// Its first sentence.
pub fn purpose(folder: &Path) -> Option<String> {
    let text = from_manifest(folder).filter(|it| !it.trim().is_empty()).or_else(|| from_prose(folder))?;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(shorten(text.split_inclusive(". ").next()?.trim_end(), MAX_PURPOSE_CHARACTERS).into_owned())
}

/// The folders directly in `root`, with their source files. One that holds packages, or nearly all, is opened.
pub fn parts<'a>(root: &Path, files: &[&'a Path], total: usize) -> Vec<(&'a Path, usize)> {
    let mut inside = BTreeMap::<&Path, Vec<&Path>>::new();
    for &file in files {
        if let Some(folder) = file.ancestors().skip(1).find(|folder| folder.parent() == Some(root)) {
            inside.entry(folder).or_default().push(file);
        }
    }
    let is_package = |folder: &Path| MANIFESTS.iter().any(|name| folder.join(name).exists());
    let open = |(folder, files): (&'a Path, Vec<&'a Path>)| {
        let inner = if is_package(folder) && files.len() < total { vec![] } else { parts(folder, &files, total) };
        let is_covered = inner.iter().map(|(_, count)| count).sum::<usize>() * 2 > files.len();
        let is_opened =
            is_covered && (files.len() * 5 >= total * 4 || inner.iter().filter(|(it, _)| is_package(it)).count() > 1);
        if is_opened { inner } else { vec![(folder, files.len())] }
    };
    inside.into_iter().flat_map(open).collect()
}
