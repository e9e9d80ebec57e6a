//! What every pass shares: the module's declarations, indexed, and pending replacements of ids.

use ir::{Function, Id, Inst, Module, NO_ID, NumberType, Op, Origin, Words};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{Capability, Decoration, StorageClass};

use crate::graphs::Graphs;
use crate::id_map::IdMap;
use crate::memory::{self, Sharing};
use crate::{Cancelled, Options};

/// Whether a pass changed anything.
pub(crate) type Outcome = Result<bool, Cancelled>;

/// The decorations on a result, as bits.
pub(crate) mod mark {
    pub const RELAXED: u8 = 1;
    pub const NON_UNIFORM: u8 = 2;
    pub const PRECISE: u8 = 4;
    /// Any other. It may be valid only on the opcode that it is on.
    pub const OTHER: u8 = 8;
}

pub(crate) struct Context<'a> {
    /// Its functions are lent to the running pass.
    pub module: &'a mut Module,
    pub options: Options<'a>,
    /// The id of GLSL.std.450, or [`NO_ID`].
    pub glsl: Id,
    /// Whether the module asks for signed zeros, denormals or rounding to be handled in a set way.
    pub has_float_controls: bool,
    /// Whether any function makes an `OpSampledImage`, which must stay in its users' blocks.
    pub combines_samplers: bool,
    pub sharing: Sharing,
    pub graphs: Graphs,
    types: IdMap<Id>,
    /// One more than an index into the globals.
    globals: IdMap<u32>,
    marks: IdMap<u8>,
    /// Indices into the annotations, by target.
    decorations: FxHashMap<Id, SmallVec<[u32; 2]>>,
    interned: FxHashMap<(Op, Id, Words), Id>,
    replacements: IdMap<Id>,
    origins: FxHashMap<String, Origin>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a mut Module, functions: &[Function], options: Options<'a>) -> Self {
        use Capability::*;
        let controls =
            [DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTZ, FloatControls2, Kernel];
        let mut cx = Context {
            options,
            glsl: module.import(ir::grammar::GLSL_STD_450).unwrap_or(NO_ID),
            has_float_controls: module.capabilities.iter().any(|capability| controls.contains(capability)),
            combines_samplers: false,
            sharing: Sharing::default(),
            graphs: Graphs::default(),
            types: IdMap::new(module.bound),
            globals: IdMap::default(),
            marks: IdMap::default(),
            decorations: FxHashMap::default(),
            interned: FxHashMap::default(),
            replacements: IdMap::new(module.bound),
            origins: FxHashMap::default(),
            module,
        };
        for inst in functions.iter().flat_map(Function::insts) {
            cx.types.set(inst.id, inst.ty);
            cx.combines_samplers |= inst.op == Op::SampledImage;
        }
        cx.index_declarations();
        cx
    }

    /// Must follow any edit of the globals or annotations that didn't go through this type.
    pub fn index_declarations(&mut self) {
        (self.globals, self.marks) = (IdMap::new(self.module.bound), IdMap::new(self.module.bound));
        self.decorations.clear();
        self.interned.clear();
        for index in 0..self.module.annotations.len() {
            self.index_annotation(index);
        }
        for (inst, number) in self.module.globals.iter().zip(1..).filter(|(inst, _)| inst.id != NO_ID) {
            self.globals.set(inst.id, number);
            self.types.set(inst.id, inst.ty);
            // SPIR-V allows only one declaration of a scalar or vector type, decorated or not.
            let is_unique = matches!(inst.op, Op::TypeBool | Op::TypeInt | Op::TypeVector);
            if is_unique || (is_internable(inst.op) && self.marks.get(inst.id) == 0) {
                self.interned.entry((inst.op, inst.ty, inst.args.clone())).or_insert(inst.id);
            }
        }
        self.sharing = memory::classify(self);
    }

    fn index_annotation(&mut self, index: usize) {
        let inst = &self.module.annotations[index];
        if inst.op == Op::DecorationGroup {
            return;
        }
        *self.marks.entry(inst.arg(0)) |= match Decoration::from_u32(inst.arg(1)).filter(|_| inst.op == Op::Decorate) {
            Some(Decoration::RelaxedPrecision) => mark::RELAXED,
            Some(Decoration::NonUniform) => mark::NON_UNIFORM,
            Some(Decoration::NoContraction) => mark::PRECISE,
            _ => mark::OTHER,
        };
        self.decorations.entry(inst.arg(0)).or_default().push(index as u32);
    }

    pub fn poll(&self) -> Result<(), Cancelled> {
        if (self.options.cancelled)() { Err(Cancelled) } else { Ok(()) }
    }

    /// Runs `pass` on each function that has a body.
    pub fn each_function(
        &mut self,
        functions: &mut [Function],
        mut pass: impl FnMut(&mut Self, &mut Function) -> bool,
    ) -> Outcome {
        let mut changed = false;
        for function in functions.iter_mut().filter(|function| !function.is_import()) {
            self.poll()?;
            changed |= pass(self, function);
        }
        Ok(changed)
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.module.capabilities.contains(&capability)
    }

    pub fn id_map<T: Copy + Default>(&self) -> IdMap<T> {
        IdMap::new(self.module.bound)
    }

    /// A new id for a value of type `ty`, or for a label if that is [`NO_ID`].
    pub fn fresh(&mut self, ty: Id) -> Id {
        let id = self.module.fresh_id();
        self.types.set(id, ty);
        id
    }

    /// A new id with the type and decorations of `original`.
    pub fn fresh_like(&mut self, original: Id) -> Id {
        let id = self.fresh(self.type_of(original));
        self.copy_decorations(original, id);
        id
    }

    /// A new instruction that has the position and origin of `beside`.
    pub fn new_inst(&mut self, op: Op, ty: Id, args: &[u32], beside: &Inst) -> Inst {
        let id = if ty == NO_ID { NO_ID } else { self.fresh(ty) };
        Inst { position: beside.position, origin: beside.origin, ..Inst::new(op, ty, id, args) }
    }

    pub fn new_variable(&mut self, pointee: Id, beside: &Inst) -> Inst {
        let ty = self.pointer(StorageClass::Function as u32, pointee);
        self.new_inst(Op::Variable, ty, &[StorageClass::Function as u32], beside)
    }

    pub fn origin(&mut self, name: String) -> Origin {
        *self.origins.entry(name).or_insert_with_key(|name| {
            self.module.origins.push(name.clone());
            self.module.origins.len() as Origin
        })
    }
}

