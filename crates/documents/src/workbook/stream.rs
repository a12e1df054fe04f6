//! Reads XML an element at a time, for the parts that can be too large to hold as a tree.

use std::borrow::Cow;
use std::io::BufRead;
use std::sync::LazyLock;

use base::text::Span;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};

use crate::office::marks::Marks;
use crate::output::Failure;
use crate::symbol_fonts::{SymbolFont, shown_in};
use crate::xml::is_true;

/// How a workbook writes a character that XML cannot hold.
pub static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new("_x([0-9A-Fa-f]{4})_").expect("the pattern is valid"));

pub struct Stream<'a> {
    reader: quick_xml::Reader<&'a mut dyn BufRead>,
    buffer: Vec<u8>,
}

pub struct Element<'a>(BytesStart<'a>);

/// An element with nothing in it has an `End` too, whose span is empty.
pub enum Token<'a> {
    Start(Element<'a>),
    End,
    Text(Cow<'a, str>),
    Finished,
}

/// A cell's text. Up to `plain`, it has no font of its own, and takes the cell's.
#[derive(Clone, Default)]
pub struct RichText {
    pub text: String,
    pub plain: usize,
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// Without their prefixes.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes.flatten().map(|it| (it.key.local_name().into_inner(), it.value))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let (_, value) = self.attributes().find(|(key, _)| *key == name)?;
        unescape(&value).ok().map(Cow::into_owned)
    }

    pub fn number<Number: std::str::FromStr>(&self, name: &str) -> Option<Number> {
        self.get(name)?.parse().ok()
    }

    pub fn is(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| is_true(&value))
    }
}

impl<'a> Stream<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        let mut reader = quick_xml::Reader::from_reader(input);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: vec![] }
    }

    pub fn position(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    pub fn next(&mut self) -> Result<(Token<'_>, Span), Failure> {
        let start = self.position();
        self.buffer.clear();
        let token = match self.reader.read_event_into(&mut self.buffer)? {
            Event::Start(tag) => Token::Start(Element(tag)),
            Event::End(_) => Token::End,
            Event::Text(text) => Token::Text(text.xml10_content()),
            Event::CData(text) => Token::Text(text.xml10_content()),
            Event::GeneralRef(entity) => Token::Text(match entity.resolve_char_ref()? {
                Some(character) => character.to_string().into(),
                None => resolve_predefined_entity(&entity).unwrap_or("\u{fffd}").into(),
            }),
            Event::Eof => Token::Finished,
            _ => Token::Text("".into()),
        };
        Ok((token, start..self.reader.buffer_position() as usize))
    }

    /// As `next`, inside an element.
    pub fn next_inside(&mut self) -> Result<(Token<'_>, Span), Failure> {
        match self.next()? {
            (Token::Finished, _) => Err(Failure::Damaged("a sheet ends early".into())),
            next => Ok(next),
        }
    }

    /// The text up to the end of the element that has just begun.
    pub fn text(&mut self) -> Result<String, Failure> {
        let (mut text, mut depth) = (String::new(), 1);
        while depth > 0 {
            match self.next_inside()?.0 {
                Token::Start(_) => depth += 1,
                Token::Text(more) => text += &more,
                _ => depth -= 1,
            }
        }
        Ok(text)
    }

    /// As `text`, for a string that may have runs.
    pub fn rich_text(&mut self) -> Result<RichText, Failure> {
        let (mut rich, mut depth) = (RichText::default(), 1);
        let (mut marks, mut font, mut is_plain) = (Marks::default(), None, true);
        while depth > 0 {
            let element = match self.next_inside()?.0 {
                Token::Start(element) => element,
                token => {
                    depth -= usize::from(matches!(token, Token::End));
                    continue;
                }
            };
            match element.name() {
                "t" => {
                    marks.add(&mut rich.text, &shown_in(font, &unescaped(&self.text()?)));
                    rich.plain = if is_plain { rich.text.len() } else { rich.plain };
                    continue;
                }
                // A phonetic guide.
                "rPh" => {
                    self.text()?;
                    continue;
                }
                "r" => (marks, font) = Default::default(),
                "rPr" => is_plain = false,
                "strike" => marks.is_struck = element.get("val").is_none_or(|it| is_true(&it)),
                "vertAlign" => {
                    let position = element.get("val").unwrap_or_default();
                    (marks.is_raised, marks.is_lowered) = (position == "superscript", position == "subscript");
                }
                "rFont" => font = element.get("val").and_then(|name| SymbolFont::named(&name)),
                _ => {}
            }
            depth += 1;
        }
        Ok(rich)
    }
}

pub fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    ESCAPE.replace_all(text, |found: &Captures| {
        let character = u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32);
        character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string()
    })
}

/// The strings that cells refer to by number. They are read only as far as they are needed.
pub struct SharedStrings<'a> {
    stream: Stream<'a>,
    text: String,
    /// Where each ends in `text`, and its plain length.
    ends: Vec<(u32, u32)>,
}

impl<'a> SharedStrings<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Self { stream: Stream::new(input), text: String::new(), ends: vec![] }
    }

    pub fn get(&mut self, index: usize) -> Result<Option<RichText>, Failure> {
        while self.ends.len() <= index {
            match self.stream.next()?.0 {
                Token::Start(element) if element.name() == "si" => {
                    let RichText { text, plain } = self.stream.rich_text()?;
                    self.text += &text;
                    self.ends.push((u32::try_from(self.text.len())?, plain as u32));
                }
                Token::Finished => return Ok(None),
                _ => {}
            }
        }
        let (start, (end, plain)) = (index.checked_sub(1).map_or(0, |before| self.ends[before].0), self.ends[index]);
        Ok(Some(RichText { text: self.text[start as usize..end as usize].to_owned(), plain: plain as usize }))
    }
}
