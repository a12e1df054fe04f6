//! What stands in a document's text for its pictures, charts, diagrams and embedded parts.

use roxmltree::Node;

use crate::output::mark;
use crate::package::{Links, Package};
use crate::xml::{attribute, child, descendant, name, outermost, parse};

/// The elements that [`describe`] takes.
pub const DRAWINGS: &[&str] =
    &["pic", "imagedata", "textpath", "chart", "relIds", "object", "oleObj", "altChunk", "subDoc", "contentPart"];

fn plain_text(node: Node) -> String {
    let text = |paragraph| outermost(paragraph, &["t"]).iter().filter_map(Node::text).collect::<String>();
    outermost(node, &["p"]).into_iter().map(text).collect::<Vec<_>>().join(" ")
}

pub fn describe(node: Node, package: &Package, links: &Links) -> String {
    // A part that cannot be read still leaves its mark.
    let read = |part: Option<&str>, find: &dyn Fn(Node) -> Option<String>| {
        find(parse(&package.part(part?).ok()?).ok()?.root())
    };
    match name(node) {
        "pic" => {
            let frame = node.ancestors().find_map(|it| child(it, "docPr"));
            let words =
                [descendant(node, "cNvPr"), frame].into_iter().flatten().filter_map(|it| attribute(it, "descr"));
            let is_media = descendant(node, "videoFile").or(descendant(node, "audioFile")).is_some();
            mark(if is_media { "video or sound" } else { "picture" }, words.into_iter().find(|it| !it.is_empty()))
        }
        "imagedata" => mark("picture", node.parent().and_then(|shape| attribute(shape, "alt"))),
        "textpath" => attribute(node, "string").unwrap_or("").to_owned(),
        "chart" => mark(
            "chart",
            read(links.of(node), &|root| Some(plain_text(child(descendant(root, "chart")?, "title")?))).as_deref(),
        ),
        "relIds" => {
            let points = |root: Node| {
                let texts = outermost(root, &["pt"]).into_iter().map(plain_text).filter(|text| !text.trim().is_empty());
                Some(texts.collect::<Vec<_>>().join("; "))
            };
            mark("diagram", read(attribute(node, "dm").and_then(|id| links.by_id(id)), &points).as_deref())
        }
        "contentPart" => mark("handwriting", None),
        _ => {
            let program = node.descendants().find_map(|it| attribute(it, "ProgID").or(attribute(it, "progId")));
            mark("embedded part, not read", program.or_else(|| links.of(node)?.rsplit('/').next()))
        }
    }
}
