//! The kinds of expression that SkSL checks its own way.

use std::sync::Arc;

use syntax::TokenRange;
use syntax::literal::{self, Number};
use syntax::tree::{self, Name, UnaryOp};

use super::type_names::literal as literal_type;
use super::{UNNAMED, calls, habits, operators};
use crate::check::Checker;
use crate::codes;
use crate::constant::{Const, Lane};
use crate::hir::{ExprId, ExprKind};
use crate::types::Scalar;

pub(super) fn check(c: &mut Checker<'_>, written: tree::ExprId) -> Option<ExprId> {
    let tree::Expr { kind, range, .. } = &c.tree[written];
    let range = *range;
    Some(match *kind {
        tree::ExprKind::Number(text) => number(c, text.as_str(), 1, range),
        // The most negative `int` is the negative of a number that is no `int`.
        tree::ExprKind::Unary(UnaryOp::Negate, operand) if let tree::ExprKind::Number(text) = c.tree[operand].kind => {
            number(c, text.as_str(), -1, range)
        }
        tree::ExprKind::Unary(UnaryOp::Plus, operand) => operators::plus(c, operand, range),
        tree::ExprKind::String(_) => c.fail(codes::TYPE_MISMATCH, range, "SkSL has no strings".into()),
        tree::ExprKind::Name(text) if c.lookup(text).is_none() => builtin(c, Name { text, token: range.start })?,
        tree::ExprKind::Binary(op, left, right) => operators::binary(c, op, [left, right], range),
        tree::ExprKind::Assign { op, target, value } => operators::assignment(c, op, [target, value], range),
        tree::ExprKind::Conditional { condition, then, otherwise } => {
            operators::conditional(c, condition, [then, otherwise], range)
        }
        tree::ExprKind::Sequence(first, second) => operators::sequence(c, [first, second], range),
        tree::ExprKind::Call { callee, ref arguments } => calls::check(c, callee, arguments, range),
        _ => return None,
    })
}

fn number(c: &mut Checker<'_>, text: &str, sign: i64, at: TokenRange) -> ExprId {
    let fault = match literal::number(text) {
        Ok((Number::Integer(value), "" | "u" | "U")) if value <= u32::MAX.into() => {
            let value = value as i64 * sign;
            let scalar = if value > i32::MAX.into() { Scalar::U32 } else { Scalar::I32 };
            if value >= i32::MIN.into() {
                return c.push_known(Const::new(literal_type(scalar), [Lane::integer(scalar, value as u64)]), at);
            }
            "it does not fit in 32 bits".to_owned()
        }
        Ok((Number::Integer(_), "" | "u" | "U")) => "it does not fit in 32 bits".to_owned(),
        Ok((Number::Float(value), suffix @ ("" | "f" | "F"))) if (value as f32).is_finite() => {
            if !suffix.is_empty() {
                let digits = &text[..text.len() - 1];
                habits::report(c, TokenRange::single(at.end - 1), "SkSL's numbers have no suffix".into(), digits);
            }
            let lane = Lane::float(Scalar::F32, value * sign as f64);
            return c.push_known(Const::new(literal_type(Scalar::F32), [lane]), at);
        }
        Ok((Number::Float(_), "")) => "it is too large for a `float`".to_owned(),
        Ok((_, suffix)) => format!("it cannot end in `{suffix}`"),
        Err(reason) => reason.to_owned(),
    };
    c.fail(syntax::codes::INVALID_LITERAL, at, format!("`{text}` is not a valid number: {fault}"))
}

/// A name that the program does not declare.
fn builtin(c: &mut Checker<'_>, name: Name) -> Option<ExprId> {
    if habits::check_variable(c, name) {
        return Some(c.error(name.range()));
    }
    let adjustment = match name.text.as_str() {
        // SPIR-V has an array of masks where SkSL has one.
        "sk_SampleMask" | "sk_SampleMaskIn" => {
            let (masks, first) = (c.use_of(name, None), c.push_known(Const::number(Scalar::I32, 0), name.range()));
            return Some(c.index_by(masks, first, name.range()));
        }
        _ if !c.features.settings.sksl.has_rt_flip => return None,
        "sk_FragCoord" => "flipPosition",
        "sk_Clockwise" => "flipWinding",
        _ => return None,
    };
    let value = c.use_of(name, None);
    Some(flipped(c, adjustment, value))
}

/// The value as it is once the render target's flip is undone. `adjustment` is among the unnamed built-ins.
pub(super) fn flipped(c: &mut Checker<'_>, adjustment: &str, value: ExprId) -> ExprId {
    let (ty, at) = (c.ty(value), c.range(value));
    let overload = UNNAMED.get(adjustment).and_then(|all| all.overloads.iter().find(|overload| overload.result == ty));
    let Some((overload, flip)) = overload.zip(UNNAMED.get("u_skRTFlip").and_then(|flip| flip.variables.first())) else {
        return value;
    };
    let flip = c.push(ExprKind::Global(Arc::new(flip.global())), flip.ty, TokenRange::new(at.end, at.end));
    c.push(ExprKind::Builtin(overload, [value, flip].as_slice().into()), ty, at)
}
