//! Expressions in general: names, literals, loads and automatic conversions.

use syntax::wgsl::number::{self, Number};
use syntax::wgsl::tree::{ExprId, ExprKind, Path};
use syntax::{Anchor, TokenRange};
use workspace::Stage;

use super::Checker;
use super::names::Meaning;
use crate::codes;
use crate::wgsl::checked::{Global, GlobalKind, Phase, Root, Stages, Storage, Target, Typed, View};
use crate::wgsl::codes::{INVALID_CONSTANT, NOT_PORTABLE};
use crate::wgsl::evaluate::{self, Evaluation, Value};
use crate::wgsl::types::{Access, Opaque, Scalar, Space, Ty};

impl Typed {
    pub(super) fn constant(ty: Ty, value: Option<Value>) -> Typed {
        Typed { ty, value, ..Typed::default() }
    }

    pub(super) fn runtime(ty: Ty) -> Typed {
        Typed { ty, phase: Phase::Runtime, ..Typed::default() }
    }

    /// A reference to all of a variable, or a pointer parameter.
    pub(super) fn rooted(ty: Ty, root: Root, space: Space, access: Access) -> Typed {
        Typed { view: Some(View { root, space, access, is_whole: true, is_component: false }), ..Typed::runtime(ty) }
    }
}

