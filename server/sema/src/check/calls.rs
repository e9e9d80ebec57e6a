//! Calls, and the rules for their arguments.

use syntax::TokenRange;
use syntax::tree::{self, Name};

use super::overloads::Callee;
use super::{Checker, Meaning};
use crate::builtins::Overload;
use crate::codes;
use crate::constant::{self, Value};
use crate::definitions::{DefinitionKind, Parameter, Passing};
use crate::dialect::Latitude;
use crate::hir::{ExprId, ExprKind, Operands, Operation, Target};
use crate::qualifiers::{Flags, Storage};
use crate::types::{Ty, TyKind};

impl Checker<'_> {
    pub fn call(&mut self, callee: tree::ExprId, written: &[tree::ExprId], range: TokenRange) -> ExprId {
        if let Some(ty) = self.called_type(callee) {
            return self.construct(ty, written, range);
        }
        let (callee_kind, callee_range) = (&self.tree[callee].kind, self.tree[callee].range);
        if let tree::ExprKind::Member { base, name } = *callee_kind {
            return self.method(base, name, written, range);
        }
        let arguments: Operands = written.iter().map(|&argument| self.expression(argument)).collect();
        let name = match *callee_kind {
            tree::ExprKind::Name(text)
                if matches!(self.lookup(text), None | Some(Meaning::Defined(DefinitionKind::Function(_))))
                    || (self.allows(Latitude::SeparateFunctionNames)
                        && (!self.user_overloads(text).is_empty()
                            || self.rules.library().get(text.as_str()).is_some())) =>
            {
                Name { text, token: callee_range.start }
            }
            _ => {
                let value = self.expression(callee);
                if let Some(call) = self.rules.indirect_call(self, value, &arguments, range) {
                    return call;
                }
                let message = format!("this is a value of type {}, not a function", self.show(self.ty(value)));
                return if self.ty(value).is_error() {
                    value
                } else {
                    self.fail(codes::WRONG_KIND_OF_NAME, callee_range, message)
                };
            }
        };
        // The one built-in that takes any type, places and handles included.
        let first = self.rules.library().get(name.text.as_str()).and_then(|builtin| builtin.overloads.first());
        if let (Some(overload), &[inner]) = (first.filter(|first| first.recipe == "non-uniform"), arguments.as_slice())
        {
            self.require_available(&overload.availability, Vec::new(), overload.name, callee_range);
            self.refer(name.token, Target::Builtin(overload));
            return self.push(ExprKind::NonUniform(inner), self.ty(inner), range);
        }
        let Some(callee) = self.resolve(name, &arguments, range) else { return self.error(range) };
        let parameters = callee.parameters().iter().map(Some).chain(std::iter::repeat(None));
        let is_user = matches!(callee, Callee::User(_));
        let passed = arguments.into_iter().zip(parameters).map(|(argument, parameter)| match parameter {
            Some(parameter) => self.argument(argument, parameter, is_user),
            None => self.variadic_argument(argument),
        });
        let arguments: Operands = passed.collect();
        match callee {
            Callee::User(signature) => {
                self.refer(name.token, Target::Function(signature.clone()));
                let result = signature.result;
                self.push(ExprKind::Call(signature, arguments), result, range)
            }
            Callee::Builtin(overload) => {
                self.refer(name.token, Target::Builtin(overload));
                self.builtin_call(overload, arguments, range)
            }
        }
    }

    /// The type that a callee spells, as in `vec3(...)` and `float[2](...)`.
    pub fn called_type(&mut self, callee: tree::ExprId) -> Option<Ty> {
        let mut dimensions = Vec::new();
        let mut written = &self.tree[callee];
        while let tree::ExprKind::Index { base, index } = written.kind {
            dimensions.push((index, written.range));
            written = &self.tree[base];
        }
        let tree::ExprKind::Name(text) = written.kind else { return None };
        // A type may share its name with a function, as `texture2D` does.
        if self.lookup(text).is_none() && self.rules.library().get(text.as_str()).is_some() {
            return None;
        }
        let element = self.available_type(Name { text, token: written.range.start })?;
        Some(dimensions.into_iter().fold(element, |element, (length, at)| self.array_type(element, length, at)))
    }

    pub fn builtin_call(&mut self, overload: &'static Overload, arguments: Operands, range: TokenRange) -> ExprId {
        if overload.recipe == "unsupported" {
            self.report(
                codes::NOT_SUPPORTED,
                range,
                format!("`{}` is not supported yet for these types", overload.name),
            );
        }
        arguments.iter().for_each(|&argument| self.check_operand(argument));
        self.rules.check_builtin_call(self, overload, &arguments, range);
        if let Some(expanded) = self.rules.expand_builtin(self, overload, &arguments, range) {
            return expanded;
        }
        let folded = self
            .all_known(&arguments)
            .filter(|_| overload.is_pure())
            .and_then(|known| constant::call(overload, &known));
        match folded {
            Some(result) => self.push_known(result, range),
            None => self.push(ExprKind::Builtin(overload, arguments), overload.result, range),
        }
    }

    pub fn variadic_argument(&mut self, argument: ExprId) -> ExprId {
        let ty = self.ty(argument);
        if ty.is_error() || ty.is_reference() || ty.numeric().is_some_and(|numeric| !numeric.is_matrix()) {
            return self.read(argument);
        }
        self.fail(
            codes::INVALID_ARGUMENT,
            self.range(argument),
            format!("expected a scalar or a vector, found {}", self.show(ty)),
        )
    }

    pub fn argument(&mut self, argument: ExprId, parameter: &Parameter, is_user: bool) -> ExprId {
        if self.ty(argument).is_error() || parameter.ty.is_error() {
            return argument;
        }
        if parameter.ty.contains(&Ty::is_opaque) {
            self.opaque_argument(argument, parameter, is_user);
            return argument;
        }
        // glslang lets an atomic operation change a `writeonly` buffer, and shaders rely on that.
        if parameter.passing.reads() && parameter.passing != Passing::Place {
            self.read(argument);
        }
        match parameter.passing {
            Passing::In => return self.coerce(argument, parameter.ty),
            Passing::Constant => {
                let converted = self.coerce(argument, parameter.ty);
                let value = self.required_constant(converted, &format!("the argument `{}`", parameter.name));
                return self.push(ExprKind::Value(value.unwrap_or(Value::Error)), parameter.ty, self.range(argument));
            }
            Passing::Out | Passing::InOut => {
                self.write(argument);
            }
            Passing::Place => self.place_argument(argument, parameter),
        }
        argument
    }

    fn place_argument(&mut self, argument: ExprId, parameter: &Parameter) {
        let storage = self.place(argument).map(|place| place.storage);
        let fault = if parameter.flags.contains(Flags::READ_ONLY) {
            (storage != Some(Storage::Input)).then_some("only an input can be interpolated")
        } else {
            let is_shared = matches!(storage, Some(Storage::Buffer | Storage::Workgroup | Storage::TaskPayload));
            (!is_shared).then_some("an atomic operation needs a variable in a buffer or in shared memory")
        };
        match fault {
            Some(fault) => {
                self.report(codes::INVALID_ARGUMENT, self.range(argument), fault.into());
            }
            None if parameter.flags.is_empty() => {
                self.write(argument);
            }
            None => {}
        }
    }

    fn opaque_argument(&mut self, argument: ExprId, parameter: &Parameter, is_user: bool) {
        let at = self.range(argument);
        let Some(place) = self.place(argument) else {
            let is_combined = matches!(self.body[argument].kind, ExprKind::Operation(Operation::Construct, _));
            if is_user && is_combined {
                let message = "a texture and a sampler must be combined where they are used; pass them separately";
                self.report(codes::INVALID_ARGUMENT, at, message.into());
            } else if is_user && self.body[argument].kind != ExprKind::Value(Value::Error) {
                self.report(
                    codes::NOT_SUPPORTED,
                    at,
                    format!("passing a computed {} is not supported", self.show(parameter.ty)),
                );
            }
            return;
        };
        let dropped = (place.flags & (Flags::COHERENT | Flags::VOLATILE)).difference(parameter.flags);
        if is_user && !dropped.is_empty() {
            let qualifier = if dropped.contains(Flags::COHERENT) { "coherent" } else { "volatile" };
            self.report(
                codes::INVALID_ARGUMENT,
                at,
                format!("`{}` is `{qualifier}`, so the parameter must be too", place.name),
            );
        }
        // A parameter's qualifiers are promises: one that is `readonly` never writes.
        let broken = (place.flags & (Flags::READ_ONLY | Flags::WRITE_ONLY)).difference(parameter.flags);
        if matches!(parameter.ty.innermost().kind(), TyKind::Image(_)) && !broken.is_empty() {
            let (qualifier, verb) =
                if broken.contains(Flags::READ_ONLY) { ("readonly", "write") } else { ("writeonly", "read") };
            self.report(
                codes::INVALID_ARGUMENT,
                at,
                format!("`{}` is `{qualifier}`, but this function may {verb} it", place.name),
            );
        }
    }
}
