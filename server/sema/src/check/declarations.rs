//! Variables, local and global.

use std::sync::Arc;

use syntax::tree::{self, DeclarationKind, Declarator, Name};

use super::{Checker, Meaning};
use crate::codes;
use crate::constant::Value;
use crate::definitions::{DefinitionKind, Global};
use crate::dialect::{Latitude, Versioned};
use crate::hir::{ExprId, ExprKind, Local, Stmt, StmtKind};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::{Ty, TyKind};

/// What a list of qualifiers is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    Global,
    Local,
    Parameter,
    Result,
    StructMember,
    Block,
    BlockMember,
    /// A member of a built-in block that the program declares again.
    BuiltinMember,
    /// Qualifiers alone, which set defaults or the stage's modes.
    Defaults,
}

impl Checker<'_> {
    /// Adds to `statements` what must run to initialise the declared variables.
    pub fn declaration(&mut self, declaration: &tree::Declaration, statements: &mut Vec<Stmt>) {
        if self.rules.declaration(self, declaration, statements) {
            return;
        }
        let (spec, declarators) = match &declaration.kind {
            DeclarationKind::Variables { ty, declarators } => (ty, declarators),
            DeclarationKind::Function(function) => return self.function_declaration(function, &declaration.qualifiers),
            _ => return self.rules.special_declaration(self, declaration),
        };
        let site = if self.is_at_file_scope() { Site::Global } else { Site::Local };
        let qualifiers = self.rules.qualifiers(self, &declaration.qualifiers, site);
        let base = self.qualified_type(spec, &qualifiers);
        for declarator in declarators {
            let (ty, initial) = self.initialised(base, declarator, &qualifiers);
            self.rules.check_declared_type(self, ty, &qualifiers, site, declarator.name.range());
            if let Some(initial) = initial {
                self.check_initial(initial, &qualifiers);
            }
            let kind = match site {
                Site::Global => self.global(declarator.name, ty, qualifiers.clone(), initial),
                _ => self.local(declarator.name, ty, qualifiers.flags, initial),
            };
            let range =
                initial.map_or(declarator.name.range(), |initial| declarator.name.range().to(self.range(initial)));
            statements.extend(kind.map(|kind| Stmt { kind, range }));
        }
    }

    fn check_initial(&mut self, initial: ExprId, qualifiers: &Qualifiers) {
        if *self.ty(initial).kind() == TyKind::RayQuery {
            self.report(codes::INVALID_DECLARATION, self.range(initial), "a ray query cannot be copied".into());
        }
        let construct = match (self.is_at_file_scope(), qualifiers.has(Flags::CONST)) {
            (true, false) => Versioned::ComputedGlobal,
            (false, true) => Versioned::ComputedConstant,
            _ => return,
        };
        if self.constant(initial).is_none() && !self.is_made_of_constants(initial) {
            self.require_version(construct, self.range(initial));
        }
    }

    /// Unlike [`Checker::is_constant_expression`], it takes a local constant whose value is left to the shader.
    pub fn is_made_of_constants(&self, id: ExprId) -> bool {
        let all = |operands: &[ExprId]| operands.iter().all(|&operand| self.is_made_of_constants(operand));
        match &self.body[id].kind {
            ExprKind::Local(local) => {
                let is_parameter =
                    self.signature().is_some_and(|function| (local.0 as usize) < function.parameters.len());
                self.body[*local].flags.contains(Flags::CONST) && !is_parameter
            }
            ExprKind::Operation(_, operands) => all(operands),
            ExprKind::Builtin(overload, operands) => overload.is_pure() && all(operands),
            _ => self.is_constant_expression(id),
        }
    }

    /// A variable's type, with the sizes that its initialiser implies, and that initialiser.
    fn initialised(&mut self, base: Ty, declarator: &Declarator, qualifiers: &Qualifiers) -> (Ty, Option<ExprId>) {
        let name = declarator.name;
        let ty = self.with_dimensions(base, &declarator.dimensions);
        let ty = self.non_void(ty, name);
        let Some(written) = declarator.initialiser else {
            if qualifiers.has(Flags::CONST) {
                self.report(
                    codes::INVALID_DECLARATION,
                    name.range(),
                    format!("the constant `{}` needs a value", name.text),
                );
                let stand_in = self.push(ExprKind::Value(Value::Error), ty, name.range());
                return (ty, Some(stand_in));
            }
            if ty.as_array().is_some_and(|(element, _)| element.contains(&Ty::is_unsized_array)) {
                self.report(
                    codes::INVALID_ARRAY_SIZE,
                    name.range(),
                    "only an array's first size may be left out".into(),
                );
                return (Ty::error(), None);
            }
            return (ty, None);
        };
        self.body.is_precise |= qualifiers.has(Flags::PRECISE);
        match self.tree[written].kind {
            tree::ExprKind::List(_) => self.require_version(Versioned::InitialiserList, self.tree[written].range),
            tree::ExprKind::Call { .. } => {}
            _ if ty.as_array().is_some() => self.require_version(Versioned::ArrayValue, self.tree[written].range),
            _ => {}
        }
        let initial = self.initialiser(written, ty);
        if !ty.contains(&Ty::is_unsized_array) {
            return (ty, Some(initial));
        }
        (self.ty(initial), Some(initial))
    }

    pub fn local(&mut self, name: Name, ty: Ty, flags: Flags, initial: Option<ExprId>) -> Option<StmtKind> {
        if ty.contains(&|part| part.is_opaque() && *part.kind() != TyKind::RayQuery) {
            let message = format!("a local variable cannot hold {}: only uniforms and parameters can", self.show(ty));
            self.report(codes::INVALID_TYPE, name.range(), message);
        }
        if let Some((Meaning::Local(earlier), _)) = self.in_this_scope(name.text)
            && self.body[earlier].ty.is_unsized_array()
            && !ty.innermost().is_object()
            && super::conversions::fills(ty, self.body[earlier].ty)
        {
            self.size_local(earlier, ty, name);
            let (value, target) = (initial?, self.push(ExprKind::Local(earlier), ty, name.range()));
            self.body.locals[earlier.0 as usize].is_written = true;
            let assignment = ExprKind::Assign { op: None, target, value, gives_old_value: false };
            return Some(StmtKind::Expr(self.push(assignment, ty, name.range())));
        }
        self.check_new_variable(name);
        let value = initial.filter(|_| flags.contains(Flags::CONST)).and_then(|initial| self.constant(initial));
        let is_folded = value.is_some();
        let id = self.define_local(Local { name: name.text, ty, flags, value, is_written: false, token: name.token });
        (!is_folded).then_some(StmtKind::Declare(id, initial))
    }

    fn global(&mut self, name: Name, ty: Ty, qualifiers: Qualifiers, initial: Option<ExprId>) -> Option<StmtKind> {
        let is_const = qualifiers.has(Flags::CONST);
        let mut value = initial.and_then(|initial| self.constant(initial));
        if let Some(initial) =
            initial.filter(|&initial| is_const && value.is_none() && !self.is_deferred_constant(initial))
        {
            self.report(
                codes::NOT_CONSTANT,
                self.range(initial),
                format!("the value of the global constant `{}` is not constant", name.text),
            );
            value = Some(Value::Error);
        }
        let at_run_time = initial.filter(|_| value.is_none() && qualifiers.storage == Storage::Private);
        let at = Some(self.anchor(name.range()));
        let global = Global { name: name.text, key: name.text, ty, qualifiers, value, builtin: None, at };
        self.rules.declare_global(self, global, name, initial.is_some());

        let (value, global) =
            (at_run_time?, self.declared.globals.last().filter(|global| global.name == name.text)?.clone());
        let target = self.push(ExprKind::Global(global), ty, name.range());
        let assignment = ExprKind::Assign { op: None, target, value, gives_old_value: false };
        Some(StmtKind::Expr(self.push(assignment, ty, name.range().to(self.range(value)))))
    }

    /// As [`Checker::check_new_name`], for a variable.
    pub fn check_new_variable(&mut self, name: Name) -> bool {
        match self.in_this_scope(name.text) {
            Some((Meaning::Defined(DefinitionKind::Function(_)), _))
                if self.allows(Latitude::SeparateFunctionNames) =>
            {
                self.check_unreserved(name)
            }
            _ => self.check_new_name(name),
        }
    }

    /// Adds a variable to the program, under `name` if it has one.
    pub fn add_global(&mut self, global: Global, name: Option<Name>) -> Arc<Global> {
        let global = Arc::new(global);
        self.declared.globals.push(global.clone());
        if let Some(name) = name {
            self.define(name, DefinitionKind::Variable(global.clone()));
        }
        global
    }
}
