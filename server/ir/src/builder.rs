//! Builds a module for a code generator. The crate's documentation has a guide.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, Op, StorageClass,
};

use crate::grammar::{self, OperandKind};
use crate::{Block, EntryPoint, Function, Id, Inst, Module, NO_ID, NO_POSITION, Position, Version, Words};

/// A decoration with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Decorated {
    pub decoration: Decoration,
    pub operands: Words,
}

impl Decorated {
    pub fn new(decoration: Decoration, operands: &[u32]) -> Self {
        Decorated { decoration, operands: Words::from_slice(operands) }
    }
}

/// A member of a struct type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Member {
    pub ty: Id,
    /// Empty for none.
    pub name: String,
    pub decorations: Vec<Decorated>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Id,
    args: Words,
    decorations: Vec<Decorated>,
}

/// Where an id is defined, as far as the builder needs to know.
#[derive(Clone, Copy, Default)]
struct Known {
    ty: Id,
    global: Option<u32>,
}

struct OpenFunction {
    function: Function,
    variables: Vec<Inst>,
}

pub struct Builder {
    module: Module,
    position: Position,
    known: Vec<Known>,
    interned: FxHashMap<Key, Id>,
    structs: FxHashMap<(String, Vec<Member>, Vec<Decorated>), Id>,
    symbols: FxHashMap<String, Id>,
    strings: FxHashMap<(Op, String), Id>,
    named: FxHashSet<Id>,
    decorated: FxHashSet<Words>,
    /// The innermost last: a helper can be generated in the middle of its first caller.
    open: Vec<OpenFunction>,
    bulk: usize,
}

impl Builder {
    pub fn new(version: Version) -> Self {
        Builder {
            module: Module::new(version),
            position: NO_POSITION,
            known: vec![Known::default()],
            interned: FxHashMap::default(),
            structs: FxHashMap::default(),
            symbols: FxHashMap::default(),
            strings: FxHashMap::default(),
            named: FxHashSet::default(),
            decorated: FxHashSet::default(),
            open: Vec::new(),
            bulk: 0,
        }
    }

    pub fn finish(mut self) -> Module {
        while !self.open.is_empty() {
            self.end_function();
        }
        let defined: FxHashSet<Id> =
            self.module.functions.iter().filter(|f| !f.is_import()).map(Function::id).collect();
        self.module.functions.retain(|function| !function.is_import() || !defined.contains(&function.id()));
        self.module
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// In instructions, near enough, with the [bulk](Inst::bulk) of long ones.
    pub fn size(&self) -> usize {
        self.module.bound as usize + self.bulk
    }

    /// For what has no method here, such as the memory model.
    pub fn module_mut(&mut self) -> &mut Module {
        &mut self.module
    }

    /// Sets the position of the code and variables made from now on, and returns the one before.
    pub fn set_position(&mut self, position: Position) -> Position {
        std::mem::replace(&mut self.position, position)
    }

    /// An id for a label, or for a result given to [`Builder::push`].
    pub fn fresh_id(&mut self) -> Id {
        let id = self.module.fresh_id();
        self.known.resize(self.module.bound as usize, Known::default());
        id
    }

    /// The type of a value, or [`NO_ID`].
    pub fn type_of(&self, value: Id) -> Id {
        self.known.get(value as usize).map_or(NO_ID, |known| known.ty)
    }

    /// The instruction that declares a type, a constant or a global variable.
    pub fn global(&self, id: Id) -> Option<&Inst> {
        self.module.globals.get(self.known.get(id as usize)?.global? as usize)
    }

    /// The id that this unit already has for `symbol`.
    pub fn symbol(&self, symbol: &str) -> Option<Id> {
        self.symbols.get(symbol).copied()
    }

    fn new_symbol(&mut self, symbol: &str) -> Id {
        let id = self.fresh_id();
        self.symbols.insert(symbol.to_owned(), id);
        self.module.symbols.push((id, symbol.to_owned()));
        id
    }

    fn push_global(&mut self, inst: Inst) -> Id {
        let id = inst.id;
        if let Some(known) = self.known.get_mut(id as usize) {
            *known = Known { ty: inst.ty, global: Some(self.module.globals.len() as u32) };
        }
        self.bulk += inst.bulk();
        self.module.globals.push(inst);
        id
    }
}

/// The module's header, names and decorations. Saying any of it twice is harmless.
impl Builder {
    pub fn capability(&mut self, capability: Capability) {
        self.module.add_capability(capability);
    }

