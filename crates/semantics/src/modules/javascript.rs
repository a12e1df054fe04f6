//! Resolves JavaScript import specifiers as TypeScript and bundlers do, `tsconfig.json` paths included.

use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};

use serde_json::Value;
use store::fs::spelling::real_path;

use store::fs::read::read_found;

/// Reads a config in any encoding, as TypeScript does: PowerShell saves UTF-16.
struct Disk(FileSystemOs);

impl FileSystem for Disk {
    fn new() -> Self {
        Self(FileSystemOs::new())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        read_found(path).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.0.symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.0.read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.canonicalize(path)
    }
}

/// It remembers what it has read, so keep one for a single call only.
pub struct ModuleResolver(ResolverGeneric<Disk>);

impl Default for ModuleResolver {
    fn default() -> Self {
        let list = |words: &str| words.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let aliases =
            [(".js", ".ts .tsx .js .jsx .d.ts"), (".jsx", ".tsx .jsx"), (".mjs", ".mts .mjs"), (".cjs", ".cts .cjs")];
        Self(ResolverGeneric::new(ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            extensions: list(".ts .tsx .js .jsx .mts .mjs .cts .cjs .d.ts .json .vue .svelte"),
            extension_alias: aliases.map(|(written, meant)| (written.to_owned(), list(meant))).into(),
            condition_names: list("node import require"),
            ..ResolveOptions::default()
        }))
    }
}

impl ModuleResolver {
    pub fn resolve(&self, importer: &Path, specifier: &str) -> Option<PathBuf> {
        // A tsconfig.json that does not load must not hide the relative imports.
        let resolved = self
            .0
            .resolve_file(importer, specifier)
            .or_else(|_| self.0.resolve(importer.parent().unwrap_or(importer), specifier));
        resolved
            .ok()
            .map(|resolution| resolution.into_path_buf())
            .or_else(|| self.by_nearest_tsconfig(importer, specifier))
            // The specifier may be in another case than the file's name.
            .map(|path| real_path(&path, true).unwrap_or(path))
    }

    /// The library takes `#` or `?` in a folder's name, as in `C#`, for a URL's, and then finds no tsconfig.json.
    fn by_nearest_tsconfig(&self, importer: &Path, specifier: &str) -> Option<PathBuf> {
        importer.to_string_lossy().contains(['#', '?']).then_some(())?;
        let file = importer.ancestors().map(|folder| folder.join("tsconfig.json")).find(|file| file.is_file())?;
        self.0.resolve_tsconfig(file).ok()?.resolve_path_alias_or_base_url(specifier).iter().find_map(|path| {
            let found = self.0.resolve(path.parent()?, &format!("./{}", path.file_name()?.to_str()?));
            found.ok().map(|resolution| resolution.into_path_buf())
        })
    }
}

/// The package's name in a bare specifier, and the path that follows it.
pub fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

/// A `package.json` of the workspace.
pub struct Package {
    pub name: String,
    folder: PathBuf,
    manifest: Value,
}

impl Package {
    pub fn read(manifest: &Path) -> Option<Self> {
        let (folder, manifest) = (manifest.parent()?.to_owned(), read_found(manifest)?);
        let manifest: Value = serde_json::from_str(&manifest).ok()?;
        Some(Self { name: manifest["name"].as_str()?.to_owned(), folder, manifest })
    }

    /// The source of the entry at `subpath`. A manifest names build products, which are stale or missing.
    pub fn source(&self, resolver: &ModuleResolver, subpath: &str) -> Option<PathBuf> {
        let exports = &self.manifest["exports"];
        let mut entries = vec![];
        if subpath.is_empty() {
            let fields = ["source", "module", "main", "types"].map(|field| &self.manifest[field]);
            [exports.get(".").unwrap_or(exports)].into_iter().chain(fields).for_each(|it| targets(it, &mut entries));
        } else {
            targets(&exports[format!("./{subpath}")], &mut entries);
        }
        entries.push(if subpath.is_empty() { "index" } else { subpath });
        let stems = entries.iter().map(|entry| {
            let name = entry.rfind('/').map_or(0, |slash| slash + 1);
            entry[..entry[name..].find('.').map_or(entry.len(), |dot| name + dot)].trim_start_matches("./")
        });
        let in_sources = stems.clone().flat_map(|stem| {
            let tails = std::iter::successors(Some(stem), |rest| Some(rest.split_once('/')?.1));
            tails.map(|tail| format!("./src/{tail}"))
        });
        let importer = self.folder.join("package.json");
        in_sources.chain(stems.map(|stem| format!("./{stem}"))).find_map(|path| resolver.resolve(&importer, &path))
    }
}

/// The paths in an entry of `exports`, under any condition.
fn targets<'a>(entry: &'a Value, found: &mut Vec<&'a str>) {
    found.extend(entry.as_str());
    let conditions = entry.as_object().into_iter().flatten().filter(|(key, _)| !key.starts_with('.'));
    conditions.for_each(|(_, inner)| targets(inner, found));
}
