//! Images for a model. One that a client's API rejects ruins the whole conversation, so each is decoded first.

use std::io::Cursor;

use base64::Engine;
use image::{DynamicImage, ImageFormat, ImageReader};
use memchr::memmem::rfind;
use serde::Serialize;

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
        let decoded =
            ImageReader::with_format(Cursor::new(bytes), format).decode().map_err(|error| error.to_string())?;
        let (width, height) = (decoded.width(), decoded.height());
        let description = format!("{}, {width}x{height}", format.to_mime_type());
        let encode = |bytes: &[u8]| base64::engine::general_purpose::STANDARD.encode(bytes);
        if bytes.len() <= MAX_SENT_BYTES && width.max(height) <= MAX_SIDE {
            return Ok(Self { mime_type: format.to_mime_type(), base64: encode(bytes), description });
        }
        let smaller = decoded.thumbnail(width.min(MAX_SIDE), height.min(MAX_SIDE));
        let description = format!("{description}, shown at {}x{}", smaller.width(), smaller.height());
        for (format, pixels) in
            [(ImageFormat::Png, DynamicImage::from(smaller.to_rgba8())), (ImageFormat::Jpeg, smaller.to_rgb8().into())]
        {
            let mut output = Cursor::new(vec![]);
            if pixels.write_to(&mut output, format).is_ok() && output.get_ref().len() <= MAX_SENT_BYTES {
                return Ok(Self { mime_type: format.to_mime_type(), base64: encode(output.get_ref()), description });
            }
        }
        Err("it cannot be made small enough".into())
    }
}
