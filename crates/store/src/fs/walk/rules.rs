//! Which entries of a folder belong to the user's project. The walk, the index and `list_directory` all ask here.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::debug;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use xxhash_rust::xxh3::xxh3_64;

use super::git::{Repository, is_git_directory};
use crate::fs::paths::Resolver;
use crate::fs::read::read_found;
use crate::fs::spelling::real_path;
use crate::fs::stamps::{self, EntryType, FolderEntry};

const VIRTUAL_ENVIRONMENT: &str = "pyvenv.cfg";
/// The entries that change the rules for their folder.
pub const RULE_FILES: [&str; 4] = [".gitignore", ".ignore", ".git", VIRTUAL_ENVIRONMENT];

/// Where programs keep their state in a home folder, beside its dot-entries.
const APP_DATA: [&str; 5] = ["Library", "AppData", "Application Data", "Local Settings", "snap"];

/// The folders that hold no project, wherever a walk comes from.
#[derive(Hash)]
struct Places {
    home: PathBuf,
    /// The server's state and cache.
    own: [PathBuf; 2],
}

/// How much of a folder is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Coverage {
    Unignored,
    /// The folder is ignored, but git tracks files in it.
    Tracked,
    /// The folder is ignored or skipped, but was named.
    Whole,
}

struct IgnoreFile {
    rules: Gitignore,
    /// Of its text.
    digest: u64,
}

#[derive(Clone)]
struct Rules {
    /// The `.gitignore` files and the repository's excludes, then the `.ignore` files, which outrank them.
    /// In each list the innermost is last.
    ignore_files: [Vec<Arc<IgnoreFile>>; 2],
    repository: Option<Arc<Repository>>,
    coverage: Coverage,
    places: Arc<Places>,
}

/// A folder to be read, with the rules that it inherits.
#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
    rules: Arc<Rules>,
    /// It is read even if it is a virtual environment, a linked worktree or a git directory.
    is_named: bool,
}

#[derive(Default)]
pub struct Contents {
    pub children: Vec<Child>,
    /// The one that the children are in.
    pub repository: Option<Arc<Repository>>,
    /// It is a virtual environment, a linked worktree or a git directory.
    pub is_skipped: bool,
    /// Of all its entries, searched or not.
    pub digest: u64,
    /// Which of [`RULE_FILES`] it has.
    pub rule_files: [bool; RULE_FILES.len()],
}

/// The rules for a folder's entries, for a caller that lists them itself.
#[derive(Clone)]
pub struct EntryRules(Arc<Rules>);

impl EntryRules {
    /// Whether a search meets the entry.
    pub fn admits(&self, path: &Path, is_folder: bool) -> bool {
        self.0.coverage_of(path, is_folder).is_some()
    }

    /// Those for the entries of a folder in this one, be it ignored or not.
    pub fn inside(&self, path: &Path) -> Self {
        let coverage = self.0.coverage_of(path, true).unwrap_or(Coverage::Tracked);
        Folder { path: path.to_owned(), rules: self.0.with_coverage(coverage), is_named: false }.entry_rules()
    }
}

pub enum Child {
    File(PathBuf),
    Folder(Folder),
    /// A link, pipe, socket, device or cloud placeholder.
    Other(PathBuf),
}

fn read_ignore_file(file: &Path, root: &Path) -> Option<Arc<IgnoreFile>> {
    let mut builder = GitignoreBuilder::new(root);
    let text = read_found(file)?;
    for line in text.lines() {
        // A bad line hides nothing.
        let _ = builder.add_line(None, line);
    }
    builder
        .build()
        .ok()
        .filter(|rules| !rules.is_empty())
        .map(|rules| IgnoreFile { rules, digest: xxh3_64(text.as_bytes()) }.into())
}

impl Rules {
    fn none(places: Arc<Places>) -> Self {
        Self { ignore_files: Default::default(), repository: None, coverage: Coverage::Unignored, places }
    }

    /// The rule that ignores an entry, and the folder whose rule it is.
    fn ignoring_rule(&self, path: &Path, is_folder: bool) -> Option<(&str, &Path)> {
        let mut verdicts =
            self.ignore_files.iter().flatten().rev().map(|file| (file.rules.matched(path, is_folder), &file.rules));
        match verdicts.find(|(verdict, _)| !verdict.is_none())? {
            (Match::Ignore(rule), file) => Some((rule.original(), file.path())),
            _ => None,
        }
    }

