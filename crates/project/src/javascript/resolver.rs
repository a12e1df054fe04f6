//! Resolves import specifiers as TypeScript and bundlers do, `tsconfig.json` paths included.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};
use store::fs::spelling::real_path;

use crate::vfs::Vfs;

/// Reads a config in any encoding, as TypeScript does: PowerShell saves UTF-16.
struct Files(Arc<Vfs>);

impl Files {
    fn planned(&self, path: &Path) -> Option<io::Result<FileMetadata>> {
        self.0.affects(path).then(|| match (self.0.is_file(path), self.0.is_dir(path)) {
            (false, false) => Err(io::ErrorKind::NotFound.into()),
            (is_file, is_dir) => Ok(FileMetadata::new(is_file, is_dir, false)),
        })
    }

    /// The path through the links on disk, such as a workspace package's in `node_modules`.
    fn real(&self, path: &Path) -> PathBuf {
        let is_disk = self.0.moves.is_empty() && self.0.texts.is_empty();
        (!is_disk && !self.0.affects(path))
            .then(|| real_path(path, true).ok())
            .flatten()
            .unwrap_or_else(|| path.to_owned())
    }
}

impl FileSystem for Files {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.0.read(&self.real(path)).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.planned(&self.real(path)).unwrap_or_else(|| FileSystemOs::metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.planned(&self.real(path)).unwrap_or_else(|| FileSystemOs::symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.real(path);
        if self.0.affects(&real) { Ok(real) } else { FileSystemOs::canonicalize(path) }
    }
}

/// It remembers what it has read, so keep one for a single call only.
pub struct ModuleResolver {
    pub(super) vfs: Arc<Vfs>,
    inner: ResolverGeneric<Files>,
}

impl ModuleResolver {
    /// It finds the files that Node would load.
    pub fn for_running() -> Self {
        Self::with_conditions(Arc::default(), "node import require")
    }

    /// It finds the files that TypeScript would read.
    pub fn for_sources(vfs: Arc<Vfs>) -> Self {
        Self::with_conditions(vfs, "types source node import require")
    }

    fn with_conditions(vfs: Arc<Vfs>, conditions: &str) -> Self {
        let list = |words: &str| words.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let aliases = [
            (".js", ".ts .tsx .js .jsx .d.ts"),
            (".jsx", ".tsx .jsx"),
            (".mjs", ".mts .mjs .d.mts"),
            (".cjs", ".cts .cjs .d.cts"),
        ];
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            extensions: list(".ts .tsx .js .jsx .mts .mjs .cts .cjs .d.ts .json .vue .svelte"),
            extension_alias: aliases.map(|(written, meant)| (written.to_owned(), list(meant))).into(),
            condition_names: list(conditions),
            ..ResolveOptions::default()
        };
        Self { inner: ResolverGeneric::new_with_file_system(Files(vfs.clone()), options), vfs }
    }

    pub fn resolve(&self, importer: &Path, specifier: &str) -> Option<PathBuf> {
        // For Node, `.` and `..` are folders, where the library would first try a file of the folder's name.
        let specifier = &*if matches!(specifier.rsplit('/').next(), Some("." | "..")) {
            format!("{specifier}/")
        } else {
            specifier.to_owned()
        };
        // A tsconfig.json that does not load must not hide the relative imports.
        let resolved = (self.inner.resolve_file(importer, specifier))
            .or_else(|_| self.inner.resolve(importer.parent().unwrap_or(importer), specifier));
        let path =
            resolved.ok().map(|it| it.into_path_buf()).or_else(|| self.by_nearest_config(importer, specifier))?;
        // The specifier may be in another case than the file's name.
        Some(if self.vfs.affects(&path) { path } else { real_path(&path, true).unwrap_or(path) })
    }

    /// The library reads no `jsconfig.json`. It also takes `#` or `?` in a folder's name, as in `C#`, for a URL's, and
    /// then finds no `tsconfig.json`.
    fn by_nearest_config(&self, importer: &Path, specifier: &str) -> Option<PathBuf> {
        let mut configs =
            importer.ancestors().flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|it| folder.join(it)));
        let file = configs.find(|file| self.vfs.is_file(file))?;
        let paths = self.inner.resolve_tsconfig(file).ok()?.resolve_path_alias_or_base_url(specifier);
        paths.iter().find_map(|path| self.resolve_path(path))
    }

    /// The module at a path that may lack its ending.
    pub fn resolve_path(&self, path: &Path) -> Option<PathBuf> {
        let found = self.inner.resolve(path.parent()?, &format!("./{}", path.file_name()?.to_str()?));
        found.ok().map(|resolution| resolution.into_path_buf())
    }
}
