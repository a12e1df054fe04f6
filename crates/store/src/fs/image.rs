//! Images for a model. One that a client's API rejects ruins the whole conversation, so each is decoded first.

use std::io::{BufReader, Cursor};
use std::path::Path;

use base64::Engine;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use memchr::memmem::rfind;
use serde::Serialize;

use super::read::open_now;

pub const MAX_IMAGE_FILE_BYTES: u64 = 64 << 20;
/// Model APIs take 5 MB of base64, and this many pixels a side once a conversation has many images.
const MAX_SENT_BYTES: usize = 3_700_000;
const MAX_SIDE: u32 = 2000;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub mime_type: &'static str,
    base64: String,
    #[serde(skip)]
    pub description: String,
}

/// By content alone, among the formats that models accept.
pub fn format(head: &[u8]) -> Option<ImageFormat> {
    image::guess_format(head).ok().filter(ImageFormat::reading_enabled)
}

/// Also whether it had to be turned. A camera stores what its sensor saw, with a tag that models do not heed.
fn decode_upright(bytes: &[u8], format: ImageFormat) -> ImageResult<(DynamicImage, bool)> {
    let reader = || ImageReader::with_format(Cursor::new(bytes), format);
    let (orientation, mut decoded) =
        (reader().into_decoder()?.orientation().unwrap_or(Orientation::NoTransforms), reader().decode()?);
    decoded.apply_orientation(orientation);
    Ok((decoded, orientation != Orientation::NoTransforms))
}

impl Image {
    /// The error says why it cannot be shown.
    pub fn new(bytes: &[u8], format: ImageFormat) -> Result<Self, String> {
        // The JPEG decoder paints what is missing grey.
        let is_cut = match format {
            ImageFormat::Jpeg => rfind(bytes, b"\xff\xd9") < rfind(bytes, b"\xff\xda"),
            ImageFormat::Png => rfind(bytes, b"IEND").is_none(),
            _ => false,
        };
        if is_cut {
            return Err("it ends early".into());
        }
        let (decoded, is_turned) = decode_upright(bytes, format).map_err(|error| error.to_string())?;
        let (width, height) = (decoded.width(), decoded.height());
        let description = format!("{}, {width}x{height}", format.to_mime_type());
        if bytes.len() <= MAX_SENT_BYTES && width.max(height) <= MAX_SIDE && !is_turned {
            return Ok(Self::encoded(bytes, format, description));
        }
        let smaller = decoded.thumbnail(width.min(MAX_SIDE), height.min(MAX_SIDE));
        let scale = if smaller.width() == width {
            String::new()
        } else {
            format!(", shown at {}x{}", smaller.width(), smaller.height())
        };
        Self::of_pixels(&smaller, description + &scale)
    }

    pub fn of_pixels(pixels: &DynamicImage, description: String) -> Result<Self, String> {
        let (opaque, as_is) = (DynamicImage::from(pixels.to_rgb8()), DynamicImage::from(pixels.to_rgba8()));
        for (format, pixels) in [(ImageFormat::Png, &as_is), (ImageFormat::Jpeg, &opaque)] {
            let mut output = Cursor::new(vec![]);
            if pixels.write_to(&mut output, format).is_ok() && output.get_ref().len() <= MAX_SENT_BYTES {
                return Ok(Self::encoded(output.get_ref(), format, description));
            }
        }
        Err("it cannot be made small enough".into())
    }

    fn encoded(bytes: &[u8], format: ImageFormat, description: String) -> Self {
        Self {
            mime_type: format.to_mime_type(),
            base64: base64::engine::general_purpose::STANDARD.encode(bytes),
            description,
        }
    }
}

/// The year, month and day on which a photo was taken, by its camera's clock.
pub fn date_taken(path: &Path) -> Option<jiff::civil::Date> {
    let (file, metadata) = open_now(path).ok()?;
    let mut input = BufReader::new(file);
    // The library reads a TIFF, which most raw formats are, whole.
    let tags = exif::Reader::new()
        .read_from_container(
            metadata.is_file().then_some(&mut input).filter(|_| metadata.len() <= 4 * MAX_IMAGE_FILE_BYTES)?,
        )
        .ok()?;
    [exif::Tag::DateTimeOriginal, exif::Tag::DateTimeDigitized].into_iter().find_map(|tag| {
        let exif::Value::Ascii(texts) = &tags.get_field(tag, exif::In::PRIMARY)?.value else { return None };
        let taken = exif::DateTime::from_ascii(texts.first()?).ok()?;
        jiff::civil::Date::new(taken.year.cast_signed(), taken.month.cast_signed(), taken.day.cast_signed()).ok()
    })
}
