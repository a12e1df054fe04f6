use base::error::{Code, Error, Result, fail};
use base::text::Span;
use base::text::encoding::TextEncoding;
use base::text::lines::Lines;
use base::text::reply::counted;
use edit::Splice;
use edit::diff::Diff;
use edit::document::Document;
use edit::rewrite::{rewrite, split_sent};
use schemars::JsonSchema;
use serde::Deserialize;
use store::commit::content::digest;
use store::commit::plan::check_writable;
use store::commit::workspace_edit::{Rewrite, read_for_edit};
use store::fs::paths::Resolved;
use syntax::notebook::{is_cells, is_notebook};

use super::write_document::DocumentWrite;
use crate::reply::Reply;
use crate::session::call::Call;
use crate::session::shown::Shown;
use crate::tools::change::{Action, Change, Changed, Replaced};
use crate::tools::definition::{Alias, alias};
use crate::tools::habits::Meaning::{Converted, Same};
use crate::tools::habits::{Habit, convert, habit};
use crate::tools::place::with_line_range;
use crate::tools::{About, Effect, ToolDefinition};

pub static TOOL: ToolDefinition<Input, Changed> = ToolDefinition {
    about: About {
        is_lean: true,
        aliases: ALIASES,
        habits: &[HABITS],
        ..About::new("write_file", Effect::Change, DESCRIPTION)
    },

    run,
};

const DESCRIPTION: &str = "Create, overwrite or append to a file, making its folders. It keeps its encoding and line endings. \
    A new .docx takes Markdown, an .xlsx CSV. To change part of a file, use search_replace.";

const ALIASES: &[Alias] = &[
    alias("write"),
    alias("create_file"),
    alias("create_text_file"),
    alias("write_to_file"),
    alias("append_file").implying("mode", "append"),
];

#[rustfmt::skip]
const HABITS: &[Habit] = &[
    habit(&["contents", "text", "file_text"], Same(&["content"])),
    habit(&["mode"], Converted(convert::write_mode)),
    habit(&["append"], Converted(convert::append)),
];

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Overwrite,
    Append,
    Create,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum LineEnding {
    Lf,
    Crlf,
    Cr,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    content: String,
    /// An unread file needs overwrite; create refuses any
    mode: Option<Mode>,
    /// Such as utf-8, utf-8-bom, utf-16le, shift_jis
    encoding: Option<String>,
    line_ending: Option<LineEnding>,
    /// Even over binary or unseen content
    force: Option<bool>,
    /// Set a workbook's cells from here: Sheet!B2
    range: Option<String>,
    /// = starts a formula
    formulas: Option<bool>,
    dry_run: Option<bool>,
}

fn run(call: &Call, input: Input) -> Result<Reply<Changed>> {
    // A range is looked for first, since on Windows its colon makes the path invalid.
    if let Some((file, ..)) = with_line_range(call, &input.path)
        && call.resolve(file).is_ok_and(|file| file.real().is_file())
    {
        fail!(InvalidArgument, "{} names lines of {file}. To replace lines, use insert_text with to_line.", input.path);
    }
    let (path, mode) = (call.resolve(&input.path)?, input.mode.unwrap_or(Mode::Overwrite));
    if input.path.ends_with(std::path::is_separator) {
        fail!(InvalidArgument, "{} names a folder. Use create_directory.", input.path);
    }
    let named = input.encoding.as_deref().filter(|label| !label.is_empty()).map(TextEncoding::named).transpose()?;
    let content = match input.line_ending {
        Some(ending) => split_sent(&input.content, '\n')
            .iter()
            .map(|(line, _)| *line)
            .collect::<Vec<_>>()
            .join(["\n", "\r\n", "\r"][ending as usize]),
        None => input.content.clone(),
    };
    let afresh = || match named {
        Some(encoding) if encoding.has_bom => Document::new(content.trim_start_matches('\u{feff}'), encoding),
        Some(encoding) => Document::new(&content, encoding),
        None => Document::of_new_file(path.real(), &content),
    };
    if is_notebook(path.real()) && is_cells(&content) && input.force != Some(true) {
        fail!(
            InvalidArgument,
            "{path} must be JSON, and this is its cells as read_file shows them. Edit those with search_replace."
        );
    }
    let change = Change::of_sent_text(call, TOOL.about.name).force(input.force).dry_run(input.dry_run);
    change.wait_for([&path])?;
    let keeps_existing = match mode {
        Mode::Overwrite if input.force == Some(true) => None,
        Mode::Overwrite => Some("Change text with search_replace and cells with range, or pass force to replace all."),
        Mode::Append | Mode::Create => Some("Add text with search_replace, and cells with range."),
    };
    let (range, has_formulas) =
        (input.range.as_deref().filter(|range| !range.is_empty()), input.formulas == Some(true));
    if range.is_some() && mode != Mode::Overwrite && path.real().exists() {
        fail!(InvalidArgument, "range overwrites the cells that it names in {path}, so leave mode out.");
    }
    let document = DocumentWrite {
        content: &input.content,
        range,
        has_formulas,
        keeps_existing,
        is_dry_run: input.dry_run == Some(true),
    };
    if document.is_for(&path) {
        return document.run(call, &change, &path);
    }

    let sent = Sent { content: &content, named, has_own_endings: input.line_ending.is_some() };
    let plan = |remarks: &mut Vec<String>| {
        if path.real().symlink_metadata().is_err() {
            return Ok(Rewrite::new(&path, None, afresh()?));
        }
        if mode == Mode::Create {
            fail!(AlreadyExists, "{path} already exists. Use mode=overwrite to replace it.");
        }
        let before = read_for_edit(&path)?;
        if mode == Mode::Append && before.notebook.is_some() && !content.trim().is_empty() && input.force != Some(true)
        {
            fail!(
                InvalidArgument,
                "Text after the end of {path} would break its JSON. Add a cell with search_replace or insert_text."
            );
        }
        let cells = before.notebook.is_some().then(|| before.text.clone());
        let before = before.into_raw();
        if mode == Mode::Append {
            return append(call, &path, before, &sent, remarks);
        }
        let after = overwritten(&before, &sent)?;
        let replaced = Replaced::File { is_meant: input.mode.is_some() };
        // Of a notebook, a client has most often seen the cells.
        match cells.filter(|_| !call.connection.sights.lock().has(path.real(), &before.text)) {
            Some(cells) => change.check_seen(&path, &Diff::new(&cells, &after.clone().into_cells().text), replaced),
            None => change.check_seen(&path, &Diff::new(&before.text, &after.text), replaced),
        }?;
        Ok(Rewrite::new(&path, Some(before), after))
    };
    let open_line = std::cell::Cell::new(None);
    let outcome = change.apply(|remarks| {
        let rewrite = plan(remarks)?;
        open_line.set((!ends_a_line(&rewrite.after.text)).then(|| digest(&rewrite.after.bytes)));
        Ok(vec![rewrite].into())
    });
    if outcome.is_ok() && input.dry_run != Some(true) {
        let mut open_lines = call.connection.open_lines.lock();
        open_lines.remove(path.real());
        open_lines.extend(open_line.take().map(|digest| (path.real().to_owned(), digest)));
    }
    let is_opaque = || mode == Mode::Overwrite && path.real().is_file() && read_for_edit(&path).is_err();
    match outcome {
        Err(error) if matches!(error.code, Code::Unsupported | Code::TooLarge) && is_opaque() => match input.force {
            Some(true) => replace_opaque(call, &change, &path, &afresh()?),
            _ => Err(error.remark("Pass force to overwrite it all the same.")),
        },
        outcome => outcome,
    }
}

