//! Which file holds which note. The names alone tell, so the folder can be edited, copied and merged freely.
//!
//! Format 1: a note is `TITLE.txt`, with `%XX` for each byte that a file system could refuse or read as a path. If that
//! is too long, or a disk might take it for another note's name, it is cut and given `~` and a hash of the title.

use std::io;

use base::error::{Result, fail};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use crate::fs::paths::{Resolved, Resolver};

const MAX_STEM_BYTES: usize = 180;
const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

pub struct Notebook<'a> {
    resolver: &'a Resolver,
    pub folder: Resolved,
    /// Of regular files only, since a link could lead out of the folder. Sorted.
    stems: Vec<String>,
}

fn encode(title: &str) -> String {
    let first_word = title.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = first_word.chars().count() == 4
        && (first_word.starts_with("com") || first_word.starts_with("lpt"))
        && first_word.ends_with(char::is_numeric);
    let is_reserved = is_port || WINDOWS_DEVICES.contains(&first_word.as_str()) || title.starts_with(['.', ' ']);
    let spell = |(index, character): (usize, char)| match character.is_control()
        || r#"<>:"/\|?*%~"#.contains(character)
        || index == 0 && is_reserved
    {
        true => character.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
        false => character.to_string(),
    };
    title.nfc().enumerate().map(spell).collect()
}

fn hashed(stem: &str) -> String {
    format!("{}~{:016x}", &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)], xxh3_64(stem.as_bytes()))
}

/// At least as blind as any disk.
fn fold(stem: &str) -> String {
    stem.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

impl<'a> Notebook<'a> {
    pub fn open(resolver: &'a Resolver, folder: Resolved) -> Result<Self> {
        let entries = match folder.real().read_dir() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            listed => Some(listed.map_err(|error| folder.error("open the notes folder", &error))?),
        };
        let mut stems: Vec<String> = (entries.into_iter().flatten().flatten())
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
            .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".txt")?.to_owned()))
            .collect();
        stems.sort();
        Ok(Self { resolver, folder, stems })
    }

    fn file(&self, stem: &str) -> Resolved {
        self.resolver.found(self.folder.real().join(format!("{stem}.txt")))
    }

    /// Each note's title and file. A title that was cut still finds its note.
    pub fn notes(&self) -> impl Iterator<Item = (String, Resolved)> {
        self.stems.iter().map(|stem| {
            let whole = stem.rsplit_once('~').map(|(title, _)| title).filter(|title| hashed(title) == *stem);
            (percent_decode_str(whole.unwrap_or(stem)).decode_utf8_lossy().into_owned(), self.file(stem))
        })
    }

    fn existing(&self, stem: &str) -> Option<Resolved> {
        self.stems.iter().find(|listed| listed.nfc().eq(stem.chars())).map(|listed| self.file(listed))
    }

    pub fn own_file(&self, title: &str) -> Option<Resolved> {
        let stem = encode(title);
        self.existing(&hashed(&stem)).or_else(|| self.existing(&stem))
    }

    /// One that is listed under this title, or named as other notes servers would name it.
    pub fn likely_file(&self, title: &str) -> Option<Resolved> {
        let is_kept = |character: char| character.is_ascii_alphanumeric() || character == '-';
        // JavaScript replaces each half of an emoji.
        let widths: [fn(char) -> usize; 2] = [char::len_utf16, |_| 1];
        let stems = widths.map(|width| {
            title.chars().map(|c| if is_kept(c) { c.to_string() } else { "_".repeat(width(c)) }).collect::<String>()
        });
        let listed = self.notes().find(|(listed, _)| listed == title).map(|(_, file)| file);
        listed.or_else(|| stems.iter().find_map(|stem| self.existing(stem)))
    }

    pub fn new_file(&self, title: &str) -> Result<Resolved> {
        let stem = encode(title);
        let (folded, is_free) = (fold(&stem), |stem: &str| self.file(stem).real().symlink_metadata().is_err());
        if stem.len() <= MAX_STEM_BYTES && is_free(&stem) && !self.stems.iter().any(|other| fold(other) == folded) {
            return Ok(self.file(&stem));
        }
        if !is_free(&hashed(&stem)) {
            fail!(AlreadyExists, "{} is in the way, and is not a note.", self.file(&hashed(&stem)));
        }
        Ok(self.file(&hashed(&stem)))
    }
}
