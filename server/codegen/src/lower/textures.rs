//! The methods of HLSL's textures, with each argument's role given by its name.

use ir::{Id, NO_ID, Op};
use sema::hir::Swizzle;
use sema::objects::Object;
use sema::qualifiers::ImageFormat;
use sema::types::{Dimension, Image, ImageClass, Scalar, Ty};
use spirv::{Capability, ImageOperands};

use super::builtins::Call;
use super::operators::{Ids, Typed};
use super::places::Place;
use super::unit::Lowerer;

type Optional = Vec<(ImageOperands, Id)>;

/// Appends the mask, and the operands that it announces in the order of its bits.
fn with_optional(mut operands: Ids, mut optional: Optional) -> Ids {
    optional.sort_by_key(|(bit, _)| bit.bits());
    operands.extend(optional.iter().map(|(bit, _)| bit.bits()).reduce(|mask, bit| mask | bit));
    operands.extend(optional.into_iter().map(|(_, id)| id));
    operands
}

impl Lowerer<'_> {
    fn note_format(&mut self, place: &Place, image: Image, capability: Capability) {
        let is_unknown = place.form.format.is_none_or(|format| format == ImageFormat::UNKNOWN);
        if is_unknown && image.class == ImageClass::Storage && image.dimension != Dimension::Subpass {
            self.b.capability(capability);
        }
    }

    /// From the four numbers that SPIR-V gives to the texture's own element.
    fn narrowed(&mut self, texel: Typed, to: Ty) -> Id {
        let (Some(given), Some(wanted)) = (texel.ty.numeric(), to.numeric()) else { return texel.id };
        let id = self.swizzle(texel, Swizzle::new(0..wanted.rows));
        self.convert(Typed { id, ty: Ty::vector(given.scalar, wanted.rows) }, to)
    }

    fn selector(&mut self, image: Image, given: Option<Id>) -> Optional {
        let has_levels = image.class == ImageClass::Texture && image.dimension != Dimension::Buffer;
        let bit = if image.is_multisampled { ImageOperands::SAMPLE } else { ImageOperands::LOD };
        Vec::from_iter(
            (image.is_multisampled || has_levels).then(|| (bit, given.unwrap_or_else(|| self.b.constant_u32(0)))),
        )
    }

    pub fn read_texel(&mut self, place: &Place, object: Object, position: Id, selector: Option<Id>) -> Id {
        let Some(image) = object.image() else { return NO_ID };
        self.note_format(place, image, Capability::StorageImageReadWithoutFormat);
        let operands = with_optional(Ids::from_slice(&[self.load(place), position]), self.selector(image, selector));
        let (op, ty) = (
            if image.class == ImageClass::Storage { Op::ImageRead } else { Op::ImageFetch },
            Ty::vector(image.scalar, 4),
        );
        let id = self.emit(op, ty, &operands);
        self.narrowed(Typed { id, ty }, object.element)
    }

    pub fn write_texel(&mut self, place: &Place, object: Object, position: Id, sample: Option<Id>, value: Typed) {
        let (Some(image), Some(shape)) = (object.image(), value.ty.numeric()) else { return };
        self.note_format(place, image, Capability::StorageImageWriteWithoutFormat);
        let texel = self.convert(value, shape.with(image.scalar));
        let operands =
            with_optional(Ids::from_slice(&[self.load(place), position, texel]), self.selector(image, sample));
        self.b.emit_void(Op::ImageWrite, &operands);
    }

    pub fn texture(&mut self, call: &Call<'_>) -> Id {
        let Some((this, place, image)) =
            call.named("this").and_then(|this| Some((this, this.place.as_ref()?, this.value.ty.object()?.image()?)))
        else {
            return self.unexpected("a texture's method on no texture");
        };
        let (mut name, result) = (call.overload.instruction.to_owned(), call.overload.result);
        let component = call.overload.operands.and_then(|number| number.parse().ok()).unwrap_or(0);
        if !self.context.has_derivatives {
            if name == "OpImageQueryLod" {
                return self.b.constant_f32(0.0);
            }
            name = name.replace("Implicit", "Explicit");
        }
        let mut handle = this.value.id;
        if let Some(sampler) = call.id("s") {
            let plain = self.b.type_of(handle);
            let ty = self.b.intern(Op::TypeSampledImage, NO_ID, &[plain]);
            handle = self.emit_typed(Op::SampledImage, ty, &[handle, sampler]);
        }
        if name == "OpImageQueryLod" {
            let levels =
                self.emit(Op::ImageQueryLod, Ty::vector(Scalar::F32, 2), &[handle, call.id("P").unwrap_or(NO_ID)]);
            return self.emit(Op::CompositeExtract, result, &[levels, component]);
        }
        let (position, optional) = if matches!(name.as_str(), "OpImageFetch" | "OpImageRead") {
            self.note_format(place, image, Capability::StorageImageReadWithoutFormat);
            self.fetch_operands(call, image)
        } else {
            (call.id("P").unwrap_or(NO_ID), self.sampling_operands(call, &name))
        };
        let mut operands = Ids::from_slice(&[handle, position]);
        operands.extend(call.id("compare").or_else(|| name.contains("Gather").then(|| self.b.constant_u32(component))));
        let ty = Ty::vector(image.scalar, if name.contains("SampleDref") { 1 } else { 4 });
        let offsets: Ids =
            ["offset", "offset2", "offset3", "offset4"].iter().filter_map(|name| call.id(name)).collect();
        let id = match offsets.as_slice() {
            [_, _, _, _] => self.gather_apart(call, &name, ty, &operands, &offsets),
            _ => self.image_result(call, &name, ty, &with_optional(operands, optional)),
        };
        self.narrowed(Typed { id, ty }, result)
    }

    fn image_result(&mut self, call: &Call<'_>, name: &str, ty: Ty, operands: &[u32]) -> Id {
        let Some(status) = call.named("status") else {
            let op = self.opcode(name);
            return self.emit(op, ty, operands);
        };
        let (op, pair) =
            (self.opcode(&name.replace("OpImage", "OpImageSparse")), self.pair_type([status.value.ty, ty]));
        let both = self.emit_typed(op, pair, operands);
        let code = self.emit(Op::CompositeExtract, status.value.ty, &[both, 0]);
        self.write_output(status, code);
        self.emit(Op::CompositeExtract, ty, &[both, 1])
    }

    /// Each texel has an offset of its own.
    fn gather_apart(&mut self, call: &Call<'_>, name: &str, ty: Ty, operands: &Ids, offsets: &[Id]) -> Id {
        if offsets.iter().all(|&offset| self.b.is_constant(offset)) {
            let all = self.composite(Ty::array(Ty::vector(Scalar::I32, 2), sema::types::Length::Fixed(4)), offsets);
            return self.image_result(
                call,
                name,
                ty,
                &with_optional(operands.clone(), vec![(ImageOperands::CONST_OFFSETS, all)]),
            );
        }
        let mut texels = Ids::new();
        for (&offset, index) in offsets.iter().zip(0..) {
            let id = self.image_result(
                call,
                name,
                ty,
                &with_optional(operands.clone(), vec![(ImageOperands::OFFSET, offset)]),
            );
            texels.push(self.extract(Typed { id, ty }, index).id);
        }
        self.composite(ty, &texels)
    }

    fn fetch_operands(&mut self, call: &Call<'_>, image: Image) -> (Id, Optional) {
        let (count, ty) = (image.coordinates(), Ty::vector(Scalar::I32, image.coordinates()));
        let (mut position, selector) = match call.named("leveled").map(|leveled| leveled.value) {
            Some(leveled) => {
                (self.swizzle(leveled, Swizzle::new(0..count)), Some(self.extract(leveled, count.into()).id))
            }
            None => (call.id("P").unwrap_or_else(|| self.filled(Scalar::I32, 2, 0)), call.id("sample")),
        };
        let mut optional = self.selector(image, selector);
        match call.named("offset").map(|offset| offset.value) {
            Some(offset) if self.b.is_constant(offset.id) => optional.push((ImageOperands::CONST_OFFSET, offset.id)),
            Some(offset) => {
                let zero = Typed { id: self.b.constant_i32(0), ty: Scalar::I32.ty() };
                let padded = self.flatten(ty, &[offset, zero], false);
                position = self.emit(Op::IAdd, ty, &[position, padded]);
            }
            None => {}
        }
        (position, optional)
    }

    fn sampling_operands(&mut self, call: &Call<'_>, name: &str) -> Optional {
        let is_explicit = name.contains("Explicit");
        let needs_lod = is_explicit && call.id("dPdx").is_none();
        let lod =
            call.id("lod").or_else(|| needs_lod.then(|| call.id("bias").unwrap_or_else(|| self.b.constant_f32(0.0))));
        let is_constant = call.id("offset").is_some_and(|offset| self.b.is_constant(offset));
        let candidates = [
            (ImageOperands::BIAS, call.id("bias").filter(|_| !is_explicit)),
            (ImageOperands::LOD, lod),
            (ImageOperands::GRAD, call.id("dPdx")),
            (ImageOperands::GRAD, call.id("dPdy")),
            (if is_constant { ImageOperands::CONST_OFFSET } else { ImageOperands::OFFSET }, call.id("offset")),
            (ImageOperands::MIN_LOD, call.id("lodClamp").filter(|_| !needs_lod)),
        ];
        candidates.into_iter().filter_map(|(bit, id)| Some((bit, id?))).collect()
    }

    pub fn dimensions(&mut self, call: &Call<'_>) {
        let Some((this, object)) = call.named("this").and_then(|this| Some((this, this.value.ty.object()?))) else {
            return;
        };
        let (uint, handle) = (Scalar::U32.ty(), this.value.id);
        let size = match object.image() {
            Some(image) => {
                let (op, ty) = (
                    self.opcode(call.overload.instruction),
                    Ty::vector(Scalar::U32, image.coordinates() - u8::from(image.dimension == Dimension::Cube)),
                );
                let lod =
                    (op == Op::ImageQuerySizeLod).then(|| call.id("lod").unwrap_or_else(|| self.b.constant_u32(0)));
                Typed { id: self.emit(op, ty, &[handle].into_iter().chain(lod).collect::<Ids>()), ty }
            }
            None => Typed { id: self.emit(Op::ArrayLength, uint, &[handle, 0]), ty: uint },
        };
        let stride = this.place.as_ref().and_then(|place| {
            Some(place.form.layout?.of_member(place.ty.as_struct()?.members.first()?).array_stride(object.element))
        });
        for (output, axis) in call.outputs().zip(0..) {
            let id = match output.name {
                "levels" => self.emit(Op::ImageQueryLevels, uint, &[handle]),
                "samples" => self.emit(Op::ImageQuerySamples, uint, &[handle]),
                "stride" => self.b.constant_u32(stride.unwrap_or(0)),
                "bytes" => {
                    let word = self.b.constant_u32(4);
                    self.emit(Op::IMul, uint, &[size.id, word])
                }
                _ => self.swizzle(size, Swizzle::new([axis])),
            };
            self.write_output(output, id);
        }
    }
}
