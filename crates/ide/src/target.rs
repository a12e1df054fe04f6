//! The symbol whose callers are sought, and whether a use leads to it.

use std::collections::BTreeSet;

use base::text::Span;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::occurrences::Verdict;
use semantics::value::{Def, FileId, defs_of};
use syntax::names::model::{Role, Traits};
use syntax::outline::Symbol;

use crate::overloads::{is_declared_by, prototypes_of, reached, takes_as_many};
use crate::select::declared_at;

/// What a declaration has before its name, such as its modifiers.
fn head<'a>(file: &'a File, symbol: &Symbol) -> &'a str {
    file.text.get(symbol.declaration.start..symbol.name_span.start).unwrap_or("")
}

fn has_modifier(file: &File, symbol: &Symbol, modifier: &str) -> bool {
    head(file, symbol).split_whitespace().any(|word| word == modifier)
}

/// The constructor that `symbol` declares, where the language's scopes have constructors.
fn constructor_of(analyzer: &Analyzer, file: FileId, symbol: &Symbol) -> Option<Def> {
    let names = analyzer.names(file);
    let mut all = names.scope_ids().filter_map(|scope| names[scope].owner).map(|id| Def { file, id });
    all.find(|&def| analyzer.declaration(def).is(Traits::CONSTRUCTOR) && is_declared_by(analyzer, def, symbol))
}

/// With those that its extensions add, as Swift's may, in `near` and in the files that are likely to have one.
fn constructors_anywhere(analyzer: &Analyzer, class: Def, near: FileId) -> Vec<Def> {
    let (name, mut found) = (analyzer.name_of(class), BTreeSet::from_iter(analyzer.own_constructors(class)));
    for &file in analyzer.declaring(name, analyzer.family(near)).iter().chain([&near]) {
        let symbols = &analyzer.file(file).outline.symbols;
        let is_class = |it: &Symbol| it.name == name && declared_at(analyzer, file, &it.name_span) == Some(class);
        let members = symbols.iter().filter(|it| it.parent.is_some_and(|parent| is_class(&symbols[parent])));
        found.extend(members.filter_map(|it| constructor_of(analyzer, file, it)));
    }
    found.into_iter().collect()
}

/// A symbol, and those of its declarations that are meant.
pub(crate) struct Target<'a> {
    pub entity: Entity,
    pub main: Def,
    pub is_function: bool,
    /// The class, if it is a constructor.
    pub constructed: Option<Def>,
    /// The functions of its name in its scope, or its class's constructors.
    pub overloads: Vec<Def>,
    /// Those of them that are meant.
    pub meant: Vec<Def>,
    file: FileId,
    symbols: Vec<&'a Symbol>,
}

