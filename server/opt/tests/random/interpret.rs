//! Runs the integer subset of SPIR-V that the random programs use.

use std::collections::HashMap;

use ir::{Definitions, Function, Id, Inst, Module, Op};
use spirv::{GlslStd450Op as Glsl, StorageClass};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Spreads through arithmetic. Branching or indexing on it is a failure.
    Undefined,
    /// A boolean is 0 or 1.
    Int(i32),
    Parts(Vec<Value>),
    /// A cell of memory, then indices into it.
    Pointer(Vec<u32>),
}

impl Value {
    fn int(&self) -> i32 {
        match self {
            Value::Int(value) => *value,
            other => panic!("{other:?} where an integer is needed"),
        }
    }

    fn indices(&self) -> &[u32] {
        match self {
            Value::Pointer(indices) => indices,
            other => panic!("{other:?} where a pointer is needed"),
        }
    }

    fn lanes(&self) -> &[Value] {
        match self {
            Value::Parts(parts) => parts,
            scalar => std::slice::from_ref(scalar),
        }
    }

    fn part(&mut self, path: &[u32]) -> &mut Value {
        path.iter().fold(self, |value, &index| match value {
            Value::Parts(parts) => &mut parts[index as usize],
            other => panic!("{other:?} has no parts"),
        })
    }
}

/// Runs the entry point with its buffers filled from `input`, and returns the writable ones.
pub fn run(module: &Module, input: u32) -> Vec<Value> {
    let mut machine = Machine { module, definitions: module.definitions(), values: HashMap::new(), cells: Vec::new() };
    let mut buffers = Vec::new();
    for inst in module.globals.iter().filter(|inst| inst.ty != 0) {
        machine.execute(inst);
        if let Some(&[binding]) = module.decoration(inst.id, spirv::Decoration::Binding) {
            let mut state = input.wrapping_add(binding);
            let mut next = || {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                Value::Int((state >> 24) as i32 % 16 - 4)
            };
            let contents = machine.filled(machine.definitions.get(inst.ty).unwrap().arg(1), &mut next);
            *machine.cells.last_mut().unwrap() = contents;
            buffers.extend((inst.arg(0) == StorageClass::StorageBuffer as u32).then_some(machine.cells.len() - 1));
        }
    }
    machine.call(module.entry_points[0].function, Vec::new());
    buffers.iter().map(|&cell| machine.cells[cell].clone()).collect()
}

struct Machine<'a> {
    module: &'a Module,
    definitions: Definitions<'a>,
    values: HashMap<Id, Value>,
    cells: Vec<Value>,
}

