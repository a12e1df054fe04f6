//! X11: xdotool for input, and the protocol itself for the screen.

use std::error::Error;
use std::io::Cursor;
use std::process::Command;

use base::deadline::Deadline;
use base::error::{Result, fail};
use image::{ImageFormat, Rgb, RgbImage};
use x11rb::connection::Connection;
use x11rb::image::{Image, PixelLayout};

use super::action::Action;
use super::backend::Desktop;
use crate::helper;

pub struct X11;

impl Desktop for X11 {
    fn perform(&self, action: &Action, deadline: &Deadline) -> Result<()> {
        let xdotool = |arguments: &[&str], input| {
            // It reads text in the locale's encoding.
            helper::run(Command::new("xdotool").env("LC_ALL", "C.UTF-8").args(arguments), input, deadline)
        };
        let click = |button: u8, count: u64| {
            xdotool(&["click", "--delay", "20", "--repeat", &count.to_string(), &button.to_string()], "")
        };
        match action {
            // Apps take its newline for the Linefeed key, which few know.
            Action::Type { text } => xdotool(&["type", "--file", "-"], &text.replace('\n', "\r")),
            Action::Key(chord) => xdotool(&["key", &[&chord.modifiers[..], &[&chord.key]].concat().join("+")], ""),
            Action::Move { x, y } => xdotool(&["mousemove", "--", &x.to_string(), &y.to_string()], ""),
            Action::Click { button, count } => click(*button as u8, *count as u64),
            Action::Scroll { steps } => click(if *steps < 0 { 4 } else { 5 }, steps.unsigned_abs()),
            Action::Focus { window } => {
                xdotool(&["getdisplaygeometry"], "")?;
                let literal = |character| match character {
                    '\\' | '^' => format!("\\{character}"),
                    '.' | '[' | '$' | '(' | ')' | '|' | '*' | '+' | '?' | '{' | '-' => format!("[{character}]"),
                    _ => character.to_string(),
                };
                let pattern: String = window.chars().map(literal).collect();
                let search = |by| xdotool(&["search", "--onlyvisible", "--limit", "1", by, &pattern], "");
                let Ok(id) = search("--name").or_else(|_| search("--class")) else {
                    fail!(NotFound, "No window's title or class holds '{window}'.")
                };
                let id = String::from_utf8_lossy(&id);
                // The first needs a window manager.
                xdotool(&["windowactivate", "--sync", id.trim()], "")
                    .or_else(|_| xdotool(&["windowraise", id.trim(), "windowfocus", "--sync", id.trim()], ""))
            }
        }
        .map(drop)
    }

    fn screenshot(&self, _: &Deadline) -> Result<Vec<u8>> {
        capture().or_else(|error| {
            let display = std::env::var("DISPLAY").unwrap_or_default();
            fail!(Unavailable, "Cannot read the screen of DISPLAY={display}: {error}")
        })
    }
}

fn capture() -> Result<Vec<u8>, Box<dyn Error>> {
    let (connection, number) = x11rb::connect(None)?;
    let screen = &connection.setup().roots[number];
    let (pixels, visual) = Image::get(&connection, screen.root, 0, 0, screen.width_in_pixels, screen.height_in_pixels)?;
    let mut visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
    let layout =
        PixelLayout::from_visual_type(*visuals.find(|known| known.visual_id == visual).ok_or("unknown colours")?)?;
    let picture = RgbImage::from_fn(pixels.width().into(), pixels.height().into(), |x, y| {
        let (red, green, blue) = layout.decode(pixels.get_pixel(x as u16, y as u16));
        Rgb([red, green, blue].map(|intensity| (intensity >> 8) as u8))
    });
    let mut png = Cursor::new(vec![]);
    picture.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}
