//! Markdown: each heading is a symbol that runs to the next heading of its level or above.

use base::text::Span;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::builder::Builder;
use crate::outline::Kind;
use crate::spec::{Family, Outliner, Spec};

pub static SPEC: Spec =
    Spec { line_comment: "#", ..Spec::new("Markdown", Family::Document, ".md .markdown .mdx", Outliner::Own(outline)) };

struct Heading {
    level: HeadingLevel,
    line: Span,
    title: Option<Span>,
}

pub fn outline(text: &str, builder: &mut Builder) {
    let mut open: Vec<Heading> = Vec::new();
    let mut in_heading = false;
    for (event, span) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let section_end = text[..span.start].rfind('\n').unwrap_or(0);
                while let Some(heading) = open.pop_if(|heading| heading.level >= level) {
                    close(heading, section_end, builder);
                }
                open.push(Heading { level, line: span, title: None });
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            _ if in_heading => {
                if let Some(Heading { title, .. }) = open.last_mut() {
                    *title = Some(title.as_ref().map_or(span.clone(), |title| title.start..title.end.max(span.end)));
                }
            }
            _ => {}
        }
    }
    open.into_iter().for_each(|heading| close(heading, text.len(), builder));
    // All of it is prose, whose spacing must be kept.
    builder.literals.push(0..text.len());
    builder.markup.push(0..text.len());
}

fn close(heading: Heading, end: usize, builder: &mut Builder) {
    if let Some(title) = heading.title {
        builder.define(Kind::Heading, title.clone(), heading.line.start..end.max(title.end)).body(Some(title.end..end));
    }
}