impl Checker<'_> {
    /// A reference stays one.
    pub(super) fn expression(&mut self, id: ExprId) -> Typed {
        let at = self.tree[id].at;
        let typed = match &self.tree[id].kind {
            ExprKind::Error | ExprKind::Word(_) => Typed::default(),
            ExprKind::Bool(truth) => Typed::constant(Ty::BOOL, Some(Value::Bool(*truth))),
            ExprKind::Number(text) => self.number(text.as_str(), at),
            ExprKind::String => Typed::runtime(Ty::Opaque(Opaque::String, syntax::Symbol::new("string"))),
            ExprKind::Path(path) => self.named_value(path),
            ExprKind::Call(path, arguments) => self.call(id, path, arguments, false),
            ExprKind::Parenthesised(inner) => self.expression(*inner),
            ExprKind::Unary(operator, operand) => self.unary(*operator, *operand, at),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, *left, *right, at),
            ExprKind::Index(base, index) => self.index(*base, *index),
            ExprKind::Member(base, name) => self.member(*base, *name),
        };
        self.record(id, typed)
    }

    pub(super) fn record(&mut self, id: ExprId, typed: Typed) -> Typed {
        let at = self.tree[id].at;
        let typed = if typed.is_error() { Typed { at, ..Typed::default() } } else { Typed { at, ..typed } };
        self.out.exprs[id.0 as usize] = typed.clone();
        typed
    }

    /// A reference is loaded.
    pub(super) fn operand(&mut self, id: ExprId) -> Typed {
        let typed = self.expression(id);
        self.load(typed)
    }

    pub(super) fn load(&mut self, typed: Typed) -> Typed {
        let (Some(view), Typed { ty, at, .. }) = (typed.reference(), &typed) else { return typed };
        if !ty.is_constructible() && !ty.is_handle() {
            let problem = self.report(codes::INVALID_TYPE, *at, format!("`{ty}` cannot be read as a value"));
            problem.help = matches!(ty, Ty::Atomic(_)).then(|| "read it with `atomicLoad(&...)`".to_owned());
            return Typed { at: *at, ..Typed::default() };
        }
        self.note_access(view, *ty, false);
        Typed { view: None, ..typed }
    }

    pub(super) fn note_access(&mut self, view: View, ty: Ty, is_write: bool) {
        let roots = if is_write { &mut self.out.writes } else { &mut self.out.reads };
        if view.access != Access::Read && roots.last() != Some(&view.root) {
            roots.push(view.root);
        }
        if ty.depth() > 0 && !self.out.copied.contains(&ty) {
            self.out.copied.push(ty);
        }
    }

    pub(super) fn expect(&mut self, id: ExprId, ty: Ty) -> Typed {
        let operand = self.operand(id);
        self.convert(operand, ty)
    }

    /// Converts automatically, or reports that it cannot.
    pub(super) fn convert(&mut self, operand: Typed, ty: Ty) -> Typed {
        let (from, at) = (operand.ty, operand.at);
        if from == ty {
            return operand;
        }
        if from == Ty::Error || ty == Ty::Error {
            return Typed { at, ..Typed::constant(ty, None) };
        }
        if !from.converts_to(ty) {
            let help = match ty {
                Ty::Pointer(_, _, pointee) if *pointee == from => Some("take its address with `&`".to_owned()),
                _ if from.pointee() == ty => Some("read what it points to with `*`".to_owned()),
                _ => ty.scalar().filter(|&to| from.with_leaf(to) == ty).map(|_| format!("convert it with `{ty}(...)`")),
            };
            let problem = self.report(codes::TYPE_MISMATCH, at, format!("expected `{ty}`, found `{from}`"));
            problem.help = help;
            if let (Ty::Struct(wanted), Ty::Struct(given)) = (ty, from)
                && wanted.name == given.name
            {
                problem.help = Some("two modules each have a struct of this name".to_owned());
                for (item, note) in [(wanted.item, "this one is expected"), (given.item, "this one is found")] {
                    let anchor = item.map(|item| Anchor { item, tokens: TokenRange::new(0, 2) });
                    problem.related.extend(anchor.map(|anchor| (anchor, note.to_owned())));
                }
            }
            return Typed { at, ..Typed::constant(ty, None) };
        }
        self.cast(operand, ty)
    }

    /// Converts between types of one shape.
    pub(super) fn cast(&mut self, operand: Typed, ty: Ty) -> Typed {
        let value = operand.value.as_ref().map(|value| value.converted(operand.ty, ty));
        Typed { ty, value: self.evaluated(value, operand.at), ..operand }
    }

    pub(super) fn concretise(&mut self, operand: Typed) -> Typed {
        let ty = operand.ty.concrete();
        self.convert(operand, ty)
    }

    pub(super) fn evaluated(&mut self, evaluation: Option<Evaluation>, at: TokenRange) -> Option<Value> {
        evaluation?.map_err(|message| self.invalid_constant(at, message)).ok()
    }

    pub(super) fn invalid_constant(&mut self, at: TokenRange, message: String) {
        if !self.is_skipped {
            self.report(INVALID_CONSTANT, at, message);
        }
    }

    /// Reports an operand that is known later than `latest`. `subject` is what it is for.
    pub(super) fn is_known_by(&mut self, operand: &Typed, latest: Phase, subject: &str) -> bool {
        if operand.phase > latest {
            let kinds = if latest == Phase::Const { "a constant" } else { "made of constants and overrides" };
            self.report(codes::NOT_CONSTANT, operand.at, format!("{subject} must be {kinds}"));
        }
        operand.phase <= latest && !operand.is_error()
    }

    /// An `i32` or a `u32` that is known by `latest`. `None` if it is in error.
    pub(super) fn early_integer(&mut self, id: ExprId, latest: Phase, subject: &str) -> Option<Typed> {
        let was_skipped = std::mem::take(&mut self.is_skipped);
        let operand = self.operand(id);
        self.is_skipped = was_skipped;
        if !operand.is_error() && !operand.ty.is_integer_scalar() {
            self.report(codes::TYPE_MISMATCH, operand.at, format!("expected `u32` or `i32`, found `{}`", operand.ty));
            return None;
        }
        self.is_known_by(&operand, latest, subject).then_some(operand)
    }

    fn number(&mut self, text: &str, at: TokenRange) -> Typed {
        let with_suffix = |scalars: &[Scalar], suffix| scalars.iter().copied().find(|it| it.suffix() == Some(suffix));
        let (scalar, value) = match number::parse(text) {
            Err(reason) => return self.fail(syntax::codes::INVALID_LITERAL, at, format!("this number {reason}")),
            Ok(Number::Integer { value, suffix }) => {
                let scalar = with_suffix(&[Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64], suffix);
                let scalar = scalar.unwrap_or(Scalar::AbstractInt);
                (scalar, scalar.range().contains(&value.into()).then_some(Value::Integer(value.into())))
            }
            Ok(Number::Float { value, suffix, is_hexadecimal }) => {
                let scalar = with_suffix(&[Scalar::F32, Scalar::F16, Scalar::F64], suffix);
                let scalar = scalar.unwrap_or(Scalar::AbstractFloat);
                (scalar, evaluate::float(value, scalar).ok().filter(|it| !is_hexadecimal || it.number() == value))
            }
        };
        self.require_scalar(scalar, at);
        if value.is_none() {
            self.report(syntax::codes::INVALID_LITERAL, at, format!("`{}` cannot hold this literal", scalar.name()));
        }
        Typed::constant(Ty::Scalar(scalar), value)
    }

    fn named_value(&mut self, path: &Path) -> Typed {
        let name = path.name;
        let typed = match self.resolve(name, "value") {
            Meaning::Local(index) => self.out.locals[index as usize].typed.clone(),
            Meaning::Global(Global { kind: GlobalKind::Const(value), ty, .. }) => Typed::constant(*ty, value.clone()),
            Meaning::Global(Global { kind: GlobalKind::Override { .. }, ty, .. }) => {
                Typed { phase: Phase::Override, ..Typed::constant(*ty, None) }
            }
            Meaning::Global(global @ Global { kind: GlobalKind::Variable(storage), .. }) => {
                self.restrict_variable(global, *storage, name.at());
                Typed::rooted(global.ty, Root::Global(global.item), storage.space, storage.access)
            }
            Meaning::Supplied(typed) => typed.clone(),
            Meaning::Constant(constant) => {
                self.refer(name.token, Target::Value(constant));
                Typed::constant(Ty::U32, constant.constant.map(|value| Value::Integer(value.into())))
            }
            other => {
                self.refer_to_predeclared(name, other);
                self.wrong_kind(name, other, "value");
                return Typed::default();
            }
        };
        if typed.phase == Phase::Const && typed.ty.depth() > 0 {
            self.out.constant_bytes += u64::from(typed.ty.layout().size);
        }
        if self.has_no_template(path) { typed } else { Typed::default() }
    }

    fn restrict_variable(&mut self, global: &Global, Storage { space, access, .. }: Storage, at: TokenRange) {
        let name = global.item.name;
        let is_written_texture = matches!(global.ty, Ty::Texture(texture) if texture.access != Access::Read);
        if space == Space::Workgroup {
            let stages = Stages::of([Stage::Compute, Stage::Task, Stage::Mesh]);
            self.restrict(codes::WRONG_STAGE, at, stages, format!("the workgroup variable `{name}`"));
        } else if is_written_texture || (space == Space::Storage && access != Access::Read) {
            self.restrict(NOT_PORTABLE, at, Stages::all_but(Stage::Vertex), format!("the writable resource `{name}`"));
        }
    }
}
