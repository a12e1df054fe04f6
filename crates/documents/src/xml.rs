//! Finds things in a part's XML, and changes it without touching the rest.

use base::text::Span;
use roxmltree::{Document, Node};

use super::output::Failure;

pub fn parse(xml: &str) -> Result<Document<'_>, Failure> {
    Ok(Document::parse(xml)?)
}

/// Names are compared without their namespaces, which differ between a format's editions.
pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().rfind(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

pub fn number<Number: std::str::FromStr>(node: Node, name: &str) -> Option<Number> {
    attribute(node, name)?.parse().ok()
}

pub fn is_true(value: &str) -> bool {
    !matches!(value, "0" | "false" | "off")
}

/// The id by which an element refers to another part. It may have a plain `id` as well.
pub fn reference<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == "id" && it.namespace().is_some()).map(|it| it.value())
}

pub fn child<'a, 'xml>(node: Node<'a, 'xml>, wanted: &str) -> Option<Node<'a, 'xml>> {
    node.children().find(|child| name(*child) == wanted)
}

pub fn descendant<'a, 'xml>(node: Node<'a, 'xml>, wanted: &str) -> Option<Node<'a, 'xml>> {
    node.descendants().find(|inner| name(*inner) == wanted)
}

/// The `val` of a child, which is how Office writes most settings.
pub fn value<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    attribute(child(node, name)?, "val")
}

/// A setting that is on if its element is there and does not say otherwise.
pub fn switch(node: Node, name: &str) -> Option<bool> {
    child(node, name).map(|it| attribute(it, "val").is_none_or(is_true))
}

/// The outermost elements under `node` that have one of these names. A fallback repeats what stands beside it.
pub fn outermost<'a, 'xml>(node: Node<'a, 'xml>, names: &[&str]) -> Vec<Node<'a, 'xml>> {
    let (mut found, mut waiting) = (vec![], node.children().rev().collect::<Vec<_>>());
    while let Some(next) = waiting.pop() {
        if names.contains(&name(next)) {
            found.push(next);
        } else if name(next) != "Fallback" {
            waiting.extend(next.children().rev());
        }
    }
    found
}

/// An element as it is written.
pub fn source<'xml>(node: Node<'_, 'xml>) -> &'xml str {
    &node.document().input_text()[node.range()]
}

/// The `w:` of `<w:p>`, for the elements that are written beside it.
pub fn prefix(element: &str) -> &str {
    let name = element.trim_start_matches(['<', '/']).split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or("");
    &name[..name.find(':').map_or(0, |at| at + 1)]
}

pub fn escape(text: &str) -> std::borrow::Cow<'_, str> {
    quick_xml::escape::escape(text)
}

/// XML 1.0 has no way to write most control characters.
pub fn check_writable(text: &str) -> Result<(), Failure> {
    match text
        .chars()
        .find(|it| *it < ' ' && !matches!(it, '\t' | '\n' | '\r') || matches!(it, '\u{fffe}' | '\u{ffff}'))
    {
        Some(bad) => Err(Failure::Refused(format!("a document cannot hold the character U+{:04X}", u32::from(bad)))),
        None => Ok(()),
    }
}

/// Replacements in one part. Where two overlap, the outer one is made.
#[derive(Default)]
pub struct Splices(Vec<(Span, String)>);

impl Splices {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub fn remove(&mut self, span: Span) {
        self.replace(span, "");
    }

    pub fn set_attribute(&mut self, node: Node, name: &str, value: &str) {
        match node.attributes().find(|it| it.name() == name && it.namespace().is_none()) {
            Some(known) => self.replace(known.range_value(), escape(value)),
            None => {
                let name_end = node.range().start + 1 + prefix(source(node)).len() + self::name(node).len();
                self.insert(name_end, format!(" {name}=\"{}\"", escape(value)));
            }
        }
    }

    pub fn apply(mut self, xml: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let (mut output, mut copied) = (String::with_capacity(xml.len()), 0);
        for (span, text) in self.0 {
            if span.start >= copied {
                output.extend([&xml[copied..span.start], &text]);
                copied = span.end;
            }
        }
        output + &xml[copied..]
    }
}