pub(crate) fn is_internable(op: Op) -> bool {
    is_plain_constant(op) || matches!(op, Op::Undef | Op::TypePointer)
}

fn is_plain_constant(op: Op) -> bool {
    matches!(op, Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantComposite | Op::ConstantNull)
}

/// Decorations.
impl Context<'_> {
    #[inline]
    pub fn marks(&self, id: Id) -> u8 {
        self.marks.get(id)
    }

    /// The annotations whose target is `id`, those of its members included.
    pub fn annotations(&self, id: Id) -> impl Iterator<Item = &Inst> {
        self.decorations.get(&id).into_iter().flatten().map(|&index| &self.module.annotations[index as usize])
    }

    /// The first operand of a decoration on `id`, or 0 if it takes none.
    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<u32> {
        let is_it = |inst: &&Inst| inst.op == Op::Decorate && inst.arg(1) == decoration as u32;
        (self.marks(id) != 0).then(|| self.annotations(id).find(is_it).map(|inst| inst.arg(2)))?
    }

    pub fn copy_decorations(&mut self, from: Id, to: Id) {
        if self.marks(from) != 0 {
            let copies: Vec<Inst> = self.annotations(from).cloned().collect();
            for mut copy in copies {
                copy.args[0] = to;
                self.module.annotations.push(copy);
                self.index_annotation(self.module.annotations.len() - 1);
            }
        }
    }

    /// Whether `value` may stand in for `id` without losing a `NonUniform`.
    pub fn keeps_uniformity(&self, id: Id, value: Id) -> bool {
        self.marks(id) & !self.marks(value) & mark::NON_UNIFORM == 0 || self.is_constant(value)
    }
}

