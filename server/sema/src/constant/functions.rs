//! Built-in functions on constants, found by the instruction that they become so that every dialect
//! shares them. What is not here is computed at run time.

use super::operations::{compare, lane_binary};
use super::{Const, Lane, Value};
use crate::builtins::Overload;
use crate::hir::{BinaryOp, Body, ExprId, ExprKind, Stmt, StmtKind};
use crate::types::{Scalar, Ty};

pub(crate) fn call(overload: &Overload, arguments: &[&Const]) -> Option<Const> {
    if let Some(body) = overload.definition() {
        let [Stmt { kind: StmtKind::Return(Some(result)), .. }] = body.statements.as_slice() else { return None };
        return evaluate(body, *result, arguments);
    }
    if overload.recipe == "scalars" {
        return None;
    }
    let (name, ty) = (overload.instruction, overload.result);
    let scalar = arguments.first()?.ty.scalar()?;
    if let Some(result) = of_whole_values(name, ty, arguments) {
        return Some(result);
    }
    let lanes = (0..ty.numeric()?.count()).map(|index| {
        let lanes: Vec<Lane> = arguments.iter().map(|argument| argument.spread(index)).collect();
        of_any_lanes(name, scalar, ty.scalar()?, &lanes).or_else(|| {
            let floats: Vec<f64> = lanes.iter().map(|lane| lane.as_float()).collect();
            of_floats(name, &floats).map(|value| Lane::float(scalar, value))
        })
    });
    let is_componentwise = name != "OpBitcast" || arguments[0].lanes.len() == lanes.len();
    Some(Const { ty, lanes: lanes.collect::<Option<_>>().filter(|_| is_componentwise)? })
}

/// An expression in the definition of a built-in.
fn evaluate(body: &Body, id: ExprId, arguments: &[&Const]) -> Option<Const> {
    let operands: Vec<Const> =
        body[id].kind.operands().iter().map(|&operand| evaluate(body, operand, arguments)).collect::<Option<_>>()?;
    let operands: Vec<&Const> = operands.iter().collect();
    match &body[id].kind {
        ExprKind::Value(Value::Known(known)) => Some(known.clone()),
        ExprKind::Local(parameter) => arguments.get(parameter.0 as usize).map(|&argument| argument.clone()),
        ExprKind::Retyped(_) => Some(Const { ty: body[id].ty, ..operands[0].clone() }),
        ExprKind::Operation(operation, _) => super::apply(*operation, body[id].ty, &operands),
        ExprKind::Builtin(overload, _) if overload.is_pure() => call(overload, &operands),
        _ => None,
    }
}

fn of_any_lanes(name: &str, scalar: Scalar, result: Scalar, lanes: &[Lane]) -> Option<Lane> {
    let least = |a, b| compare(scalar, a, b).map(|order| if order.is_le() { a } else { b });
    let greatest = |a, b| compare(scalar, a, b).map(|order| if order.is_ge() { a } else { b });
    match (name, lanes) {
        ("FMin" | "NMin" | "SMin" | "UMin", &[a, b]) => least(a, b),
        ("FMax" | "NMax" | "SMax" | "UMax", &[a, b]) => greatest(a, b),
        ("FClamp" | "SClamp" | "UClamp", &[x, low, high]) => least(greatest(x, low)?, high),
        ("SAbs", &[x]) => Some(Lane::integer(scalar, x.as_integer(scalar).unsigned_abs() as u64)),
        ("SSign", &[x]) => Some(Lane::integer(scalar, x.as_integer(scalar).signum() as u64)),
        ("OpSelect", &[x, y, takes_y]) => Some(if takes_y.0 != 0 { y } else { x }),
        ("OpLogicalNot", &[x]) => Some((x.0 == 0).into()),
        ("OpIsNan", &[x]) => Some(x.as_float().is_nan().into()),
        ("OpIsInf", &[x]) => Some(x.as_float().is_infinite().into()),
        ("OpBitCount", &[x]) if scalar.bits() == 32 => Some(Lane((x.0 as u32).count_ones().into())),
        ("FindILsb", &[x]) if x.0 != 0 => Some(Lane(x.0.trailing_zeros().into())),
        ("FindUMsb" | "FindSMsb", &[x]) if x.as_integer(scalar) > 0 => Some(Lane(x.0.ilog2().into())),
        ("OpBitcast", &[x]) if result.is_integer() => Some(Lane::integer(result, x.bits(scalar))),
        ("OpBitcast", &[x]) if result == Scalar::F32 => Some(f32::from_bits(x.bits(scalar) as u32))
            .filter(|value| !value.is_nan())
            .map(|value| Lane::float(result, value.into())),
        (_, &[a, b]) => lane_binary(comparison(name)?, scalar, a, b),
        _ => None,
    }
}

