//! `config.json`, which several servers share and the user may edit. Keys that we do not know are kept.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base::deadline::Deadline;
use base::error::{Error, Result, fail};
use base::text::encoding::TextEncoding;
use serde_json::{Value, json};

use super::durable;
use super::lock::FileLock;

const VERSION: u64 = 1;

pub struct Config {
    file: PathBuf,
}

impl Config {
    pub fn new(folder: &Path) -> Self {
        Self { file: folder.join("config.json") }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Read afresh each time, since another server may have changed it.
    pub fn read(&self) -> Result<Value> {
        let file = self.file.display();
        let bytes = match fs::read(&self.file) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => vec![],
            read => read.map_err(|error| Error::io("read", &file, &error))?,
        };
        let text = TextEncoding::detect(&bytes).unwrap_or(TextEncoding::UTF8).decode(&bytes);
        match if text.trim().is_empty() { Ok(json!({ "version": VERSION })) } else { serde_json::from_str(&text) } {
            Ok(settings) if settings["version"].as_u64() > Some(VERSION) => {
                fail!(Unsupported, "{file} was written by a newer mcp-files-rs. Update this one.")
            }
            Ok(settings @ Value::Object(_)) => Ok(settings),
            Ok(_) => fail!(Io, "{file} must hold a JSON object. Fix or remove it."),
            Err(error) => fail!(Io, "{file} is not valid JSON: {error}. Fix or remove it."),
        }
    }

    pub fn update<Output>(
        &self,
        deadline: &Deadline,
        change: impl FnOnce(&mut Value) -> Result<Output>,
    ) -> Result<Output> {
        let failed = |error| Error::io("write", self.file.display(), &error);
        self.file.parent().map(fs::create_dir_all).transpose().map_err(failed)?;
        // Windows does not let a locked file be truncated.
        let lock = File::options().create(true).write(true).truncate(false).open(self.file.with_extension("lock"));
        let _lock = FileLock::acquire(&lock.map_err(failed)?, deadline)?;
        let mut settings = self.read()?;
        let output = change(&mut settings)?;
        settings["version"] = VERSION.into();
        self.write(&settings).map_err(failed)?;
        Ok(output)
    }

    fn write(&self, settings: &Value) -> io::Result<()> {
        // It may be a link into the user's dotfiles.
        let target = dunce::canonicalize(&self.file).unwrap_or_else(|_| self.file.clone());
        let mut staged = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        writeln!(staged, "{settings:#}")?;
        target.metadata().ok().map(|metadata| staged.as_file().set_permissions(metadata.permissions())).transpose()?;
        durable::sync_all(staged.as_file())?;
        let (_, staged) = staged.keep()?;
        durable::rename(&staged, &target).inspect_err(|_| _ = fs::remove_file(&staged))
    }
}
