//! A page of a document's text, or of a file inside an archive.

use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::Path;

use ::image::RgbImage;
use base::error::{Code, Error, Result, fail};
use base::text::encoding::TextEncoding;
use base::text::reply::length;
use documents::archives;
use documents::output::Selection;
use store::fs::image::{self, Image};
use store::fs::pager::Pager;
use store::fs::paths::Resolved;
use store::fs::read::open_file;

use super::binary_page::{of_binary, of_image};
use super::page::{Content, Kind, PageRequest, lay_out, of_text};
use crate::reply::Reply;
use crate::session::call::Call;

/// A page that ends within this many lines needs no more of a long document, which is then not read to its end.
const FIRST_LINES: usize = 5000;

/// Such as `3`, `2-5`, `7-` or `1,4-6`.
pub fn parse_pages(written: &str) -> Result<Vec<RangeInclusive<usize>>> {
    let range = |part: &str| {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        let last = if last.trim().is_empty() { usize::MAX } else { last.trim().parse().ok()? };
        Some(first.trim().parse().ok().filter(|first| (1..=last).contains(first))?..=last)
    };
    let ranges: Option<_> = written.split(',').filter(|part| !part.trim().is_empty()).map(range).collect();
    ranges.ok_or_else(|| {
        Error::new(
            Code::InvalidArgument,
            format!("pages takes numbers from 1, such as 3, 2-5 or 1,7-, and was given {written:?}."),
        )
    })
}

pub fn refuse_selection(name: &str, selection: &Selection) -> Result<()> {
    if !selection.pages.is_empty() || selection.range.is_some() {
        fail!(
            InvalidArgument,
            "pages is for a PDF and range for a workbook, and {name} is neither. Use offset and length."
        );
    }
    Ok(())
}

pub fn read(
    call: &Call,
    bytes: &[u8],
    mut content: Content,
    request: PageRequest,
    selection: Selection,
) -> Result<Reply<Content>> {
    // No line takes less than three characters of a reply.
    let last_line = usize::try_from(request.offset)
        .ok()
        .map(|first| first + request.lines.unwrap_or(usize::MAX).min(request.room / 3));
    let enough_lines =
        last_line.filter(|last| *last < 4 * FIRST_LINES).map(|last| last.next_multiple_of(FIRST_LINES) + 1);
    let selection = Selection { enough_lines, draws_pages: request.shows_images, ..selection };
    let extracted = call.workspace().index.extracts.of_bytes(&content.path, bytes, &selection, call.parser())?;
    let notes_size = extracted.remarks.iter().map(|remark| length(remark) + 5).sum();
    content.kind = Kind::Document;
    let request = PageRequest { room: request.room.saturating_sub(notes_size), ..request };
    let late = Error::new(Code::TimedOut, format!("{} could not be read in time.", content.path));
    let mut reply =
        lay_out(call, Pager::of_text(&extracted.text), request, content, !extracted.is_partial).map_err(|_| late)??;
    if reply.has_next_page() && (!selection.pages.is_empty() || selection.range.is_some()) {
        reply.note("The lines count within these pages or this range, so give it again with the offset.");
    }
    reply.notes(&extracted.remarks);
    let pixels = extracted.pictures.iter().filter_map(|it| RgbImage::from_raw(it.width, it.height, it.rgb.clone()));
    reply.images.extend(pixels.filter_map(|pixels| Image::of_pixels(&pixels.into(), String::new()).ok()));
    Ok(reply)
}

/// Each way to part `path` into the name of an archive and a path in that.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let all = path.match_indices(std::path::is_separator).map(|(at, _)| (&path[..at], &path[at + 1..]));
    all.filter(|(outer, inner)| Path::new(outer).extension().is_some() && !inner.is_empty())
}

/// The file that `a.zip/member` leads into, and the rest of the path.
pub fn archive_in<'a>(call: &Call, typed: &'a str) -> Option<(Resolved, &'a str)> {
    let is_archive = |file: &Resolved| {
        let mut head = [0; 512];
        let count = open_file(file).ok().and_then(|(mut file, _)| std::io::Read::read(&mut file, &mut head).ok());
        count.is_some_and(|count| documents::is_packed(&head[..count], file.real()))
    };
    splits(typed).find_map(|(outer, inner)| Some((call.resolve(outer).ok().filter(is_archive)?, inner)))
}

pub fn read_member(
    call: &Call,
    archive: &Resolved,
    member: &str,
    request: PageRequest,
    selection: Selection,
) -> Result<Reply<Content>> {
    let (member, (file, _)) = (member.replace('\\', "/"), open_file(archive)?);
    let find = |name: &str| archives::member(&file, name).map_err(|failure| failure.to_error(archive));
    let mut found = find(&member)?;
    for (outer, inner) in splits(&member).filter(|(outer, _)| documents::is_named_as_one(outer.as_ref())) {
        if found.is_none()
            && let Some(nested) = find(outer)?
        {
            found = archives::member(Cursor::new(nested), inner).map_err(|failure| failure.to_error(outer))?;
        }
    }
    let Some(bytes) = found else {
        fail!(NotFound, "{archive} holds no file {member}. read_file of the archive lists them.")
    };
    let content = Content::new(format!("{archive}/{member}"), bytes.len() as u64);
    if documents::is_packed(&bytes, member.as_ref()) {
        return read(call, &bytes, content, request, selection);
    }
    refuse_selection(&content.path, &selection)?;
    match (image::format(&bytes).filter(|_| !bytes.is_ascii()), TextEncoding::detect(&bytes)) {
        (Some(format), _) => of_image(&bytes, format, content),
        (None, Some(encoding)) => of_text(call, &encoding.decode(&bytes), request, content),
        (None, None) => Ok(of_binary(&bytes, content)),
    }
}
