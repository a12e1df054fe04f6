//! What a tool answers. Tools fill in its parts, and `render` alone turns those into text.

mod parts;
mod render;

pub use parts::{Reply, marked};
pub use render::render;
