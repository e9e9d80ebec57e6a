//! Variables: local, static, shared and uniform.

use std::sync::Arc;

use syntax::tree::{self, Declarator, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::qualifiers::{Declared, Site};
use super::{buffers, constructors, paths, types};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::{Const, Spec, Value};
use crate::definitions::{DefinitionKind, Global};
use crate::hir::{ExprId, ExprKind, Hint, Operation, Stmt, StmtKind, UnaryOp};
use crate::objects::ObjectKind;
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::types::{Scalar, Ty, TyKind};

pub(super) fn declare(
    c: &mut Checker<'_>,
    written: &tree::Declaration,
    spec: &tree::TypeSpec,
    declarators: &[Declarator],
    out: &mut Vec<Stmt>,
) {
    let site = if c.is_at_file_scope() { Site::Global } else { Site::Local };
    let mut common = Declared::read(c, &written.qualifiers, site);
    let base = types::declared(c, spec, &mut common);
    for declarator in declarators {
        let mut declared = common.clone();
        declared.extend(c, &declarator.annotations, site);
        // `const int Owner::name = 1;` gives a static member its value.
        match declarator.path.map(|path| &c.tree[c.tree.split_arguments(path).0].kind) {
            Some(&Written::Scoped { base: Some(owner), .. }) => {
                let Some((scope, class)) = paths::scope(c, owner) else { continue };
                declared.qualifiers.flags.set(Flags::STATIC, class.is_some() || declared.qualifiers.has(Flags::STATIC));
                c.as_members(scope, |c| variable(c, base, declarator, declared, out));
            }
            _ => variable(c, base, declarator, declared, out),
        }
    }
}

/// The declared type, if a variable can have it.
pub(super) fn sized_type(c: &mut Checker<'_>, base: Ty, declarator: &Declarator) -> Ty {
    let name = declarator.name;
    let ty = c.with_dimensions(base, &declarator.dimensions);
    let ty = c.non_void(ty, name);
    let fault = if ty.is_incomplete() {
        format!("the members of {} are not declared yet", c.show(ty.innermost()))
    } else if ty.as_array().is_some_and(|(element, _)| element.contains(&Ty::is_unsized_array)) {
        "only an array's first size may be left out".to_owned()
    } else {
        return ty;
    };
    c.report(codes::INVALID_TYPE, name.range(), fault);
    Ty::error()
}

pub(super) fn refuse_ray_query(c: &mut Checker<'_>, ty: Ty, doing: &str, at: TokenRange) {
    if ty.contains(&Ty::is_ray_query) {
        c.report(codes::NOT_SUPPORTED, at, format!("{doing} a `RayQuery` is not supported"));
    }
}

pub(super) fn variable(
    c: &mut Checker<'_>,
    base: Ty,
    declarator: &Declarator,
    declared: Declared,
    out: &mut Vec<Stmt>,
) {
    let (name, flags) = (declarator.name, declared.qualifiers.flags);
    let mut ty = sized_type(c, base, declarator);
    if let Some(width) = declarator.width {
        c.report(
            codes::INVALID_DECLARATION,
            c.tree[width].range,
            "only a member of a struct can be a bit-field".into(),
        );
    }
    if ty.innermost().object().is_some_and(|object| object.kind == ObjectKind::State) {
        let global =
            Global { at: Some(c.anchor(name.range())), ..Global::new(name.text, name.text, ty, Qualifiers::default()) };
        return c.define(name, DefinitionKind::Variable(Arc::new(global)));
    }
    c.body.is_precise |= flags.contains(Flags::PRECISE) && declarator.initialiser.is_some();
    let initial = declarator.initialiser.map(|written| constructors::initialiser(c, written, ty));
    // `RayQuery<0>()` is what a query is anyway.
    let initial =
        initial.filter(|&initial| !(ty.is_ray_query() && c.body[initial].kind == ExprKind::Value(Value::Zero)));
    let is_local = !c.is_at_file_scope();
    let is_uniform = !is_local && !flags.contains(Flags::STATIC) && declared.qualifiers.storage != Storage::Workgroup;
    match initial {
        Some(initial) if ty.is_unsized_array() => ty = c.ty(initial),
        Some(initial) => refuse_ray_query(c, ty, "copying", c.range(initial)),
        None if ty.is_unsized_array() && !(is_uniform && ty.innermost().is_resource()) => {
            c.report(codes::INVALID_ARRAY_SIZE, name.range(), format!("`{}` needs a size or values", name.text));
            ty = Ty::error();
        }
        None if *ty.kind() == TyKind::String => {
            c.report(codes::INVALID_DECLARATION, name.range(), format!("the constant `{}` needs a value", name.text));
        }
        None => {}
    }
    let range = initial.map_or(name.range(), |initial| name.range().to(c.range(initial)));
    let mut global = Global {
        at: Some(c.anchor(name.range())),
        ..Global::new(name.text, c.key_in(c.scope, name.text), ty, declared.qualifiers.clone())
    };
    if *ty.kind() == TyKind::String {
        // A string is known only by its text.
        if let Some(ExprKind::String(text)) = initial.map(|initial| &c.body[initial].kind) {
            global.key = *text;
        }
        check_name(c, name);
        c.define(name, DefinitionKind::Variable(Arc::new(global)));
    } else if is_local && !flags.contains(Flags::STATIC) {
        out.extend(c.local(name, ty, flags, initial).map(|kind| Stmt { kind, range }));
    } else if let Some(id) = declared.qualifiers.get(Slot::ConstantId) {
        specialisation_constant(c, global, name, id, initial);
    } else if is_uniform {
        if let Some(initial) = initial.filter(|_| !ty.is_error()) {
            let help = "add `static const` for a constant".to_owned();
            c.report(
                codes::IGNORED_INITIALISER,
                c.range(initial),
                format!("`{}` is set by the host, so this value is ignored", name.text),
            )
            .help(help);
        }
        buffers::uniform(c, global, name, &declared);
    } else {
        stored(c, global, name, initial, out);
    }
}

fn specialisation_constant(c: &mut Checker<'_>, mut global: Global, name: Name, id: u32, initial: Option<ExprId>) {
    let default = initial
        .and_then(|initial| c.known(initial))
        .filter(|known| known.lanes.len() == 1 && known.ty.numeric().is_some())
        .cloned();
    if global.qualifiers.has(Flags::STATIC) {
        c.report(
            codes::INVALID_QUALIFIER,
            name.range(),
            "the host sets a specialisation constant, so it cannot be `static`".into(),
        );
    } else if default.is_none()
        && !global.ty.is_error()
        && initial.is_none_or(|initial| c.constant(initial) != Some(Value::Error))
    {
        c.report(
            codes::INVALID_DECLARATION,
            name.range(),
            "a specialisation constant is a scalar with a constant default".into(),
        );
    }
    global.qualifiers.flags |= Flags::CONST;
    global.value =
        Some(default.map_or(Value::Error, |default| Value::Specialised(Spec::declared(global.key, id, default))));
    check_name(c, name);
    c.add_global(global, Some(name));
}

/// A `static` or `groupshared` variable.
fn stored(c: &mut Checker<'_>, mut global: Global, name: Name, mut initial: Option<ExprId>, out: &mut Vec<Stmt>) {
    let (ty, is_const) = (global.ty, global.qualifiers.has(Flags::CONST));
    if global.qualifiers.storage == Storage::Workgroup {
        if ty.contains(&Ty::is_object) {
            c.report(
                codes::NOT_EXPRESSIBLE,
                name.range(),
                format!("Vulkan cannot share {} within a group", c.show(ty)),
            );
        }
        if let Some(ignored) = initial.take() {
            c.report(
                codes::IGNORED_INITIALISER,
                c.range(ignored),
                "a `groupshared` variable starts with no value".into(),
            );
        }
    } else {
        global.value = initial.and_then(|initial| c.constant(initial));
        initial = initial.filter(|_| global.value.is_none());
        // A constant with no value yet must not be taken for zero.
        if !is_const && global.value.is_none() && !ty.contains(&Ty::is_ray_query) {
            global.value = Some(Value::Zero);
        }
    }
    if let Some(function) = c.signature() {
        let (owner, own) = (function.key, Symbol::new(&format!("{} {}", name.text, c.declared.globals.len())));
        global.key = c.key_within(owner.as_str(), own);
    }
    // A class only declares its static members, so their definitions repeat them.
    let is_in_class = c.scope.is_some() && c.is_at_file_scope() && !global.qualifiers.has(Flags::UNIFORM);
    let completes = is_in_class
        && matches!(c.in_this_scope(name.text), Some((Meaning::Defined(DefinitionKind::Variable(earlier)), at))
        if earlier.ty == ty && at.item != c.item && !earlier.is_folded());
    if !completes {
        check_name(c, name);
    }
    let global = c.add_global(global, Some(name));
    let Some(value) = initial else { return };
    let range = name.range().to(c.range(value));
    let set = assign(c, global.clone(), value, range);
    if !c.is_at_file_scope() {
        out.push(once(c, &global, set, range));
    } else if c.scope.is_some_and(|scope| scope.is_private) {
        c.report(
            codes::NOT_SUPPORTED,
            range,
            "a static member of a template that is computed at run time is not supported".into(),
        );
    } else {
        out.push(set);
    }
}

fn assign(c: &mut Checker<'_>, global: Arc<Global>, value: ExprId, range: TokenRange) -> Stmt {
    let ty = global.ty;
    let target = c.push(ExprKind::Global(global), ty, range);
    Stmt {
        kind: StmtKind::Expr(c.push(ExprKind::Assign { op: None, target, value, gives_old_value: false }, ty, range)),
        range,
    }
}

/// Runs the initialiser of a static local the first time that it is reached.
fn once(c: &mut Checker<'_>, variable: &Global, initialiser: Stmt, range: TokenRange) -> Stmt {
    let (boolean, name) = (Scalar::Bool.ty(), Symbol::new(&format!("{}_is_set", variable.name)));
    let key = Symbol::new(&format!("{} is set", variable.key));
    let flag = Arc::new(Global { value: Some(Value::Zero), ..Global::new(name, key, boolean, Qualifiers::default()) });
    let (is_set, yes) =
        (c.push(ExprKind::Global(flag.clone()), boolean, range), c.push_known(Const::number(Scalar::Bool, 1), range));
    let condition = c.operate(Operation::Unary(UnaryOp::Not), &[is_set], boolean, range);
    let then = vec![initialiser, assign(c, flag, yes, range)];
    Stmt { kind: StmtKind::If { condition, then, otherwise: Vec::new(), hint: Hint::None }, range }
}

/// As in C++, a variable may hide a struct of its own scope: `ConstantBuffer<Frame> Frame`.
pub(super) fn check_name(c: &mut Checker<'_>, name: Name) {
    if !matches!(c.in_this_scope(name.text), Some((Meaning::Defined(DefinitionKind::Type(_)), _))) {
        c.check_new_name(name);
    }
}
