//! Sets the characters of a PDF's page in lines. A table's cells keep their places, so an empty one shows as a gap.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

/// The width of a column of the text, in points.
const COLUMN_WIDTH: f64 = 5.0;
const MAX_COLUMN: usize = 300;

/// Text with no wide gap in it, and where it starts.
type Cell = (f64, String);

#[derive(Default)]
pub struct Layout {
    lines: Vec<Vec<Cell>>,
    /// Of the last character, along its line and across it.
    end: f64,
    height: f64,
    size: f64,
    /// Only between the strings that a page draws does a gap tell anything.
    starts_string: bool,
}

impl Layout {
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let rows = self.lines.iter().filter(|cells| cells.len() > 1);
        let margin = rows.map(|cells| cells[0].0).fold(f64::INFINITY, f64::min);
        self.lines.iter().map(move |cells| match &cells[..] {
            [(_, only)] => only.trim().to_owned(),
            _ => cells.iter().fold(String::new(), |line, (start, text)| {
                let column = (((start - margin) / COLUMN_WIDTH).round() as usize).min(MAX_COLUMN);
                let line = if line.is_empty() { line } else { line + "  " };
                format!("{line:column$}{}", text.trim())
            }),
        })
    }
}

impl OutputDev for Layout {
    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _: f64,
        font_size: f64,
        character: &str,
    ) -> Result<(), OutputError> {
        // Measured in the text's own directions, since a page or a heading may be turned.
        let (stretch, scale) = (place.m11.hypot(place.m12), place.m21.hypot(place.m22));
        let (sine, cosine) = (place.m12 / stretch, place.m11 / stretch);
        let (start, height) = (place.m31 * cosine + place.m32 * sine, place.m32 * cosine - place.m31 * sine);
        let (size, gap, rise) = ((font_size * scale).abs(), start - self.end, height - self.height);
        let (em, starts_string) = (size.max(self.size), std::mem::take(&mut self.starts_string));
        let starts_line = starts_string && rise.abs() > em * if gap < 0.0 { 0.5 } else { 1.5 };
        let line = match self.lines.last_mut() {
            Some(line) if !starts_line => line,
            _ => self.lines.push_mut(vec![]),
        };
        match line.last_mut() {
            Some((_, text)) if !starts_string => text.push_str(character),
            Some((_, text)) if gap <= em * 1.2 => {
                let is_raised = size < self.size * 0.85 && rise > self.size * 0.2;
                let joint = if gap > size * 0.1 && !text.ends_with(' ') { " " } else { "" };
                text.extend([if is_raised && gap < size * 0.3 { "^" } else { joint }, character]);
            }
            _ => line.push((start, character.to_owned())),
        }
        (self.end, self.height, self.size) = (start + width * font_size * stretch, height, size);
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        self.starts_string = true;
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
