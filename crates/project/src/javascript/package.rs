//! A `package.json` of the workspace, and the sources of what it names.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::config::{compiler_option, read_json};
use super::resolver::ModuleResolver;
use crate::paths::{file_name, folder_of, joined};
use crate::vfs::Vfs;

const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "lib", "out", "esm", "cjs", "types"];

/// The package's name in a bare specifier, and the path that follows it.
pub fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

/// A script's name without `.ts` or `.d.ts`. Any other file's whole name.
pub fn script_stem(path: &Path) -> &str {
    let endings = [".d.ts", ".d.mts", ".d.cts", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
    endings.iter().find_map(|ending| file_name(path).strip_suffix(ending)).unwrap_or(file_name(path))
}

pub struct Package {
    pub folder: PathBuf,
    manifest: Value,
}

impl Package {
    pub fn read(vfs: &Vfs, manifest: &Path) -> Option<Self> {
        Some(Self { folder: folder_of(manifest).to_owned(), manifest: read_json(vfs, manifest)? })
    }

    /// The packages that a file is in, the nearest first.
    pub fn around(vfs: &Vfs, file: &Path) -> impl Iterator<Item = Self> {
        file.ancestors().filter_map(|folder| Self::read(vfs, &folder.join("package.json")))
    }

    pub fn name(&self) -> Option<&str> {
        self.manifest["name"].as_str()
    }

    pub fn is_es_module(&self) -> bool {
        self.manifest["type"] == "module"
    }

    pub fn dependencies(&self) -> impl Iterator<Item = &String> {
        self.manifest["dependencies"].as_object().into_iter().flat_map(|list| list.keys())
    }

    pub fn depends_on(&self, name: &str) -> bool {
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        lists.iter().any(|list| self.manifest[list].get(name).is_some())
    }

    /// The paths that the manifest gives for `subpath`, under any condition.
    fn entries(&self, subpath: &str) -> Vec<String> {
        let (exports, mut entries) = (&self.manifest["exports"], vec![]);
        if subpath.is_empty() {
            let fields = ["source", "module", "main", "types"].map(|field| &self.manifest[field]);
            [exports.get(".").unwrap_or(exports)]
                .into_iter()
                .chain(fields)
                .for_each(|it| targets(it, "", &mut entries));
        }
        for (key, entry) in exports.as_object().into_iter().flatten() {
            let Some(key) = key.strip_prefix("./") else { continue };
            let wildcard = key.split_once('*').and_then(|(start, end)| subpath.strip_prefix(start)?.strip_suffix(end));
            if key == subpath || wildcard.is_some() && !subpath.is_empty() {
                targets(entry, wildcard.unwrap_or(""), &mut entries);
            }
        }
        entries.push(if subpath.is_empty() { "index" } else { subpath }.to_owned());
        entries
    }

    /// The source of the entry at `subpath`. A manifest names build products, which are stale or missing.
    pub fn source(&self, resolver: &ModuleResolver, subpath: &str) -> Option<PathBuf> {
        let paths: Vec<_> = self.entries(subpath).iter().map(|entry| joined(&self.folder, entry)).collect();
        let as_written = |path: &PathBuf| resolver.resolve_path(&path.with_file_name(script_stem(path)));
        paths.iter().find_map(|path| self.source_at(resolver, path)).or_else(|| paths.iter().find_map(as_written))
    }

    /// Whether other projects can import a file.
    pub fn offers(&self, resolver: &ModuleResolver, file: &Path) -> bool {
        let keys =
            self.manifest["exports"].as_object().into_iter().flatten().filter_map(|(key, _)| key.strip_prefix("./"));
        let stem = file.with_file_name(script_stem(file));
        let tails: Vec<_> = stem
            .ancestors()
            .skip(1)
            .take_while(|up| up.starts_with(&self.folder))
            .filter_map(|up| stem.strip_prefix(up).ok()?.to_str())
            .collect();
        let subpaths = keys.flat_map(|key| tails.iter().map(|tail| key.replace('*', &tail.replace('\\', "/"))));
        subpaths.chain([String::new()]).any(|subpath| self.source(resolver, &subpath).as_deref() == Some(file))
    }

    /// The source from which a compiler makes `built`, if that is in a folder of build products.
    pub fn source_of_built(&self, resolver: &ModuleResolver, built: &Path) -> Option<PathBuf> {
        let is_output = self.configured(resolver, "outDir").is_some_and(|folder| built.starts_with(folder))
            || BUILD_FOLDERS.iter().any(|name| built.starts_with(self.folder.join(name)));
        let is_product =
            matches!(crate::paths::extension(built), "js" | "mjs" | "cjs") || file_name(built).contains(".d.");
        (is_output && is_product).then(|| self.source_at(resolver, built)).flatten().filter(|source| source != built)
    }

    fn configured(&self, resolver: &ModuleResolver, option: &str) -> Option<PathBuf> {
        compiler_option(&resolver.vfs, &self.folder, option).map(|(path, folder)| joined(&folder, path))
    }

    /// Tries the path without each of its leading folders under `rootDir` and `src`.
    fn source_at(&self, resolver: &ModuleResolver, built: &Path) -> Option<PathBuf> {
        let stem = built.with_file_name(script_stem(built));
        let folders: Vec<_> = stem.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.folder)).collect();
        let output = self.configured(resolver, "outDir");
        let is_output = |folder: &Path| {
            let inside = folder.strip_prefix(&self.folder).unwrap_or(folder);
            let is_format = |name: &str| {
                BUILD_FOLDERS.contains(&name) || name.starts_with("es") || matches!(name, "commonjs" | "src")
            };
            Some(folder) == output.as_deref()
                || inside.iter().count() <= 1
                || inside.iter().skip(1).all(|name| is_format(&name.to_string_lossy()))
        };
        let roots: Vec<_> = self.configured(resolver, "rootDir").into_iter().chain([self.folder.join("src")]).collect();
        let tails =
            folders.iter().rev().filter(|folder| is_output(folder)).filter_map(|folder| stem.strip_prefix(folder).ok());
        let mut found =
            tails.flat_map(|tail| roots.iter().filter_map(move |root| resolver.resolve_path(&root.join(tail))));
        found.find(|source| {
            script_stem(source) != script_stem(built)
                || source.parent() != built.parent()
                || source.starts_with(self.folder.join("src"))
        })
    }
}

/// The paths in an entry of `exports`, under any condition, with `wildcard` for each `*`.
fn targets(entry: &Value, wildcard: &str, found: &mut Vec<String>) {
    found.extend(entry.as_str().map(|path| path.replace('*', wildcard)));
    let conditions = entry.as_object().into_iter().flatten().filter(|(key, _)| !key.starts_with('.'));
    conditions.for_each(|(_, inner)| targets(inner, wildcard, found));
}
