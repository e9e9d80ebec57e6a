//! Pointers: which object, and how many bytes into it.

use ir::{Id, Op};
use sema::opencl::types::Pointer;
use sema::qualifiers::Flags;
use sema::types::{Scalar, Ty};
use smallvec::{SmallVec, smallvec};

use super::emitter::Emitter;
use super::facts::{Class, ClassId, ObjectId, Targets};

/// `constant`, plus each term's value times its stride. It stays a sum until an index is needed, so that `a[i]`
/// is neither multiplied nor divided.
#[derive(Clone, Default)]
pub(super) struct Offset {
    pub constant: i64,
    pub terms: SmallVec<[(Id, i64); 2]>,
}

impl Offset {
    pub fn plus(&self, bytes: u64) -> Offset {
        Offset { constant: self.constant.wrapping_add(bytes as i64), ..self.clone() }
    }

    pub fn known(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn is_in_steps_of(&self, stride: i64) -> bool {
        self.terms.iter().all(|(_, own)| own % stride == 0)
    }
}

#[derive(Clone, Default)]
pub(super) struct Address {
    /// The objects that it may point into.
    pub targets: Targets,
    /// One more than the number of the one that it does, or 0 for none. `None` where `targets` tells.
    pub object: Option<Id>,
    pub offset: Offset,
}

impl Address {
    pub fn of(object: ObjectId) -> Address {
        Address { targets: smallvec![object], ..Address::default() }
    }
}

/// Two variables of the module, for the object and the offset.
#[derive(Clone, Copy)]
pub(super) struct PointerVariable {
    class: ClassId,
    parts: [Id; 2],
}

/// What a type has in common with all that C takes for the same.
fn kind_of(ty: Ty) -> Ty {
    let ty = ty.innermost();
    match (ty.pointer(), ty.as_struct()) {
        (Some(pointer), _) => Pointer { pointee: kind_of(pointer.pointee), flags: Flags::empty() }.ty(),
        (_, Some(structure)) => Ty::structure(structure.name, Vec::new(), false),
        _ => ty.unnamed(),
    }
}

impl Emitter<'_> {
    pub fn advance(&self, offset: &mut Offset, index: Id, stride: i64) {
        match self.known(index) {
            Some(index) => offset.constant = offset.constant.wrapping_add(i64::from(index as i32).wrapping_mul(stride)),
            None => offset.terms.extend((stride != 0).then_some((index, stride))),
        }
    }

    /// The offset in units that divide each stride, rounded down.
    pub fn in_units(&mut self, offset: &Offset, unit: i64) -> Id {
        let mut sum = None;
        for &(value, stride) in &offset.terms {
            let (factor, is_subtracted) = (stride / unit, stride < 0 && sum.is_some());
            let factor = if is_subtracted { -factor } else { factor };
            let term = if factor == 1 { value } else { self.with_word(Op::IMul, value, factor) };
            let op = if is_subtracted { Op::ISub } else { Op::IAdd };
            sum = Some(sum.map_or(term, |sum| self.emit_word(op, &[sum, term])));
        }
        match (sum, offset.constant.div_euclid(unit)) {
            (None, constant) => self.word(constant),
            (Some(sum), 0) => sum,
            (Some(sum), constant) => self.with_word(Op::IAdd, sum, constant),
        }
    }

    pub fn with_word(&mut self, op: Op, value: Id, constant: i64) -> Id {
        let constant = self.word(constant);
        self.emit_word(op, &[value, constant])
    }

    /// Which element of this size an offset lies in, and how far into that.
    pub fn divide(&mut self, offset: &Offset, size: i64) -> (Id, Offset) {
        if offset.is_in_steps_of(size) {
            return (
                self.in_units(offset, size),
                Offset { constant: offset.constant.rem_euclid(size), terms: smallvec![] },
            );
        }
        let strides = offset.terms.iter().map(|&(_, stride)| stride).chain([offset.constant, size]);
        let unit = 1 << strides.map(i64::trailing_zeros).min().unwrap_or(0);
        let units = self.in_units(offset, unit);
        let (index, rest) =
            (self.with_word(Op::UDiv, units, size / unit), self.with_word(Op::UMod, units, size / unit));
        (index, Offset { constant: 0, terms: smallvec![(rest, unit)] })
    }

    /// How many elements of this size lie between two pointers.
    pub fn distance(&mut self, from: &Address, to: &Address, size: i64) -> Id {
        let mut offset = to.offset.clone();
        offset.constant = offset.constant.wrapping_sub(from.offset.constant);
        offset.terms.extend(from.offset.terms.iter().map(|&(value, stride)| (value, -stride)));
        if offset.is_in_steps_of(size) {
            return self.in_units(&offset, size);
        }
        let bytes = self.in_units(&offset, 1);
        self.with_word(Op::SDiv, bytes, size)
    }

    pub fn object_number(&mut self, address: &Address) -> Id {
        address.object.unwrap_or_else(|| self.word(address.targets.first().map_or(0, |&only| only as i64 + 1)))
    }

