//! Members, components and elements.

use syntax::tree::{self, BinaryOp, Name};
use syntax::{Symbol, TokenRange};

use super::{expressions, operators, places, records};
use crate::check::Checker;
use crate::codes;
use crate::hir::{ExprId, ExprKind, Operation, Swizzle, Target};
use crate::suggestion::suggestion;
use crate::types::{Struct, Ty};

/// The indices that lead to a member, through structs and unions that have no name.
fn path_to(owner: Ty, name: Name) -> Option<Vec<usize>> {
    let Struct { members, member_names, .. } = owner.as_struct()?;
    let through = |index: usize| Some([vec![index], path_to(members[index].ty, name)?].concat());
    let own = member_names.places(name.text).next().map(|index| vec![index]);
    own.or_else(|| member_names.places(Symbol::empty()).find_map(through))
}

/// `None` once it is reported that there is none.
pub(super) fn find_member(checker: &mut Checker<'_>, owner: Ty, name: Name) -> Option<Vec<usize>> {
    let Some(path) = path_to(owner, name) else {
        let members = owner.as_struct().into_iter().flat_map(|it| &it.members).map(|member| member.name.as_str());
        let help =
            if owner.is_pointer() { Some("use `->`".to_owned()) } else { suggestion(name.text.as_str(), members) };
        let message = format!("{} has no member `{}`", checker.show(owner), name.text);
        if !owner.is_error() {
            checker.report(codes::UNKNOWN_MEMBER, name.range(), message).help = help;
        }
        return None;
    };
    let (&last, outer) = path.split_last()?;
    let holder = outer.iter().try_fold(owner, |ty, &index| ty.part(index))?;
    checker.refer(name.token, Target::Member(holder, last as u32));
    Some(path)
}

pub(super) fn member(checker: &mut Checker<'_>, base: ExprId, name: Name, at: TokenRange) -> ExprId {
    let owner = checker.ty(base);
    if owner.lanes() > 1 {
        return swizzle(checker, base, name, at);
    }
    let owner = records::sized(checker, owner, checker.range(base));
    let Some(path) = find_member(checker, owner, name) else { return checker.error(at) };
    // A union's members are ways to read its bytes.
    let base = if owner.contains(&super::layout::is_held_as_bytes) { places::in_memory(checker, base) } else { base };
    let last = path.len() - 1;
    path.into_iter().enumerate().fold(base, |base, (step, index)| {
        // Editors find an expression by its tokens, and none stand for a member that has no name.
        let at = if step == last { at } else { checker.range(base) };
        let ty = checker.ty(base).part(index).unwrap_or_else(Ty::error);
        checker.push(ExprKind::Operation(Operation::Member(index as u32), [base].into_iter().collect()), ty, at)
    })
}

/// The halves of a vector of three are those of one of four, whose last component is undefined.
fn components(name: &str, lanes: u8) -> Option<Vec<u8>> {
    let half = lanes.div_ceil(2);
    let picked: Vec<u8> = match name {
        "lo" => return Some((0..half).collect()),
        "hi" => return Some((half..2 * half).collect()),
        "even" => return Some((0..half).map(|lane| 2 * lane).collect()),
        "odd" => return Some((0..half).map(|lane| 2 * lane + 1).collect()),
        _ if let Some(digits) = name.strip_prefix(['s', 'S']) => {
            digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?
        }
        _ => ["xyzw", "rgba"]
            .iter()
            .find_map(|set| name.chars().map(|letter| Some(set.find(letter)? as u8)).collect())?,
    };
    picked.iter().all(|&lane| lane < lanes).then_some(picked)
}

fn swizzle(checker: &mut Checker<'_>, base: ExprId, name: Name, at: TokenRange) -> ExprId {
    let owner = checker.ty(base);
    let Some((picked, scalar)) = components(name.text.as_str(), owner.lanes()).zip(owner.scalar()) else {
        let message = format!("{} has no component `{}`", checker.show(owner), name.text);
        return checker.fail(codes::UNKNOWN_MEMBER, name.range(), message);
    };
    if !super::type_names::WIDTHS.iter().any(|&width| usize::from(width) == picked.len()) {
        let message = format!("there are no vectors of {} components", picked.len());
        return checker.fail(codes::UNKNOWN_MEMBER, name.range(), message);
    }
    let ty = Ty::vector(scalar, picked.len() as u8);
    checker.refer(name.token, Target::Swizzle(ty));
    let swizzle = Operation::Swizzle(Swizzle::new(picked));
    let known = match &checker.body[base].kind {
        ExprKind::Local(local) if checker.body[*local].value.is_some() => places::read(checker, base),
        ExprKind::Global(global) if global.value.is_some() => places::read(checker, base),
        _ => base,
    };
    checker.operate(swizzle, &[known], ty, at)
}

pub(super) fn index(checker: &mut Checker<'_>, base: tree::ExprId, index: tree::ExprId, at: TokenRange) -> ExprId {
    let (mut base, mut index) = (expressions::operand(checker, base), expressions::value(checker, index));
    if checker.ty(index).is_pointer() {
        (base, index) = (index, places::read(checker, base));
    }
    let (owner, index_type) = (checker.ty(base), checker.ty(index));
    if owner.is_error() || index_type.is_error() {
        return checker.error(at);
    }
    if !operators::is_integer(index_type) {
        let message = format!("an index must be an integer, not {}", checker.show(index_type));
        return checker.fail(codes::INVALID_INDEX, checker.range(index), message);
    }
    let Some((element, length)) = owner.element() else {
        if !owner.is_pointer() {
            return checker.fail(codes::INVALID_INDEX, at, format!("{} cannot be indexed", checker.show(owner)));
        }
        let pointer = places::read(checker, base);
        let moved = operators::binary(checker, BinaryOp::Add, pointer, index, TokenRange::new(at.start, at.end - 1));
        return places::dereference(checker, moved, "`[]`", at);
    };
    let constant = checker.known(index).and_then(|known| known.as_integer());
    // The address just past the end is a valid one.
    if let Some((index_value, length)) = constant.zip(length.known())
        && !(0..i128::from(length) + i128::from(owner.lanes() == 1)).contains(&index_value)
    {
        let code = if owner.lanes() > 1 { codes::INVALID_INDEX } else { codes::INDEX_OUT_OF_BOUNDS };
        checker.report(code, checker.range(index), format!("{} has no element {index_value}", checker.show(owner)));
    }
    let (base, index) = (places::in_memory(checker, base), operators::as_offset(checker, index));
    checker.push(ExprKind::Operation(Operation::Index, [base, index].into_iter().collect()), element, at)
}
