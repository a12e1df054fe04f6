//! The paths that a command's own words point to. They only guide the recording: what changes is found on the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use store::fs::glob::is_glob;
use store::fs::spelling::real_path;
use syntax::names::rules::lists_word;
use syntax::shell::plain_commands;

const READERS: &str =
    "ls dir cat head tail less more wc grep rg ag du df stat file tree pwd echo printf which test [ diff cmp md5sum
    sha1sum sha256sum shasum open sleep true date ps type get-childitem gci get-content select-string";
const REMOVERS: &str = "rm rmdir unlink shred trash rimraf del erase rd remove-item ri";
const WRITERS: &str =
    "mv cp ln touch mkdir chmod chown truncate tee sed dd rsync move copy ren md move-item copy-item rename-item
    new-item set-content add-content out-file";
const MOVERS: &str = "mv move ren move-item rename-item mi";
const HARMLESS_REDIRECTIONS: [&str; 4] = ["2>&1", ">&2", ">/dev/null", "> /dev/null"];
const FOLDER_CHANGERS: &str = "cd pushd chdir set-location";
const HOME_VARIABLES: [&str; 4] = ["${HOME}", "$HOME", "$env:USERPROFILE", "%USERPROFILE%"];
/// Stands for an escaped space while the line is split into words.
const SPACE: &str = "\0";
/// Stand for the braces of a list such as `{a,b}`, which would end a command.
const BRACES: [&str; 2] = ["\u{1}", "\u{2}"];
/// A longer line is a file's text, and a command with more paths than this gets them from a glob.
const MAX_LINE_BYTES: usize = 32 << 10;
const MAX_PATHS: usize = 5000;
const MAX_PLACES: usize = 64;

#[derive(Default)]
pub struct Reach {
    /// Those that it starts in, or changes to.
    pub folders: BTreeSet<PathBuf>,
    /// The arguments of every program that may write.
    pub named: BTreeSet<PathBuf>,
    /// Those of programs that are there to change files, and the targets of redirections.
    pub written: BTreeSet<PathBuf>,
    removed: BTreeSet<PathBuf>,
    pub moved: BTreeSet<PathBuf>,
    /// It runs a program, or uses a variable, that may change what its words do not name.
    pub is_vague: bool,
    /// False if it only runs programs that are known to read.
    pub may_write: bool,
}

/// The entries that a word stands for. With a glob above its last part, that is the folder before the glob.
fn expand(word: &str, folder: &Path, home: &Path) -> Vec<PathBuf> {
    let path = match word.strip_prefix('~') {
        Some(rest) => home.join(rest.trim_start_matches(std::path::is_separator)),
        None => folder.join(word),
    };
    let real = |path: &Path| real_path(path, false).ok();
    let pattern = path.ancestors().take_while(|part| part.symlink_metadata().is_err());
    let Some(first) = pattern.filter(|part| is_glob(&part.file_name().unwrap_or_default().to_string_lossy())).last()
    else {
        return Vec::from_iter(real(&path));
    };
    let (parent, name) = (first.parent().unwrap_or(first), first.file_name().unwrap_or_default().to_string_lossy());
    let Ok(glob) = GlobBuilder::new(&name).case_insensitive(cfg!(windows)).build().map(|it| it.compile_matcher())
    else {
        return vec![];
    };
    let names = parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_hidden =
        |found: &std::ffi::OsString| found.as_encoded_bytes().starts_with(b".") && !name.starts_with('.') && cfg!(unix);
    let matches = names.filter(|found| glob.is_match(found) && !is_hidden(found));
    real(parent).map_or(vec![], |parent| matches.take(MAX_PATHS).map(|found| parent.join(found)).collect())
}

fn with_lists_hidden(line: &str) -> String {
    let hide = |word: &str| match word.contains(',') && word.contains('{') && word.contains('}') {
        true => word.replace('{', BRACES[0]).replace('}', BRACES[1]),
        false => word.to_owned(),
    };
    line.split_inclusive(char::is_whitespace).map(hide).collect()
}

