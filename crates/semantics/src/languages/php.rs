//! PHP, in which the names of functions, methods and types are the same in any case.

use std::sync::LazyLock;

use base::text::Span;
use regex::Regex;
use syntax::names::model::{Role, Space};

use crate::language::LanguageSemantics;
use crate::resolver::NameResolver;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Value};

pub struct Php;

/// Calls that are given a name as a string, PHPUnit's mocks among them.
const REFLECTION: [&str; 7] =
    ["compact(", "::class,", "method_exists(", "ReflectionMethod(", "getMethod(", "->method(", "onlyMethods("];
const MAX_OWNER_BYTES: usize = 200;

/// The functions and types that have one of these names, in the namespaces that pass.
fn declared(r: &NameResolver, words: &[String], sought: Sought, passes: impl Fn(&str) -> bool) -> Option<Meaning> {
    let named = |word: &String| r.named_in_files(&r.declaring(word, r.family(sought.from)), word);
    let mut found: Vec<_> = words.iter().flat_map(named).collect();
    found.retain(|&def| {
        matches!(r.role(def), Role::Function | Role::Type)
            && r.declaration(def).space.intersects(sought.space)
            && r.namespace_of(def).is_some_and(|it| passes(&it))
    });
    (!found.is_empty()).then(|| r.alternatives(found, sought.from))
}

fn is_caseless(sought: Sought) -> bool {
    let may_be_constant = sought.space.intersects(Space::DATA) && !sought.word.contains(char::is_lowercase);
    !may_be_constant && sought.space.intersects(Space::CALLABLE | Space::TYPE)
}

/// Whether the text between these two is the second of an array's two items, and the first may be an object or a class.
fn ends_pair(before: &str, after: &str) -> bool {
    static FIRST: LazyLock<Regex> = LazyLock::new(|| {
        let owner = r#"\$[\w>:$-]+(?:\(\))?|__CLASS__|[\w\\]+::class|(?:new )?[\w\\]+\([$\w]*\)|new [\w\\]+|['"](?:self|static|parent|[A-Z\\][\w\\]*)['"]"#;
        Regex::new(&format!(r"(?:\[|\barray\s*\()\s*(?:{owner})\s*,$")).expect("a valid pattern")
    });
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_OWNER_BYTES))..];
    after.trim_start_matches(',').trim_start().starts_with([']', ')']) && FIRST.is_match(near)
}

impl LanguageSemantics for Php {
    /// A variable outside any function is its script's own.
    fn namespace_of(&self, r: &NameResolver, def: Def) -> Option<String> {
        r.declared_namespace(def).filter(|_| r.declaration(def).space != Space::FIELD)
    }

    fn unbound(&self, r: &NameResolver, sought: Sought) -> Option<Meaning> {
        let is_in_sight = |namespace: &str| r.file(sought.from).text.contains(&namespace.replace('.', "\\"));
        is_caseless(sought).then(|| declared(r, &r.other_cases(sought.word), sought, is_in_sight))?
    }

    fn special_member(&self, r: &NameResolver, receiver: &Value, sought: Sought) -> Option<Meaning> {
        let Value::Path(path) = receiver else { return None };
        let respelled = || {
            let words = [vec![sought.word.to_owned()], r.other_cases(sought.word)].concat();
            declared(r, &words, sought, |namespace| namespace.eq_ignore_ascii_case(path))
        };
        r.in_namespace(path, sought).or_else(|| is_caseless(sought).then(respelled)?)
    }

    fn forwarded_member(&self, r: &NameResolver, instance: &Value, sought: Sought) -> Option<Meaning> {
        let words = (sought.space == Space::CALLABLE).then(|| r.other_cases(sought.word))?;
        r.ancestry(instance).iter().find_map(|ancestor| {
            let Value::Instance(def, _) = ancestor else { return None };
            let found: Vec<_> =
                words.iter().flat_map(|word| r.own_members(*def, false, Sought { word, ..sought })).collect();
            (!found.is_empty()).then(|| r.member_bindings(found, ancestor))
        })
    }

    /// A callable may be written `'run'`, `'Job::run'` or `[$job, 'run']`.
    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], file: FileId, span: &Span) -> bool {
        let (string, text) = (StringAt::new(r.file(file), span), &r.file(file).text);
        let is_function =
            |is_member| declarations.iter().any(|&it| r.role(it) == Role::Function && r.is_member(it) == is_member);
        let (before, after) = (
            text[..span.start].trim_end_matches(['"', '\'']).trim_end(),
            text[span.end..].trim_start_matches(['"', '\'']).trim_start(),
        );
        let is_key = after.starts_with("=>") || before.ends_with('[') && after.starts_with(']');
        string.is_whole()
            && (REFLECTION.iter().any(|lead| string.line.contains(lead))
                || is_function(true) && ends_pair(before, after)
                || is_function(false) && !is_key)
            || string.after.is_empty() && string.before.ends_with("::") && is_function(true)
    }
}
