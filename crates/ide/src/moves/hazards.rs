//! What a definition's move could break while the program runs, though it compiles.

use std::path::Path;

use regex::Regex;

use super::cycles::{closing_edge, loaded_from};
use super::import_edits::ImportEdits;
use super::mover::{Mover, refusal};
use super::needs::{Need, needs};
use super::specifiers::place_dependence;
use super::users::Moved;
use base::error::Result;
use base::text::reply::listed;
use semantics::importers::import_word;
use semantics::value::FileId;
use syntax::import_statements::Item;

impl Mover<'_> {
    /// Two modules that import each other work in JavaScript, unless one needs the other's value while it loads.
    pub fn check_cycle(&self, is_still_imported: bool, remarks: &mut Vec<String>) -> Result<()> {
        let Moved { name, from, to, is_type } = self.moved;
        let imports_value = |edits: &ImportEdits, target: &Path| {
            let leads_there = |(statement, index, item): &(usize, usize, Item)| {
                !item.is_type
                    && edits.is_top_level(*statement)
                    && edits.is_kept(*statement, *index)
                    && edits.target(self.analyzer, *statement, *index).as_deref() == Some(target)
            };
            edits.items().iter().any(leads_there)
        };
        let taken: Vec<_> = self.left_behind.iter().filter(|word| self.inside[*word].is_value).collect();
        let (new_forth, new_back) = (is_still_imported && !is_type, !taken.is_empty());
        let goes_forth = new_forth || imports_value(&self.source, to);
        let comes_back = new_back || self.destination.as_ref().is_some_and(|it| imports_value(it, from));
        if !(goes_forth && comes_back && (new_forth || new_back)) {
            return Ok(());
        }
        let is_early = |need: Option<&Need>| need.is_some_and(|need| need.at_load.is_some());
        let why = if new_back {
            format!("'{name}' needs {} from there", listed(&taken, 5))
        } else {
            "the destination imports from there".to_owned()
        };
        if self.is_python()
            || is_early(self.outside.get(name))
            || taken.iter().any(|word| is_early(self.inside.get(*word)))
        {
            return Err(refusal(format!(
                "{} would import the destination, and {why}, so one of the two would fail to load. Move those first",
                self.source.file.path
            )));
        }
        remarks.push(format!("The two files now import each other, since {why}."));
        Ok(())
    }

    /// Circles through other modules.
    pub fn check_wider_cycles(&mut self, is_still_imported: bool) -> Result<()> {
        let (from, to) = (self.moved.from.to_owned(), self.moved.to.to_owned());
        self.new_edges.extend(is_still_imported.then(|| (from.clone(), to.clone())));
        self.new_edges.extend((!self.left_behind.is_empty()).then_some((to, from)));
        self.dropped_edges.extend(self.source.dropped_edges(self.analyzer));
        let show = |path| self.analyzer.files.search.scope.resolver.show(path);
        if !self.is_python() && !self.moved.is_type {
            let (name, loaded) =
                (self.moved.name, loaded_from(self.analyzer, self.moved.to, &self.new_edges, &self.dropped_edges));
            let was_loaded = loaded_from(self.analyzer, self.moved.from, &[], &[]);
            let uses_it_early = |&id: &FileId| {
                let (path, need) =
                    (self.analyzer.file(id).path.real(), needs(self.analyzer, id, |_| true).remove(name));
                let is_it =
                    |offset| self.analyzer.declarations_at(id, offset).iter().any(|def| def.file == self.source.id);
                // A new file that takes the old one's place in a circle loads right after it.
                let is_as_before = self.destination.is_none() && was_loaded.contains(path);
                id != self.source.id
                    && path != self.moved.to
                    && !is_as_before
                    && need.and_then(|it| it.at_load).is_some_and(is_it)
            };
            let mut holders = self.analyzer.files.all_holding(name, self.source.file.language.family).into_iter();
            if let Some(user) =
                holders.find(|id| loaded.contains(self.analyzer.file(*id).path.real()) && uses_it_early(id))
            {
                let user = &self.analyzer.file(user).path;
                return Err(refusal(format!(
                    "{user} needs '{name}' while it loads, and the destination's imports lead to {user}"
                )));
            }
        }
        match self.is_python().then(|| closing_edge(self.analyzer, &self.new_edges, &self.dropped_edges)).flatten() {
            Some((importer, module)) => Err(refusal(format!(
                "{} would import {}, whose own imports lead back to it",
                show(importer),
                show(module)
            ))),
            None => Ok(()),
        }
    }

    /// Refuses to part a definition from the statements that change it, or from a variable that others change.
    pub fn check_state(&self) -> Result<()> {
        let (file, name) = (self.source.file, self.moved.name);
        let is_outside = |offset: &usize| !self.spans.iter().any(|span| span.contains(offset));
        let starts = |pattern: String| {
            Regex::new(&pattern)
                .map(|it| it.find_iter(&file.text).map(|found| found.start()).collect::<Vec<_>>())
                .unwrap_or_default()
        };
        let is_code = |offset: &usize| self.source.outline.is_code(*offset);
        if let Some(offset) =
            starts(format!(r"(?m)^{}[.\[]", regex::escape(name))).into_iter().filter(is_outside).find(is_code)
        {
            return Err(refusal(format!(
                "{} goes on to set '{name}' up, and would be left behind",
                file.place(offset)
            )));
        }
        for word in self.left_behind.iter().map(String::as_str).chain([name]).filter(|_| self.is_python()) {
            if let Some(offset) = starts(format!(r"\bglobal [\w, ]*\b{word}\b")).into_iter().find(is_code) {
                return Err(refusal(format!(
                    "{} assigns to '{word}', of which another module would only have a copy",
                    file.place(offset)
                )));
            }
        }
        Ok(())
    }

    /// What the moved code may depend on besides names.
    pub fn doubts(&self, code: &str, is_still_imported: bool) -> Vec<String> {
        let is_decorated =
            code.lines().any(|line| line.starts_with('@') && !line.contains("dataclass") && !line.contains("overload"));
        let decorated = (is_decorated && !is_still_imported).then(|| {
            "If its decorator registers it, as a route or a fixture, the new file must be loaded for that.".to_owned()
        });
        let located = (self.moved.from.parent() != self.moved.to.parent()).then(|| place_dependence(code)).flatten();
        let located = located.map(|word| format!("It uses {word}, and is now in another folder."));
        [decorated, located, self.patched_names()].into_iter().flatten().collect()
    }

    /// Python code may replace a module's name, as tests do, and the moved code would not see that.
    fn patched_names(&self) -> Option<String> {
        let module = import_word(self.moved.from);
        let words =
            self.inside.iter().filter(|(_, need)| need.is_declared).map(|(word, _)| &**word).chain([self.moved.name]);
        let words: Vec<_> = words.map(regex::escape).collect();
        let patch =
            Regex::new(&format!(r#"\b{}(\.|,\s*["'])({})(["']|\s*=[^=])"#, regex::escape(module), words.join("|")))
                .ok()?;
        let mut files = if self.is_python() {
            self.analyzer.files.all_holding(module, self.source.file.language.family)
        } else {
            vec![]
        };
        files.retain(|&id| patch.is_match(&self.analyzer.file(id).text));
        let paths = listed(files.iter().map(|&id| &self.analyzer.file(id).path), 5);
        (!files.is_empty())
            .then(|| format!("These may still patch it, or a name that it uses, in its old module: {paths}"))
    }
}