    pub fn extension(&mut self, name: &str) {
        self.module.add_extension(name);
    }

    /// The id of an extended instruction set.
    pub fn import_set(&mut self, name: &str) -> Id {
        self.intern_string(Op::ExtInstImport, name)
    }

    /// The id of an `OpString`.
    pub fn string(&mut self, text: &str) -> Id {
        self.intern_string(Op::String, text)
    }

    fn intern_string(&mut self, op: Op, text: &str) -> Id {
        let key = (op, text.to_owned());
        if let Some(&id) = self.strings.get(&key) {
            return id;
        }
        let id = self.fresh_id();
        self.strings.insert(key, id);
        let section = if op == Op::String { &mut self.module.debug } else { &mut self.module.imports };
        section.push(Inst::new(op, NO_ID, id, &[]).with_string(text));
        id
    }

    pub fn entry_point(&mut self, model: ExecutionModel, function: Id, name: &str, interface: &[Id]) {
        let (name, interface) = (name.to_owned(), interface.to_vec());
        self.module.entry_points.push(EntryPoint { model, function, name, interface, position: self.position });
    }

    /// Picks `OpExecutionModeId` for the modes that take ids.
    pub fn execution_mode(&mut self, function: Id, mode: ExecutionMode, operands: &[u32]) {
        let takes_ids = first_parameter(OperandKind::ExecutionMode, mode as u32).is_some_and(grammar::is_id);
        let mut inst = Inst::void(if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode }, &[function]);
        inst.args.push(mode as u32);
        inst.args.extend_from_slice(operands);
        if !self.module.execution_modes.contains(&inst) {
            self.module.execution_modes.push(inst);
        }
    }

    /// Gives `id` a debug name, unless it has one.
    pub fn name(&mut self, id: Id, name: &str) {
        if self.named.insert(id) {
            self.module.names.push(Inst::void(Op::Name, &[id]).with_string(name));
        }
    }

    /// Decorates a variable, a function, a specialisation constant or a result. Picks
    /// `OpDecorateId` or `OpDecorateString` where the decoration calls for it.
    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        let op = match first_parameter(OperandKind::Decoration, decoration as u32) {
            Some(OperandKind::LiteralString) if decoration != Decoration::LinkageAttributes => Op::DecorateString,
            Some(kind) if grammar::is_id(kind) => Op::DecorateId,
            _ => Op::Decorate,
        };
        let mut inst = Inst::void(op, &[id, decoration as u32]);
        inst.args.extend_from_slice(operands);
        if self.decorated.insert(inst.args.clone()) {
            self.module.annotations.push(inst);
        }
    }

    fn decorate_all(&mut self, id: Id, decorations: &[Decorated]) {
        for Decorated { decoration, operands } in decorations {
            self.decorate(id, *decoration, operands);
        }
    }
}

fn first_parameter(kind: OperandKind, value: u32) -> Option<OperandKind> {
    Some(grammar::enumeration(kind)?.by_value(value)?.parameters.first()?.kind)
}

/// Types.
impl Builder {
    /// Any type or constant, by its opcode and operands. For a type, `ty` is [`NO_ID`].
    pub fn intern(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        self.intern_decorated(op, ty, args, &[])
    }

    /// As [`Builder::intern`], with decorations that are part of its identity.
    pub fn intern_decorated(&mut self, op: Op, ty: Id, args: &[u32], decorations: &[Decorated]) -> Id {
        let key = Key { op, ty, args: Words::from_slice(args), decorations: decorations.to_vec() };
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.fresh_id();
        self.interned.insert(key, id);
        self.decorate_all(id, decorations);
        self.push_global(Inst::new(op, ty, id, args))
    }

    pub fn type_void(&mut self) -> Id {
        self.intern(Op::TypeVoid, NO_ID, &[])
    }

    pub fn type_bool(&mut self) -> Id {
        self.intern(Op::TypeBool, NO_ID, &[])
    }

    pub fn type_int(&mut self, width: u32, signed: bool) -> Id {
        self.intern(Op::TypeInt, NO_ID, &[width, u32::from(signed)])
    }

