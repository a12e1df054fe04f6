//! The edit engine. Pure: a document and a request in, the splices that carry it out or a refusal out.

pub mod blocks;
mod code_layout;
pub mod code_template;
pub mod diff;
pub mod document;
mod fold;
mod indent;
pub mod lines;
pub mod matching;
mod nearest;
pub mod notebook;
pub mod patch;
pub mod replace;
pub mod rewrite;
pub mod settings;
pub mod slips;
pub mod strings;
pub mod symbol;
pub mod template;

use base::text::Span;

pub const MAX_EDITED_BYTES: u64 = 64 << 20;

/// Replaces a span of decoded text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

/// A planned edit of one document.
#[derive(Debug, Default)]
pub struct Edit {
    pub splices: Vec<Splice>,
    /// What the caller should know of how the request was read.
    pub remarks: Vec<String>,
}

impl From<Vec<Splice>> for Edit {
    fn from(splices: Vec<Splice>) -> Self {
        Self { splices, remarks: vec![] }
    }
}
