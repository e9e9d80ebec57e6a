//! Scopes, and what a name means.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use syntax::tree::Name;
use syntax::{Anchor, Symbol, TokenRange};

use super::Checker;
use super::effort::BYTES_FOR_AN_EXPRESSION;
use crate::builtins::{Api, Availability, BuiltinVariable};
use crate::codes;
use crate::constant::Value;
use crate::definitions::{Ambient, Definition, DefinitionKind, Earlier, Global, Signature};
use crate::hir::{Body, Local, LocalId, Target};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::scope::{Argument, Scope, path_of};
use crate::suggestion::{self, suggestion};
use crate::types::Ty;

#[derive(Clone)]
pub(crate) enum Meaning {
    Local(LocalId),
    Defined(DefinitionKind),
}

#[derive(Clone)]
struct Binding {
    meaning: Meaning,
    at: Anchor,
    depth: usize,
}

/// The names declared inside a function.
#[derive(Default)]
pub(super) struct Scopes {
    bindings: FxHashMap<Symbol, SmallVec<[Binding; 1]>>,
    /// The names of each open scope.
    open: Vec<Vec<Symbol>>,
}

pub(crate) type Found = SmallVec<[Definition; 1]>;

impl Scopes {
    /// What a function inside this one can see: types and constants.
    pub(super) fn without_variables(&self, body: &Body) -> Scopes {
        let visible = |name: Symbol, binding: &Binding| {
            let meaning = match binding.meaning {
                Meaning::Local(id) => Meaning::Defined(constant(name, body[id].ty, body[id].value.clone()?)),
                ref defined => defined.clone(),
            };
            Some(Binding { meaning, depth: 0, ..*binding })
        };
        let bindings =
            self.bindings.iter().map(|(&name, all)| (name, all.iter().filter_map(|one| visible(name, one)).collect()));
        Scopes { bindings: bindings.collect(), open: Vec::new() }
    }
}

/// A name for a value, which takes no memory.
pub(crate) fn constant(name: Symbol, ty: Ty, value: Value) -> DefinitionKind {
    let qualifiers = Qualifiers::of(Storage::Private, Flags::CONST);
    DefinitionKind::Variable(Arc::new(Global { value: Some(value), ..Global::new(name, name, ty, qualifiers) }))
}

