//! Word and PowerPoint files, which share their paragraphs, runs, tables and drawings.

pub mod drawings;
pub mod markdown;
pub mod marks;
pub mod numbering;
mod paragraphs;
mod reading_order;
pub mod replace;
mod replacement_plan;
pub mod runs;
pub mod slides;
mod styles;
pub mod word;
