//! The zip of XML parts that Office's and OpenDocument's files are.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, BufReader, Cursor, Read, Write};

use base::text::encoding::TextEncoding;
use percent_encoding::percent_decode_str;
use roxmltree::Node;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::archives::unpack;
use super::output::Failure;
use super::xml::{attribute, parse, reference};

/// A part that is edited is held in memory, but only as text.
const MAX_EDITED_PART_BYTES: u64 = 256 << 20;
const MAX_STREAMED_BYTES: u64 = 2 << 30;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// By [`key`].
    indexes: HashMap<String, usize>,
}

/// Office compares the names of parts as it does addresses.
fn key(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_lowercase()
}

struct Link {
    id: String,
    /// The last word of its type, such as `styles`.
    kind: String,
    /// A part's name, or an address.
    target: String,
}

/// A part's relationships.
#[derive(Default)]
pub struct Links(Vec<Link>);

impl Links {
    pub fn all(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |link| link.kind == kind).map(|link| &*link.target)
    }

    pub fn first(&self, kind: &str) -> Option<&str> {
        self.all(kind).next()
    }

    pub fn by_id(&self, id: &str) -> Option<&str> {
        self.0.iter().find(|link| link.id == id).map(|link| &*link.target)
    }

    /// What an element refers to.
    pub fn of(&self, node: Node) -> Option<&str> {
        self.by_id(reference(node)?)
    }
}

/// The part that lists the relationships of another. The package's own are those of "".
pub fn links_part(name: &str) -> String {
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
    format!("{folder}_rels/{file}.rels")
}

fn resolve(from: &str, target: &str) -> String {
    let mut path: Vec<_> = if target.starts_with('/') { vec![] } else { from.split('/').collect() };
    path.pop();
    for step in target.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => _ = path.pop(),
            _ => path.push(step),
        }
    }
    path.join("/")
}

/// The new text of each part that an edit changes, or `None` to remove it.
pub type Changes = BTreeMap<String, Option<String>>;

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Failure> {
        let archive = ZipArchive::new(Cursor::new(bytes))?;
        let names = archive.file_names().enumerate().filter_map(|(index, name)| Some((key(&name.ok()?), index)));
        Ok(Self { indexes: names.collect(), archive })
    }

    pub fn has(&self, name: &str) -> bool {
        self.indexes.contains_key(&key(name))
    }

    /// A part that is not there is an element with nothing in it.
    pub fn part(&self, name: &str) -> Result<String, Failure> {
        let Some(&index) = self.indexes.get(&key(name)) else { return Ok("<absent/>".to_owned()) };
        let bytes = unpack(self.archive.clone().by_index(index)?)?;
        Ok(TextEncoding::detect(&bytes).unwrap_or(TextEncoding::UTF8).decode(&bytes).into_owned())
    }

    /// As `part`, for the first of a kind among `links`.
    pub fn linked(&self, links: &Links, kind: &str) -> Result<String, Failure> {
        self.part(links.first(kind).unwrap_or(""))
    }

    /// As `part`, without holding it in memory.
    pub fn stream<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn BufRead) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Some(&index) = self.indexes.get(&key(name)) else { return read(&mut &b""[..]) };
        let mut archive = self.archive.clone();
        let mut input = BufReader::with_capacity(1 << 16, archive.by_index(index)?.take(MAX_STREAMED_BYTES));
        match TextEncoding::sniff(input.fill_buf()?).is_some_and(|encoding| encoding.is_utf16()) {
            true => read(&mut self.part(name)?.as_bytes()),
            false => read(&mut input),
        }
    }

    /// A part's text without its byte order mark, if writing that back would change nothing else.
    pub fn part_to_edit(&self, name: &str) -> Result<String, Failure> {
        let refuse = |why| Failure::Refused(format!("its part {name} {why}"));
        let index = *self.indexes.get(&key(name)).ok_or_else(|| refuse("is missing"))?;
        let mut bytes = vec![];
        if self.archive.clone().by_index(index)?.take(MAX_EDITED_PART_BYTES).read_to_end(&mut bytes)? as u64
            == MAX_EDITED_PART_BYTES
        {
            return Err(refuse("is too large to edit"));
        }
        let text = String::from_utf8(bytes).map_err(|_| refuse("is not in UTF-8. Save it again in Office first"))?;
        Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }

    pub fn links(&self, name: &str) -> Result<Links, Failure> {
        let link = |node: Node| {
            let (target, is_outside) = (attribute(node, "Target")?, attribute(node, "TargetMode") == Some("External"));
            Some(Link {
                id: attribute(node, "Id")?.to_owned(),
                kind: attribute(node, "Type")?.rsplit('/').next()?.to_owned(),
                target: if is_outside { target.to_owned() } else { resolve(name, target) },
            })
        };
        Ok(Links(parse(&self.part(&links_part(name))?)?.descendants().filter_map(link).collect()))
    }

    /// The package with these changes. Every other part is copied still compressed.
    pub fn with_changes(&self, changes: &Changes) -> Result<Vec<u8>, Failure> {
        if self.links("")?.first("origin").is_some() {
            return Err(Failure::Refused("it is signed, and a change would void the signature".into()));
        }
        let changed: HashMap<_, _> =
            changes.iter().filter_map(|(name, text)| Some((*self.indexes.get(&key(name))?, text))).collect();
        let (mut archive, mut writer) = (self.archive.clone(), ZipWriter::new(Cursor::new(vec![])));
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            match changed.get(&index) {
                None => writer.raw_copy_file(entry)?,
                Some(Some(text)) => add_part(&mut writer, &entry.name()?, text)?,
                Some(None) => {}
            }
        }
        Ok(writer.finish()?.into_inner())
    }
}