impl Reach {
    /// Adds a command line that starts in `folder`.
    pub fn add(&mut self, line: &str, folder: &Path, home: &Path) {
        let line = HOME_VARIABLES
            .iter()
            .fold(line[..line.floor_char_boundary(MAX_LINE_BYTES)].to_owned(), |line, name| line.replace(name, "~"));
        let line = if cfg!(windows) { line } else { line.replace("\\ ", SPACE) };
        let mut folder = folder.to_owned();
        self.folders.insert(folder.clone());
        self.is_vague |= line.contains(['$', '`', '%']);
        // A redirection or an inner command can stand where the plain reading of words does not see it.
        let rest = HARMLESS_REDIRECTIONS.iter().fold(line.clone(), |line, harmless| line.replace(harmless, ""));
        self.may_write |= rest.contains(['>', '`']) || rest.contains("$(") || rest.contains("$'");
        for words in plain_commands(&with_lists_hidden(&line)) {
            let (program, arguments) = (&*words[0], &words[1..]);
            let has = |wanted: &[&str]| arguments.iter().any(|word| wanted.contains(&&**word));
            let removes = lists_word(REMOVERS, program)
                || program == "find" && has(&["-delete", "rm"])
                || program == "git" && has(&["worktree"]) && has(&["remove"]);
            let starts =
                |starts: &[&str]| arguments.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
            let prints_lines = |script: &String| {
                script.ends_with('p') && script.chars().all(|it| it.is_ascii_digit() || ",$p".contains(it))
            };
            let reads = lists_word(READERS, program) && !starts(&["--pre"])
                || program == "find" && !starts(&["-delete", "-exec", "-ok", "-fprint", "-fls"])
                || program == "sed" && has(&["-n"]) && !starts(&["-i", "--in"]) && arguments.iter().any(prints_lines);
            let mut follows_arrow = false;
            for word in arguments {
                let is_target = std::mem::replace(&mut follows_arrow, word.ends_with('>')) || word.contains('>');
                // As in `2>errors.txt` and `--out=a.txt`.
                let word = if is_target {
                    word.rsplit('>').next()
                } else if word.starts_with('-') {
                    word.split_once('=').map(|(_, value)| value)
                } else {
                    Some(&**word)
                };
                let Some(word) = word.filter(|word| !word.is_empty() && self.named.len() < MAX_PATHS) else { continue };
                if reads && !is_target {
                    continue;
                }
                let word = &word.replace(BRACES[0], "{").replace(BRACES[1], "}");
                let paths = expand(&word.replace(SPACE, " "), &folder, home);
                if lists_word(FOLDER_CHANGERS, program) && !is_target {
                    folder = paths.into_iter().next().unwrap_or(folder);
                    self.folders.insert(folder.clone());
                    continue;
                }
                self.may_write |= !word.starts_with("/dev/");
                if removes && program != "find" {
                    self.removed.extend(paths.iter().cloned());
                }
                if lists_word(MOVERS, program) || program == "git" && has(&["mv"]) {
                    self.moved.extend(paths.iter().cloned());
                }
                if is_target || removes || lists_word(WRITERS, program) {
                    self.written.extend(paths.iter().cloned());
                }
                self.named.extend(paths);
                // A script for another shell, as in `sh -c 'rm a'`.
                if word.contains(' ') && !is_target && word.len() < line.len() && has(&["-c", "-lc", "/c", "-Command"])
                {
                    self.add(word, &folder, home);
                }
            }
            self.may_write |= !reads && !lists_word(FOLDER_CHANGERS, program);
            self.is_vague |=
                !reads && ![FOLDER_CHANGERS, REMOVERS, WRITERS].iter().any(|list| lists_word(list, program));
        }
    }

    /// Adds a file that is about to be written.
    pub fn add_file(&mut self, file: &Path) {
        self.may_write = true;
        self.named.insert(file.to_owned());
        self.written.insert(file.to_owned());
    }

    /// Some of the places that it runs in or names, for finding the checkouts that it changes and does not remove.
    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders
            .iter()
            .chain(self.named.iter().take(MAX_PLACES))
            .filter(|path| !(self.removes(path) && path.join(".git").exists()))
    }

    pub fn removes(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.removed.contains(above))
    }

    /// Whether a program that changes files is given the path, or a folder above it that it does not just run in.
    pub fn writes(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.written.contains(above) && !self.folders.contains(above))
    }

    /// Whether it runs in `folder`, or names something there.
    pub fn enters(&self, folder: &Path) -> bool {
        let has = |paths: &BTreeSet<PathBuf>| {
            paths.range(folder.to_owned()..).next().is_some_and(|it| it.starts_with(folder))
        };
        has(&self.folders) || has(&self.named)
    }

    /// Whether the path is in one of its folders, or at, above or beside what it names. `top` is too wide to count whole.
    pub fn is_near(&self, path: &Path, top: &Path) -> bool {
        let is_inside = path
            .ancestors()
            .take_while(|above| *above != top)
            .any(|above| self.named.contains(above) || self.folders.contains(above));
        let beside = path.parent().unwrap_or(path);
        let named_beside = self.named.range(beside.to_owned()..).next().filter(|named| named.starts_with(beside));
        is_inside || self.may_write && (named_beside.is_some() || self.folders.contains(beside))
    }
}
