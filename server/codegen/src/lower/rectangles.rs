//! Rectangle textures. Vulkan has none, so each is a 2D texture of one level whose coordinates are divided by its size.

use ir::{Id, Op};
use sema::types::{Image, Scalar, Ty};

use super::builtins::{Argument, Call};
use super::operators::{Ids, Typed};
use super::unit::Lowerer;

impl Lowerer<'_> {
    /// The same call, with coordinates and derivatives that run from 0 to 1.
    pub fn normalised<'c>(&mut self, call: &Call<'c>, image: Image) -> Call<'c> {
        let (texels, ty) = (Ty::vector(Scalar::I32, 2), self.image_type(image, None));
        let operands = [self.emit_typed(Op::Image, ty, &[call.arguments[0].value.id]), self.b.constant_i32(0)];
        let size = Typed { id: self.emit(Op::ImageQuerySizeLod, texels, &operands), ty: texels };
        let size = self.convert(size, Ty::vector(Scalar::F32, 2));
        let arguments = call.arguments.iter().map(|argument| {
            let is_in_texels = matches!(argument.name, "P" | "dPdx" | "dPdy");
            let id = if is_in_texels { self.divide_axes(argument.value, size) } else { argument.value.id };
            Argument { value: Typed { id, ..argument.value }, place: argument.place.clone(), ..*argument }
        });
        Call { overload: call.overload, arguments: arguments.collect() }
    }

    /// A reference depth or a divisor after the two axes stays as it is.
    fn divide_axes(&mut self, vector: Typed, size: Id) -> Id {
        let (one, width) = (self.b.constant_f32(1.0), vector.ty.leaf_count());
        let parts: Ids = std::iter::once(size).chain(std::iter::repeat_n(one, width - 2)).collect();
        let divisor = if width == 2 { size } else { self.emit(Op::CompositeConstruct, vector.ty, &parts) };
        self.emit(Op::FDiv, vector.ty, &[vector.id, divisor])
    }
}
