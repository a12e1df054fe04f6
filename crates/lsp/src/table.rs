//! A language server as a row of data: those of `servers.json`, and those that the user's config names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use base::error::{Result, fail};
use serde::Deserialize;
use serde_json::Value;
use store::fs::config::Config;
use syntax::language::Language;

use super::toolchain::Toolchain;

/// The row whose program comes with the package.
pub const BUNDLED: &str = "TypeScript";

/// `docs/language-servers.md` explains the fields that a config may set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Row {
    pub name: String,
    pub language: String,
    /// From the config: the program and its arguments, run as they are written.
    pub command: Vec<String>,
    /// What to look for on the `PATH`, best first.
    pub programs: Vec<String>,
    pub arguments: Vec<String>,
    pub endings: Vec<String>,
    pub language_id: Option<String>,
    /// The endings of other files whose changes it must hear of.
    pub also_reads: Vec<String>,
    pub root_markers: Vec<String>,
    pub takes_outermost_root: bool,
    /// It starts in a second, and so is started at the first edit.
    pub is_light: bool,
    /// It answers emptily until `experimental/serverStatus` says that it has loaded.
    pub reports_status: bool,
    /// It publishes a file's syntax errors first, and its type errors later.
    pub publishes_in_parts: bool,
    /// The one that it would otherwise look for in the workspace.
    pub toolchain: Option<Toolchain>,
    /// The endings of files that are read only when it starts, so that a change to one needs a new start.
    pub restarts_on: Vec<String>,
    /// The name of a project's config, which it may reject. The next row then gets its turn.
    pub config: Option<String>,
    /// The configs in its root that can keep a file from being checked, with no word of that.
    pub excludes_by: Vec<String>,
    pub most_open: Option<usize>,
    pub env: BTreeMap<String, String>,
    pub initialization_options: Value,
    pub settings: Value,
    /// What its diagnostics are not good for.
    pub caveat: Option<String>,
    pub install: String,
}

static BUILT_IN: LazyLock<Vec<Arc<Row>>> = LazyLock::new(|| {
    let rows: Vec<Row> = serde_json::from_str(include_str!("servers.json")).expect("a valid table");
    rows.into_iter().map(Arc::new).collect()
});

/// The config's rows, and then the built-in ones that it does not replace or switch off.
pub fn rows(config: &Config) -> Result<Vec<Arc<Row>>> {
    let (settings, file) = (config.read()?, config.file().display());
    let Some(named) = settings.get("languageServers") else { return Ok(BUILT_IN.clone()) };
    let Some(named) = named.as_object() else {
        fail!(InvalidArgument, "languageServers in {file} must be an object, with a key for each server.");
    };
    let mut rows = vec![];
    for (name, entry) in named.iter().filter(|(_, entry)| **entry != Value::Bool(false)) {
        let row = match Row::deserialize(entry) {
            Ok(row) if !row.command.is_empty() && !row.endings.is_empty() => row,
            Ok(_) => {
                fail!(InvalidArgument, "languageServers.{name} in {file} needs a command and endings, each a list.")
            }
            Err(error) => fail!(InvalidArgument, "languageServers.{name} in {file} is not valid: {error}"),
        };
        rows.push(Arc::new(Row { name: name.clone(), language: row.endings.join(" "), ..row }));
    }
    rows.extend(BUILT_IN.iter().filter(|row| !named.contains_key(&row.name)).cloned());
    Ok(rows)
}

fn has_ending(file: &Path, endings: &[String]) -> bool {
    endings.iter().any(|ending| file.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
}

impl Row {
    /// Why this server may find no errors in a file that has some.
    pub fn caveat(&self, path: &Path) -> Option<&'static str> {
        (self.name == BUNDLED && Language::for_path(path) == Some(Language::JavaScript))
            .then_some("The types of JavaScript files are not checked without checkJs or // @ts-check.")
    }

    pub fn serves(&self, file: &Path) -> bool {
        has_ending(file, &self.endings)
    }

    pub fn reads(&self, file: &Path) -> bool {
        self.serves(file) || has_ending(file, &self.also_reads)
    }

    pub fn is_read_at_start(&self, file: &Path) -> bool {
        has_ending(file, &self.restarts_on)
    }

    /// Whether its toolchain may take the file for the root of a crate, by its place alone.
    pub fn may_be_target(&self, file: &Path) -> bool {
        let folder_is = |name: &str| file.parent().is_some_and(|folder| folder.ends_with(name));
        self.toolchain == Some(Toolchain::Rust)
            && (["bin", "tests", "examples", "benches"].into_iter().any(folder_is)
                || ["main.rs", "lib.rs", "build.rs"].iter().any(|name| file.ends_with(name)))
    }

    /// The folder that its server for `file` is started in, which is no higher than `top`.
    pub fn root_for(&self, file: &Path, top: &Path) -> PathBuf {
        let inside = file.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let mut marked = inside.filter(|folder| self.root_markers.iter().any(|marker| folder.join(marker).exists()));
        if self.takes_outermost_root { marked.last() } else { marked.next() }.unwrap_or(top).to_owned()
    }

    /// The protocol's name for a file's language.
    pub fn language_id<'a>(&'a self, file: &'a Path) -> &'a str {
        self.language_id.as_deref().unwrap_or_else(|| {
            match file.extension().and_then(|ending| ending.to_str()).unwrap_or("") {
                "ts" | "mts" | "cts" => "typescript",
                "tsx" => "typescriptreact",
                "js" | "mjs" | "cjs" => "javascript",
                "jsx" => "javascriptreact",
                "py" | "pyi" => "python",
                "rs" => "rust",
                "rb" => "ruby",
                "cs" => "csharp",
                "kt" | "kts" => "kotlin",
                "sh" | "bash" => "shellscript",
                "cc" | "cxx" | "h" | "hpp" | "hh" | "hxx" => "cpp",
                other => other,
            }
        })
    }
}
