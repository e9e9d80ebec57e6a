//! Images and samplers. Each is a kernel's argument or a literal, so which one is meant is always known.

use ir::{Id, NO_ID, Op};
use sema::opencl::kernels::Argument;
use sema::opencl::types::{Access, Picture};
use sema::types::{Dimension, Scalar, Ty};
use spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, StorageClass};

use super::builtins::Call;
use super::emitter::{Emitter, Value};
use super::facts::ChannelQuery;

/// The type in which an image gives and takes texels of this type.
fn sampled(texel: Ty) -> Scalar {
    texel.scalar().filter(|scalar| scalar.is_integer()).unwrap_or(Scalar::F32)
}

impl Emitter<'_> {
    fn picture(&self, argument: usize) -> Option<Picture> {
        self.kernel.signature.parameters[argument].ty.picture()
    }

    /// An image has a variable for each type of texel that is read or written, all with one binding. It gives the
    /// variable, the image's type and that of four channels.
    pub fn image_variable(&mut self, argument: usize, texel: Option<Scalar>) -> (Id, Id, Id) {
        let (Some(picture), Argument::Image { binding, is_storage, .. }) =
            (self.picture(argument), self.kernel.arguments[argument])
        else {
            return (self.unexpected("an image that is no argument"), NO_ID, NO_ID);
        };
        let first = self.facts.texels.iter().find(|(known, _)| *known == argument).map(|(_, scalar)| *scalar);
        if let (None, Some(texel)) = (first, texel) {
            self.facts.texels.push((argument, texel));
            self.facts.have_grown |= texel != Scalar::F32;
        }
        let scalar = texel.or(first).unwrap_or(Scalar::F32);
        let channel = if scalar.is_float() { self.b.type_float(32) } else { self.b.type_int(32, scalar.is_signed()) };
        let (dimension, capabilities) = match picture.dimension {
            Dimension::One => (Dim::Dim1D, Some([Capability::Sampled1D, Capability::Image1D])),
            Dimension::Buffer => (Dim::DimBuffer, Some([Capability::SampledBuffer, Capability::ImageBuffer])),
            Dimension::Three => (Dim::Dim3D, None),
            _ => (Dim::Dim2D, None),
        };
        capabilities.inspect(|capabilities| self.b.capability(capabilities[usize::from(is_storage)]));
        let (depth, arrayed, usage) = (picture.is_depth.into(), picture.is_arrayed.into(), 1 + u32::from(is_storage));
        let operands = [channel, dimension as u32, depth, arrayed, 0, usage, ImageFormat::Unknown as u32];
        let ty = self.b.intern(Op::TypeImage, NO_ID, &operands);
        let symbol = self.symbol(format_args!("image {argument} {scalar:?}"));
        let variable = self.b.global_variable(&symbol, StorageClass::UniformConstant, ty, None);
        self.b.name(variable, self.kernel.signature.parameters[argument].name.as_str());
        self.bind(variable, self.shared.set, binding);
        match picture.access {
            Access::Write => self.b.decorate(variable, Decoration::NonReadable, &[]),
            Access::ReadWrite => self.b.decorate(variable, Decoration::Coherent, &[]),
            Access::Read => {}
        }
        (variable, ty, self.b.type_vector(channel, 4))
    }

    pub fn sampler_variable(&mut self, sampler: &Value) -> Id {
        let (symbol, name, set, binding) = match *sampler {
            Value::Argument(index) if let Argument::Sampler { binding } = self.kernel.arguments[index] => {
                let name = self.kernel.signature.parameters[index].name.to_string();
                (self.symbol(format_args!("sampler {index}")), name, self.shared.set, binding)
            }
            Value::LiteralSampler(bits)
                if let Some(binding) = self.shared.samplers.iter().position(|&it| it == bits) =>
            {
                (format!("literal sampler {bits}"), format!("sampler_{bits}"), 0, binding as u32)
            }
            _ => return self.unexpected("a sampler that has no binding"),
        };
        let ty = self.b.intern(Op::TypeSampler, NO_ID, &[]);
        let variable = self.b.global_variable(&symbol, StorageClass::UniformConstant, ty, None);
        self.b.name(variable, &name);
        self.bind(variable, set, binding);
        variable
    }

    pub fn image_call(&mut self, call: &Call) -> Id {
        let Some((argument, picture)) = call.named("image").and_then(|image| match *image {
            Value::Argument(index) => Some((index, self.picture(index)?)),
            _ => None,
        }) else {
            return self.unexpected("an image that is no argument");
        };
        match call.overload.instruction {
            "OpImageWrite" => self.write_image(call, argument, picture),
            "OpImageQuerySize" => self.image_size(call, argument, picture),
            "OpLoad" => {
                let query =
                    if call.overload.name.ends_with("order") { ChannelQuery::Order } else { ChannelQuery::DataType };
                let queries = &mut self.facts.channel_queries;
                if !queries.contains(&(argument, query)) {
                    queries.push((argument, query));
                    self.facts.have_grown = true;
                }
                let index = queries.iter().position(|&known| known == (argument, query));
                self.channel_answer(index.unwrap_or(0))
            }
            _ => self.read_image(call, argument, picture),
        }
    }

    /// OpenCL pads three coordinates to four.
    fn coordinates(&mut self, call: &Call, picture: Picture) -> (Id, Ty) {
        let (given, ty) = self.argument_named(call, "coordinates");
        match ty.scalar().filter(|_| picture.coordinates() == 3).map(|scalar| Ty::vector(scalar, 3)) {
            Some(three) => (self.swizzle(given, ty, &[0, 1, 2], three), three),
            None => (given, ty),
        }
    }

    fn read_image(&mut self, call: &Call, argument: usize, picture: Picture) -> Id {
        let (result, scalar) = (call.overload.result, sampled(call.overload.result));
        let (variable, image_type, channels) = self.image_variable(argument, Some(scalar));
        let (mut coordinates, ty) = self.coordinates(call, picture);
        let image = self.b.emit(Op::Load, image_type, &[variable]);
        let mut texel = if let Some(sampler) = call.named("sampler") {
            let floats = Ty::vector(Scalar::F32, ty.lanes());
            coordinates = self.convert(coordinates, ty, floats);
            let (variable, sampler_type) = (self.sampler_variable(sampler), self.b.intern(Op::TypeSampler, NO_ID, &[]));
            let (sampler, combined) = (
                self.b.emit(Op::Load, sampler_type, &[variable]),
                self.b.intern(Op::TypeSampledImage, NO_ID, &[image_type]),
            );
            let (combined, level) =
                (self.b.emit(Op::SampledImage, combined, &[image, sampler]), self.b.constant_f32(0.0));
            self.b.emit(
                Op::ImageSampleExplicitLod,
                channels,
                &[combined, coordinates, ImageOperands::LOD.bits(), level],
            )
        } else if picture.access == Access::ReadWrite {
            self.b.capability(Capability::StorageImageReadWithoutFormat);
            self.b.emit(Op::ImageRead, channels, &[image, coordinates])
        } else {
            let operands = [image, coordinates, ImageOperands::LOD.bits(), self.word(0)];
            self.b.emit(
                Op::ImageFetch,
                channels,
                &operands[..if picture.dimension == Dimension::Buffer { 2 } else { 4 }],
            )
        };
        let four = Ty::vector(scalar, 4);
        if scalar.is_signed() {
            texel = self.emit(Op::Bitcast, four, &[texel]);
        }
        if result.lanes() == 1 { self.swizzle(texel, four, &[0], result) } else { self.convert(texel, four, result) }
    }

    fn write_image(&mut self, call: &Call, argument: usize, picture: Picture) -> Id {
        let (given, ty) = self.argument_named(call, "colour");
        let (scalar, four) = (sampled(ty), Ty::vector(sampled(ty), 4));
        let (variable, image_type, channels) = self.image_variable(argument, Some(scalar));
        let mut texel = if ty.lanes() == 1 { self.splat(given, four) } else { self.convert(given, ty, four) };
        if scalar.is_signed() {
            texel = self.b.emit(Op::Bitcast, channels, &[texel]);
        }
        let operands = [self.b.emit(Op::Load, image_type, &[variable]), self.coordinates(call, picture).0, texel];
        self.b.capability(Capability::StorageImageWriteWithoutFormat);
        self.b.emit(Op::ImageWrite, NO_ID, &operands)
    }

    fn image_size(&mut self, call: &Call, argument: usize, picture: Picture) -> Id {
        let (variable, image_type, _) = self.image_variable(argument, None);
        let (image, ty) =
            (self.b.emit(Op::Load, image_type, &[variable]), Ty::vector(Scalar::U32, picture.coordinates()));
        let level = self.word(0);
        let size = match picture.access == Access::Read && picture.dimension != Dimension::Buffer {
            true => self.emit(Op::ImageQuerySizeLod, ty, &[image, level]),
            false => self.emit(Op::ImageQuerySize, ty, &[image]),
        };
        let mut lanes = self.lanes(size, ty);
        match call.overload.name {
            "get_image_width" => lanes[0],
            "get_image_height" => lanes[1],
            "get_image_dim" => {
                lanes.resize(call.overload.result.lanes().into(), level);
                self.gather(&lanes, call.overload.result)
            }
            _ => lanes[lanes.len() - 1],
        }
    }
}