struct Sent<'a> {
    content: &'a str,
    named: Option<TextEncoding>,
    /// Its line endings are written as they are, and not as the file has them.
    has_own_endings: bool,
}

impl Sent<'_> {
    fn splices(&self, before: &Document, span: Span, lead: &str) -> Vec<Splice> {
        let content = self.content.strip_prefix('\u{feff}').filter(|_| before.encoding.has_bom).unwrap_or(self.content);
        let text = format!("{lead}{content}");
        if self.has_own_endings { vec![Splice { span, text }] } else { rewrite(&Lines::new(&before.text), span, &text) }
    }
}

fn ends_a_line(text: &str) -> bool {
    text.is_empty() || text.ends_with(['\n', '\r'])
}

fn overwritten(before: &Document, sent: &Sent) -> Result<Document> {
    let splices = sent.splices(before, 0..before.text.len(), "");
    match sent.named {
        None => before.apply(splices),
        Some(named) => match before.read_as(named).filter(|_| named == before.encoding) {
            Some(same) => same.apply(splices),
            None => Document::new(&Document::new(&before.text, TextEncoding::UTF8)?.apply(splices)?.text, named),
        },
    }
}

fn append(call: &Call, path: &Resolved, before: Document, sent: &Sent, remarks: &mut Vec<String>) -> Result<Rewrite> {
    let is_own_line = call.connection.open_lines.lock().get(path.real()).is_some_and(|it| *it == digest(&before.bytes));
    let needs_break = !ends_a_line(&before.text) && sent.content.starts_with(|it| it != '\n' && it != '\r');
    let lead = match (needs_break, is_own_line) {
        (true, false) if sent.has_own_endings => Lines::new(&before.text).ending_near(usize::MAX).unwrap_or("\n"),
        (true, false) => "\n",
        _ => "",
    };
    remarks.extend((needs_break && is_own_line).then(|| "The text continues the last line that you wrote.".to_owned()));
    let lead = lead.to_owned();
    let before = match sent.named {
        None => before,
        Some(_) if before.bytes.is_empty() => {
            return Ok(Rewrite::new(path, Some(before.clone()), overwritten(&before, sent)?));
        }
        Some(named) => before.read_as(named).ok_or_else(|| {
            let message =
                format!("{path} is {}, so {named} cannot be appended to it. Leave encoding out.", before.encoding);
            Error::new(Code::InvalidArgument, message)
        })?,
    };
    let after = before.apply(sent.splices(&before, before.text.len()..before.text.len(), &lead))?;
    Ok(Rewrite { is_append: true, ..Rewrite::new(path, Some(before), after) })
}

/// Overwrites a file that is binary or too large to edit.
fn replace_opaque(call: &Call, change: &Change, path: &Resolved, document: &Document) -> Result<Reply<Changed>> {
    check_writable(path.real(), path.shown())?;
    let (outcome, ()) = change.commit(|plan| plan.overwrite(path, &document.bytes))?;
    if outcome.summary.is_some() {
        call.note_shown(Shown::of(path, &document.text).whole([1..=usize::MAX]));
    }
    let text = format!("{path}: overwritten, {}", counted(Lines::new(&document.text).count(), "line"));
    Ok(outcome.of_paths(&text, [(path.to_string(), Action::Edited)]))
}
