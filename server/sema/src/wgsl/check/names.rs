//! Scopes, and what a name means.

use rustc_hash::FxHashMap;
use syntax::wgsl::tree::{Binder, Name};
use syntax::{Symbol, TokenRange};

use super::{Binding, Checker, Fault};
use crate::codes;
use crate::intern::Interned;
use crate::model::{Access, WordKind};
use crate::suggestion::suggestion;
use crate::wgsl::builtins::{self, BuiltinFunction, BuiltinValue};
use crate::wgsl::checked::{Global, GlobalKind, Local, Reference, Target, Typed};
use crate::wgsl::codes::UNSET_CONSTANT;
use crate::wgsl::predeclared::{self, TypeName};
use crate::wgsl::vocabulary;

#[derive(Default)]
pub(super) struct Scopes {
    visible: FxHashMap<Symbol, u32>,
    /// Each name that the open scopes declare, with the local that it hides.
    hidden: Vec<(Symbol, Option<u32>)>,
    depth: u32,
    /// The token after the innermost scope.
    end: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Local(u32),
    Global(&'a Global),
    Type(TypeName),
    Function(&'static [BuiltinFunction]),
    Constant(Interned<BuiltinValue>),
    Supplied(&'a Typed),
    /// It has been reported.
    Unknown,
}

impl<'a> Checker<'a> {
    pub(super) fn in_scope<T>(&mut self, end: u32, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer_end, outer_names) = (std::mem::replace(&mut self.scopes.end, end), self.scopes.hidden.len());
        self.scopes.depth += 1;
        let result = check(self);
        let Scopes { visible, hidden, depth, end } = &mut self.scopes;
        for (name, earlier) in hidden.drain(outer_names..).rev() {
            match earlier {
                Some(local) => visible.insert(name, local),
                None => visible.remove(&name),
            };
        }
        (*depth, *end) = (*depth - 1, outer_end);
        result
    }

    pub(super) fn is_in_function(&self) -> bool {
        self.scopes.depth > 0
    }

    /// The index that the next local will have.
    pub(super) fn next_local(&self) -> u32 {
        self.out.locals.len() as u32
    }

    /// A parameter has no `binder`, and the head has checked its name.
    pub(super) fn declare_local(&mut self, name: Name, binder: Option<Binder>, typed: Typed, statement: TokenRange) {
        let (index, depth) = (self.next_local(), self.scopes.depth);
        let scope = TokenRange::new(statement.end, self.scopes.end);
        let local =
            Local { name: name.text, token: name.token, binder, typed, is_inferred: false, statement, scope, depth };
        self.out.locals.push(local);
        if name.is_missing() {
            return;
        }
        let earlier = self.scopes.visible.insert(name.text, index);
        self.scopes.hidden.push((name.text, earlier));
        if binder.is_some() {
            self.declare(name, Target::Local(index));
            let rival = earlier.map(|earlier| &self.out.locals[earlier as usize]).filter(|it| it.depth == depth);
            if let Some(token) = rival.map(|rival| rival.token).filter(|_| !self.tree.is_unbalanced) {
                self.redefinition(name, token);
            }
        }
    }

    pub(super) fn declare(&mut self, name: Name, target: Target) {
        if name.is_missing() {
            return;
        }
        self.out.references.push(Reference { token: name.token, target, usage: Access::Declare });
        if name.text.as_str().contains([':', '#']) {
            self.report(syntax::codes::SYNTAX, name.at(), format!("expected a plain name, found `{}`", name.text));
        } else if syntax::wgsl::is_reserved(name.text.as_str()) {
            let reason = if name.text.as_str().starts_with("__") { "starts with `__`" } else { "is a reserved word" };
            self.report(codes::RESERVED_NAME, name.at(), format!("`{}` {reason}, so it cannot be declared", name.text));
        }
    }

    pub(super) fn redefinition(&mut self, name: Name, earlier_token: u32) {
        let earlier = self.anchor(TokenRange::single(earlier_token));
        self.out.problems.push(crate::wgsl::report::redefinition(name.text, name.at(), earlier));
    }

    /// Whether the program declares the name, and so hides what is predeclared.
    pub(super) fn is_declared(&self, name: Name) -> bool {
        self.scopes.visible.contains_key(&name.text) || self.declared_outside(name).is_some()
    }

    pub(super) fn declared_outside(&self, name: Name) -> Option<&'a Global> {
        if let Binding::Declared(global) = self.context.environment.get(&name.text)? { Some(global) } else { None }
    }

    /// It records a reference to what the program declares. `wanted` words the error, as in "type".
    pub(super) fn resolve(&mut self, name: Name, wanted: &str) -> Meaning<'a> {
        let text = name.text.as_str();
        if let Some(&local) = self.scopes.visible.get(&name.text) {
            self.refer(name.token, Target::Local(local));
            Meaning::Local(local)
        } else if let Some(binding) = self.context.environment.get(&name.text) {
            self.bound(name, binding)
        } else if let overloads @ [_, ..] = builtins::overloads(text) {
            Meaning::Function(overloads)
        } else if let Some(type_name) = predeclared::type_name(text) {
            Meaning::Type(type_name)
        } else if let Some(constant) = builtins::value(text).filter(|value| value.constant.is_some()) {
            Meaning::Constant(constant)
        } else {
            self.unknown(name, wanted);
            Meaning::Unknown
        }
    }

