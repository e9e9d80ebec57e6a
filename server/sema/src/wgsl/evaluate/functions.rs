//! Built-in functions on constants.

use syntax::wgsl::number::scaled;
use syntax::wgsl::tree::BinaryOp::{Add, Divide, Multiply, Subtract};
use syntax::wgsl::tree::UnaryOp;

use super::operators::{componentwise, dot, transposed, unary};
use super::{Evaluation, Value, bits, each, float, wrapped};
use crate::wgsl::types::Scalar;

/// The arguments fit an overload whose first parameter is made of `scalar`.
pub fn call(name: &str, arguments: &[&Value], scalar: Scalar) -> Evaluation {
    let apply = |operator, left: &Value, right: &Value| componentwise(operator, left, right, scalar);
    let length = |vector: &Value| float(vector.parts().iter().fold(0.0, |sum, it| it.number().hypot(sum)), scalar);
    match (name, arguments) {
        ("all", [only]) => Ok(Value::Bool(!only.parts().contains(&Value::Bool(false)))),
        ("any", [only]) => Ok(Value::Bool(only.parts().contains(&Value::Bool(true)))),
        ("dot", [left, right]) => dot(left, right, scalar),
        ("length", [only]) => length(only),
        ("distance", [from, to]) => length(&apply(Subtract, from, to)?),
        ("normalize", [only]) => apply(Divide, only, &length(only)?),
        ("transpose", [only]) => Ok(transposed(only)),
        ("determinant", [only]) => {
            let columns = only.parts().iter().map(|column| column.parts().iter().map(Value::number).collect());
            float(determinant(&columns.collect::<Vec<_>>()), scalar)
        }
        ("cross", [left, right]) => {
            let term = |a: usize, b: usize| left.part(a % 3).number() * right.part(b % 3).number();
            Value::try_list((0..3).map(|axis| float(term(axis + 1, axis + 2) - term(axis + 2, axis + 1), scalar)))
        }
        ("faceForward", [normal, incident, reference]) => match dot(incident, reference, scalar)?.number() < 0.0 {
            true => Ok((*normal).clone()),
            false => unary(UnaryOp::Negate, normal, scalar),
        },
        ("reflect", [incident, normal]) => {
            let twice = float(2.0 * dot(normal, incident, scalar)?.number(), scalar)?;
            apply(Subtract, incident, &apply(Multiply, normal, &twice)?)
        }
        ("refract", [incident, normal, ratio]) => {
            let (cosine, eta) = (dot(normal, incident, scalar)?.number(), ratio.number());
            let square = 1.0 - eta * eta * (1.0 - cosine * cosine);
            if square < 0.0 {
                return each(&[incident], &|_| Ok(Value::Float(0.0)));
            }
            let along = apply(Multiply, normal, &float(-(eta * cosine + square.sqrt()), scalar)?)?;
            apply(Add, &apply(Multiply, incident, ratio)?, &along)
        }
        ("modf", [only]) => {
            let whole = call("trunc", arguments, scalar)?;
            Ok(Value::list([apply(Subtract, only, &whole)?, whole]))
        }
        ("frexp", _) => {
            let fraction = |it: &[&Value]| float(scaled(it[0].number(), -exponent(it[0].number())), scalar);
            let power = |it: &[&Value]| Ok(Value::Integer(exponent(it[0].number()).into()));
            Ok(Value::list([each(arguments, &fraction)?, each(arguments, &power)?]))
        }
        _ if name.contains("pack") || name.ends_with("Packed") => bits::packing(name, arguments),
        _ => each(arguments, &|components| of_scalars(name, components, scalar)),
    }
}

/// The power of two that scales a value to between a half and one.
fn exponent(value: f64) -> i64 {
    match (value.abs().to_bits() >> 52) as i64 {
        _ if value == 0.0 => 0,
        0 => exponent(scaled(value, 64)) - 64,
        biased => biased - 1022,
    }
}

fn determinant(columns: &[Vec<f64>]) -> f64 {
    let Some((first, rest)) = columns.split_first() else { return 1.0 };
    let cofactor = |row: usize| {
        let minor: Vec<_> = rest.iter().map(|column| [&column[..row], &column[row + 1..]].concat()).collect();
        if row.is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
    };
    first.iter().enumerate().map(|(row, entry)| entry * cofactor(row)).sum()
}

fn of_scalars(name: &str, arguments: &[&Value], scalar: Scalar) -> Evaluation {
    if let ("select", [if_false, if_true, condition]) = (name, arguments) {
        return Ok((*if **condition == Value::Bool(true) { if_true } else { if_false }).clone());
    }
    if !scalar.is_float() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| arguments.get(index).and_then(|it| it.integer()).unwrap_or(0));
        let exact = match name {
            "abs" => a.abs(),
            "sign" => a.signum(),
            "min" => a.min(b),
            "max" => a.max(b),
            "clamp" => a.max(b).min(c),
            _ => bits::of_integers(name, [a, b, c, d], scalar)?,
        };
        return Ok(wrapped(exact, scalar));
    }
    let [x, y, z] = [0, 1, 2].map(|index| arguments.get(index).map_or(0.0, |argument| argument.number()));
    let exact = match name {
        "abs" => x.abs(),
        "acos" => x.acos(),
        "acosh" => x.acosh(),
        "asin" => x.asin(),
        "asinh" => x.asinh(),
        "atan" => x.atan(),
        "atan2" => x.atan2(y),
        "atanh" => x.atanh(),
        "ceil" => x.ceil(),
        "clamp" => x.max(y).min(z),
        "cos" => x.cos(),
        "cosh" => x.cosh(),
        "degrees" => x.to_degrees(),
        "exp" => x.exp(),
        "exp2" => x.exp2(),
        "floor" => x.floor(),
        "fma" => x.mul_add(y, z),
        "fract" => x - x.floor(),
        "inverseSqrt" => x.sqrt().recip(),
        "ldexp" => scaled(x, y as i64),
        "log" => x.ln(),
        "log2" => x.log2(),
        "max" => x.max(y),
        "min" => x.min(y),
        "mix" => x * (1.0 - z) + y * z,
        "pow" => x.powf(y),
        "quantizeToF16" => return float(x, Scalar::F16),
        "radians" => x.to_radians(),
        "round" => x.round_ties_even(),
        "saturate" => x.clamp(0.0, 1.0),
        "sign" => f64::from(x > 0.0) - f64::from(x < 0.0),
        "sin" => x.sin(),
        "sinh" => x.sinh(),
        "smoothstep" => {
            let along = ((z - x) / (y - x)).clamp(0.0, 1.0);
            along * along * (3.0 - 2.0 * along)
        }
        "sqrt" => x.sqrt(),
        "step" => f64::from(x <= y),
        "tan" => x.tan(),
        "tanh" => x.tanh(),
        "trunc" => x.trunc(),
        _ => return Err(bits::unknown(name)),
    };
    float(exact, scalar)
}
