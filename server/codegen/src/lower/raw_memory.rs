//! Memory that is reached by a byte's address: byte-address buffers, device addresses, and HLSL's atomics.

use ir::{Id, NO_ID, Op};
use sema::layout::Layout;
use sema::qualifiers::Packing;
use sema::types::{Scalar, Ty};
use spirv::{Capability, Scope, StorageClass};

use super::builtins::Call;
use super::flatten::Supply;
use super::indirect::Indirect;
use super::operators::{Ids, Typed};
use super::places::Place;
use super::types::Form;
use super::unit::Lowerer;

/// The offset of each scalar of a value, in the order of [`Ty::leaves`].
fn add_offsets(ty: Ty, layout: Layout, start: u32, offsets: &mut Vec<u32>) {
    if let Some(numeric) = ty.numeric() {
        let (columns, rows, size) = (u32::from(numeric.columns), u32::from(numeric.rows), numeric.scalar.bits() / 8);
        let place = |cell: u32| if layout.is_row_major { cell % rows * columns + cell / rows } else { cell };
        offsets.extend((0..columns * rows).map(|cell| start + place(cell) * size));
    } else if let Some(class) = ty.as_struct() {
        for (member, offset) in class.members.iter().zip(layout.offsets(class)) {
            add_offsets(member.ty, layout.of_member(member), start + offset, offsets);
        }
    } else if let Some((element, length)) = ty.as_array() {
        (0..length.known().unwrap_or(0))
            .for_each(|index| add_offsets(element, layout, start + index * layout.array_stride(element), offsets));
    }
}

