//! Constructors, lists in braces, casts and `sizeof`. All see a value as the sequence of its scalars.

use syntax::{TokenRange, tree};

use super::conversions::{FLATTEN, convert, cost, flatten, opened};
use super::shapes::Shape;
use super::{literals, types};
use crate::check::{Checker, counted};
use crate::codes;
use crate::constant::{Const, Value};
use crate::hir::{ExprId, ExprKind, Operation};
use crate::layout::Layout;
use crate::qualifiers::Packing;
use crate::types::{Length, Scalar, Ty, TyKind};

fn stand_in(c: &mut Checker<'_>, ty: Ty, range: TokenRange) -> ExprId {
    c.push(ExprKind::Value(Value::Error), if ty.contains(&Ty::is_unsized_array) { Ty::error() } else { ty }, range)
}

fn refuse(c: &mut Checker<'_>, ty: Ty, range: TokenRange, message: String) -> ExprId {
    c.report(codes::INVALID_CONSTRUCTOR, range, message);
    stand_in(c, ty, range)
}

/// `Type(arguments)`
pub(super) fn construct(c: &mut Checker<'_>, ty: Ty, written: &[tree::ExprId], range: TokenRange) -> ExprId {
    let parts: Vec<ExprId> = written.iter().map(|&argument| c.value(argument)).collect();
    match (ty.numeric(), parts.as_slice()) {
        _ if ty.is_error() || parts.iter().any(|&part| c.ty(part).is_error()) => stand_in(c, ty, range),
        (Some(target), &[only]) if target.is_scalar() || c.ty(only).leaf_count() == target.count() => {
            converted(c, only, ty, range)
        }
        (Some(_), _) => fill(c, ty, parts, range),
        (None, []) if ty.is_ray_query() => c.push(ExprKind::Value(Value::Zero), ty, range),
        (None, &[only]) => converted(c, only, ty, range),
        (None, _) => {
            refuse(c, ty, range, format!("{} has no constructor; give a variable its values in braces", c.show(ty)))
        }
    }
}

/// The first value of a variable. `ty` may be an array with no size yet.
pub(super) fn initialiser(c: &mut Checker<'_>, written: tree::ExprId, ty: Ty) -> ExprId {
    let range = c.tree[written].range;
    if !matches!(c.tree[written].kind, tree::ExprKind::List(_)) {
        let value = c.value(written);
        let value = literals::settle(c, value, ty.scalar().or(c.ty(value).scalar()).unwrap_or(Scalar::I32));
        return c.coerce(value, ty);
    }
    let mut parts = Vec::new();
    gather(c, written, &mut parts);
    if ty.is_error() || parts.iter().any(|&part| c.ty(part).is_error()) {
        return stand_in(c, ty, range);
    }
    let ty = match ty.as_array() {
        Some((element, Length::Unsized)) => {
            let given: usize = parts.iter().map(|&part| field_count(c.ty(part))).sum();
            Ty::array(element, Length::Fixed(given.div_ceil(field_count(element).max(1)).max(1) as u32))
        }
        _ => ty,
    };
    fill(c, ty, parts, range)
}

/// Inner braces mean nothing.
fn gather(c: &mut Checker<'_>, written: tree::ExprId, parts: &mut Vec<ExprId>) {
    let tree = c.tree;
    match &tree[written].kind {
        tree::ExprKind::List(elements) => elements.iter().for_each(|&element| gather(c, element, parts)),
        _ => parts.push(c.value(written)),
    }
}

/// The types of the scalars and objects that a list gives one by one.
fn fields(ty: Ty) -> Vec<Ty> {
    match ty.kind() {
        _ if !has_bit_fields(ty) => ty.leaves(),
        TyKind::Struct(class) => {
            let of_member = |(member, index): (&crate::types::Member, u32)| {
                let held: Vec<Ty> =
                    class.bit_fields.iter().filter(|field| field.member == index).map(|field| field.ty).collect();
                if held.is_empty() { fields(member.ty) } else { held }
            };
            class.members.iter().zip(0..).flat_map(of_member).collect()
        }
        _ => ty.as_array().map_or(Vec::new(), |(element, length)| {
            fields(element)
                .into_iter()
                .cycle()
                .take(field_count(ty).min(Ty::MOST_LEAVES) * usize::from(length.known().is_some()))
                .collect()
        }),
    }
}

fn has_bit_fields(ty: Ty) -> bool {
    ty.contains(&|part| part.as_struct().is_some_and(|class| !class.bit_fields.is_empty()))
}

fn field_count(ty: Ty) -> usize {
    match ty.as_array() {
        Some((element, length)) => field_count(element).saturating_mul(length.known().unwrap_or(0) as usize),
        None if has_bit_fields(ty) => fields(ty).len(),
        None => ty.leaf_count(),
    }
}

