//! Finds a function's declarations and calls, and turns them into edits.

use std::collections::{BTreeMap, BTreeSet};

use base::error::{Result, fail};
use base::text::Span;
use base::text::lines::Lines;
use base::text::reply::listed;
use edit::Splice;
use semantics::analyzer::Analyzer;
use semantics::entity::Entity;
use semantics::files::File;
use semantics::occurrences::Verdict;
use semantics::value::{Def, FileId, Value};
use store::fs::paths::Resolved;
use syntax::names::constructs::{Call, ParameterKind};
use syntax::names::model::{Expr, Role, Traits};

use super::calls::{CallSite, Obstacle};
use super::constructions::constructions;
use super::declarations;
use super::hazards;
use super::indirect_calls::calls_by_value;
use super::parameters::{self, Signature};
use super::unseen_callers::unseen_callers;
use crate::check::compare::checked;
use crate::check::doubt::Concern;
use crate::check::draft::{Draft, Plan};
use crate::language::SignatureSyntax;
use crate::languages::refactoring_of;
use crate::references::{Subject, each_use};

pub struct SignatureChange<'a> {
    pub analyzer: &'a Analyzer<'a>,
    /// Each as it would be declared.
    pub parameters: &'a [String],
    /// Each as `name=expression`.
    pub values: &'a [String],
    /// The lines whose calls change, whatever is known of them.
    pub also: &'a BTreeSet<(Resolved, usize)>,
    /// The line that picks one of a class's constructors.
    pub at: Option<usize>,
}

/// The function that a declaration is, or is given as its value.
fn function_of(analyzer: &Analyzer, def: Def) -> Option<Def> {
    let (declaration, names) = (analyzer.declaration(def), analyzer.names(def.file));
    let given =
        declaration.values.iter().chain(&declaration.written_type).filter(|_| declaration.role != Role::Function);
    let mut ids =
        given.filter_map(|&value| if let Expr::Declared(id) = names[value] { Some(id) } else { None }).chain([def.id]);
    ids.find(|&id| names.constructs.parameters_of(id).is_some()).map(|id| Def { id, ..def })
}

/// Its text with each of `inner` put in.
fn spliced(text: &str, span: Span, inner: &[Splice]) -> String {
    let (mut written, mut copied) = (String::new(), span.start);
    for splice in inner.iter().filter(|it| span.start <= it.span.start && it.span.end <= span.end) {
        written += &text[std::mem::replace(&mut copied, splice.span.end)..splice.span.start];
        written += &splice.text;
    }
    written + &text[copied..span.end]
}

