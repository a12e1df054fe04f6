//! Reads and outlines the files that a scan has found.

use std::sync::Arc;
use std::time::Duration;

use base::error::Code;
use base::text::secrets::{self, is_credential_file};
use base::text::words::Needle;
use store::fs::paths::Resolved;
use store::fs::read::{MAX_PARSED_BYTES, read_document};
use store::fs::walk::skipped::SkipReason;
use syntax::language::Language;
use syntax::outline::Outline;
use syntax::parser::ParseFailure;

use super::scan::Search;
use crate::source::{NoGrammar, Source};

/// One file that the parser struggles with must not take the whole search's time.
const PARSE_TIME: Duration = Duration::from_secs(10);

impl Search<'_> {
    /// Outlines a file that a scan found, or with a needle at least the parts that hold it. A failure becomes a remark.
    pub fn source(&self, path: &Resolved, needle: Option<&Needle>) -> Option<Source> {
        self.source_by(path, |language, text| self.outline(language, text, needle))
    }

    /// The same, sooner, for a caller that needs no syntax errors.
    pub fn skimmed_source(&self, path: &Resolved) -> Option<Source> {
        self.source_by(path, |language, text| match language.can_skim {
            true => self.index.parser(&self.deadline.within(PARSE_TIME)).skim(language, text).map(Arc::new),
            false => self.outline(language, text, None),
        })
    }

    fn source_by(
        &self,
        path: &Resolved,
        outline: impl FnOnce(Language, &str) -> Result<Arc<Outline>, ParseFailure>,
    ) -> Option<Source> {
        self.progress.tick(|| format!("Parsing {path}"));
        if self.scope.files.contains(path) {
            let source = self.index.source(path, NoGrammar::MatchBraces, self.deadline);
            return source.map_err(|error| self.remark(error.to_string())).ok();
        }
        let text = read_document(path, MAX_PARSED_BYTES, "parse").map_err(|error| match error.code {
            Code::NotFound => {}
            Code::TooLarge => self.skip(SkipReason::TooLarge, path.real()),
            _ => self.skip(SkipReason::Unreadable, path.real()),
        });
        let text = self.showable(path, text.ok()?.text);
        let Some(language) = Language::for_file(path.real(), &text).or(text.contains('{').then_some(Language::Braces))
        else {
            self.skip(SkipReason::NoParser, path.real());
            return None;
        };
        let outline = outline(language, &text).map_err(|failure| self.parse_failed(path, &failure)).ok()?;
        Some(Source { path: path.clone(), text, language, outline })
    }

    /// Whether it is a credential file that the call did not name.
    pub fn hides_values_of(&self, path: &Resolved) -> bool {
        is_credential_file(path.real()) && !self.scope.files.contains(path)
    }

    /// A file's text, as far as this search may show it.
    pub fn showable(&self, path: &Resolved, text: String) -> String {
        if self.hides_values_of(path) { secrets::mask_file(&text) } else { text }
    }

    pub fn outline(
        &self,
        language: Language,
        text: &str,
        needle: Option<&Needle>,
    ) -> Result<Arc<Outline>, ParseFailure> {
        self.index.outline(language, text, needle, &self.deadline.within(PARSE_TIME))
    }

    pub fn parse_failed(&self, path: &Resolved, failure: &ParseFailure) {
        if let ParseFailure::Unavailable(_) = failure {
            self.remark(failure.to_error("Files").to_string());
        }
        let is_late = *failure == ParseFailure::OutOfTime;
        self.skip(if is_late { SkipReason::OutOfTime } else { SkipReason::ParserFailed }, path.real());
    }
}
