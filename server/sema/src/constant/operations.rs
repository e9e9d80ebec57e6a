//! Operators and constructors on constants.

use std::cmp::Ordering;

use super::{Const, Lane};
use crate::hir::{BinaryOp, Operation, UnaryOp};
use crate::types::{Numeric, Scalar, Ty};

/// Larger constants are built at run time, since a few lines can double one many times over.
const MAX_LANES: usize = 1 << 20;

/// How many a constant of this type has, if there can be one.
pub(crate) fn lanes_held(ty: Ty) -> Option<usize> {
    Some(ty.leaf_count()).filter(|count| (1..=MAX_LANES).contains(count))
}

/// `None` where the result is undefined, or is no plain data.
pub(crate) fn apply(operation: Operation, ty: Ty, operands: &[&Const]) -> Option<Const> {
    match (operation, operands) {
        (Operation::Unary(op), [a]) => {
            let scalar = ty.scalar()?;
            Some(Const::new(ty, a.lanes.iter().map(|&lane| unary(op, scalar, lane))))
        }
        (Operation::Binary(op), [a, b]) => binary(op, ty, a, b),
        (Operation::Lanewise(op), [a, b]) => lanewise(op, ty, a, b),
        (Operation::Blend, [condition, a, b]) => {
            let pick = |index| if condition.spread(index).0 != 0 { a.spread(index) } else { b.spread(index) };
            Some(Const::new(ty, (0..a.lanes.len()).map(pick)))
        }
        (Operation::Flatten { splits_bit_fields }, _) => flatten(ty, operands, splits_bit_fields),
        (Operation::Select, [condition, a, b]) => Some(Const::clone(if condition.lanes[0].0 != 0 { a } else { b })),
        (Operation::Convert, [a]) => {
            let (from, to) = (a.ty.scalar()?, ty.scalar()?);
            Some(Const::new(ty, a.lanes.iter().map(|lane| lane.convert(from, to))))
        }
        (Operation::Construct, _) => construct(ty, operands),
        (Operation::Swizzle(swizzle), [a]) => {
            Some(Const::new(ty, swizzle.components().iter().map(|&c| a.spread(c.into()))))
        }
        (Operation::Member(index), [a]) => a.part(index as usize),
        (Operation::Index, [a, index]) => a.part(index.as_index()? as usize),
        _ => None,
    }
}

fn unary(op: UnaryOp, scalar: Scalar, lane: Lane) -> Lane {
    match op {
        UnaryOp::Plus => lane,
        UnaryOp::Negate if scalar.is_float() => Lane::float(scalar, -lane.as_float()),
        UnaryOp::Negate => Lane::integer(scalar, lane.0.wrapping_neg()),
        UnaryOp::Not => (lane.0 == 0).into(),
        UnaryOp::Complement => Lane::integer(scalar, !lane.0),
    }
}

