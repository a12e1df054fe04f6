//! Java's and Kotlin's packages and overloads.

use std::path::Path;

use base::text::Span;
use syntax::language::Language;
use syntax::names::constructs::Call;
use syntax::names::model::{Expr, Names, ROOT, Role, ScopeKind, Space, Traits, Use};
use syntax::names::rules::lists_word;

use crate::files::File;
use crate::language::{Features, LanguageSemantics};
use crate::resolver::NameResolver;
use crate::standard_library::StandardNames;
use crate::strings::StringAt;
use crate::value::{Def, FileId, Meaning, Sought, Value};

const PRIMITIVES: &str = "int long short byte char double float boolean";
const BOXES: &str = "Integer Long Short Byte Character Double Float Boolean Number";

pub struct Jvm {
    pub is_kotlin: bool,
}

/// Java's dependencies are compiled archives, which are not read. So a file that imports one may reach any name.
fn imports_beyond_the_jdk(names: &Names) -> bool {
    let own: Vec<_> =
        names.scope_ids().filter_map(|scope| names[scope].owner).take(2).map(|it| names.name_of(it)).collect();
    let is_foreign = |found: &Use| {
        let Expr::Member { word: second, owner, .. } = names[found.value] else { return false };
        let Expr::Member { word: first, owner: ROOT, .. } = names[owner] else { return false };
        let path = [&names[first], &names[second]];
        !matches!(path, ["java" | "javax" | "jdk" | "sun", _] | ["com", "sun"]) && own != path
    };
    names.uses.iter().any(is_foreign)
}

pub fn package_of(names: &Names) -> String {
    let parts = names
        .scope_ids()
        .filter(|&scope| names[scope].kind == ScopeKind::Namespace)
        .filter_map(|scope| names[scope].owner);
    parts.map(|id| names.name_of(id)).collect::<Vec<_>>().join(".")
}

/// The name of an argument's type, as far as it is plain. For a primitive variable it is empty.
fn type_name(r: &NameResolver, file: FileId, argument: &syntax::names::constructs::Argument) -> Option<String> {
    let written = &r.file(file).text[argument.span.clone()];
    // A literal may only start the argument, as in `"a".equals(b)`.
    let literal = r.file(file).outline.literals.at(argument.span.start).filter(|_| written.starts_with('"'));
    let is_string = literal.and_then(|it| written.get(it.len()..)).map(str::trim_start).is_some_and(|rest| {
        rest.is_empty() || rest.starts_with('+') && !rest.contains(['=', '?']) && !rest.contains(" instanceof ")
    });
    Some(
        match &r.values(file, argument.value)[..] {
            _ if is_string => "String",
            _ if written.bytes().all(|byte| byte.is_ascii_digit()) => "int",
            _ if matches!(written, "true" | "false") => "boolean",
            [Value::Primitive] if matches!(r.names(file)[argument.value], Expr::Name { .. } | Expr::Member { .. }) => {
                ""
            }
            [Value::Library(name, _)] if !name.is_empty() => name,
            [Value::Instance(def, _)] => r.name_of(*def),
            _ => return None,
        }
        .to_owned(),
    )
}

/// Whether a parameter of the type `taken` surely cannot be given a value of the type `given`.
fn rejects(taken: &str, given: &str) -> bool {
    let is_primitive = given.is_empty() || lists_word(PRIMITIVES, given) || lists_word(BOXES, given);
    match taken {
        "String" => given != "String",
        _ if lists_word(PRIMITIVES, taken) => {
            !is_primitive || !given.is_empty() && (taken == "boolean") != given.eq_ignore_ascii_case("boolean")
        }
        _ => false,
    }
}

impl LanguageSemantics for Jvm {
    fn features(&self) -> Features {
        let narrowing = if self.is_kotlin { Features::NARROWS_TYPES } else { Features::empty() };
        Features::ACCESSORS_ARE_PROPERTIES | narrowing
    }

    /// Kotlin's library adds members of its own to every type.
    fn standard_names(&self) -> StandardNames {
        StandardNames((!self.is_kotlin).then_some(include_bytes!("standard_names/java.bin")))
    }