    pub fn type_float(&mut self, width: u32) -> Id {
        self.intern(Op::TypeFloat, NO_ID, &[width])
    }

    pub fn type_vector(&mut self, component: Id, count: u32) -> Id {
        self.intern(Op::TypeVector, NO_ID, &[component, count])
    }

    pub fn type_matrix(&mut self, column: Id, count: u32) -> Id {
        self.intern(Op::TypeMatrix, NO_ID, &[column, count])
    }

    /// `length` is the id of a constant, or `None` for a runtime array.
    pub fn type_array(&mut self, element: Id, length: Option<Id>, stride: Option<u32>) -> Id {
        let stride = stride.map(|stride| Decorated::new(Decoration::ArrayStride, &[stride]));
        match length {
            Some(length) => self.intern_decorated(Op::TypeArray, NO_ID, &[element, length], stride.as_slice()),
            None => self.intern_decorated(Op::TypeRuntimeArray, NO_ID, &[element], stride.as_slice()),
        }
    }

    /// Two structs are one type when their names, members and decorations are all equal.
    pub fn type_struct(&mut self, name: &str, members: &[Member], decorations: &[Decorated]) -> Id {
        let key = (name.to_owned(), members.to_vec(), decorations.to_vec());
        if let Some(&id) = self.structs.get(&key) {
            return id;
        }
        let id = self.fresh_id();
        self.structs.insert(key, id);
        if !name.is_empty() {
            self.name(id, name);
        }
        self.decorate_all(id, decorations);
        for (member, index) in members.iter().zip(0..) {
            if !member.name.is_empty() {
                self.module.names.push(Inst::void(Op::MemberName, &[id, index]).with_string(&member.name));
            }
            for Decorated { decoration, operands } in &member.decorations {
                let op = match first_parameter(OperandKind::Decoration, *decoration as u32) {
                    Some(OperandKind::LiteralString) => Op::MemberDecorateString,
                    _ => Op::MemberDecorate,
                };
                let mut inst = Inst::void(op, &[id, index, *decoration as u32]);
                inst.args.extend_from_slice(operands);
                self.module.annotations.push(inst);
            }
        }
        let types: Words = members.iter().map(|member| member.ty).collect();
        self.push_global(Inst::new(Op::TypeStruct, NO_ID, id, &types))
    }

    pub fn type_pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, NO_ID, &[class as u32, pointee])
    }

    /// Declares a `PhysicalStorageBuffer` pointer whose pointee may contain it. Complete it with
    /// [`Builder::define_pointer`] before using it outside a type.
    pub fn forward_pointer(&mut self, symbol: &str) -> Id {
        self.symbol(symbol).unwrap_or_else(|| {
            let id = self.new_symbol(symbol);
            let class = StorageClass::PhysicalStorageBuffer as u32;
            self.module.addressing_model = AddressingModel::PhysicalStorageBuffer64;
            self.module.globals.push(Inst::void(Op::TypeForwardPointer, &[id, class]));
            id
        })
    }

    pub fn define_pointer(&mut self, pointer: Id, pointee: Id) {
        if self.global(pointer).is_none() {
            let inst =
                Inst::new(Op::TypePointer, NO_ID, pointer, &[StorageClass::PhysicalStorageBuffer as u32, pointee]);
            let key = Key { op: inst.op, ty: NO_ID, args: inst.args.clone(), decorations: Vec::new() };
            self.interned.entry(key).or_insert(pointer);
            self.push_global(inst);
        }
    }

    pub fn type_function(&mut self, result: Id, parameters: &[Id]) -> Id {
        let args: Words = std::iter::once(result).chain(parameters.iter().copied()).collect();
        self.intern(Op::TypeFunction, NO_ID, &args)
    }
}

/// Constants and global variables.
impl Builder {
    /// A constant of any scalar type, from the low bits of `bits`.
    pub fn constant(&mut self, ty: Id, bits: u64) -> Id {
        let (op, words) = self.scalar(ty, bits, [Op::ConstantFalse, Op::ConstantTrue, Op::Constant]);
        self.intern(op, ty, &words)
    }

    fn scalar(&self, ty: Id, bits: u64, [if_false, if_true, if_number]: [Op; 3]) -> (Op, Words) {
        match self.global(ty).and_then(crate::NumberType::of) {
            Some(number) => (if_number, number.words(bits)),
            None => (if bits == 0 { if_false } else { if_true }, Words::new()),
        }
    }

