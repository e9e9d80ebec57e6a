//! Initialisers: lists with designators, and with the braces of inner parts left out.

use std::collections::BTreeMap;

use syntax::TokenRange;
use syntax::c::Designator;
use syntax::tree::{self, ExprKind as Written};

use super::types::is_same;
use super::{access, casts, conversions, expressions, places};
use crate::check::Checker;
use crate::codes;
use crate::constant::{Const, Value};
use crate::hir::{ExprId, ExprKind, Operation};
use crate::types::{Length, Scalar, Ty};

/// How far into an array a designator may reach.
const MOST_ELEMENTS: usize = 1 << 20;

enum Filling {
    Whole(ExprId),
    Parts(BTreeMap<usize, Filling>),
}

/// The first value of something of type `ty`. An array with no length gets one.
pub(super) fn initialiser(checker: &mut Checker<'_>, written: tree::ExprId, ty: Ty) -> ExprId {
    let (tree, at) = (checker.tree, checker.tree[written].range);
    match &tree[written].kind {
        Written::List(elements) if ty.is_error() => {
            elements.iter().for_each(|&element| _ = initialiser(checker, element, ty));
            checker.error(at)
        }
        Written::Designated { value, .. } => initialiser(checker, *value, Ty::error()),
        Written::List(elements) if is_aggregate(ty) => aggregate(checker, elements, ty, at),
        Written::List(elements) if elements.is_empty() => checker.push(ExprKind::Value(Value::Zero), ty, at),
        Written::List(elements) if ty.lanes() > 1 => casts::vector(checker, ty, elements, true, at),
        Written::List(elements) => {
            elements.get(1).inspect(|&&extra| report_excess(checker, ty, extra));
            initialiser(checker, elements[0], ty)
        }
        _ => {
            let value = expressions::operand(checker, written);
            single(checker, value, ty)
        }
    }
}

fn is_aggregate(ty: Ty) -> bool {
    ty.as_struct().is_some() || ty.as_array().is_some()
}

fn is_text_for(checker: &Checker<'_>, value: ExprId, ty: Ty) -> bool {
    let holds_bytes = ty.as_array().is_some_and(|(it, _)| it == Scalar::I8.ty() || it == Scalar::U8.ty());
    holds_bytes && matches!(checker.body[value].kind, ExprKind::String(_))
}

fn single(checker: &mut Checker<'_>, value: ExprId, ty: Ty) -> ExprId {
    let at = checker.range(value);
    match (&checker.body[value].kind, ty.as_array()) {
        (&ExprKind::String(text), Some((element, length))) if is_text_for(checker, value, ty) => {
            let bytes = expressions::bytes_of(text);
            let length = length.known().unwrap_or(bytes.len() as u32 + 1);
            let scalar = element.scalar().unwrap_or(Scalar::I8);
            let part = |&byte: &u8| checker.push_known(Const::number(scalar, byte.into()), at);
            let parts = bytes.iter().take(length as usize).map(part).collect();
            checker.push(
                ExprKind::Operation(Operation::Construct, parts),
                Ty::array(element, Length::Fixed(length)),
                at,
            )
        }
        (_, Some(_)) if !checker.ty(value).is_error() => {
            checker.fail(codes::INVALID_CONSTRUCTOR, at, "an array's elements must be listed between braces".into())
        }
        _ => {
            let value = places::read(checker, value);
            conversions::implicit(checker, value, ty)
        }
    }
}

fn report_excess(checker: &mut Checker<'_>, ty: Ty, extra: tree::ExprId) {
    let message = format!("{} has no room for this, so it is dropped", checker.show(ty));
    checker.report(codes::EXCESS_INITIALISER, checker.tree[extra].range, message);
}

fn type_at(whole: Ty, path: &[usize]) -> Ty {
    path.iter().fold(whole, |ty, &index| ty.part(index).unwrap_or_else(Ty::error))
}

fn has_part(ty: Ty, index: usize) -> bool {
    ty.part_count().is_none_or(|count| index < count)
}

/// The place after `path`, in the order in which a list fills a value. `None` at the end.
fn following(whole: Ty, mut path: Vec<usize>) -> Option<Vec<usize>> {
    loop {
        let (next, owner) = (path.pop()? + 1, type_at(whole, &path));
        if has_part(owner, next) && !owner.is_union() {
            path.push(next);
            return Some(path);
        }
    }
}

