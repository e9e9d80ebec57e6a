//! Makes random compute shaders with nested control flow, calls, and memory of several classes.

use ir::{Builder, Decorated, Id, Member, Module, Op, Version};
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, LoopControl, StorageClass};

/// A xorshift generator: the same programs on every machine.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 32) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// One unit a function, as a code generator makes them. The last has the entry point.
pub fn units(dice: &mut Dice) -> Vec<Module> {
    let (count, version) = (1 + dice.below(4), dice.pick(&[Version::V1_3, Version::V1_6]));
    (0..count).map(|number| Unit::new(dice, version, number).finish(number + 1 == count)).collect()
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
struct Jumps {
    on_break: Option<Id>,
    on_continue: Option<Id>,
}

struct Unit<'a> {
    b: Builder,
    dice: &'a mut Dice,
    /// This function can call those with lower numbers.
    number: usize,
    int: Id,
    vector: Id,
    scalars: Vec<Id>,
    /// Loop counters, which only their loops assign.
    counters: Vec<Id>,
    vector_variable: Id,
    /// Each has four integers, after the leading indices that go with it.
    tables: Vec<(StorageClass, Vec<Id>)>,
    /// Out of eight, how many indices are constant.
    constant_indices: usize,
}

impl<'a> Unit<'a> {
    fn new(dice: &'a mut Dice, version: Version, number: usize) -> Self {
        let mut b = Builder::new(version);
        let (int, four) = (b.type_int(32, true), b.constant_i32(4));
        let (array, strided) = (b.type_array(int, Some(four), None), b.type_array(int, Some(four), Some(4)));
        let member =
            Member { ty: strided, name: "data".into(), decorations: vec![Decorated::new(Decoration::Offset, &[0])] };
        let block = b.type_struct("Buffer", &[member], &[Decorated::new(Decoration::Block, &[])]);
        let buffer = b.global_variable("buffer", StorageClass::StorageBuffer, block, None);
        b.decorate(buffer, Decoration::DescriptorSet, &[0]);
        b.decorate(buffer, Decoration::Binding, &[0]);
        let (zero, zeros) = (b.constant_i32(0), b.constant_null(array));
        let private = b.global_variable("private", StorageClass::Private, array, Some(zeros));

        let pointer = b.type_pointer(StorageClass::Function, int);
        let (_, parameters) = b.begin_function(&format!("f{number}"), int, &[int, pointer]);
        let (vector, value) = (b.type_vector(int, 4), parameters[0]);
        let mut local = |ty, parts: &[Id]| {
            let variable = b.local_variable(ty);
            let start = if let [only] = parts { *only } else { b.emit(Op::CompositeConstruct, ty, parts) };
            b.emit_void(Op::Store, &[variable, start]);
            variable
        };
        let scalars = vec![local(int, &[value]), local(int, &[four]), local(int, &[zero]), parameters[1]];
        let (vector_variable, table) =
            (local(vector, &[value, zero, four, value]), local(array, &[zero, value, four, four]));
        let tables = vec![
            (StorageClass::StorageBuffer, vec![buffer, zero]),
            (StorageClass::Private, vec![private]),
            (StorageClass::Function, vec![table]),
            (StorageClass::Function, vec![vector_variable]),
        ];
        let constant_indices = dice.pick(&[4, 7, 8]);
        Unit { b, dice, number, int, vector, scalars, counters: Vec::new(), vector_variable, tables, constant_indices }
    }

    fn finish(mut self, is_entry: bool) -> Module {
        (0..1 + self.dice.below(4)).for_each(|_| self.statement(3, Jumps::default()));
        self.return_everything();
        self.b.end_function();
        if is_entry {
            self.entry_point();
        }
        self.b.finish()
    }

    /// Calls the last function on part of the buffer, and stores its results there.
    fn entry_point(&mut self) {
        let void = self.b.type_void();
        let (main, _) = self.b.begin_function("main", void, &[]);
        let [first, second] = [0, 1].map(|index| {
            let index = self.b.constant_i32(index);
            self.element(0, index)
        });
        let (argument, variable) = (self.b.emit(Op::Load, self.int, &[first]), self.b.local_variable(self.int));
        self.b.emit_void(Op::Store, &[variable, argument]);
        let result = self.call(self.number, argument, variable);
        self.b.emit_void(Op::Store, &[first, result]);
        let changed = self.b.emit(Op::Load, self.int, &[variable]);
        self.b.emit_void(Op::Store, &[second, changed]);
        self.b.end_function();
        self.b.capability(Capability::Shader);
        self.b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
        self.b.execution_mode(main, ExecutionMode::LocalSize, &[1, 1, 1]);
    }

