//! The names in the markup of Vue and Svelte files. The grammars run directives together, so tags are scanned here.

use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;

use crate::languages::javascript::names::reader::Reader;
use crate::languages::javascript::names::{bind_snippet, read_snippet};
use crate::names::model::{Expr, ExprId, Longhand, PRIMITIVE, Role, ScopeId, ScopeKind, Space, UNKNOWN};
use crate::names::rules::{lists_word, with_initial};
use crate::scanner::{Piece, Scanner};

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta source track wbr";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Vue,
    Svelte,
}

struct Attribute {
    name: Span,
    /// Without its quotes.
    value: Option<Span>,
}

struct Markup<'r, 't> {
    reader: &'r mut Reader<'t>,
    text: &'t str,
    framework: Framework,
    offset: usize,
    /// The open elements and blocks, each with the scope around it.
    open: Vec<(&'t str, ScopeId)>,
}

pub fn read(reader: &mut Reader, framework: Framework) {
    reader.open(ScopeKind::Block);
    std::mem::take(&mut reader.markup_names).into_iter().for_each(|source| reader.star(source));
    let mut markup = Markup { text: reader.source, reader, framework, offset: 0, open: vec![] };
    while let Some(skipped) = markup.rest().find(['<', '{']) {
        markup.offset += skipped;
        markup.step();
    }
}

/// `priceTag` for `price-tag`.
fn camel_case(kebab: &str) -> String {
    let mut words = kebab.split('-');
    let first = words.next().unwrap_or("").to_owned();
    words.fold(first, |joined, word| joined + &with_initial(word, true))
}

impl<'t> Markup<'_, 't> {
    fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    /// Moves past `end`, and gives what came before it.
    fn until(&mut self, end: &str) -> Span {
        let (start, length) = (self.offset, self.rest().find(end).unwrap_or(self.rest().len()));
        self.offset = (start + length + end.len()).min(self.text.len());
        start..start + length
    }

    fn take_while(&mut self, passes: impl Fn(char) -> bool) -> Span {
        let start = self.offset;
        self.offset += self.rest().find(|character| !passes(character)).unwrap_or(self.rest().len());
        start..self.offset
    }

    /// Moves past the braces that start here, and gives their inside.
    fn braces(&mut self) -> Span {
        let (start, mut depth) = (self.offset, 0);
        let closing = Scanner::new(self.rest(), false).find(|(piece, _)| {
            depth += i32::from(*piece == Piece::Mark(b'{')) - i32::from(*piece == Piece::Mark(b'}'));
            depth == 0
        });
        let end = closing.map_or(self.text.len(), |(_, span)| start + span.start);
        self.offset = (end + 1).min(self.text.len());
        start + 1..end
    }

    fn step(&mut self) {
        match self.rest().as_bytes() {
            [b'<', b'!', b'-', b'-', ..] => _ = self.until("-->"),
            [b'<', b'/', ..] => {
                self.offset += 2;
                let name = self.take_while(|character| !character.is_whitespace() && character != '>');
                self.close(&self.text[name.clone()]);
                self.tag_name(&name);
            }
            [b'<', first, ..] if first.is_ascii_alphabetic() => self.element(),
            [b'{', b'{', ..] if self.framework == Framework::Vue => {
                self.offset += 2;
                let inside = self.until("}}");
                read_snippet(self.reader, inside);
            }
            [b'{', ..] if self.framework == Framework::Svelte => {
                let inside = self.braces();
                self.svelte_block(inside);
            }
            _ => self.offset += 1,
        }
    }

    fn enter(&mut self, name: &'t str) {
        self.open.push((name, self.reader.scope));
        self.reader.open(ScopeKind::Block);
    }

    fn close(&mut self, name: &str) {
        if let Some(index) = self.open.iter().rposition(|(open, _)| *open == name) {
            self.reader.scope = self.open[index].1;
            self.open.truncate(index);
        }
    }

    /// Whether it names a component.
    fn tag_name(&mut self, span: &Span) -> bool {
        let written = &self.text[span.clone()];
        if self.framework == Framework::Vue && written.contains('-') {
            let camel = camel_case(written);
            let [first, second] =
                [with_initial(&camel, true), camel].map(|name| self.reader.name_called(&name, span, Space::DATA));
            let either = self.reader.add(Expr::Either(first, second));
            self.reader.note(span, either);
            return true;
        }
        let is_component = written.starts_with(char::is_uppercase) || written.contains('.');
        is_component.then(|| read_snippet(self.reader, span.clone())).is_some()
    }

