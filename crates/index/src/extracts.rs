//! The text of the documents that were read last, by their content, so that paging through one unpacks it once.

use std::sync::Arc;

use base::error::Result;
use base::text::encoding::TextEncoding;
use documents::output::Extracted;
use documents::{self, MAX_DOCUMENT_BYTES};
use store::fs::paths::Resolved;
use store::fs::read::read_bytes;
use syntax::parser::Parser;
use xxhash_rust::xxh3::xxh3_128;

use super::sized_cache::SizedCache;

const MAX_KEPT_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Extracts(SizedCache<u128, Arc<Extracted>, MAX_KEPT_BYTES>);

impl Extracts {
    /// A file that is plain text under a document's name, such as a pointer of Git LFS, gives that text.
    pub fn of(&self, path: &Resolved, parser: Parser) -> Result<Arc<Extracted>> {
        let bytes = read_bytes(path, MAX_DOCUMENT_BYTES, "unpack")?;
        if let Some(encoding) =
            (!documents::is_packed(&bytes, path.real())).then(|| TextEncoding::detect(&bytes)).flatten()
        {
            return Ok(Extracted { text: encoding.decode(&bytes).into_owned(), remarks: vec![] }.into());
        }
        let key = xxh3_128(&bytes);
        if let Some(known) = self.0.get(&key) {
            return Ok(known);
        }
        let outcome = parser
            .extract(&bytes)
            .map_err(|failure| failure.to_error(path).remark("It may be damaged, or too large once unpacked."))?;
        let extracted = Arc::new(outcome.map_err(|failure| failure.to_error(path))?);
        self.0.insert(key, extracted.clone(), extracted.text.len() + 1000);
        Ok(extracted)
    }
}
