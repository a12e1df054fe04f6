//! Collects the glyphs that a page draws, each with its characters and its place.

use std::char::REPLACEMENT_CHARACTER;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::hayro_interpret::font::{self, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, RenderContent, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::{self, Dict};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use unicode_normalization::UnicodeNormalization;

use super::annotations::decode;
use crate::symbol_fonts::{SymbolFont, is_private_code};

pub const PICTURE: &str = "[picture]";
/// A glyph's own space has this many units to the em.
const UNITS: f64 = 1000.0;
/// In points. A smaller picture is a bullet or a rule.
const MIN_PICTURE_SIDE: f64 = 24.0;
const MIN_SCAN_PIXELS: u64 = 200_000;

#[derive(Clone)]
pub struct Glyph {
    pub text: String,
    pub origin: Point,
    /// The way in which its line runs, of length 1.
    pub direction: Vec2,
    pub advance: f64,
    /// The em, in points.
    pub size: f64,
    /// Which of the page's strings drew it.
    pub string: usize,
}

#[derive(Default)]
pub struct PageContent {
    pub glyphs: Vec<Glyph>,
    pub has_scan: bool,
    pub is_damaged: bool,
    /// Some letters were taken from their codes alone.
    pub has_guesses: bool,
}

/// A stretch of content for which the file gives the text itself.
struct ActualText {
    text: String,
    /// How many marked stretches are open around it.
    depth: usize,
    first_glyph: usize,
    /// What it draws, if that is no glyph.
    drawing: Option<Rect>,
}

#[derive(Default)]
struct Collector {
    content: PageContent,
    strings: usize,
    depth: usize,
    actual: Option<ActualText>,
}

pub fn is_unknown(character: char) -> bool {
    matches!(character, REPLACEMENT_CHARACTER | '\u{e000}'..='\u{f8ff}')
}

/// As it would be typed, so that a search for `file` finds it where the font joins `fi`.
fn as_typed(text: &str) -> String {
    let mut typed = String::new();
    for character in text.chars() {
        match character {
            // Radicals that stand in for ideographs, ligatures, and the joined forms of Arabic.
            '\u{2f00}'..='\u{2fdf}' | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => {
                typed.extend(character.nfkc())
            }
            // One that is drawn is seen.
            '\u{ad}' => typed.push('-'),
            '\u{200b}' | '\u{feff}' => {}
            _ if character.is_whitespace() => typed.push(' '),
            '\u{fffe}' | '\u{ffff}' => typed.push(REPLACEMENT_CHARACTER),
            _ if character.is_control() => typed.push(REPLACEMENT_CHARACTER),
            _ => typed.push(character),
        }
    }
    typed
}

impl PageContent {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let lacks_font = Arc::new(AtomicBool::new(false));
        let flag = lacks_font.clone();
        let settings = InterpreterSettings {
            render_content: RenderContent::PAGE,
            warning_sink: Arc::new(move |warning| {
                flag.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
            }),
            ..InterpreterSettings::default()
        };
        let (width, height) = page.render_dimensions();
        let (transform, area) =
            (page.initial_transform(false).to_kurbo(), Rect::new(0.0, 0.0, width.into(), height.into()));
        let mut collector = Collector::default();
        // A panic of the library should cost one page only.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            interpret_page(page, &mut Context::new(transform, area, cache, page.xref(), settings), &mut collector)
        }));
        let is_unreadable = page.raw().contains_key(b"Contents") && page.page_stream().is_none();
        let is_damaged = outcome.is_err() || is_unreadable || lacks_font.load(Ordering::Relaxed);
        Self { is_damaged, ..collector.content }
    }
}

impl Collector {
    fn text_of(&mut self, glyph: &font::Glyph, symbols: Option<SymbolFont>) -> String {
        let text = match glyph.as_unicode() {
            Some(BfString::Char(character)) => character.to_string(),
            Some(BfString::String(text)) => text,
            None => REPLACEMENT_CHARACTER.to_string(),
        };
        let text = match symbols {
            // Symbol has no Latin letters, so the file has only repeated the codes.
            Some(font) if text.chars().all(|it| is_private_code(it) || it.is_ascii_alphabetic()) => font.read(&text),
            _ => as_typed(&text),
        };
        let code = u8::try_from(glyph.char_code()).ok().filter(u8::is_ascii_graphic);
        match (glyph, code) {
            _ if !text.starts_with(REPLACEMENT_CHARACTER) => text,
            (font::Glyph::Outline(drawn), _) if drawn.glyph_id().to_u32() != 0 && drawn.outline().is_empty() => {
                " ".to_owned()
            }
            // TeX's bitmap fonts name no letters, and keep them at their usual codes.
            (font::Glyph::Type3(_), Some(code)) => {
                self.content.has_guesses |= self.actual.is_none();
                char::from(code).to_string()
            }
            _ => text,
        }
    }

