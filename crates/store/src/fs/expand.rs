//! The paths that a glob names, as a shell would list them, but in any letter case.

use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Error, Result, fail};
use globset::GlobBuilder;
use unicode_normalization::UnicodeNormalization;

use super::glob::is_glob;
use super::paths::{Resolved, Resolver, with_slashes};

/// Folders that are one thing to their owner, and that `**` does not take apart.
const BUNDLE_ENDINGS: [&str; 9] =
    ["app", "photoslibrary", "musiclibrary", "pages", "numbers", "key", "rtfd", "bundle", "framework"];
const INSTALLED: [&str; 2] = ["node_modules", "site-packages"];

fn plain(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn is_entered(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_bundle =
        folder.extension().is_some_and(|own| BUNDLE_ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)));
    is_real_folder(folder)
        && !name.starts_with('.')
        && !is_bundle
        && !INSTALLED.contains(&&*name)
        && !folder.join(".git").exists()
}

struct Expansion<'a> {
    resolver: &'a Resolver,
    deadline: &'a Deadline,
    passed_over: Vec<String>,
}

impl Expansion<'_> {
    fn children(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.deadline.check()?;
        let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        paths.map_err(|error| Error::io("list", self.resolver.show(folder), &error))
    }

    /// What one part of the glob names in these folders.
    fn step(&mut self, mut folders: Vec<PathBuf>, part: &str) -> Result<Vec<PathBuf>> {
        let mut found = vec![];
        if part == "**" {
            while let Some(folder) = folders.pop() {
                let (entered, others): (Vec<_>, _) =
                    self.children(&folder)?.into_iter().filter(|it| is_real_folder(it)).partition(|it| is_entered(it));
                self.passed_over.extend(others.iter().map(|folder| self.resolver.show(folder)));
                folders.extend(entered);
                found.push(folder);
            }
            return Ok(found);
        }
        // Brackets are as likely to be part of a name, as in `report [1].*`.
        let literal = plain(part).replace('[', "\0").replace(']', "[]]").replace('\0', "[[]");
        let globs = [plain(part), literal].map(|glob| GlobBuilder::new(&glob).build().map(|it| it.compile_matcher()));
        if let [Err(error), Err(_)] = &globs {
            fail!(InvalidArgument, "Invalid glob '{part}': {}", error.kind());
        }
        for folder in folders {
            found.extend(self.children(&folder)?.into_iter().filter(|path| {
                let name = plain(&path.file_name().unwrap_or_default().to_string_lossy());
                globs.iter().flatten().any(|glob| glob.is_match(&name))
                    && (part.starts_with('.') || !name.starts_with('.'))
            }));
        }
        Ok(found)
    }
}

/// Files, links and folders, and the folders that `**` did not enter. Only the glob's plain start may follow a link.
pub fn expand(resolver: &Resolver, glob: &str, deadline: &Deadline) -> Result<(Vec<Resolved>, Vec<String>)> {
    let glob = with_slashes(glob.as_ref());
    let glob = glob.trim_end_matches('/');
    // A folder's own name may have brackets.
    let starts = glob.rmatch_indices('/').map(|(at, _)| (&glob[..=at], &glob[at + 1..])).chain([(".", glob)]);
    let mut start = None;
    for (folder, rest) in starts {
        match resolver.resolve(folder) {
            Ok(found) if found.real().is_dir() => start = Some((found, rest)),
            Err(error) if !is_glob(folder) => return Err(error),
            _ => continue,
        }
        break;
    }
    let Some((start, rest)) = start else { return Ok(Default::default()) };
    let (mut expansion, mut paths) =
        (Expansion { resolver, deadline, passed_over: vec![] }, vec![start.real().to_owned()]);
    for part in rest.split('/').filter(|part| !part.is_empty()).chain(rest.ends_with("**").then_some("*")) {
        paths.retain(|path| is_real_folder(path));
        paths = expansion.step(paths, part)?;
    }
    paths.sort();
    paths.dedup();
    Ok((paths.into_iter().map(|path| resolver.found(path)).collect(), expansion.passed_over))
}
