//! The definitions that call or name a symbol.

use std::collections::BTreeSet;

use base::text::Span;
use base::text::words::last_word;
use index::search::ranking::{is_bundled, is_test};
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::occurrences::{Occurrence, Place, Verdict};
use semantics::value::{Def, FileId};
use store::fs::paths::Resolved;
use syntax::names::model::{Expr, Role};
use syntax::outline::Symbol;
use syntax::references::{is_call, is_function_call, mentions};

use crate::overloads::is_declared_by;
use crate::references::{Subject, each_use};
use crate::target::Target;

const ENOUGH_USES: usize = 200;

/// A use, with the definition that it stands in.
pub struct Caller {
    pub file: FileId,
    pub offset: usize,
    /// Empty at the top level of a file.
    pub name: String,
    /// Only its spelling ties it to the symbol.
    pub is_by_name: bool,
    pub is_test: bool,
    /// For a test: the function through which it reaches the symbol, if it does not call it.
    pub through: Option<String>,
    /// Its further uses in the same definition.
    pub more_offsets: Vec<usize>,
    pub(crate) enclosing: Option<Span>,
    /// One of its uses there is a call. For a test, so is each step on its way to the symbol.
    pub calls: bool,
}

/// The title of the nearest `it('…')` or `test('…')` before `offset`.
fn test_title(text: &str, offset: usize) -> Option<&str> {
    text[..offset].lines().rev().find_map(|line| {
        let rest =
            ["it(", "test(", "it ", "it.", "test."].iter().find_map(|start| line.trim_start().strip_prefix(start))?;
        rest.split(['"', '\'', '`']).nth(1)
    })
}

pub(crate) fn is_called(file: &File, name: &Span) -> bool {
    file.names.constructs.call_at(name.end).is_some() || is_call(file.language, &file.text, name)
}

struct Collector<'a> {
    analyzer: &'a Analyzer<'a>,
    target: &'a Target<'a>,
    callers: Vec<Caller>,
}

impl Collector<'_> {
    fn add(&mut self, id: FileId, name: &Span, verdict: Verdict, calls: bool) {
        let (file, target) = (self.analyzer.file(id), self.target);
        // Where there are overloads, a use that is no call may mean any of them.
        let is_judged = calls || self.analyzer.rules(id).has_overloads;
        let verdict = verdict.max(if is_judged { target.takes(self.analyzer, id, name) } else { Verdict::Own });
        let (outline, offset) = (&file.outline, name.start);
        let symbol = (outline.around(offset).find(|symbol| !outline.is_local(symbol) && symbol.kind.is_callable()))
            .or_else(|| outline.around(offset).last());
        // A class's own initialisers may call its constructor.
        let own = symbol.filter(|it| target.constructed.is_none() || it.kind.is_callable());
        let is_in = |def: &Def| def.file == id && own.is_some_and(|it| is_declared_by(self.analyzer, *def, it));

        if verdict == Verdict::Other || target.meant.iter().chain([&target.main]).any(is_in) {
            return;
        }
        let name = symbol.map(|symbol| outline.qualified_name(symbol)).unwrap_or_default();
        let is_test = is_test(file.path.shown()) || name.starts_with("tests.");
        let title = (is_test && symbol.is_none()).then(|| test_title(&file.text, offset)).flatten();
        let (name, is_by_name) = (title.map_or(name, |title| format!("\"{title}\"")), verdict == Verdict::Unknown);
        let enclosing = symbol.map(|symbol| symbol.name_span.clone());
        match self.callers.iter_mut().find(|it| it.file == id && it.name == name && it.is_by_name == is_by_name) {
            Some(known) => {
                known.more_offsets.push(offset);
                known.calls |= calls;
            }
            None => {
                let (through, more_offsets) = (None, vec![]);
                self.callers.push(Caller {
                    file: id,
                    offset,
                    name,
                    is_by_name,
                    is_test,
                    through,
                    more_offsets,
                    enclosing,
                    calls,
                })
            }
        }
    }

    fn add_use(&mut self, id: FileId, found: &Occurrence) {
        let (file, target, span) = (self.analyzer.file(id), self.target, &found.span);
        let is_declared =
            file.names.use_at(span.start).is_some_and(|it| matches!(file.names[it.value], Expr::Declared(_)));
        let is_definition = is_declared || file.outline.around(span.start).any(|it| it.name_span.end == span.end);
        // A result's type, or a base class.
        let is_in_head = |it: &Symbol| {
            let end = it.body.as_ref().filter(|_| it.kind.is_type()).map_or(it.name_span.start, |body| body.start);
            (it.declaration.start..end).contains(&span.start)
        };
        let has_other_form = target.is_function
            && !file.outline.around(span.start).any(is_in_head)
            && is_function_call(file.language, &file.text, span);
        let called = target.with_keyword(&file.text, span);
        let destroys = target.constructed.is_some() && file.text[..span.start].ends_with('~');
        let calls =
            found.place == Place::Code && !destroys && (called != *span || is_called(file, span) || has_other_form);
        // Most uses of a class have nothing to do with its constructor, though Java's `Cart::new` has.
        let is_other_use = target.constructed.is_some() && !calls && !file.text[span.end..].starts_with("::new");
        let is_left_out = is_definition || file.outline.imports.contains(span.start) || is_other_use;
        if !is_left_out && !target.is_of_sibling(self.analyzer, id, span.start) {
            self.add(id, &called, found.verdict(), calls);
        }
    }

    /// Returns whether some files were left unread.
    fn add_uses(&mut self, entity: &Entity, admits: &dyn Fn(&Resolved) -> bool) -> bool {
        let is_in_bundle = is_bundled(self.analyzer.file(entity.file).path.shown());
        let admits = |path: &Resolved| (is_in_bundle || !is_bundled(path.shown())) && admits(path);
        let unparsed = each_use(self.analyzer, Subject::Symbol(entity), admits, |id, found| {
            found.iter().filter(|it| it.verdict() != Verdict::Other).for_each(|it| self.add_use(id, it));
            self.callers.len() < ENOUGH_USES
        });
        unparsed > 0
    }

    /// The calls in a function that have one of these words for a name, as `super(1)`, `self.init(1)` and `new self` have.
    fn add_keyword_calls(&mut self, function: Def, keywords: &[&str]) {
        let (file, start) = (self.analyzer.file(function.file), self.analyzer.declaration(function).start as usize);
        let Some(symbol) = file.outline.around(start).find(|it| it.kind.is_callable()) else { return };
        let (from, text) = (symbol.name_span.end, &file.text);
        for keyword in keywords {
            for span in mentions(file.language, text.get(from..symbol.declaration.end).unwrap_or(""), keyword) {
                let span = from + span.start..from + span.end;
                let called = self.target.with_keyword(text, &span);
                let calls = match *keyword {
                    _ if called != span => true,
                    "self" | "static" => last_word(text[..span.start].trim_end_matches(' ').as_bytes()) == b"new",
                    _ => {
                        file.language.is_keyword(keyword)
                            && is_function_call(file.language, text, &span)
                            && !text[span.end..].starts_with('.')
                    }
                };
                if calls && file.outline.is_code(span.start) {
                    self.add(function.file, &called, Verdict::Own, true);
                }
            }
        }
    }
}

