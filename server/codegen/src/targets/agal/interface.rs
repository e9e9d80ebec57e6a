//! The shader's variables as the host sees them: inputs, outputs, uniforms and textures.

use std::collections::BTreeMap;

use ir::{Id, Inst, NO_ID, Op};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, SourceLanguage, StorageClass};

use super::graph::{Destination, Graph, Lane, Lanes, Node, Step};
use super::instruction::{Component, File, Register, Stage};
use super::map::{Binding, Map};
use super::operations::transpose;
use super::value::Value;
use crate::Failure;
use crate::targets::editor::Editor;
use crate::targets::obstacle;

/// Vectors in one variable. It bounds the work, and is what the largest uniform buffers hold.
const LARGEST_VARIABLE: u64 = 4096;

/// A scalar, a vector or a matrix of the uniforms. Each of its rows has a *slot*, which becomes a register if it is read.
pub(super) struct Uniform {
    pub name: String,
    pub slots: std::ops::Range<u32>,
    pub width: Component,
}

/// A scalar, a vector or a matrix's column that passes between stages.
struct Port {
    name: String,
    width: Component,
    /// The location and the first component, or the built-in.
    place: Result<(u32, Component), BuiltIn>,
    /// An interpolation that AGAL lacks.
    oddity: Option<Decoration>,
}

/// The registers of the inputs and samplers that are read, by their places in the interface.
#[derive(Default)]
pub(super) struct Reads {
    pub inputs: BTreeMap<u32, Register>,
    pub samplers: BTreeMap<u32, u32>,
}

pub(super) struct Interface<'a> {
    pub editor: &'a Editor<'a>,
    pub stage: Stage,
    pub uniforms: Vec<Uniform>,
    inputs: Vec<Port>,
    /// Each texture and sampler, with its set and binding.
    handles: Vec<(String, [Option<u32>; 2])>,
    /// The pairs of a texture and a sampler that are used together.
    samplers: Vec<(u32, u32)>,
    contents: FxHashMap<Id, Value>,
    types: FxHashMap<Id, Id>,
}

