//! The one resolver that every path argument goes through. It enforces `--root`.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use base::error::{Error, Result, fail};

use super::folders::Folders;
use super::spelling::real_path;

/// A path that the resolver allowed. File access takes nothing else.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resolved {
    shown: String,
    real: PathBuf,
}

impl Resolved {
    /// Absolute, with links followed.
    pub fn real(&self) -> &Path {
        &self.real
    }

    /// As replies show it: relative to the workspace when inside it.
    pub fn shown(&self) -> &str {
        &self.shown
    }

    pub fn error(&self, action: &str, error: &io::Error) -> Error {
        Error::io(action, self, error)
    }
}

impl fmt::Display for Resolved {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.shown)
    }
}

#[derive(Clone, Debug)]
pub struct Resolver {
    workspace: PathBuf,
    roots: Vec<PathBuf>,
    /// The workspace's counterparts in other checkouts, for which a relative path may be meant as well.
    rivals: Vec<PathBuf>,
    pub folders: Folders,
}

impl Resolver {
    /// `workspace` and `roots` are as typed, relative to the working directory. A workspace that
    /// neither holds a root nor lies in one could reach nothing, so the first root takes its place.
    pub fn new(workspace: &str, roots: &[String], folders: Folders) -> Result<Self> {
        let current = std::env::current_dir().unwrap_or_else(|_| folders.home.clone());
        let real = |typed: &str| {
            real_path(&absolute(typed, &current, &folders.home)?, true)
                .map_err(|error| Error::io("open", typed, &error))
        };
        let roots = roots.iter().map(|root| real(root)).collect::<Result<Vec<_>>>()?;
        let mut workspace = real(workspace)?;
        if !roots.iter().any(|root| workspace.starts_with(root) || root.starts_with(&workspace)) {
            workspace = roots.iter().find(|root| root.is_dir()).cloned().unwrap_or(workspace);
        }
        if !workspace.is_dir() {
            fail!(NotFound, "The workspace {} is not a folder.", workspace.display());
        }
        Ok(Self { workspace, roots, rivals: vec![], folders })
    }

    pub(super) fn at(&self, workspace: PathBuf) -> Self {
        Self { workspace, rivals: vec![], ..self.clone() }
    }

    /// One that refuses a relative path which any of these folders could have too.
    pub fn with_rivals(&self, rivals: Vec<PathBuf>) -> Self {
        Self { rivals, ..self.clone() }
    }

    fn check_rivals(&self, typed: &str, real: &Path) -> Result<()> {
        let is_relative = Path::new(typed).is_relative() && !typed.starts_with('~');
        if !is_relative || self.rivals.iter().any(|rival| real.starts_with(rival) && !self.workspace.starts_with(rival))
        {
            return Ok(());
        }
        // A new file could be meant for either.
        let could_have = |rival: &&PathBuf| rival.join(typed).exists() || !real.exists();
        if let Some(other) = self.rivals.iter().find(could_have) {
            let (own, other) = (self.workspace.display(), other.display());
            fail!(
                Ambiguous,
                "Two checkouts are in use, so '{typed}' could be in {own} or in {other}. Give an absolute path."
            );
        }
        Ok(())
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// The server's config, state and cache, with links followed: parts of the config may be linked to the user's dotfiles.
    pub fn own_places(&self) -> [PathBuf; 5] {
        let Folders { config, state, cache, .. } = &self.folders;
        [config.clone(), config.join("config.json"), config.join("tools"), state.clone(), cache.clone()]
            .map(|place| real_path(&place, true).unwrap_or(place))
    }

    /// The file or folder that a path leads to.
    pub fn resolve(&self, typed: &str) -> Result<Resolved> {
        self.resolve_with(typed, true)
    }

    /// The folder entry itself: a link at the end of the path is not followed.
    pub fn resolve_entry(&self, typed: &str) -> Result<Resolved> {
        self.resolve_with(typed, false)
    }

    fn resolve_with(&self, typed: &str, follow_last_link: bool) -> Result<Resolved> {
        let resolved = self.admit(&self.absolute(typed)?, typed, follow_last_link)?;
        self.check_rivals(typed, &resolved.real)?;
        if let Some(drive) = resolved.real.ancestors().last().filter(|drive| cfg!(windows) && !drive.exists()) {
            fail!(NotFound, "Cannot open {typed}: there is no drive or share {}", drive.display());
        }
        Ok(resolved)
    }

    /// The path as typed, made absolute without a look at the disk, and not yet held to the roots.
    pub fn absolute(&self, typed: &str) -> Result<PathBuf> {
        absolute(typed, &self.workspace, &self.folders.home)
    }

    fn admit(&self, path: &Path, typed: &str, follow_last_link: bool) -> Result<Resolved> {
        let real = real_path(path, follow_last_link).map_err(|error| Error::io("open", typed, &error))?;
        if !self.allows(&real) {
            let roots = self.roots.iter().map(|root| root.display().to_string()).collect::<Vec<_>>().join(", ");
            fail!(OutsideRoots, "Access denied: {typed} is outside the allowed folders: {roots}");
        }
        Ok(self.found(real))
    }

    pub fn allows(&self, real: &Path) -> bool {
        self.roots.is_empty() || self.roots.iter().any(|root| real.starts_with(root))
    }

    /// A path met under a resolved folder without following a link, and so as allowed as that folder.
    pub fn found(&self, real: PathBuf) -> Resolved {
        Resolved { shown: self.show(&real), real }
    }

    pub fn show(&self, real: &Path) -> String {
        match real.strip_prefix(&self.workspace) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
            // A bare `~/a` would be read back as the home folder.
            Ok(inside) if inside.starts_with("~") => format!("./{}", with_slashes(inside)),
            Ok(inside) => with_slashes(inside),
            Err(_) => real.display().to_string(),
        }
    }
}

pub fn with_slashes(path: &Path) -> String {
    let path = path.to_string_lossy();
    if cfg!(windows) { path.replace('\\', "/") } else { path.into_owned() }
}

fn absolute(typed: &str, base: &Path, home: &Path) -> Result<PathBuf> {
    if typed.is_empty() || typed.contains('\0') {
        fail!(InvalidArgument, "{typed:?} is not a path. Use \".\" for the workspace.");
    }
    if !cfg!(windows) && is_windows_path(typed) {
        let platform = std::env::consts::OS;
        fail!(InvalidArgument, "{typed} is a Windows path, but this server runs on {platform}, in {}.", base.display());
    }
    Ok(match typed.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(std::path::is_separator) => {
            home.join(rest.trim_start_matches(std::path::is_separator))
        }
        _ => base.join(typed),
    })
}

fn is_windows_path(typed: &str) -> bool {
    matches!(typed.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'\\' | b'/', ..] | [b'\\', b'\\', ..])
}
