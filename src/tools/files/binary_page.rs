//! The reply for a file that has no text: an image, or any other binary.

use ::image::ImageFormat;
use base::error::{Result, fail};
use base::text::reply::size;
use store::fs::image::Image;

use super::page::{Content, Kind};
use crate::reply::Reply;

pub fn of_image(bytes: &[u8], format: ImageFormat, mut content: Content) -> Result<Reply<Content>> {
    let (path, size) = (&content.path, size(content.size));
    let image = match Image::new(bytes, format) {
        Ok(image) => image,
        Err(cause) => fail!(Unsupported, "{path} is a damaged image ({}, {size}): {cause}", format.to_mime_type()),
    };
    let mut reply = Reply::of(format!("{path}: {}, {size}", image.description));
    content.kind = Kind::Image;
    reply.images.push(image);
    Ok(reply.with(content))
}

pub fn of_binary(head: &[u8], mut content: Content) -> Reply<Content> {
    content.kind = Kind::Binary;
    Reply::of(format!("{}: binary, {}, {}", content.path, binary_type(head), size(content.size))).with(content)
}

pub fn binary_type(head: &[u8]) -> &'static str {
    infer::get(head).map_or("unknown type", |found| found.mime_type())
}
