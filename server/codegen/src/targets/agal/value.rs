//! What a SPIR-V id or a variable holds, as far as it is known.

use std::rc::Rc;

use ir::Id;

use super::graph::{Graph, Indexing, Lane, Lanes, Step};
use super::instruction::IDENTITY;
use super::vector::Vector;
use crate::Failure;
use crate::targets::obstacle;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    /// A scalar too.
    Vector(Lanes),
    /// A struct, an array, or a matrix by its columns.
    Parts(Rc<[Value]>),
    /// A variable, and the indices that lead into it.
    Pointer(Id, Rc<[Lane]>),
    /// A texture or a sampler, by its place among the interface's.
    Handle(u32),
    /// A texture with a sampler.
    Sampled(u32, u32),
}

impl From<Vector<'_>> for Value {
    fn from(vector: Vector) -> Value {
        Value::Vector(vector.lanes)
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Value {
        Value::Parts(parts.into_iter().collect())
    }
}

impl Value {
    /// Empty for what is no vector.
    pub fn lanes(&self) -> Lanes {
        if let Value::Vector(lanes) = self { *lanes } else { Lanes::default() }
    }

    pub fn parts(&self) -> Rc<[Value]> {
        match self {
            Value::Parts(parts) => parts.clone(),
            other => other.lanes().iter().map(|&lane| Value::Vector(lane.into())).collect(),
        }
    }

    pub fn columns(&self) -> Vec<Lanes> {
        self.parts().iter().map(Value::lanes).collect()
    }

    fn with_parts(&self, parts: Vec<Value>) -> Value {
        match self {
            Value::Vector(_) => Value::Vector(parts.iter().map(|part| part.lanes().at(0)).collect()),
            _ => Value::Parts(parts.into()),
        }
    }

    pub fn select(condition: Vector, yes: &Value, no: &Value) -> Result<Value, Failure> {
        match (yes, no) {
            (Value::Vector(yes), Value::Vector(no)) => Ok(condition.select(*yes, *no).into()),
            (Value::Parts(these), Value::Parts(those)) if !Rc::ptr_eq(these, those) => {
                these.iter().zip(those.iter()).map(|(yes, no)| Value::select(condition, yes, no)).collect()
            }
            _ if yes == no => Ok(yes.clone()),
            _ => match condition.lanes.at(0).number() {
                Some(truth) => Ok(if truth == 0.0 { no } else { yes }.clone()),
                None => Err(obstacle("it cannot choose among textures or pointers as the shader runs")),
            },
        }
    }

    /// The part at the end of `path`. Only a vertex program `can_index` constant registers.
    pub fn read(&self, graph: &Graph, path: &[Lane], can_index: bool) -> Result<Value, Failure> {
        let Some((&index, rest)) = path.split_first() else { return Ok(self.clone()) };
        let parts = self.parts();
        let last = parts.last().ok_or_else(|| obstacle("an index leads into something that has no parts"))?;
        if let Some(index) = index.number() {
            return parts.get(index as usize).unwrap_or(last).read(graph, rest, can_index);
        }
        let choices: Vec<_> = parts.iter().map(|part| part.read(graph, rest, can_index)).collect::<Result<_, _>>()?;
        if let Some(value) = can_index.then(|| indexed(graph.vector(index), &choices)).flatten() {
            return Ok(value);
        }
        let choose = |chosen: Value, (at, choice): (usize, &Value)| {
            Value::select(graph.vector(index).equals(at as f32), choice, &chosen)
        };
        choices.iter().enumerate().skip(1).try_fold(choices[0].clone(), choose)
    }

    /// With another part at the end of `path`.
    pub fn with(&self, graph: &Graph, path: &[Lane], new: &Value) -> Result<Value, Failure> {
        let Some((&index, rest)) = path.split_first() else { return Ok(new.clone()) };
        let change = |(at, part): (usize, &Value)| match index.number() {
            Some(index) if index == at as f32 => part.with(graph, rest, new),
            Some(_) => Ok(part.clone()),
            None => Value::select(graph.vector(index).equals(at as f32), &part.with(graph, rest, new)?, part),
        };
        Ok(self.with_parts(self.parts().iter().enumerate().map(change).collect::<Result<_, _>>()?))
    }
}

/// The choice that `index` picks, if all are uniforms at even distances.
fn indexed(index: Vector, choices: &[Value]) -> Option<Value> {
    let first = match choices.first()? {
        Value::Vector(lanes) => lanes,
        Value::Parts(parts) => {
            let across = |at| choices.iter().map(|choice| choice.parts().get(at).cloned()).collect::<Option<Vec<_>>>();
            return (0..parts.len()).map(|at| indexed(index, &across(at)?)).collect();
        }
        _ => return None,
    };
    let (Lane::Uniform(start, _), Lane::Uniform(next, _)) = (first.at(0), choices.get(1)?.lanes().at(0)) else {
        return None;
    };
    let stride = next.checked_sub(start).filter(|&stride| stride > 0)?;
    let moved =
        |lane: &Lane, by| if let Lane::Uniform(slot, at) = *lane { Some(Lane::Uniform(slot + by, at)) } else { None };
    let is_in_step = |(at, choice): (u32, &Value)| {
        first.iter().map(|it| moved(it, at * stride)).eq(choice.lanes().iter().copied().map(Some))
    };
    if !(0..).zip(choices).all(is_in_step) {
        return None;
    }
    let offset = (index * stride as f32).lanes;
    let offset = if offset[0].is_constant() { index.graph.copy(offset) } else { offset }[0];
    let indexing = Some(Indexing { offset, reach: stride * (choices.len() as u32 - 1) });
    // A register is read whole, so that a matrix's rows stay rows. What is not used drops out.
    let read = |&lane: &Lane| {
        let Lane::Uniform(slot, component) = lane else { return lane };
        let steps = IDENTITY.map(|at| Err(Step { indexing, ..Step::copy(Lane::Uniform(slot, at)) }));
        index.graph.compute(steps.into_iter()).at(component.into())
    };
    Some(Value::Vector(first.iter().map(read).collect()))
}