    /// Leaves out the objects that a pointer of this type cannot point into.
    pub fn narrowed(&mut self, mut address: Address, ty: Ty) -> Address {
        let space = ty.pointer().map_or(Flags::GENERIC_SPACE, |pointer| pointer.space());
        let fits = |own: Flags| own == space || (space == Flags::GENERIC_SPACE && own != Flags::CONSTANT_SPACE);
        // A built-in's parameter has no address space, and takes each.
        if self.frame.item.is_some() {
            address.targets.retain(|target| fits(self.facts.objects[*target].space));
        }
        address
    }

    pub fn new_class(&mut self) -> usize {
        self.class_count += 1;
        self.class_count - 1
    }

    fn encode(&mut self, address: &Address, class: ClassId) -> [Id; 2] {
        let Offset { constant, terms } = &address.offset;
        self.facts.widen(class, &address.targets, *constant, terms.iter().map(|&(_, stride)| stride));
        let Class { base, step, .. } = self.facts.classes[&class];
        let relative = Offset { constant: constant.wrapping_sub(base.unwrap_or(0)), terms: terms.clone() };
        [self.object_number(address), self.in_units(&relative, step.max(1))]
    }

    fn decode(&mut self, [object, steps]: [Id; 2], class: ClassId) -> Address {
        let Class { targets, base, step } = self.facts.classes.get(&class).cloned().unwrap_or_default();
        let mut offset = Offset { constant: base.unwrap_or(0), terms: smallvec![] };
        self.advance(&mut offset, steps, step);
        Address { targets, object: Some(object), offset }
    }

    pub fn pointer_variable(&mut self, name: &str) -> PointerVariable {
        let word = self.value_type(Scalar::U32.ty());
        let parts = ["object", "offset"].map(|part| {
            let variable = self.b.local_variable(word);
            if !name.is_empty() {
                self.b.name(variable, &format!("{name}.{part}"));
            }
            variable
        });
        PointerVariable { class: (self.new_class(), None), parts }
    }

    pub fn set_pointer(&mut self, variable: PointerVariable, address: &Address) {
        for (part, value) in variable.parts.into_iter().zip(self.encode(address, variable.class)) {
            self.b.emit_void(Op::Store, &[part, value]);
        }
    }

    pub fn get_pointer(&mut self, variable: PointerVariable) -> Address {
        let parts = variable.parts.map(|part| self.emit_word(Op::Load, &[part]));
        self.decode(parts, variable.class)
    }

    fn stored_class(&self, ty: Ty) -> ClassId {
        (self.routine.stored_pointers, (!self.facts.mixes_pointers).then(|| kind_of(ty)))
    }

    pub fn note_cast(&mut self, from: Ty, to: Ty) {
        let leads_to_pointers = |ty: Ty| ty.pointer().is_some_and(|pointer| pointer.pointee.contains(&Ty::is_pointer));
        if (leads_to_pointers(from) || leads_to_pointers(to)) && kind_of(from) != kind_of(to) {
            self.facts.have_grown |= !std::mem::replace(&mut self.facts.mixes_pointers, true);
        }
    }

    /// As it lies in memory, or in a struct.
    pub fn pointer_as_data(&mut self, address: &Address, ty: Ty) -> Id {
        let (parts, pair) = (self.encode(address, self.stored_class(ty)), self.value_type(Ty::vector(Scalar::U32, 2)));
        self.compose(pair, &parts)
    }

    pub fn pointer_of_data(&mut self, data: Id, ty: Ty) -> Address {
        let word = self.value_type(Scalar::U32.ty());
        let parts = [0, 1].map(|index| self.extract(data, index, word));
        let address = self.decode(parts, self.stored_class(ty));
        self.narrowed(address, ty)
    }

    /// Runs `access` on the object that a pointer points into. It gives a value of type `result`.
    pub fn with_target(
        &mut self,
        address: &Address,
        result: Ty,
        mut access: impl FnMut(&mut Self, ObjectId) -> Id,
    ) -> Id {
        let ty = self.value_type(result);
        let nothing = |emitter: &mut Self| if result.is_void() { ir::NO_ID } else { emitter.b.undef(ty) };
        match address.targets[..] {
            [] => return nothing(self),
            [only] => return access(self, only),
            _ => {}
        }
        let (merge, labels): (Id, Vec<Id>) =
            (self.b.fresh_id(), address.targets.iter().map(|_| self.b.fresh_id()).collect());
        let cases =
            address.targets.iter().zip(&labels).skip(1).flat_map(|(&target, &label)| [target as u32 + 1, label]);
        let operands: Vec<u32> = [self.object_number(address), labels[0]].into_iter().chain(cases).collect();
        self.b.emit_void(Op::SelectionMerge, &[merge, 0]);
        self.b.emit_void(Op::Switch, &operands);
        let mut incoming = Vec::new();
        for (&target, label) in address.targets.iter().zip(labels) {
            self.b.begin_block(label);
            incoming.extend([access(self, target), self.b.current_block()]);
            self.b.emit_void(Op::Branch, &[merge]);
        }
        self.b.begin_block(merge);
        if result.is_void() { ir::NO_ID } else { self.b.emit(Op::Phi, ty, &incoming) }
    }
}