impl<'a> Target<'a> {
    /// `symbols` are one definition, or several overloads. `None` if no use can name it, as none names a destructor.
    pub fn of(analyzer: &Analyzer, file: FileId, symbols: &[&'a Symbol]) -> Option<Self> {
        let (symbol, is_function) = (symbols.first()?, symbols.first()?.kind.is_callable());
        let (home, constructor) = (analyzer.file(file), constructor_of(analyzer, file, symbol));
        // A constructor may have a keyword for a name, as Swift's `init` has.
        let of_class = || constructor.and(declared_at(analyzer, file, &home.outline.symbols[symbol.parent?].name_span));

        let main = declared_at(analyzer, file, &symbol.name_span).or_else(of_class)?;
        let entity = analyzer.without_lookalikes(analyzer.with_shorthands(analyzer.entity(main)));
        // Where a constructor has its class's name, that name is a use of the class.
        let is_class = is_function && analyzer.role(main) == Role::Type;
        let is_destructor = symbol.name.starts_with('~') || head(home, symbol).trim_end().ends_with('~');
        if is_class && (is_destructor || has_modifier(home, symbol, "static")) {
            return None;
        }
        let is_constructor = analyzer.declaration(main).is(Traits::CONSTRUCTOR);
        let constructed = if is_class { Some(main) } else { analyzer.owner_of(main).filter(|_| is_constructor) };
        let is_beside =
            |def: &Def| def.file == main.file && analyzer.declaration(*def).scope == analyzer.declaration(main).scope;
        let overloads: Vec<_> = match constructed {
            Some(class) if home.language.is_keyword(&symbol.name) => constructors_anywhere(analyzer, class, file),
            Some(class) => analyzer.own_constructors(class).collect(),
            None => entity.declarations.iter().copied().filter(|def| is_function && is_beside(def)).collect(),
        };
        let prototypes: Vec<_> = symbols.iter().flat_map(|it| prototypes_of(analyzer, home, it, &overloads)).collect();
        let is_meant = |def: &Def| {
            let start = analyzer.declaration(*def).start as usize;
            prototypes.contains(def) || def.file == file && symbols.iter().any(|symbol| symbol.full().contains(&start))
        };

        let meant = overloads.iter().copied().filter(is_meant).collect();
        Some(Self { entity, main, is_function, constructed, overloads, meant, file, symbols: symbols.to_vec() })
    }

    /// Whether it is an operator, or a member such as `toString`, whose calls need not name it.
    pub fn is_called_implicitly(&self, analyzer: &Analyzer) -> bool {
        let symbol = self.symbols[0];
        self.is_function
            && self.constructed.is_none()
            && (!symbol.name.contains(|it: char| it.is_alphanumeric() || matches!(it, '_' | '$'))
                || has_modifier(analyzer.file(self.file), symbol, "operator")
                || analyzer.is_special_member(self.main))
    }

    /// For a constructor that has a keyword for a name: `span` with that keyword after it, as in `Cart.init(`.
    pub fn with_keyword(&self, text: &str, span: &Span) -> Span {
        let member = format!(".{}(", self.symbols[0].name);
        let follows = self.constructed == Some(self.main) && text[span.end..].starts_with(&member);
        span.start..span.end + if follows { member.len() - 1 } else { 0 }
    }

    /// Whether a call reaches what is meant, and not another overload.
    pub fn takes(&self, analyzer: &Analyzer, file: FileId, name: &Span) -> Verdict {
        // C++'s constructors are known only to the outline.
        if self.constructed.is_some() && self.overloads.is_empty() {
            let (home, own) = (analyzer.file(self.file), self.symbols[0]);
            let all = home
                .outline
                .symbols
                .iter()
                .filter(|it| (&it.name, it.parent, &it.owner) == (&own.name, own.parent, &own.owner));
            let fitting = all.filter(|it| takes_as_many(home, it, &analyzer.file(file).text[name.end..]));
            let (meant, others): (Vec<_>, Vec<_>) = fitting.partition(|it| self.symbols.contains(it));
            return match (meant.is_empty(), others.is_empty()) {
                (false, true) => Verdict::Own,
                (true, false) => Verdict::Other,
                _ => Verdict::Unknown,
            };
        }
        // Kotlin's primary constructor, which such a call may mean, is not among the overloads.
        let fits = |it: &&Symbol| takes_as_many(analyzer.file(self.file), it, &analyzer.file(file).text[name.end..]);
        if self.constructed.is_some() && analyzer.rules(file).has_overloads && !self.symbols.iter().any(fits) {
            return Verdict::Other;
        }
        if self.meant.is_empty() || self.meant.len() == self.overloads.len() {
            return Verdict::Own;
        }
        let reached = reached(analyzer, file, name, self.overloads.clone());
        match reached.iter().filter(|def| self.meant.contains(def)).count() {
            0 => Verdict::Other,
            count if count < reached.len() && analyzer.rules(file).has_overloads => Verdict::Unknown,
            _ => Verdict::Own,
        }
    }

    /// Whether a use leads only to other classes' overrides of what the target overrides, and so never to the target.
    pub fn is_of_sibling(&self, analyzer: &Analyzer, file: FileId, offset: usize) -> bool {
        let is_sibling = |def: Def| {
            let (above, above_it) = (analyzer.overridden(self.main), analyzer.overridden(def));
            def != self.main
                && !above.contains(&def)
                && !above_it.contains(&self.main)
                && analyzer.owner_of(def) != analyzer.owner_of(self.main)
                && above.iter().any(|shared| above_it.contains(shared))
        };
        self.entity.declarations.len() > 2
            && analyzer.names(file).use_at(offset).is_some_and(|used| {
                let defs: Vec<_> = defs_of(&analyzer.meaning(file, used.value)).collect();
                !defs.is_empty() && defs.into_iter().all(is_sibling)
            })
    }
}
