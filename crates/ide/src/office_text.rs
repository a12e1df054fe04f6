//! A Word or PowerPoint file, edited as the text of its paragraphs.

use base::error::Result;
use base::text::Span;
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

/// One splice for each match, which tells where a new paragraph belongs as the smallest splices do not.
fn by_match(text: &str, mut splices: Vec<Splice>, matches: &[Span]) -> Vec<(Span, String)> {
    splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
    let (mut splices, mut widened) = (splices.into_iter().peekable(), vec![]);
    while let Some(Splice { span: first, text: new }) = splices.next() {
        let around = matches.get(matches.partition_point(|it| it.end < first.end)).filter(|it| it.start <= first.start);
        let span = around.cloned().unwrap_or(first.clone());
        let (mut new, mut copied) = (text[span.start..first.start].to_owned() + &new, first.end);
        while let Some(next) = splices.next_if(|next| next.span.end <= span.end) {
            new.extend([&text[copied..next.span.start], &next.text]);
            copied = next.span.end;
        }
        widened.push((span.clone(), new + &text[copied..span.end]));
    }
    widened
}

/// For a document that [`read`] gave. The splices were made from `matches`, which are in order.
pub fn apply(
    path: &Resolved,
    document: &Document,
    splices: Vec<Splice>,
    matches: &[Span],
    parser: Parser,
) -> Result<Document> {
    match is_office(path, &document.bytes) {
        false => document.apply(splices).map_err(|error| error.prefixed(format!("{path}: "))),
        true if splices.is_empty() => Ok(document.clone()),
        true => {
            let splices = by_match(&document.text, splices, matches);
            let edited = parser.edit_document(path.shown(), &document.bytes, Edit::Text(splices))?;
            Ok(Document::packed(edited.bytes, edited.text))
        }
    }
}
