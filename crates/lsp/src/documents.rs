//! The files that a server has open, each with the text that it was last given.

use std::path::{Path, PathBuf};

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::connection::Connection;
use super::positions::uri;
use super::table::Row;

const MOST_OPEN: usize = 40;

struct Document {
    path: PathBuf,
    hash: u64,
    version: i64,
    /// Its text is not the file's, and is only being tried.
    is_overlay: bool,
}

/// The most recently used last.
#[derive(Default)]
pub struct Documents {
    open: Vec<Document>,
    last_version: i64,
}

impl Documents {
    /// Gives the server this text for a file. Returns its version, and whether it is new to the server.
    pub fn show(&mut self, to: &Connection, row: &Row, path: &Path, text: &str, is_overlay: bool) -> (i64, bool) {
        let known = self.open.iter().position(|it| it.path == path).map(|index| self.open.remove(index));
        let hash = xxh3_64(text.as_bytes());
        let unchanged = known.as_ref().filter(|known| known.hash == hash).map(|known| known.version);
        self.last_version += 1;
        let (uri, version) = (uri(path), unchanged.unwrap_or(self.last_version));
        if unchanged.is_none() {
            to.with_inbox(|inbox| inbox.published.remove(path));
            match known {
                Some(_) => to.notify(
                    "textDocument/didChange",
                    json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] }),
                ),
                None => to.notify(
                    "textDocument/didOpen",
                    json!({ "textDocument": { "uri": uri, "languageId": row.language_id(path), "version": version, "text": text } }),
                ),
            }
        }
        self.open.push(Document { path: path.to_owned(), hash, version, is_overlay });
        let plain = || self.open.iter().filter(|it| !it.is_overlay);
        if let Some(oldest) = plain().next().filter(|_| plain().count() > row.most_open.unwrap_or(MOST_OPEN).max(1)) {
            self.close(to, &oldest.path.clone());
        }
        (version, unchanged.is_none())
    }

    pub fn close(&mut self, to: &Connection, path: &Path) {
        if let Some(index) = self.open.iter().position(|it| it.path == path) {
            self.open.remove(index);
            to.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri(path) } }));
        }
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.open.iter().any(|it| it.path == path)
    }

    pub fn overlays(&self) -> Vec<PathBuf> {
        self.open.iter().filter(|it| it.is_overlay).map(|it| it.path.clone()).collect()
    }
}