impl<'a> Interface<'a> {
    pub fn new(editor: &'a Editor<'a>, stage: Stage) -> Interface<'a> {
        let types = editor.module.insts().map(|inst| (inst.id, inst.ty)).collect();
        let (uniforms, inputs, handles, samplers, contents) = Default::default();
        Interface { editor, stage, uniforms, inputs, handles, samplers, contents, types }
    }

    pub fn type_of(&self, value: Id) -> Id {
        self.types.get(&value).copied().unwrap_or(NO_ID)
    }

    pub fn check_width(&self, ty: &Inst) -> Result<(), Failure> {
        match ty.op {
            Op::TypeVector | Op::TypeMatrix => self.check_width(self.editor.global(ty.arg(0))),
            Op::TypeInt | Op::TypeFloat if ty.arg(0) != 32 => {
                Err(obstacle(format!("it has no {}-bit numbers", ty.arg(0))))
            }
            _ => Ok(()),
        }
    }

    /// The types of an aggregate's parts, a matrix's columns included. `None` for any other type.
    fn parts(&self, ty: &Inst) -> Option<Vec<Id>> {
        match ty.op {
            Op::TypeMatrix => Some(vec![ty.arg(0); ty.arg(1).min(4) as usize]),
            Op::TypeArray | Op::TypeStruct => Some(self.editor.parts(ty.id)),
            _ => None,
        }
    }

    fn check_size(&self, ty: Id) -> Result<(), Failure> {
        let (mut pending, mut vectors) = (vec![ty], 0);
        while let Some(ty) = pending.pop().map(|id| self.editor.global(id)) {
            self.check_width(ty)?;
            if ty.op == Op::TypeRuntimeArray
                || ty.op == Op::TypeArray && self.editor.global(ty.arg(1)).op == Op::SpecConstantOp
            {
                return Err(obstacle("an array's size must be a plain constant"));
            }
            let parts = self.parts(ty).unwrap_or_default();
            vectors += u64::from(parts.is_empty());
            pending.extend(parts);
            if vectors > LARGEST_VARIABLE {
                return Err(obstacle(format!("a variable holds more than {LARGEST_VARIABLE} vectors")));
            }
        }
        Ok(())
    }

    /// A value of this type, all of whose floats are `lane`.
    pub fn filled(&self, ty: Id, lane: Lane) -> Result<Value, Failure> {
        self.check_size(ty).map(|()| self.fill(self.editor.global(ty), lane))
    }

    fn fill(&self, ty: &Inst, lane: Lane) -> Value {
        match self.parts(ty) {
            Some(parts) => parts.into_iter().map(|part| self.fill(self.editor.global(part), lane)).collect(),
            None => Value::Vector((0..width(ty)).map(|_| lane).collect()),
        }
    }

    /// Of a variable that the host or an earlier stage fills.
    pub fn contents(&mut self, id: Id) -> Result<Value, Failure> {
        if let Some(known) = self.contents.get(&id) {
            return Ok(known.clone());
        }
        let variable = self.editor.global(id);
        let ty = self.editor.global(self.editor.pointee(variable.ty));
        let is_storage =
            self.editor.module.decoration(self.editor.without_arrays(ty.id).id, Decoration::BufferBlock).is_some();
        let class = StorageClass::from_u32(variable.arg(0)).filter(|_| !is_storage);
        if !matches!(
            class,
            Some(
                StorageClass::Input
                    | StorageClass::Uniform
                    | StorageClass::PushConstant
                    | StorageClass::UniformConstant
            )
        ) {
            return Err(obstacle("it has no storage buffers"));
        }
        self.check_size(ty.id)?;
        let contents = if class == Some(StorageClass::Input) {
            let first = self.inputs.len();
            self.inputs.extend(self.ports(variable));
            self.input(ty, &mut (first..))
        } else {
            self.uniform(id, ty, self.name_of(variable))
        };
        Ok(self.contents.entry(id).or_insert(contents).clone())
    }

    /// A block with no instance name is named by the compiler, and its members stand alone in the source.
    fn name_of(&self, variable: &Inst) -> String {
        let (name, ty) = (self.editor.name(variable.id), self.editor.pointee(variable.ty));
        let block = self.editor.name(ty);
        if block == name || block.strip_prefix("type.") == Some(&name) || block == "gl_PerVertex" {
            return String::new();
        }
        name.trim_start_matches("in.var.").trim_start_matches("out.var.").to_owned()
    }

    fn name_of_part(&self, whole: &str, ty: &Inst, index: u32) -> String {
        match self.editor.module.member_name(ty.id, index).filter(|name| !name.is_empty()) {
            Some(member) if whole.is_empty() => member,
            Some(member) => format!("{whole}.{member}"),
            // This is how naga wraps a uniform.
            None if ty.op == Op::TypeStruct && ty.args.len() == 1 => whole.to_owned(),
            None => format!("{whole}[{index}]"),
        }
    }

    fn uniform(&mut self, variable: Id, ty: &Inst, name: String) -> Value {
        let editor = self.editor;
        let (rows, columns) = match ty.op {
            Op::TypeArray | Op::TypeStruct => {
                let part =
                    |(index, part)| self.uniform(variable, editor.global(part), self.name_of_part(&name, ty, index));
                return (0..).zip(editor.parts(ty.id)).map(part).collect();
            }
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
                self.handles.push((
                    name,
                    [Decoration::DescriptorSet, Decoration::Binding].map(|it| editor.number(variable, it)),
                ));
                return Value::Handle(self.handles.len() as u32 - 1);
            }
            Op::TypeMatrix => (width(editor.global(ty.arg(0))), ty.arg(1).min(4) as Component),
            _ => (1, width(ty)),
        };
        // A register holds a row of the source's matrix, and HLSL's rows are SPIR-V's columns.
        let is_transposed = rows > 1 && matches!(editor.module.source.language, Some((SourceLanguage::HLSL, _)));
        let (count, width) = if is_transposed { (columns, rows) } else { (rows, columns) };
        let first = self.uniforms.last().map_or(0, |last| last.slots.end);
        let slots = first..first + u32::from(count);
        self.uniforms.push(Uniform { name, slots: slots.clone(), width });
        let vectors: Vec<Lanes> = slots.map(|slot| (0..width).map(|at| Lane::Uniform(slot, at)).collect()).collect();
        match ty.op {
            Op::TypeMatrix if is_transposed => vectors.into_iter().map(Value::Vector).collect(),
            Op::TypeMatrix => transpose(&vectors).into_iter().map(Value::Vector).collect(),
            _ => Value::Vector(vectors[0]),
        }
    }

    /// In the order of the variable's vectors.
    fn ports(&self, variable: &Inst) -> Vec<Port> {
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

    fn input(&self, ty: &Inst, places: &mut std::ops::RangeFrom<usize>) -> Value {
        if let Some(parts) = self.parts(ty) {
            return parts.into_iter().map(|part| self.input(self.editor.global(part), places)).collect();
        }
        let index = places.next().unwrap_or_default();
        let first = self.inputs[index].place.map_or(0, |(_, first)| first);
        Value::Vector((first..first + width(ty)).map(|component| Lane::Input(index as u32, component)).collect())
    }

    /// Its place among the pairs.
    pub fn sampler(&mut self, sampled: &Value) -> Option<u32> {
        let pair = match *sampled {
            Value::Handle(both) => (both, both),
            Value::Sampled(texture, sampler) => (texture, sampler),
            _ => return None,
        };
        if !self.samplers.contains(&pair) {
            self.samplers.push(pair);
        }
        self.samplers.iter().position(|&known| known == pair).map(|place| place as u32)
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

    /// Gives registers to the inputs and samplers that `nodes` read.
    pub fn bind(&self, nodes: &[Node], map: &mut Map) -> Result<Reads, Failure> {
        let steps = || nodes.iter().flat_map(|node| node.steps.iter().flatten());
        let mut reads = Reads::default();
        let inputs = steps()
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
            reads.inputs.insert(at, register);
        }
        let mut used: Vec<u32> = steps().filter_map(|step| Some(step.sampling?.sampler)).collect();
        used.sort_by_key(|&at| (self.handles[self.samplers[at as usize].0 as usize].1, self.samplers[at as usize]));
        used.dedup();
        for (number, at) in (0..).zip(used) {
            let (texture, sampler) = self.samplers[at as usize];
            let [mut name, sampler] = [texture, sampler].map(|handle| self.handles[handle as usize].0.clone());
            if self.samplers.iter().filter(|pair| pair.0 == texture).count() > 1 {
                name = format!("{name}_{sampler}");
            }
            map.samplers.push(Binding::new(&name, File::Sampler.at(number), 0..0, self.stage));
            reads.samplers.insert(at, number);
        }
        Ok(reads)
    }
}

fn width(ty: &Inst) -> Component {
    if ty.op == Op::TypeVector { ty.arg(1).min(4) as Component } else { 1 }
}

fn flatten(value: &Value, vectors: &mut Vec<Lanes>) {
    match value {
        Value::Parts(parts) => parts.iter().for_each(|part| flatten(part, vectors)),
        other => vectors.push(other.lanes()),
    }
}
