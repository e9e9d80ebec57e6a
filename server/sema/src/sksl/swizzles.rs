//! Swizzles that hold the constants `0` and `1`.

use syntax::TokenRange;
use syntax::tree::Name;

use super::conversions::without_literal;
use super::operators::check_operand;
use crate::check::Checker;
use crate::codes;
use crate::constant::Const;
use crate::hir::{ExprId, ExprKind, Operands, Operation, Swizzle, Target};
use crate::types::{Guise, Numeric, Ty};

/// `None` for one that the shared checker takes as it is.
pub(super) fn check(
    c: &mut Checker<'_>,
    base: ExprId,
    vector: Numeric,
    name: Name,
    range: TokenRange,
) -> Option<ExprId> {
    let text = name.text.as_str();
    if vector.guise == Guise::Literal {
        let base = without_literal(c, base);
        return Some(c.swizzle(base, c.ty(base).numeric()?, name, range));
    }
    if text.len() == 1 {
        check_operand(c, vector.ty(), range);
    }
    let letters: String = text.chars().filter(|letter| !matches!(letter, '0' | '1')).collect();
    if letters.len() == text.len() {
        return None;
    }
    if letters.is_empty() || text.len() > 4 {
        let fault =
            if letters.is_empty() { "picks no component of the value" } else { "has more than four components" };
        return Some(c.fail(codes::UNKNOWN_MEMBER, name.range(), format!("`.{text}` {fault}")));
    }
    let picked = c.swizzle(base, vector, Name { text: syntax::Symbol::new(&letters), ..name }, range);
    if c.ty(picked).is_error() {
        return Some(picked);
    }
    // The base is evaluated once: the constants go after its components, and a second swizzle orders them.
    let (mut parts, mut order, mut next_letter) = (Operands::from_slice(&[picked]), Vec::new(), 0..);
    for component in text.chars() {
        match component.to_digit(2) {
            Some(digit) => {
                order.push((letters.len() + parts.len() - 1) as u8);
                parts.push(c.push_known(Const::number(vector.scalar, digit.into()), name.range()));
            }
            None => order.extend(next_letter.next()),
        }
    }
    let ty = Ty::vector(vector.scalar, text.len() as u8);
    c.body.references.pop_if(|(token, _)| *token == name.token);
    c.refer(name.token, Target::Swizzle(ty));
    c.body.exprs[picked.0 as usize].range = name.range();
    let joined = c.operate(Operation::Construct, &parts, ty, range);
    Some(if order.is_sorted() {
        joined
    } else {
        c.operate(Operation::Swizzle(Swizzle::new(order)), &[joined], ty, range)
    })
}

/// A swizzle of a swizzle as one. Only then does it show whether a component is written twice.
pub(super) fn merge(c: &mut Checker<'_>, target: ExprId) {
    while let ExprKind::Operation(Operation::Swizzle(outer), inner) = &c.body[target].kind
        && let ExprKind::Operation(Operation::Swizzle(first), base) = &c.body[inner[0]].kind
    {
        let merged = Swizzle::new(outer.components().iter().map(|&at| first.components()[usize::from(at)]));
        c.body.exprs[target.0 as usize].kind = ExprKind::Operation(Operation::Swizzle(merged), base.clone());
    }
}