fn comparison(name: &str) -> Option<BinaryOp> {
    const ENDINGS: [(&str, BinaryOp); 6] = [
        ("LessThan", BinaryOp::Less),
        ("LessThanEqual", BinaryOp::LessEq),
        ("GreaterThan", BinaryOp::Greater),
        ("GreaterThanEqual", BinaryOp::GreaterEq),
        ("NotEqual", BinaryOp::NotEq),
        ("Equal", BinaryOp::Eq),
    ];
    ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, op)| op)
}

fn of_floats(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("Radians", &[x]) => x.to_radians(),
        ("Degrees", &[x]) => x.to_degrees(),
        ("Sin", &[x]) => x.sin(),
        ("Cos", &[x]) => x.cos(),
        ("Tan", &[x]) => x.tan(),
        ("Asin", &[x]) => x.asin(),
        ("Acos", &[x]) => x.acos(),
        ("Atan", &[x]) => x.atan(),
        ("Atan2", &[y, x]) => y.atan2(x),
        ("Sinh", &[x]) => x.sinh(),
        ("Cosh", &[x]) => x.cosh(),
        ("Tanh", &[x]) => x.tanh(),
        ("Asinh", &[x]) => x.asinh(),
        ("Acosh", &[x]) => x.acosh(),
        ("Atanh", &[x]) => x.atanh(),
        ("Pow", &[x, y]) => x.powf(y),
        ("Exp", &[x]) => x.exp(),
        ("Exp2", &[x]) => x.exp2(),
        ("Log", &[x]) => x.ln(),
        ("Log2", &[x]) => x.log2(),
        ("Sqrt", &[x]) => x.sqrt(),
        ("InverseSqrt", &[x]) => x.sqrt().recip(),
        ("FAbs", &[x]) => x.abs(),
        ("FSign", &[x]) => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        ("Floor", &[x]) => x.floor(),
        ("Ceil", &[x]) => x.ceil(),
        ("Trunc", &[x]) => x.trunc(),
        ("Round", &[x]) => x.round(),
        ("RoundEven", &[x]) => x.round_ties_even(),
        ("Fract", &[x]) => x - x.floor(),
        ("OpFMod", &[x, y]) => x - y * (x / y).floor(),
        ("OpFRem", &[x, y]) => x % y,
        ("OpFMul", &[x, y]) => x * y,
        ("Fma", &[a, b, c]) => a.mul_add(b, c),
        ("FMix", &[x, y, a]) => x * (1.0 - a) + y * a,
        ("Step", &[edge, x]) => f64::from(x >= edge),
        ("SmoothStep", &[from, to, x]) => {
            let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}

fn of_whole_values(name: &str, ty: Ty, arguments: &[&Const]) -> Option<Const> {
    let floats: Vec<Vec<f64>> =
        arguments.iter().map(|a| a.lanes.iter().map(|lane| lane.as_float()).collect()).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
    let shape = ty.numeric()?;
    let (columns, rows) = (usize::from(shape.columns), usize::from(shape.rows));
    let cells = (0..shape.count()).map(|index| (index / rows, index % rows));
    let values: Vec<f64> = match (name, floats.as_slice()) {
        ("OpAny", _) => return Some(Const::new(ty, [arguments[0].lanes.iter().any(|lane| lane.0 != 0).into()])),
        ("OpAll", _) => return Some(Const::new(ty, [arguments[0].lanes.iter().all(|lane| lane.0 != 0).into()])),
        ("OpDot", [a, b]) => vec![dot(a, b)],
        ("Length", [a]) => vec![dot(a, a).sqrt()],
        ("Distance", [a, b]) => vec![a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt()],
        ("Normalize", [a]) => a.iter().map(|x| x / dot(a, a).sqrt()).collect(),
        ("Cross", [a, b]) => [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - a[j] * b[i]).collect(),
        ("Reflect", [i, n]) => i.iter().zip(n).map(|(x, y)| x - 2.0 * dot(n, i) * y).collect(),
        ("FaceForward", [n, i, reference]) => n.iter().map(|&x| if dot(reference, i) < 0.0 { x } else { -x }).collect(),
        ("Refract", [i, n, ratio]) => {
            let (cosine, ratio) = (dot(n, i), ratio[0]);
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            i.iter()
                .zip(n)
                .map(|(x, y)| if k < 0.0 { 0.0 } else { ratio * x - (ratio * cosine + k.sqrt()) * y })
                .collect()
        }
        ("OpTranspose", [_]) if !shape.scalar.is_float() => return None,
        ("OpTranspose", [m]) => cells.map(|(column, row)| m[row * columns + column]).collect(),
        ("OpOuterProduct", [c, r]) => cells.map(|(column, row)| c[row] * r[column]).collect(),
        _ => return None,
    };
    Some(Const::new(ty, values.into_iter().map(|value| Lane::float(shape.scalar, value))))
}
