//! Expressions: literals and names here, the other kinds in a file each.

use std::sync::Arc;

use syntax::literal::{self, Number};
use syntax::tree::{self, Name};
use syntax::{Symbol, TokenRange};

use super::{Checker, Meaning};
use crate::builtins::BuiltinVariable;
use crate::codes;
use crate::constant::{Const, Lane, Value};
use crate::definitions::{DefinitionKind, Global};
use crate::dialect::{Latitude, Versioned};
use crate::hir::{ExprId, ExprKind, Operation, Target};
use crate::modes::Aspect;
use crate::qualifiers::{Flags, Storage, Subject};
use crate::types::{Scalar, Ty, TyKind};
use workspace::Stage;

impl Checker<'_> {
    /// An expression that is read.
    pub fn value(&mut self, written: tree::ExprId) -> ExprId {
        let id = self.expression(written);
        self.read(id)
    }

    /// An expression that may yet be read, written or indexed.
    pub fn expression(&mut self, written: tree::ExprId) -> ExprId {
        if self.is_exhausted() {
            return self.error(self.tree[written].range);
        }
        if let Some(checked) = self.rules.expression(self, written) {
            return checked;
        }
        let tree::Expr { kind, range, .. } = &self.tree[written];
        let range = *range;
        match *kind {
            tree::ExprKind::Error => self.error(range),
            tree::ExprKind::Name(text) => self.name(Name { text, token: range.start }),
            tree::ExprKind::Number(text) => self.number(text.as_str(), range),
            tree::ExprKind::String(text) => self.push(
                ExprKind::String(Symbol::new(&literal::string(text.as_str()))),
                Ty::new(TyKind::String),
                range,
            ),
            tree::ExprKind::Paren(inner) => {
                let id = self.expression(inner);
                self.body.exprs[id.0 as usize].range = range;
                id
            }
            tree::ExprKind::Unary(op, operand) => self.unary(op, operand, range),
            tree::ExprKind::Step { op, target, is_postfix } => self.step(op, target, is_postfix, range),
            tree::ExprKind::Binary(op, left, right) => self.binary(op, left, right, range),
            tree::ExprKind::Assign { op, target, value } => self.assignment(op, target, value, range),
            tree::ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, range)
            }
            tree::ExprKind::Sequence(first, second) => {
                let (first, second) = (self.expression(first), self.value(second));
                self.push(ExprKind::Sequence(first, second), self.ty(second), range)
            }
            tree::ExprKind::Call { callee, ref arguments } => self.call(callee, arguments, range),
            tree::ExprKind::Index { base, index } => {
                let base = self.expression(base);
                self.index(base, index, range)
            }
            tree::ExprKind::Member { base, name } => self.member(base, name, range),
            tree::ExprKind::List(_) => {
                self.fail(codes::INVALID_CONSTRUCTOR, range, "braces can only initialise a variable".into())
            }
            _ => self.fail(codes::WRONG_KIND_OF_NAME, range, "expected a value, found a type".into()),
        }
    }

    pub fn number(&mut self, text: &str, range: TokenRange) -> ExprId {
        let known = literal::number(text).map_err(str::to_owned).and_then(|(number, suffix)| {
            let scalar =
                self.rules.literal_type(number, suffix).ok_or_else(|| format!("it cannot end in `{suffix}`"))?;
            let lane = match number {
                Number::Integer(value) if scalar.bits() < 64 && value >> scalar.bits() != 0 => {
                    return Err(format!("it does not fit in {} bits", scalar.bits()));
                }
                Number::Integer(value) => Lane::integer(scalar, value),
                Number::Float(value) => Lane::float(scalar, value),
            };
            self.require_extension(self.rules.scalar_extensions(scalar), text, range);
            self.rules.check_operand(self, scalar.ty(), range);
            match (scalar, suffix) {
                (Scalar::U32, _) => self.require_version(Versioned::UnsignedLiteral, range),
                (Scalar::F64, _) => self.require_version(Versioned::DoubleLiteral, range),
                (_, "f" | "F") => self.require_version(Versioned::FloatSuffix, range),
                _ => {}
            }
            Ok(Const::new(scalar.ty(), [lane]))
        });
        match known {
            Ok(known) => self.push_known(known, range),
            Err(reason) => {
                self.fail(syntax::codes::INVALID_LITERAL, range, format!("`{text}` is not a valid number: {reason}"))
            }
        }
    }

    fn name(&mut self, name: Name) -> ExprId {
        let meaning = self.lookup(name.text);
        if matches!(meaning, Some(Meaning::Defined(DefinitionKind::Function(_))))
            && self.allows(Latitude::SeparateFunctionNames)
        {
            let mut kinds = self.outer_definitions(name.text).into_iter().map(|definition| definition.kind);
            let variable = kinds.rfind(|kind| matches!(kind, DefinitionKind::Variable(_)));
            return self.use_of(name, variable.map(Meaning::Defined).or(meaning));
        }
        self.use_of(name, meaning)
    }

    /// A name as a value. With no meaning, it may be a built-in.
    pub fn use_of(&mut self, name: Name, meaning: Option<Meaning>) -> ExprId {
        let (text, range) = (name.text, name.range());
        let kind = match meaning {
            Some(Meaning::Local(id)) => {
                self.refer(name.token, Target::Local(id));
                let local = &self.body[id];
                return self.push(local.value.clone().map_or(ExprKind::Local(id), ExprKind::Value), local.ty, range);
            }
            Some(Meaning::Defined(DefinitionKind::Variable(global))) => return self.global_use(global, name),
            Some(Meaning::Defined(DefinitionKind::BlockMember(block, index))) => {
                self.refer(name.token, Target::BlockMember(block.clone(), index));
                let (ty, member) = (block.ty, block.ty.part(index as usize).unwrap_or_else(Ty::error));
                let base = self.push(ExprKind::Global(block), ty, range);
                return self.operate(Operation::Member(index), &[base], member, range);
            }
            Some(Meaning::Defined(DefinitionKind::Type(_) | DefinitionKind::Alias(..))) => "a type",
            Some(Meaning::Defined(DefinitionKind::Namespace(_))) => "a namespace",
            Some(Meaning::Defined(DefinitionKind::Template(_))) => "a template",
            Some(Meaning::Defined(DefinitionKind::Function(_))) => "a function",
            None if text == "true" || text == "false" => {
                return self.push_known(Const::number(Scalar::Bool, (text == "true").into()), range);
            }
            None => match self.builtin_variable(name, None) {
                Some(variable) if variable.member_name().is_some() => {
                    "an array of blocks, to be used as `name[index].member`"
                }
                Some(variable) => return self.builtin_use(variable, name),
                None if self.rules.type_named(text.as_str()).is_some() => "a type",
                None if self.rules.library().get(text.as_str()).is_some() => "a function",
                None => {
                    self.report_unknown(name, "name");
                    return self.error(range);
                }
            },
        };
        self.fail(codes::WRONG_KIND_OF_NAME, range, format!("expected a value, but `{text}` is {kind}"))
    }

    pub fn builtin_use(&mut self, variable: &'static BuiltinVariable, name: Name) -> ExprId {
        self.rules.check_builtin_use(self, variable, name);
        let mut global = variable.global();
        global.ty = self.rules.redeclared_type(self, variable).unwrap_or(global.ty);
        if global.qualifiers.has(Flags::CONST) && variable.spirv == "WorkgroupSize" {
            let modes = self.modes();
            let is_declared =
                modes.0.iter().any(|mode| matches!(mode.aspect, Aspect::WorkgroupSize(_) | Aspect::WorkgroupSizeId(_)));
            if !is_declared && self.stage().is_some_and(Stage::has_workgroups) {
                self.report(
                    codes::INVALID_LAYOUT,
                    name.range(),
                    format!("`{}` is used before the workgroup's size is declared", name.text),
                );
            }
            global.value = Some(if is_declared { modes.workgroup_size() } else { Value::Error });
        }
        self.global_use(Arc::new(global), name)
    }

    fn global_use(&mut self, global: Arc<Global>, name: Name) -> ExprId {
        self.refer(name.token, Target::Global(global.clone()));
        // A header that all the stages share may declare it.
        if global.qualifiers.storage == Storage::RayPayload {
            self.require_stage(
                &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss],
                name.text.as_str(),
                name.range(),
            );
        }
        let ty = if global.ty.is_unsized_array() {
            self.modes().sized(self.stage(), &global.qualifiers, global.ty)
        } else {
            global.ty
        };
        let value = global.value.clone().filter(|_| global.is_folded());
        let has_whole_centres =
            matches!(global.qualifiers.subject.as_deref(), Some(Subject::Origin { is_integer: true, .. }));
        let used = self.push(value.map_or(ExprKind::Global(global), ExprKind::Value), ty, name.range());
        if !has_whole_centres || ty != Ty::vector(Scalar::F32, 4) {
            return used;
        }
        let half = self
            .push_known(Const::new(ty, [0.5, 0.5, 0.0, 0.0].map(|part| Lane::float(Scalar::F32, part))), name.range());
        self.operate(Operation::Binary(tree::BinaryOp::Sub), &[used, half], ty, name.range())
    }
}