    pub fn constant_bool(&mut self, value: bool) -> Id {
        let ty = self.type_bool();
        self.constant(ty, u64::from(value))
    }

    pub fn constant_u32(&mut self, value: u32) -> Id {
        let ty = self.type_int(32, false);
        self.constant(ty, u64::from(value))
    }

    pub fn constant_i32(&mut self, value: i32) -> Id {
        let ty = self.type_int(32, true);
        self.constant(ty, value as u64)
    }

    pub fn constant_f32(&mut self, value: f32) -> Id {
        let ty = self.type_float(32);
        self.constant(ty, u64::from(value.to_bits()))
    }

    /// An `OpConstantComposite`, or an `OpSpecConstantComposite` if any part can be specialised.
    pub fn constant_composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        let specialised = parts.iter().any(|&part| self.is_spec_constant(part));
        self.intern(if specialised { Op::SpecConstantComposite } else { Op::ConstantComposite }, ty, parts)
    }

    pub fn constant_null(&mut self, ty: Id) -> Id {
        self.intern(Op::ConstantNull, ty, &[])
    }

    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Op::Undef, ty, &[])
    }

    /// Whether `id` is a constant, specialisable or not.
    pub fn is_constant(&self, id: Id) -> bool {
        self.global(id).is_some_and(|inst| inst.op.is_constant())
    }

    pub fn is_spec_constant(&self, id: Id) -> bool {
        let range = Op::SpecConstantTrue as u32..=Op::SpecConstantOp as u32;
        self.global(id).is_some_and(|inst| range.contains(&(inst.op as u32)))
    }

    /// A scalar specialisation constant whose default is the low bits of `bits`.
    pub fn spec_constant(&mut self, symbol: &str, ty: Id, bits: u64, spec_id: Option<u32>) -> Id {
        self.symbol(symbol).unwrap_or_else(|| {
            let id = self.new_symbol(symbol);
            if let Some(spec_id) = spec_id {
                self.decorate(id, Decoration::SpecId, &[spec_id]);
            }
            let (op, words) = self.scalar(ty, bits, [Op::SpecConstantFalse, Op::SpecConstantTrue, Op::SpecConstant]);
            self.push_global(Inst::new(op, ty, id, &words).at(self.position))
        })
    }

    pub fn spec_constant_op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let args: Words = std::iter::once(op as u32).chain(operands.iter().copied()).collect();
        self.intern(Op::SpecConstantOp, ty, &args)
    }

    /// A variable that holds a `pointee`. Linking gives it the decorations and the initialiser of
    /// every unit that declares it.
    pub fn global_variable(&mut self, symbol: &str, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        self.symbol(symbol).unwrap_or_else(|| {
            let ty = self.type_pointer(class, pointee);
            let mut inst = Inst::new(Op::Variable, ty, self.new_symbol(symbol), &[class as u32]);
            inst.args.extend(initializer);
            self.push_global(inst.at(self.position))
        })
    }
}

/// Functions and code.
impl Builder {
    /// Declares a function that this unit or another defines.
    pub fn import_function(&mut self, symbol: &str, result: Id, parameters: &[Id]) -> Id {
        self.symbol(symbol).unwrap_or_else(|| {
            let function = self.signature(symbol, result, parameters);
            let id = function.id();
            self.module.functions.push(function);
            id
        })
    }

    /// Opens a function and its entry block, and returns its id and those of its parameters. If
    /// another function is open, that one resumes after [`Builder::end_function`].
    pub fn begin_function(&mut self, symbol: &str, result: Id, parameters: &[Id]) -> (Id, Vec<Id>) {
        let mut function = self.signature(symbol, result, parameters);
        function.blocks.push(Block { label: self.fresh_id(), position: self.position, insts: Vec::new() });
        let ids = (function.id(), function.parameters.iter().map(|parameter| parameter.id).collect());
        self.open.push(OpenFunction { function, variables: Vec::new() });
        ids
    }

    fn signature(&mut self, symbol: &str, result: Id, parameters: &[Id]) -> Function {
        let ty = self.type_function(result, parameters);
        let id = self.symbol(symbol).unwrap_or_else(|| self.new_symbol(symbol));
        let def = Inst::new(Op::Function, result, id, &[FunctionControl::NONE.bits(), ty]).at(self.position);
        let parameters = parameters.iter().map(|&ty| self.result(Op::FunctionParameter, ty, &[])).collect();
        Function { def, parameters, blocks: Vec::new() }
    }

