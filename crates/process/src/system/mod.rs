//! What differs between systems: starting a shell, owning its descendants, and ending them.

mod exit;
#[cfg(unix)]
mod line_buffer;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use exit::Exit;
#[cfg(unix)]
pub use line_buffer::LineBuffer;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
