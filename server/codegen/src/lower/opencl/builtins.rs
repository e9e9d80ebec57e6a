//! Calls of built-in functions, by what their declarations say.

use ir::grammar::{self, GLSL_STD_450};
use ir::{Id, Member, Op};
use sema::builtins::Overload;
use sema::hir::ExprId;
use sema::opencl::layout::size_of;
use sema::qualifiers::Flags;
use sema::types::{Length, Scalar, Ty};
use spirv::{Capability, GroupOperation, Scope, StorageClass};

use super::addresses::Address;
use super::atomics::{GLOBAL_FENCE, LOCAL_FENCE};
use super::calls::Callee;
use super::emitter::{Emitter, Value};
use super::places::Place;
use super::vectors::{chunk_type, lane_type};

pub(super) struct Call {
    pub overload: &'static Overload,
    arguments: Vec<Value>,
}

impl Call {
    /// The argument for the parameter of this name.
    pub fn named(&self, name: &str) -> Option<&Value> {
        self.arguments.get(self.overload.parameters.iter().position(|parameter| parameter.name == name)?)
    }
}

impl Emitter<'_> {
    pub fn builtin(&mut self, overload: &'static Overload, arguments: &[ExprId]) -> Value {
        let arguments = arguments.iter().map(|&argument| self.value(argument)).collect();
        self.apply(Call { overload, arguments })
    }

    pub fn argument_named(&mut self, call: &Call, name: &str) -> (Id, Ty) {
        match (call.named(name), call.overload.parameters.iter().find(|parameter| parameter.name == name)) {
            (Some(Value::Data(id)), Some(parameter)) => (*id, parameter.ty),
            _ => (self.unexpected(&format!("a built-in that lacks `{name}`")), Scalar::U32.ty()),
        }
    }

    fn operands(&mut self, call: &Call) -> Vec<(Id, Ty)> {
        let typed = call.arguments.iter().zip(&call.overload.parameters);
        typed
            .filter_map(|(it, parameter)| if let Value::Data(id) = it { Some((*id, parameter.ty)) } else { None })
            .collect()
    }

    fn apply(&mut self, call: Call) -> Value {
        let (overload, operands) = (call.overload, self.operands(&call));
        let result = overload.result;
        if let Some(body) = overload.definition() {
            let key = format!("{} {:?}", overload.name, overload.parameters.iter().map(|it| it.ty).collect::<Vec<_>>());
            let callee = Callee { name: overload.name, key, body, parameters: &overload.parameters, result, at: None };
            if !body.problems.is_empty() {
                self.unexpected(&format!("a faulty definition of `{}`: {}", overload.name, body.problems[0].message));
            }
            return self.invoke(&callee, call.arguments);
        }
        let op = grammar::opcode(overload.instruction).unwrap_or(Op::Nop);
        let data = match (overload.recipe, &operands[..]) {
            _ if let Some(part) = overload.part => self.each_lane(part, &operands, result),
            ("convert", &[(value, from)]) => self.convert(value, from, result),
            ("bits", &[(value, from)]) => self.reinterpret(value, from, result),
            ("dimension", &[(dimension, _)]) => self.in_dimension(overload, dimension),
            ("input", _) => self.input(overload.instruction, result),
            ("host", _) => self.host_constant(overload),
            ("atomic", _) => self.atomic(&call, op),
            ("barrier", _) => self.barrier(&call, op),
            ("image", _) => self.image_call(&call),
            ("elements", _) => self.move_elements(&call),
            ("shuffle", _) => self.shuffle(&operands, result),
            ("space", _) => return self.by_space(&call),
            ("subgroup", _) => self.subgroup(overload, op, &operands),
            ("test", _) => self.by_chunks(result, &operands, |emitter, ty, ids| {
                let holds = emitter.emit(op, Ty::vector(Scalar::Bool, ty.lanes()), ids);
                let [yes, no] =
                    [if ty.lanes() == 1 { 1 } else { -1 }, 0].map(|number| emitter.native_number(ty, number));
                emitter.emit(Op::Select, ty, &[holds, yes, no])
            }),
            ("fold", &[(value, ty)]) => {
                self.lanes(value, ty).into_iter().reduce(|a, b| self.emit(op, result, &[a, b])).unwrap_or(value)
            }
            ("first" | "second", _) => self.one_of_two(overload, op, &operands),
            _ => {
                let widen = |(value, ty): (Id, Ty)| match ty.scalar().filter(|_| ty.lanes() < result.lanes()) {
                    Some(scalar) => {
                        (self.splat(value, Ty::vector(scalar, result.lanes())), Ty::vector(scalar, result.lanes()))
                    }
                    None => (value, ty),
                };
                let operands: Vec<_> = operands.into_iter().map(widen).collect();
                self.by_chunks(result, &operands, |emitter, ty, ids| {
                    let ty = emitter.native_type(ty);
                    emitter.instruction(overload, op, ty, ids)
                })
            }
        };
        self.value_of_data(data, result)
    }

    fn instruction(&mut self, overload: &Overload, op: Op, ty: Id, operands: &[Id]) -> Id {
        match grammar::glsl_instruction(overload.instruction).filter(|_| overload.instruction_set == GLSL_STD_450) {
            Some(extended) => self.b.emit_extended(GLSL_STD_450, extended.number, ty, operands),
            None if op == Op::Nop => self.unexpected(&format!("the unknown instruction `{}`", overload.instruction)),
            None => self.b.emit(op, ty, operands),
        }
    }

    fn each_lane(&mut self, part: &'static Overload, operands: &[(Id, Ty)], result: Ty) -> Id {
        let split: Vec<Vec<Id>> = operands.iter().map(|&(value, ty)| self.lanes(value, ty)).collect();
        let lane = |index: usize| {
            let arguments = split.iter().map(|lanes| Value::Data(lanes[index.min(lanes.len() - 1)])).collect();
            let value = self.apply(Call { overload: part, arguments });
            self.data_of_value(value)
        };
        let lanes: Vec<Id> = (0..result.lanes().into()).map(lane).collect();
        self.gather(&lanes, result)
    }

    /// Of an instruction that gives a struct: a product's halves, or a fraction and an exponent.
    fn one_of_two(&mut self, overload: &Overload, op: Op, operands: &[(Id, Ty)]) -> Id {
        let first = chunk_type(operands[0].1);
        let second = if op == Op::Nop { Ty::vector(Scalar::I32, first.lanes()) } else { first };
        let members = [first, second].map(|ty| Member { ty: self.native_type(ty), ..Member::default() });
        let pair = self.b.type_struct("", &members, &[]);
        self.by_chunks(overload.result, operands, |emitter, ty, ids| {
            let both = emitter.instruction(overload, op, pair, ids);
            emitter.emit(Op::CompositeExtract, ty, &[both, (overload.recipe == "second").into()])
        })
    }

    /// `vload` and `vstore`, whose pointers are only aligned as their elements are.
    fn move_elements(&mut self, call: &Call) -> Id {
        let pointee = call.overload.parameters.iter().find_map(|parameter| parameter.ty.pointer());
        let (Some(Value::Pointer(address)), Some(element)) = (call.named("p"), pointee.map(|it| it.pointee)) else {
            return self.unexpected("a load or store with no pointer");
        };
        let stored = call.overload.result.is_void().then(|| self.argument_named(call, "data"));
        let (ty, size) = (stored.map_or(call.overload.result, |(_, ty)| ty), size_of(element));
        let is_padded = call.overload.name.contains("a_half");
        let stride = if is_padded { ty.lanes().next_power_of_two() } else { ty.lanes() };
        let (mut start, (index, _)) = (address.offset.clone(), self.argument_named(call, "offset"));
        self.advance(&mut start, index, i64::from(stride) * size as i64);
        let places = (0..ty.lanes().into())
            .map(|lane: u64| Place::at(Address { offset: start.plus(lane * size), ..address.clone() }, element));
        let Some((data, _)) = stored else {
            let load = |place: Place| {
                let value = self.load_data(&place);
                self.convert(value, element, lane_type(ty))
            };
            let lanes: Vec<Id> = places.map(load).collect();
            return self.gather(&lanes, ty);
        };
        for (place, lane) in places.zip(self.lanes(data, ty)) {
            let value = self.convert(lane, lane_type(ty), element);
            self.store_data(&place, value);
        }
        ir::NO_ID
    }

    /// The last operand picks among the components of the others.
    fn shuffle(&mut self, operands: &[(Id, Ty)], result: Ty) -> Id {
        let Some((&(mask, mask_type), sources)) = operands.split_last() else { return ir::NO_ID };
        let lanes: Vec<Id> = sources.iter().flat_map(|&(value, ty)| self.lanes(value, ty)).collect();
        let (lane, mut table) = (lane_type(result), None);
        let pick = |emitter: &mut Self, table: &mut Option<Id>, index: Id| {
            if let Some(known) = emitter.known(index) {
                return lanes[known as usize % lanes.len()];
            }
            let table = *table.get_or_insert_with(|| {
                let ty = emitter.value_type(Ty::array(lane, Length::Fixed(lanes.len() as u32)));
                let (variable, all) = (emitter.b.local_variable(ty), emitter.compose(ty, &lanes));
                emitter.b.emit_void(Op::Store, &[variable, all]);
                variable
            });
            let (index, pointee) =
                (emitter.convert(index, lane_type(mask_type), Scalar::U32.ty()), emitter.value_type(lane));
            let index = emitter.with_word(Op::BitwiseAnd, index, lanes.len() as i64 - 1);
            let pointer = emitter.b.type_pointer(StorageClass::Function, pointee);
            let element = emitter.b.emit(Op::AccessChain, pointer, &[table, index]);
            emitter.emit(Op::Load, lane, &[element])
        };
        let picked: Vec<Id> =
            self.lanes(mask, mask_type).into_iter().map(|index| pick(self, &mut table, index)).collect();
        self.gather(&picked, result)
    }

    /// `to_global` and its like, and `get_fence`.
    fn by_space(&mut self, call: &Call) -> Value {
        let Some(Value::Pointer(address)) = call.named("p") else { return Value::Data(self.unexpected("no pointer")) };
        let space = call.overload.result.pointer().map_or(Flags::LOCAL_SPACE, |pointer| pointer.space());
        let (mut within, number) = (address.clone(), self.object_number(address));
        within.targets.retain(|target| self.facts.objects[*target].space == space);
        let is_within = within.targets.iter().fold(self.b.constant_bool(false), |others, &target| {
            let own = self.word(target as i64 + 1);
            let is_it = self.emit_truth(Op::IEqual, &[number, own]);
            self.emit_truth(Op::LogicalOr, &[others, is_it])
        });
        if !call.overload.result.is_pointer() {
            let operands = [is_within, self.word(LOCAL_FENCE.into()), self.word(GLOBAL_FENCE.into())];
            return Value::Data(self.emit_word(Op::Select, &operands));
        }
        let slot = self.slot(call.overload.result);
        self.fill(slot, Value::Pointer(Address::default()));
        self.when(is_within, |emitter| emitter.fill(slot, Value::Pointer(Address { object: Some(number), ..within })));
        self.take(slot)
    }

    fn subgroup(&mut self, overload: &Overload, op: Op, operands: &[(Id, Ty)]) -> Id {
        let kinds = [
            ("reduce", GroupOperation::Reduce),
            ("inclusive", GroupOperation::InclusiveScan),
            ("exclusive", GroupOperation::ExclusiveScan),
        ];
        let kind = kinds.into_iter().find(|(word, _)| overload.name.contains(word)).map(|(_, kind)| kind as u32);
        kind.inspect(|_| self.b.capability(Capability::GroupNonUniformArithmetic));
        let scope = self.word(Scope::Subgroup as i64);
        let operands: Vec<u32> = [scope].into_iter().chain(kind).chain(operands.iter().map(|it| it.0)).collect();
        self.emit(op, overload.result, &operands)
    }
}
