//! Calls of built-in functions, as their declarations under `grammar/` prescribe.

use ir::grammar::ExtendedSet;
use ir::{Id, NO_ID, Op, Version};
use sema::builtins::Overload;
use sema::constant::Value;
use sema::definitions::Passing;
use sema::hir::{Body, ExprId, Stmt, StmtKind};
use sema::qualifiers::{Flags, Storage};
use sema::types::{Scalar, Ty};
use spirv::{Capability, MemorySemantics, Scope, StorageClass};
use workspace::Stage;

use super::operators::{Ids, Typed};
use super::places::{Binding, Place};
use super::unit::Lowerer;

pub(super) struct Argument {
    /// Its parameter's name.
    pub name: &'static str,
    /// The pointer, for what an instruction takes by pointer; no id for an `out` parameter.
    pub value: Typed,
    pub place: Option<Place>,
    /// The type of the argument itself, to which an output is converted.
    pub written: Ty,
}

pub(super) struct Call<'a> {
    pub overload: &'a Overload,
    pub arguments: Vec<Argument>,
}

impl Call<'_> {
    pub fn named(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    pub fn id(&self, name: &str) -> Option<Id> {
        self.named(name).map(|argument| argument.value.id)
    }

    pub fn outputs(&self) -> impl DoubleEndedIterator<Item = &Argument> {
        self.arguments
            .iter()
            .zip(&self.overload.parameters)
            .filter(|(_, p)| p.passing == Passing::Out)
            .map(|(argument, _)| argument)
    }

    fn inputs(&self) -> Ids {
        self.arguments.iter().map(|argument| argument.value.id).filter(|&id| id != NO_ID).collect()
    }
}