    fn call(&mut self, number: usize, value: Id, variable: Id) -> Id {
        let pointer = self.b.type_pointer(StorageClass::Function, self.int);
        let callee = self.b.import_function(&format!("f{number}"), self.int, &[self.int, pointer]);
        self.b.emit(Op::FunctionCall, self.int, &[callee, value, variable])
    }

    /// Returns a sum over several places, so that few assignments are dead.
    fn return_everything(&mut self) {
        let sum = (0..4).fold(self.value(1), |sum, _| {
            let place = self.place();
            let term = self.b.emit(Op::Load, self.int, &[place]);
            self.b.emit(Op::IAdd, self.int, &[sum, term])
        });
        self.b.emit_void(Op::ReturnValue, &[sum]);
    }

    fn element(&mut self, table: usize, index: Id) -> Id {
        let (class, path) = &self.tables[table];
        let ty = self.b.type_pointer(*class, self.int);
        self.b.emit(Op::AccessChain, ty, &[path, &[index][..]].concat())
    }

    fn place(&mut self) -> Id {
        if self.dice.below(2) == 0 {
            return self.dice.pick(&self.scalars);
        }
        let index = match self.dice.below(8) < self.constant_indices {
            true => self.b.constant_i32(self.dice.below(4) as i32),
            false => self.small_value(),
        };
        let table = self.dice.below(self.tables.len());
        self.element(table, index)
    }

    /// From 0 to 3.
    fn small_value(&mut self) -> Id {
        let variable = self.dice.pick(&[&self.scalars[..], &self.counters].concat());
        let (value, mask) = (self.b.emit(Op::Load, self.int, &[variable]), self.b.constant_i32(3));
        self.b.emit(Op::BitwiseAnd, self.int, &[value, mask])
    }

    fn value(&mut self, depth: u32) -> Id {
        match self.dice.below(if depth == 0 { 4 } else { 10 }) {
            0 => self.b.constant_i32(self.dice.pick(&[0, 1, 2, 7, -1])),
            1 => self.small_value(),
            2 | 3 => {
                let place = self.place();
                self.b.emit(Op::Load, self.int, &[place])
            }
            4 => {
                let operands = [self.condition(depth - 1), self.value(depth - 1), self.value(depth - 1)];
                self.b.emit(Op::Select, self.int, &operands)
            }
            5 if self.number > 0 => {
                let (callee, variable, value) =
                    (self.dice.below(self.number), self.dice.pick(&self.scalars), self.value(0));
                self.call(callee, value, variable)
            }
            _ => {
                let operands = [self.value(depth - 1), self.value(depth - 1)];
                let op = self.dice.pick(&[Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor]);
                self.b.emit(op, self.int, &operands)
            }
        }
    }

    fn vector_value(&mut self, depth: u32) -> Id {
        let (op, operands) = match self.dice.below(if depth == 0 { 2 } else { 4 }) {
            0 => (Op::Load, vec![self.vector_variable]),
            1 => (Op::CompositeConstruct, (0..4).map(|_| self.value(0)).collect()),
            2 => (Op::IAdd, vec![self.vector_value(depth - 1), self.vector_value(depth - 1)]),
            _ => {
                let mut operands = vec![self.vector_value(depth - 1), self.vector_value(depth - 1)];
                operands.extend((0..4).map(|_| self.dice.below(8) as u32));
                (Op::VectorShuffle, operands)
            }
        };
        self.b.emit(op, self.vector, &operands)
    }

