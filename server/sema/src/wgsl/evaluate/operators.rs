//! Operators on constants.

use syntax::wgsl::tree::{BinaryOp, UnaryOp};

use super::{Evaluation, Value, each, float, integer};
use crate::wgsl::types::{Scalar, Ty};

pub fn unary(operator: UnaryOp, operand: &Value, scalar: Scalar) -> Evaluation {
    each(&[operand], &|operands| match *operands[0] {
        Value::Bool(truth) => Ok(Value::Bool(!truth)),
        Value::Integer(value) if operator == UnaryOp::Complement => integer(!value, scalar),
        Value::Integer(value) => integer(-value, scalar),
        ref other => Ok(Value::Float(-other.number())),
    })
}

/// The operands have been converted to the types that the operator takes.
pub fn binary(operator: BinaryOp, (left, left_ty): (&Value, Ty), (right, right_ty): (&Value, Ty)) -> Evaluation {
    let scalar = left_ty.scalar().unwrap_or(Scalar::Bool);
    let times_columns =
        |vector, matrix: &Value| Value::try_list(matrix.parts().iter().map(|it| dot(vector, it, scalar)));
    match (operator, left_ty, right_ty) {
        (BinaryOp::Multiply, Ty::Vector(..), Ty::Matrix(..)) => times_columns(left, right),
        (BinaryOp::Multiply, Ty::Matrix(..), Ty::Vector(..)) => times_columns(right, &transposed(left)),
        (BinaryOp::Multiply, Ty::Matrix(..), Ty::Matrix(..)) => {
            let rows = transposed(left);
            Value::try_list(right.parts().iter().map(|column| times_columns(column, &rows)))
        }
        _ => componentwise(operator, left, right, scalar),
    }
}

pub(super) fn componentwise(operator: BinaryOp, left: &Value, right: &Value, scalar: Scalar) -> Evaluation {
    each(&[left, right], &|operands| of_scalars(operator, operands[0], operands[1], scalar))
}

pub(super) fn dot(left: &Value, right: &Value, scalar: Scalar) -> Evaluation {
    let products = componentwise(BinaryOp::Multiply, left, right, scalar)?;
    let first = products.part(0).clone();
    products.parts().iter().skip(1).try_fold(first, |sum, product| of_scalars(BinaryOp::Add, &sum, product, scalar))
}

pub(super) fn transposed(matrix: &Value) -> Value {
    let row = |index| Value::list(matrix.parts().iter().map(|column| column.part(index).clone()));
    Value::list((0..matrix.part(0).parts().len()).map(row))
}

fn of_scalars(operator: BinaryOp, left: &Value, right: &Value, scalar: Scalar) -> Evaluation {
    use BinaryOp::*;
    let (a, b) = (left.number(), right.number());
    let integers = left.integer().zip(right.integer());
    if operator.is_comparison() {
        let order = integers.map_or_else(|| (a + 0.0).total_cmp(&(b + 0.0)), |(a, b)| a.cmp(&b));
        return Ok(Value::Bool(match operator {
            Equal => order.is_eq(),
            NotEqual => order.is_ne(),
            Less => order.is_lt(),
            LessEqual => order.is_le(),
            Greater => order.is_gt(),
            _ => order.is_ge(),
        }));
    }
    match (operator, integers) {
        (_, Some((a, b))) => of_integers(operator, a, b, scalar),
        (And | LogicalAnd, _) => Ok(Value::Bool(a != 0.0 && b != 0.0)),
        (Or | LogicalOr, _) => Ok(Value::Bool(a != 0.0 || b != 0.0)),
        (Divide | Remainder, _) if b == 0.0 => Err("this divides by zero".to_owned()),
        (Add, _) => float(a + b, scalar),
        (Subtract, _) => float(a - b, scalar),
        (Multiply, _) => float(a * b, scalar),
        (Divide, _) => float(a / b, scalar),
        _ => float(a % b, scalar),
    }
}

fn of_integers(operator: BinaryOp, a: i128, b: i128, scalar: Scalar) -> Evaluation {
    use BinaryOp::*;
    let exact = match operator {
        Divide | Remainder if b == 0 => return Err("this divides by zero".to_owned()),
        Divide | Remainder if !scalar.range().contains(&(a / b)) => {
            return Err(format!("the quotient does not fit in `{}`", scalar.name()));
        }
        ShiftLeft => match a.checked_mul(1 << b.clamp(0, 64)).filter(|exact| scalar.range().contains(exact)) {
            Some(exact) => exact,
            None => return Err(format!("this shifts bits out of `{}`", scalar.name())),
        },
        ShiftRight => a >> b.clamp(0, 127),
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide => a / b,
        Remainder => a % b,
        And => a & b,
        Or => a | b,
        _ => a ^ b,
    };
    integer(exact, scalar)
}