impl Lowerer<'_> {
    pub fn builtin(&mut self, overload: &'static Overload, written: &[ExprId]) -> Id {
        if let Some(definition) = overload.definition() {
            return self.defined(overload, definition, written);
        }
        // `this` comes last, but is evaluated first.
        let receiver =
            overload.receiver.and(written.last()).map(|&this| self.argument(overload, written.len() - 1, this));
        let own = &written[..written.len() - usize::from(receiver.is_some())];
        let mut arguments: Vec<_> =
            own.iter().enumerate().map(|(index, &argument)| self.argument(overload, index, argument)).collect();
        arguments.extend(receiver);
        self.apply(Call { overload, arguments })
    }

    /// Evaluates the arguments, and lowers the built-in's definition in place of the call.
    fn defined(&mut self, overload: &Overload, definition: &'static Body, written: &[ExprId]) -> Id {
        let (mut bindings, mut outputs) = (vec![None; written.len()], Vec::new());
        let receiver = overload.receiver.map(|_| written.len() - 1);
        for index in receiver.into_iter().chain(0..overload.parameters.len()) {
            let (argument, passing) =
                (written[index], overload.parameters.get(index).map_or(Passing::In, |parameter| parameter.passing));
            let ty = self.body[argument].ty;
            bindings[index] = Some(match passing {
                _ if ty.is_resource() => Binding::Resource(self.resource(argument)),
                _ if passing == Passing::Place || ty.is_ray_query() => Binding::Place(self.place(argument)),
                Passing::Out | Passing::InOut => {
                    let temporary = self.temporary(definition.locals[index].ty);
                    outputs.push((self.place(argument), temporary.clone(), ty));
                    Binding::Place(temporary)
                }
                _ => Binding::Value(self.value(argument)),
            });
        }
        let result = self.inline(definition, bindings);
        for (place, temporary, ty) in outputs {
            let value = Typed { id: self.load(&temporary), ty: temporary.ty };
            self.copy_back(&place, value, ty);
        }
        result
    }

    fn inline(&mut self, definition: &'static Body, mut bindings: Vec<Option<Binding>>) -> Id {
        bindings.resize(definition.locals.len(), None);
        let outer = (
            std::mem::replace(&mut self.body, definition),
            std::mem::replace(&mut self.locals, bindings),
            self.item.take(),
        );
        for (index, local) in definition.locals.iter().enumerate().filter(|(_, local)| local.is_written) {
            if let Some(Binding::Value(value)) = self.locals[index] {
                let copy = self.temporary(local.ty);
                self.store(&copy, value);
                self.locals[index] = Some(Binding::Place(copy));
            }
        }
        let (result, rest) = match definition.statements.split_last() {
            Some((Stmt { kind: StmtKind::Return(result), .. }, rest)) => (*result, rest),
            _ => (None, definition.statements.as_slice()),
        };
        self.statements(rest);
        let result = result.map_or(NO_ID, |result| self.value(result));
        (self.body, self.locals, self.item) = outer;
        result
    }

    /// Applies the overload for one column or component to each in turn.
    fn by_parts(&mut self, call: &Call<'_>, part: &'static Overload) -> Id {
        let mut results = Ids::new();
        for index in 0..call.overload.result.part_count().unwrap_or(0) as u32 {
            let mut arguments = Vec::new();
            for (whole, parameter) in call.arguments.iter().zip(&part.parameters) {
                let value = if whole.value.ty == parameter.ty { whole.value } else { self.extract(whole.value, index) };
                arguments.push(Argument { value: Typed { ty: parameter.ty, ..value }, place: None, ..*whole });
            }
            results.push(match part.definition() {
                Some(definition) => self.inline(
                    definition,
                    arguments.iter().map(|argument| Some(Binding::Value(argument.value.id))).collect(),
                ),
                None => self.apply(Call { overload: part, arguments }),
            });
        }
        self.composite(call.overload.result, &results)
    }

    fn apply(&mut self, call: Call<'_>) -> Id {
        let (overload, result) = (call.overload, call.overload.result);
        let value = |index: usize| call.arguments[index].value;
        match overload.recipe {
            _ if let Some(part) = overload.part => self.by_parts(&call, part),
            "" | "scalars" => self.plain(&call, result),
            "texture" => self.texture(&call),
            "dimensions" => {
                self.dimensions(&call);
                NO_ID
            }
            "interlocked" => {
                self.interlocked(&call);
                NO_ID
            }
            "bytes" => self.bytes(&call),
            "address" => self.at_address(&call),
            "bits" => self.reinterpret(value(0), result),
            "product" => self.product(value(0), value(1), result),
            "transpose" => self.transpose(value(0), result),
            "reduce" => self.reduce(overload, value(0)),
            "determinant" if value(0).ty.leaf_count() == 1 => value(0).id,
            "derivative" if !self.context.has_derivatives => self.constant_value(&Value::Zero, result),
            "helper" if self.context.stage != Stage::Fragment => self.b.constant_bool(false),
            "determinant" | "derivative" | "helper" => self.plain(&call, result),
            "stream" => {
                self.use_stream(value(call.arguments.len() - 1), call.named("vertex").map(|vertex| vertex.value))
            }
            "payload" if let Some((Argument { place: Some(own), .. }, rest)) = call.arguments.split_last() => {
                let storage =
                    if overload.instruction == "OpTraceRayKHR" { Storage::RayPayload } else { Storage::CallableData };
                let (shared, sent) = (self.payload_place(storage, own.ty), self.load(own));
                self.store(&shared, sent);
                let operands: Ids =
                    rest.iter().map(|argument| argument.value.id).chain([self.pointer(&shared)]).collect();
                self.instruction(overload, NO_ID, &operands);
                let received = self.load(&shared);
                self.store(own, received);
                NO_ID
            }
            "attributes" => {
                let shared = self.payload_place(Storage::HitAttribute, value(2).ty);
                self.store(&shared, value(2).id);
                self.plain(&call, result)
            }
            "mesh-tasks" if overload.operands.is_some() => {
                let [group, semantics] = [Scope::Workgroup as u32, 0x108].map(|number| self.b.constant_u32(number));
                self.b.emit_void(Op::ControlBarrier, &[group, group, semantics]);
                self.plain(&call, result)
            }
            "image" => self.image(&call),
            "atomic" => self.atomic(&call),
            "pair" => self.pair(&call),
            "halves" => self.by_halves(overload, value(0)),
            "output" => {
                for output in call.outputs() {
                    let id = self.plain(&call, output.value.ty);
                    self.write_output(output, id);
                }
                NO_ID
            }
            "columns" if let Some(matrix) = result.numeric() => {
                let operands: Vec<Typed> = call.arguments.iter().map(|argument| argument.value).collect();
                let op = self.opcode(overload.instruction);
                self.by_columns(matrix, &operands, &|this, columns| {
                    this.emit(op, matrix.column(), &[columns[0].id, columns[1].id])
                })
            }
            "single-precision" if let Some(shape) = result.numeric() => {
                let (op, ty) = (self.opcode(overload.instruction), shape.with(Scalar::F32));
                let widened = self.convert(call.arguments[0].value, ty);
                let id = self.emit(op, ty, &[widened]);
                self.convert(Typed { id, ty }, result)
            }
            "interpolate" if let Some(input) = &call.arguments[0].place => {
                self.b.capability(Capability::InterpolationFunction);
                let id = self.plain(&call, input.ty);
                input.swizzle.map_or(id, |swizzle| self.swizzle(Typed { id, ty: input.ty }, swizzle))
            }
            "mesh-tasks" => {
                let mut operands = call.inputs();
                operands.extend(self.interface.task_payload().map(|payload| self.global_variable(payload)));
                self.instruction(overload, NO_ID, &operands)
            }
            other => self.unexpected(&format!("the unknown recipe `{other}`")),
        }
    }

    fn argument(&mut self, overload: &Overload, index: usize, written: ExprId) -> Argument {
        let parameter = overload.parameters.get(index);
        let unnamed = if overload.receiver.is_some() { "this" } else { "" };
        let (name, ty) =
            parameter.map_or((unnamed, self.body[written].ty), |parameter| (parameter.name.as_str(), parameter.ty));
        if let Some(object) = ty.object().filter(|object| object.is_resource()) {
            let resource = self.resource(written);
            let place = self.contents(resource, object);
            let id = if place.ty.is_opaque() { self.load(&place) } else { self.pointer(&place) };
            return Argument { name, value: Typed { id, ty }, place: Some(place), written: ty };
        }
        let passing = parameter.map_or(Passing::In, |parameter| parameter.passing);
        let is_pointer =
            passing == Passing::Place || ty.is_ray_query() || (overload.recipe == "atomic" && ty.is_opaque());
        let place = (is_pointer || passing == Passing::Out || (ty.is_opaque() && self.is_place(written)))
            .then(|| self.place(written));
        let id = match &place {
            Some(_)
                if passing == Passing::Out
                    || (is_pointer && matches!(overload.recipe, "interlocked" | "payload") && !ty.is_opaque()) =>
            {
                NO_ID
            }
            Some(place) if is_pointer => self.pointer(place),
            Some(place) => self.load(place),
            None => self.value(written),
        };
        Argument { name, value: Typed { id, ty }, place, written: self.body[written].ty }
    }

    pub(super) fn write_output(&mut self, output: &Argument, id: Id) {
        if let Some(place) = &output.place {
            self.copy_back(place, Typed { id, ty: output.value.ty }, output.written);
        }
    }

    fn instruction(&mut self, overload: &Overload, ty: Id, operands: &[u32]) -> Id {
        let (set, name) = (overload.instruction_set, overload.instruction);
        if set.is_empty() {
            let op = self.opcode(name);
            return self.emit_typed(op, ty, operands);
        }
        self.extended(set, name, ty, operands)
    }

    pub(super) fn extended(&mut self, set: &'static str, name: &str, ty: Id, operands: &[u32]) -> Id {
        if set.starts_with("NonSemantic.") && !self.is_at_least(Version::V1_6) {
            self.b.extension("SPV_KHR_non_semantic_info");
        }
        match ExtendedSet::named(set).and_then(|set| set.by_name(name)) {
            Some(found) => {
                let id = self.b.emit_extended(set, found.number, ty, operands);
                if self.is_precise && name == "Fma" {
                    self.b.decorate(id, spirv::Decoration::NoContraction, &[]);
                }
                id
            }
            None => self.unexpected(&format!("the unknown instruction `{set} {name}`")),
        }
    }

    /// One instruction, with the operands that the declaration lists.
    fn plain(&mut self, call: &Call<'_>, result: Ty) -> Id {
        if call.overload.name.starts_with("subgroupClustered")
            && call.overload.instruction != "OpGroupNonUniformRotateKHR"
        {
            self.b.capability(Capability::GroupNonUniformClustered);
        }
        let mut operands = match call.overload.operands {
            None => call.inputs(),
            Some(listed) => listed.split(", ").map(|operand| self.operand(call, operand)).collect(),
        };
        if let name @ ("OpMemoryBarrier" | "OpControlBarrier") = call.overload.instruction {
            let op = self.opcode(name);
            self.model_barrier(op, &mut operands, !call.arguments.is_empty());
        }
        let ty = self.ty(result);
        let id = self.instruction(call.overload, ty, &operands);
        self.mark_precision(id, result);
        id
    }

    fn operand(&mut self, call: &Call<'_>, text: &str) -> u32 {
        let name = text.trim_start_matches(['#', '*', '?', '@']);
        let argument = call.named(name).map(|argument| argument.value);
        match (&text[..text.len() - name.len()], argument, name.parse::<u32>()) {
            ("#", _, Ok(word)) => word,
            ("", _, Ok(number)) => self.b.constant_u32(number),
            ("", Some(argument), _) => argument.id,
            ("*", Some(argument), _) => {
                self.splat(argument, call.overload.result.numeric().map_or(1, |vector| vector.rows))
            }
            ("?", Some(argument), _) => match self.b.global(argument.id).map(|constant| constant.op) {
                Some(op @ (Op::ConstantTrue | Op::ConstantFalse)) => {
                    self.b.constant_u32((op == Op::ConstantTrue).into())
                }
                _ => self.unsupported("a specialisation constant as this argument"),
            },
            ("@", Some(argument), _) => {
                let storage = if name == "payload" { Storage::RayPayload } else { Storage::CallableData };
                match self.literal(argument.id).and_then(|location| self.interface.payload(storage, location)) {
                    Some(variable) => self.global_variable(variable),
                    None => self.unexpected("a missing payload"),
                }
            }
            _ => self.united(call, name),
        }
    }

    /// The union of the bits of constant arguments, listed as `a|b`. Those that the call lacks are 0.
    fn united(&mut self, call: &Call<'_>, names: &str) -> Id {
        let bits = names.split('|').filter_map(|name| call.id(name)).map(|id| self.literal(id));
        match bits.collect::<Option<Vec<u32>>>() {
            Some(bits) => {
                let all = MemorySemantics::from_bits_retain(bits.into_iter().fold(0, |all, bits| all | bits));
                let orders = MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | MemorySemantics::ACQUIRE_RELEASE;
                // What orders nothing may name no storage.
                self.b.constant_u32(if all.intersects(orders) { all } else { all & MemorySemantics::VOLATILE }.bits())
            }
            None => self.unsupported("a specialisation constant as memory semantics"),
        }
    }

    /// The instruction gives a struct of two: the function's result if it has one, then its outputs,
    /// last first.
    fn pair(&mut self, call: &Call<'_>) -> Id {
        let result = call.overload.result;
        let outputs: Vec<&Argument> = call.outputs().rev().collect();
        // An exponent has 32 bits, whatever the parameter's type.
        let given = |output: &&Argument| match output.value.ty.numeric() {
            Some(narrow) if narrow.scalar == Scalar::I16 => narrow.with(Scalar::I32),
            _ => output.value.ty,
        };
        let types: Vec<Ty> =
            (!result.is_void()).then_some(result).into_iter().chain(outputs.iter().map(given)).collect();
        let &[first, second] = types.as_slice() else { return self.unexpected("a pair that is not of two") };
        let ty = self.pair_type([first, second]);
        let pair = self.instruction(call.overload, ty, &call.inputs());
        let parts =
            [self.emit(Op::CompositeExtract, first, &[pair, 0]), self.emit(Op::CompositeExtract, second, &[pair, 1])];
        for (output, &part) in outputs.iter().zip(&parts[2 - outputs.len()..]) {
            let part = self.convert(Typed { id: part, ty: given(output) }, output.value.ty);
            self.write_output(output, part);
        }
        parts[0]
    }

    fn atomic(&mut self, call: &Call<'_>) -> Id {
        let target = call.arguments[0].value;
        let scalar = target.ty.image().map(|image| image.scalar).or(target.ty.scalar()).unwrap_or(Scalar::U32);
        let mut pointer = target.id;
        if let Some(position) = call.id("P") {
            let sample = call.id("sample").unwrap_or_else(|| self.b.constant_u32(0));
            let texel = self.ty(scalar.ty());
            let ty = self.b.type_pointer(StorageClass::Image, texel);
            pointer = self.emit_typed(Op::ImageTexelPointer, ty, &[pointer, position, sample]);
        }
        let (is_sum, is_extreme) =
            (call.overload.instruction == "OpAtomicFAddEXT", call.overload.instruction.starts_with("OpAtomicFM"));
        let capability = match scalar {
            Scalar::I64 | Scalar::U64 => Some(Capability::Int64Atomics),
            Scalar::F16 if is_sum => Some(Capability::AtomicFloat16AddEXT),
            Scalar::F32 if is_sum => Some(Capability::AtomicFloat32AddEXT),
            Scalar::F64 if is_sum => Some(Capability::AtomicFloat64AddEXT),
            Scalar::F16 if is_extreme => Some(Capability::AtomicFloat16MinMaxEXT),
            Scalar::F32 if is_extreme => Some(Capability::AtomicFloat32MinMaxEXT),
            Scalar::F64 if is_extreme => Some(Capability::AtomicFloat64MinMaxEXT),
            _ => None,
        };
        capability.into_iter().for_each(|capability| self.b.capability(capability));
        let scope = call.id("scope").unwrap_or_else(|| self.widest_scope());
        self.allow_scope(scope);
        let mut operands = vec![pointer, scope, self.united(call, "storageSemantics|semantics")];
        if call.id("compare").is_some() {
            operands.push(self.united(call, "unequalStorageSemantics|unequalSemantics"));
        }
        let is_volatile = call.arguments[0].place.as_ref().is_some_and(|place| place.flags.contains(Flags::VOLATILE));
        if is_volatile && self.follows_vulkan_model() {
            for semantics in &mut operands[2..] {
                *semantics =
                    self.b.constant_u32(self.literal(*semantics).unwrap_or(0) | MemorySemantics::VOLATILE.bits());
            }
        }
        operands.extend(call.id("data").into_iter().chain(call.id("compare")));
        let ty = self.ty(call.overload.result);
        let old = self.instruction(call.overload, ty, &operands);
        if call.overload.name != "atomicCounterDecrement" {
            return old;
        }
        let one = self.b.constant_u32(1);
        self.emit_typed(Op::ISub, ty, &[old, one])
    }
}
