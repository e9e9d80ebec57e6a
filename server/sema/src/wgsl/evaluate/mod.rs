//! The values of constant expressions.

mod bits;
mod functions;
mod operators;

use std::sync::Arc;

pub use bits::reinterpret;
pub use functions::call;
use half::f16;
pub use operators::{binary, unary};
use rustc_hash::FxHashMap;

use super::types::{Scalar, Ty};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    /// Finite, and one that its type can hold.
    Float(f64),
    /// A vector's components, a matrix's columns, an array's elements or a struct's members. An array or a struct
    /// that lists none is all zeros.
    List(Arc<[Value]>),
}

/// The error says what went wrong, as a diagnostic would.
pub type Evaluation = Result<Value, String>;

/// A constant of a larger type has no value here, so that no program can exhaust the memory.
pub const MAX_BYTES: u32 = 1 << 20;

impl Value {
    pub fn integer(&self) -> Option<i128> {
        if let Value::Integer(integer) = *self { Some(integer) } else { None }
    }

    pub fn number(&self) -> f64 {
        match *self {
            Value::Bool(truth) => f64::from(truth),
            Value::Integer(integer) => integer as f64,
            Value::Float(float) => float,
            Value::List(_) => 0.0,
        }
    }

    /// A scalar is its own only part.
    pub fn parts(&self) -> &[Value] {
        if let Value::List(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// A component, column, element or member of a value of this type.
    pub fn part_of(&self, ty: Ty, index: usize) -> Option<Value> {
        if !self.parts().is_empty() {
            return self.parts().get(index).cloned();
        }
        match ty.elements() {
            Some((element, count)) => (index < count.fixed()? as usize).then(|| Value::zero(element))?,
            None => Value::zero(ty.members().get(index)?.ty),
        }
    }

    /// A scalar stands for each component of a vector.
    fn part(&self, index: usize) -> &Value {
        self.parts().get(index).unwrap_or(self)
    }

    pub fn list(parts: impl IntoIterator<Item = Value>) -> Value {
        Value::List(parts.into_iter().collect())
    }

    fn try_list(parts: impl Iterator<Item = Evaluation>) -> Evaluation {
        Ok(Value::List(parts.collect::<Result<_, _>>()?))
    }

    pub fn zero(ty: Ty) -> Option<Value> {
        match ty {
            _ if ty.layout().size > MAX_BYTES || ty.layout().size == 0 => None,
            Ty::Scalar(Scalar::Bool) => Some(Value::Bool(false)),
            Ty::Scalar(scalar) => Some(if scalar.is_float() { Value::Float(0.0) } else { Value::Integer(0) }),
            Ty::Array(_) | Ty::Struct(_) => Some(Value::list([])),
            _ => {
                let (element, count) = ty.elements()?;
                Some(Value::list(std::iter::repeat_n(Value::zero(element)?, count.fixed()? as usize)))
            }
        }
    }

    /// As a constructor converts it. For the conversions that are automatic, that is the same.
    pub fn converted(&self, from: Ty, to: Ty) -> Evaluation {
        self.converted_once(from, to, &mut FxHashMap::default())
    }

    /// An array that is a part in many places stays shared.
    fn converted_once(&self, from: Ty, to: Ty, done: &mut FxHashMap<*const Value, Value>) -> Evaluation {
        let parts = self.parts().iter();
        match (from, to) {
            _ if from == to => Ok(self.clone()),
            (Ty::Scalar(from), Ty::Scalar(to)) => self.converted_scalar(from, to),
            (Ty::Struct(_), _) => {
                let types = from.members().iter().zip(to.members());
                Value::try_list(parts.zip(types).map(|(part, (from, to))| part.converted(from.ty, to.ty)))
            }
            _ => {
                let Some(((from_part, _), (to_part, _))) = from.elements().zip(to.elements()) else {
                    return Ok(self.clone());
                };
                let address = self.parts().as_ptr();
                if let Some(earlier) = done.get(&address) {
                    return Ok(earlier.clone());
                }
                let result = Value::try_list(parts.map(|part| part.converted_once(from_part, to_part, done)))?;
                done.extend(matches!(from, Ty::Array(_)).then(|| (address, result.clone())));
                Ok(result)
            }
        }
    }

    fn converted_scalar(&self, from: Scalar, to: Scalar) -> Evaluation {
        let misfit = || format!("{} does not fit in `{}`", self.spelled(Ty::Scalar(from)), to.name());
        match *self {
            _ if to == Scalar::Bool => Ok(Value::Bool(self.number() != 0.0)),
            _ if to.is_float() => float(self.number(), to).map_err(|_| misfit()),
            Value::Integer(integer) if from.is_abstract() && !to.range().contains(&integer) => Err(misfit()),
            Value::Integer(integer) => Ok(wrapped(integer, to)),
            _ => {
                // The limit is the largest value of the integer type that the float type has too.
                let digits = match from {
                    Scalar::F32 => f32::MANTISSA_DIGITS,
                    _ => f64::MANTISSA_DIGITS,
                };
                let (least, most) = to.range().into_inner();
                let lost = (128 - most.leading_zeros()).saturating_sub(digits);
                Ok(Value::Integer((self.number() as i128).clamp(least, most >> lost << lost)))
            }
        }
    }

    /// As source text. A long list is cut short.
    pub fn spelled(&self, ty: Ty) -> String {
        self.spelled_within(ty, &mut 64)
    }

    fn spelled_within(&self, ty: Ty, room: &mut usize) -> String {
        *room = room.saturating_sub(1);
        match self {
            Value::Bool(truth) => truth.to_string(),
            Value::Integer(integer) => integer.to_string(),
            Value::Float(float) if ty.scalar().is_some_and(|scalar| scalar.bits() < 64) => {
                format!("{:?}", *float as f32)
            }
            Value::Float(float) => format!("{float:?}"),
            Value::List(_) => {
                let mut spelled = Vec::new();
                for (index, part) in (0..).map_while(|index| self.part_of(ty, index)).enumerate() {
                    if *room == 0 {
                        spelled.push("...".to_owned());
                        break;
                    }
                    let member = ty.members().get(index).map(|member| member.ty);
                    spelled.push(part.spelled_within(member.or(ty.elements().map(|it| it.0)).unwrap_or(ty), room));
                }
                let name = ty.to_string();
                let name = if ty.is_abstract() { name.split('<').next().unwrap_or_default() } else { &name };
                format!("{name}({})", spelled.join(", "))
            }
        }
    }
}

/// Rounds to the type.
pub fn float(exact: f64, scalar: Scalar) -> Evaluation {
    let rounded = match scalar {
        Scalar::F16 => f16::from_f64(exact).to_f64(),
        Scalar::F32 => f64::from(exact as f32),
        _ => exact,
    };
    match rounded {
        _ if rounded.is_nan() => Err("the result is not a number".to_owned()),
        _ if rounded.is_infinite() => Err(format!("the result is too large for `{}`", scalar.name())),
        _ => Ok(Value::Float(rounded)),
    }
}

fn wrapped(exact: i128, scalar: Scalar) -> Value {
    let unused = 128 - scalar.bits();
    Value::Integer(if scalar.is_unsigned() { exact & scalar.range().end() } else { exact << unused >> unused })
}

/// Concrete integers wrap around, and abstract ones must not overflow.
fn integer(exact: i128, scalar: Scalar) -> Evaluation {
    if scalar.is_abstract() && !scalar.range().contains(&exact) {
        return Err("the result does not fit in 64 bits".to_owned());
    }
    Ok(wrapped(exact, scalar))
}

/// Applies a function of scalars to each component, and down the columns of matrices.
fn each(arguments: &[&Value], apply: &dyn Fn(&[&Value]) -> Evaluation) -> Evaluation {
    let Some(widest) = arguments.iter().find(|argument| matches!(argument, Value::List(_))) else {
        return apply(arguments);
    };
    let component = |index| each(&arguments.iter().map(|it| it.part(index)).collect::<Vec<_>>(), apply);
    Value::try_list((0..widest.parts().len()).map(component))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wgsl::types::Count;

    #[test]
    fn an_array_of_zeros_holds_none_and_reads_as_all() {
        let ty = Ty::array(Ty::U32, Count::Fixed(3));
        let zero = Value::zero(ty).unwrap();
        assert_eq!(zero.parts(), []);
        assert_eq!(zero.spelled(ty), "array<u32, 3>(0, 0, 0)");
        assert_eq!(zero.part_of(ty, 3), None);
    }
}