    pub fn function_control(&mut self, control: FunctionControl) {
        if let Some(open) = self.open.last_mut() {
            open.function.def.args[0] = control.bits();
        }
    }

    /// Closes the function. If its last block is open, that returns: an undefined value if it must.
    pub fn end_function(&mut self) {
        let Some(result) = self.open.last().map(|open| open.function.def.ty) else { return };
        if !self.is_terminated() {
            if self.global(result).is_some_and(|ty| ty.op == Op::TypeVoid) {
                self.emit_void(Op::Return, &[]);
            } else {
                let value = self.undef(result);
                self.emit_void(Op::ReturnValue, &[value]);
            }
        }
        if let Some(OpenFunction { mut function, variables }) = self.open.pop() {
            function.blocks[0].insts.splice(0..0, variables);
            self.module.functions.push(function);
        }
    }

    /// Starts the block `label`, an id from [`Builder::fresh_id`]. An open block falls through to it.
    pub fn begin_block(&mut self, label: Id) {
        if !self.is_terminated() {
            self.emit_void(Op::Branch, &[label]);
        }
        if let Some(open) = self.open.last_mut() {
            open.function.blocks.push(Block { label, position: self.position, insts: Vec::new() });
        }
    }

    /// The label of the block being filled, for an `OpPhi`.
    pub fn current_block(&self) -> Id {
        self.block().map_or(NO_ID, |block| block.label)
    }

    /// Whether the current block has its terminator. Code emitted then starts an unreachable block.
    pub fn is_terminated(&self) -> bool {
        self.block().is_none_or(|block| block.insts.last().is_some_and(Inst::is_terminator))
    }

    fn block(&self) -> Option<&Block> {
        self.open.last()?.function.blocks.last()
    }

    /// A variable of the open function that holds a `pointee`.
    pub fn local_variable(&mut self, pointee: Id) -> Id {
        let ty = self.type_pointer(StorageClass::Function, pointee);
        let inst = self.result(Op::Variable, ty, &[StorageClass::Function as u32]);
        let id = inst.id;
        if let Some(open) = self.open.last_mut() {
            open.variables.push(inst);
        }
        id
    }

    /// Emits an instruction and returns its result, or [`NO_ID`] if the opcode has none.
    pub fn emit(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        if !grammar::describe(op).has_result {
            self.emit_void(op, args);
            return NO_ID;
        }
        let inst = self.result(op, ty, args);
        let id = inst.id;
        self.push(inst);
        id
    }

    pub fn emit_void(&mut self, op: Op, args: &[u32]) {
        let mut inst = Inst::void(op, args).at(self.position);
        if op == Op::Switch {
            inst.literals = u32::from(self.global(self.type_of(inst.arg(0))).is_some_and(|ty| ty.arg(0) > 32));
        }
        self.push(inst);
    }

    /// Emits instruction `number` of an extended set, such as [`grammar::GLSL_STD_450`].
    pub fn emit_extended(&mut self, set: &str, number: u32, ty: Id, operands: &[Id]) -> Id {
        let args: Words = [self.import_set(set), number].into_iter().chain(operands.iter().copied()).collect();
        self.emit(Op::ExtInst, ty, &args)
    }

    /// Appends a finished instruction to the current block.
    pub fn push(&mut self, inst: Inst) {
        debug_assert!(!self.open.is_empty(), "{:?} outside a function", inst.op);
        if self.is_terminated() {
            let label = self.fresh_id();
            self.begin_block(label);
        }
        if let Some(known) = self.known.get_mut(inst.id as usize).filter(|_| inst.id != NO_ID) {
            known.ty = inst.ty;
        }
        self.bulk += inst.bulk();
        if let Some(block) = self.open.last_mut().and_then(|open| open.function.blocks.last_mut()) {
            block.insts.push(inst);
        }
    }

    fn result(&mut self, op: Op, ty: Id, args: &[u32]) -> Inst {
        let id = self.fresh_id();
        self.known[id as usize].ty = ty;
        Inst::new(op, ty, id, args).at(self.position)
    }
}
