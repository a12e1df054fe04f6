//! A line that keeps a refactoring from being certain.

use std::collections::HashSet;
use std::path::Path;

use base::text::lines::Lines;
use base::text::reply::shorten_around;
use base::text::secrets::is_credential_file;
use semantics::files::File;
use store::fs::paths::Resolved;
use store::fs::walk::skipped::SkipReason;
use syntax::language::Language;

/// In the order in which a reply lists them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    /// It may or may not mean the symbol.
    UnknownUse,
    NameInString,
    Template,
    /// It is code in a language that can reach the symbol, or a config that may name it.
    OtherLanguage,
    /// The argument may ask for a default that the parameter no longer has.
    LostDefault,
    /// Arguments with side effects would change places, or go.
    SideEffects,
    LibraryMember,
    BuiltName,
    /// The name is also in stored data.
    StoredName,
    /// It may name the old path.
    OldPath,
    /// It finds files from its own place.
    OwnLocation,
    ComputedImport,
    /// A test replaces the old module, or a name in it.
    Mock,
    /// The two files have different directives.
    Directive,
    ImportCycle,
    /// The package's entry would load it, or its imports, and did not before.
    NewlyLoaded,
    /// The moved code may rely on this having run.
    LoadTimeSetup,
    /// It runs when its module loads, and a user of the moved code would no longer load that.
    NoLongerRun,
    /// It collects subclasses, and would miss one whose module is not loaded.
    Registration,
    /// It implements the function without declaring it, or calls it without saying so.
    Implicit,
    /// The language forbids a name that nothing uses.
    Unused,
    NotACall,
    /// A call or an override whose shape cannot be rewritten.
    OtherShape,
    /// A match of a code pattern that cannot be replaced safely, and why.
    UnsafeMatch(&'static str),
    Unread(SkipReason),
    SyntaxError,
    LostImport,
    LostName,
    ChangedMeaning,
    LostAccess,
    TypeError(String),
}

impl Concern {
    /// Whether `also` can take its line into the change.
    pub fn can_be_taken(&self) -> bool {
        *self <= Self::SideEffects
    }
}

#[derive(Clone, Debug)]
pub struct Doubt {
    pub concern: Concern,
    /// As replies show it.
    pub path: String,
    /// 0 for a whole file.
    pub line: usize,
    pub code: String,
    /// Lower for one that is likelier to need the change.
    pub unlikelihood: u8,
}

/// The number of the line at `offset`, and as much of that line as may be shown.
pub fn excerpt(path: &Resolved, lines: &Lines, offset: usize) -> (usize, String) {
    let line = lines.number_at(offset).min(lines.count().max(1));
    let focus = offset.saturating_sub(lines.start(line)).min(lines.line(line).len());
    let code =
        if is_credential_file(path.real()) { "[hidden]".into() } else { shorten_around(lines.line(line), focus, 140) };
    (line, code.trim().to_owned())
}

impl Doubt {
    pub fn new(concern: Concern, path: &Resolved, lines: &Lines, offset: usize) -> Self {
        let (line, code) = excerpt(path, lines, offset);
        Self { concern, path: path.to_string(), line, code, unlikelihood: 0 }
    }

    pub fn at(concern: Concern, file: &File, offset: usize) -> Self {
        Self::new(concern, &file.path, &Lines::new(&file.text), offset)
    }

    pub fn of_file(concern: Concern, path: String) -> Self {
        Self { concern, path, line: 0, code: String::new(), unlikelihood: 0 }
    }
}

/// The skipped files that may need a change. `matters` is given a file's language.
pub fn unread(skipped: Vec<(SkipReason, String)>, matters: impl Fn(Language) -> bool) -> Vec<Doubt> {
    let may_need_change = |(reason, path): &(SkipReason, String)| {
        !matches!(reason, SkipReason::Special | SkipReason::Link | SkipReason::NoParser)
            && Language::for_path(Path::new(path)).is_some_and(&matters)
    };
    skipped
        .into_iter()
        .filter(may_need_change)
        .map(|(reason, path)| Doubt::of_file(Concern::Unread(reason), path))
        .collect()
}

/// One for each line, the likeliest first.
pub fn in_order(mut doubts: Vec<Doubt>) -> Vec<Doubt> {
    let mut seen = HashSet::new();
    doubts.sort_by_key(|doubt| (doubt.concern.clone(), doubt.unlikelihood));
    doubts.retain(|doubt| seen.insert((doubt.path.clone(), doubt.line)));
    doubts
}
