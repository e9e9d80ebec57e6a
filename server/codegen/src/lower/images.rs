//! The `image` recipe: sampling, fetching and querying, with each argument's role given by its name.

use ir::{Id, Op};
use sema::hir::Swizzle;
use sema::types::{Dimension, Image, ImageClass, Scalar};
use spirv::{Capability, ImageOperands};

use super::builtins::Call;
use super::operators::Typed;
use super::types::has_sampler;
use super::unit::Lowerer;

impl Lowerer<'_> {
    pub fn image(&mut self, call: &Call<'_>) -> Id {
        let target = &call.arguments[0];
        let Some(image) = target.value.ty.image() else { return self.unexpected("an image operation on no image") };
        let name = call.overload.instruction_in(self.stage());
        // A 2D texture has levels, so its size must be asked of one.
        let has_one_level = image.dimension == Dimension::Rect && image.class != ImageClass::Storage;
        let op = if has_one_level && name == "OpImageQuerySize" { Op::ImageQuerySizeLod } else { self.opcode(&name) };
        let mut handle = target.value.id;
        let filters = name.contains("Sample") && op != Op::ImageQuerySamples
            || name.contains("Gather")
            || op == Op::ImageQueryLod;
        if has_sampler(image) && !filters {
            let ty = self.image_type(image, None);
            handle = self.emit_typed(Op::Image, ty, &[handle]);
        }
        let has_format = target.place.as_ref().is_some_and(|place| place.form.format.is_some());
        if image.class == ImageClass::Storage && image.dimension != Dimension::Subpass && !has_format {
            match op {
                Op::ImageRead | Op::ImageSparseRead => self.b.capability(Capability::StorageImageReadWithoutFormat),
                Op::ImageWrite => self.b.capability(Capability::StorageImageWriteWithoutFormat),
                _ => {}
            }
        }

        let normalised = (has_one_level && filters).then(|| self.normalised(call, image));
        let call = normalised.as_ref().unwrap_or(call);
        let mut operands = vec![handle];
        if op == Op::ImageQuerySizeLod {
            operands.push(call.id("lod").unwrap_or_else(|| self.b.constant_i32(0)));
        } else {
            operands.extend(self.leading_operands(call, image, &name));
            operands.extend(self.optional_operands(call, &name));
        }
        // The old `shadow2D` and its kin give the comparison as a luminance.
        if image.is_shadow && name.contains("Sample") && call.overload.result.part_count() == Some(4) {
            let (lit, opaque) = (self.emit(op, Scalar::F32.ty(), &operands), self.b.constant_f32(1.0));
            return self.composite(call.overload.result, &[lit, lit, lit, opaque]);
        }
        let Some(texel) = call.named("texel") else { return self.emit(op, call.overload.result, &operands) };
        let ty = self.pair_type([Scalar::I32.ty(), texel.value.ty]);
        let pair = self.emit_typed(op, ty, &operands);
        let value = self.emit(Op::CompositeExtract, texel.value.ty, &[pair, 1]);
        self.write_output(texel, value);
        self.emit(Op::CompositeExtract, Scalar::I32.ty(), &[pair, 0])
    }

    /// The coordinates, and then the reference depth, the component or the texel to write.
    fn leading_operands(&mut self, call: &Call<'_>, image: Image, name: &str) -> Vec<Id> {
        if image.dimension == Dimension::Subpass {
            return vec![self.filled(Scalar::I32, 2, 0)];
        }
        let Some(position) = call.named("P").map(|position| position.value) else { return Vec::new() };
        let last = position.ty.numeric().map_or(0, |vector| vector.rows - 1);
        let is_projected = name.contains("Proj");
        // The divisor must follow the coordinates directly.
        let coordinates = if is_projected {
            self.swizzle(position, Swizzle::new((0..image.axes()).chain([last])))
        } else {
            position.id
        };
        let extra = match call.id("compare").or(call.id("data")).or(call.id("comp")) {
            None if name.contains("Dref") => {
                Some(self.extract(position, if is_projected { 2 } else { last.into() })).map(|Typed { id, .. }| id)
            }
            None if name.contains("Gather") => Some(self.b.constant_i32(0)),
            given => given,
        };
        std::iter::once(coordinates).chain(extra).collect()
    }

    /// The mask and the operands that it announces, in the order of its bits.
    fn optional_operands(&mut self, call: &Call<'_>, name: &str) -> Vec<u32> {
        let needs_lod = name.contains("ExplicitLod") && call.id("dPdx").is_none();
        let lod = call.id("lod").or_else(|| needs_lod.then(|| self.b.constant_f32(0.0)));
        let offset = call.id("offset");
        let is_constant = offset.is_some_and(|offset| self.b.is_constant(offset));
        let candidates = [
            (ImageOperands::BIAS, call.id("bias")),
            (ImageOperands::LOD, lod),
            (ImageOperands::GRAD, call.id("dPdx")),
            (ImageOperands::GRAD, call.id("dPdy")),
            (if is_constant { ImageOperands::CONST_OFFSET } else { ImageOperands::OFFSET }, offset),
            (ImageOperands::CONST_OFFSETS, call.id("offsets")),
            (ImageOperands::SAMPLE, call.id("sample")),
            (ImageOperands::MIN_LOD, call.id("lodClamp")),
        ];
        let present = candidates.iter().filter_map(|(bit, id)| Some((bit.bits(), (*id)?)));
        let image = call.arguments[0]
            .place
            .as_ref()
            .filter(|_| name.ends_with("Read") || name.ends_with("Fetch") || name.ends_with("Write"));
        let (modelled, scope) =
            image.map_or((ImageOperands::NONE, None), |image| self.modelled_texel(image, name.ends_with("Write")));
        let mask = present.clone().fold(modelled.bits(), |mask, (bit, _)| mask | bit);
        (mask != 0).then_some(mask).into_iter().chain(present.map(|(_, id)| id)).chain(scope).collect()
    }
}