    fn bound(&mut self, name: Name, binding: &'a Binding) -> Meaning<'a> {
        match binding {
            Binding::Declared(global) => {
                self.refer(name.token, Target::Global(global.item));
                if global.kind != GlobalKind::Unknown {
                    return Meaning::Global(global);
                }
            }
            Binding::Supplied(constant, Some((text, typed))) => {
                self.refer(name.token, Target::Supplied(*constant, Some(*text)));
                return Meaning::Supplied(typed);
            }
            Binding::Supplied(constant, None) => {
                self.refer(name.token, Target::Supplied(*constant, None));
                let message = format!("`{constant}` needs a value from the host before this can be compiled");
                let help = Some(format!("define it: `-D {constant}=VALUE`"));
                self.fault(name.at(), Fault { code: UNSET_CONSTANT, message, help });
            }
            _ if self.context.omitted.names.contains(&name.text) => self.fault(name.at(), Fault::inactive(name.text)),
            Binding::Lost(import) => self.out.lost_imports.push(*import),
            Binding::Faulty(fault) => self.fault(name.at(), fault.clone()),
        }
        Meaning::Unknown
    }

    fn unknown(&mut self, name: Name, wanted: &str) {
        if self.context.omitted.names.contains(&name.text) {
            return self.fault(name.at(), Fault::inactive(name.text));
        }
        // With a brace missing, its scope may only seem to have ended.
        if self.tree.is_unbalanced && self.out.locals.iter().any(|local| local.name == name.text) {
            return;
        }
        let mut candidates: Vec<&str> = Vec::new();
        if self.out.problems.len() < crate::suggestion::MOST_PER_ITEM {
            candidates.extend(self.scopes.visible.keys().chain(&(self.context.global_names)()).map(|it| it.as_str()));
            if wanted != "value" {
                candidates.extend(vocabulary().words(WordKind::Type).map(|word| word.text.as_str()));
            }
            if wanted == "function" {
                candidates.extend(builtins::functions().map(|line| line.name));
            }
        }
        self.report(codes::UNKNOWN_NAME, name.at(), format!("there is no {wanted} named `{}`", name.text)).help =
            suggestion(name.text.as_str(), candidates);
    }

    pub(super) fn wrong_kind(&mut self, name: Name, meaning: Meaning<'_>, wanted: &str) {
        let actual = match meaning {
            Meaning::Unknown => return,
            Meaning::Type(_) | Meaning::Global(Global { kind: GlobalKind::Type, .. }) => "a type",
            Meaning::Function(_) | Meaning::Global(Global { kind: GlobalKind::Function(_), .. }) => "a function",
            _ => "a value",
        };
        self.report(codes::WRONG_KIND_OF_NAME, name.at(), format!("`{}` is {actual}, not a {wanted}", name.text));
    }
}
