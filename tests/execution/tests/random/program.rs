//! A whole random program: its types, globals and functions.
//!
//! Each invocation has its own inputs, so they diverge, and its own part of the buffer and of shared
//! memory, so they never race. What it computes is hashed into `outputs`.

use std::rc::Rc;

use super::scope::{Function, Generator, Variable};
use super::statements::Context;
use super::types::{Scalar, Type};

pub const LANES: usize = 8;
pub const INPUT_WORDS: usize = 6;

const FUNCTIONS: usize = 3;

/// An invocation's part of the buffer and of shared memory.
const STORED: &str = "stored[lane]";
const POOLED: &str = "pooled[lane]";
/// The driver is slow to compile memory accesses, so programs take turns at them.
const MEMORY_USES: [&[&str]; 6] = [&[STORED], &[], &[POOLED], &[], &[STORED, POOLED], &[]];

pub fn generate(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    generator.line(&format!("#version 460\n// Seed {seed}.\nlayout(local_size_x = {LANES}) in;"));
    let state = generator.aggregate_types();
    let memory = MEMORY_USES[seed as usize % MEMORY_USES.len()];
    generator.globals(&state, memory);
    for index in 0..FUNCTIONS {
        generator.function(index);
    }
    generator.block("void main()", |this| this.main(&state, memory));
    generator.text
}

impl Generator {
    pub fn digest(&mut self, variable: &Variable) {
        let words = variable.ty.words(&variable.name).into_iter();
        let sum = words.reduce(|sum, word| format!("({sum}) * 31u + {word}")).expect("a scalar");
        self.line(&format!("note({sum});"));
    }

    /// Returns the outermost.
    fn aggregate_types(&mut self) -> Type {
        let list = Type::Array(Rc::new(self.member_type()), self.rng.usize(2..=4));
        let members = [self.member_type(), self.member_type()];
        let inner = self.structure("Inner", &members);
        let inners = Type::Array(Rc::new(inner.clone()), 2);
        let mut members = [self.member_type(), list.clone(), self.pick(&[inner.clone(), inners.clone()])];
        self.rng.shuffle(&mut members);
        let outer = self.structure("Outer", &members);
        self.aggregates = vec![list, inner, inners, outer.clone()];
        outer
    }

    /// Never boolean: glslang makes invalid code for copying such a member out of a buffer.
    fn member_type(&mut self) -> Type {
        Type::Vector(self.pick(&[Scalar::Int, Scalar::Uint, Scalar::Float]), self.pick(&[1, 1, 1, 2, 3]))
    }

    fn structure(&mut self, name: &str, members: &[Type]) -> Type {
        let declared: String =
            members.iter().enumerate().map(|(index, member)| format!("{member} m{index}; ")).collect();
        self.line(&format!("struct {name} {{ {declared}}};"));
        Type::Struct(name.into(), members.into())
    }

    fn globals(&mut self, state: &Type, memory: &[&str]) {
        let layout = self.pick(&["std140", "std430"]);
        self.line(&format!(
            "layout(binding = 0) readonly buffer Inputs {{ int inputs[{LANES}][{INPUT_WORDS}]; }};\n\
             layout(binding = 1) writeonly buffer Outputs {{ uint outputs[][{LANES}]; }};\n\
             layout(binding = 2, {layout}) buffer State {{ {state} stored[{LANES}]; }};\n\
             shared {state} pooled[{LANES}];\n\
             #define lane gl_LocalInvocationIndex\n\
             uint hash = 1u;\n\
             void note(uint word) {{ hash = (hash ^ (hash >> 15)) * 2654435761u + word; }}"
        ));
        // Each input is loaded once, which keeps the driver quick.
        for index in 0..INPUT_WORDS {
            self.line(&format!("int input{index} = inputs[lane][{index}];"));
        }
        for place in memory {
            self.declare(place, state, true);
        }
        for is_writable in [false, true, true] {
            let (name, ty) = (self.fresh_name("global"), self.any_type());
            let (qualifier, value) = (if is_writable { "" } else { "const " }, self.literal(&ty));
            self.line(&format!("{qualifier}{ty} {name} = {value};"));
            self.declare(&name, &ty, is_writable);
        }
    }

    fn function(&mut self, index: usize) {
        let count = self.rng.usize(..=3);
        let parameters = (0..count).map(|_| (self.pick(&["in", "in", "out", "inout"]), self.any_type())).collect();
        let function = Function { name: format!("function{index}"), result: self.any_type(), parameters };
        let Function { name, result, parameters } = &function;
        let declared: Vec<_> = parameters
            .iter()
            .enumerate()
            .map(|(index, (direction, ty))| format!("{direction} {ty} parameter{index}"))
            .collect();
        self.calls_left = index.min(1);
        self.block(&format!("{result} {name}({})", declared.join(", ")), |this| {
            for (index, (direction, ty)) in parameters.iter().enumerate() {
                if *direction == "out" {
                    let value = this.value(ty);
                    this.line(&format!("parameter{index} = {value};"));
                }
                this.declare(&format!("parameter{index}"), ty, true);
            }
            this.local();
            this.statements(4, Context::returning(result));
            let value = this.value(result);
            this.line(&format!("return {value};"));
        });
        self.functions.push(function);
    }

    fn main(&mut self, state: &Type, memory: &[&str]) {
        for place in memory {
            let value = self.input(state);
            self.line(&format!("{place} = {value};"));
        }
        self.calls_left = 1;
        let neighbours_turn = self.rng.usize(..FUNCTIONS);
        for (index, function) in self.functions.clone().iter().enumerate() {
            self.local();
            self.statements(2, Context::default());
            self.call(function);
            if index == neighbours_turn && memory.contains(&POOLED) {
                self.line("barrier();");
                self.define(state, &format!("pooled[(lane + 1u) % {LANES}u]"));
                self.line("barrier();");
            }
        }
        // One output a variable shows which went wrong. Some are left out, to give the optimiser dead code.
        self.line("outputs[0][lane] = hash;");
        for (variable, index) in self.variables.clone().iter().zip(1..) {
            if !self.one_in(5) {
                self.line("hash = 1u;");
                self.digest(variable);
                self.line(&format!("outputs[{index}][lane] = hash;"));
            }
        }
    }
}
