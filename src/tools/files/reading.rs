//! Reads a file as what it is, for `read_file` and `read_multiple_files`: text, notebook, document, image or binary.

use std::io::{self, Cursor, Read};

use base::error::Result;
use base::text::charsets::Declaration;
use base::text::encoding::TextEncoding;
use documents::output::Selection;
use documents::{self, MAX_DOCUMENT_BYTES};
use edit::MAX_EDITED_BYTES;
use store::fs::image::{self, MAX_IMAGE_FILE_BYTES};
use store::fs::pager::{HEAD_BYTES, Pager};
use store::fs::paths::Resolved;
use store::fs::read::{open_file, read_bytes, read_document};
use syntax::notebook::is_notebook;

use super::binary_page::{of_binary, of_image};
use super::page::{Content, PageRequest, lay_out};
use super::{cells, document_page};
use crate::reply::Reply;
use crate::session::call::Call;

/// A file up to this size is read whole, so that its lines can be counted and remembered.
const WHOLE_FILE_BYTES: u64 = 8 << 20;

/// `selection` is for a document. The path may lead into an archive.
pub fn read(call: &Call, typed: &str, request: PageRequest, selection: Selection) -> Result<Reply<Content>> {
    let resolved = call.resolve(typed);
    if !resolved.as_ref().is_ok_and(|path| path.real().exists())
        && let Some((archive, member)) = document_page::archive_in(call, typed)
    {
        return document_page::read_member(call, &archive, member, request, selection);
    }
    let path = &resolved?;
    let document = (is_notebook(path.real()) && !request.is_raw).then(|| read_document(path, MAX_EDITED_BYTES, "read"));
    match document
        .and_then(Result::ok)
        .and_then(|document| Some((document.notebook?, document.text, document.bytes.len())))
    {
        Some((notebook, text, bytes)) => {
            cells::read(call, path, &notebook, &text, Content::new(path.to_string(), bytes as u64), request)
        }
        None => read_plain(call, path, request, selection),
    }
}

fn read_plain(call: &Call, path: &Resolved, request: PageRequest, selection: Selection) -> Result<Reply<Content>> {
    let failed = |error: io::Error| path.error("read", &error);
    let (mut file, metadata) = open_file(path)?;
    let mut head = vec![];
    // Files under /proc claim to be empty.
    let is_whole = metadata.len() <= WHOLE_FILE_BYTES;
    (&mut file)
        .take(if is_whole { WHOLE_FILE_BYTES * 2 } else { HEAD_BYTES as u64 })
        .read_to_end(&mut head)
        .map_err(failed)?;
    let file_size = if is_whole { head.len() as u64 } else { metadata.len() };
    let content = Content::new(path.to_string(), file_size);
    let is_named = documents::is_named_as_one(path.real());
    let is_packed = documents::is_packed(&head, path.real())
        || is_named && TextEncoding::sniff(&head).is_none() && image::format(&head).is_none();
    if is_packed && (is_named || file_size <= MAX_DOCUMENT_BYTES) {
        return document_page::read(
            call,
            &read_bytes(path, MAX_DOCUMENT_BYTES, "unpack")?,
            content,
            request,
            selection,
        );
    }
    document_page::refuse_selection(path.shown(), &selection)?;

    if let Some(pager) = Pager::new(Cursor::new(&head), file_size, &head)
        .filter(|_| is_whole && image::format(&head).is_none_or(|_| head.is_ascii()))
    {
        let text = pager.encoding.as_utf8(&head);
        let declaration = Declaration::of_legacy_file(&head).filter(|_| pager.encoding != TextEncoding::UTF8);
        let mut reply = lay_out(call, pager, request, content, true).map_err(failed)??;
        if let Some(Declaration { label, .. }) = declaration.filter(|it| it.charset().is_none()) {
            reply.note(format!(
                "{path} declares {label}, which this server cannot read: letters outside ASCII may be wrong."
            ));
        }
        reply.shown.push(reply.data.shown(path, text));
        return Ok(reply);
    }
    if let Some(format) = image::format(&head).filter(|_| file_size <= MAX_IMAGE_FILE_BYTES) {
        file.read_to_end(&mut head).map_err(failed)?;
        return of_image(&head, format, content);
    }
    let Some(pager) = Pager::new(file, file_size, &head).filter(|_| !is_packed) else {
        return Ok(of_binary(&head, content));
    };
    let reply = lay_out(call, pager, request, content, false).map_err(failed)??;
    call.connection.sights.lock().saw_part_of_large(path.real());
    call.connection.views.lock().saw_large(path.real(), metadata.modified().ok(), reply.data.shown_lines());
    Ok(reply)
}
