use base::error::Result;
use documents::output::Selection;
use schemars::JsonSchema;
use serde::Deserialize;

use super::document_page::parse_pages;
use super::page::{Content, PageRequest};
use super::reading;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::tools::arguments::at_least;
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{Converted, OnlyAs, Same};
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::place::with_line_range;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Content> = ToolDefinition {
    about: About {
        is_lean: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("read_file", Effect::Read, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Read a text file of any size or a range of its lines, an image, notebook, PDF, Office file, archive or a.zip/member. \
        For one definition, read_symbol is cheaper.";

const ALIASES: &[Alias] = &[
    alias("read"),
    alias("view"),
    alias("read_text_file"),
    alias("read_media_file"),
    alias("read_lines"),
    alias("view_image"),
];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["start_line", "from_line", "line_start", "start_line_one_indexed"], Same(&["offset"])),
    habit(&["limit", "head", "max_lines", "num_lines", "line_count"], Same(&["length"])),
    habit(&["end_line", "to_line", "line_end", "end_line_one_indexed_inclusive"], Converted(convert::last_line)),
    habit(&["view_range", "line_range"], Converted(convert::line_range)),
    habit(&["tail"], Converted(convert::tail)),
    habit(&["should_read_entire_file"], Converted(convert::entire_file)),
    habit(&["is_url"], OnlyAs("false", "It reads files only.")),
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    /// First line, from 1; negative counts from the end
    offset: Option<i64>,
    /// How many lines
    length: Option<i64>,
    line_numbers: Option<bool>,
    /// First character, to read on in a cut line
    column: Option<i64>,
    /// Show plots, or a PDF's pages
    images: Option<bool>,
    /// A notebook's JSON
    raw: Option<bool>,
    /// Such as 2-5
    pages: Option<String>,
    /// Sheet!A1:D20
    range: Option<String>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Content>> {
    let (path, first, count) = with_line_range(call, &input.path).unwrap_or((&input.path, 1, None));
    // After a cut the same path comes again with an offset, and the range's end still holds.
    let offset = input.offset.unwrap_or(first);
    let rest = count.map_or(usize::MAX, |count| (count as i64 + first).saturating_sub(offset).max(1) as usize);
    let request = PageRequest {
        offset,
        lines: Some(at_least("length", input.length, 1, rest)?),
        skipped: at_least("column", input.column, 1, 1)? - 1,
        line_numbers: input.line_numbers.unwrap_or(false),
        room: call.workspace().reply_limit(),
        shows_images: input.images == Some(true),
        is_raw: input.raw == Some(true),
    };
    let (pages, range) =
        (parse_pages(input.pages.as_deref().unwrap_or(""))?, input.range.filter(|range| !range.is_empty()));
    reading::read(call, path, request, Selection { pages, range, ..Selection::default() })
}
