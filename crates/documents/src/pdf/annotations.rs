//! What a PDF holds beside its pages' own text: filled fields, notes, links and attached files.

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::{Array, Dict, Object};
use hayro::hayro_syntax::page::Page;

use crate::output::mark;

const MAX_FIELD_DEPTH: usize = 8;
/// PDFDocEncoding from 0x80 to 0xA0. The rest is Latin-1.
const DOC_ENCODING: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

/// A PDF's text string.
pub fn decode(bytes: &[u8]) -> String {
    let character =
        |byte: &u8| byte.checked_sub(0x80).and_then(|at| DOC_ENCODING.chars().nth(at.into())).unwrap_or((*byte).into());
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => bytes.iter().map(character).collect(),
    }
}

fn text_of(object: Object) -> Option<String> {
    let text = match object {
        Object::Name(name) => String::from_utf8_lossy(&name).into_owned(),
        Object::String(string) => decode(string.as_bytes()),
        Object::Number(number) => number.as_f64().to_string(),
        Object::Stream(stream) => decode(&stream.decoded_data().ok()?),
        // The choices of a list.
        Object::Array(items) => {
            let plain = items.filter_iter().filter(|item| !matches!(item, Object::Array(_)));
            plain.filter_map(text_of).collect::<Vec<_>>().join(", ")
        }
        _ => return None,
    };
    Some(text.replace(char::is_control, " ")).filter(|text| !text.trim().is_empty())
}

fn line(own: &Dict, page_text: &str) -> Option<String> {
    let lineage = || std::iter::successors(Some(own.clone()), |it| it.get::<Dict>(b"Parent")).take(MAX_FIELD_DEPTH);
    let entry = |key: &[u8]| text_of(lineage().find_map(|it| it.get(key))?);
    Some(match &*entry(b"Subtype")? {
        "Widget" => {
            let unticked = || (entry(b"FT")? == "Btn" && own.contains_key(b"AS")).then(|| entry(b"AS")).flatten();
            format!("Field {}: {}", entry(b"T").unwrap_or_default(), entry(b"V").or_else(unticked)?)
        }
        "Link" => {
            let address = text_of(own.get::<Dict>(b"A")?.get(b"URI")?)?;
            let is_written = page_text.contains(address.trim_start_matches("mailto:").trim_end_matches('/'));
            (!is_written).then(|| mark("link", Some(&address)))?
        }
        "FileAttachment" => {
            let name = own.get::<Dict>(b"FS").and_then(|file| text_of(file.get(b"UF").or_else(|| file.get(b"F"))?));
            mark("attached file", name.as_deref())
        }
        "Popup" => return None,
        "StrikeOut" => mark("some text here is struck out", entry(b"Contents").as_deref()),
        "Stamp" => mark("stamp", entry(b"Contents").or_else(|| entry(b"Name")).as_deref()),
        _ => format!("Note: {}", entry(b"Contents")?),
    })
}

pub fn of_page(page: &Page, page_text: &str) -> Vec<String> {
    let annotations = page.raw().get::<Array>(b"Annots");
    let mut lines: Vec<_> =
        annotations.iter().flat_map(Array::filter_iter).filter_map(|it| line(&it, page_text)).collect();
    // Each button of a group, and each line of a link, is an annotation.
    lines.dedup();
    lines
}

pub fn unread_parts(pdf: &Pdf) -> Vec<String> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let parts = [
        ("Names", "EmbeddedFiles", "It has attached files, which are not read."),
        ("AcroForm", "XFA", "It has an XFA form, whose own text and values are not read."),
    ];
    let is_there = |(outer, key, _): &(&str, &str, &str)| {
        catalog.get::<Dict>(outer).and_then(|outer| outer.get::<Object>(key)).is_some_and(|part| match part {
            Object::Dict(tree) => {
                tree.contains_key(b"Kids")
                    || tree.get::<Array>(b"Names").is_some_and(|it| it.raw_iter().next().is_some())
            }
            _ => true,
        })
    };
    parts.into_iter().filter(is_there).map(|(.., remark)| remark.to_owned()).collect()
}