    fn element(&mut self) {
        self.offset += 1;
        let span = self.take_while(|character| !character.is_whitespace() && !">/".contains(character));
        let (name, mut attributes) = (&self.text[span.clone()], vec![]);
        while let Some(attribute) = self.attribute() {
            attributes.push(attribute);
        }
        let is_closed = self.text[..self.offset].ends_with('/') || lists_word(VOID_ELEMENTS, name);
        if matches!(name, "script" | "style") {
            self.until(&format!("</{name}"));
            return;
        }
        // A component's props are declared in another file, in too many ways to follow.
        let props = if self.tag_name(&span) { UNKNOWN } else { PRIMITIVE };
        self.enter(name);
        attributes.sort_by_key(|attribute| &self.text[attribute.name.clone()] != "v-for");
        for attribute in attributes {
            match self.framework {
                Framework::Vue => self.vue_attribute(attribute, props),
                Framework::Svelte => self.svelte_attribute(attribute, props),
            }
        }
        if is_closed {
            self.close(name);
        }
    }

    fn attribute(&mut self) -> Option<Attribute> {
        self.take_while(|character| character.is_whitespace() || character == '/');
        if self.rest().starts_with('{') {
            let inside = self.braces();
            return Some(Attribute { name: inside.start..inside.start, value: Some(inside) });
        }
        let name = self.take_while(|character| !character.is_whitespace() && !"=>/".contains(character));
        let value = match self.rest().as_bytes() {
            [b'=', b'"' | b'\'', ..] => {
                self.offset += 2;
                Some(self.until(&self.text[self.offset - 1..self.offset]))
            }
            [b'=', b'{', ..] => {
                self.offset += 1;
                let start = self.braces().start - 1;
                Some(start..self.offset)
            }
            [b'=', ..] => Some(self.take_while(|character| !character.is_whitespace() && character != '>')),
            _ => None,
        };
        (!name.is_empty()).then_some(Attribute { name, value })
    }

    fn prop(&mut self, name: &Span, props: ExprId) {
        let member = self.reader.member_called(props, &camel_case(&self.text[name.clone()]), Space::DATA);
        self.reader.note(name, if props == PRIMITIVE { PRIMITIVE } else { member });
    }

    fn shorthand(&mut self, name: &Span, props: ExprId, longhand: Longhand, lead: usize) {
        self.prop(name, props);
        self.reader.name(name, Space::DATA);
        self.reader.join_shorthand(longhand, lead);
    }

