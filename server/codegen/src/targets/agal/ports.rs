//! Inputs and outputs. A location is a register's number.

use std::collections::BTreeMap;

use ir::{Id, Inst, NO_ID, Op};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, StorageClass};

use super::graph::{Destination, Graph, Lane, Lanes, Step};
use super::instruction::{Component, File, Register, Stage};
use super::interface::{Interface, width};
use super::map::{Binding, Map};
use super::value::Value;
use crate::Failure;
use crate::targets::obstacle;

/// A scalar, a vector or a matrix's column that passes between stages.
pub(super) struct Port {
    name: String,
    width: Component,
    /// The location and the first component, or the built-in.
    place: Result<(u32, Component), BuiltIn>,
    /// An interpolation that AGAL lacks.
    oddity: Option<Decoration>,
}

impl Interface<'_> {
    /// In the order of the variable's vectors.
    pub fn ports(&self, variable: &Inst) -> Vec<Port> {
        let (module, mut ports) = (&*self.editor.module, Vec::new());
        // Each with the struct and the member that hold it, and so may decorate it.
        let mut pending = vec![(self.editor.pointee(variable.ty), self.name_of(variable), (NO_ID, 0), true)];
        let mut location = self.editor.number(variable.id, Decoration::Location).unwrap_or(0);
        while let Some((ty, name, holder, is_first)) = pending.pop() {
            let ty = self.editor.global(ty);
            let of_member = |wanted| module.member_decoration(holder.0, holder.1, wanted);
            let decoration = |wanted| of_member(wanted).or(module.decoration(variable.id, wanted));
            let number = |wanted| decoration(wanted)?.first().copied();
            location = of_member(Decoration::Location)
                .and_then(|it| it.first().copied())
                .filter(|_| is_first)
                .unwrap_or(location);
            if let Some(parts) = self.parts(ty) {
                pending.extend(parts.into_iter().enumerate().rev().map(|(index, part)| {
                    let is_member = ty.op == Op::TypeStruct;
                    (
                        part,
                        self.name_of_part(&name, ty, index as u32),
                        if is_member { (ty.id, index as u32) } else { holder },
                        is_member,
                    )
                }));
                continue;
            }
            let first = number(Decoration::Component).unwrap_or(0).min(u32::from(4 - width(ty))) as Component;
            let place = number(Decoration::BuiltIn).and_then(BuiltIn::from_u32).map_or(Ok((location, first)), Err);
            let oddities = [
                Decoration::Flat,
                Decoration::NoPerspective,
                Decoration::Centroid,
                Decoration::Sample,
                Decoration::PerVertexKHR,
            ];
            let oddity = oddities.into_iter().find(|&it| decoration(it).is_some());
            let oddity = oddity.or((number(Decoration::Index) == Some(1)).then_some(Decoration::Index));
            ports.push(Port { name, width: width(ty), place, oddity });
            location = location.saturating_add(1);
        }
        ports
    }

    pub fn input(&self, ty: &Inst, places: &mut std::ops::RangeFrom<usize>) -> Value {
        if let Some(parts) = self.parts(ty) {
            return parts.into_iter().map(|part| self.input(self.editor.global(part), places)).collect();
        }
        let index = places.next().unwrap_or_default();
        let first = self.inputs[index].place.map_or(0, |(_, first)| first);
        Value::Vector((first..first + width(ty)).map(|component| Lane::Input(index as u32, component)).collect())
    }

    /// Adds a node for each output register.
    pub fn write_outputs(
        &self,
        graph: &Graph,
        listed: &[Id],
        memory: &FxHashMap<Id, Value>,
    ) -> Result<Vec<Binding>, Failure> {
        let (mut registers, mut bindings) = (BTreeMap::new(), Vec::new());
        if self.stage == Stage::Fragment {
            registers.insert((File::Output as u32, 0), (File::Output.at(0), [Lane::Undefined; 4]));
        }
        for variable in self.editor.variables(StorageClass::Output).iter().filter(|it| listed.contains(&it.id)) {
            let mut vectors = Vec::new();
            memory.get(&variable.id).into_iter().for_each(|value| flatten(value, &mut vectors));
            for (port, lanes) in self.ports(variable).into_iter().zip(vectors) {
                let is_written = lanes.iter().any(|&lane| lane != Lane::Undefined);
                let (register, first) = match (port.place, self.stage) {
                    _ if port.oddity == Some(Decoration::Index) => {
                        return Err(obstacle("it has no dual-source blending"));
                    }
                    (Ok((location, first)), Stage::Vertex) => (File::Varying.at(location), first),
                    (Ok((location, first)), Stage::Fragment) => (File::Output.at(location), first),
                    (Err(_), _) if !is_written => continue,
                    (Err(BuiltIn::Position), _) => (File::Output.at(0), 0),
                    (Err(BuiltIn::FragDepth), _) => (File::Depth.at(0), 0),
                    (Err(other), _) => return Err(obstacle(format!("it has no built-in {other:?}"))),
                };
                let (_, all) =
                    registers.entry((register.file as u32, register.number)).or_insert((register, Default::default()));
                all.iter_mut().skip(first.into()).zip(lanes.iter()).for_each(|(place, lane)| *place = *lane);
                bindings.push(Binding::new(&port.name, register, first..first + port.width, self.stage));
            }
        }
        if !registers.contains_key(&(File::Output as u32, 0)) {
            return Err(obstacle("a vertex shader must write a position"));
        }
        for (register, lanes) in registers.into_values() {
            // Every component must be written, and a repeat costs nothing.
            let filler = lanes.into_iter().rfind(|&lane| lane != Lane::Undefined).unwrap_or_default();
            let lanes = lanes.map(|lane| if lane == Lane::Undefined { filler } else { lane });
            let count = if register.file == File::Depth { 1 } else { 4 };
            graph.add(lanes.into_iter().take(count).map(Step::copy), Destination::Output(register));
        }
        Ok(bindings)
    }

    /// The register of each input that is read.
    pub fn bind_inputs<'s>(
        &self,
        steps: impl Iterator<Item = &'s Step>,
        map: &mut Map,
    ) -> Result<BTreeMap<u32, Register>, Failure> {
        let mut registers = BTreeMap::new();
        let inputs = steps
            .flat_map(Step::operands)
            .filter_map(|lane| if let Lane::Input(at, _) = lane { Some(at) } else { None });
        let mut inputs: Vec<_> = inputs.map(|at| (self.inputs[at as usize].place.ok(), at)).collect();
        inputs.sort();
        inputs.dedup();
        for (_, at) in inputs {
            let Port { name, width, place, oddity } = &self.inputs[at as usize];
            let (location, first) = place.map_err(|builtin| obstacle(format!("it has no built-in {builtin:?}")))?;
            if let Some(oddity) = oddity.filter(|_| self.stage == Stage::Fragment) {
                return Err(obstacle(format!("it has one way to interpolate, and `{name}` is {oddity:?}")));
            }
            let register = if self.stage == Stage::Vertex { File::Attribute } else { File::Varying }.at(location);
            map.inputs.push(Binding::new(name, register, first..first + width, self.stage));
            registers.insert(at, register);
        }
        Ok(registers)
    }
}

fn flatten(value: &Value, vectors: &mut Vec<Lanes>) {
    match value {
        Value::Parts(parts) => parts.iter().for_each(|part| flatten(part, vectors)),
        other => vectors.push(other.lanes()),
    }
}
