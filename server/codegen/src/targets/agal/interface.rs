//! The shader's variables as the host sees them, with their names.

use std::collections::BTreeMap;

use ir::{Id, Inst, NO_ID, Op};
use rustc_hash::FxHashMap;
use spirv::{Decoration, SourceLanguage, StorageClass};

use super::graph::{Lane, Lanes, Node};
use super::instruction::{Component, File, Register, Stage};
use super::map::{Binding, Map};
use super::operations::transpose;
use super::ports::Port;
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

/// The registers of the inputs and samplers that are read, by their places in the interface.
pub(super) struct Reads {
    pub inputs: BTreeMap<u32, Register>,
    pub samplers: BTreeMap<u32, u32>,
}

pub(super) struct Interface<'a> {
    pub editor: &'a Editor<'a>,
    pub stage: Stage,
    pub uniforms: Vec<Uniform>,
    pub inputs: Vec<Port>,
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
    pub fn parts(&self, ty: &Inst) -> Option<Vec<Id>> {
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
    pub fn name_of(&self, variable: &Inst) -> String {
        let (name, ty) = (self.editor.name(variable.id), self.editor.pointee(variable.ty));
        let block = self.editor.name(ty);
        if block == name || block.strip_prefix("type.") == Some(&name) || block == "gl_PerVertex" {
            return String::new();
        }
        name.trim_start_matches("in.var.").trim_start_matches("out.var.").to_owned()
    }

    pub fn name_of_part(&self, whole: &str, ty: &Inst, index: u32) -> String {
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

    /// Gives registers to the inputs and samplers that `nodes` read.
    pub fn bind(&self, nodes: &[Node], map: &mut Map) -> Result<Reads, Failure> {
        let steps = || nodes.iter().flat_map(|node| node.steps.iter().flatten());
        let mut reads = Reads { inputs: self.bind_inputs(steps(), map)?, samplers: BTreeMap::new() };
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

pub(super) fn width(ty: &Inst) -> Component {
    if ty.op == Op::TypeVector { ty.arg(1).min(4) as Component } else { 1 }
}
