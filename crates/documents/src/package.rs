//! The zip of XML parts that Office's and OpenDocument's files are.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use base::text::encoding::TextEncoding;
use roxmltree::{Document, Node};
use zip::ZipArchive;

use super::output::{Failure, MAX_UNPACKED_BYTES};

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub struct Package<'a> {
    pub archive: Archive<'a>,
}

/// No more than the limit, whatever size the input claims to have.
pub fn unpack(input: impl Read) -> Result<Vec<u8>, Failure> {
    let mut bytes = vec![];
    input.take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_UNPACKED_BYTES { Err(Failure::TooLarge) } else { Ok(bytes) }
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Failure> {
        Ok(Self { archive: ZipArchive::new(Cursor::new(bytes))? })
    }

    pub fn has(&self, name: &str) -> bool {
        self.archive.index_for_name(name).is_some()
    }

    /// A part that is not there is an element with nothing in it.
    pub fn part(&mut self, name: &str) -> Result<String, Failure> {
        if !self.has(name) {
            return Ok("<absent/>".to_owned());
        }
        let bytes = unpack(self.archive.by_name(name)?)?;
        Ok(TextEncoding::detect(&bytes).unwrap_or(TextEncoding::UTF8).decode(&bytes).into_owned())
    }

    /// The parts that one refers to, by their ids.
    pub fn related(&mut self, name: &str) -> Result<HashMap<String, String>, Failure> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let xml = self.part(&format!("{folder}/_rels/{file}.rels"))?;
        let resolve = |target: &str| match (target.strip_prefix('/'), target.strip_prefix("../")) {
            (Some(from_top), _) => from_top.to_owned(),
            (_, Some(from_above)) => format!("{}/{from_above}", folder.rsplit_once('/').map_or("", |(above, _)| above)),
            _ => format!("{folder}/{target}"),
        };
        let entry = |node: Node| Some((attribute(node, "Id")?.to_owned(), resolve(attribute(node, "Target")?)));
        Ok(Document::parse(&xml)?.descendants().filter_map(entry).collect())
    }
}

/// Names are compared without their namespaces, which differ between a format's editions.
pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().rfind(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

/// The id by which an element refers to another part. It may have a plain `id` as well.
pub fn reference<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == "id" && it.namespace().is_some()).map(|it| it.value())
}

pub fn child<'a, 'xml>(node: Node<'a, 'xml>, wanted: &str) -> Option<Node<'a, 'xml>> {
    node.children().find(|child| name(*child) == wanted)
}

/// The outermost elements under `node` that have one of these names.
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
