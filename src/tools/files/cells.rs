//! A page of a notebook: its cells, with the start of each one's output. Outputs are remarks, and have no line numbers.

use base::error::Result;
use base::text::reply::{counted, length, shorten};
use base64::Engine;
use edit::notebook::Notebook;
use serde_json::Value;
use store::fs::image::{self, Image};
use store::fs::paths::Resolved;
use syntax::notebook::marker;

use super::page::{Content, PageRequest, of_text};
use crate::reply::Reply;
use crate::session::call::Call;

const MAX_OUTPUT_LINES: usize = 12;
const MAX_OUTPUT_LINE_CHARACTERS: usize = 160;
const MAX_IMAGES: usize = 8;
/// For the header and the closing remarks.
const OVERHEAD_CHARACTERS: usize = 450;

#[derive(Default)]
struct Output {
    rows: String,
    /// In base64.
    plots: Vec<String>,
}

/// Jupyter writes a text as one string, or as a list of its lines.
fn joined(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| Some(value.as_array()?.iter().filter_map(Value::as_str).collect()))
}

fn read_outputs(json: &str) -> Output {
    let (mut lines, mut plots) = (vec![], vec![]);
    for output in serde_json::from_str::<Vec<Value>>(json).unwrap_or_default() {
        let data = &output["data"];
        let plot = ["image/png", "image/jpeg", "image/gif"].iter().find_map(|kind| joined(&data[kind]));
        let error = || Some(format!("{}: {}", output["ename"].as_str()?, output["evalue"].as_str()?));
        let kinds = || Some(format!("({})", data.as_object()?.keys().cloned().collect::<Vec<_>>().join(", ")));
        let text = joined(&output["text"]).or_else(|| joined(&data["text/plain"])).or_else(error).or_else(kinds);
        let text = if plot.is_some() { "(a plot)".to_owned() } else { text.unwrap_or_default() };
        // A progress bar redraws its line after each return.
        let drawn = text.lines().filter_map(|line| line.rsplit('\r').next()).filter(|line| !line.trim().is_empty());
        lines.extend(drawn.map(|line| shorten(line.trim_end(), MAX_OUTPUT_LINE_CHARACTERS).into_owned()));
        plots.extend(plot);
    }
    if lines.len() > MAX_OUTPUT_LINES {
        let cut = MAX_OUTPUT_LINES * 2 / 3..lines.len() - MAX_OUTPUT_LINES / 3;
        lines.splice(cut.clone(), [format!("({} not shown)", counted(cut.len(), "line"))]);
    }
    Output { rows: lines.iter().map(|line| format!("\n--- Out: {line}")).collect(), plots }
}

pub fn read(
    call: &Call,
    path: &Resolved,
    notebook: &Notebook,
    text: &str,
    blank: Content,
    request: PageRequest,
) -> Result<Reply<Content>> {
    let mut outputs = vec![];
    for cell in &notebook.cells {
        outputs.extend(std::iter::repeat_with(Output::default).take(cell.text().matches('\n').count() - 1));
        outputs.push(cell.outputs_span.clone().map(|span| read_outputs(&notebook.json[span])).unwrap_or_default());
    }
    let first = if request.offset < 0 {
        outputs.len().saturating_sub(request.offset.unsigned_abs() as usize)
    } else {
        request.offset.max(1) as usize - 1
    };

    let (wanted, mut used) = (request.lines.unwrap_or(usize::MAX), OVERHEAD_CHARACTERS + length(path.shown()) * 2);
    let fits = |(line, output): &(&str, &Output)| {
        used += length(line) + length(&output.rows) + 8;
        used <= request.room
    };
    let count = text.split('\n').zip(&outputs).skip(first).take(wanted).take_while(fits).count();
    let mut reply = of_text(call, text, PageRequest { lines: Some(count.max(1)), ..request }, blank)?;

    let shown = &outputs[first..first + count];
    reply.rows_mut().iter_mut().skip(1).zip(shown).for_each(|(row, output)| *row += &output.rows);
    let plots: Vec<_> = shown.iter().flat_map(|output| &output.plots).collect();
    let images = plots.iter().take(if request.shows_images { MAX_IMAGES } else { 0 }).filter_map(|plot| decode(plot));
    reply.images.extend(images);
    match plots.len() - reply.images.len() {
        0 => {}
        left if request.shows_images => {
            reply.note(format!(
                "{} not shown: damaged, or past the first {MAX_IMAGES} of these lines.",
                counted(left, "plot")
            ));
        }
        left => reply.note(format!("Pass images=true to see {}.", counted(left, "plot"))),
    }
    if first == 0 && count > 0 {
        reply.note(format!("Edit these lines as text. A line such as {} starts a cell.", marker(&notebook.code_kind)));
    }
    reply.shown.push(reply.data.shown(path, text));
    Ok(reply)
}

fn decode(plot: &str) -> Option<Image> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(plot.replace(['\n', '\r'], "")).ok()?;
    Image::new(&bytes, image::format(&bytes)?).ok()
}
