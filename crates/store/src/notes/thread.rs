//! The log through which agents coordinate: one for each notes folder, kept with the state, where no file tool can
//! rewrite it.
//!
//! Format 1: `threads/HASH.jsonl`, by the XXH3 of the folder's path. Each line is a [`Message`] with its `version`.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::fs::durable;
use crate::fs::folders::create_private_folder;
use crate::fs::lock::FileLock;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub time: String,
    pub sender: String,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    entry: Message,
}

pub struct Thread {
    file: PathBuf,
}

impl Thread {
    pub fn of(state_folder: &Path, notes_folder: &Path) -> Self {
        let hash = xxh3_64(notes_folder.to_string_lossy().as_bytes());
        Self { file: state_folder.join("threads").join(format!("{hash:016x}.jsonl")) }
    }

    pub fn append(&self, sender: String, message: String, deadline: &Deadline) -> Result<Message> {
        let failed = |error| Error::io("write", self.file.display(), &error);
        self.file.parent().map(create_private_folder).transpose().map_err(failed)?;
        let file = OpenOptions::new().create(true).read(true).append(true).open(&self.file).map_err(failed)?;
        let _lock = FileLock::acquire(&file, deadline)?;
        let line = Line {
            version: VERSION,
            entry: Message { time: format!("{:.0}", jiff::Timestamp::now()), sender, message },
        };
        write_line(&file, &serde_json::json!(line).to_string()).map_err(failed)?;
        Ok(line.entry)
    }

    /// Visits every entry, oldest first, and returns how many lines could not be read.
    pub fn read(&self, deadline: &Deadline, mut visit: impl FnMut(Message)) -> Result<usize> {
        let failed = |error| Error::io("read", self.file.display(), &error);
        let file = match File::open(&self.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
            opened => opened.map_err(failed)?,
        };
        let (_lock, mut unread) = (FileLock::acquire(&file, deadline)?, 0);
        for line in BufReader::new(&file).split(b'\n') {
            match serde_json::from_slice(&line.map_err(failed)?) {
                Ok(Line { version: VERSION, entry }) => visit(entry),
                _ => unread += 1,
            }
        }
        Ok(unread)
    }
}

fn write_line(mut file: &File, line: &str) -> io::Result<()> {
    // A writer that died may have left half a line.
    let mut last = *b"\n";
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    file.write_all(format!("{}{line}\n", if last == *b"\n" { "" } else { "\n" }).as_bytes())?;
    durable::sync_data(file)
}