    /// How much of an entry is searched; `None` if nothing.
    fn coverage_of(&self, path: &Path, is_folder: bool) -> Option<Coverage> {
        let skip = |why: std::fmt::Arguments| {
            debug::log(|| format!("skipped {}: {why}", path.display()));
            None
        };
        let name = path.file_name().unwrap_or_default();
        if name == ".git" || is_folder && self.places.own.iter().any(|own| own == path) {
            return skip(format_args!("git's or this server's own state"));
        }
        let is_a_programs = name.as_encoded_bytes().starts_with(b".") || APP_DATA.iter().any(|it| name == *it);
        if is_a_programs && path.parent() == Some(&self.places.home) {
            return skip(format_args!("programs' settings in the home folder"));
        }
        if self.coverage == Coverage::Whole {
            return Some(Coverage::Whole);
        }
        let is_tracked = || self.repository.as_ref().is_some_and(|repository| repository.tracks(path, is_folder));
        if name == "node_modules" {
            return if is_tracked() { Some(Coverage::Tracked) } else { skip(format_args!("installed packages")) };
        }
        match self.ignoring_rule(path, is_folder) {
            None if self.coverage == Coverage::Unignored => Some(Coverage::Unignored),
            _ if is_tracked() => Some(Coverage::Tracked),
            Some((rule, folder)) => skip(format_args!("ignored by '{rule}' in {}", folder.display())),
            None => skip(format_args!("in an ignored folder, and not tracked")),
        }
    }

    fn with_coverage(self: &Arc<Self>, coverage: Coverage) -> Arc<Self> {
        if coverage == self.coverage { self.clone() } else { Arc::new(Self { coverage, ..Self::clone(self) }) }
    }
}

impl Folder {
    /// A folder that was named, or the workspace. Rules come down to it from the top of its repository, or else from
    /// the workspace.
    pub fn named(resolver: &Resolver, path: &Path) -> Self {
        let workspace = resolver.workspace();
        let anchor = if path.starts_with(workspace) { workspace } else { path };
        let real = |folder: &PathBuf| real_path(folder, true).unwrap_or_else(|_| folder.clone());
        let folders = &resolver.folders;
        let places = Arc::new(Places { home: real(&folders.home), own: [&folders.state, &folders.cache].map(real) });
        let start =
            |top: &Path| Self { path: top.to_owned(), rules: Rules::none(places.clone()).into(), is_named: true };
        let mut folder = start(anchor.ancestors().find(|above| above.join(".git").exists()).unwrap_or(anchor));
        loop {
            let has = |name: &str| folder.path.join(name).exists();
            if !workspace.starts_with(&folder.path) && has(VIRTUAL_ENVIRONMENT) {
                folder.rules = folder.rules.with_coverage(Coverage::Whole);
            }
            let Some(name) = path.strip_prefix(&folder.path).ok().and_then(|rest| rest.iter().next()) else {
                return folder;
            };
            let (rules, child) = (folder.rules_inside(has).unwrap_or(folder.rules), folder.path.join(name));
            folder = match rules.coverage_of(&child, true) {
                Some(Coverage::Unignored) => Self { path: child, rules, is_named: true },
                // A repository that ignores the workspace, as one of dotfiles does, is not the workspace's.
                _ if workspace.starts_with(&child) => start(if anchor == workspace { workspace } else { &child }),
                _ => Self { path: child, rules: rules.with_coverage(Coverage::Whole), is_named: true },
            };
        }
    }

