//! A Jupyter notebook as every tool sees it: each cell's source under a line that marks it, and no outputs.

use std::borrow::Cow;
use std::path::Path;

use super::builder::Builder;
use super::masking::blank;

/// Its kind in a marker. A cell of another kernel has that language's name there.
pub const PYTHON_CELL: &str = "code";

pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ipynb"))
}

pub fn marker(kind: &str) -> String {
    format!("# %% [{kind} cell]")
}

/// The kind of cell that a line starts, if it is a marker.
pub fn marked_kind(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix("# %% [")?.strip_suffix(" cell]")
}

/// Whether a line that is no marker looks like what an edit left of one.
pub fn is_broken_marker(line: &str) -> bool {
    ["# %% [code ", "# %% [markdown ", " [code cell]", " [markdown cell]"].iter().any(|part| line.contains(part))
}

/// Whether a text is cells, and not a notebook's JSON.
pub fn is_cells(text: &str) -> bool {
    text.starts_with("# %% [") && text.lines().next().and_then(marked_kind).is_some()
}

/// Blanks all in the cells that is not Python, and notes it as prose. Any other text is left as it is.
pub(super) fn python_only<'a>(text: &'a str, builder: &mut Builder) -> Cow<'a, [u8]> {
    let (mut source, mut is_python, mut start) = (Cow::Borrowed(text.as_bytes()), false, 0);
    if !is_cells(text) {
        return source;
    }
    for line in text.split_inclusive('\n') {
        let (span, code) = (start..start + line.len(), magic_in(line).map_or(line.trim_start(), |at| &line[at..]));
        start = span.end;
        // These magics run the Python that follows them.
        let wrapper = ["%%timeit", "%%time", "%%capture", "%%prun", "%timeit ", "%time "]
            .into_iter()
            .find(|magic| code.starts_with(magic));
        let kind = marked_kind(line);
        is_python =
            kind.map_or(is_python && (wrapper.is_some() || !line.starts_with("%%")), |kind| kind == PYTHON_CELL);
        if kind.is_some() || !is_python {
            blank(&mut source.to_mut()[span.clone()]);
            builder.literals.push(span.start.saturating_sub(1)..span.end - usize::from(line.ends_with('\n')));
            builder.markup.push(span.start.saturating_sub(1)..span.end - usize::from(line.ends_with('\n')));
        } else if let Some(at) = magic_in(line) {
            let runs_code = wrapper.filter(|magic| magic.ends_with(' ') && !code[magic.len()..].starts_with('-'));
            let hidden = span.start + at
                ..runs_code.map_or(span.start + line.trim_end().len(), |magic| span.start + at + magic.len());
            blank(&mut source.to_mut()[hidden.clone()]);
            let stand_in: &[u8] = if runs_code.is_some() { b"0;" } else { b"0" };
            source.to_mut()[hidden.start..][..stand_in.len()].copy_from_slice(stand_in);
            // What is left of a wrapper may be Python, and so is a command's `{name}` or `$name`.
            let has_code = wrapper.is_some() && runs_code.is_none() || line.contains(['{', '$']);
            builder.literals.extend((!has_code).then_some(hidden));
        }
    }
    source
}

/// Where IPython's own syntax starts in a line, as in `%cd x`, `!ls`, `names = !ls` and `len?`.
fn magic_in(line: &str) -> Option<usize> {
    let indentation = line.len() - line.trim_start().len();
    let is_target = |target: &&str| target.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_, \t".contains(&byte));
    let value = line.split_once(" = ").map(|(target, _)| target).filter(is_target).map(|target| target.len() + 3);
    let starts_magic = |at: &usize| matches!(line.as_bytes()[*at..], [b'%' | b'!' | b'?', next, ..] if !b"= (".contains(&next) || line[*at..].starts_with("! "));
    let is_question = line
        .trim()
        .strip_suffix('?')
        .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.?".contains(&byte)));
    [Some(indentation), value].into_iter().flatten().find(starts_magic).or(is_question.then_some(indentation))
}
