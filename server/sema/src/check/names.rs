//! Scopes, and what a name means.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::tree::Name;
use syntax::{Anchor, Symbol, TokenRange};

use super::Checker;
use crate::builtins::{Api, Availability, BuiltinVariable};
use crate::codes;
use crate::definitions::{Definition, DefinitionKind, Signature};
use crate::hir::{Local, LocalId, Target};
use crate::types::Ty;

#[derive(Clone)]
pub(crate) enum Meaning {
    Local(LocalId),
    Defined(DefinitionKind),
}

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

impl<'a> Checker<'a> {
    pub(super) fn scoped<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        self.scopes.open.push(Vec::new());
        let result = check(self);
        for name in self.scopes.open.pop().unwrap_or_default() {
            self.scopes.bindings.get_mut(&name).and_then(SmallVec::pop);
        }
        result
    }

    /// The file-scope definitions of a name, oldest first.
    fn file_definitions(&self, name: Symbol) -> impl DoubleEndedIterator<Item = &Definition> {
        let own = self.declared.definitions.iter().filter(move |definition| definition.name == name);
        self.environment.names.get(&name).into_iter().flatten().chain(own)
    }

    pub fn lookup(&self, name: Symbol) -> Option<Meaning> {
        match self.scopes.bindings.get(&name).and_then(|bindings| bindings.last()) {
            Some(binding) => Some(binding.meaning.clone()),
            None => self.file_definitions(name).next_back().map(|definition| Meaning::Defined(definition.kind.clone())),
        }
    }

    /// The program's overloads of a name, each by its latest declaration.
    pub(super) fn user_overloads(&self, name: Symbol) -> Vec<Arc<Signature>> {
        let local =
            self.scopes.bindings.get(&name).into_iter().flatten().filter_map(|binding| match &binding.meaning {
                Meaning::Defined(kind) => Some(kind),
                Meaning::Local(_) => None,
            });
        let mut overloads: Vec<Arc<Signature>> = Vec::new();
        for kind in self.file_definitions(name).map(|definition| &definition.kind).chain(local) {
            let DefinitionKind::Function(signature) = kind else { continue };
            match overloads.iter_mut().find(|earlier| earlier.key == signature.key) {
                Some(earlier) if earlier.has_body => {}
                Some(earlier) => *earlier = signature.clone(),
                None => overloads.push(signature.clone()),
            }
        }
        overloads
    }

    /// The declaration that a new one of this name would clash with.
    pub fn in_this_scope(&self, name: Symbol) -> Option<(Meaning, Anchor)> {
        if self.is_at_file_scope() {
            return self
                .file_definitions(name)
                .next_back()
                .map(|found| (Meaning::Defined(found.kind.clone()), found.at));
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

    fn bind(&mut self, name: Name, meaning: Meaning) {
        let binding = Binding { meaning, at: self.anchor(name.range()), depth: self.scopes.open.len() };
        self.scopes.bindings.entry(name.text).or_default().push(binding);
        if let Some(scope) = self.scopes.open.last_mut() {
            scope.push(name.text);
        }
    }

    /// Declares a name in the current scope, without checking it.
    pub fn define(&mut self, name: Name, kind: DefinitionKind) {
        let target = match &kind {
            DefinitionKind::Variable(global) => Target::Global(global.clone()),
            DefinitionKind::BlockMember(block, index) => Target::BlockMember(block.clone(), *index),
            DefinitionKind::Type(ty) => Target::Type(*ty),
            DefinitionKind::Function(signature) => Target::Function(signature.clone()),
        };
        self.refer(name.token, target);
        if self.is_at_file_scope() {
            self.declared.definitions.push(Definition { name: name.text, at: self.anchor(name.range()), kind });
        } else {
            self.bind(name, Meaning::Defined(kind));
        }
    }

    pub(super) fn define_local(&mut self, local: Local) -> LocalId {
        let (id, name) = (LocalId(self.body.locals.len() as u32), Name { text: local.name, token: local.token });
        if name.text != Symbol::empty() {
            self.bind(name, Meaning::Local(id));
            self.refer(name.token, Target::Local(id));
        }
        self.body.locals.push(local);
        id
    }

    /// The type that a name stands for, if it is one.
    pub(super) fn type_of_name(&mut self, name: Name) -> Option<Ty> {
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
    pub(super) fn unavailability(&self, availability: &Availability) -> impl Ord + use<> {
        let features = self.features;
        (!features.is_in(&availability.stages), !availability.fits_api(features), !availability.is_enabled(features))
    }

    /// `stages` are those in which anything of this name exists.
    pub(super) fn require_available(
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
        let (text, globals) = (name.text.as_str(), (self.global_names)());
        let help = if globals.contains(&name.text) {
            Some(format!("`{text}` is declared further down; a name must be declared before it is used"))
        } else {
            let locals = self.scopes.bindings.iter().filter(|(_, bindings)| !bindings.is_empty()).map(|(name, _)| name);
            suggestion(text, locals.chain(&globals).map(|name| name.as_str()).chain(self.rules.library().names()))
        };
        self.report(codes::UNKNOWN_NAME, name.range(), format!("cannot find the {kind} `{text}`")).help = help;
    }
}

/// Offers the nearest of `candidates`, if one is near enough to be a slip of the hand.
pub(crate) fn suggestion<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let tolerance = (name.len() / 3).min(3);
    let near = candidates.filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance);
    let distance =
        |candidate: &str| if candidate.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, candidate) };
    let (distance, nearest) = near.map(|candidate| (distance(candidate), candidate)).min()?;
    (distance <= tolerance).then(|| format!("did you mean `{nearest}`?"))
}
