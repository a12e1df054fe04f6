//! All that one parse of a file gives.

use std::sync::Arc;

use base::text::Span;
use serde::{Deserialize, Serialize};

use super::names::model::Names;
use super::outline::{Outline, Symbol};

/// A search that needs only the outline asks for that alone, which costs less.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileFacts {
    /// Its symbols, and which bytes are imports, comments and strings.
    pub outline: Arc<Outline>,
    /// Its scopes, declarations and uses, and its constructs. They are empty in a language whose scopes are not read.
    pub names: Arc<Names>,
}

impl FileFacts {
    /// The symbol whose name ends where `name` does.
    pub fn symbol_named_at(&self, name: &Span) -> Option<&Symbol> {
        self.outline.symbols.iter().find(|symbol| symbol.name_span.end == name.end)
    }

    /// The decorators, annotations or attributes of the symbol whose name is at `name`.
    pub fn decorators_of(&self, name: &Span) -> impl Iterator<Item = Span> {
        let head = self.symbol_named_at(name).map_or(0..0, |symbol| symbol.decorators_start..symbol.name_span.start);
        self.outline.decorators.from(head.start).take_while(move |decorator| decorator.end <= head.end)
    }
}
