//! The user's desktop: its apps, keyboard, pointer and screen, through each system's own programs.

pub mod action;
pub mod apps;
pub mod backend;
#[cfg(target_os = "linux")]
mod entries;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

pub use backend::Desktop;
use base::error::Result;

#[cfg(target_os = "linux")]
pub fn current() -> Result<&'static dyn Desktop> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    // Under Wayland, DISPLAY reaches only the apps that run in XWayland.
    match (is_set("WAYLAND_DISPLAY"), is_set("DISPLAY")) {
        (true, _) => Ok(&wayland::Wayland),
        (_, true) => Ok(&x11::X11),
        _ => base::error::fail!(
            Unavailable,
            "There is no display: neither WAYLAND_DISPLAY nor DISPLAY is set. Many clients pass on few variables, so \
            add it to this server's env in the client's config, with XDG_RUNTIME_DIR or XAUTHORITY."
        ),
    }
}

#[cfg(target_os = "macos")]
pub fn current() -> Result<&'static dyn Desktop> {
    Ok(&macos::MacOs)
}

#[cfg(windows)]
pub fn current() -> Result<&'static dyn Desktop> {
    Ok(&windows::Windows)
}
