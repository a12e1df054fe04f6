//! A notebook's cells, and where each lies in its JSON.

use base::text::Span;
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use syntax::notebook::{PYTHON_CELL, marked_kind, marker};

#[derive(Debug)]
pub struct Cell {
    /// As its marker gives it.
    pub kind: String,
    pub source: String,
    /// These three are of the JSON.
    pub(super) span: Span,
    pub(super) source_span: Span,
    pub outputs_span: Option<Span>,
    /// Each of the source's strings, and where it is written.
    pub(super) pieces: Vec<(String, Span)>,
}

#[derive(Debug)]
pub struct Notebook {
    pub json: String,
    pub cells: Vec<Cell>,
    /// With its brackets.
    pub(super) cells_span: Span,
    /// The kind that its code cells have.
    pub code_kind: String,
    pub(super) has_ids: bool,
}

fn span(node: &impl Ranged) -> Span {
    node.start()..node.end()
}

impl Notebook {
    /// `None` unless it is valid JSON of nbformat 4, with cells that their markers can tell apart.
    pub fn parse(json: &str) -> Option<Self> {
        serde_json::from_str::<serde::de::IgnoredAny>(json).ok()?;
        let root = parse_to_ast(json, &CollectOptions::default(), &ParseOptions::default()).ok()?.value?;
        let (root, metadata) = (root.as_object()?, root.as_object()?.get_object("metadata"));
        let named = |section, key| Some(metadata?.get_object(section)?.get_string(key)?.value.to_lowercase());
        let language = named("kernelspec", "language").or_else(|| named("language_info", "name"));
        let code_kind = language
            .filter(|it| !it.starts_with("python") && !it.is_empty() && !it.contains('\n'))
            .unwrap_or(PYTHON_CELL.to_owned());
        let cells = root.get_array("cells").filter(|cells| !cells.elements.is_empty())?;
        Some(Self {
            cells: cells.elements.iter().map(|cell| read_cell(cell.as_object()?, &code_kind)).collect::<Option<_>>()?,
            cells_span: span(cells),
            has_ids: root.get_number("nbformat_minor").and_then(|minor| minor.value.parse::<u32>().ok()) >= Some(5),
            json: json.to_owned(),
            code_kind,
        })
    }

    pub fn text(&self) -> String {
        self.cells.iter().map(Cell::text).collect()
    }
}

impl Cell {
    pub fn text(&self) -> String {
        format!("{}\n{}\n", marker(&self.kind), self.source)
    }
}

fn read_cell(cell: &Object, code_kind: &str) -> Option<Cell> {
    let (kind, written) = (&*cell.get_string("cell_type")?.value, &cell.get("source")?.value);
    let strings = written.as_array().map_or(std::slice::from_ref(written), |list| &list.elements);
    let piece = |string: &Value| Some((string.as_string_lit()?.value.to_string(), span(string)));
    let pieces: Vec<_> = strings.iter().map(piece).collect::<Option<_>>()?;
    let source: String = pieces.iter().map(|(text, _)| text.as_str()).collect();
    (matches!(kind, "code" | "markdown" | "raw") && source.lines().all(|line| marked_kind(line).is_none())).then(|| {
        Cell {
            kind: if kind == "code" { code_kind } else { kind }.to_owned(),
            source,
            span: span(cell),
            source_span: span(written),
            outputs_span: cell.get_array("outputs").map(span),
            pieces,
        }
    })
}
