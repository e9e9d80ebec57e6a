//! What lies in memory: reading it, writing it and pointing to it.

use syntax::TokenRange;

use super::records;
use super::types::Pointer;
use crate::check::Checker;
use crate::codes;
use crate::hir::{ExprId, ExprKind, LocalId, Operation};
use crate::qualifiers::Flags;
use crate::types::Ty;

struct Place {
    /// Its address space, and whether it is `const` or `volatile`.
    flags: Flags,
    local: Option<LocalId>,
    is_component: bool,
    repeats_component: bool,
}

fn place(checker: &Checker<'_>, id: ExprId) -> Option<Place> {
    let whole = |flags: Flags, local| {
        let space = if flags.intersects(Flags::SPACES) { Flags::empty() } else { Flags::PRIVATE_SPACE };
        let flags = (flags | space) & (Flags::SPACES | Flags::CONST | Flags::VOLATILE);
        Some(Place { flags, local, is_component: false, repeats_component: false })
    };
    let ExprKind::Operation(operation, operands) = &checker.body[id].kind else {
        return match &checker.body[id].kind {
            ExprKind::Local(local) => whole(checker.body[*local].flags, Some(*local)),
            ExprKind::Global(global) => whole(global.qualifiers.flags, None),
            ExprKind::String(_) => whole(Flags::CONSTANT_SPACE, None),
            ExprKind::Temporary(_) if checker.is_at_file_scope() => whole(Flags::CONSTANT_SPACE, None),
            ExprKind::Temporary(_) => whole(Flags::empty(), None),
            ExprKind::Dereference(pointer) => whole(checker.ty(*pointer).pointer()?.flags, None),
            _ => None,
        };
    };
    let owner = || place(checker, operands[0]);
    match operation {
        Operation::Index => Some(Place { is_component: checker.ty(operands[0]).lanes() > 1, ..owner()? }),
        Operation::Member(index) => {
            let (owner, member) = (owner()?, checker.ty(operands[0]).as_struct()?.members.get(*index as usize)?);
            Some(Place { flags: owner.flags | (member.qualifiers.flags - Flags::RESTRICT), ..owner })
        }
        Operation::Swizzle(swizzle) => {
            let (owner, picked) = (owner()?, swizzle.components());
            let repeats = (1..picked.len()).any(|at| picked[..at].contains(&picked[at]));
            Some(Place { is_component: true, repeats_component: owner.repeats_component || repeats, ..owner })
        }
        _ => None,
    }
}

/// The same, or a copy if it is only a value, as a function's result is.
pub(super) fn in_memory(checker: &mut Checker<'_>, id: ExprId) -> ExprId {
    match place(checker, id) {
        Some(_) => id,
        None => checker.push(ExprKind::Temporary(id), checker.ty(id), checker.range(id)),
    }
}

fn pointer_into(checker: &mut Checker<'_>, id: ExprId, place: &Place, pointee: Ty, at: TokenRange) -> ExprId {
    // Whoever has its address may write it.
    place.local.inspect(|local| checker.body.locals[local.0 as usize].is_written = true);
    let flags = if place.flags.contains(Flags::CONSTANT_SPACE) { place.flags - Flags::CONST } else { place.flags };
    checker.push(ExprKind::AddressOf(id), Pointer { pointee, flags }.ty(), at)
}

/// An array gives a pointer to its first element, and a constant its value.
pub(super) fn read(checker: &mut Checker<'_>, id: ExprId) -> ExprId {
    let (ty, at) = (checker.ty(id), checker.range(id));
    if let Some((element, _)) = ty.as_array() {
        let id = in_memory(checker, id);
        return place(checker, id).map_or(id, |place| pointer_into(checker, id, &place, element, at));
    }
    let known = match &checker.body[id].kind {
        ExprKind::Local(local) => checker.body[*local].value.clone(),
        ExprKind::Global(global) => global.value.clone(),
        _ => None,
    };
    if ty.as_struct().is_some() && records::sized(checker, ty, at).is_error() {
        return checker.error(at);
    }
    check_pointers(checker, id);
    known.map_or(id, |value| checker.push(ExprKind::Value(value), ty, at))
}

/// A pointer is only a number for a buffer and an offset, which mean nothing outside one run of one kernel.
fn check_pointers(checker: &mut Checker<'_>, id: ExprId) {
    let is_in_buffer =
        || place(checker, id).is_some_and(|it| it.flags.contains(Flags::GLOBAL_SPACE) && it.local.is_none());
    if checker.ty(id).contains(&Ty::is_pointer) && is_in_buffer() {
        let message = "a buffer cannot hold a pointer, since Vulkan's logical pointers have no address".to_owned();
        checker.report(codes::NOT_EXPRESSIBLE, checker.range(id), message).help("store an index instead".into());
    }
}

pub(super) fn address_of(checker: &mut Checker<'_>, id: ExprId, at: TokenRange) -> ExprId {
    let ty = checker.ty(id);
    let fault = match place(checker, id) {
        _ if ty.is_error() => return checker.error(at),
        None => "a computed value",
        Some(place) if place.is_component => "a vector's component",
        Some(_) if ty.is_opaque() => "an image or a sampler",
        Some(place) => return pointer_into(checker, id, &place, ty, at),
    };
    checker.fail(codes::INVALID_OPERANDS, at, format!("{fault} has no address"))
}

/// `operator` is what the source has.
pub(super) fn dereference(checker: &mut Checker<'_>, pointer: ExprId, operator: &str, at: TokenRange) -> ExprId {
    match checker.ty(pointer) {
        ty if ty.is_error() => checker.error(at),
        ty if let Some(Pointer { pointee, .. }) = ty.pointer() => {
            let pointee = records::complete(checker, pointee);
            checker.push(ExprKind::Dereference(pointer), pointee, at)
        }
        ty => {
            let message = format!("{operator} needs a pointer, not {}", checker.show(ty));
            let help = (operator == "`->`" && ty.as_struct().is_some()).then(|| "use `.`".to_owned());
            checker.report(codes::INVALID_OPERANDS, at, message).help = help;
            checker.error(at)
        }
    }
}

/// Checks that an expression can be written, and notes that it is.
pub(super) fn write(checker: &mut Checker<'_>, id: ExprId) -> bool {
    let (ty, at) = (checker.ty(id), checker.range(id));
    let fault = match place(checker, id) {
        _ if ty.is_error() => return false,
        None => "it is a computed value, not a variable",
        Some(place) if place.flags.contains(Flags::CONSTANT_SPACE) => "it is in `constant` memory",
        Some(place) if place.flags.contains(Flags::CONST) => "it is `const`",
        Some(place) if place.repeats_component => "it repeats a component",
        Some(_) if ty.as_array().is_some() => "it is an array",
        Some(_) if ty.is_opaque() => "it is an image or a sampler",
        Some(place) => {
            place.local.inspect(|local| checker.body.locals[local.0 as usize].is_written = true);
            check_pointers(checker, id);
            return !records::sized(checker, ty, at).is_error();
        }
    };
    checker.report(codes::NOT_ASSIGNABLE, at, format!("cannot assign to this: {fault}"));
    false
}