    fn meaning_of_path(&self, r: &NameResolver, from: FileId, _: &Path, parts: &[&str]) -> Option<Meaning> {
        let at = parts.iter().position(|part| part.starts_with(char::is_uppercase)).filter(|at| *at > 0)?;
        let class =
            r.in_namespace(&parts[..at].join("."), Sought { word: parts[at], space: Space::TYPE, arity: None, from })?;
        Some(r.descend(class, &parts[at + 1..], from))
    }

    /// With no modifier, a Java declaration is its package's.
    fn hides(&self, r: &NameResolver, def: Def, from: FileId) -> bool {
        let (owner, is) = (r.owner_of(def), |def: Def, traits| r.declaration(def).is(traits));
        let is_inherited = || {
            let (names, Some(owner)) = (r.names(from), owner) else { return false };
            let types = names
                .scope_ids()
                .filter(|&scope| names[scope].kind == ScopeKind::Type)
                .filter_map(|scope| names[scope].owner);
            types.into_iter().any(|id| r.inherits(Def { file: from, id }, owner))
        };
        !(self.is_kotlin
            || is(def, Traits::PUBLIC)
            || r.role(def) == Role::Namespace
            || owner.is_some_and(|owner| is(owner, Traits::INTERFACE))
            || package_of(r.names(def.file)) == package_of(r.names(from))
            || is(def, Traits::PROTECTED) && is_inherited())
    }

    /// A Kotlin extension is imported from its package.
    fn namespace_of(&self, r: &NameResolver, def: Def) -> Option<String> {
        let (names, scope) = (r.names(def.file), r.scope_of(def));
        if scope.kind == ScopeKind::Extension {
            names.path_of(names[scope.parent?].parent?)
        } else {
            r.declared_namespace(def)
        }
    }

    /// Java's classes are in files of their names, under folders that are named as their packages.
    fn conventional_file(&self, r: &NameResolver, namespace: &str, sought: Sought) -> Option<FileId> {
        (!self.is_kotlin && sought.space.contains(Space::TYPE)).then_some(())?;
        let names = r.names(sought.from);
        let depth = names.scope_ids().filter(|&scope| names[scope].kind == ScopeKind::Namespace).count();
        let top = r.file(sought.from).path.real().ancestors().nth(depth + 1)?;
        let folder = namespace.split('.').fold(top.to_owned(), |folder, part| folder.join(part));
        r.load(&folder.join(format!("{}.java", sought.word)))
    }

    fn pick_overload(&self, r: &NameResolver, file: FileId, call: &Call, overloads: &[Def]) -> Option<Def> {
        let given: Vec<_> = call.arguments.iter().map(|argument| type_name(r, file, argument)).collect();
        let passes = |def: &Def, fits: fn(&str, Option<&str>) -> bool| {
            r.parameter_types(*def).iter().zip(&given).all(|(taken, given)| fits(taken, given.as_deref()))
        };
        let possible: Vec<_> = overloads
            .iter()
            .copied()
            .filter(|def| passes(def, |taken, given| given.is_none_or(|it| !rejects(taken, it))))
            .collect();
        let is_exact = |def: &Def| {
            r.parameter_types(*def).len() >= given.len() && passes(def, |taken, given| given == Some(taken))
        };
        let exact: Vec<_> = possible.iter().copied().filter(is_exact).collect();
        [possible, exact].into_iter().find_map(|found| if let [only] = found[..] { Some(only) } else { None })
    }

    fn respells_names_of(&self, own: Language, home: Language) -> bool {
        own != home
    }

    fn string_may_name(&self, r: &NameResolver, declarations: &[Def], file: FileId, span: &Span) -> bool {
        let string = StringAt::new(r.file(file), span);
        let reflects = ["Method", "Field", "Virtual", "Static", "Handle", "Updater", "Property"]
            .iter()
            .any(|it| string.callee().contains(it));
        let is_in_annotation = r.file(file).outline.decorators.contains(span.start)
            && !string.line.contains("@Json")
            && !string.line.contains("@SerializedName");
        string.is_whole() && (reflects || is_in_annotation) && declarations.iter().any(|&def| r.is_member(def))
    }

    fn known_bases(&self) -> &'static str {
        "Serializable Cloneable RandomAccess Remote EventListener AutoCloseable.close Closeable.close Flushable.flush
        Comparable.compareTo Runnable.run Callable.call Executor.execute Supplier.get"
    }

    fn has_unread_dependencies(&self, file: &File) -> bool {
        imports_beyond_the_jdk(&file.names)
    }
}