    fn vue_attribute(&mut self, Attribute { name, value }: Attribute, props: ExprId) {
        static LOOP: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s)^\s*\(?(.*?)\)?\s+(?:in|of)\s+(.*)").expect("a valid pattern"));
        let written = &self.text[name.clone()];
        let bound = written.strip_prefix("v-bind:").or(written.strip_prefix(':'));
        let prop = name.end - bound.unwrap_or(written).len()..name.end;
        match value {
            None if bound.is_some() => self.shorthand(&prop, props, Longhand::Quotes, 0),
            Some(value) if written == "v-for" => {
                let Some((pattern, source)) = self.split(&LOOP, &value) else { return };
                let source = read_snippet(self.reader, source);
                let element = self.reader.add(Expr::Element(source));
                self.reader.open(ScopeKind::Block);
                bind_snippet(self.reader, pattern, element);
            }
            Some(value) if written.starts_with('#') || written.starts_with("v-slot") => {
                self.reader.label(&name);
                bind_snippet(self.reader, value, UNKNOWN);
            }
            value => {
                self.prop(&prop, props);
                let is_code = written.starts_with([':', '@']) || written.starts_with("v-") || written == "ref";
                value.filter(|_| is_code).map(|value| read_snippet(self.reader, value));
            }
        }
    }

    /// The two groups of a pattern, in the text at `span`.
    fn split(&self, pattern: &Regex, span: &Span) -> Option<(Span, Span)> {
        let found = pattern.captures(&self.text[span.clone()])?;
        let group = |index| found.get(index).map_or(0..0, |it| span.start + it.start()..span.start + it.end());
        Some((group(1), group(2)))
    }

    fn svelte_attribute(&mut self, Attribute { name, value }: Attribute, props: ExprId) {
        if let Some(inside) = value.clone().filter(|_| name.is_empty()) {
            let written = &self.text[inside.clone()];
            return match written.chars().all(|character| character.is_alphanumeric() || character == '_') {
                true => self.shorthand(&inside, props, Longhand::Equals, 1),
                false if written.starts_with("...") => _ = read_snippet(self.reader, inside.start + 3..inside.end),
                false => self.svelte_block(inside),
            };
        }
        let written = self.text[name.clone()].split('|').next().unwrap_or("");
        let (directive, subject) = written.split_once(':').unwrap_or(("", written));
        let subject = name.start + written.len() - subject.len()..name.start + written.len();
        match (directive, &value) {
            ("use" | "transition" | "in" | "out" | "animate", _) => _ = read_snippet(self.reader, subject),
            ("let", None) => {
                self.prop(&subject, PRIMITIVE);
                self.reader.variable(&subject, Space::DATA, UNKNOWN, 0);
                self.reader.join_shorthand(Longhand::Braces, 0);
            }
            ("let", Some(value)) => return bind_snippet(self.reader, value.start + 1..value.end - 1, UNKNOWN),
            ("bind", None) => self.shorthand(&subject, props, Longhand::Braces, 0),
            ("class" | "style", None) => self.shorthand(&subject, PRIMITIVE, Longhand::Braces, 0),
            ("" | "bind", _) => self.prop(&subject, props),
            _ => _ = self.reader.label(&subject),
        }
        let (resume, Span { start, end }) = (self.offset, value.unwrap_or(0..0));
        self.offset = start;
        while let Some(skipped) = self.text.get(self.offset..end).and_then(|rest| rest.find('{')) {
            self.offset += skipped;
            let inside = self.braces();
            read_snippet(self.reader, inside);
        }
        self.offset = resume;
    }

    fn svelte_block(&mut self, inside: Span) {
        static PARTS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [r"(.*)\sas\s(.*)", r"([^(]*)(\(.*\))?", r"(.*?)(?:\s(?:then|catch)\b(.*))?$", r"\s*([\w$]+)[^(]*\((.*)\)"]
                .map(|pattern| Regex::new(&format!("(?s)^{pattern}")).expect("a valid pattern"))
        });
        let ([each, keyed, awaited, snippet], written) = (&*PARTS, &self.text[inside.clone()]);
        let is_marked = written.starts_with(['#', ':', '/', '@']);
        let keyword = written.split(char::is_whitespace).next().filter(|_| is_marked).unwrap_or("");
        let rest = inside.start + keyword.len()..inside.end;
        match keyword {
            "#each" if let Some((source, rest)) = self.split(each, &rest) => {
                let source = read_snippet(self.reader, source);
                let (element, (pattern, key)) =
                    (self.reader.add(Expr::Element(source)), self.split(keyed, &rest).unwrap_or_default());
                self.enter("each");
                bind_snippet(self.reader, pattern, element);
                read_snippet(self.reader, key);
            }
            "#await" if let Some((source, pattern)) = self.split(awaited, &rest) => {
                read_snippet(self.reader, source);
                self.enter("await");
                bind_snippet(self.reader, pattern, UNKNOWN);
            }
            "#snippet" if let Some((name, parameters)) = self.split(snippet, &rest) => {
                self.reader.declare(&name, Role::Function, Space::DATA);
                self.enter("snippet");
                bind_snippet(self.reader, parameters, UNKNOWN);
            }
            ":then" | ":catch" => bind_snippet(self.reader, rest, UNKNOWN),
            ":else" => _ = written.find("if").map(|at| read_snippet(self.reader, inside.start + at + 2..inside.end)),
            "@const" => _ = read_snippet(self.reader, inside.start + 1..inside.end),
            _ if keyword.starts_with('/') => self.close(&keyword[1..]),
            _ => {
                read_snippet(self.reader, rest);
                keyword.strip_prefix('#').into_iter().for_each(|block| self.enter(block));
            }
        }
    }
}