/// A value made of exactly the scalars and objects of `parts`.
fn fill(c: &mut Checker<'_>, ty: Ty, mut parts: Vec<ExprId>, range: TokenRange) -> ExprId {
    let wanted = fields(ty);
    let mut given = 0usize;
    for part in &mut parts {
        let next = wanted.get(given).copied();
        *part = if next.is_some_and(Ty::is_object) { *part } else { opened(c, *part) };
        *part = literals::settle(c, *part, next.and_then(Ty::scalar).unwrap_or(Scalar::I32));
        let (from, at) = (c.ty(*part), c.range(*part));
        let fits =
            |(a, b): &(Ty, &Ty)| cost(c, *a, **b, false).is_some() || (a.numeric().is_some() && b.numeric().is_some());
        if let Some((found, wanted)) = fields(from).into_iter().zip(wanted.iter().skip(given)).find(|pair| !fits(pair))
        {
            c.report(codes::TYPE_MISMATCH, at, format!("expected {} here, found {}", c.show(*wanted), c.show(found)));
            return stand_in(c, ty, range);
        }
        given = given.saturating_add(field_count(from));
    }
    if given != field_count(ty) {
        return refuse(
            c,
            ty,
            range,
            format!("{} has {}, but is given {given}", c.show(ty), counted(field_count(ty), "component")),
        );
    }
    let is_vector = |ty: Ty| ty.numeric().is_some_and(|numeric| !numeric.is_matrix());
    match ty.scalar() {
        Some(scalar) if is_vector(ty) && parts.iter().all(|&part| is_vector(c.ty(part))) => {
            let parts: Vec<ExprId> = parts.into_iter().map(|part| c.convert_scalars(part, scalar)).collect();
            c.operate(Operation::Construct, &parts, ty, range)
        }
        _ if given == 0 && !parts.iter().any(|&part| c.body.has_effects(part)) => {
            c.push(ExprKind::Value(Value::Zero), ty, range)
        }
        _ => flatten(
            c,
            if has_bit_fields(ty) || parts.iter().any(|&part| has_bit_fields(c.ty(part))) {
                Operation::Flatten { splits_bit_fields: true }
            } else {
                FLATTEN
            },
            &parts,
            ty,
            range,
        ),
    }
}

pub(super) fn cast(c: &mut Checker<'_>, ty: tree::ExprId, value: tree::ExprId, range: TokenRange) -> ExprId {
    let (ty, value) = (types::of_path(c, ty).0, c.value(value));
    if ty.is_error() || c.ty(value).is_error() {
        return stand_in(c, ty, range);
    }
    converted(c, value, ty, range)
}

fn converted(c: &mut Checker<'_>, value: ExprId, to: Ty, range: TokenRange) -> ExprId {
    if to.is_void() {
        let nothing = c.push(ExprKind::Value(Value::Zero), to, range);
        return c.push(ExprKind::Sequence(value, nothing), to, range);
    }
    let value = if to.is_object() { value } else { opened(c, value) };
    let from = c.ty(value);
    let is_data = |ty: Ty| {
        !ty.contains(&|part| {
            part.is_object() || part.is_unsized_array() || matches!(part.kind(), TyKind::Void | TyKind::String)
        })
    };
    let can_flatten = match (from.numeric().map(Shape::of), to.numeric().map(Shape::of)) {
        (Some(a @ Shape::Matrix(..)), Some(b @ Shape::Matrix(..))) => a.converts_to(b),
        _ if to.is_incomplete() || to.is_object() => false,
        (Some(a), _) if a.count() == 1 => !to.contains(&Ty::is_unsized_array),
        _ if is_data(from) && is_data(to) => from.leaf_count() >= to.leaf_count(),
        _ => from.leaves().starts_with(&to.leaves()) && !to.contains(&Ty::is_unsized_array),
    };
    // A struct that is too short by its members may be long enough by its bit-fields.
    if !can_flatten && has_bit_fields(from) && is_data(from) && is_data(to) && field_count(from) >= field_count(to) {
        return flatten(c, Operation::Flatten { splits_bit_fields: true }, &[value], to, range);
    }
    if !can_flatten && cost(c, from, to, false).is_none() {
        c.report(codes::TYPE_MISMATCH, range, format!("{} cannot be cast to {}", c.show(from), c.show(to)));
        return stand_in(c, to, range);
    }
    let result = convert(c, value, to);
    c.body.exprs[result.0 as usize].range = range;
    result
}

pub(super) fn size_of(c: &mut Checker<'_>, operand: tree::ExprId, range: TokenRange) -> ExprId {
    let ty = if types::is_type(c, operand) {
        types::of_path(c, operand).0
    } else {
        // It is never evaluated, so only what its names mean is kept.
        let (kept, uses) = (c.body.exprs.len(), c.body.stage_uses.len());
        let value = c.expression(operand);
        if matches!(c.body[value].kind, ExprKind::Bits(..)) {
            c.report(codes::INVALID_OPERANDS, range, "a bit-field has no size in bytes".into());
        }
        let ty = c.ty(value);
        c.body.exprs.truncate(kept);
        c.body.stage_uses.truncate(uses);
        c.literals.retain(|id, _| (id.0 as usize) < kept);
        ty
    };
    if ty.is_error() {
        return stand_in(c, Scalar::U32.ty(), range);
    }
    if ty.is_void() || ty.is_incomplete() || ty.contains(&|part| part.is_object() || part.is_unsized_array()) {
        return c.fail(codes::INVALID_OPERANDS, range, format!("{} has no size", c.show(ty)));
    }
    let size = Layout::new(Packing::Direct3dStructured).extent(ty).size;
    c.push_known(Const::number(Scalar::U32, size.into()), range)
}
