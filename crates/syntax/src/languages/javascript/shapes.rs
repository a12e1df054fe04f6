//! Which JavaScript bindings, properties and assignments are definitions. Both outliners ask here.

use base::text::Span;

use crate::builder::Builder;
use crate::outline::Kind;

/// What a name is given, seen through casts and parentheses.
#[derive(Clone, Debug)]
pub enum Value {
    Function { body: Option<Span> },
    Class { body: Span },
    Object(Span),
    Require,
    Identifier,
    Other,
}

impl Value {
    fn kind(&self, as_function: Kind, otherwise: Kind) -> Kind {
        match self {
            Self::Function { .. } => as_function,
            Self::Class { .. } => Kind::Class,
            _ => otherwise,
        }
    }

    fn body(&self) -> Option<Span> {
        match self {
            Self::Function { body } => body.clone(),
            Self::Class { body } | Self::Object(body) => Some(body.clone()),
            _ => None,
        }
    }

    fn is_code(&self) -> bool {
        matches!(self, Self::Function { .. } | Self::Class { .. })
    }

    /// An object is kept only if it turns out to hold a definition.
    fn may_define(&self) -> bool {
        self.is_code() || matches!(self, Self::Object(_))
    }
}

/// A name with its value, and the statement or member that holds both.
pub struct Binding {
    pub name: Span,
    pub span: Span,
    pub value: Value,
    pub in_function: bool,
}

impl Binding {
    pub fn variable(self, builder: &mut Builder) {
        if matches!(self.value, Value::Require) {
            builder.imports.push(self.span);
        } else if !self.in_function || self.value.may_define() {
            let draft = builder.define(self.value.kind(Kind::Function, Kind::Variable), self.name, self.span);
            draft.body(self.value.body()).needs_children = self.in_function && !self.value.is_code();
            draft.symbol.is_minor = draft.needs_children;
        }
    }

    pub fn class_field(self, builder: &mut Builder) {
        builder.define(self.value.kind(Kind::Method, Kind::Field), self.name, self.span).body(self.value.body());
    }

    pub fn object_property(self, builder: &mut Builder) {
        if self.value.may_define() {
            let draft = builder.define(self.value.kind(Kind::Method, Kind::Field), self.name, self.span);
            draft.body(self.value.body()).needs_children = !self.value.is_code();
            draft.symbol.is_minor = self.in_function;
        }
    }

    pub fn default_export(self, builder: &mut Builder) {
        if !matches!(self.value, Value::Identifier) {
            builder
                .define(self.value.kind(Kind::Function, Kind::Variable), self.name, self.span)
                .body(self.value.body());
        }
    }

    /// `owner.name = value`. `own_name` is the name of a function or class expression, if it has one.
    pub fn assignment(self, builder: &mut Builder, text: &str, owner: &str, own_name: Option<Span>) {
        if !owner.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '$' | '.')) {
            return;
        }
        let is_whole_module = owner == "module" && &text[self.name.clone()] == "exports";
        let is_export = is_whole_module || matches!(owner, "exports" | "module.exports");
        let is_declared = is_export || owner.ends_with(".prototype") || !self.in_function;
        let is_kept_anyway =
            self.value.is_code() || is_declared && !matches!(self.value, Value::Identifier | Value::Require);
        if matches!(self.value, Value::Require) && is_export {
            builder.imports.push(self.span.clone());
        }
        if !is_kept_anyway && !self.value.may_define() {
            return;
        }
        let (name, owner) = match own_name.filter(|_| is_whole_module) {
            Some(own_name) => (own_name, "this"),
            None => (self.name, owner.strip_suffix(".prototype").unwrap_or(owner)),
        };
        let kind = match is_export {
            true => self.value.kind(Kind::Function, Kind::Variable),
            false => self.value.kind(Kind::Method, Kind::Field),
        };
        let draft = builder.define(kind, name, self.span);
        draft.body(self.value.body()).owner(Some(owner).filter(|owner| *owner != "this")).needs_children =
            !is_kept_anyway;
    }
}

/// A property key without its quotes.
pub fn key_span(text: &str, key: Span) -> Span {
    if key.len() >= 2 && text[key.start..].starts_with(['"', '\'']) { key.start + 1..key.end - 1 } else { key }
}

/// The `default` keyword of the export at `start`, which names what it exports.
pub fn default_keyword(text: &str, start: usize) -> Span {
    let at = start + text[start..].find("default").unwrap_or(0);
    at..at + "default".len()
}