/// One for each definition that uses the symbol, and whether some files were left unread.
pub(crate) fn callers_of<'a>(
    analyzer: &'a Analyzer<'a>,
    target: &'a Target<'a>,
    admits: &dyn Fn(&Resolved) -> bool,
) -> (Vec<Caller>, bool) {
    let mut all = Collector { analyzer, target, callers: vec![] };
    let mut is_partial = all.add_uses(&target.entity, admits);
    let heirs: Vec<_> = match target.constructed {
        Some(class) => {
            is_partial |= class != target.main && all.add_uses(&analyzer.entity(class), admits);
            target.overloads.iter().for_each(|&own| all.add_keyword_calls(own, &["this"]));
            let methods = BTreeSet::from_iter(analyzer.inside(class, Role::Function).chain(target.overloads.clone()));
            methods.into_iter().for_each(|own| all.add_keyword_calls(own, &["self", "static"]));
            let is_next = |subclass: &Def| {
                let bases = analyzer.bases(&analyzer.own_instance(*subclass));
                bases.iter().flat_map(|base| analyzer.constructors(base)).any(|def| target.overloads.contains(&def))
            };
            let subclasses: Vec<_> = analyzer.subtypes(class).into_iter().filter(is_next).collect();
            // Where constructors are overloaded, a subclass inherits none.
            let inherits = |it: &&Def| {
                !analyzer.rules(class.file).has_overloads && analyzer.own_constructors(**it).next().is_none()
            };
            subclasses.iter().filter(inherits).for_each(|&it| is_partial |= all.add_uses(&analyzer.entity(it), admits));
            subclasses.into_iter().flat_map(|it| analyzer.own_constructors(it)).collect()
        }
        None => {
            let members = target.entity.declarations.iter().copied().filter(|&def| analyzer.is_member(def));
            members.filter(|&def| analyzer.overridden(def).first() == Some(&target.main)).collect()
        }
    };
    heirs
        .into_iter()
        .filter(|def| admits(&analyzer.file(def.file).path))
        .for_each(|def| all.add_keyword_calls(def, &["super", "base"]));
    all.callers.sort_by_key(|caller| caller.is_by_name);
    (all.callers, is_partial)
}