fn binary(op: BinaryOp, ty: Ty, a: &Const, b: &Const) -> Option<Const> {
    if matches!(op, BinaryOp::Eq | BinaryOp::NotEq) {
        return Some(Const::new(ty, [(are_equal(a, b)? == (op == BinaryOp::Eq)).into()]));
    }
    let (left, right) = (a.ty.numeric()?, b.ty.numeric()?);
    if op == BinaryOp::Mul && (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar() {
        return Some(matrix_product(ty, a, left, b, right));
    }
    lanewise(op, ty, a, b)
}

fn lanewise(op: BinaryOp, ty: Ty, a: &Const, b: &Const) -> Option<Const> {
    let scalar = a.ty.scalar()?;
    let lanes = (0..ty.numeric()?.count()).map(|index| lane_binary(op, scalar, a.spread(index), b.spread(index)));
    Some(Const { ty, lanes: lanes.collect::<Option<_>>()? })
}

fn flatten(ty: Ty, operands: &[&Const], splits_bit_fields: bool) -> Option<Const> {
    let has_bit_fields = |ty: Ty| ty.contains(&|part| part.as_struct().is_some_and(|part| !part.bit_fields.is_empty()));
    let types = operands.iter().map(|operand| operand.ty).chain([ty]);
    if types.clone().any(|ty| ty.leaf_count() > Ty::MOST_LEAVES || (splits_bit_fields && has_bit_fields(ty))) {
        return None;
    }
    let given = operands.iter().flat_map(|operand| operand.lanes.iter().zip(operand.ty.leaves()));
    let lanes =
        given.cycle().zip(ty.leaves()).map(|((lane, from), to)| Some(lane.convert(from.scalar()?, to.scalar()?)));
    Some(Const { ty, lanes: lanes.collect::<Option<_>>()? })
}

fn are_equal(a: &Const, b: &Const) -> Option<bool> {
    match a.ty.innermost().scalar() {
        Some(scalar) => {
            Some(a.lanes.iter().zip(&*b.lanes).all(|(&x, &y)| compare(scalar, x, y) == Some(Ordering::Equal)))
        }
        None => (0..a.ty.part_count()?)
            .try_fold(true, |all, index| Some(all && are_equal(&a.part(index)?, &b.part(index)?)?)),
    }
}

pub(super) fn compare(scalar: Scalar, a: Lane, b: Lane) -> Option<Ordering> {
    if scalar.is_float() {
        a.as_float().partial_cmp(&b.as_float())
    } else {
        Some(a.as_integer(scalar).cmp(&b.as_integer(scalar)))
    }
}

pub(super) fn lane_binary(op: BinaryOp, scalar: Scalar, a: Lane, b: Lane) -> Option<Lane> {
    let ordered = |test: fn(Ordering) -> bool| Lane::from(compare(scalar, a, b).is_some_and(test));
    let float = |value: f64| Lane::float(scalar, value);
    let integer = |value: i128| Lane::integer(scalar, value as u64);
    let (x, y, i, j) = (a.as_float(), b.as_float(), a.as_integer(scalar), b.as_integer(scalar));
    Some(match op {
        BinaryOp::Less => ordered(Ordering::is_lt),
        BinaryOp::LessEq => ordered(Ordering::is_le),
        BinaryOp::Greater => ordered(Ordering::is_gt),
        BinaryOp::GreaterEq => ordered(Ordering::is_ge),
        BinaryOp::Eq => ordered(Ordering::is_eq),
        BinaryOp::NotEq => (ordered(Ordering::is_eq).0 == 0).into(),
        BinaryOp::Add if scalar.is_float() => float(x + y),
        BinaryOp::Sub if scalar.is_float() => float(x - y),
        BinaryOp::Mul if scalar.is_float() => float(x * y),
        BinaryOp::Div if scalar.is_float() => float(x / y),
        BinaryOp::Rem if scalar.is_float() => float(x % y),
        BinaryOp::Add => integer(i + j),
        BinaryOp::Sub => integer(i - j),
        BinaryOp::Mul => integer(i.wrapping_mul(j)),
        BinaryOp::Div => integer(i.checked_div(j)?),
        BinaryOp::Rem => integer(i.checked_rem(j)?),
        BinaryOp::Shl | BinaryOp::Shr if b.0 >= 64 => return None,
        BinaryOp::Shl => integer(i << b.0),
        BinaryOp::Shr => integer(i >> b.0),
        BinaryOp::BitAnd | BinaryOp::And => integer(i & j),
        BinaryOp::BitOr | BinaryOp::Or => integer(i | j),
        BinaryOp::BitXor | BinaryOp::Xor => integer(i ^ j),
    })
}

fn matrix_product(ty: Ty, a: &Const, left: Numeric, b: &Const, right: Numeric) -> Const {
    // A vector on the left is a row.
    let rows = if left.is_vector() { 1 } else { usize::from(left.rows) };
    let inner = usize::from(right.rows);
    let entry = |index: usize| {
        let (column, row) = (index / rows, index % rows);
        let terms = (0..inner).map(|k| a.lanes[k * rows + row].as_float() * b.lanes[column * inner + k].as_float());
        Lane::float(left.scalar, terms.sum())
    };
    Const::new(ty, (0..rows * usize::from(right.columns)).map(entry))
}

fn construct(ty: Ty, operands: &[&Const]) -> Option<Const> {
    let count = lanes_held(ty)?;
    if let (Some(target), [only]) = (ty.numeric(), operands) {
        let (source, rows) = (only.ty.numeric()?, usize::from(target.rows));
        let cells = (0..count).map(|index| (index / rows, index % rows));
        let whole = |value: bool| Lane::from(value).convert(Scalar::Bool, target.scalar);
        if source.is_scalar() {
            let is_filled = |column, row| !target.is_matrix() || column == row;
            return Some(Const::new(
                ty,
                cells.map(|(c, r)| if is_filled(c, r) { only.lanes[0] } else { whole(false) }),
            ));
        }
        if source.is_matrix() && target.is_matrix() {
            let (width, height) = (usize::from(source.columns), usize::from(source.rows));
            let cell = |(c, r)| if c < width && r < height { only.lanes[c * height + r] } else { whole(c == r) };
            return Some(Const::new(ty, cells.map(cell)));
        }
    }
    let built = Const::new(ty, operands.iter().flat_map(|operand| operand.lanes.iter().copied()).take(count));
    (built.lanes.len() == count).then_some(built)
}
