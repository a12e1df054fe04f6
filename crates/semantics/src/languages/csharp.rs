//! C#'s global usings, and its properties that are named as their types.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use store::fs::read::read_found;
use syntax::names::model::{Expr, Role, Traits};

use crate::language::LanguageSemantics;
use crate::resolver::NameResolver;
use crate::value::{Meaning, Sought, Target, Value, defs_of, only};

pub struct CSharp;

struct GlobalUsings(Vec<String>);

/// The namespaces that some C# file or project imports for all its files.
fn global_usings<'r>(r: &'r NameResolver) -> &'r [String] {
    static USING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:global\s+using\s+(?:global::)?|<Using\s+Include=")([\w.]+)[;"]"#).expect("a valid pattern")
    });
    &r.state(|| {
        let mut files = r.search.files_where(|path| path.extension().is_some_and(|it| it == "csproj" || it == "props"));
        files.extend(r.files_containing("global").iter().map(|hit| hit.path.real().to_owned()));
        let texts: Vec<_> = files.iter().filter_map(|file| read_found(file)).collect();
        let found: BTreeSet<_> =
            texts.iter().flat_map(|text| USING.captures_iter(text)).map(|it| it[1].to_owned()).collect();
        GlobalUsings(found.into_iter().collect())
    })
    .0
}

/// In C#'s `Color.Red`, `Color` is the type, even where a property of that type has its name.
fn type_behind_property(r: &NameResolver, found: &Meaning, offset: u32, sought: Sought) -> Option<Meaning> {
    defs_of(found).find(|&def| r.role(def) == Role::Field)?;
    let next = r.names(sought.from).use_at(offset as usize + sought.word.len() + 1)?;
    let [Value::Instance(named, _)] = r.values_of(found)[..] else { return None };
    (r.name_of(named) == sought.word).then_some(())?;
    let word = r
        .sought(sought.from, next.value)
        .filter(|_| matches!(r.names(sought.from)[next.value], Expr::Member { .. }))?
        .word;
    let member = r.declaration(defs_of(&r.members(&Value::Type(named), Sought { word, ..sought })).next()?);
    // An enum's members have no written type.
    (member.is(Traits::STATIC) || member.written_type.is_none()).then(|| only(Target::Declared(named, None)))
}

impl LanguageSemantics for CSharp {
    fn unbound(&self, r: &NameResolver, sought: Sought) -> Option<Meaning> {
        global_usings(r).iter().find_map(|namespace| r.in_namespace(namespace, sought))
    }

    fn reconsider(&self, r: &NameResolver, found: &Meaning, offset: u32, sought: Sought) -> Option<Meaning> {
        type_behind_property(r, found, offset, sought)
    }
}
