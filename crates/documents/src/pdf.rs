//! A PDF's text, by page.

use std::panic::{AssertUnwindSafe, catch_unwind};

use base::text::reply::listed;
use pdf_extract::{Dictionary, Document, Object, decode_text_string, output_doc_page};
use unicode_normalization::UnicodeNormalization;

use super::output::{Extracted, Failure};
use super::pdf_layout::Layout;

/// A scan may have a page number or a stamp as text, and no more than this.
const MAX_STAMP_CHARACTERS: usize = 40;
const MIN_SCAN_PIXELS: i64 = 200_000;
const MAX_FIELD_DEPTH: usize = 8;

pub fn read(bytes: &[u8]) -> Result<Extracted, Failure> {
    let mut document = Document::load_mem(bytes)?;
    // One that only limits printing or copying opens with no password.
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err(Failure::Encrypted);
    }
    let (mut output, mut blank, mut pictures, mut failed) = (Extracted::default(), vec![], vec![], vec![]);
    let pages = document.get_pages();
    for (&number, &id) in &pages {
        let mut layout = Layout::default();
        // The library panics on fonts that it does not know, which should cost one page only.
        let outcome = catch_unwind(AssertUnwindSafe(|| output_doc_page(&document, &mut layout, number)));
        let notes = document.get_page_annotations(id).into_iter().flatten().filter_map(|it| annotation(&document, it));
        let lines: Vec<_> = layout.lines().chain(notes).map(|line| without_ligatures(&line)).collect();
        let has_scan = || {
            document
                .get_page_images(id)
                .into_iter()
                .flatten()
                .any(|it| it.width.saturating_mul(it.height) > MIN_SCAN_PIXELS)
        };
        match lines.iter().flat_map(|line| line.chars()).filter(|it| !it.is_whitespace()).count() {
            _ if !matches!(outcome, Ok(Ok(()))) => failed.push(number),
            0 => blank.push(number),
            ..=MAX_STAMP_CHARACTERS if has_scan() => pictures.push(number),
            _ => {}
        }
        output.section(format_args!("Page {number}"))?;
        lines.iter().try_for_each(|line| output.paragraph("", line))?;
    }
    if pages.is_empty() || failed.len() == pages.len() {
        return Err(Failure::Damaged("no page can be read, which a rare font or encoding also causes".into()));
    }
    if blank.len() == pages.len() {
        return Err(Failure::Scanned);
    }
    for (numbers, what) in [
        (blank, "has no text, and may be scanned"),
        (pictures, "is mostly a picture, and may be scanned"),
        (failed, "could not be read whole"),
    ] {
        output.remarks.extend((!numbers.is_empty()).then(|| format!("Page {} {what}.", listed(&numbers, 20))));
    }
    Ok(output)
}

/// A form's filled field, or a reader's note. Neither is in the page's own text.
fn annotation(document: &Document, own: &Dictionary) -> Option<String> {
    let lineage = std::iter::successors(Some(own), |it| it.get_deref(b"Parent", document).ok()?.as_dict().ok());
    let entry =
        |key: &[u8]| match lineage.clone().take(MAX_FIELD_DEPTH).find_map(|it| it.get_deref(key, document).ok())? {
            Object::Name(name) => Some(String::from_utf8_lossy(name).into_owned()),
            string => decode_text_string(string).ok().filter(|text| !text.trim().is_empty()),
        };
    let line = match &*entry(b"Subtype")? {
        "Widget" => format!("Field {}: {}", entry(b"T").unwrap_or_default(), entry(b"V")?),
        "Link" | "Popup" => return None,
        _ => format!("Note: {}", entry(b"Contents")?),
    };
    Some(line.replace(['\r', '\n'], " "))
}

/// So that a search for `file` finds it where the font joins `fi`.
fn without_ligatures(line: &str) -> String {
    let spelled = |it: char| if ('\u{fb00}'..='\u{fb06}').contains(&it) { it.nfkc().collect() } else { it.to_string() };
    line.chars().filter(|it| *it == '\t' || !it.is_control()).map(spelled).collect()
}
