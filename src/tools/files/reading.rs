//! Reads a file as what it is, for `read_file` and `read_multiple_files`: text, notebook, document, image or binary.

use std::io::{self, Cursor, Read};

use base::error::{Result, fail};
use base::text::charsets::Declaration;
use base::text::encoding::TextEncoding;
use base::text::reply::{length, size};
use documents::{self, MAX_DOCUMENT_BYTES};
use edit::MAX_EDITED_BYTES;
use store::fs::image::{self, Image, MAX_IMAGE_FILE_BYTES};
use store::fs::pager::{HEAD_BYTES, Pager};
use store::fs::paths::Resolved;
use store::fs::read::{open_file, read_document};
use syntax::notebook::is_notebook;

use super::cells;
use super::page::{Content, Kind, PageRequest, lay_out, of_text};
use crate::reply::Reply;
use crate::session::call::Call;

/// A file up to this size is read whole, so that its lines can be counted and remembered.
const WHOLE_FILE_BYTES: u64 = 8 << 20;

pub fn read(call: &Call, path: &Resolved, request: PageRequest) -> Result<Reply<Content>> {
    let document = (is_notebook(path.real()) && !request.is_raw).then(|| read_document(path, MAX_EDITED_BYTES, "read"));
    match document
        .and_then(Result::ok)
        .and_then(|document| Some((document.notebook?, document.text, document.bytes.len())))
    {
        Some((notebook, text, bytes)) => {
            cells::read(call, path, &notebook, &text, Content::new(path.to_string(), bytes as u64), request)
        }
        None => read_plain(call, path, request),
    }
}

fn read_plain(call: &Call, path: &Resolved, request: PageRequest) -> Result<Reply<Content>> {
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
    let mut content = Content::new(path.to_string(), file_size);
    let is_named = documents::is_named_as_one(path.real());
    let is_packed = documents::is_packed(&head, path.real())
        || is_named && TextEncoding::sniff(&head).is_none() && image::format(&head).is_none();
    if is_packed && (is_named || file_size <= MAX_DOCUMENT_BYTES) {
        return read_packed(call, path, content, request);
    }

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
        let image = match Image::new(&head, format) {
            Ok(image) => image,
            Err(cause) => fail!(
                Unsupported,
                "{path} is a damaged image ({}, {}): {cause}",
                format.to_mime_type(),
                size(file_size)
            ),
        };
        let mut reply = Reply::of(format!("{path}: {}, {}", image.description, size(file_size)));
        content.kind = Kind::Image;
        reply.images.push(image);
        return Ok(reply.with(content));
    }
    let Some(pager) = Pager::new(file, file_size, &head).filter(|_| !is_packed) else {
        content.kind = Kind::Binary;
        return Ok(Reply::of(format!("{path}: binary, {}, {}", binary_type(&head), size(file_size))).with(content));
    };
    let reply = lay_out(call, pager, request, content, false).map_err(failed)??;
    call.connection.sights.lock().saw_part_of_large(path.real());
    call.connection.views.lock().saw_large(path.real(), metadata.modified().ok(), reply.data.shown_lines());
    Ok(reply)
}

fn read_packed(call: &Call, path: &Resolved, mut content: Content, request: PageRequest) -> Result<Reply<Content>> {
    let extracted = call.workspace().index.extracts.of(path, call.parser())?;
    let notes_size = extracted.remarks.iter().map(|remark| length(remark) + 5).sum();
    content.kind = Kind::Document;
    let request = PageRequest { room: request.room.saturating_sub(notes_size), ..request };
    let mut reply = of_text(call, &extracted.text, request, content)?;
    reply.notes(&extracted.remarks);
    Ok(reply)
}

pub fn binary_type(head: &[u8]) -> &'static str {
    infer::get(head).map_or("unknown type", |found| found.mime_type())
}
