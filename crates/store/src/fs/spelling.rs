//! Turns a path as typed into the path that the disk knows: links followed, look-alike names found.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

use unicode_normalization::UnicodeNormalization;

const MAX_LINKS: usize = 40;

/// The same for all spellings that the system's usual disk takes for one path, which need not exist yet.
pub fn folded(path: &Path) -> PathBuf {
    use unicode_normalization::UnicodeNormalization;
    match cfg!(any(windows, target_os = "macos")) {
        true => path.to_string_lossy().to_lowercase().nfc().collect::<String>().into(),
        false => path.to_owned(),
    }
}

/// Resolves an absolute path that need not exist. Unlike `canonicalize`, it also follows a dangling
/// link, since writing to one creates its target.
pub fn real_path(path: &Path, follow_last_link: bool) -> io::Result<PathBuf> {
    let mut links = 0;
    resolve(PathBuf::new(), path, follow_last_link, &mut links)
}

/// An existing path with its links followed, spelled as `real_path` spells it. On Windows `canonicalize` gives a share
/// or a long path in another form, which would then seem to lie outside the workspace.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    if cfg!(windows) { path.exists().then(|| real_path(path, true).ok())? } else { fs::canonicalize(path).ok() }
}

fn resolve(mut real: PathBuf, path: &Path, follow_last_link: bool, links: &mut usize) -> io::Result<PathBuf> {
    let mut components = path.components().peekable();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Prefix(_) => real.push(component),
            Component::RootDir => {
                real.push(component);
                real = stored_case(real);
            }
            // Joined to a folder, `c:a` would replace it, and `a:b` is a hidden stream of the file `a`.
            Component::Normal(name) if cfg!(windows) && name.as_encoded_bytes().contains(&b':') => {
                return Err(io::Error::other("on Windows a name cannot hold a colon"));
            }
            Component::Normal(name) => {
                let entry = as_the_system_reads(existing_entry(&real, name))?;
                real = match fs::read_link(&entry) {
                    Ok(target) if follow_last_link || components.peek().is_some() => {
                        *links += 1;
                        if *links > MAX_LINKS {
                            return Err(io::Error::other("its symbolic links form a loop"));
                        }
                        resolve(real, &target, true, links)?
                    }
                    Ok(_) => listed_case(entry),
                    Err(_) => stored_case(entry),
                };
            }
        }
    }
    Ok(real)
}

/// False for `a` where a disk that ignores case holds `A`.
pub fn is_stored_as(path: &Path) -> bool {
    path.symlink_metadata().is_err() || real_path(path, false).is_ok_and(|stored| stored == path)
}

/// Windows drops a name's final dots and spaces, and takes names such as `nul` for devices.
fn as_the_system_reads(path: PathBuf) -> io::Result<PathBuf> {
    if !cfg!(windows) {
        return Ok(path);
    }
    let path = std::path::absolute(path)?;
    if matches!(prefix_of(&path), Some(Prefix::DeviceNS(_))) {
        return Err(io::Error::other("on Windows that is the name of a device"));
    }
    Ok(path)
}

fn prefix_of(path: &Path) -> Option<Prefix<'_>> {
    if let Component::Prefix(prefix) = path.components().next()? { Some(prefix.kind()) } else { None }
}

/// Some disks ignore case, and Windows has short names and `\\?\` forms: one file needs one spelling.
fn stored_case(path: PathBuf) -> PathBuf {
    if !cfg!(any(windows, target_os = "macos")) {
        return listed_case(path);
    }
    let Ok(stored) = dunce::canonicalize(&path) else { return path };
    let Some(verbatim) = stored.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else { return stored };
    match (prefix_of(&stored), prefix_of(&path)) {
        // A mapped drive keeps its letter, since cmd cannot run in a share.
        (Some(Prefix::VerbatimUNC(..)), Some(Prefix::Disk(letter))) => match stored.file_name() {
            _ if path.parent().is_none() => format!(r"{}:\", char::from(letter)).into(),
            name => path.with_file_name(name.unwrap_or_default()),
        },
        (Some(Prefix::VerbatimUNC(..)), _) => format!(r"\{}", &verbatim["UNC".len()..]).into(),
        // dunce leaves the prefix on a long path, and on a name such as `aux.ts` that Windows 11 allows. Such a path would
        // not start with its own folder.
        (Some(Prefix::VerbatimDisk(_)), _)
            if std::path::absolute(verbatim).is_ok_and(|it| it.as_os_str() == verbatim) =>
        {
            verbatim.into()
        }
        _ => stored,
    }
}

/// The name as its folder lists it, where the system has no call for that. Linux ignores case on FAT, on shares, and on
/// Windows' disks under WSL.
fn listed_case(path: PathBuf) -> PathBuf {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name().and_then(OsStr::to_str)) else { return path };
    let lower = name.to_lowercase();
    let other = if lower == name { name.to_uppercase() } else { lower.clone() };
    if other == name || folder.join(other).symlink_metadata().is_err() || path.symlink_metadata().is_err() {
        return path;
    }
    only_entry(folder, |stored| stored.to_string_lossy().to_lowercase() == lower).unwrap_or(path)
}

fn only_entry(folder: &Path, fits: impl Fn(&OsStr) -> bool) -> Option<PathBuf> {
    let mut names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()).filter(|name| fits(name));
    names.next().filter(|_| names.next().is_none()).map(|name| folder.join(name))
}

/// `folder/name`, or else the only entry that differs from it by Unicode form or by the kind of space.
fn existing_entry(folder: &Path, name: &OsStr) -> PathBuf {
    let typed = folder.join(name);
    let has_variants = name.to_str().is_some_and(|name| name.contains(' ') || !name.is_ascii());
    if !has_variants || typed.symlink_metadata().is_ok() {
        return typed;
    }
    let wanted = plain(name);
    only_entry(folder, |stored| plain(stored) == wanted).unwrap_or(typed)
}

fn plain(name: &OsStr) -> String {
    name.to_string_lossy().nfc().map(|character| if character.is_whitespace() { ' ' } else { character }).collect()
}
