//! A PDF's text, by page, and pictures of its pages.

mod annotations;
mod glyphs;
mod layout;
mod overprints;
mod right_to_left;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use base::text::reply::{counted, listed};
use hayro::hayro_interpret::{InterpreterCache, InterpreterSettings};
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};

use self::glyphs::{PICTURE, PageContent};
use super::output::{Extracted, Failure, Picture, Selection};

/// A scan may have a page number or a stamp as text, and no more than this.
const MAX_STAMP_CHARACTERS: usize = 40;
const MAX_DRAWN_PAGES: usize = 4;
/// Models scale a larger picture down.
const DRAWN_SIDE: f32 = 1568.0;

/// What a page's text may lack, as a remark words it.
fn shortcoming(content: &PageContent, lines: &[String]) -> Option<&'static str> {
    let characters =
        || lines.iter().filter(|line| *line != PICTURE).flat_map(|line| line.chars()).filter(|it| !it.is_whitespace());
    match characters().take(MAX_STAMP_CHARACTERS + 1).count() {
        _ if content.is_damaged => Some("could not be read whole"),
        0 => Some("has no text, and may be scanned"),
        ..=MAX_STAMP_CHARACTERS if content.has_scan => Some("is mostly a picture, and may be scanned"),
        _ if characters().any(glyphs::is_unknown) => Some("has glyphs whose characters the file does not give"),
        _ if content.has_guesses => Some("has a font that does not name its letters, so they may be wrong"),
        _ => None,
    }
}

pub fn read(bytes: &[u8], selection: &Selection) -> Result<Extracted, Failure> {
    let start = memchr::memmem::find(bytes, b"%PDF-").unwrap_or(0);
    let pdf = Pdf::new(bytes[start..].to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Failure::Encrypted,
        LoadPdfError::Invalid => Failure::Damaged("its pages cannot be found".into()),
    })?;
    let (pages, mut output) = (pdf.pages(), Extracted::default());
    if pages.is_empty() {
        return Err(Failure::Damaged("it has no pages".into()));
    }
    let mut wanted = selection.pages_among(pages.len(), "page")?;
    if selection.draws_pages && wanted.len() > MAX_DRAWN_PAGES {
        let (next, all) = (wanted.split_off(MAX_DRAWN_PAGES)[0], counted(pages.len(), "page"));
        output
            .remarks
            .push(format!("It has {all}, and {MAX_DRAWN_PAGES} are shown at a time. Go on with pages={next}-"));
    }
    let (cache, mut lacking, mut has_text) = (InterpreterCache::new(), BTreeMap::<_, Vec<_>>::new(), false);
    for &number in &wanted {
        if has_text && output.stops(selection) {
            output.remarks.push(format!("It has {}; pages picks some.", counted(pages.len(), "page")));
            break;
        }
        let page = &pages[number - 1];
        let mut content = PageContent::of(page, &cache);
        let mut lines = layout::lines(&overprints::without_overprints(std::mem::take(&mut content.glyphs)));
        lines.extend(annotations::of_page(page, &lines.concat()));
        has_text |= lines.iter().any(|line| line != PICTURE);
        if let Some(what) = shortcoming(&content, &lines) {
            lacking.entry(what).or_default().push(number);
        }
        output.section(format_args!("Page {number}"))?;
        lines.iter().try_for_each(|line| output.paragraph("", line))?;
    }
    if selection.draws_pages {
        let cache = RenderCache::new();
        for number in wanted {
            match catch_unwind(AssertUnwindSafe(|| draw(&pages[number - 1], &cache))) {
                Ok(picture) => output.pictures.push(picture),
                Err(_) => lacking.entry("could not be drawn").or_default().push(number),
            }
        }
    } else if !has_text {
        let is_damaged = lacking.len() == 1 && lacking.contains_key("could not be read whole");
        return Err(if is_damaged { Failure::Damaged("no page can be read".into()) } else { Failure::Scanned });
    }
    let advice = if selection.draws_pages { "" } else { " read_file with images and pages shows it." };
    output
        .remarks
        .extend(lacking.iter().map(|(what, numbers)| format!("Page {} {what}.{advice}", listed(numbers, 20))));
    output.remarks.extend(annotations::unread_parts(&pdf));
    output.is_wrapped = true;
    Ok(output)
}

fn draw<'a>(page: &'a Page<'a>, cache: &RenderCache<'a>) -> Picture {
    let (width, height) = page.render_dimensions();
    let scale = |side: f32| (DRAWN_SIDE / width.max(height)).max(1.5 / side);
    let size = PixmapSettings { x_scale: scale(width), y_scale: scale(height), bg_color: WHITE };
    let pixmap = hayro::render(page, cache, &InterpreterSettings::default(), &RenderSettings::default(), &size);
    let rgb = pixmap.data().iter().flat_map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    Picture { width: pixmap.width().into(), height: pixmap.height().into(), rgb }
}