impl<'a> Checker<'a> {
    pub fn scoped<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        self.scopes.open.push(Vec::new());
        let result = check(self);
        for name in self.scopes.open.pop().unwrap_or_default() {
            self.scopes.bindings.get_mut(&name).and_then(SmallVec::pop);
        }
        result
    }

    /// Lets the locals of the innermost scope be seen after it, until others take their names.
    pub fn leak_scope(&mut self) {
        let [.., outer, inner] = self.scopes.open.as_mut_slice() else { return };
        for name in inner.iter() {
            self.scopes
                .bindings
                .get_mut(name)
                .and_then(|all| all.last_mut())
                .into_iter()
                .for_each(|last| last.depth = 0);
        }
        outer.append(inner);
    }

    /// The definitions of a name that stand directly in the scope with this path, oldest first.
    pub fn declared_in(&self, path: Symbol, name: Symbol) -> Found {
        // No token spells an operator's name, so no environment holds one.
        let is_unlisted = self.is_foreign || name.as_str().starts_with("operator");
        let asked = if is_unlisted { self.program.definitions(name, false) } else { Vec::new() };
        let known = self.environment.names.get(&name).filter(|_| asked.is_empty()).into_iter().flat_map(Earlier::iter);
        let own = self.declared.definitions.iter().filter(|definition| definition.name == name);
        let private = self.instances.definitions.get(&(path, name)).into_iter().flatten();
        known.chain(asked).chain(own).chain(private).filter(|definition| definition.scope == path).cloned().collect()
    }

    /// What `scope::name` means: its own, or else a base's, or else that of a namespace that it uses.
    pub fn members_of(&self, scope: Option<Scope>, name: Symbol) -> Found {
        let mut found = self.declared_in(path_of(scope), name);
        for &base in scope.iter().flat_map(|scope| &scope.0.bases) {
            if found.is_empty() {
                found = self.members_of(Some(base), name);
            }
        }
        for path in self.used_namespaces(path_of(scope)) {
            found.insert_many(0, self.declared_in(path, name));
        }
        found
    }

    /// Each `using namespace` so far: the paths of where it stands, and of what it names.
    pub fn usings(&self) -> impl Iterator<Item = (Symbol, Symbol)> {
        self.ambient().filter_map(|ambient| match ambient {
            Ambient::Using { within, namespace } => Some((*within, namespace.path)),
            _ => None,
        })
    }

    /// The paths of those that a scope uses, directly and then through others.
    fn used_namespaces(&self, user: Symbol) -> Vec<Symbol> {
        let (mut used, mut unfollowed) = (Vec::new(), FxHashMap::<Symbol, Vec<Symbol>>::default());
        if self.rules.has_classes() {
            self.usings().for_each(|(within, path)| unfollowed.entry(within).or_default().push(path));
        }
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        let mut within = Some(user);
        while let Some(path) = within {
            used.extend(unfollowed.remove(&path).into_iter().flatten().filter(|&it| it != user && seen.insert(it)));
            (within, next) = (used.get(next).copied(), next + 1);
        }
        used
    }

    /// What a name means outside the function in hand, from the nearest scope that has it.
    pub fn outer_definitions(&self, name: Symbol) -> Found {
        if !self.rules.has_classes() {
            return self.declared_in(Symbol::empty(), name);
        }
        for scope in self.scope.into_iter().flat_map(Scope::outwards) {
            if let Some((_, argument)) = scope.bindings.iter().find(|(parameter, _)| *parameter == name) {
                let kind = match argument {
                    Argument::Type(ty) => DefinitionKind::Type(*ty),
                    Argument::Value(known) => constant(name, known.ty, Value::Known(known.clone())),
                };
                return smallvec![Definition { name, scope: scope.path, at: self.anchor(TokenRange::default()), kind }];
            }
            let found = self.members_of(Some(scope), name);
            if !found.is_empty() {
                return found;
            }
        }
        self.members_of(None, name)
    }

    /// What a name means in the function in hand, innermost last.
    pub fn local_meanings(&self, name: Symbol) -> impl DoubleEndedIterator<Item = (&Meaning, Anchor)> {
        self.scopes.bindings.get(&name).into_iter().flatten().map(|binding| (&binding.meaning, binding.at))
    }

    pub fn lookup(&self, name: Symbol) -> Option<Meaning> {
        match self.local_meanings(name).next_back() {
            Some((meaning, _)) => Some(meaning.clone()),
            None => self.outer_definitions(name).pop().map(|definition| Meaning::Defined(definition.kind)),
        }
    }

    /// The program's overloads of a name, each by its latest declaration.
    pub fn user_overloads(&self, name: Symbol) -> Vec<Arc<Signature>> {
        let local = self.local_meanings(name).filter_map(|(meaning, _)| match meaning {
            Meaning::Defined(kind) => Some(kind),
            Meaning::Local(_) => None,
        });
        distinct_overloads(self.outer_definitions(name).iter().map(|definition| &definition.kind).chain(local))
    }

    /// The declaration that a new one of this name would clash with.
    pub fn in_this_scope(&self, name: Symbol) -> Option<(Meaning, Anchor)> {
        if self.is_at_file_scope() {
            return self
                .declared_in(path_of(self.scope), name)
                .pop()
                .map(|found| (Meaning::Defined(found.kind), found.at));
        }
        let binding =
            self.scopes.bindings.get(&name)?.last().filter(|binding| binding.depth == self.scopes.open.len())?;
        Some((binding.meaning.clone(), binding.at))
    }

    /// Reports a name that is reserved or already taken in this scope.
    pub fn check_new_name(&mut self, name: Name) -> bool {
        if !self.check_unreserved(name) {
            return false;
        }
        let earlier = self.in_this_scope(name.text);
        earlier.map(|(_, at)| self.report_redefinition(name, at)).is_none()
    }

    pub fn check_unreserved(&mut self, name: Name) -> bool {
        let reason = self.rules.reserved(name.text.as_str(), self.features);
        let message = reason.map(|reason| format!("`{}` cannot be declared: {reason}", name.text));
        message.map(|message| self.report(codes::RESERVED_NAME, name.range(), message)).is_none()
    }

    pub fn report_redefinition(&mut self, name: Name, earlier: Anchor) {
        let message = format!("`{}` is already declared", name.text);
        self.report(codes::REDEFINITION, name.range(), message).related(earlier, "the earlier declaration");
    }

    pub fn bind(&mut self, name: Symbol, at: Anchor, meaning: Meaning) {
        let binding = Binding { meaning, at, depth: self.scopes.open.len() };
        self.scopes.bindings.entry(name).or_default().push(binding);
        if let Some(scope) = self.scopes.open.last_mut() {
            scope.push(name);
        }
    }

    /// Declares a name in the current scope, without checking it.
    pub fn define(&mut self, name: Name, kind: DefinitionKind) {
        let definition =
            Definition { name: name.text, scope: path_of(self.scope), at: self.anchor(name.range()), kind };
        self.refer_to(name.token, &definition);
        self.add_definition(definition);
    }

    /// Declares it without marking any name as its own.
    pub fn add_definition(&mut self, definition: Definition) {
        if !self.is_at_file_scope() {
            self.bind(definition.name, definition.at, Meaning::Defined(definition.kind));
            return;
        }
        // Its whole name starts with the scope's, which nesting and template arguments can make long.
        self.effort.spend(definition.scope.as_str().len() / BYTES_FOR_AN_EXPRESSION);
        if self.scope.is_some_and(|scope| scope.is_private) {
            self.instances.definitions.entry((definition.scope, definition.name)).or_default().push(definition);
        } else {
            self.declared.definitions.push(definition);
        }
    }

    pub fn refer_to(&mut self, token: u32, definition: &Definition) {
        let target = match &definition.kind {
            DefinitionKind::Variable(global) => Target::Global(global.clone()),
            DefinitionKind::BlockMember(block, index) => Target::BlockMember(block.clone(), *index),
            DefinitionKind::Type(ty) => Target::Type(*ty),
            DefinitionKind::Function(signature) => Target::Function(signature.clone()),
            DefinitionKind::Alias(..) | DefinitionKind::Namespace(_) | DefinitionKind::Template(_) => {
                Target::Named(Arc::new(definition.clone()))
            }
        };
        self.refer(token, target);
    }

    pub fn define_local(&mut self, local: Local) -> LocalId {
        let (id, name) = (LocalId(self.body.locals.len() as u32), Name { text: local.name, token: local.token });
        if name.text != Symbol::empty() {
            self.bind(name.text, self.anchor(name.range()), Meaning::Local(id));
            self.refer(name.token, Target::Local(id));
        }
        self.body.locals.push(local);
        id
    }

    /// The type that a name stands for, if it is one.
    pub fn type_of_name(&mut self, name: Name) -> Option<Ty> {
        let ty = match self.lookup(name.text) {
            Some(Meaning::Defined(DefinitionKind::Type(ty))) => ty,
            Some(_) => return None,
            None => {
                let (ty, extensions) = self.rules.type_named(name.text.as_str())?;
                self.require_extension(extensions, name.text.as_str(), name.range());
                ty
            }
        };
        self.refer(name.token, Target::Type(ty));
        Some(ty)
    }

    /// The built-in variable of this name, or with `member` that member of the built-in block.
    pub fn builtin_variable(&mut self, name: Name, member: Option<Symbol>) -> Option<&'static BuiltinVariable> {
        let declared = &self.rules.library().get(name.text.as_str())?.variables;
        let wanted =
            |variable: &&BuiltinVariable| member.is_none_or(|member| variable.member_name() == Some(member.as_str()));
        let candidates = declared.iter().filter(wanted);
        let best = candidates.clone().min_by_key(|variable| self.unavailability(&variable.availability))?;
        let stages = candidates.flat_map(|variable| &variable.availability.stages).copied().collect();
        self.require_available(&best.availability, stages, best.name, name.range());
        Some(best)
    }

    /// Orders built-ins from usable to hopeless.
    pub fn unavailability(&self, availability: &Availability) -> impl Ord + use<> {
        let features = self.features;
        (!features.is_in(&availability.stages), !availability.fits_api(features), !availability.is_enabled(features))
    }

    /// `stages` are those in which anything of this name exists.
    pub fn require_available(
        &mut self,
        availability: &Availability,
        mut stages: Vec<workspace::Stage>,
        name: &str,
        at: TokenRange,
    ) {
        if !self.features.is_in(&availability.stages) {
            stages.sort_by_key(|&stage| stage as u8);
            stages.dedup();
            self.require_stage(&stages, name, at);
        } else if !availability.fits_api(self.features) {
            let api = if availability.api == Some(Api::Vulkan) { "Vulkan" } else { "OpenGL" };
            self.report(codes::WRONG_TARGET, at, format!("`{name}` exists only for {api}"));
        } else if !availability.is_enabled(self.features) {
            self.require_extension(availability.extensions, name, at);
        }
    }

    pub fn report_unknown(&mut self, name: Name, kind: &str) {
        if let Some((code, message)) = self.rules.missing_builtin(name.text.as_str(), self.features) {
            self.report(code, name.range(), message);
            return;
        }
        let (text, is_declared) = (name.text.as_str(), self.program.declares(name.text));
        let help = if is_declared && self.rules.has_classes() {
            Some(format!("`{text}` is declared further down, or in another scope"))
        } else if is_declared {
            Some(format!("`{text}` is declared further down; a name must be declared before it is used"))
        } else if self.body.problems.len() >= suggestion::MOST_PER_ITEM {
            None
        } else {
            let globals = self.program.names();
            let locals = self.scopes.bindings.iter().filter(|(_, bindings)| !bindings.is_empty()).map(|(name, _)| name);
            suggestion(text, locals.chain(&globals).map(|name| name.as_str()).chain(self.rules.library().names()))
        };
        self.report(codes::UNKNOWN_NAME, name.range(), format!("cannot find the {kind} `{text}`")).help = help;
    }
}

/// The functions among some definitions, each by its latest declaration.
pub(crate) fn distinct_overloads<'a>(kinds: impl Iterator<Item = &'a DefinitionKind>) -> Vec<Arc<Signature>> {
    /// So many are searched, which spares most names a table.
    const FIRST: usize = 8;
    let (mut overloads, mut later) = (Vec::<Arc<Signature>>::new(), FxHashMap::default());
    for kind in kinds {
        let DefinitionKind::Function(signature) = kind else { continue };
        let place = overloads.iter().take(FIRST).position(|earlier| earlier.key == signature.key);
        let next = overloads.len();
        let place = place.or_else(|| (next >= FIRST).then(|| *later.entry(signature.key).or_insert(next)));
        match place.and_then(|place| overloads.get_mut(place)) {
            // Default arguments are given once, by the first declaration that has any.
            Some(earlier) if earlier.has_body || earlier.parameters.iter().any(|p| p.default.is_some()) => {}
            Some(earlier) => *earlier = signature.clone(),
            None => overloads.push(signature.clone()),
        }
    }
    overloads
}