/// Types.
impl Context<'_> {
    /// The declaration of a type, a constant or a global variable.
    #[inline]
    pub fn global(&self, id: Id) -> Option<&Inst> {
        self.module.globals.get((self.globals.get(id) as usize).wrapping_sub(1))
    }

    /// The opcode that declares a global, or `OpNop` for any other id.
    #[inline]
    pub fn global_op(&self, id: Id) -> Op {
        self.global(id).map_or(Op::Nop, |inst| inst.op)
    }

    #[inline]
    pub fn type_of(&self, value: Id) -> Id {
        self.types.get(value)
    }

    pub fn retype(&mut self, inst: &mut Inst, ty: Id) {
        inst.ty = ty;
        self.types.set(inst.id, ty);
    }

    pub fn pointer(&mut self, class: u32, pointee: Id) -> Id {
        self.intern(Op::TypePointer, NO_ID, &[class, pointee])
    }

    /// The type that a pointer type points to, or [`NO_ID`].
    pub fn pointee(&self, ty: Id) -> Id {
        self.global(ty).filter(|ty| ty.op == Op::TypePointer).map_or(NO_ID, |ty| ty.arg(1))
    }

    pub fn storage_class(&self, pointer: Id) -> Option<StorageClass> {
        let ty = self.global(self.type_of(pointer))?;
        StorageClass::from_u32(ty.arg(0)).filter(|_| matches!(ty.op, Op::TypePointer | Op::TypeUntypedPointerKHR))
    }

    /// How many parts a composite type has, unless that can be specialised.
    pub fn part_count(&self, ty: Id) -> Option<u32> {
        let ty = self.global(ty)?;
        match ty.op {
            Op::TypeVector | Op::TypeMatrix => Some(ty.arg(1)),
            Op::TypeArray => self.index(ty.arg(1)),
            Op::TypeStruct => Some(ty.args.len() as u32),
            _ => None,
        }
    }

    /// The type of a part of a composite type, if it certainly has that part.
    pub fn part_type(&self, ty: Id, index: u32) -> Option<Id> {
        let declaration = self.global(ty).filter(|_| self.part_count(ty).is_some_and(|count| index < count))?;
        Some(declaration.arg(if declaration.op == Op::TypeStruct { index as usize } else { 0 }))
    }

    /// The number of components of a vector type.
    #[inline]
    pub fn vector_size(&self, ty: Id) -> Option<u32> {
        self.global(ty).filter(|ty| ty.op == Op::TypeVector).map(|ty| ty.arg(1))
    }

    /// The declaration of a vector's component type, or of any other type itself.
    pub fn scalar_type(&self, ty: Id) -> Option<&Inst> {
        self.global(ty).and_then(|ty| if ty.op == Op::TypeVector { self.global(ty.arg(0)) } else { Some(ty) })
    }

    /// Whether values of this type may go through a variable or a phi: no handles, no logical pointers.
    pub fn is_data(&self, ty: Id) -> bool {
        const MOST_TYPES: usize = 256;
        let mut pending: SmallVec<[Id; 8]> = SmallVec::from_slice(&[ty]);
        for _ in 0..MOST_TYPES {
            let Some(next) = pending.pop() else { return true };
            let Some(ty) = self.global(next) else { return false };
            match ty.op {
                Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix => {}
                Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT => {}
                Op::TypePointer if ty.arg(0) == StorageClass::PhysicalStorageBuffer as u32 => {}
                Op::TypeArray => pending.push(ty.arg(0)),
                Op::TypeStruct => pending.extend_from_slice(&ty.args),
                _ => return false,
            }
        }
        false
    }
}

