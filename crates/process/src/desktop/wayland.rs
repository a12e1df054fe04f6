//! Wayland: wtype for keys, grim for the screen, and swaymsg or wlrctl for the pointer and windows.

use std::process::Command;

use base::deadline::Deadline;
use base::error::{Result, fail};
use serde_json::Value;

use super::action::Action;
use super::backend::Desktop;
use crate::helper;

/// Each run of wtype plugs in a new keyboard, and apps miss what it types before they have noticed.
const SETTLING_MS: &str = "100";

pub struct Wayland;

fn run(program: &str, arguments: &[&str], input: &str, deadline: &Deadline) -> Result<Vec<u8>> {
    helper::run(Command::new(program).env("LC_ALL", "C.UTF-8").args(arguments), input, deadline).map_err(|error| {
        error.remark(
            "On Wayland this needs WAYLAND_DISPLAY and XDG_RUNTIME_DIR, SWAYSOCK under sway, and a compositor that \
            allows it. sway and Hyprland do; GNOME and KDE do not, so use their X11 session.",
        )
    })
}

impl Desktop for Wayland {
    fn perform(&self, action: &Action, deadline: &Deadline) -> Result<()> {
        let has_sway = std::env::var_os("SWAYSOCK").is_some();
        let sway = |command: &str| run("swaymsg", &["--", command], "", deadline).map(drop);
        let cursor = |verb: &str, button: u8| format!("seat - cursor {verb} button{button};");
        let wlrctl = |arguments: &[&str]| run("wlrctl", arguments, "", deadline).map(drop);
        match action {
            Action::Type { text } => run("wtype", &["-s", SETTLING_MS, "-"], text, deadline).map(drop),
            Action::Key(chord) => {
                let held = chord.modifiers.iter().flat_map(|&name| ["-M", if name == "super" { "logo" } else { name }]);
                let arguments: Vec<_> = ["-s", SETTLING_MS].into_iter().chain(held).chain(["-k", &chord.key]).collect();
                run("wtype", &arguments, "", deadline).map(drop)
            }
            Action::Move { x, y } if has_sway => sway(&format!("seat - cursor set {x} {y}")),
            Action::Click { button, count } if has_sway => {
                sway(&(cursor("press", *button as u8) + &cursor("release", *button as u8)).repeat(*count))
            }
            // A release would scroll as well.
            Action::Scroll { steps } if has_sway => {
                sway(&cursor("press", if *steps < 0 { 4 } else { 5 }).repeat(steps.unsigned_abs() as usize))
            }
            Action::Focus { window } if has_sway => {
                let tree = serde_json::from_slice(&run("swaymsg", &["-r", "-t", "get_tree"], "", deadline)?);
                let Some(id) = find_window(&tree.unwrap_or_default(), &window.to_lowercase()) else {
                    fail!(NotFound, "No window's title or app id holds '{window}'.")
                };
                sway(&format!("[con_id={id}] focus"))
            }
            // Its moves are relative, so it starts from the corner.
            Action::Move { x, y } => wlrctl(&["pointer", "move", "-100000", "-100000"])
                .and_then(|()| wlrctl(&["pointer", "move", &x.to_string(), &y.to_string()])),
            Action::Click { button, count } => {
                (0..*count).try_for_each(|_| wlrctl(&["pointer", "click", &format!("{button:?}").to_lowercase()]))
            }
            Action::Scroll { steps } => wlrctl(&["pointer", "scroll", &(steps * 15).to_string(), "0"]),
            Action::Focus { window } => wlrctl(&["toplevel", "focus", &format!("title:{window}")])
                .or_else(|_| wlrctl(&["toplevel", "focus", &format!("app_id:{window}")])),
        }
    }

    fn screenshot(&self, deadline: &Deadline) -> Result<Vec<u8>> {
        // At scale 1, its pixels are the pointer's coordinates.
        run("grim", &["-s", "1", "-"], "", deadline)
    }
}

fn find_window(node: &Value, wanted: &str) -> Option<u64> {
    let names = [&node["name"], &node["app_id"], &node["window_properties"]["class"]];
    if node["pid"].is_number()
        && names.iter().filter_map(|name| name.as_str()).any(|name| name.to_lowercase().contains(wanted))
    {
        return node["id"].as_u64();
    }
    let mut children = ["nodes", "floating_nodes"].into_iter().filter_map(|key| node[key].as_array()).flatten();
    children.find_map(|child| find_window(child, wanted))
}