fn add_part(writer: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, text: &str) -> Result<(), Failure> {
    writer.start_file(name, SimpleFileOptions::default())?;
    Ok(writer.write_all(text.as_bytes())?)
}

pub const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// A part of a new package.
pub struct NewPart {
    pub name: &'static str,
    /// How the main part, or for that one the package, refers to it.
    pub kind: &'static str,
    /// Between `application/vnd.openxmlformats-officedocument.` and `+xml`.
    pub content_type: &'static str,
    pub xml: String,
}

/// The first part is the main one, and refers to each other by its kind as the id. It refers to the `addresses` as
/// `link0`, `link1` and so on.
pub fn create(parts: &[NewPart], addresses: &[String]) -> Result<Vec<u8>, Failure> {
    let link = |id: &str, kind: &str, target: String| {
        format!(r#"<Relationship Id="{id}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" {target}/>"#)
    };
    let list = |links: String| {
        format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>"#)
    };
    let folder = parts[0].name.rfind('/').map_or(0, |at| at + 1);
    let inner =
        parts[1..].iter().map(|part| link(part.kind, part.kind, format!(r#"Target="{}""#, &part.name[folder..])));
    let outer = addresses.iter().enumerate().map(|(index, address)| {
        link(
            &format!("link{index}"),
            "hyperlink",
            format!(r#"Target="{}" TargetMode="External""#, super::xml::escape(address)),
        )
    });
    let types: String = (parts.iter())
        .map(|NewPart { name, content_type, .. }| {
            format!(r#"<Override PartName="/{name}" ContentType="application/vnd.openxmlformats-officedocument.{content_type}+xml"/>"#)
        })
        .collect();
    let defaults = concat!(
        r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#,
        r#"<Default Extension="xml" ContentType="application/xml"/>"#
    );
    let mut writer = ZipWriter::new(Cursor::new(vec![]));
    let mut add = |name: &str, xml: &str| {
        add_part(&mut writer, name, &format!("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n{xml}"))
    };
    add(
        "[Content_Types].xml",
        &format!(r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">{defaults}{types}</Types>"#),
    )?;
    add(&links_part(""), &list(link("main", parts[0].kind, format!(r#"Target="{}""#, parts[0].name))))?;
    add(&links_part(parts[0].name), &list(inner.chain(outer).collect()))?;
    parts.iter().try_for_each(|part| add(part.name, &part.xml))?;
    Ok(writer.finish()?.into_inner())
}
