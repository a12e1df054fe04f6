//! A Word or PowerPoint file, edited as the text of its paragraphs.

use base::error::Result;
use documents::MAX_DOCUMENT_BYTES;
use documents::job::Edit;
use edit::Splice;
use edit::document::Document;
use store::commit::workspace_edit::read_for_edit;
use store::fs::paths::Resolved;
use store::fs::read::read_bytes;
use syntax::parser::Parser;

fn is_office(path: &Resolved, bytes: &[u8]) -> bool {
    documents::is_named_as_editable(path.real()) && documents::is_packed(bytes, path.real())
}

/// Any other file is read as text.
pub fn read(path: &Resolved, parser: Parser) -> Result<Document> {
    let bytes = documents::is_named_as_editable(path.real())
        .then(|| read_bytes(path, MAX_DOCUMENT_BYTES, "edit"))
        .transpose()?;
    let Some(bytes) = bytes.filter(|bytes| is_office(path, bytes)) else { return read_for_edit(path) };
    let text = parser.edit_document(path.shown(), &bytes, Edit::Text(vec![]))?.text;
    Ok(Document::packed(bytes, text))
}

/// For a document that [`read`] gave.
pub fn apply(path: &Resolved, document: &Document, splices: Vec<Splice>, parser: Parser) -> Result<Document> {
    match is_office(path, &document.bytes) {
        false => document.apply(splices).map_err(|error| error.prefixed(format!("{path}: "))),
        true if splices.is_empty() => Ok(document.clone()),
        true => {
            let splices = splices.into_iter().map(|Splice { span, text }| (span, text)).collect();
            let edited = parser.edit_document(path.shown(), &document.bytes, Edit::Text(splices))?;
            Ok(Document::packed(edited.bytes, edited.text))
        }
    }
}
