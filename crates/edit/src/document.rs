//! A file's bytes beside its text. Splices are made in the bytes, so nothing outside them is re-encoded.

use std::path::Path;
use std::sync::Arc;

use base::error::{Result, fail};
use base::text::charsets::{self, Declaration};
use base::text::encoding::TextEncoding;
use encoding_rs::{UTF_8, UTF_16LE};

use super::Splice;
use super::notebook::Notebook;
use super::notebook::write::to_json;

/// From fewer bytes outside ASCII, a legacy encoding is too often guessed wrong.
const MIN_EVIDENCE_BYTES: usize = 32;

#[derive(Clone, Debug)]
pub struct Document {
    pub bytes: Vec<u8>,
    pub encoding: TextEncoding,
    pub text: String,
    /// With one, `text` is its cells, and only `bytes` are its JSON.
    pub notebook: Option<Arc<Notebook>>,
    /// The caller chose `encoding`. Otherwise it is what the bytes suggest.
    is_encoding_named: bool,
    /// A `coding:` comment declares its encoding.
    obeys_comments: bool,
}

impl Document {
    pub fn new(text: &str, encoding: TextEncoding) -> Result<Self> {
        Ok(Self {
            bytes: [encoding.bom(), &encode(encoding, text)?].concat(),
            encoding,
            text: text.to_owned(),
            notebook: None,
            is_encoding_named: true,
            obeys_comments: false,
        })
    }

    /// A Word or PowerPoint file beside its paragraphs' text, for a diff. Splices cannot be applied to it.
    pub fn packed(bytes: Vec<u8>, text: String) -> Self {
        Self {
            bytes,
            encoding: TextEncoding::UTF8,
            text,
            notebook: None,
            is_encoding_named: true,
            obeys_comments: false,
        }
    }

    /// `None` if the bytes are not text.
    pub fn decode(path: &Path, bytes: Vec<u8>) -> Option<Self> {
        let encoding = TextEncoding::detect(&bytes)?;
        let text = encoding.decode(&bytes).into_owned();
        let obeys_comments = charsets::obeys_comments(path, &text);
        Some(Self { bytes, encoding, text, notebook: None, is_encoding_named: false, obeys_comments })
    }

    /// In the encoding that the text declares, or else in UTF-8.
    pub fn of_new_file(path: &Path, text: &str) -> Result<Self> {
        Self::as_declared(text, charsets::obeys_comments(path, text))
    }

    fn as_declared(text: &str, obeys_comments: bool) -> Result<Self> {
        let declaration = Declaration::of(text.as_bytes(), obeys_comments).filter(|_| !text.is_ascii());
        let charset = declaration.as_ref().and_then(Declaration::charset).unwrap_or(UTF_8);
        declaration.iter().try_for_each(|declaration| check_declared(declaration, text))?;
        Ok(Self {
            is_encoding_named: false,
            obeys_comments,
            ..Self::new(text, TextEncoding { charset, has_bom: false })?
        })
    }

    /// The same bytes, which the caller says are in `named`. `None` if they show otherwise beyond doubt.
    pub fn read_as(&self, named: TextEncoding) -> Option<Self> {
        if named.charset == self.encoding.charset {
            return Some(Self { is_encoding_named: true, ..self.clone() });
        }
        let is_unicode = self.encoding.is_utf16() || self.encoding.has_bom || self.encoding.charset == UTF_8;
        let is_open = self.is_plain_ascii() || !is_unicode;
        let text = named.charset.decode_without_bom_handling_and_without_replacement(&self.bytes)?.into_owned();
        let encoding = TextEncoding { has_bom: false, ..named };
        (is_open && !named.is_utf16() && self.notebook.is_none()).then(|| Self {
            bytes: self.bytes.clone(),
            encoding,
            text,
            notebook: None,
            is_encoding_named: true,
            ..*self
        })
    }

    fn is_plain_ascii(&self) -> bool {
        self.encoding == TextEncoding::UTF8 && self.bytes.is_ascii()
    }

    /// Refuses letters whose bytes would rest on a weak guess, or that the declared encoding lacks.
    fn check_new_letters(&self, new: &str) -> Result<()> {
        if self.is_encoding_named || self.encoding.charset.output_encoding() == UTF_8 || new.is_ascii() {
            return Ok(());
        }
        // A letter that the file has gets the bytes that it has there, whatever they really mean.
        let letters: String = new.chars().filter(|it| !it.is_ascii() && !self.text.contains(*it)).collect();
        match (Declaration::of_legacy_file(&self.bytes), letters.chars().next()) {
            (Some(declaration), _) => check_declared(&declaration, &letters),
            (None, Some(letter)) if self.bytes.iter().filter(|it| !it.is_ascii()).count() < MIN_EVIDENCE_BYTES => {
                fail!(
                    Ambiguous,
                    "The file is not UTF-8, and has too few bytes outside ASCII to tell its encoding, so '{letter}' was not \
                 written. The guess is {}. Name the right one as encoding, in search_replace or write_file.",
                    self.encoding
                )
            }
            (None, _) => Ok(()),
        }
    }

    /// A notebook as its cells. One that is not valid stays as it is.
    pub fn into_cells(self) -> Self {
        let is_whole =
            self.encoding.is_utf16() || self.encoding.charset == UTF_8 && str::from_utf8(&self.bytes).is_ok();
        match Notebook::parse(&self.text).filter(|_| is_whole) {
            Some(notebook) => Self { text: notebook.text(), notebook: Some(notebook.into()), ..self },
            None => self,
        }
    }