fn aggregate(checker: &mut Checker<'_>, elements: &[tree::ExprId], ty: Ty, at: TokenRange) -> ExprId {
    let (tree, mut filling) = (checker.tree, Filling::Parts(BTreeMap::new()));
    let (mut next, mut is_excess_reported) = (has_part(ty, 0).then(|| vec![0]), false);
    for &element in elements {
        let (place, written) = match &tree[element].kind {
            Written::Designated { path, value } => (designated(checker, ty, path), *value),
            _ if next.is_none() && !std::mem::replace(&mut is_excess_reported, true) => {
                report_excess(checker, ty, element);
                (None, element)
            }
            _ => (next.clone(), element),
        };
        let Some(mut path) = place else {
            initialiser(checker, written, Ty::error());
            continue;
        };
        let value = if matches!(tree[written].kind, Written::List(_)) {
            initialiser(checker, written, type_at(ty, &path))
        } else {
            let value = expressions::operand(checker, written);
            if elements.len() == 1 && is_text_for(checker, value, ty) {
                return single(checker, value, ty);
            }
            let fills = |part: Ty| is_text_for(checker, value, part) || is_same(checker.ty(value), part);
            while Some(type_at(ty, &path)).is_some_and(|part| is_aggregate(part) && has_part(part, 0) && !fills(part)) {
                path.push(0);
            }
            single(checker, value, type_at(ty, &path))
        };
        filling.set(ty, &path, value);
        next = following(ty, path);
    }
    filling.finish(checker, ty, at)
}

fn designated(checker: &mut Checker<'_>, whole: Ty, designators: &[Designator]) -> Option<Vec<usize>> {
    let mut path = Vec::new();
    for designator in designators {
        let owner = type_at(whole, &path);
        match *designator {
            Designator::Member(name) => path.extend(access::find_member(checker, owner, name)?),
            Designator::Element(index) => {
                let (at, index) = (checker.tree[index].range, checker.natural_number(index, "an index")? as usize);
                if owner.as_array().is_none() || !has_part(owner, index) || index >= MOST_ELEMENTS {
                    checker.report(codes::INVALID_INDEX, at, format!("{} has no element {index}", checker.show(owner)));
                    return None;
                }
                path.push(index);
            }
        }
    }
    (!path.is_empty()).then_some(path)
}

impl Filling {
    fn set(&mut self, ty: Ty, path: &[usize], value: ExprId) {
        let Some((&index, rest)) = path.split_first() else { return *self = Filling::Whole(value) };
        if let Filling::Whole(_) = self {
            *self = Filling::Parts(BTreeMap::new());
        }
        if let Filling::Parts(parts) = self {
            if ty.is_union() {
                parts.retain(|&member, _| member == index);
            }
            let part = parts.entry(index).or_insert_with(|| Filling::Parts(BTreeMap::new()));
            part.set(type_at(ty, &[index]), rest, value);
        }
    }

    /// The parts after the last that is given are zero. That last one is the member that a union holds.
    fn finish(self, checker: &mut Checker<'_>, mut ty: Ty, at: TokenRange) -> ExprId {
        let mut parts = match self {
            Filling::Whole(value) => return value,
            Filling::Parts(parts) => parts,
        };
        let count = parts.keys().next_back().map_or(0, |last| last + 1);
        if let Some((element, Length::Unsized)) = ty.as_array() {
            if count == 0 {
                return checker.fail(codes::INVALID_ARRAY_SIZE, at, "an array needs at least one element".into());
            }
            ty = Ty::array(element, Length::Fixed(count as u32));
        }
        if !checker.affords(count - parts.len()) {
            return checker.error(at);
        }
        let mut part = |index: usize| match parts.remove(&index) {
            Some(part) => part.finish(checker, type_at(ty, &[index]), at),
            None => checker.push(ExprKind::Value(Value::Zero), type_at(ty, &[index]), at),
        };
        let operands = (0..count).map(&mut part).collect();
        checker.push(ExprKind::Operation(Operation::Construct, operands), ty, at)
    }
}