    /// The rules for its entries, given which of [`RULE_FILES`] it `has`. `None` if the folder is skipped.
    fn rules_inside(&self, has: impl Fn(&str) -> bool) -> Option<Arc<Rules>> {
        if !self.is_named && is_git_directory(&has) {
            debug::log(|| format!("skipped {}: a git directory", self.path.display()));
            return None;
        }
        if !RULE_FILES.iter().any(|name| has(name)) {
            return Some(self.rules.clone());
        }
        let repository = has(".git").then(|| Repository::at(&self.path));
        let is_worktree = repository.as_ref().is_some_and(Repository::is_linked_worktree);
        let is_copy =
            repository.as_ref().zip(self.rules.repository.as_ref()).is_some_and(|(it, outer)| it.is_worktree_of(outer));
        let mut rules = Rules::clone(&self.rules);
        let is_tracked = || self.rules.repository.as_ref().is_some_and(|outer| outer.tracks(&self.path, true));
        match rules.coverage {
            // A linked worktree that was named is a project of its own.
            _ if is_worktree && self.is_named => rules = Rules::none(rules.places),
            Coverage::Whole => return Some(self.rules.clone()),
            _ if !self.is_named && !is_worktree && has(VIRTUAL_ENVIRONMENT) && is_tracked() => {
                rules.coverage = Coverage::Tracked;
            }
            _ if !self.is_named && (is_copy || has(VIRTUAL_ENVIRONMENT)) => {
                let kind = if is_copy { "a linked worktree" } else { "a virtual environment" };
                debug::log(|| format!("skipped {}: {kind}", self.path.display()));
                return None;
            }
            _ => {}
        }
        if let Some(repository) = repository {
            let files = repository.ignore_files();
            rules.ignore_files[0] = files.iter().filter_map(|file| read_ignore_file(file, &self.path)).collect();
            (rules.repository, rules.coverage) = (Some(repository.into()), Coverage::Unignored);
        }
        for (files, name) in rules.ignore_files.iter_mut().zip([".gitignore", ".ignore"]).filter(|(_, name)| has(name))
        {
            files.extend(read_ignore_file(&self.path.join(name), &self.path));
        }
        Some(rules.into())
    }

    /// Its entries that are searched. `None` if it turns out to be a folder that is skipped.
    pub fn read(&self) -> io::Result<Option<Vec<Child>>> {
        self.contents().map(|contents| (!contents.is_skipped).then_some(contents.children))
    }

    pub fn contents(&self) -> io::Result<Contents> {
        let entries = stamps::entries(&self.path)?;
        let has = |wanted: &str| entries.iter().any(|entry| entry.name == wanted);
        let (digest, rule_files) = (stamps::digest(&entries), RULE_FILES.map(has));
        let Some(rules) = self.rules_inside(has) else {
            return Ok(Contents { is_skipped: true, digest, rule_files, ..Contents::default() });
        };
        let children = entries.into_iter().filter_map(|FolderEntry { name, kind, .. }| {
            let path = self.path.join(name);
            let coverage = rules.coverage_of(&path, kind == EntryType::Folder)?;
            Some(match kind {
                EntryType::Folder => {
                    Child::Folder(Self { path, rules: rules.with_coverage(coverage), is_named: false })
                }
                EntryType::File => Child::File(path),
                EntryType::Other => Child::Other(path),
            })
        });
        Ok(Contents {
            children: children.collect(),
            repository: rules.repository.clone(),
            is_skipped: false,
            digest,
            rule_files,
        })
    }

    pub fn entry_rules(&self) -> EntryRules {
        EntryRules(
            self.rules_inside(|name| self.path.join(name).symlink_metadata().is_ok())
                .unwrap_or_else(|| self.rules.clone()),
        )
    }

    /// A folder in this one, as a walk would meet it.
    pub fn child(&self, name: &OsStr) -> Option<Self> {
        let (rules, path) =
            (self.rules_inside(|rule| self.path.join(rule).symlink_metadata().is_ok())?, self.path.join(name));
        Some(Self { rules: rules.with_coverage(rules.coverage_of(&path, true)?), path, is_named: false })
    }

    /// Equal for two values of one folder if the same rules come down to both, so that walks meet the same files.
    pub fn rules_digest(&self) -> u64 {
        let (rules, mut hasher) = (&self.rules, DefaultHasher::new());
        for files in &rules.ignore_files {
            files.iter().map(|file| (file.rules.path(), file.digest)).collect::<Vec<_>>().hash(&mut hasher);
        }
        (rules.repository.as_ref().map(|repository| &repository.top), rules.coverage, &rules.places).hash(&mut hasher);
        hasher.finish()
    }
}
