//! A refactoring's doubts in words: the error that stops it, or the note on what it has left.

use base::error::{Code, Error, Result};
use base::text::reply::{counted, listed};
use ide::check::doubt::{Concern, Doubt};
use ide::check::draft::Plan;
use serde::Serialize;
use serde_json::Value;
use store::commit::workspace_edit::WorkspaceEdit;

use crate::reply::marked;

const MAX_ROWS: usize = 30;

fn title(concern: &Concern) -> String {
    match concern {
        Concern::UnknownUse => "These may or may not mean this symbol",
        Concern::NameInString => "These strings may be read as its name",
        Concern::Template => "These templates may use it",
        Concern::OtherLanguage => "These may name it from a config or another language",
        Concern::LostDefault => "These may pass undefined for a default that is gone",
        Concern::SideEffects => "Arguments with side effects would change places here, or go",
        Concern::LibraryMember => {
            "A library or a framework may expect this as it is, as when it overrides a library's member"
        }
        Concern::BuiltName => "Its name may be put together at run time here",
        Concern::StoredName => "The name may also be in stored data, a database or a command line",
        Concern::OldPath => "These may name the old path",
        Concern::OwnLocation => "These find files from their own folder, which changes",
        Concern::ComputedImport => "These imports are put together at run time, and may lead to it",
        Concern::Mock => "These mocks would no longer stand in for it, or for what it uses",
        Concern::Directive => "Only one of the two files has this directive",
        Concern::ImportCycle => "This package would be loaded by a module that it imports",
        Concern::NewlyLoaded => "Importing the package would now load these, or what they import",
        Concern::LoadTimeSetup => "The moved code may rely on this, which stays behind",
        Concern::NoLongerRun => {
            "These run when the old file loads, and a user of the moved code would no longer load it"
        }
        Concern::Registration => "These collect subclasses, and would miss it until its new module is imported",
        Concern::Implicit => "These may implement or call it without naming it",
        Concern::Unused => "Nothing would use these any more, which does not compile",
        Concern::NotACall => "These use it without calling it, so its arguments cannot be followed",
        Concern::OtherShape => "These have a shape that cannot be rewritten",
        Concern::UnsafeMatch(why) => return format!("These matches cannot be replaced safely, since {why}"),
        Concern::Unread(why) => return format!("These could not be read ({})", why.words()),
        Concern::SyntaxError => "These would have a syntax error",
        Concern::LostImport => "These imports would no longer lead to their module",
        Concern::LostName => "A name here would no longer be found",
        Concern::ChangedMeaning => "These would mean something else",
        Concern::LostAccess => "These would lose access to what they use",
        Concern::TypeError(message) => {
            return format!("The language server finds a new error: {}", message.trim_end_matches('.'));
        }
    }
    .to_owned()
}

fn place(doubt: &Doubt) -> String {
    if doubt.line == 0 { doubt.path.clone() } else { format!("{}:{}", doubt.path, doubt.line) }
}

/// The call that a refactoring answers, so that its refusal can give the next one.
pub struct Refactoring {
    tool: &'static str,
    arguments: Value,
}

impl Refactoring {
    pub fn new(tool: &'static str, input: &impl Serialize) -> Self {
        Self { tool, arguments: serde_json::to_value(input).unwrap_or_default() }
    }

    fn call_with(&self, name: &str, value: Value) -> String {
        let mut arguments = self.arguments.as_object().cloned().unwrap_or_default();
        arguments.insert(name.to_owned(), value);
        arguments.retain(|_, value| !value.is_null());
        format!("{} {}", self.tool, Value::from(arguments))
    }

    fn refusal(&self, doubts: &[Doubt]) -> Error {
        let (shown, rest) = doubts.split_at(doubts.len().min(MAX_ROWS));
        let verb = if doubts.len() == 1 { "is" } else { "are" };
        let mut lines = vec![format!("Nothing was written: {} {verb} in doubt.", counted(doubts.len(), "place"))];
        for alike in shown.chunk_by(|one, other| one.concern == other.concern) {
            lines.push(marked(format!("{}:", title(&alike[0].concern))));
            lines.extend(
                alike.iter().map(|it| if it.line == 0 { place(it) } else { format!("{}: {}", place(it), it.code) }),
            );
        }
        let mut error = Error::new(Code::Ambiguous, lines.join("\n"));
        if !rest.is_empty() {
            error = error.remark(format!("And, less likely: {}", listed(rest.iter().map(place), 40)));
        }
        let takeable: Vec<_> =
            shown.iter().filter(|it| it.concern.can_be_taken()).map(|it| Value::from(place(it))).collect();
        if let Some(taken) = self.arguments.get("also").filter(|_| !takeable.is_empty()) {
            let also = taken.as_array().into_iter().flatten().cloned().chain(takeable).collect();
            error = error.remark(format!("To change those lines too: {}", self.call_with("also", also)));
            error = error.remark("If only some of them should change, keep those in also, and add leave_rest.");
        }
        error.remark(format!(
            "To write what is certain, and leave these to you: {}",
            self.call_with("leave_rest", true.into())
        ))
    }

    /// The edit, unless it has doubts and the call has no `leave_rest`. `remarks` gets the plan's notes.
    pub fn settle(&self, Plan { edit, doubts, notes }: Plan, remarks: &mut Vec<String>) -> Result<WorkspaceEdit> {
        if !doubts.is_empty() && self.arguments["leave_rest"] != true {
            return Err(self.refusal(&doubts));
        }
        remarks.extend(notes);
        for alike in doubts.chunk_by(|one, other| one.concern == other.concern).take(8) {
            remarks.push(format!(
                "Left to you: {}. {}.",
                listed(alike.iter().map(place), 12),
                title(&alike[0].concern)
            ));
        }
        Ok(edit)
    }
}