    fn note_drawing(&mut self, area: impl FnOnce() -> Rect) {
        if let Some(actual) = &mut self.actual {
            actual.drawing.get_or_insert_with(area);
        }
    }

    /// Puts one glyph with the given text in the place of all that the stretch has drawn.
    fn replace_with(&mut self, ActualText { text, first_glyph, drawing, .. }: ActualText) {
        let (glyphs, text) = (&mut self.content.glyphs, as_typed(&text));
        let drawn = glyphs.split_off(first_glyph);
        let letters = |text: &str| text.chars().filter(|it| !it.is_whitespace()).collect::<String>();
        // The glyphs keep their lines if they say the same, and where the text is empty they are still seen.
        if text.is_empty()
            || !drawn.is_empty() && letters(&drawn.iter().map(|it| &*it.text).collect::<String>()) == letters(&text)
        {
            return glyphs.extend(drawn);
        }
        if let Some(first) = drawn.first() {
            let along = |glyph: &Glyph| (glyph.origin - first.origin).dot(first.direction);
            let start = drawn.iter().map(along).fold(0.0, f64::min);
            let end = drawn.iter().map(|glyph| along(glyph) + glyph.advance).fold(start, f64::max);
            glyphs.push(Glyph {
                text,
                origin: first.origin + first.direction * start,
                advance: end - start,
                ..first.clone()
            });
        } else if let Some(area) = drawing {
            let size = glyphs.last().map_or(area.height(), |last| last.size);
            let baseline = glyphs.last().map(|last| last.origin.y).filter(|y| (area.y0 - y).abs() < size);
            let origin = Point::new(area.x0, baseline.unwrap_or(area.y0));
            glyphs.push(Glyph {
                text,
                origin,
                direction: Vec2::new(1.0, 0.0),
                advance: area.width(),
                size,
                string: self.strings,
            });
        }
    }
}

impl<'a> Device<'a> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        self.strings += 1;
        let symbols = match run.glyphs().first().map(|first| &**first) {
            Some(font::Glyph::Outline(first)) => {
                first.font_data().and_then(|it| SymbolFont::named(&it.postscript_name?))
            }
            _ => None,
        };
        for glyph in run.glyphs() {
            let [a, b, c, d, x, y] = (props.transform * glyph.transform()).as_coeffs();
            let (right, up) = (Vec2::new(a, b), Vec2::new(c, d));
            let width = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let size = up.hypot() * UNITS;
            let (direction, advance) = match run.writing_mode() {
                WritingMode::Horizontal => (right.normalize(), right.hypot() * f64::from(width.unwrap_or(0.0))),
                WritingMode::Vertical => (-up.normalize(), size),
            };
            // A Type 3 font's own scale may be anything.
            let size = if matches!(&**glyph, font::Glyph::Type3(_))
                && !(size / 8.0..size * 3.0).contains(&advance)
                && advance > 0.0
            {
                advance * 2.0
            } else {
                size
            };
            if direction.is_finite() && size > 0.0 && (size + x + y + advance).is_finite() {
                let text = self.text_of(glyph, symbols);
                self.content.glyphs.push(Glyph {
                    text,
                    origin: Point::new(x, y),
                    direction,
                    advance,
                    size,
                    string: self.strings,
                });
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = Affine::transform_rect_bbox(props.transform, pixels);
        self.content.has_scan |= u64::from(image.width()) * u64::from(image.height()) > MIN_SCAN_PIXELS;
        self.note_drawing(|| area);
        if self.actual.is_none() && area.width().min(area.height()) >= MIN_PICTURE_SIDE {
            // With no direction, it joins no line.
            let (text, origin, string) = (PICTURE.to_owned(), area.origin(), self.strings);
            self.content.glyphs.push(Glyph { text, origin, direction: Vec2::ZERO, advance: 0.0, size: 1.0, string });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, _: &DrawMode) {
        self.note_drawing(|| props.transform.transform_rect_bbox(path.bounding_box()));
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        if let (None, Some(text)) = (&self.actual, properties.and_then(|it| it.get::<object::String>(b"ActualText"))) {
            let (text, first_glyph) = (decode(text.as_bytes()), self.content.glyphs.len());
            self.actual = Some(ActualText { text, depth: self.depth, first_glyph, drawing: None });
        }
        self.depth += 1;
    }

    fn end_marked_content(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if let Some(actual) = self.actual.take_if(|actual| actual.depth == self.depth) {
            self.replace_with(actual);
        }
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_clip(&mut self) {}
    fn pop_transparency_group(&mut self) {}
}
