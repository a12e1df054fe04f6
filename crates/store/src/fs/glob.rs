//! Patterns for file names.

use std::path::{Path, PathBuf};

use base::error::{Result, fail};
use globset::{GlobBuilder, GlobMatcher};

use super::paths::with_slashes;

/// One without a slash matches the name at any depth; `!` in front excludes.
#[derive(Clone, Debug)]
pub struct Glob {
    pub written: String,
    /// Absent if the brackets can only be a name's.
    matcher: Option<GlobMatcher>,
    /// With brackets as plain text, and the parts of the path that have them, such as `[slug]`.
    literal: Option<(GlobMatcher, Vec<String>)>,
    excludes: bool,
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

fn compile(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher())
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        let pattern = &*with_slashes(Path::new(pattern));
        let (excludes, bare) = pattern.strip_prefix('!').map_or((false, pattern), |rest| (true, rest));
        let bare = bare.strip_prefix("./").unwrap_or(bare);
        let anchored = if bare.contains('/') { bare.to_owned() } else { format!("**/{bare}") };
        Ok(Self { written: pattern.to_owned(), excludes, ..Self::anchored(&anchored)? })
    }

    /// One that is matched from the start of a relative path.
    pub fn anchored(pattern: &str) -> Result<Self> {
        let may_be_name =
            |part: &&str| part.contains('[') && part.contains(']') && !part.contains(['*', '?', '{', '\\']);
        let names: Vec<String> = pattern.split('/').filter(may_be_name).map(str::to_owned).collect();
        let escape = |part: &str| if may_be_name(&part) { globset::escape(part) } else { part.to_owned() };
        let escaped = (!names.is_empty()).then(|| pattern.split('/').map(escape).collect::<Vec<_>>().join("/"));
        let literal = escaped.and_then(|escaped| compile(&escaped).ok()).map(|matcher| (matcher, names));
        let matcher = match compile(pattern) {
            Err(error) if literal.is_none() => fail!(InvalidArgument, "Invalid glob '{pattern}': {}", error.kind()),
            matcher => matcher.ok(),
        };
        Ok(Self { written: pattern.to_owned(), matcher, literal, excludes: false })
    }

    /// `spellings` are relative paths of `file`, each from a folder that the user may have meant.
    pub fn admits<'a>(&self, file: &Path, spellings: impl IntoIterator<Item = &'a Path>) -> bool {
        let fits = |spelling: &Path| {
            let fits_as_class = || self.matcher.as_ref().is_some_and(|matcher| matcher.is_match(spelling));
            let Some((literal, names)) = &self.literal else { return fits_as_class() };
            // Beside a folder named `[id]`, the pattern means that folder, and not `i` or `d`.
            let is_named = |folder: &Path| names.iter().any(|name| folder.join(name).exists());
            literal.is_match(spelling)
                || fits_as_class() && !file.ancestors().skip(1).take(spelling.iter().count()).any(is_named)
        };
        spellings.into_iter().any(fits) != self.excludes
    }

    /// The folder under `base` that the pattern starts with, as `dist` in `dist/**/*.js`. That names it.
    pub fn leading_folder(&self, base: &Path) -> Option<PathBuf> {
        let (folders, _) = self.written.trim_start_matches("./").rsplit_once('/').filter(|_| !self.excludes)?;
        let mut folder = base.to_owned();
        for part in folders.split('/') {
            let is_plain =
                matches!(Path::new(part).components().next(), Some(std::path::Component::Normal(name)) if name == part);
            if !is_plain || !folder.join(part).symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                break;
            }
            folder.push(part);
        }
        (folder != base).then_some(folder)
    }
}