    /// A notebook as its JSON.
    pub fn into_raw(self) -> Self {
        Self { text: self.notebook.map_or(self.text, |notebook| notebook.json.clone()), notebook: None, ..self }
    }

    pub fn apply(&self, mut splices: Vec<Splice>) -> Result<Self> {
        if let Some(notebook) = &self.notebook {
            let spans = splices.iter().map(|splice| splice.span.clone());
            let edited = spans.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)).unwrap_or(0..0);
            let cells = Self::new(&self.text, TextEncoding::UTF8)?.apply(splices)?.text;
            return Ok(self.clone().into_raw().apply(vec![to_json(notebook, &cells, &edited)?])?.into_cells());
        }
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        let mut text = String::with_capacity(self.text.len());
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut cursor = Cursor { document: self, text: 0, byte: self.encoding.bom().len() };
        bytes.extend_from_slice(self.encoding.bom());
        for Splice { span, text: new } in splices {
            if span.start < cursor.text {
                fail!(Ambiguous, "Two parts of this edit overlap.");
            }
            text.push_str(&self.text[cursor.text..span.start]);
            text.push_str(&new);
            bytes.extend_from_slice(&self.bytes[cursor.byte..cursor.advance(span.start)]);
            self.check_new_letters(&new)?;
            bytes.extend(encode(self.encoding, &new)?);
            cursor.advance(span.end);
        }
        text.push_str(&self.text[cursor.text..]);
        bytes.extend_from_slice(&self.bytes[cursor.byte..]);
        // Until now its bytes fitted any encoding, so the one that it declares decides.
        if !self.is_encoding_named && self.is_plain_ascii() && !text.is_ascii() {
            return Self::as_declared(&text, self.obeys_comments);
        }
        // A stray byte can join with a new neighbour into some other character.
        if self.encoding.charset.decode_without_bom_handling(&bytes[self.encoding.bom().len()..]).0 != text {
            fail!(
                Unsupported,
                "The edit touches bytes that are not valid {}, and would not read back as written.",
                self.encoding
            );
        }
        Ok(Self { bytes, text, notebook: None, ..*self })
    }
}

fn check_declared(declaration: &Declaration, text: &str) -> Result<()> {
    let Some(letter) = text.chars().find(|letter| !letter.is_ascii() && !declaration.admits(*letter)) else {
        return Ok(());
    };
    fail!(
        Unsupported,
        "The file declares the encoding {}, in which '{letter}' (U+{:04X}) cannot be written by this server. Write it as an escape, or \
         declare UTF-8.",
        declaration.label,
        u32::from(letter)
    )
}

/// A place in both the text and the bytes. It only moves forward.
struct Cursor<'a> {
    document: &'a Document,
    text: usize,
    byte: usize,
}

impl Cursor<'_> {
    fn advance(&mut self, to: usize) -> usize {
        let Document { bytes, encoding, text, .. } = self.document;
        let (passed, rest) = (&text[self.text..to], &bytes[self.byte..]);
        let length = if encoding.is_utf16() {
            passed.encode_utf16().count() * 2
        } else if encoding.charset.is_single_byte() {
            passed.chars().count()
        } else if encoding.charset == UTF_8 && rest.starts_with(passed.as_bytes()) {
            passed.len()
        } else {
            decoded_length(*encoding, rest, passed)
        };
        (self.text, self.byte) = (to, (self.byte + length).min(bytes.len()));
        self.byte
    }
}

/// How many of `bytes` decode to `text`, a character at a time.
fn decoded_length(encoding: TextEncoding, bytes: &[u8], text: &str) -> usize {
    // LF is never part of another character, so whole lines can be skipped.
    let lines = text.matches('\n').count();
    let mut length =
        lines.checked_sub(1).and_then(|last| memchr::memchr_iter(b'\n', bytes).nth(last)).map_or(0, |at| at + 1);
    let mut rest = text.rsplit('\n').next().unwrap_or("");
    while let Some(next) = rest.chars().next() {
        let decode = |width: usize| {
            encoding.charset.decode_without_bom_handling(&bytes[length..bytes.len().min(length + width)]).0
        };
        // The widest run that is still one character: a shorter one may be a lead byte that reads as U+FFFD.
        let width = if next.is_ascii() {
            1
        } else {
            (1..=4).rev().find(|&width| decode(width).chars().eq([next])).unwrap_or(1)
        };
        length = bytes.len().min(length + width);
        rest = &rest[next.len_utf8()..];
    }
    length
}

fn encode(encoding: TextEncoding, text: &str) -> Result<Vec<u8>> {
    if encoding.is_utf16() {
        let order = if encoding.charset == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Ok(text.encode_utf16().flat_map(order).collect());
    }
    // Some encoders swap a character for a similar one, so only a round trip proves that it fits.
    let fits = |text: &str| encoding.charset.decode_without_bom_handling(&encoding.charset.encode(text).0).0 == text;
    if !fits(text) {
        let character = text.chars().find(|character| !fits(&character.to_string())).unwrap_or('?');
        let (code, name) = (u32::from(character), encoding.charset.name());
        fail!(
            Unsupported,
            "{name} cannot hold '{character}' (U+{code:04X}). Write it as an escape, or convert the file with write_file encoding=utf-8."
        );
    }
    Ok(encoding.charset.encode(text).0.into_owned())
}