/// Constants. A specialisation constant is not one.
impl Context<'_> {
    pub fn intern(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        let key = (op, ty, Words::from_slice(args));
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.fresh(ty);
        self.interned.insert(key, id);
        self.module.globals.push(Inst::new(op, ty, id, args));
        self.globals.set(id, self.module.globals.len() as u32);
        id
    }

    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        is_plain_constant(self.global_op(id)) && self.marks(id) & mark::OTHER == 0
    }

    pub fn is_undef(&self, id: Id) -> bool {
        self.global_op(id) == Op::Undef
    }

    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Op::Undef, ty, &[])
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let ty = self.intern(Op::TypeBool, NO_ID, &[]);
        self.intern(if value { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[])
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let ty = self.intern(Op::TypeInt, NO_ID, &[32, 0]);
        self.intern(Op::Constant, ty, &[value])
    }

    /// The bits of a scalar constant. True is 1.
    pub fn scalar(&self, id: Id) -> Option<u64> {
        let constant = self.global(id)?;
        match constant.op {
            Op::ConstantTrue => Some(1),
            Op::ConstantFalse => Some(0),
            Op::Constant => Some(NumberType::of(self.global(constant.ty)?)?.bits(&constant.args)),
            Op::ConstantNull => {
                matches!(self.global_op(constant.ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat).then_some(0)
            }
            _ => None,
        }
    }

    /// The value of a constant index. A negative one is out of every range.
    pub fn index(&self, id: Id) -> Option<u32> {
        self.scalar(id).map(|bits| u32::try_from(bits).unwrap_or(u32::MAX))
    }

    /// A part of a composite that is a constant of any sort, or undefined.
    pub fn constant_part(&mut self, composite: Id, index: u32) -> Option<Id> {
        let whole = self.global(composite)?;
        let (op, ty) = (whole.op, self.part_type(whole.ty, index)?);
        match op {
            Op::ConstantComposite | Op::SpecConstantComposite => whole.args.get(index as usize).copied(),
            Op::ConstantNull if self.global_op(ty) == Op::TypePointer => None,
            Op::ConstantNull | Op::Undef => Some(self.intern(op, ty, &[])),
            _ => None,
        }
    }
}

/// Replacing values. A pass records replacements and deletions as it goes, and commits them once.
impl Context<'_> {
    pub fn replace(&mut self, id: Id, by: Id) {
        let by = self.resolve(by);
        if by != id {
            self.replacements.set(id, by);
        }
    }

    /// Deletes `inst`, and makes `value` stand for its result.
    pub fn replace_inst(&mut self, inst: &mut Inst, value: Id) {
        if self.keeps_uniformity(inst.id, value) || inst.op == Op::Phi {
            self.replace(inst.id, value);
            delete(inst);
        } else {
            rewrite(inst, Op::CopyObject, &[value]);
        }
    }

    #[inline]
    pub fn resolve(&mut self, id: Id) -> Id {
        if self.replacements.get(id) == NO_ID { id } else { self.follow(id) }
    }

    fn follow(&mut self, mut id: Id) -> Id {
        loop {
            let next = self.replacements.map(id);
            let after = self.replacements.get(next);
            if after == NO_ID {
                return next;
            }
            self.replacements.set(id, after);
            id = after;
        }
    }

    #[inline]
    pub fn resolve_operands(&mut self, inst: &mut Inst) {
        inst.for_each_id_mut(|id| *id = self.resolve(*id));
    }

    /// Applies the replacements to `function`, and drops what was deleted.
    pub fn commit(&mut self, function: &mut Function) {
        for block in &mut function.blocks {
            block.insts.retain_mut(|inst| {
                self.resolve_operands(inst);
                inst.op != Op::Nop
            });
        }
    }

    /// As [`Context::commit`], after a forward walk that resolved each instruction as it came to it.
    pub fn commit_walked(&mut self, function: &mut Function) {
        for block in &mut function.blocks {
            block.insts.retain(|inst| inst.op != Op::Nop);
            block.insts.iter_mut().take_while(|inst| inst.op == Op::Phi).for_each(|phi| self.resolve_operands(phi));
        }
    }
}

/// Leaves a hole that the next commit closes, so that indices stay valid until then.
pub(crate) fn delete(inst: &mut Inst) {
    (inst.op, inst.ty, inst.id) = (Op::Nop, NO_ID, NO_ID);
    inst.args.clear();
}

/// Makes `inst` compute its result another way.
pub(crate) fn rewrite(inst: &mut Inst, op: Op, args: &[u32]) {
    (inst.op, inst.literals, inst.args) = (op, 0, Words::from_slice(args));
}

/// An instruction with no result, at the position of `beside`.
pub(crate) fn statement(op: Op, args: &[u32], beside: &Inst) -> Inst {
    Inst { position: beside.position, origin: beside.origin, ..Inst::void(op, args) }
}