impl SignatureChange<'_> {
    /// The plan, and how many calls it rewrites.
    pub fn plan(&self, entity: Entity) -> Result<(Plan, usize)> {
        let (analyzer, home) = (self.analyzer, self.analyzer.file(entity.file));
        let Some(syntax) = refactoring_of(home.language).signatures() else {
            fail!(
                Unsupported,
                "Signatures can be changed in JavaScript, TypeScript, Python, Go, Rust and Java, and {} is {}.",
                home.path,
                home.language.name
            );
        };
        let is_named = |def: &Def| self.is_taken(analyzer.file(def.file), analyzer.declaration(*def).start as usize);
        let named: Vec<_> = analyzer.doubtful(&entity).iter().copied().filter(is_named).collect();
        let entity = analyzer.widen_by_server(analyzer.joined(&entity, &named));
        let (main, functions) = self.functions(&entity)?;
        let list_of =
            |def: Def| analyzer.names(def.file).constructs.parameters_of(def.id).expect("it was found by its list");
        let signature =
            parameters::read(analyzer, analyzer.file(main.file), list_of(main), &syntax, self.parameters, self.values)?;
        let mut draft = Draft::default();
        let mut splices = BTreeMap::<FileId, Vec<Splice>>::new();
        for &def in &functions {
            let (file, list) = (analyzer.file(def.file), list_of(def));
            match declarations::rewritten(file, list, &signature, &syntax) {
                Some(text) => splices.entry(def.file).or_default().push(Splice { span: list.span.clone(), text }),
                None => draft.doubt(Concern::OtherShape, file, list.span.start),
            }
            draft.focus.files.insert(file.path.real().to_owned());
            hazards::in_body(analyzer, def, &signature, &syntax, &mut draft);
        }
        hazards::beside(analyzer, &entity, main, &functions, &signature, &mut draft);
        let keeps_every_caller = signature.only_adds_options() && home.language.names.is_dynamic;
        let is_constructor = analyzer.declaration(main).is(Traits::CONSTRUCTOR);
        let mut calls = BTreeMap::<_, &Call>::new();
        if !is_constructor {
            calls.extend(calls_by_value(analyzer, &functions));
        }
        if !analyzer.name_of(main).is_empty() || !is_constructor {
            let named = if is_constructor { &analyzer.entity(main) } else { &entity };
            self.named_calls(named, &signature, &syntax, &mut calls, &mut draft)?;
        }
        if is_constructor {
            constructions(
                analyzer,
                &|file, offset| self.is_taken(file, offset),
                main,
                &signature,
                &syntax,
                &mut calls,
                &mut draft,
            );
        } else if let Some(def) = analyzer.library_override(&entity).filter(|_| !keeps_every_caller) {
            draft.doubt(Concern::LibraryMember, analyzer.file(def.file), analyzer.declaration(def).start as usize);
        }
        if !is_constructor && !keeps_every_caller {
            draft.doubts.extend(unseen_callers(analyzer, &entity, main)?);
        }
        let count = calls.len();
        // From the last to the first, so that a call inside another's arguments is done before it.
        for ((id, _), call) in calls.into_iter().rev() {
            let (file, done) = (analyzer.file(id), splices.entry(id).or_default());
            let is_on_type = matches!(file.names[call.callee], Expr::Member { owner, .. } if analyzer.values(id, owner).iter().any(|it| matches!(it, Value::Type(_))));
            let name = file.names.use_at(call.name_end - 1).map_or(0, |name| name.start as usize);
            let is_on_type = is_on_type && file.text[..name].trim_end().ends_with(syntax.through_type);
            let is_vouched = self.is_taken(file, call.name_end);
            let site = CallSite {
                file,
                call,
                passes_instance: is_on_type && list_of(main).takes_instance && !self.constructs(id, call),
                is_vouched,
            };
            done.sort_by_key(|splice| splice.span.start);
            match (site.rewritten(&signature, &syntax, &|span| spliced(&file.text, span, done)), &call.list) {
                (Ok(text), Some(list)) => {
                    done.retain(|inner| !list.contains(&inner.span.start));
                    done.push(Splice { span: list.clone(), text });
                }
                (Err(Obstacle::NoValue(name)), _) => {
                    fail!(
                        InvalidArgument,
                        "The call at {} needs an argument for '{name}'. Give values: [\"{name}=…\"], or a default.",
                        file.place(call.name_end)
                    )
                }
                (Err(Obstacle::Doubt(concern)), _) => draft.doubt(concern, file, call.name_end),
                (Ok(_), None) => {}
            }
        }
        for (id, splices) in splices {
            let (file, lines) = (analyzer.file(id), Lines::new(&analyzer.file(id).text));
            for Splice { span, text } in splices.into_iter().filter(|it| file.text[it.span.clone()] != it.text) {
                // Whole, so that the check sees every name inside as moved.
                let ending = lines.ending_near(lines.number_at(span.start)).unwrap_or("\n");
                draft.replace(file, span, text.replace("\r\n", "\n").replace('\n', ending));
            }
        }
        // A value must mean something at each call.
        draft.focus.has_users_code = true;
        if syntax.forbids_unused {
            hazards::left_unused(analyzer, &mut draft);
        }
        if !self.values.is_empty() {
            draft.focus.files.extend(draft.edits.keys().map(|path| path.real().to_owned()));
        }
        draft.doubts.extend(crate::check::doubt::unread(analyzer.skipped_for(&entity.name), |it| {
            it.family == home.language.family
        }));
        Ok((checked(analyzer, &draft, [])?.confirmed(analyzer, entity.file, &[&entity.name]), count))
    }

    /// The one whose parameters the user has listed, and all that change with it. A class stands for its constructor.
    fn functions(&self, entity: &Entity) -> Result<(Def, Vec<Def>)> {
        let analyzer = self.analyzer;
        let is_main = |def: &Def| def.file == entity.file && analyzer.declaration(*def).span() == entity.span;
        let own = entity.declarations.iter().copied().find(is_main).or(entity.declarations.first().copied());
        let mut declarations =
            Vec::from_iter(own.into_iter().chain(entity.declarations.iter().copied().filter(|def| Some(*def) != own)));
        if let Some(class) = own.filter(|&def| analyzer.role(def) == Role::Type) {
            declarations = analyzer.own_constructors(class).collect();
            let lines = Lines::new(&analyzer.file(class.file).text);
            let is_at = |def: &Def| {
                analyzer.names(def.file).constructs.parameters_of(def.id).map(|list| lines.number_at(list.span.start))
                    == self.at
            };
            if self.at.is_some() && analyzer.rules(class.file).has_overloads && declarations.iter().any(is_at) {
                declarations.retain(is_at);
            }
        }
        let functions: Vec<_> = declarations.iter().filter_map(|&def| function_of(analyzer, def)).collect();
        let Some(&main) = functions.first().filter(|_| function_of(analyzer, declarations[0]).is_some()) else {
            fail!(
                Unsupported,
                "'{}' at {} is no function with a list of parameters.",
                entity.name,
                analyzer.file(entity.file).place(entity.span.start)
            );
        };
        // An interface may give only types, and then an implementation has the names to match by.
        let has_names = |def: &Def| {
            analyzer.names(def.file).constructs.parameters_of(def.id).is_some_and(|list| {
                list.parameters.iter().all(|it| !it.name.is_empty() || it.kind == ParameterKind::Receiver)
            })
        };
        let main = functions.iter().copied().find(has_names).unwrap_or(main);
        let scope = |def: Def| (def.file, analyzer.declaration(def).scope);
        let is_overload = |&other: &Def| {
            other != main
                && scope(other) == scope(main)
                && analyzer.parameter_types(other) != analyzer.parameter_types(main)
        };
        if functions.iter().any(is_overload) {
            let places =
                listed(functions.iter().filter(|it| scope(**it) == scope(main)).map(|&def| analyzer.place_of(def)), 8);
            let advice = if analyzer.rules(main.file).has_overloads {
                "Pick one with at"
            } else {
                "Their lists differ, so edit each yourself"
            };
            fail!(Ambiguous, "'{}' has overloads, so nothing was changed. {advice}: {places}", entity.name);
        }
        Ok((main, functions))
    }

    fn is_taken(&self, file: &File, offset: usize) -> bool {
        !self.also.is_empty() && self.also.contains(&(file.path.clone(), Lines::new(&file.text).number_at(offset)))
    }

    /// Whether a call makes an instance, and so is given none.
    fn constructs(&self, file: FileId, call: &Call) -> bool {
        self.analyzer.values(file, call.callee).iter().any(|callee| matches!(callee, Value::Type(_)))
    }

    /// The calls that name the function. Any other use of it is a doubt.
    fn named_calls<'c>(
        &'c self,
        entity: &Entity,
        signature: &Signature,
        syntax: &SignatureSyntax,
        calls: &mut BTreeMap<(FileId, usize), &'c Call>,
        draft: &mut Draft,
    ) -> Result<()> {
        let analyzer = self.analyzer;
        let unparsed = each_use(
            analyzer,
            Subject::Symbol(entity),
            |_| true,
            |id, found| {
                let (file, names) = (analyzer.file(id), analyzer.names(id));
                for occurrence in found.iter().filter(|it| it.verdict() != Verdict::Other) {
                    let (span, used) = (&occurrence.span, names.use_at(occurrence.span.start));
                    let is_declared = used.is_some_and(|it| matches!(names[it.value], Expr::Declared(_)));
                    let is_source = |&alias: &syntax::names::model::DeclarationId| {
                        names[alias].role == Role::Alias
                            && names[alias].values.iter().any(|&it| Some(it) == used.map(|it| it.value))
                    };
                    let is_passed_on = file.outline.imports.contains(span.start)
                        || names[names.exports].declarations.iter().any(is_source)
                        || file.outline.literals.contains(span.start)
                            && used.is_some_and(|it| matches!(names[it.value], Expr::Name { .. }));
                    let is_own = occurrence.verdict() == Verdict::Own || self.is_taken(file, span.start);
                    // A further argument would reach a function that is handed on, where callers may give more than it takes.
                    let is_harmless = signature.only_adds_options()
                        && !syntax.ignores_extra_arguments
                        && analyzer.rules(id).is_dynamic;
                    match names.constructs.call_at(span.end) {
                        Some(call) if is_own => _ = calls.insert((id, call.list_start()), call),
                        Some(_) if signature.only_adds_options() && analyzer.rules(id).is_dynamic => {}
                        _ if is_own && (is_declared || is_passed_on) || is_harmless => {}
                        Some(_) => draft.doubt(Concern::UnknownUse, file, span.start),
                        None if is_declared => draft.doubt(Concern::UnknownUse, file, span.start),
                        None => draft.doubt(Concern::NotACall, file, span.start),
                    }
                }
                true
            },
        );
        if unparsed > 0 { analyzer.deadline.check() } else { Ok(()) }
    }
}
