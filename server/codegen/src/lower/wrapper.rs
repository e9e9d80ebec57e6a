//! The function that an entry point of HLSL or SkSL runs: it reads the inputs, calls the source's function, and
//! writes the outputs.

use ir::{Id, NO_ID, Op};
use sema::constant::Value;
use sema::definitions::Signature;
use sema::entry_points::{Connections, Wiring, Wrapper};
use sema::hir::Swizzle;
use sema::interface::Variable;
use sema::types::{Scalar, Ty};
use spirv::{MemoryAccess, Scope, SelectionControl};

use super::flatten::Supply;
use super::functions::{Callee, is_passed};
use super::operators::Typed;
use super::places::Place;
use super::resources::handle_type;
use super::unit::Lowerer;

impl Lowerer<'_> {
    /// Emits the calls into the open function.
    pub fn run_wrapped(&mut self, main: &Signature, wrapper: &Wrapper) {
        let variables = &wrapper.variables;
        let invocation = wrapper.patch.as_ref().map(|&(_, _, index)| {
            let place = self.variable_place(&variables[index]);
            self.load(&place)
        });
        for variable in wrapper.kept.iter().map(|&index| &variables[index]) {
            // No optimiser may drop a volatile read.
            let pointer = self.global_variable(variable);
            self.emit(Op::Load, variable.ty, &[pointer, MemoryAccess::VOLATILE.bits()]);
        }
        if wrapper.is_ordered {
            self.b.emit_void(Op::BeginInvocationInterlockEXT, &[]);
        }
        self.call_wired(main, &wrapper.main, variables, invocation, true);
        if wrapper.is_ordered {
            self.b.emit_void(Op::EndInvocationInterlockEXT, &[]);
        }
        let (Some((function, connections, _)), Some(invocation)) = (&wrapper.patch, invocation) else { return };
        let [group, own, zero] =
            [Scope::Workgroup as u32, Scope::Invocation as u32, 0].map(|number| self.b.constant_u32(number));
        self.b.emit_void(Op::ControlBarrier, &[group, own, zero]);
        self.if_equal(invocation, 0, |this| this.call_wired(function, connections, variables, None, false));
    }

    fn if_equal(&mut self, value: Id, number: u32, then: impl FnOnce(&mut Self)) {
        let (number, body, merge) = (self.b.constant_u32(number), self.b.fresh_id(), self.b.fresh_id());
        let holds = self.emit(Op::IEqual, Scalar::Bool.ty(), &[value, number]);
        self.b.emit_void(Op::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.b.emit_void(Op::BranchConditional, &[holds, body, merge]);
        self.b.begin_block(body);
        then(self);
        self.b.begin_block(merge);
    }

    /// `vertex` picks the element of each output that a hull shader's invocation writes.
    fn call_wired(
        &mut self,
        function: &Signature,
        connections: &Connections,
        variables: &[Variable],
        vertex: Option<Id>,
        is_root: bool,
    ) {
        let callee = Callee {
            key: function.key,
            formats: Vec::new(),
            is_root: is_root && self.stage().is_some_and(|stage| stage.is_ray_tracing()),
        };
        let (mut operands, mut outputs, mut streams) = (Vec::new(), Vec::new(), 0);
        for (parameter, (input, output)) in function
            .parameters
            .iter()
            .zip(&connections.parameters)
            .filter(|(parameter, _)| is_passed(parameter, &callee))
        {
            let is_stream = parameter.ty.object().is_some_and(|object| object.is_stream());
            let value = if is_stream {
                streams += 1;
                Some(self.filled(Scalar::U32, 2, streams - 1))
            } else {
                parameter.passing.reads().then(|| self.read_wired(input, parameter.ty, variables, None))
            };
            if !parameter.passing.copies_back() {
                operands.extend(value);
                continue;
            }
            let temporary = self.temporary(parameter.ty);
            value.into_iter().for_each(|value| self.store(&temporary, value));
            operands.push(self.pointer(&temporary));
            outputs.extend((!is_stream).then_some((temporary, output)));
        }
        let result = Typed { id: self.emit_call(function, callee, &operands), ty: function.result };
        self.write_wired(&connections.result, result, variables, vertex);
        for (temporary, wiring) in outputs {
            let value = Typed { id: self.load(&temporary), ty: temporary.ty };
            self.write_wired(wiring, value, variables, vertex);
        }
    }

    fn wired_place(&mut self, variable: &Variable, vertex: Option<Id>) -> Place {
        let mut place = self.variable_place(variable);
        vertex.into_iter().for_each(|vertex| self.enter_element(&mut place, vertex));
        place
    }

    fn read_wired(&mut self, wiring: &Wiring, ty: Ty, variables: &[Variable], vertex: Option<Id>) -> Id {
        let ty = ty.object().map_or(ty, |patch| patch.contents());
        let count = ty.part_count().unwrap_or(0);
        let mut part = |index: usize, wiring, is_vertex: bool| {
            let vertex = if is_vertex { Some(self.b.constant_u32(index as u32)) } else { vertex };
            self.read_wired(wiring, ty.part(index).unwrap_or(ty), variables, vertex)
        };
        let parts: Vec<Id> = match wiring {
            Wiring::None => return self.constant_value(&Value::Zero, ty),
            Wiring::Members(members) => {
                members.iter().enumerate().map(|(index, member)| part(index, member, false)).collect()
            }
            Wiring::Each(element) => (0..count).map(|index| part(index, element, true)).collect(),
            &Wiring::Variable { index, offset } => {
                let (variable, place) = (&variables[index], self.wired_place(&variables[index], vertex));
                let value = Typed { id: self.load(&place), ty: place.ty };
                // Direct3D 9's `VFACE` is negative for a back face.
                if let Some(scalar) =
                    ty.scalar().filter(|scalar| scalar.is_float() && variable.ty.scalar() == Some(Scalar::Bool))
                {
                    let [front, back] = [1, -1].map(|sign| self.filled(scalar, 1, sign));
                    return self.emit(Op::Select, ty, &[value.id, front, back]);
                }
                let mut supply = Supply::new(&[value], false);
                (0..offset).for_each(|_| _ = self.next_leaf(&mut supply));
                return self.take(ty, &mut supply);
            }
        };
        self.composite(ty, &parts)
    }

    fn write_wired(&mut self, wiring: &Wiring, value: Typed, variables: &[Variable], vertex: Option<Id>) {
        match wiring {
            Wiring::None | Wiring::Each(_) => {}
            Wiring::Members(members) => {
                for (member, index) in members.iter().zip(0..) {
                    let part = self.extract(value, index);
                    self.write_wired(member, part, variables, vertex);
                }
            }
            &Wiring::Variable { index, offset } => {
                let (place, mut supply) = (self.wired_place(&variables[index], vertex), Supply::new(&[value], false));
                let Some((element, _)) = place.ty.as_array().filter(|_| place.ty != value.ty) else {
                    let whole = self.take(place.ty, &mut supply);
                    return self.store(&place, whole);
                };
                // A built-in array may be longer than the value, or shared with other values.
                for position in offset..offset + value.ty.leaf_count() as u32 {
                    let (mut part, position) = (place.clone(), self.b.constant_u32(position));
                    self.enter_element(&mut part, position);
                    let scalar = self.take(element, &mut supply);
                    self.store(&part, scalar);
                }
            }
        }
    }

    /// That of the function that adds a vertex to such a stream, or ends its strip.
    fn stream_symbol(&self, stream: Ty, appends: bool) -> String {
        format!("<{} {}>", if appends { "append to" } else { "restart" }, self.features.dialect().type_name(stream))
    }

    /// Only the entry point knows the outputs, so its unit defines what this calls.
    pub fn use_stream(&mut self, stream: Typed, vertex: Option<Typed>) -> Id {
        let (void, arguments): (_, Vec<Typed>) = (self.ty(Ty::void()), std::iter::once(stream).chain(vertex).collect());
        let types: Vec<Id> = arguments.iter().map(|argument| self.ty(argument.ty)).collect();
        let function = self.b.import_function(&self.stream_symbol(stream.ty, vertex.is_some()), void, &types);
        self.emit_typed(
            Op::FunctionCall,
            void,
            &std::iter::once(function).chain(arguments.iter().map(|argument| argument.id)).collect::<Vec<_>>(),
        );
        NO_ID
    }

    pub fn define_streams(&mut self, main: &Signature, wrapper: &Wrapper) {
        let outputs = main.parameters.iter().zip(&wrapper.main.parameters);
        let streams: Vec<(Ty, &Wiring)> = outputs
            .filter(|(parameter, _)| parameter.ty.object().is_some_and(|object| object.is_stream()))
            .map(|(parameter, (_, output))| (parameter.ty, output))
            .collect();
        for (position, &(ty, _)) in streams.iter().enumerate() {
            let Some(vertex) = ty
                .object()
                .map(|stream| stream.element)
                .filter(|_| streams[..position].iter().all(|(earlier, _)| *earlier != ty))
            else {
                continue;
            };
            for (appends, name, ops) in [
                (true, "Append", [Op::EmitVertex, Op::EmitStreamVertex]),
                (false, "RestartStrip", [Op::EndPrimitive, Op::EndStreamPrimitive]),
            ] {
                let (void, types) = (self.ty(Ty::void()), [self.ty(ty), self.ty(vertex)]);
                let (function, ids) =
                    self.b.begin_function(&self.stream_symbol(ty, appends), void, &types[..1 + usize::from(appends)]);
                self.b.name(function, name);
                for (&(_, wiring), number) in streams.iter().zip(0..).filter(|((other, _), _)| *other == ty) {
                    let emit = |this: &mut Self| {
                        ids.get(1).into_iter().for_each(|&id| {
                            this.write_wired(wiring, Typed { id, ty: vertex }, &wrapper.variables, None)
                        });
                        let number = (streams.len() > 1).then(|| this.b.constant_u32(number));
                        this.b.emit_void(ops[usize::from(number.is_some())], number.as_slice());
                    };
                    if streams.len() == 1 {
                        emit(self);
                    } else {
                        let given = self.swizzle(Typed { id: ids[0], ty: handle_type() }, Swizzle::new([0]));
                        self.if_equal(given, number, emit);
                    }
                }
                self.b.end_function();
            }
        }
    }
}