    fn condition(&mut self, depth: u32) -> Id {
        let ty = self.b.type_bool();
        let (op, operands) = match self.dice.below(if depth == 0 { 6 } else { 8 }) {
            0 => return self.b.constant_bool(self.dice.below(2) == 0),
            6 => (Op::LogicalNot, vec![self.condition(depth - 1)]),
            7 => (self.dice.pick(&[Op::LogicalAnd, Op::LogicalOr]), vec![self.condition(0), self.condition(0)]),
            _ => (
                self.dice.pick(&[Op::INotEqual, Op::SLessThan, Op::SGreaterThanEqual]),
                vec![self.value(depth), self.value(0)],
            ),
        };
        self.b.emit(op, ty, &operands)
    }

    /// Fills the block `label`, which goes on to `next` unless it jumps away.
    fn block(&mut self, label: Id, next: Id, depth: u32, jumps: Jumps) {
        self.b.begin_block(label);
        (0..self.dice.below(3)).for_each(|_| self.statement(depth, jumps));
        let target = match self.dice.below(12) {
            0 => return self.return_everything(),
            1 | 2 => jumps.on_break,
            3 => jumps.on_continue,
            _ => None,
        };
        self.b.emit_void(Op::Branch, &[target.unwrap_or(next)]);
    }

    fn statement(&mut self, depth: u32, jumps: Jumps) {
        let [first, second, merge] = [(); 3].map(|()| self.b.fresh_id());
        match self.dice.below(if depth == 0 { 4 } else { 10 }) {
            0 => {
                let value = self.vector_value(2);
                return self.b.emit_void(Op::Store, &[self.vector_variable, value]);
            }
            1..=3 => {
                let (value, place) = (self.value(2), self.place());
                return self.b.emit_void(Op::Store, &[place, value]);
            }
            4..=6 => {
                let (condition, otherwise) = (self.condition(1), self.dice.pick(&[second, merge]));
                self.b.emit_void(Op::SelectionMerge, &[merge, 0]);
                self.b.emit_void(Op::BranchConditional, &[condition, first, otherwise]);
                for arm in [first, otherwise].into_iter().filter(|&arm| arm != merge) {
                    self.block(arm, merge, depth - 1, jumps);
                }
            }
            7 => {
                let (selector, after_first) = (self.value(0), self.dice.pick(&[second, merge]));
                self.b.emit_void(Op::SelectionMerge, &[merge, 0]);
                self.b.emit_void(Op::Switch, &[selector, merge, 0, first, 1, second]);
                self.block(first, after_first, depth - 1, Jumps { on_break: Some(merge), ..jumps });
                self.block(second, merge, depth - 1, Jumps { on_break: Some(merge), ..jumps });
            }
            _ => self.counted_loop(first, second, merge, depth),
        }
        self.b.begin_block(merge);
    }

    /// A loop that tests its counter either first or last.
    fn counted_loop(&mut self, body: Id, latch: Id, merge: Id, depth: u32) {
        let (header, counter, boolean) = (self.b.fresh_id(), self.b.local_variable(self.int), self.b.type_bool());
        let [zero, one, fixed] = [0, 1, self.dice.below(4) as i32].map(|value| self.b.constant_i32(value));
        let limit = if self.dice.below(4) == 0 { self.small_value() } else { fixed };
        let (tests_first, control) =
            (self.dice.below(3) != 0, self.dice.pick(&[LoopControl::NONE, LoopControl::UNROLL]));
        self.b.emit_void(Op::Store, &[counter, zero]);
        self.counters.push(counter);
        for (label, next, tests) in [(header, body, tests_first), (latch, header, !tests_first)] {
            self.b.begin_block(label);
            if self.dice.below(4) == 0 {
                self.statement(0, Jumps::default());
            }
            let mut count = self.b.emit(Op::Load, self.int, &[counter]);
            if label == latch {
                count = self.b.emit(Op::IAdd, self.int, &[count, one]);
                self.b.emit_void(Op::Store, &[counter, count]);
            }
            let goes_on = self.b.emit(Op::SLessThan, boolean, &[count, limit]);
            if label == header {
                self.b.emit_void(Op::LoopMerge, &[merge, latch, control.bits()]);
            }
            match tests {
                true => self.b.emit_void(Op::BranchConditional, &[goes_on, next, merge]),
                false => self.b.emit_void(Op::Branch, &[next]),
            }
            if label == header {
                self.block(body, latch, depth - 1, Jumps { on_break: Some(merge), on_continue: Some(latch) });
            }
        }
        self.counters.pop();
    }
}
