//! Decides how much of each entry is recorded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use store::commit::path_state;
use store::fs::paths::Resolver;
use store::fs::spelling::canonical;
use store::fs::walk::git::{Repository, is_git_directory};
use syntax::names::rules::lists_word;

use super::entry::{Coverage, Entry, under};
use super::scope::Scope;

/// Never the user's own work, unless git tracks them.
const CACHES: &str =
    "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .gradle .turbo .next
    .nuxt .svelte-kit .parcel-cache .dart_tool .terraform .zig-cache .DS_Store Thumbs.db";
/// The same where they are ignored.
const BUILD_FOLDERS: &str =
    "build _build dist out target bin obj vendor deps Pods DerivedData .build coverage htmlcov .nyc_output
    .cache .output .vite .astro .angular .expo .yarn .pnpm-store bower_components zig-out";
const BUILD_ENDINGS: &str = "o obj a so dylib dll exe ko cmd d pyc pyo class tsbuildinfo gcda gcno profraw";
/// A folder that has one of these was made by a tool.
const TOOL_MARKS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"];
/// An ignored folder with more is listed only when a command names it.
const MAX_IGNORED_ENTRIES: usize = 2000;

pub struct Policy {
    pub resolver: Resolver,
    home: PathBuf,
    own_places: [PathBuf; 5],
    /// The workspace is a home folder, or too large, so only what commands name is recorded.
    pub is_partial: bool,
    /// The paths that commands have named, and that would not be recorded otherwise.
    pub named: BTreeMap<PathBuf, ()>,
}

fn is_small(folder: &Path) -> bool {
    path_state::tree(folder).nth(MAX_IGNORED_ENTRIES).is_none()
}

impl Policy {
    pub fn new(resolver: &Resolver, is_too_large: bool) -> Self {
        let home = canonical(&resolver.folders.home).unwrap_or_default();
        let is_partial = is_too_large || home.starts_with(resolver.workspace());
        Self { own_places: resolver.own_places(), resolver: resolver.clone(), home, is_partial, named: BTreeMap::new() }
    }

    pub fn is_named(&self, path: &Path) -> bool {
        !self.named.is_empty() && path.ancestors().any(|above| self.named.contains_key(above))
    }

    /// `old` is how the path was covered until now. `is_new` is true if it has just appeared in a listed folder.
    pub fn coverage(
        &self,
        scope: &Scope,
        path: &Path,
        entry: &Entry,
        is_tracked: bool,
        old: Option<&Entry>,
        is_new: bool,
    ) -> Coverage {
        let (name, is_folder) = (entry.name.to_string_lossy(), entry.is_folder());
        let leads_to_root = || self.resolver.roots().iter().any(|root| root.starts_with(path));
        if !self.resolver.allows(path) && !leads_to_root() || is_folder && self.own_places.iter().any(|own| own == path)
        {
            return Coverage::Disposable;
        }
        if name == ".git" {
            return Coverage::Outline;
        }
        let leads_to_named = || under(&self.named, path).next().is_some();
        let is_ignored = !is_tracked && !scope.rules().admits(path, is_folder);
        let has = |inner: &str| path.join(inner).symlink_metadata().is_ok();
        let is_product = || match is_folder {
            true => lists_word(BUILD_FOLDERS, &name),
            false => path.extension().is_some_and(|ending| lists_word(BUILD_ENDINGS, &ending.to_string_lossy())),
        };
        // Programs write their settings there all the time.
        let is_setting = is_ignored && scope.path == self.home;
        if !is_tracked && (lists_word(CACHES, &name) || is_folder && TOOL_MARKS.iter().any(|mark| has(mark)))
            || is_setting && !leads_to_named()
            || is_ignored && !is_setting && is_product()
        {
            return Coverage::Disposable;
        }
        // Another agent may be at work in a worktree.
        let is_others = || has(".git") && Repository::at(path).is_linked_worktree() && !leads_to_named();
        if is_folder && !is_tracked && (is_git_directory(has) || is_others()) {
            return Coverage::Outline;
        }
        if leads_to_named() {
            return Coverage::Whole;
        }
        let was_covered = old.is_some_and(|old| matches!(old.coverage, Coverage::Whole | Coverage::Small));
        let is_aside = self.is_partial && !self.is_named(path) && !is_new && !was_covered;
        match is_folder {
            // The small files at the top of a home folder are what a script run there is likeliest to change.
            false if is_aside && scope.parent.is_none() => Coverage::Small,
            _ if is_aside => Coverage::Outline,
            _ if !is_ignored => Coverage::Whole,
            true if !was_covered && !is_small(path) => Coverage::Outline,
            _ => Coverage::Small,
        }
    }
}
