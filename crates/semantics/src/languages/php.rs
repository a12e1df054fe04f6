//! PHP, in which the names of functions, methods and types are the same in any case.

use base::text::Span;
use syntax::names::model::{Role, Space};

use crate::language::LanguageSemantics;
use crate::resolver::NameResolver;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Value};

pub struct Php;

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

    fn string_may_name(&self, r: &NameResolver, _: &[Def], file: FileId, span: &Span) -> bool {
        let string = StringAt::new(r.file(file), span);
        string.is_whole()
            && ["compact(", "[$this,", "::class,", "method_exists("].iter().any(|lead| string.line.contains(lead))
    }
}
