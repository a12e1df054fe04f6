//! Reads and parses a file through the index's cache of facts.

use std::sync::Arc;

use base::deadline::Deadline;
use base::error::{Code, Error, Result};
use base::text::words::Needle;
use store::fs::paths::Resolved;
use store::fs::read::{MAX_PARSED_BYTES, read_document};
use syntax::facts::FileFacts;
use syntax::language::Language;
use syntax::outline::Outline;
use syntax::parser::ParseFailure;

use super::source::{NoGrammar, Source};
use super::store::Index;

impl Index {
    /// With a needle, the outline may lack what is not around its hits.
    pub fn outline(
        &self,
        language: Language,
        text: &str,
        needle: Option<&Needle>,
        deadline: &Deadline,
    ) -> Result<Arc<Outline>, ParseFailure> {
        self.facts.outline(self.parser(deadline), language, text, needle)
    }

    pub fn facts(&self, language: Language, text: &str, deadline: &Deadline) -> Result<FileFacts, ParseFailure> {
        self.facts.facts(self.parser(deadline), language, text)
    }

    pub fn source(&self, path: &Resolved, no_grammar: NoGrammar, deadline: &Deadline) -> Result<Source> {
        let text = read_document(path, MAX_PARSED_BYTES, "parse")?.text;
        self.parse(path, text, no_grammar, deadline)
    }

    pub fn parse(&self, path: &Resolved, text: String, no_grammar: NoGrammar, deadline: &Deadline) -> Result<Source> {
        let by_braces = (no_grammar == NoGrammar::MatchBraces && text.contains('{')).then_some(Language::Braces);
        let language = Language::for_file(path.real(), &text).or(by_braces).ok_or_else(|| unsupported(path))?;
        let outline = self.outline(language, &text, None, deadline).map_err(|failure| {
            failure.to_error(path).remark("read_file, search_code and search_replace need no parser.")
        })?;
        Ok(Source { path: path.clone(), text, language, outline })
    }
}

fn unsupported(path: &Resolved) -> Error {
    let extension = path.real().extension().map(|ending| format!(".{}", ending.to_string_lossy())).unwrap_or_default();
    let supported = Language::ALL.iter().flat_map(|language| language.extensions()).collect::<Vec<_>>().join(" ");
    Error::new(Code::Unsupported, format!("Unsupported extension '{extension}' in {path}. Supported: {supported}"))
}
