//! What a search covers: named files, folders and globs.

use std::path::{Path, PathBuf};

use base::error::{Error, Result};

use super::glob::{Glob, is_glob};
use super::paths::{Resolved, Resolver};

#[derive(Clone, Debug)]
pub struct ScopeFolder {
    pub path: Resolved,
    glob: Option<Glob>,
}

#[derive(Clone, Debug)]
pub struct SearchScope<'a> {
    pub resolver: &'a Resolver,
    pub files: Vec<Resolved>,
    pub folders: Vec<ScopeFolder>,
    /// Paths that could not be used, while others could.
    pub failures: Vec<Error>,
    /// A file must pass them all.
    filters: Vec<Glob>,
    label: String,
}

impl<'a> SearchScope<'a> {
    /// With no paths, the workspace, or the roots when the workspace is not itself within one.
    pub fn new(resolver: &'a Resolver, paths: &[String]) -> Result<Self> {
        let label = if paths.is_empty() { resolver.workspace().display().to_string() } else { paths.join(", ") };
        let mut scope = Self { resolver, files: vec![], folders: vec![], failures: vec![], filters: vec![], label };
        let defaults = match resolver.allows(resolver.workspace()) {
            true => vec![".".to_owned()],
            false => resolver.roots().iter().map(|root| root.display().to_string()).collect(),
        };
        for typed in if paths.is_empty() { &defaults } else { paths } {
            if let Err(error) = scope.add(typed) {
                scope.failures.push(error);
            }
        }
        if scope.files.is_empty() && scope.folders.is_empty() {
            return Err(scope.failures.swap_remove(0));
        }
        Ok(scope)
    }

    /// Takes one glob on each line.
    pub fn filtered(mut self, glob: Option<&str>) -> Result<Self> {
        self.filters =
            glob.unwrap_or("").lines().filter(|glob| !glob.is_empty()).map(Glob::new).collect::<Result<_>>()?;
        Ok(self)
    }

    /// Where to walk from for `folder`: further down, if the filter starts with a folder's name.
    pub fn starts_of(&self, folder: &ScopeFolder) -> Vec<PathBuf> {
        let top = folder.path.real();
        let named = [top, self.resolver.workspace()].map(|base| self.filters.first()?.leading_folder(base));
        let mut starts: Vec<_> = named.into_iter().flatten().filter(|start| start.starts_with(top)).collect();
        starts.dedup();
        if starts.is_empty() { vec![top.to_owned()] } else { starts }
    }

    /// The globs that files under `folder` must fit, as they were written.
    pub fn globs_of<'b>(&'b self, folder: &'b ScopeFolder) -> Vec<&'b str> {
        folder.glob.iter().chain(&self.filters).map(|glob| &*glob.written).collect()
    }

    fn add(&mut self, typed: &str) -> Result<()> {
        let path = self.resolver.resolve(typed)?;
        match path.real().metadata() {
            Ok(metadata) if metadata.is_dir() => self.folders.push(ScopeFolder { path, glob: None }),
            Ok(_) => self.files.push(path),
            Err(_) if is_glob(typed) => self.add_glob(&typed.replace(std::path::MAIN_SEPARATOR, "/"))?,
            Err(error) => return Err(Error::io("read", typed, &error)),
        }
        Ok(())
    }

    fn add_glob(&mut self, typed: &str) -> Result<()> {
        // The longest leading part that exists is the folder: `app/[id]/*.ts` has brackets in a real name.
        for (slash, _) in typed.rmatch_indices('/') {
            let (base, pattern) = (&typed[..slash.max(1)], &typed[slash + 1..]);
            let path = self.resolver.resolve(base)?;
            if path.real().is_dir() {
                self.folders.push(ScopeFolder { path, glob: Some(Glob::anchored(pattern)?) });
                return Ok(());
            }
            if !is_glob(base) {
                return Err(Error::missing_file(base));
            }
        }
        self.folders.push(ScopeFolder { path: self.resolver.resolve(".")?, glob: Some(Glob::new(typed)?) });
        Ok(())
    }

    /// Whether a file met under `folder` passes the globs.
    pub fn admits(&self, folder: &ScopeFolder, file: &Path) -> bool {
        if folder.glob.is_none() && self.filters.is_empty() {
            return true;
        }
        let inside = file.strip_prefix(folder.path.real()).unwrap_or(file);
        let from_workspace = file.strip_prefix(self.resolver.workspace()).unwrap_or(file);
        folder.glob.as_ref().is_none_or(|glob| glob.admits(file, inside.ancestors()))
            && self.filters.iter().all(|glob| glob.admits(file, [inside, from_workspace]))
    }

    pub fn covers(&self, file: &Resolved) -> bool {
        let holds =
            |folder: &ScopeFolder| file.real().starts_with(folder.path.real()) && self.admits(folder, file.real());
        self.files.contains(file) || self.folders.iter().any(holds)
    }

    /// The files and folders that were named.
    pub fn tops(&self) -> impl Iterator<Item = &Resolved> {
        self.files.iter().chain(self.folders.iter().map(|folder| &folder.path))
    }

    /// The file, when the scope is one named file and nothing else.
    pub fn only_file(&self) -> Option<&Resolved> {
        self.files.first().filter(|_| self.files.len() == 1 && self.folders.is_empty())
    }
}

impl std::fmt::Display for SearchScope<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.label)
    }
}
