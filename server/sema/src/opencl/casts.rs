//! Casts, and the literals that look like them: of vectors, and compound ones.

use syntax::TokenRange;
use syntax::tree::{self, ExprKind as Written};

use super::conversions::{self, convert, is_null, space_fits};
use super::types::is_same;
use super::{access, expressions, initialisers, operators, records};
use crate::check::{Checker, counted};
use crate::codes;
use crate::constant::Const;
use crate::hir::{ExprId, ExprKind, Operation};
use crate::types::Ty;

pub(super) fn cast(checker: &mut Checker<'_>, ty: Ty, written: tree::ExprId, at: TokenRange) -> ExprId {
    let tree = checker.tree;
    match tree[written].kind {
        Written::List(_) => {
            let ty = if ty.is_unsized_array() { ty } else { records::sized(checker, ty, at) };
            let value = initialisers::initialiser(checker, written, ty);
            checker.body.exprs[value.0 as usize].range = at;
            let is_plain = checker.ty(value).numeric().is_some() || checker.ty(value).is_error();
            if is_plain { value } else { checker.push(ExprKind::Temporary(value), checker.ty(value), at) }
        }
        Written::Paren(mut list) if ty.lanes() > 1 => {
            let mut elements = Vec::new();
            while let Written::Sequence(rest, last) = tree[list].kind {
                elements.push(last);
                list = rest;
            }
            elements.push(list);
            elements.reverse();
            vector(checker, ty, &elements, false, at)
        }
        // The component in `(int2)(a, b).x` is the literal's.
        Written::Member { base, name } if ty.lanes() > 1 && starts_with_parenthesis(tree, base) => {
            let literal = cast(checker, ty, base, at.to(tree[base].range));
            access::member(checker, literal, name, at)
        }
        _ => {
            let value = expressions::value(checker, written);
            explicit(checker, value, ty, at)
        }
    }
}

fn starts_with_parenthesis(tree: &tree::Tree, id: tree::ExprId) -> bool {
    match tree[id].kind {
        Written::Member { base, .. } => starts_with_parenthesis(tree, base),
        ref other => matches!(other, Written::Paren(_)),
    }
}

pub(super) fn explicit(checker: &mut Checker<'_>, value: ExprId, to: Ty, at: TokenRange) -> ExprId {
    let from = checker.ty(value);
    if from.is_error() || to.is_error() {
        return checker.error(at);
    }
    let is_allowed = match (from.pointer(), to.pointer()) {
        _ if to.is_void() || (to.is_pointer() && is_null(checker, value)) => true,
        (Some(from), Some(to)) => space_fits(checker, from, to) || space_fits(checker, to, from),
        (Some(_), None) => operators::is_integer(to),
        (None, Some(_)) if operators::is_integer(from) => {
            let message = "an integer cannot become a pointer, since Vulkan's logical pointers have no address";
            let help = "add to a `char` pointer to move by bytes".to_owned();
            checker.report(codes::NOT_EXPRESSIBLE, at, message.into()).help(help);
            true
        }
        _ => conversions::rank(checker, value, to).is_some(),
    };
    if !is_allowed {
        let message = format!("cannot cast {} to {}", checker.show(from), checker.show(to));
        let help = (from.lanes() > 1 && to.numeric().is_some()).then(|| {
            let name = checker.rules.type_name(to);
            format!("`convert_{name}` converts each component, and `as_{name}` keeps the bits")
        });
        checker.report(codes::TYPE_MISMATCH, at, message).help = help;
        return checker.error(at);
    }
    let converted = convert(checker, value, to);
    if converted == value && !to.is_opaque() {
        // A cast gives a value, even of the type that the variable has.
        return checker.operate(Operation::Convert, &[value], to, at);
    }
    checker.body.exprs[converted.0 as usize].range = at;
    converted
}

/// Between braces, components that are left out are zero. Between parentheses, a lone scalar is all of them.
pub(super) fn vector(
    checker: &mut Checker<'_>,
    ty: Ty,
    written: &[tree::ExprId],
    has_braces: bool,
    at: TokenRange,
) -> ExprId {
    let given: Vec<ExprId> = written.iter().map(|&element| expressions::value(checker, element)).collect();
    let Some(scalar) = ty.scalar().filter(|_| given.iter().all(|&part| !checker.ty(part).is_error())) else {
        return checker.error(at);
    };
    if let ([only], false) = (&given[..], has_braces) {
        return explicit(checker, *only, ty, at);
    }
    let (mut parts, mut count) = (Vec::new(), 0);
    for part in given {
        let lanes = checker.ty(part).lanes();
        let wanted = Ty::vector(scalar, lanes);
        parts.push(if is_same(checker.ty(part), wanted) { part } else { conversions::implicit(checker, part, wanted) });
        count += usize::from(lanes);
    }
    let lanes = usize::from(ty.lanes());
    if count > lanes || (count < lanes && !has_braces) {
        let message = format!("{} needs {}, but this has {count}", checker.show(ty), counted(lanes, "component"));
        return checker.fail(codes::INVALID_CONSTRUCTOR, at, message);
    }
    parts.extend((count..lanes).map(|_| checker.push_known(Const::number(scalar, 0), at)));
    checker.operate(Operation::Construct, &parts, ty, at)
}