impl Lowerer<'_> {
    fn with_constant(&mut self, op: Op, value: Id, constant: u32) -> Id {
        let constant = self.b.constant_u32(constant);
        self.emit(op, Scalar::U32.ty(), &[value, constant])
    }

    /// The word at `index`, moved on by `words`.
    fn word(&mut self, buffer: &Place, index: Id, words: u32) -> Place {
        let (mut place, index) =
            (buffer.clone(), if words == 0 { index } else { self.with_constant(Op::IAdd, index, words) });
        self.enter_member(&mut place, 0);
        self.enter_element(&mut place, index);
        place
    }

    /// The word that holds a 16-bit value, and how far up in it that lies.
    fn half_word(&mut self, buffer: &Place, address: Id, offset: u32) -> (Place, Id) {
        let address = self.with_constant(Op::IAdd, address, offset);
        let (index, byte) =
            (self.with_constant(Op::ShiftRightLogical, address, 2), self.with_constant(Op::BitwiseAnd, address, 2));
        (self.word(buffer, index, 0), self.with_constant(Op::ShiftLeftLogical, byte, 3))
    }

    pub fn bytes(&mut self, call: &Call<'_>) -> Id {
        let (Some(buffer), Some(address)) =
            (call.named("this").and_then(|this| this.place.as_ref()), call.id("address"))
        else {
            return NO_ID;
        };
        let stored = call.named("value").map(|value| value.value);
        let ty = stored.map_or(call.overload.result, |value| value.ty);
        if ty.leaf_count() > Ty::MOST_LEAVES {
            return self.unsupported("so large a value in a byte-address buffer");
        }
        let mut offsets = Vec::new();
        add_offsets(ty, Layout { packing: Packing::Direct3dStructured, is_row_major: true }, 0, &mut offsets);
        let index = self.with_constant(Op::ShiftRightLogical, address, 2);
        let (mut supply, mut loaded) = (Supply::new(stored.as_slice(), false), Vec::new());
        for (leaf, offset) in ty.leaves().into_iter().zip(offsets) {
            match self.next_leaf(&mut supply) {
                Some(value) => self.store_scalar(buffer, (address, index), offset, value),
                None => loaded.push(Typed { id: self.load_scalar(buffer, (address, index), offset, leaf), ty: leaf }),
            }
        }
        if stored.is_some() { NO_ID } else { self.take(ty, &mut Supply::new(&loaded, false)) }
    }

    fn load_scalar(&mut self, buffer: &Place, (address, index): (Id, Id), offset: u32, ty: Ty) -> Id {
        let (uint, bits) = (Scalar::U32.ty(), ty.scalar().map_or(32, Scalar::bits));
        let raw = if bits == 16 {
            let (word, shift) = self.half_word(buffer, address, offset);
            let word = self.load(&word);
            let id = self.emit(Op::ShiftRightLogical, uint, &[word, shift]);
            Typed { id: self.convert(Typed { id, ty: uint }, Scalar::U16.ty()), ty: Scalar::U16.ty() }
        } else {
            let places: Vec<Place> = (0..bits / 32).map(|word| self.word(buffer, index, offset / 4 + word)).collect();
            let (words, ty): (Ids, _) =
                (places.iter().map(|place| self.load(place)).collect(), Ty::vector(Scalar::U32, places.len() as u8));
            Typed { id: if bits == 32 { words[0] } else { self.composite(ty, &words) }, ty }
        };
        self.reinterpret(raw, ty)
    }

    fn store_scalar(&mut self, buffer: &Place, (address, index): (Id, Id), offset: u32, value: Typed) {
        let (uint, bits) = (Scalar::U32.ty(), value.ty.scalar().map_or(32, Scalar::bits));
        if bits != 16 {
            let ty = Ty::vector(Scalar::U32, (bits / 32) as u8);
            let words = Typed { id: self.reinterpret(value, ty), ty };
            for word in 0..bits / 32 {
                let (place, id) = (
                    self.word(buffer, index, offset / 4 + word),
                    self.swizzle(words, sema::hir::Swizzle::new([word as u8])),
                );
                self.store(&place, id);
            }
            return;
        }
        // Another thread may be writing the other half of the word.
        let (word, shift) = self.half_word(buffer, address, offset);
        let narrow = Typed { id: self.reinterpret(value, Scalar::U16.ty()), ty: Scalar::U16.ty() };
        let [mask, wide] = [self.b.constant_u32(0xffff), self.convert(narrow, uint)]
            .map(|low| self.emit(Op::ShiftLeftLogical, uint, &[low, shift]));
        let (pointer, kept) = (self.pointer(&word), self.emit(Op::Not, uint, &[mask]));
        let [scope, semantics] = [Scope::Device as u32, 0].map(|number| self.b.constant_u32(number));
        self.emit(Op::AtomicAnd, uint, &[pointer, scope, semantics, kept]);
        self.emit(Op::AtomicOr, uint, &[pointer, scope, semantics, wide]);
    }

    /// The same bits as another type. A `bool` counts as 0 or 1.
    pub fn reinterpret(&mut self, value: Typed, to: Ty) -> Id {
        if [value.ty, to].iter().any(|ty| ty.scalar() == Some(Scalar::Bool)) {
            return self.convert(value, to);
        }
        if self.ty(value.ty) == self.ty(to) { value.id } else { self.emit(Op::Bitcast, to, &[value.id]) }
    }

    pub fn at_address(&mut self, call: &Call<'_>) -> Id {
        let stored = call.named("value").map(|value| value.value);
        let ty = stored.map_or(call.overload.result, |value| value.ty);
        let form = Form { layout: Some(Layout { packing: Packing::Scalar, is_row_major: true }), ..Form::default() };
        let pointee = self.stored_ty(ty, form);
        let pointer = self.b.type_pointer(StorageClass::PhysicalStorageBuffer, pointee);
        self.b.module_mut().addressing_model = spirv::AddressingModel::PhysicalStorageBuffer64;
        let root = self.emit_typed(Op::ConvertUToPtr, pointer, &[call.id("address").unwrap_or(NO_ID)]);
        let place = Place::new(root, StorageClass::PhysicalStorageBuffer, ty, form)
            .aligned(call.id("alignment").and_then(|id| self.literal(id)).unwrap_or(4));
        match stored {
            Some(value) => self.store(&place, value.id),
            None => return self.load(&place),
        }
        NO_ID
    }

    pub fn interlocked(&mut self, call: &Call<'_>) {
        let place = match (call.named("destination"), call.named("this"), call.id("address")) {
            (Some(destination), ..) => destination.place.clone(),
            (_, Some(this), Some(address)) => {
                let index = self.with_constant(Op::ShiftRightLogical, address, 2);
                this.place.as_ref().map(|buffer| self.word(buffer, index, 0))
            }
            _ => None,
        };
        let Some((place, scalar)) = place.and_then(|place| place.ty.scalar().map(|scalar| (place, scalar))) else {
            return;
        };
        let pointer = match place.indirect.as_deref() {
            Some((Indirect::Texel { image, position, selector, .. }, _)) => {
                let (texel, sample) = (self.ty(scalar.ty()), selector.unwrap_or_else(|| self.b.constant_u32(0)));
                let (ty, image) = (self.b.type_pointer(StorageClass::Image, texel), self.pointer(image));
                self.emit_typed(Op::ImageTexelPointer, ty, &[image, *position, sample])
            }
            _ => self.pointer(&place),
        };
        if scalar.bits() == 64 {
            self.b.capability(Capability::Int64Atomics);
        }
        let scope = if place.is_shared_by_group() { Scope::Workgroup } else { Scope::Device };
        let [scope, relaxed] = [scope as u32, 0].map(|number| self.b.constant_u32(number));
        let mut operands = vec![pointer, scope, relaxed];
        operands.extend(call.id("compare").map(|_| relaxed));
        operands.extend(
            ["value", "compare"]
                .iter()
                .filter_map(|name| call.named(name))
                .map(|argument| self.reinterpret(argument.value, scalar.ty()))
                .collect::<Ids>(),
        );
        let op = self.opcode(call.overload.instruction);
        let old = Typed { id: self.emit(op, scalar.ty(), &operands), ty: scalar.ty() };
        if let Some(original) = call.named("original") {
            let id = self.reinterpret(old, original.value.ty);
            self.write_output(original, id);
        }
    }
}
