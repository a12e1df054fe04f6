//! The text of the documents that were read last, by their content, so that paging through one unpacks it once.

use std::sync::Arc;

use base::error::Result;
use base::text::encoding::TextEncoding;
use documents::output::{Extracted, Selection};
use documents::{self, MAX_DOCUMENT_BYTES};
use std::path::Path;
use store::fs::paths::Resolved;
use store::fs::read::read_bytes;
use syntax::parser::Parser;
use xxhash_rust::xxh3::xxh3_128;

use super::sized_cache::SizedCache;

const MAX_KEPT_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Extracts(SizedCache<(u128, Selection), Arc<Extracted>, MAX_KEPT_BYTES>);

impl Extracts {
    pub fn of(&self, path: &Resolved, selection: &Selection, parser: Parser) -> Result<Arc<Extracted>> {
        self.of_bytes(path.shown(), &read_bytes(path, MAX_DOCUMENT_BYTES, "unpack")?, selection, parser)
    }

    /// A file that is plain text under a document's name, such as a pointer of Git LFS, gives that text.
    pub fn of_bytes(&self, name: &str, bytes: &[u8], selection: &Selection, parser: Parser) -> Result<Arc<Extracted>> {
        if let Some(encoding) =
            (!documents::is_packed(bytes, Path::new(name))).then(|| TextEncoding::detect(bytes)).flatten()
        {
            return Ok(Extracted::of_text(encoding.decode(bytes).into_owned()).into());
        }
        let key = (xxh3_128(bytes), selection.clone());
        if let Some(known) = self.0.get(&key) {
            return Ok(known);
        }
        let extracted = Arc::new(parser.extract(name, bytes, selection)?);
        if extracted.pictures.is_empty() {
            self.0.insert(key, extracted.clone(), extracted.text.len() + 1000);
        }
        Ok(extracted)
    }
}
