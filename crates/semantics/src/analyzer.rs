//! A resolver with language servers beside it. It judges whose each use of a symbol is: see `entity`, `verdict` and
//! `occurrences`.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use base::deadline::Deadline;
use index::search::scan::Search;
use lsp::pool::Pool;

use super::files::Files;
use super::resolver::NameResolver;
use super::servers::Servers;

pub struct Analyzer<'a> {
    resolver: NameResolver<'a>,
    pub servers: Servers<'a>,
}

impl<'a> Deref for Analyzer<'a> {
    type Target = NameResolver<'a>;

    fn deref(&self) -> &NameResolver<'a> {
        &self.resolver
    }
}

impl DerefMut for Analyzer<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.resolver
    }
}

impl<'a> Analyzer<'a> {
    /// After `deadline`, every answer is unknown.
    pub fn new(search: &'a Search<'a>, pool: &'a Arc<Pool>, deadline: Deadline) -> Self {
        let servers = Servers::new(pool, search.scope.resolver, deadline.clone());
        Self { resolver: NameResolver::new(Files::new(search, deadline)), servers }
    }
}