impl Machine<'_> {
    fn filled(&self, ty: Id, scalar: &mut dyn FnMut() -> Value) -> Value {
        let ty = self.definitions.get(ty).unwrap();
        let parts = match ty.op {
            Op::TypeStruct => ty.args.to_vec(),
            Op::TypeVector => vec![ty.arg(0); ty.arg(1) as usize],
            Op::TypeArray => vec![ty.arg(0); self.definitions.constant(ty.arg(1)).unwrap() as usize],
            _ => return scalar(),
        };
        Value::Parts(parts.iter().map(|&part| self.filled(part, scalar)).collect())
    }

    fn call(&mut self, id: Id, arguments: Vec<Value>) -> Value {
        let function: &Function = self.module.functions.iter().find(|function| function.id() == id).unwrap();
        self.values.extend(function.parameters.iter().map(|parameter| parameter.id).zip(arguments));
        let (mut block, mut previous) = (&function.blocks[0], 0);
        for _ in 0..1_000_000 {
            let (phis, rest) = block.insts.split_at(block.phi_count());
            let incoming = |phi: &Inst| phi.args.chunks(2).find(|pair| pair[1] == previous).unwrap()[0];
            let chosen: Vec<_> = phis.iter().map(|phi| (phi.id, self.values[&incoming(phi)].clone())).collect();
            self.values.extend(chosen);
            rest[..block.body_end() - phis.len()].iter().for_each(|inst| self.execute(inst));
            let last = block.insts.last().unwrap();
            let next = match last.op {
                Op::Return => return Value::Undefined,
                Op::ReturnValue => return self.values[&last.arg(0)].clone(),
                Op::Branch => last.arg(0),
                Op::BranchConditional => last.arg(2 - self.values[&last.arg(0)].int() as usize),
                Op::Switch => {
                    let selector = self.values[&last.arg(0)].int() as u32;
                    last.args[2..].chunks(2).find(|case| case[0] == selector).map_or(last.arg(1), |case| case[1])
                }
                other => panic!("reached {other:?}"),
            };
            (previous, block) = (block.label, function.blocks.iter().find(|block| block.label == next).unwrap());
        }
        panic!("a function never returned");
    }

    fn memory(&mut self, pointer: Id) -> &mut Value {
        let (&cell, path) = self.values[&pointer].indices().split_first().unwrap();
        self.cells[cell as usize].part(path)
    }

    fn execute(&mut self, inst: &Inst) {
        let values = &self.values;
        let operand = |index: usize| values[&inst.arg(index)].clone();
        let operands = |from: usize| (from..inst.args.len()).map(operand);
        let declared = |ty| self.definitions.get(ty).unwrap();
        let result = match inst.op {
            Op::Constant => Value::Int(inst.arg(0) as i32),
            Op::ConstantTrue => Value::Int(1),
            Op::ConstantFalse | Op::ConstantNull => self.filled(inst.ty, &mut || Value::Int(0)),
            Op::Undef => self.filled(inst.ty, &mut || Value::Undefined),
            Op::CompositeConstruct if declared(inst.ty).op == Op::TypeVector => {
                Value::Parts(operands(0).flat_map(|part| part.lanes().to_vec()).collect())
            }
            Op::ConstantComposite | Op::CompositeConstruct => Value::Parts(operands(0).collect()),
            Op::CopyObject | Op::CopyLogical | Op::Bitcast => operand(0),
            Op::CompositeExtract => operand(0).part(&inst.args[1..]).clone(),
            Op::CompositeInsert => replaced(operand(1), &inst.args[2..], operand(0)),
            Op::VectorExtractDynamic => operand(0).part(&[operand(1).int() as u32]).clone(),
            Op::VectorInsertDynamic => replaced(operand(0), &[operand(2).int() as u32], operand(1)),
            Op::VectorShuffle => {
                let both = [operand(0).lanes(), operand(1).lanes()].concat();
                Value::Parts(inst.args[2..].iter().map(|&lane| both[lane as usize].clone()).collect())
            }
            Op::Variable => {
                let undefined = || self.filled(declared(inst.ty).arg(1), &mut || Value::Undefined);
                let contents = operands(1).next().unwrap_or_else(undefined);
                self.cells.push(contents);
                Value::Pointer(vec![self.cells.len() as u32 - 1])
            }
            Op::AccessChain => Value::Pointer(
                operand(0).indices().iter().copied().chain(operands(1).map(|index| index.int() as u32)).collect(),
            ),
            Op::Load => self.memory(inst.arg(0)).clone(),
            Op::Store => {
                let value = operand(1);
                *self.memory(inst.arg(0)) = value;
                return;
            }
            Op::FunctionCall => self.call(inst.arg(0), operands(1).collect()),
            _ => arithmetic(inst, &operands(if inst.op == Op::ExtInst { 2 } else { 0 }).collect::<Vec<_>>()),
        };
        self.values.insert(inst.id, result);
    }
}

fn replaced(mut whole: Value, path: &[u32], part: Value) -> Value {
    *whole.part(path) = part;
    whole
}

fn arithmetic(inst: &Inst, operands: &[Value]) -> Value {
    if let Value::Parts(first) = &operands[0] {
        let lane = |at: usize| operands.iter().map(|operand| operand.lanes()[at].clone()).collect::<Vec<_>>();
        return Value::Parts((0..first.len()).map(|at| arithmetic(inst, &lane(at))).collect());
    }
    let (a, b) = match (inst.op, operands) {
        (Op::Select, [Value::Int(condition), if_true, if_false]) => {
            return if *condition != 0 { if_true.clone() } else { if_false.clone() };
        }
        (Op::LogicalAnd, _) if operands.contains(&Value::Int(0)) => return Value::Int(0),
        (Op::LogicalOr, _) if operands.contains(&Value::Int(1)) => return Value::Int(1),
        _ if operands.contains(&Value::Undefined) => return Value::Undefined,
        _ => (operands[0].int(), operands[operands.len() - 1].int()),
    };
    Value::Int(match inst.op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::SNegate => a.wrapping_neg(),
        Op::ShiftRightArithmetic => a >> b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::LogicalNot => 1 - a,
        Op::IEqual | Op::LogicalEqual => i32::from(a == b),
        Op::INotEqual | Op::LogicalNotEqual => i32::from(a != b),
        Op::SLessThan => i32::from(a < b),
        Op::SLessThanEqual => i32::from(a <= b),
        Op::SGreaterThan => i32::from(a > b),
        Op::SGreaterThanEqual => i32::from(a >= b),
        Op::ExtInst if inst.arg(1) == Glsl::SMin as u32 => a.min(b),
        Op::ExtInst if inst.arg(1) == Glsl::SMax as u32 => a.max(b),
        other => panic!("{other:?} is not interpreted"),
    })
}
